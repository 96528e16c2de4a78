/* What the numbers, strings, names and calls of an expression come to. */
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "maxwell/inp/parser.h"

static asz_status check_size(const asz_parser *self, const asz_token *token) {
    if (self->setting == ASZ_IN_FORMULA && self->inp->tree->count > ASZ_MOST_NODES)
        return ASZ_INP_FAIL(token->place, "a formula has at most %d different operations and numbers",
                            ASZ_MOST_NODES);
    return ASZ_OK;
}

asz_status asz_combine(const asz_parser *self, const asz_token *sign, asz_function function, asz_operand *a,
                       const asz_operand *b) {
    if (a->text != NULL || b->text != NULL)
        return ASZ_INP_FAIL(sign->place, "%.*s takes numbers, not strings", sign->length, sign->text);
    if (function == ASZ_FN_divide && b->term.node < 0 && b->term.constant.re == 0 && b->term.constant.im == 0)
        return ASZ_INP_FAIL(sign->place, "this divides by zero");
    a->families |= b->families;
    a->term = asz_tree_apply(self->inp->tree, function, a->term, b->term);
    if (!isfinite(a->term.constant.re) || !isfinite(a->term.constant.im))
        return ASZ_INP_FAIL(sign->place, "%.*s gives no finite number here", sign->length, sign->text);
    return check_size(self, sign);
}

asz_status asz_read_number(const asz_token *token, asz_operand *result) {
    char digits[ASZ_LONGEST_WORD + 1];
    asz_fold_case(token->text, token->length, digits);
    result->term = asz_constant_term(asz_decimal_strtod(digits, NULL), 0);
    return isfinite(result->term.constant.re) ? ASZ_OK
                                              : ASZ_INP_FAIL(token->place, "%s is too large", digits);
}

asz_status asz_read_string(const asz_parser *self, const asz_token *token, asz_operand *result) {
    if (self->setting == ASZ_IN_FORMULA)
        return ASZ_INP_FAIL(token->place, "a formula cannot hold a string");
    asz_cursor source = {token->text, token->text + token->length - 1, token->place};
    asz_cursor_advance(&source, 1);
    char *text = asz_inp_allocate(self->inp, token->length, 1), *end = text;
    if (text == NULL)
        return ASZ_INP_NO_MEMORY;
    for (const char *at = source.at; at < source.end; at += asz_max(1, asz_joint_at(at, source.end)))
        if (asz_joint_at(at, source.end) == 0)
            *end++ = *at;
    result->text = text;
    if (end - text == source.end - source.at)
        return ASZ_OK;
    asz_joined_string *joined = asz_inp_allocate(self->inp, 1, sizeof *joined);
    if (joined == NULL)
        return ASZ_INP_NO_MEMORY;
    *joined = (asz_joined_string){text, source, self->inp->joined_strings};
    self->inp->joined_strings = joined;
    return ASZ_OK;
}

static asz_status read_coordinate(const asz_parser *self, const asz_token *token, asz_operand *result) {
    const char letter = (char)(token->text[0] | ' ');
    if (letter == 'w')
        return ASZ_INP_FAIL(token->place, "w is reserved for a fourth dimension, and has no value");
    if (self->setting != ASZ_IN_FORMULA)
        return ASZ_INP_FAIL(token->place, "%c has a value only in a formula, which stands in quotes", letter);
    if ((self->allowed & (letter == 't' ? ASZ_USES_TIME : ASZ_USES_SPACE)) == 0)
        return ASZ_INP_FAIL(token->place, "this formula cannot depend on %c", letter);
    const asz_function leaf = letter == 't' ? ASZ_LEAF_T : (asz_function)(ASZ_LEAF_X + letter - 'x');
    result->term = letter == 'r' ? asz_tree_radius(self->inp->tree) : asz_tree_leaf(self->inp->tree, leaf);
    return check_size(self, token);
}

/* Of the functions that an input does not call by their names. */
static const char *const signs[ASZ_FUNCTIONS] = {
    [ASZ_FN_add] = "+",     [ASZ_FN_subtract] = "-", [ASZ_FN_multiply] = "*",   [ASZ_FN_divide] = "/",
    [ASZ_FN_negate] = "-",  [ASZ_FN_power] = "^",    [ASZ_FN_equal] = "==",     [ASZ_FN_less] = "<",
    [ASZ_FN_greater] = ">", [ASZ_FN_at_most] = "<=", [ASZ_FN_at_least] = ">=",  [ASZ_FN_both] = "&&",
    [ASZ_FN_either] = "||", [ASZ_FN_is_zero] = "!",  [ASZ_FN_scramble] = "rand"};

static bool is_called_by_name(asz_function function) {
    return signs[function] == NULL;
}

const char *asz_function_word(asz_function function) {
    return is_called_by_name(function) ? asz_functions[function].name : signs[function];
}

/* ASZ_FUNCTIONS if there is none. */
static asz_function function_named(const char *key) {
    for (asz_function function = 0; function < ASZ_FUNCTIONS; function++)
        if (is_called_by_name(function) && strcmp(asz_functions[function].name, key) == 0)
            return function;
    return strcmp(key, "ln") == 0 ? ASZ_FN_log : ASZ_FUNCTIONS;
}

static asz_status refuse_name(const asz_parser *self, const asz_token *token) {
    asz_nearest nearest = asz_nearest_to(token->text, token->length);
    if (function_named(nearest.key) != ASZ_FUNCTIONS || strcmp(nearest.key, "rand") == 0)
        return ASZ_INP_FAIL(token->place, "%s is a function, and needs parentheses", nearest.key);
    for (const asz_symbol *symbol = self->inp->first; symbol != NULL; symbol = symbol->next)
        if (symbol->kind != ASZ_UNDEFINED)
            asz_nearest_offer(&nearest, symbol->name);
    return ASZ_INP_FAIL(token->place, "%.*s is not defined%s%s", token->length, token->text,
                        self->setting == ASZ_IN_ASSIGNMENT ? " above this line" : "", nearest.advice);
}

asz_status asz_read_name(const asz_parser *self, const asz_token *token, asz_operand *result) {
    if (asz_is_reserved(token))
        return read_coordinate(self, token, result);
    asz_symbol *symbol = asz_symbol_find(self->inp, token->text, token->length);
    if (symbol != NULL && symbol->override.at != NULL && !symbol->overridden && !symbol->overriding)
        ASZ_TRY(asz_inp_apply_override(self->inp, symbol));
    if (symbol == NULL || symbol->kind == ASZ_UNDEFINED)
        return refuse_name(self, token);
    if (symbol->value.text != NULL && self->setting == ASZ_IN_FORMULA)
        return ASZ_INP_FAIL(token->place, "%s is a string, and a formula can use only numbers", symbol->name);
    if (symbol->was_keyword && self->setting == ASZ_IN_ROW && !symbol->warned) {
        symbol->warned = true;
        asz_inp_warn(self->inp, token->place, "%s here is the variable of line %d, not the keyword",
                     symbol->name, symbol->assigned_at.line);
    }
    symbol->used = true;
    *result = asz_operand_of(symbol->value);
    if (result->text == NULL)
        result->place = token->place;
    return ASZ_OK;
}

/* Each call has its own number, from its order alone. In a formula that seeds a function of whatever the
 * formula may depend on, so that neither the order of points nor a restart changes it. */
static asz_term draw(const asz_parser *self) {
    asz_tree *tree = self->inp->tree;
    asz_term term = asz_constant_term(asz_mx_scramble(0.5, ++self->inp->draws), 0);
    for (asz_function leaf = ASZ_LEAF_X; leaf <= ASZ_LEAF_T; leaf++)
        if ((self->allowed & (leaf == ASZ_LEAF_T ? ASZ_USES_TIME : ASZ_USES_SPACE)) != 0)
            term = asz_tree_apply(tree, ASZ_FN_scramble, term, asz_tree_leaf(tree, leaf));
    return term;
}

asz_status asz_read_call(const asz_parser *self, const asz_token *name, const asz_operand *arguments,
                         int count, asz_operand *result) {
    static const char *const counts[] = {"no argument", "one argument", "two arguments"};
    char key[ASZ_LONGEST_WORD + 1];
    asz_fold_case(name->text, name->length, key);
    const bool random = strcmp(key, "rand") == 0;
    const asz_function function = function_named(key);
    if (!random && function == ASZ_FUNCTIONS) {
        asz_nearest nearest = asz_nearest_to(name->text, name->length);
        for (asz_function other = 0; other < ASZ_FUNCTIONS; other++)
            if (is_called_by_name(other))
                asz_nearest_offer(&nearest, asz_functions[other].name);
        const bool number = asz_is_reserved(name) || asz_symbol_find(self->inp, key, name->length) != NULL;
        return ASZ_INP_FAIL(name->place, "%.*s is not a function%s", name->length, name->text,
                            number ? "; a product needs its *" : nearest.advice);
    }
    const int needed = random ? 0 : asz_functions[function].arguments;
    if (count != needed)
        return ASZ_INP_FAIL(name->place, "%s takes %s", key, counts[needed]);
    if (random) {
        result->term = draw(self);
        return check_size(self, name);
    }
    *result = arguments[0];
    result->place = name->place;
    return asz_combine(self, name, function, result, &arguments[count - 1]);
}
