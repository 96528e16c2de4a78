/* The parser's state, for its grammar (parser.c) and for what its words mean (words.c). */
#ifndef ASZ_MAXWELL_INP_PARSER_H
#define ASZ_MAXWELL_INP_PARSER_H

#include "maxwell/inp/state.h"

typedef struct {
    asz_inp *inp;
    asz_cursor cursor; /* after the token */
    asz_token token;
    enum { ASZ_IN_ASSIGNMENT, ASZ_IN_VALUE, ASZ_IN_ROW, ASZ_IN_FORMULA } setting;
    unsigned allowed;
    int brackets;
} asz_parser;

typedef struct {
    asz_term term;
    const char *text; /* of a string */
    asz_inp_place place;
    uint64_t families;
} asz_operand;

static inline asz_operand asz_operand_of(asz_inp_value value) {
    return (asz_operand){asz_constant_term(value.re, value.im), value.text, value.place, value.families};
}

asz_status asz_read_number(const asz_token *token, asz_operand *result);
asz_status asz_read_string(const asz_parser *self, const asz_token *token, asz_operand *result);
asz_status asz_read_name(const asz_parser *self, const asz_token *token, asz_operand *result);
asz_status asz_read_call(const asz_parser *self, const asz_token *name, const asz_operand *arguments,
                         int count, asz_operand *result);

/* The result replaces `a`. Give one argument twice. */
asz_status asz_combine(const asz_parser *self, const asz_token *sign, asz_function function, asz_operand *a,
                       const asz_operand *b);

#endif
