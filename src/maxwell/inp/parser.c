/* The grammar of expressions. Values and formulas differ only in whether a coordinate may appear. */
#include "maxwell/inp/parser.h"

/* As Octopus binds them: && and || come between sums and products. */
enum { NO_OPERATOR, COMPARISON, SUM, LOGIC, PRODUCT, SIGN, POWER };

typedef struct {
    int token, binding;
    asz_function function;
} infix;

static const infix operators[] = {
    {'<', COMPARISON, ASZ_FN_less},
    {'>', COMPARISON, ASZ_FN_greater},
    {ASZ_TOKEN_AT_MOST, COMPARISON, ASZ_FN_at_most},
    {ASZ_TOKEN_AT_LEAST, COMPARISON, ASZ_FN_at_least},
    {ASZ_TOKEN_EQUAL, COMPARISON, ASZ_FN_equal},
    {'+', SUM, ASZ_FN_add},
    {'-', SUM, ASZ_FN_subtract},
    {ASZ_TOKEN_AND, LOGIC, ASZ_FN_both},
    {ASZ_TOKEN_OR, LOGIC, ASZ_FN_either},
    {'*', PRODUCT, ASZ_FN_multiply},
    {'/', PRODUCT, ASZ_FN_divide},
    {'^', POWER, ASZ_FN_power},
};

static asz_status next(asz_parser *self) {
    return asz_next_token(&self->cursor, &self->token);
}

static asz_status expected(const asz_parser *self, const char *what) {
    const asz_token *token = &self->token;
    if (token->kind == ASZ_TOKEN_END)
        return ASZ_INP_FAIL(token->place, "expected %s, but the %s ends", what,
                            self->setting == ASZ_IN_FORMULA ? "formula" : "line");
    const char *advice = token->kind == ','   ? "; a number has a decimal point, and cells are parted by |"
                         : token->kind == '=' ? "; a comparison is written with =="
                                              : "";
    if (token->kind == '=' && self->setting == ASZ_IN_ROW)
        advice = "; a block holds no assignments, and ends with a line of %";
    return ASZ_INP_FAIL(token->place, "expected %s, not %.*s%s", what, (int)asz_min(token->length, 40),
                        token->text, advice);
}

static asz_status take(asz_parser *self, int kind, const char *what) {
    return self->token.kind == kind ? next(self) : expected(self, what);
}

/* In a row, a tab parts cells where it stands between the end of one expression and the start of another. */
static bool starts_cell(const asz_parser *self) {
    const int kind = self->token.kind;
    if (self->setting != ASZ_IN_ROW || self->brackets > 0 || !self->token.after_tab)
        return false;
    if (kind == '+' || kind == '-')
        return *self->cursor.at != '\t';
    return kind == '(' || kind == '{' || kind == '!' || (kind > ASZ_TOKEN_END && kind <= ASZ_TOKEN_STRING);
}

static infix operator_at(const asz_parser *self) {
    for (int i = 0; i < ASZ_COUNT_OF(operators); i++)
        if (operators[i].token == self->token.kind && !starts_cell(self))
            return operators[i];
    return (infix){.binding = NO_OPERATOR};
}

static asz_inp_value value_of(asz_operand operand) {
    return (asz_inp_value){operand.text, operand.term.constant.re, operand.term.constant.im, operand.place,
                           operand.families};
}

// NOLINTBEGIN(misc-no-recursion): `expression` bounds the depth
static asz_status expression(asz_parser *self, int loosest, asz_operand *result);

/* Between brackets. There is room for three, so that too many are the callee's to refuse. */
static asz_status list(asz_parser *self, int closer, asz_operand items[3], int *count) {
    self->brackets++;
    ASZ_TRY(next(self));
    *count = 0;
    if (self->token.kind != closer)
        ASZ_TRY(expression(self, COMPARISON, &items[(*count)++]));
    while (*count < 3 && self->token.kind == ',') {
        ASZ_TRY(next(self));
        ASZ_TRY(expression(self, COMPARISON, &items[(*count)++]));
    }
    self->brackets--;
    return take(self, closer, closer == ')' ? "an operator or )" : "an operator or }");
}

static asz_status bracketed(asz_parser *self, asz_operand *result) {
    const asz_token opener = self->token;
    asz_operand items[3];
    int count;
    ASZ_TRY(list(self, opener.kind == '(' ? ')' : '}', items, &count));
    if (opener.kind == '(' ? count != 1 : count != 2)
        return ASZ_INP_FAIL(opener.place,
                            "parentheses hold one expression, and a complex number is {re, im}");
    *result = items[0];
    if (opener.kind == '(')
        return ASZ_OK;
    const asz_operand unit = {.term = asz_constant_term(0, 1)};
    ASZ_TRY(asz_combine(self, &opener, ASZ_FN_realpart, result, result));
    ASZ_TRY(asz_combine(self, &opener, ASZ_FN_realpart, &items[1], &items[1]));
    ASZ_TRY(asz_combine(self, &opener, ASZ_FN_multiply, &items[1], &unit));
    return asz_combine(self, &opener, ASZ_FN_add, result, &items[1]);
}

static asz_status named(asz_parser *self, bool may_assign, asz_operand *result) {
    const asz_token name = self->token;
    ASZ_TRY(next(self));
    if (self->token.kind == '=' && may_assign) {
        ASZ_TRY(next(self));
        ASZ_TRY(expression(self, COMPARISON, result));
        asz_inp_value value = value_of(*result);
        ASZ_TRY(asz_inp_assign(self->inp, &name, &value));
        *result = asz_operand_of(value);
        return ASZ_OK;
    }
    if (self->token.kind == '=')
        return expected(self, "an operator");
    if (self->token.kind != '(' || starts_cell(self))
        return asz_read_name(self, &name, result);
    asz_operand arguments[3];
    int count;
    ASZ_TRY(list(self, ')', arguments, &count));
    return asz_read_call(self, &name, arguments, count, result);
}

static asz_status operand(asz_parser *self, int loosest, asz_operand *result) {
    const asz_token token = self->token;
    *result = (asz_operand){.term = asz_constant_term(0, 0), .place = token.place};
    switch (token.kind) {
    case ASZ_TOKEN_NUMBER:
        ASZ_TRY(asz_read_number(&token, result));
        return next(self);
    case ASZ_TOKEN_STRING:
        ASZ_TRY(asz_read_string(self, &token, result));
        return next(self);
    case ASZ_TOKEN_NAME:
        return named(self, self->setting == ASZ_IN_ASSIGNMENT && loosest == COMPARISON, result);
    case '(':
    case '{':
        return bracketed(self, result);
    case '+':
    case '-':
    case '!':
        ASZ_TRY(next(self));
        ASZ_TRY(expression(self, SIGN, result));
        if (token.kind == '+')
            return ASZ_OK;
        result->place = token.place;
        return asz_combine(self, &token, token.kind == '-' ? ASZ_FN_negate : ASZ_FN_is_zero, result, result);
    default:
        return expected(self, "a value");
    }
}

static asz_status operations(asz_parser *self, int loosest, asz_operand *result) {
    ASZ_TRY(operand(self, loosest, result));
    for (infix found = operator_at(self); found.binding >= loosest; found = operator_at(self)) {
        const asz_token sign = self->token;
        if (sign.kind == ASZ_TOKEN_OR && self->setting == ASZ_IN_ROW && self->brackets == 0)
            return ASZ_INP_FAIL(sign.place, "|| in a row is an empty cell; for 'or', put it in parentheses");
        asz_operand right;
        ASZ_TRY(next(self));
        ASZ_TRY(expression(self, found.binding == POWER ? POWER : found.binding + 1, &right));
        ASZ_TRY(asz_combine(self, &sign, found.function, result, &right));
    }
    return ASZ_OK;
}

/* Takes the operators that bind at least as tightly as `loosest`. */
static asz_status expression(asz_parser *self, int loosest, asz_operand *result) {
    if (self->inp->nesting >= ASZ_INP_DEEPEST_NESTING)
        return ASZ_INP_FAIL(self->token.place, "brackets and operators nest at most %d deep",
                            ASZ_INP_DEEPEST_NESTING);
    self->inp->nesting++;
    const asz_status status = operations(self, loosest, result);
    self->inp->nesting--;
    return status;
}
// NOLINTEND(misc-no-recursion)

static asz_status whole_line(asz_parser *self, asz_operand *result) {
    ASZ_TRY(next(self));
    ASZ_TRY(expression(self, COMPARISON, result));
    return self->token.kind == ASZ_TOKEN_END ? ASZ_OK : expected(self, "an operator");
}

asz_status asz_parse_assignment(asz_inp *inp, asz_cursor *cursor) {
    asz_parser self = {.inp = inp, .cursor = *cursor, .setting = ASZ_IN_ASSIGNMENT};
    asz_operand result;
    ASZ_TRY(whole_line(&self, &result));
    *cursor = self.cursor;
    return ASZ_OK;
}

asz_status asz_parse_value(asz_inp *inp, asz_cursor cursor, asz_inp_value *value) {
    asz_parser self = {.inp = inp, .cursor = cursor, .setting = ASZ_IN_VALUE};
    asz_operand result;
    ASZ_TRY(whole_line(&self, &result));
    *value = value_of(result);
    return ASZ_OK;
}

asz_status asz_parse_formula(asz_inp *inp, asz_cursor cursor, unsigned allowed, asz_term *root) {
    asz_parser self = {.inp = inp, .cursor = cursor, .setting = ASZ_IN_FORMULA, .allowed = allowed};
    asz_operand result;
    ASZ_TRY(whole_line(&self, &result));
    *root = result.term;
    return ASZ_OK;
}

asz_status asz_parse_row(asz_inp *inp, const asz_row_text *text, asz_inp_row *row) {
    asz_parser self = {.inp = inp, .cursor = text->cursor, .setting = ASZ_IN_ROW};
    asz_inp_value *cells = asz_inp_allocate(inp, text->most_cells, sizeof *cells);
    if (cells == NULL)
        return ASZ_INP_NO_MEMORY;
    *row = (asz_inp_row){cells, 0};
    ASZ_TRY(next(&self));
    if (self.token.kind == '|')
        ASZ_TRY(next(&self));
    do {
        asz_operand cell;
        ASZ_TRY(expression(&self, COMPARISON, &cell));
        cells[row->count++] = value_of(cell);
        if (self.token.kind != ASZ_TOKEN_END && !starts_cell(&self))
            ASZ_TRY(take(&self, '|', "an operator, or | between cells"));
    } while (self.token.kind != ASZ_TOKEN_END);
    return ASZ_OK;
}
