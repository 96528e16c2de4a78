/* Lists of what a file has, for messages. */
#ifndef ASZ_SYNTHESIS_DATA_WORDS_H
#define ASZ_SYNTHESIS_DATA_WORDS_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"

/* Zeroed at first. A list that is too long ends in dots. */
typedef struct {
    char text[600];
} asz_word_list;

__attribute__((format(printf, 2, 3))) static inline void asz_word_list_add(asz_word_list *list,
                                                                           const char *format, ...) {
    char word[100];
    va_list arguments;
    va_start(arguments, format);
    (void)asz_decimal_vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    const size_t used = strlen(list->text), room = sizeof list->text - used;
    if ((size_t)snprintf(list->text + used, room, "%s%s", used > 0 ? ", " : "", word) >= room)
        memcpy(list->text + sizeof list->text - sizeof "...", "...", sizeof "...");
}

#endif
