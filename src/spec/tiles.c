#include "spec/tiles.h"

#include <string.h>

#include "base/sizes.h"

enum {
    TILE_VALUES = 1 << 19, /* long enough for the bus, and short enough to stay in the cache until written */
    FEWEST_TILE_VALUES = 1 << 10,
    HELD_VALUES = 1 << 24,
};

int64_t asz_spec_spare_values(const asz_spec_plan *plan, int64_t host_limit) {
    return asz_min(plan->cut.scratch_allowed, host_limit / 4) / plan->product_count / 2 /
           (int64_t)sizeof(float);
}

asz_spec_room asz_spec_room_of(const asz_spec_plan *plan, int64_t host_limit) {
    const int64_t half = asz_spec_spare_values(plan, host_limit);
    return (asz_spec_room){asz_clamp(half / 4, FEWEST_TILE_VALUES, TILE_VALUES), asz_min(half, HELD_VALUES)};
}

static int64_t planes_of(const asz_spec_plan *plan, int product) {
    return asz_spec_planes(&plan->input, &plan->products[product]);
}

asz_spec_tiling asz_spec_flat_tiling(const asz_spec_plan *plan, int product, int64_t tile_values) {
    const int64_t planes = planes_of(plan, product);
    const int64_t width = plan->cut.channels * plan->products[product].length;
    if (planes * width <= tile_values)
        return (asz_spec_tiling){.rows = tile_values / (planes * width), .planes = planes, .channels = width};
    const int64_t runs = asz_ceil_div(width, tile_values);
    return (asz_spec_tiling){.rows = 1, .planes = 1, .channels = asz_ceil_div(width, runs)};
}

static asz_range overlap_of(asz_range a, asz_range b) {
    const int64_t first = asz_max(a.first, b.first);
    return (asz_range){first, asz_max(0, asz_min(a.first + a.count, b.first + b.count) - first)};
}

asz_spec_grid asz_spec_grid_of(const asz_spec_plan *plan, int product, asz_spec_parcel parcel,
                               bool in_order) {
    const asz_spec_tiling *tiling = &plan->tilings[product];
    const int64_t earlier_rows = tiling->whole ? parcel.rows.first % tiling->rows : 0;
    asz_spec_grid grid = {.plan = plan,
                          .product = product,
                          .parcel = parcel,
                          .in_order = in_order,
                          .own_antennas = overlap_of(parcel.group.antennas, plan->own_rows),
                          .layers = planes_of(plan, product) / tiling->planes,
                          .columns = asz_ceil_div(
                              parcel.group.channels.count * plan->products[product].length, tiling->channels),
                          .first_row = parcel.rows.first - earlier_rows};
    grid.antennas = grid.own_antennas.count + (plan->weights != NULL);
    const int64_t rows = earlier_rows + parcel.rows.count, bands = asz_ceil_div(rows, tiling->rows);
    const int64_t in_band = grid.antennas * grid.layers * grid.columns;
    grid.count = bands * in_band;
    const bool replaces_held = earlier_rows > 0 && bands > 1 && rows % tiling->rows != 0;
    grid.first_late = replaces_held ? grid.count - in_band : grid.count;
    return grid;
}

/* Unless order matters, neighbours are of different antennas and so go to different files, since a file
 * system lets one thread at a time write to each. */
asz_spec_part asz_spec_part_at(const asz_spec_grid *grid, int64_t index) {
    const asz_spec_plan *plan = grid->plan;
    const asz_spec_tiling *tiling = &plan->tilings[grid->product];
    const asz_spec_parcel *parcel = &grid->parcel;
    const int64_t in_antenna = grid->layers * grid->columns, cell = index % (grid->antennas * in_antenna);
    const int64_t turn = grid->in_order ? cell / in_antenna : cell % grid->antennas;
    const int64_t within = grid->in_order ? cell % in_antenna : cell / grid->antennas;
    const bool is_sum = turn == grid->own_antennas.count;
    const int64_t antenna = grid->own_antennas.first + turn;
    const int64_t place = is_sum ? parcel->group.antennas.count : antenna - parcel->group.antennas.first;

    const int64_t length = plan->products[grid->product].length, planes = planes_of(plan, grid->product);
    const int64_t width = parcel->group.channels.count * length;
    const int64_t plane = within / grid->columns * tiling->planes;
    const int64_t channel = within % grid->columns * tiling->channels;
    const int64_t channels = asz_min(tiling->channels, width - channel);
    const int64_t row = grid->first_row + index / (grid->antennas * in_antenna) * tiling->rows;
    const asz_range fresh = overlap_of((asz_range){row, tiling->rows}, parcel->rows);
    const int64_t rows = fresh.first + fresh.count - row;
    const int64_t slot_row = place * parcel->rows.count + fresh.first - parcel->rows.first;
    const bool finishes = !tiling->whole || rows == tiling->rows || parcel->last;
    return (asz_spec_part){
        .tile = {.product = plan->numbers[grid->product],
                 .antenna = is_sum ? ASZ_SPEC_ANTENNA_SUM : antenna,
                 .rows = {row, rows},
                 .planes = {plane, tiling->planes},
                 .channels = {(parcel->group.channels.first - plan->selected.channels.first) * length +
                                  channel,
                              channels}},
        .patch = {.first = (slot_row * planes + plane) * width + channel,
                  .width = channels,
                  .lines = fresh.count * tiling->planes,
                  .pitch = grid->layers * width},
        .finishes = finishes,
        .is_held = !finishes || fresh.count < rows,
        .held_at = cell * asz_spec_tile_values(tiling)};
}

int64_t asz_spec_held_values(const asz_spec_plan *plan, int product) {
    const asz_spec_tiling *tiling = &plan->tilings[product];
    if (!tiling->whole || tiling->rows == 1)
        return 0;
    const int64_t antennas = asz_min(plan->cut.antennas, plan->own_rows.count) + (plan->weights != NULL);
    const int64_t width = asz_round_up(plan->cut.channels * plan->products[product].length, tiling->channels);
    return asz_size_mul(width, asz_size_mul(antennas * planes_of(plan, product), tiling->rows));
}

asz_spec_view asz_spec_hold(const asz_spec_grid *grid, const asz_spec_part *part, asz_spec_view fetched,
                            float *held) {
    const int64_t pitch = grid->plan->tilings[grid->product].channels;
    const int64_t earlier_lines = part->tile.rows.count * part->tile.planes.count - part->patch.lines;
    float *tile = held + part->held_at;
    for (int64_t line = 0; line < part->patch.lines; line++)
        memcpy(tile + (earlier_lines + line) * pitch, fetched.values + line * fetched.pitch,
               (size_t)part->patch.width * sizeof(float));
    return (asz_spec_view){tile, pitch};
}
