#include "fft/gpu/tables.h"

#include "base/error.h"
#include "fft/executor.h"
#include "fft/gpu/pass_geometry.h"

enum { ROW_ALIGNMENT = 16 };

static int orders_in(asz_stage stage) {
    return asz_slices(stage) * stage.pairs;
}

static int entries_in(asz_stage stage) {
    return stage.pairs > 0 ? stage.radix / 2 + orders_in(stage) : 0;
}

static int twiddles_in(const asz_tile *tile, int stage) {
    const int columns = asz_later(tile, stage);
    return columns > 1 && tile->stages[stage].radix > 1 ? asz_twiddle_rows(tile->stages[stage]) * columns : 0;
}

/* Each table starts on a cache line. */
static int take(int *count, int64_t wanted) {
    const int start = *count;
    *count += (int)asz_round_up(wanted, ROW_ALIGNMENT);
    return start;
}

static asz_powers take_powers(int *count, int64_t order, int64_t powers, bool in_two) {
    asz_powers table = {.fine = in_two ? 1 : (int)powers, .order = order};
    while (in_two && (int64_t)table.fine * table.fine < powers)
        table.fine *= 2;
    table.coarse = in_two ? (int)asz_ceil_div(powers, table.fine) : 0;
    table.at = take(count, table.fine + table.coarse);
    return table;
}

asz_tables asz_tables_of(const asz_recipe *recipe, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    asz_tables tables = {.twists = {.fine = 1, .order = 1}, .turns = {.fine = 1, .order = 1}};
    for (int stage = 0; stage < tile->stage_count; stage++) {
        tables.twiddles_at[stage] = take(&tables.root_count, twiddles_in(tile, stage));
        tables.entries_at[stage] = take(&tables.root_count, entries_in(tile->stages[stage]));
        tables.orders_at[stage] = take(&tables.order_count, orders_in(tile->stages[stage]));
    }
    tables.places_at = take(&tables.order_count, tile->prime);
    if (asz_tile_chirps(pass))
        tables.chirp_at = take(&tables.root_count, pass->size);
    if (asz_tile_chirps(pass) || tile->prime > 0)
        tables.filter_at = take(&tables.root_count, asz_convolution_length(tile));
    if (!pass->stores) {
        const int64_t order = pass->inner * pass->size * (pass->returns ? pass->size_before : 1);
        tables.twists = take_powers(&tables.root_count, order, order, true);
    }
    if (pass->unpacks || (pass->loads && recipe->steps.spectrum == ASZ_PACKS_BINS)) {
        const int64_t length = recipe->transform.length;
        tables.turns = take_powers(&tables.root_count, 2 * length, length + 1, recipe->level_count > 1);
    }
    return tables;
}

static void fill_twiddles(asz_root *to, const asz_tile *tile, int index) {
    const asz_stage stage = tile->stages[index];
    const int columns = asz_later(tile, index), count = twiddles_in(tile, index);
    for (int i = 0; i < count; i++) {
        const int row = i / columns;
        const int64_t digit = row < stage.split ? row : (row - stage.split) * stage.split;
        to[i] = asz_unit_root(digit * (i % columns), (int64_t)stage.radix * columns);
    }
}

static void fill_wide_stage(asz_root *entries, asz_stage stage, int *orders) {
    const int64_t generator = asz_primitive_root(stage.radix);
    int64_t power = 1;
    for (int i = 0; i < entries_in(stage); i++, power = power * generator % stage.radix) {
        entries[i] = asz_unit_root(power, stage.radix);
        if (i < orders_in(stage))
            orders[i] = (int)power;
    }
}

static void fill_powers(asz_root *roots, asz_powers table) {
    for (int i = 0; table.order > 1 && i < table.fine + table.coarse; i++)
        roots[table.at + i] =
            asz_unit_root(i < table.fine ? i : (int64_t)(i - table.fine) * table.fine, table.order);
}

/* The filter gets the conjugate chirp: first for bins after an input, and from its end for those before. */
static void fill_chirp(const asz_pass *pass, int bins, asz_root *chirp, asz_root *filter) {
    for (int64_t n = 0; n < pass->size; n++)
        chirp[n] = asz_unit_root(n * n, 2 * (int64_t)pass->size);
    for (int i = 0; i < pass->tile.length; i++) {
        const int distance = i < bins ? i : pass->tile.length - i;
        filter[i] =
            distance < pass->size ? (asz_root){chirp[distance].re, -chirp[distance].im} : (asz_root){0, 0};
    }
}

static int place_in_row(const asz_tile *tile, int position) {
    int place = 0;
    for (int i = tile->stage_count - 1; i >= tile->row_stage; position /= tile->stages[i--].radix)
        place += position % tile->stages[i].radix * tile->stages[i].pitch;
    return place;
}

/* Point g^q adds to bin g^n with the root of g^(q + n), which the filter holds q + n before its start. */
static void fill_rader(const asz_tile *tile, int *places, asz_root *filter) {
    const int length = asz_convolution_length(tile), turn = tile->prime - 1;
    const int64_t generator = asz_primitive_root(tile->prime);
    places[0] = tile->stages[tile->row_stage].radix * tile->stages[tile->row_stage].pitch;
    int64_t power = 1;
    for (int i = 0; i < length; i++, power = power * generator % tile->prime) {
        filter[(length - i) % length] =
            i < 2 * turn - 1 ? asz_unit_root(power, tile->prime) : (asz_root){0, 0};
        if (i < turn)
            places[power] = place_in_row(tile, i);
    }
}

static asz_status transform_filter(asz_context *context, asz_root *filter, int length) {
    const asz_problem problem = {.precision = ASZ_DOUBLE_PRECISION,
                                 .in_place = true,
                                 .scale = 1.0 / length,
                                 .axis_count = 1,
                                 .dimension_count = 1,
                                 .dimensions = {{length, 1, 1}}};
    asz_budgets budgets = {.host = {.place = "host", .limit = ASZ_GIB}};
    asz_executor *executor = NULL;
    ASZ_TRY(asz_cpu_executor_open(context, &problem, &budgets, &executor));
    asz_memory scratch;
    asz_status status = asz_host_alloc(&budgets.host, executor->scratch_bytes, &scratch);
    if (status == ASZ_OK)
        status = executor->run(executor, &(asz_operands){filter, filter, scratch.data});
    asz_host_free(&scratch);
    asz_executor_close(executor);
    return status;
}

asz_status asz_tables_fill(asz_context *context, const asz_recipe *recipe, const asz_pass *pass,
                           asz_root *roots, int *orders) {
    const asz_tile *tile = &pass->tile;
    const asz_tables tables = asz_tables_of(recipe, pass);
    for (int stage = 0; stage < tile->stage_count; stage++) {
        fill_twiddles(roots + tables.twiddles_at[stage], tile, stage);
        if (tile->stages[stage].pairs > 0)
            fill_wide_stage(roots + tables.entries_at[stage], tile->stages[stage],
                            orders + tables.orders_at[stage]);
    }
    fill_powers(roots, tables.twists);
    fill_powers(roots, tables.turns);
    if (tile->prime > 0)
        fill_rader(tile, orders + tables.places_at, roots + tables.filter_at);
    else if (asz_tile_chirps(pass))
        fill_chirp(pass, asz_bins_wanted(&recipe->steps, pass), roots + tables.chirp_at,
                   roots + tables.filter_at);
    else
        return ASZ_OK;
    return transform_filter(context, roots + tables.filter_at, asz_convolution_length(tile));
}

int asz_scratch_row_pitch(const asz_recipe *recipe) {
    const int row = recipe->level_sizes[recipe->level_count - 1];
    return row < 4 * ROW_ALIGNMENT || recipe->bundle > 1 ? row : (int)asz_round_up(row, ROW_ALIGNMENT);
}
