/* An input file in Octopus's language, read and evaluated. All that it hands out lasts until it is closed. */
#ifndef ASZ_MAXWELL_INP_INP_H
#define ASZ_MAXWELL_INP_INP_H

#include "base/pool.h"
#include "maxwell/inp/formula.h"

typedef struct asz_inp asz_inp;

typedef struct {
    const char *file;
    int line, column;
} asz_inp_place;

typedef struct {
    const char *text; /* null for a number */
    double re, im;
    asz_inp_place place;
    uint64_t families; /* of all the keywords that it was made of */
} asz_inp_value;

typedef struct {
    const asz_inp_value *cells;
    int count;
} asz_inp_row;

typedef struct {
    const char *name; /* as it was written */
    const asz_inp_row *rows;
    int count;
    asz_inp_place place;
} asz_inp_block;

typedef struct {
    const char *name;
    int64_t value;
    uint64_t families; /* bits of the caller's choice */
} asz_inp_keyword;

typedef struct {
    const char *path;      /* files that it names are looked for beside it, and then in the current folder */
    const char *text;      /* stands for the file's content, if it is not null */
    const char *overrides; /* lines whose assignments win wherever the file makes them; may be null */
    const asz_inp_keyword *keywords; /* ends with a null name */
    const asz_observer *observer;
    bool blocks_only;     /* assignments are passed over */
    const asz_pool *pool; /* whose interrupt ends a wait for a pipe; may be null */
} asz_inp_source;

/* It can then be read only once. */
bool asz_inp_is_piped(const asz_inp_source *source);

asz_status asz_inp_open(const asz_inp_source *source, asz_inp **inp);
void asz_inp_close(asz_inp *inp);

/* These give `space.name`, or else `name`, or else null. `space` may be null. What they are asked for becomes
 * a known name, and what they find is logged. A block's cells are evaluated now, which may fail. */
const asz_inp_value *asz_inp_find(asz_inp *inp, const char *space, const char *name);
asz_status asz_inp_find_block(asz_inp *inp, const char *space, const char *name, const asz_inp_block **block);

/* Whether there is a variable, or a block, of just this name. It does not count as being asked for. */
bool asz_inp_has(const asz_inp *inp, const char *space, const char *name, bool block);

/* Logs what a variable that was not found comes to. */
void asz_inp_log_default(asz_inp *inp, const char *space, const char *name, double value);

/* From a string, or from a number as a constant. It may use only what `allowed` has of ASZ_USES_*. */
asz_status asz_inp_formula(asz_inp *inp, const asz_inp_value *value, unsigned allowed,
                           const asz_formula **formula);

/* The formula with two of x, y and z, counted from 0, in each other's place. Null if there is no memory. */
const asz_formula *asz_inp_swap_coordinates(asz_inp *inp, const asz_formula *formula, int first, int second);

/* The path of the existing file that a string names. */
asz_status asz_inp_path(asz_inp *inp, const asz_inp_value *value, const char **path);

/* Zeroed memory. Null if there is none. */
void *asz_inp_allocate(asz_inp *inp, int64_t count, size_t each);

/* `return ASZ_INP_FAIL(place, format, ...)` gives ASZ_BAD_INPUT and "FILE:LINE:COLUMN: message". */
__attribute__((format(printf, 2, 3))) void asz_inp_blame(asz_inp_place place, const char *format, ...);
#define ASZ_INP_FAIL(place, ...) (asz_inp_blame(place, __VA_ARGS__), ASZ_BAD_INPUT)

__attribute__((format(printf, 3, 4))) void asz_inp_warn(const asz_inp *inp, asz_inp_place place,
                                                        const char *format, ...);

/* Warns of each variable and block that nothing asked for and no expression used, with the nearest known
 * name.
 */
void asz_inp_warn_of_unused(asz_inp *inp);

/* The text of exec/parser.log. */
const char *asz_inp_log(asz_inp *inp);

#endif
