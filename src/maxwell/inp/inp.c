/* An input's life, its memory, its messages and its formulas. */
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "maxwell/inp/state.h"

struct asz_piece {
    struct asz_piece *next;
    max_align_t data[];
};

void *asz_inp_allocate(asz_inp *inp, int64_t count, size_t each) {
    const int64_t bytes = asz_size_add(asz_size_mul(count, (int64_t)each), sizeof(struct asz_piece));
    struct asz_piece *piece = count < 0 || bytes == ASZ_TOO_LARGE ? NULL : calloc(1, (size_t)bytes);
    if (piece == NULL)
        return NULL;
    piece->next = inp->pieces;
    inp->pieces = piece;
    return piece->data;
}

char *asz_inp_copy(asz_inp *inp, const char *text, int64_t length) {
    char *copy = asz_inp_allocate(inp, length + 1, 1);
    return copy == NULL ? NULL : memcpy(copy, text, (size_t)length);
}

__attribute__((format(printf, 3, 0))) static void
describe(char message[ASZ_MESSAGE_BYTES], asz_inp_place place, const char *format, va_list arguments) {
    int length = 0;
    if (place.file != NULL && place.line > 0)
        length =
            snprintf(message, ASZ_MESSAGE_BYTES, "%.1000s:%d:%d: ", place.file, place.line, place.column);
    else if (place.file != NULL)
        length = snprintf(message, ASZ_MESSAGE_BYTES, "%.1000s: ", place.file);
    (void)asz_decimal_vsnprintf(message + length, (size_t)(ASZ_MESSAGE_BYTES - length), format, arguments);
}

void asz_inp_blame(asz_inp_place place, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    describe(message, place, format, arguments);
    va_end(arguments);
    asz_set_message("%s", message);
}

void asz_inp_warn(const asz_inp *inp, asz_inp_place place, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    describe(message, place, format, arguments);
    va_end(arguments);
    asz_warn(inp->observer, "%s", message);
}

static asz_status fill(asz_inp *inp, const asz_inp_source *source) {
    const char *path = source->path == NULL ? "inp" : source->path;
    inp->observer = source->observer;
    inp->pool = source->pool;
    inp->path = asz_inp_copy(inp, path, (int64_t)strlen(path));
    inp->tree = malloc(sizeof *inp->tree);
    asz_text_open(&inp->log);
    if (inp->path == NULL || inp->tree == NULL)
        return ASZ_INP_NO_MEMORY;
    ASZ_TRY(asz_define_names(inp, source->keywords));
    return asz_inp_read(inp, source);
}

asz_status asz_inp_open(const asz_inp_source *source, asz_inp **inp) {
    *inp = calloc(1, sizeof **inp);
    const asz_status status = *inp == NULL ? ASZ_INP_NO_MEMORY : fill(*inp, source);
    if (status != ASZ_OK) {
        asz_inp_close(*inp);
        *inp = NULL;
    }
    return status;
}

void asz_inp_close(asz_inp *inp) {
    if (inp == NULL)
        return;
    free(inp->log.written);
    while (inp->pieces != NULL) {
        struct asz_piece *piece = inp->pieces;
        inp->pieces = piece->next;
        free(piece);
    }
    free(inp->tree);
    free(inp);
}

static asz_cursor source_of(const asz_inp *inp, const asz_inp_value *string) {
    for (const asz_joined_string *joined = inp->joined_strings; joined != NULL; joined = joined->next)
        if (joined->text == string->text)
            return joined->source;
    asz_cursor cursor = {string->text, string->text + strlen(string->text), string->place};
    cursor.place.column++;
    return cursor;
}

asz_status asz_inp_formula(asz_inp *inp, const asz_inp_value *value, unsigned allowed,
                           const asz_formula **formula) {
    asz_term root = asz_constant_term(value->re, value->im);
    asz_tree_clear(inp->tree);
    if (value->text != NULL) {
        const asz_cursor cursor = source_of(inp, value);
        inp->formula_bytes += cursor.end - cursor.at;
        if (inp->formula_bytes > ASZ_INP_MOST_BYTES)
            return ASZ_INP_FAIL(value->place, "the formulas, counted at each use, come to more than %d MiB",
                                ASZ_INP_MOST_MIB);
        ASZ_TRY(asz_parse_formula(inp, cursor, allowed, &root));
    }
    return asz_formula_from_tree(inp, inp->tree, root, formula);
}
