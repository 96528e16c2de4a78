/* What the files of this folder share. */
#ifndef ASZ_MAXWELL_INP_STATE_H
#define ASZ_MAXWELL_INP_STATE_H

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "maxwell/inp/lexer.h"
#include "maxwell/inp/tree.h"

/* With ASZ_LONGEST_WORD and ASZ_MOST_NODES, the limits of docs/maxwell-language.md. */
enum {
    ASZ_INP_MOST_MIB = 4,
    ASZ_INP_MOST_BYTES = ASZ_INP_MOST_MIB << 20,
    ASZ_INP_MOST_NAMES = 50000,
    ASZ_INP_MOST_INCLUDES = 1000,
    ASZ_INP_DEEPEST_INCLUDE = 16,
    ASZ_INP_DEEPEST_NESTING = 100
};

enum { ASZ_INP_BUCKETS = 4096 };

#define ASZ_INP_NO_MEMORY ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the input file")

/* A row's text, until its block is asked for. */
typedef struct asz_row_text {
    asz_cursor cursor;
    int most_cells;
    struct asz_row_text *next;
} asz_row_text;

typedef struct {
    asz_inp_block block; /* has no rows until it is asked for */
    asz_row_text *first, *last;
    bool overrides;
} asz_block_text;

typedef enum { ASZ_UNDEFINED, ASZ_CONSTANT, ASZ_KEYWORD, ASZ_ASSIGNED } asz_symbol_kind;

/* All that goes by one name. */
typedef struct asz_symbol {
    char *key, *name; /* in lower case, and as the solver or else the input spells it */
    asz_symbol_kind kind;
    asz_inp_value value;
    asz_inp_place assigned_at;
    asz_block_text *block;
    asz_cursor override; /* the expression that wins, if `at` is not null */
    bool overridden, overriding, was_keyword, warned;
    bool used, logged, asked_as_variable, asked_as_block;
    const struct asz_symbol *hidden_by;
    struct asz_symbol *next_in_bucket, *next;
} asz_symbol;

/* A string that spans lines, whose formula is read from the file so that places stay right. */
typedef struct asz_joined_string {
    const char *text;
    asz_cursor source;
    struct asz_joined_string *next;
} asz_joined_string;

struct asz_inp {
    const char *path;
    const asz_observer *observer;
    const asz_pool *pool;
    struct asz_piece *pieces;
    asz_symbol *buckets[ASZ_INP_BUCKETS], *first, *last;
    asz_joined_string *joined_strings;
    asz_tree *tree;
    asz_text log;
    int names, includes, draws, nesting;
    int64_t text_bytes, formula_bytes;
};

/* inp.c. The copy ends in a zero, and is null if there is no memory. */
char *asz_inp_copy(asz_inp *inp, const char *text, int64_t length);

/* files.c. Both give UTF-8 whose every line ends in \n. */
asz_status asz_inp_take_text(asz_inp *inp, const char *name, const char *text, int64_t bytes,
                             asz_cursor *cursor);
asz_status asz_inp_load(asz_inp *inp, const char *path, asz_cursor *cursor);

/* names.c. A name is at most ASZ_LONGEST_WORD long. */
void asz_fold_case(const char *name, int length, char key[ASZ_LONGEST_WORD + 1]);
asz_symbol *asz_symbol_find(const asz_inp *inp, const char *name, int length);
asz_status asz_symbol_add(asz_inp *inp, const char *name, int length, asz_symbol **symbol);
asz_status asz_define_names(asz_inp *inp, const asz_inp_keyword *keywords);

/* Finds what a mistyped name may stand for. `advice` is empty, or "; did you mean NAME?". */
typedef struct {
    char key[ASZ_LONGEST_WORD + 1], advice[ASZ_LONGEST_WORD + 32];
    int distance;
} asz_nearest;

asz_nearest asz_nearest_to(const char *name, int length);
void asz_nearest_offer(asz_nearest *nearest, const char *name);

/* parser.c. Each reads to the end of the line. An assignment's cursor stands before its name. */
asz_status asz_parse_assignment(asz_inp *inp, asz_cursor *cursor);
asz_status asz_parse_value(asz_inp *inp, asz_cursor cursor, asz_inp_value *value);
asz_status asz_parse_row(asz_inp *inp, const asz_row_text *text, asz_inp_row *row);
asz_status asz_parse_formula(asz_inp *inp, asz_cursor cursor, unsigned allowed, asz_term *root);

/* statements.c */
asz_status asz_inp_read(asz_inp *inp, const asz_inp_source *source);
asz_status asz_inp_assign(asz_inp *inp, const asz_token *name, asz_inp_value *value);
asz_status asz_inp_apply_override(asz_inp *inp, asz_symbol *symbol);

#endif
