/* Not open_memstream, which drops what it has no memory for, and reports no error. */
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/error.h"

enum { FIRST_ROOM = 1024 };

void asz_text_open(asz_text *text) {
    *text = (asz_text){0};
}

/* For so many more bytes, and the zero after them. */
static bool make_room(asz_text *text, size_t bytes) {
    if (text->failed || text->size + bytes < text->room)
        return !text->failed;
    const size_t room = 2 * text->size + bytes + FIRST_ROOM;
    char *grown = realloc(text->written, room);
    text->failed = grown == NULL;
    if (text->failed)
        return false;
    text->written = grown;
    text->room = room;
    return true;
}

void asz_text_add(asz_text *text, const char *format, ...) {
    for (size_t length = 0; make_room(text, length);) {
        va_list arguments;
        va_start(arguments, format);
        const int result =
            asz_decimal_vsnprintf(text->written + text->size, text->room - text->size, format, arguments);
        va_end(arguments);
        text->failed = result < 0;
        length = (size_t)result;
        if (!text->failed && text->size + length < text->room) {
            text->size += length;
            return;
        }
    }
}

void asz_text_add_bytes(asz_text *text, const void *data, size_t bytes) {
    if (!make_room(text, bytes))
        return;
    if (bytes > 0)
        memcpy(text->written + text->size, data, bytes);
    text->size += bytes;
    text->written[text->size] = '\0';
}

void asz_text_define(asz_text *text, const char *name, int64_t value) {
    asz_text_add(text, "#define %s %" PRId64 "\n", name, value);
}

asz_status asz_text_take(asz_text *text, char **written) {
    asz_text_add_bytes(text, "", 0);
    *written = text->failed ? NULL : text->written;
    if (!text->failed)
        return ASZ_OK;
    free(text->written);
    return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a text");
}

asz_status asz_text_close(asz_text *text, const char **written) {
    return asz_text_take(text, (char **)written);
}

char *asz_text_skip_mark(const char *text) {
    const bool marked = strncmp(text, "\xef\xbb\xbf", ASZ_TEXT_MARK_BYTES) == 0;
    return (char *)text + (marked ? ASZ_TEXT_MARK_BYTES : 0);
}
