/* Optional parts with heavy libraries, which are loaded only when they are needed, and never unloaded. */
#ifndef ASZ_BASE_PLUGIN_H
#define ASZ_BASE_PLUGIN_H

#include "base/error.h"

typedef struct {
    const void *table; /* or null */
    char refusal[ASZ_MESSAGE_BYTES];
} asz_plugin;

/* Looks beside the program or library that holds this code, in ../lib from there, and on the loader's path.
 */
asz_plugin asz_plugin_load(const char *file, const char *table);

#define ASZ_QUOTED(name) #name
#define ASZ_PLUGIN_LOAD(file, table_macro) asz_plugin_load(file, ASZ_QUOTED(table_macro))

#endif
