/* Building a text in memory. Its numbers have a point in every locale, and failures wait for the end. */
#ifndef ASZ_BASE_TEXT_H
#define ASZ_BASE_TEXT_H

#include <stdio.h>

#include "anysize/anysize.h"

typedef struct {
    char *written; /* null until something is added */
    size_t size, room;
    bool failed;
} asz_text;

void asz_text_open(asz_text *text);
__attribute__((format(printf, 2, 3))) void asz_text_add(asz_text *text, const char *format, ...);
void asz_text_add_bytes(asz_text *text, const void *data, size_t bytes);
void asz_text_define(asz_text *text, const char *name, int64_t value);

/* Either ends it, and the caller frees `written`. */
asz_status asz_text_take(asz_text *text, char **written);
asz_status asz_text_close(asz_text *text, const char **written);

/* Some editors begin a file with UTF-8's byte order mark, which is no part of its text. As with strchr,
 * the result may be written to if the text may. */
enum { ASZ_TEXT_MARK_BYTES = 3 };
char *asz_text_skip_mark(const char *text);

#endif
