#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"

void asz_text_open(asz_text *text) {
    *text = (asz_text){0};
    text->stream = open_memstream(&text->written, &text->size);
}

void asz_text_add(asz_text *text, const char *format, ...) {
    if (text->stream == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(text->stream, format, arguments);
    va_end(arguments);
}

void asz_text_add_bytes(asz_text *text, const void *data, size_t bytes) {
    if (text->stream != NULL)
        (void)fwrite(data, 1, bytes, text->stream);
}

void asz_text_define(asz_text *text, const char *name, int64_t value) {
    asz_text_add(text, "#define %s %" PRId64 "\n", name, value);
}

asz_status asz_text_take(asz_text *text, char **written) {
    *written = NULL;
    const bool whole = text->stream != NULL && ferror(text->stream) == 0;
    if (text->stream == NULL || fclose(text->stream) != 0 || !whole) {
        free(text->written);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a text");
    }
    *written = text->written;
    return ASZ_OK;
}

asz_status asz_text_close(asz_text *text, const char **written) {
    return asz_text_take(text, (char **)written);
}
