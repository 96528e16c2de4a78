#include "fft/gpu/tables.h"

#include "fft/gpu/tile.h"

enum { ROW_ALIGNMENT = 16 };

static int orders_in(asz_stage stage) {
    return asz_slices(stage) * stage.pairs;
}

static int entries_in(asz_stage stage) {
    return stage.pairs > 0 ? stage.radix / 2 + orders_in(stage) : 0;
}

static int twiddles_in(const asz_tile *tile, int stage) {
    return stage < tile->stage_count - 1 ? asz_twiddle_rows(tile->stages[stage]) * asz_later(tile, stage) : 0;
}

/* Each table starts on a cache line. */
static int take(int *count, int64_t wanted) {
    const int start = *count;
    *count += (int)asz_round_up(wanted, ROW_ALIGNMENT);
    return start;
}

asz_tables asz_tables_of(const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    asz_tables tables = {.twist_fine = 1, .twist_order = 1};
    for (int stage = 0; stage < tile->stage_count; stage++) {
        tables.twiddles_at[stage] = take(&tables.root_count, twiddles_in(tile, stage));
        tables.entries_at[stage] = take(&tables.root_count, entries_in(tile->stages[stage]));
        tables.orders_at[stage] = take(&tables.order_count, orders_in(tile->stages[stage]));
    }
    if (!pass->stores) {
        tables.twist_order = pass->inner * pass->size * (pass->returns ? pass->size_before : 1);
        while ((int64_t)tables.twist_fine * tables.twist_fine < tables.twist_order)
            tables.twist_fine *= 2;
        tables.twist_at =
            take(&tables.root_count, tables.twist_fine + asz_ceil_div(tables.twist_order, tables.twist_fine));
    }
    return tables;
}

typedef struct {
    asz_precision precision;
    void *roots;
} table;

static void put_root(table to, int index, int64_t k, int64_t order) {
    const asz_root root = asz_unit_root(k, order);
    if (to.precision == ASZ_DOUBLE_PRECISION) {
        ((asz_root *)to.roots)[index] = root;
    } else {
        float *pair = ((float(*)[2])to.roots)[index];
        pair[0] = (float)root.re;
        pair[1] = (float)root.im;
    }
}

static void fill_twiddles(table to, int start, const asz_tile *tile, int index) {
    const asz_stage stage = tile->stages[index];
    const int columns = asz_later(tile, index);
    for (int i = 0; i < twiddles_in(tile, index); i++) {
        const int row = i / columns;
        const int64_t digit = row < stage.split ? row : (row - stage.split) * stage.split;
        put_root(to, start + i, digit * (i % columns), (int64_t)stage.radix * columns);
    }
}

static void fill_wide_stage(table to, int start, asz_stage stage, int *orders) {
    const int64_t generator = asz_primitive_root(stage.radix);
    int64_t power = 1;
    for (int i = 0; i < entries_in(stage); i++, power = power * generator % stage.radix) {
        put_root(to, start + i, power, stage.radix);
        if (i < orders_in(stage))
            orders[i] = (int)power;
    }
}

void asz_tables_fill(const asz_pass *pass, asz_precision precision, void *roots, int *orders) {
    const asz_tables tables = asz_tables_of(pass);
    const table to = {precision, roots};
    for (int stage = 0; stage < pass->tile.stage_count; stage++) {
        fill_twiddles(to, tables.twiddles_at[stage], &pass->tile, stage);
        if (pass->tile.stages[stage].pairs > 0)
            fill_wide_stage(to, tables.entries_at[stage], pass->tile.stages[stage],
                            orders + tables.orders_at[stage]);
    }
    if (pass->stores)
        return;
    for (int i = 0; i < tables.twist_fine; i++)
        put_root(to, tables.twist_at + i, i, tables.twist_order);
    for (int i = 0; i < asz_ceil_div(tables.twist_order, tables.twist_fine); i++)
        put_root(to, tables.twist_at + tables.twist_fine + i, (int64_t)i * tables.twist_fine,
                 tables.twist_order);
}

int asz_scratch_row_pitch(const asz_recipe *recipe) {
    const int row = recipe->level_sizes[recipe->level_count - 1];
    return row < 4 * ROW_ALIGNMENT ? row : (int)asz_round_up(row, ROW_ALIGNMENT);
}
