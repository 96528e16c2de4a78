#include "fft/gpu/tile_effort.h"

#include <math.h>

static const double operations_per_tap = 0.85;
static const double accesses_per_coefficient = 3.8;
enum { OPERATIONS_TO_PACK = 10, OPERATIONS_TO_UNPACK = 14 };

static double operations_per_point(int radix) {
    static const double of_two_to_the[] = {0, 2, 4, 6.5, 9.25, 12.1};
    const int twos = __builtin_ctz((unsigned)radix);
    double operations = of_two_to_the[twos];
    for (int rest = radix >> twos, prime = 3; rest > 1;) {
        if (rest % prime != 0) {
            prime += 2;
            continue;
        }
        rest /= prime;
        operations += (prime - 1.0) * (prime + 3) / prime + (rest % prime == 0 ? 2.5 : 0);
    }
    return operations;
}

/* Before and after Rader's convolution, only lanes in the same place of different rows keep in order. */
static double scattered_share(const asz_pass *pass, int stage, bool across) {
    const asz_tile *tile = &pass->tile;
    return tile->prime > 0 ? 1.0 / asz_earlier(tile, stage) / (across ? tile->width : 1) : 0;
}

static asz_effort effort_within_tile(const asz_pass *pass, int index) {
    const asz_tile *tile = &pass->tile;
    const asz_stage stage = tile->stages[index];
    const bool last = index == tile->stage_count - 1;
    const bool reads = index > 0, writes = !last || (tile->exits && !asz_convolves(pass));
    const double points = asz_points(stage), half = 0.5 * (stage.radix - 1);
    asz_effort task = {.operations = half * (4 * stage.pairs + 10) + 4 * points,
                       .shared = 2 * half + writes * points,
                       .cached = half * (1.5 + stage.pairs / 8.0)};
    if (stage.pairs == 0)
        task = (asz_effort){.operations = points * operations_per_point(stage.radix),
                            .shared = points * (reads + writes)};
    if (!last) {
        const double loads = stage.split == stage.radix ? points - 1 : asz_twiddle_rows(stage) - 2;
        task.operations += 4 * (2 * (points - 1) - loads);
        task.cached += loads;
    }
    if (index < tile->row_stage) {
        task.scattered =
            task.shared * scattered_share(pass, index, index == 0 ? pass->loads_across : pass->stores_across);
        task.cached += 1;
    } else if (asz_convolves(pass)) {
        const bool at_padding = index == tile->row_stage && tile->length > pass->size;
        task.operations = 2 * task.operations + 4 * last * points;
        task.shared = 2 * task.shared + at_padding * points * (index > 0 ? -1 : 0.5 * tile->exits);
        task.cached = 2 * task.cached + last * points;
    }
    return task;
}

double asz_reads_for_point(const asz_planner *planner, const asz_pass *pass) {
    const bool packs = pass->loads && planner->steps->spectrum == ASZ_PACKS_BINS;
    return 1 + packs + fmax(0, asz_filter_taps(planner, pass) - 1) / pass->tile.together;
}

/* In the caller's memory, the neighbours among a tile's columns are a bundle's sequences or its transforms.
 */
static asz_traffic traffic_across(const asz_planner *planner, const asz_pass *pass, double point_bytes,
                                  int columns, bool at_steps, bool interleaved) {
    int run = columns;
    if (at_steps && planner->bundle > 1 && !asz_is_only_pass(pass))
        run = (int)(interleaved ? asz_min(columns, planner->bundle) : asz_max(1, columns / planner->bundle));
    const bool is_aligned = !at_steps || interleaved || pass->under_chirp ||
                            pass->transforms * (int)point_bytes % ASZ_SECTOR_BYTES == 0;
    return (asz_traffic){point_bytes, run, run, is_aligned};
}

/* A `team` takes a slot's `row` of neighbours in `batches`, between which the cache may turn over. */
static asz_traffic traffic_along(const asz_planner *planner, const asz_pass *pass, double point_bytes,
                                 int team, int row, int batches) {
    const int run = (int)asz_min(team, row), bytes = (int)point_bytes;
    const bool is_broken = planner->steps->one_frame && batches > 1;
    return (asz_traffic){point_bytes, run,
                         is_broken ? (int)asz_ceil_div(row, batches) : pass->size * pass->tile.width,
                         run * bytes % ASZ_SECTOR_BYTES == 0 && row * bytes % ASZ_SECTOR_BYTES == 0};
}

static asz_traffic flat_traffic(const asz_pass *pass, double point_bytes) {
    return (asz_traffic){point_bytes, ASZ_WARP, pass->size * pass->tile.width, true};
}

asz_traffic asz_reads_of(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const double bytes = pass->loads ? planner->steps->load_bytes : planner->point_bytes;
    if (pass->loads_across)
        return traffic_across(planner, pass, bytes, asz_columns(tile), pass->loads,
                              planner->steps->loads_interleaved);
    /* A thread that has whole frames to itself merges its loads, and goes on within the same lines. */
    const bool merges = tile->stage_count == 1 && asz_is_only_pass(pass) && !planner->steps->one_frame;
    if (merges || asz_enters_flat(planner->steps, pass))
        return flat_traffic(pass, bytes);
    return traffic_along(planner, pass, bytes, asz_team(tile, 0), asz_butterflies(tile, 0),
                         asz_load_batches(planner->steps, pass));
}

asz_traffic asz_writes_of(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const double bytes = pass->stores ? planner->steps->store_bytes : planner->point_bytes;
    if (pass->stores_across)
        return traffic_across(planner, pass, bytes, asz_exit_width(pass) / tile->together, pass->stores,
                              planner->steps->stores_interleaved);
    if (asz_exits_flat(planner->steps, pass))
        return flat_traffic(pass, bytes);
    if (tile->exits)
        return traffic_along(planner, pass, bytes, asz_exit_team(pass), asz_exit_team(pass), 1);
    const int final = asz_final_stage(pass), row = asz_butterflies(tile, final);
    asz_traffic traffic = traffic_along(planner, pass, bytes, asz_team(tile, final), row,
                                        tile->stages[final].radix > 4 ? asz_rounds(tile, final) : 1);
    /* A wide stage writes its rows in no order. */
    if (tile->stages[final].pairs > 0 && planner->steps->one_frame)
        traffic.block_run = traffic.warp_run;
    return traffic;
}

static double extra_lines(asz_traffic traffic) {
    const double run = fmin(traffic.warp_run, ASZ_WARP), bytes = run * traffic.point_bytes;
    const double lines = fmax(1, bytes / ASZ_LINE_BYTES) +
                         !traffic.is_aligned * fmin(1, (bytes - traffic.point_bytes) / ASZ_LINE_BYTES);
    return fmax(0, ASZ_WARP / run * lines - fmax(1, ASZ_WARP * traffic.point_bytes / ASZ_LINE_BYTES));
}

/* `points` of each of the column's slots come into the task. */
static void add_reading(const asz_planner *planner, const asz_pass *pass, double points, asz_effort *task) {
    const int slots = pass->tile.together, taps = asz_filter_taps(planner, pass);
    const bool chirps = asz_tile_chirps(pass);
    const double reads = asz_reads_for_point(planner, pass);
    const double converting =
        planner->steps->one_frame ? OPERATIONS_TO_PACK * (reads - 1) : 4 * pass->loads + (taps > 0) * reads;
    task->operations =
        slots * (task->operations + points * (converting + 4 * chirps + operations_per_tap * taps));
    task->shared *= slots;
    task->cached =
        slots * (task->cached + points * (reads + chirps)) + points * accesses_per_coefficient * taps;
    task->read_lines = slots * points * reads * extra_lines(asz_reads_of(planner, pass));
    task->flat_points = points * (asz_enters_flat(planner->steps, pass) &&
                                  asz_flat_turns(asz_points_given(planner->steps, pass)) == 0);
}

static void add_writing(const asz_planner *planner, const asz_pass *pass, double bins, asz_effort *task) {
    const bool chirps = asz_tile_chirps(pass);
    if (pass->stores && !planner->steps->one_frame) {
        task->operations += bins * (2 + 4.0 / planner->steps->frames);
        return;
    }
    task->operations += bins * (8 * !pass->stores + 4 * chirps);
    task->cached += bins * (1 + !pass->stores + chirps);
    task->written_lines = bins * extra_lines(asz_writes_of(planner, pass));
}

static asz_effort effort_of_exit(const asz_planner *planner, const asz_pass *pass) {
    const double points = asz_exit_points(planner->steps, pass), bins = points * (1 + pass->unpacks);
    const bool flat = asz_exits_flat(planner->steps, pass);
    const bool as_one_array = flat && asz_flat_turns(asz_exit_bins(planner->steps, pass)) == 0;
    const int unit = asz_exit_unit(pass);
    asz_effort task = {
        .operations = points * pass->unpacks * OPERATIONS_TO_UNPACK,
        .shared = bins,
        .scattered = bins * scattered_share(pass, pass->tile.row_stage, pass->stores_across),
        .cached = bins * (pass->tile.prime > 0 && (as_one_array || !flat)) + points * pass->unpacks,
        .flat_points = points * as_one_array,
        .exit_bins = bins,
        .uneven_bins = bins * (flat ? as_one_array && unit > 1 : asz_exit_team(pass) % unit != 0)};
    add_writing(planner, pass, bins, &task);
    return task;
}

asz_effort asz_effort_of(const asz_planner *planner, const asz_pass *pass, int stage) {
    const asz_tile *tile = &pass->tile;
    if (stage == tile->stage_count)
        return effort_of_exit(planner, pass);
    const double share = (double)asz_points(tile->stages[stage]) / (pass->chirps ? tile->length : pass->size);
    asz_effort task = effort_within_tile(pass, stage);
    if (stage == 0)
        add_reading(planner, pass, share * asz_points_given(planner->steps, pass), &task);
    if (stage == asz_final_stage(pass) && !tile->exits)
        add_writing(planner, pass, share * asz_bins_wanted(planner->steps, pass), &task);
    return task;
}
