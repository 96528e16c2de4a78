/* Finding variables, blocks and cells. */
#include "maxwell/scene/reader.h"

#include <stdarg.h>

#include "base/decimal.h"

#define FORMAT_INTO(message, format)                                                                         \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        (void)asz_decimal_vsnprintf(message, sizeof(message), format, arguments);                            \
        va_end(arguments);                                                                                   \
    } while (0)

void asz_mx_refuse(const asz_mx_reader *reader, asz_inp_place place, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    asz_failure_keep(reader->failure, ASZ_INP_FAIL(place, "%s", message));
}

void asz_mx_refuse_item(asz_mx_item item, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    if (item.block != NULL)
        asz_mx_refuse(item.reader, item.place, "%s in %%%s %s", item.name, item.block, message);
    else
        asz_mx_refuse(item.reader, item.place, "%s %s", item.name, message);
}

void asz_mx_caution(const asz_mx_reader *reader, asz_inp_place place, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    if (!asz_mx_failed(reader))
        asz_inp_warn(reader->inp, place, "%s", message);
}

void *asz_mx_reserve(const asz_mx_reader *reader, int64_t count, size_t each) {
    if (asz_mx_failed(reader))
        return NULL;
    void *memory = asz_inp_allocate(reader->inp, count > 0 ? count : 1, each);
    if (memory == NULL)
        asz_failure_keep(reader->failure, ASZ_FAIL(ASZ_NO_MEMORY, "there is no memory to read the input"));
    return memory;
}

static const asz_inp_block *find_block(const asz_mx_reader *reader, const char *space, const char *name) {
    const asz_inp_block *block = NULL;
    if (!asz_mx_failed(reader))
        asz_failure_keep(reader->failure, asz_inp_find_block(reader->inp, space, name, &block));
    return asz_mx_failed(reader) ? NULL : block;
}

static asz_mx_presence presence_as(const asz_mx_reader *reader, const char *name, bool block) {
    if (asz_inp_has(reader->inp, reader->space, name, block))
        return reader->space != NULL ? ASZ_MX_OWN : ASZ_MX_SHARED;
    return asz_inp_has(reader->inp, NULL, name, block) ? ASZ_MX_SHARED : ASZ_MX_ABSENT;
}

asz_mx_presence asz_mx_presence_of(const asz_mx_reader *reader, const char *name) {
    const asz_mx_presence variable = presence_as(reader, name, false),
                          block = presence_as(reader, name, true);
    return variable > block ? variable : block;
}

static asz_mx_item find_variable(const asz_mx_reader *reader, const char *name) {
    const asz_inp_value *value = asz_inp_find(reader->inp, reader->space, name);
    return (asz_mx_item){reader, value, value != NULL ? value->place : reader->place, name, NULL};
}

asz_mx_item asz_mx_variable(const asz_mx_reader *reader, const char *name) {
    if (presence_as(reader, name, true) > presence_as(reader, name, false)) {
        const asz_inp_block *block = find_block(reader, reader->space, name);
        if (block != NULL)
            asz_mx_refuse(reader, block->place, "%s is no block: write %s = VALUE", name, name);
    }
    return find_variable(reader, name);
}

asz_mx_item asz_mx_required(asz_mx_item item) {
    if (item.value == NULL)
        asz_mx_refuse_item(item, "is missing, and the system '%s' needs it", item.reader->space);
    return item;
}

asz_mx_table asz_mx_block(const asz_mx_reader *reader, const char *name, int most_rows) {
    asz_mx_table table = {.reader = reader, .name = name, .place = reader->place};
    if (presence_as(reader, name, false) > presence_as(reader, name, true))
        asz_mx_refuse_item(find_variable(reader, name), "is a block: write its rows between %%%s and %%",
                           name);
    const asz_inp_block *block = find_block(reader, reader->space, name);
    if (block == NULL)
        return table;
    table.place = block->place;
    table.rows = block->rows;
    if (block->count > most_rows)
        asz_mx_refuse(reader, block->place, "%%%s has %d rows, and may have at most %d", name, block->count,
                      most_rows);
    else
        table.count = block->count;
    return table;
}

asz_mx_table asz_mx_row(asz_mx_table table, int row) {
    table.row = row;
    table.cell = 0;
    if (asz_mx_has_more(&table))
        table.place = table.rows[row].cells[0].place;
    return table;
}

bool asz_mx_has_more(const asz_mx_table *row) {
    return row->row < row->count && row->cell < row->rows[row->row].count;
}

asz_mx_item asz_mx_next_if_any(asz_mx_table *row, const char *name) {
    const asz_inp_value *value = asz_mx_has_more(row) ? &row->rows[row->row].cells[row->cell++] : NULL;
    return (asz_mx_item){row->reader, value, value != NULL ? value->place : row->place, name, row->name};
}

asz_mx_item asz_mx_next(asz_mx_table *row, const char *name) {
    const asz_mx_item item = asz_mx_next_if_any(row, name);
    if (row->count == 0)
        asz_mx_refuse(row->reader, row->place, "%%%s is missing, and the system '%s' needs it", row->name,
                      row->reader->space);
    else if (item.value == NULL)
        asz_mx_refuse_item(item, "is missing: the row ends after cell %d", row->cell);
    return item;
}

void asz_mx_end_row(const asz_mx_table *row) {
    if (asz_mx_has_more(row))
        asz_mx_refuse(row->reader, row->rows[row->row].cells[row->cell].place,
                      "this row of %%%s has %d cells, and takes only %d", row->name,
                      row->rows[row->row].count, row->cell);
}

void asz_mx_by_axis(const asz_mx_reader *reader, const char *name, asz_mx_item items[3]) {
    static const char *const cells[3] = {"the value for x", "the value for y", "the value for z"};
    const asz_mx_presence block = presence_as(reader, name, true);
    items[0] = items[1] = items[2] = find_variable(reader, name);
    if (block == ASZ_MX_ABSENT || presence_as(reader, name, false) > block)
        return;
    asz_mx_table row = asz_mx_row(asz_mx_block(reader, name, 1), 0);
    for (int axis = 0; axis < 3; axis++)
        items[axis] = asz_mx_next(&row, cells[axis]);
    asz_mx_end_row(&row);
}
