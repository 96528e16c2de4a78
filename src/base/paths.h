/* File names, and lists of them. */
#ifndef ASZ_BASE_PATHS_H
#define ASZ_BASE_PATHS_H

#include <limits.h>

#include "anysize/anysize.h"

/* The caller frees `*path`, which is null after a failure. */
__attribute__((format(printf, 2, 3))) asz_status asz_path_format(char **path, const char *format, ...);

/* What follows the last slash. */
const char *asz_path_name(const char *path);

/* The folder that holds `path`, with a slash at its end. */
asz_status asz_path_folder(const char *path, char folder[PATH_MAX]);

/* Makes whatever it can of the folders above `path`, for this user alone. It puts `path` back as it was. */
void asz_path_make_private_folders(char *path);

/* Zeroed at first. */
typedef struct {
    char **paths;
    int64_t count, capacity;
} asz_paths;

__attribute__((format(printf, 2, 3))) asz_status asz_paths_add(asz_paths *list, const char *format, ...);
void asz_paths_free(asz_paths *list);

#endif
