/* What the solver asks of an input, the log of the answers, and what it never asked for. */
#include <string.h>

#include "maxwell/inp/state.h"

enum { MOST_WARNINGS = 30 };

static int join(char full[ASZ_LONGEST_WORD + 1], const char *space, const char *name) {
    return snprintf(full, ASZ_LONGEST_WORD + 1, "%s%s%s", space == NULL ? "" : space,
                    space == NULL ? "" : ".", name);
}

/* Null if there can be no such name. One that the input has is found even when memory has run out. */
static asz_symbol *ask(asz_inp *inp, const char *space, const char *name) {
    char full[ASZ_LONGEST_WORD + 1];
    const int length = join(full, space, name);
    asz_symbol *symbol = NULL;
    if (length <= ASZ_LONGEST_WORD)
        (void)asz_symbol_add(inp, full, length, &symbol);
    if (symbol != NULL)
        memcpy(symbol->name, full, (size_t)length);
    return symbol;
}

/* An override hides the file's block of its name, and an overriding block the file's variable. */
static bool has(const asz_symbol *symbol, bool block) {
    const bool block_overrides = symbol->block != NULL && symbol->block->overrides;
    if (block)
        return block_overrides || (symbol->block != NULL && !symbol->overridden);
    return symbol->overridden || (symbol->kind == ASZ_ASSIGNED && !block_overrides);
}

bool asz_inp_has(const asz_inp *inp, const char *space, const char *name, bool block) {
    char full[ASZ_LONGEST_WORD + 1];
    const int length = join(full, space, name);
    const asz_symbol *symbol = length <= ASZ_LONGEST_WORD ? asz_symbol_find(inp, full, length) : NULL;
    return symbol != NULL && has(symbol, block);
}

static asz_symbol *choose(asz_inp *inp, const char *space, const char *name, bool block) {
    asz_symbol *own = space == NULL ? NULL : ask(inp, space, name), *bare = ask(inp, NULL, name);
    asz_symbol *both[] = {own, bare};
    for (int i = 0; i < 2; i++)
        if (both[i] != NULL)
            *(block ? &both[i]->asked_as_block : &both[i]->asked_as_variable) = true;
    /* What may be either a number or a block is the system's own in whichever form that has it. */
    if (own == NULL || !(has(own, false) || has(own, true)))
        return bare != NULL && has(bare, block) ? bare : NULL;
    if (bare != NULL)
        bare->hidden_by = own;
    return has(own, block) ? own : NULL;
}

static void log_value(asz_inp *inp, const asz_inp_value *value) {
    if (value->text != NULL)
        asz_text_add(&inp->log, strchr(value->text, '"') == NULL ? "\"%.1000s\"" : "'%.1000s'", value->text);
    else if (value->im == 0)
        asz_text_add(&inp->log, "%s", asz_spell(value->re).text);
    else
        asz_text_add(&inp->log, "{%s, %s}", asz_spell(value->re).text, asz_spell(value->im).text);
}

static void log_variable(asz_inp *inp, asz_symbol *symbol, const asz_inp_value *value, const char *remark) {
    if (symbol == NULL || symbol->logged)
        return;
    symbol->logged = true;
    asz_text_add(&inp->log, "%s = ", symbol->name);
    log_value(inp, value);
    asz_text_add(&inp->log, "%s\n", remark);
}

const asz_inp_value *asz_inp_find(asz_inp *inp, const char *space, const char *name) {
    asz_symbol *symbol = choose(inp, space, name, false);
    if (symbol == NULL)
        return NULL;
    symbol->used = true;
    log_variable(inp, symbol, &symbol->value, symbol->overridden ? "  # override" : "");
    return &symbol->value;
}

void asz_inp_log_default(asz_inp *inp, const char *space, const char *name, double value) {
    log_variable(inp, ask(inp, space, name), &(asz_inp_value){.re = value}, "  # default");
}

static void log_block(asz_inp *inp, const asz_inp_block *block) {
    asz_text_add(&inp->log, "%%%s\n", block->name);
    for (int row = 0; row < block->count; row++) {
        for (int cell = 0; cell < block->rows[row].count; cell++) {
            asz_text_add(&inp->log, cell == 0 ? "  " : " | ");
            log_value(inp, &block->rows[row].cells[cell]);
        }
        asz_text_add(&inp->log, "\n");
    }
    asz_text_add(&inp->log, "%%\n");
}

asz_status asz_inp_find_block(asz_inp *inp, const char *space, const char *name,
                              const asz_inp_block **block) {
    *block = NULL;
    const asz_symbol *symbol = choose(inp, space, name, true);
    if (symbol == NULL)
        return ASZ_OK;
    asz_block_text *text = symbol->block;
    if (text->block.rows == NULL) {
        asz_inp_row *rows = asz_inp_allocate(inp, text->block.count, sizeof *rows), *row = rows;
        if (rows == NULL)
            return ASZ_INP_NO_MEMORY;
        for (const asz_row_text *line = text->first; line != NULL; line = line->next)
            ASZ_TRY(asz_parse_row(inp, line, row++));
        text->block.rows = rows;
        log_block(inp, &text->block);
    }
    *block = &text->block;
    return ASZ_OK;
}

const char *asz_inp_log(asz_inp *inp) {
    asz_text_add_bytes(&inp->log, "", 0);
    const char *copy = inp->log.failed ? NULL : asz_inp_copy(inp, inp->log.written, (int64_t)inp->log.size);
    return copy == NULL ? "# There was no memory for this log.\n" : copy;
}

/* Returns whether it warned. A file's default that every system replaces is no mistake. */
static bool warn_of(const asz_inp *inp, const asz_symbol *symbol, bool block) {
    const asz_inp_place place = block ? symbol->block->block.place : symbol->assigned_at;
    const char *mark = block ? "%" : "";
    if (block ? symbol->asked_as_block : symbol->asked_as_variable) {
        const bool overrides = block ? symbol->block->overrides : symbol->overridden;
        if (!overrides || symbol->hidden_by == NULL)
            return false;
        asz_inp_warn(inp, place, "%s%s has no effect, since %s wins over it", mark, symbol->name,
                     symbol->hidden_by->name);
    } else if (symbol->asked_as_block || symbol->asked_as_variable) {
        asz_inp_warn(inp, place, "%s%s is not used: it is read as a %s", mark, symbol->name,
                     block ? "variable" : "block");
    } else {
        asz_nearest nearest = asz_nearest_to(symbol->name, (int)strlen(symbol->name));
        for (const asz_symbol *known = inp->first; known != NULL; known = known->next)
            if (known->asked_as_block || known->asked_as_variable || (symbol->overridden && known->used))
                asz_nearest_offer(&nearest, known->name);
        asz_inp_warn(inp, place, "%s%s is not used%s", mark, symbol->name, nearest.advice);
    }
    return true;
}

void asz_inp_warn_of_unused(asz_inp *inp) {
    int warnings = 0;
    const asz_symbol *symbol = inp->first;
    for (; symbol != NULL && warnings < MOST_WARNINGS; symbol = symbol->next) {
        if (has(symbol, false) && !symbol->used)
            warnings += warn_of(inp, symbol, false);
        if (has(symbol, true) && symbol->block->block.rows == NULL)
            warnings += warn_of(inp, symbol, true);
    }
    if (symbol != NULL)
        asz_inp_warn(inp, (asz_inp_place){inp->path, 0, 0}, "no more unused names are listed");
}
