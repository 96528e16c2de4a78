/* A model of the time that a pass takes, in instructions of one thread. It only ranks tiles, so it need not
 * be exact. */
#include <math.h>

#include "fft/gpu/tile.h"

/* Fitted to the timings of 1,500 passes on an H100. */
static const double per_shared_access = 2.4;
static const double per_cached_access = 1.1;
static const double per_extra_line = 3.9; /* that a warp's access to device memory touches */
static const double per_tap = 0.85;
static const double per_coefficient = 3.8;
static const double per_refetched_byte = 0.43; /* from the L2 cache, against one from device memory */
static const double per_task = 24;
static const double per_start = 240; /* of a thread, finding its sequence and its twists */
static const double warps_to_hide_stalls = 1.3;
static const double load_latency = 1000; /* of each batch of loads, shared among the busy warps */
static const double wide_stage_stall = 0.49;
static const double per_code_octave = 0.085; /* once the code outgrows the instruction cache */
static const double barrier_stall = 0.24;    /* with one resident block */
static const double bytes_lost_to_read_run = 9.8;
static const double bytes_lost_to_write_run = 35;
static const double per_lone_start = 60; /* likewise, if sequences are single frames */
static const double per_exit_point = 8;
static const double per_flat_point = 8;
static const double per_mirror = 24;
static const double scattered_turns = 3; /* of a shared access whose lanes go to random places */
static const double per_double_operation = 1.7;
static const double per_double_access = 2;
static const double lone_block_overlap = 2; /* order of the norm that joins the times of the units */
static const double many_blocks_overlap = 3;

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, CACHED_INSTRUCTIONS = 1000 };

/* Of one thread's task in a stage. */
typedef struct {
    double operations, shared, cached, extra_lines, indexing;
} effort;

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

static double scattered(const asz_pass *pass, int neighbours) {
    return pass->tile.prime > 0 ? 1 + (scattered_turns - 1) / neighbours : 1;
}

static effort effort_within_tile(const asz_pass *pass, int index) {
    const asz_tile *tile = &pass->tile;
    const asz_stage stage = tile->stages[index];
    const bool last = index == tile->stage_count - 1;
    const bool reads = index > 0, writes = !last || (tile->exits && !asz_convolves(pass));
    const double points = asz_points(stage), half = 0.5 * (stage.radix - 1);
    effort task = {.operations = half * (4 * stage.pairs + 10) + 4 * points,
                   .shared = 2 * half + writes * points,
                   .cached = half * (1.5 + stage.pairs / 8.0)};
    if (stage.pairs == 0)
        task = (effort){.operations = points * operations_per_point(stage.radix),
                        .shared = points * (reads + writes)};
    if (!last) {
        const double loads = stage.split == stage.radix ? points - 1 : asz_twiddle_rows(stage) - 2;
        task.operations += 4 * (2 * (points - 1) - loads);
        task.cached += loads;
    }
    if (index < tile->row_stage) {
        const bool across = index == 0 ? pass->loads_across : pass->stores_across;
        task.shared *= scattered(pass, asz_earlier(tile, index) * (across ? tile->width : 1));
        task.cached += 1;
    } else if (asz_convolves(pass)) {
        const bool at_padding = index == tile->row_stage && tile->length > pass->size;
        task = (effort){2 * task.operations + 4 * last * points,
                        2 * task.shared + (at_padding ? points * (index > 0 ? -1 : 0.5 * tile->exits) : 0),
                        2 * task.cached + last * points};
    }
    return task;
}

static double read_bytes(const asz_planner *planner, const asz_pass *pass) {
    return pass->loads ? planner->steps->load_bytes : planner->point_bytes;
}

static int filter_taps(const asz_planner *planner, const asz_pass *pass) {
    return pass->loads ? planner->steps->taps : 0;
}

static double reads_for_point(const asz_planner *planner, const asz_pass *pass) {
    const bool packs = pass->loads && planner->steps->spectrum == ASZ_PACKS_BINS;
    return 1 + packs + fmax(0, filter_taps(planner, pass) - 1) / pass->tile.together;
}

/* Of a tile's `columns`, those that are neighbours in memory: a bundle's sequences or its transforms, if that
 * is the caller's memory. */
static int run_across(const asz_planner *planner, int columns, bool at_steps, bool interleaved) {
    if (!at_steps || planner->bundle == 1)
        return columns;
    return (int)(interleaved ? asz_min(columns, planner->bundle) : asz_max(1, columns / planner->bundle));
}

static int read_run(const asz_planner *planner, const asz_pass *pass) {
    return run_across(planner, asz_columns(&pass->tile), pass->loads, planner->steps->loads_interleaved);
}

static int write_run(const asz_planner *planner, const asz_pass *pass) {
    return run_across(planner, asz_exit_width(pass) / pass->tile.together, pass->stores,
                      planner->steps->stores_interleaved);
}

static double extra_lines(int run_points, double point_bytes) {
    return fmax(0, ASZ_WARP / fmin(run_points, ASZ_WARP) - fmax(1, ASZ_WARP * point_bytes / LINE_BYTES));
}

/* `points` come into a task. */
static void add_entry(const asz_planner *planner, const asz_pass *pass, double points, effort *task) {
    const asz_tile *tile = &pass->tile;
    const bool chirps = asz_tile_chirps(pass), flat = asz_enters_flat(planner->steps, pass);
    const int taps = filter_taps(planner, pass);
    const double reads = reads_for_point(planner, pass);
    const double unpacking =
        planner->steps->one_frame ? 10 * (reads - 1) : 4 * pass->loads + (taps > 0) * reads;
    task->operations += points * (unpacking + 4 * chirps + per_tap * taps);
    task->indexing += points * flat * per_flat_point;
    task->cached += points * (reads + chirps + per_coefficient * taps / tile->together);
    /* A thread that has whole frames to itself merges its loads, and goes on within the same lines. */
    const bool merges = tile->stage_count == 1 && asz_is_only_pass(pass) && !planner->steps->one_frame;
    if (!flat && !merges)
        task->extra_lines += points * reads *
                             extra_lines(pass->loads_across ? read_run(planner, pass) : asz_team(tile, 0),
                                         read_bytes(planner, pass));
    const int slots = tile->together;
    *task = (effort){slots * task->operations, slots * task->shared, slots * task->cached,
                     slots * task->extra_lines, task->indexing};
}

/* `bins` leave a task, and `team` tasks have neighbouring ones. */
static void add_writing(const asz_planner *planner, const asz_pass *pass, double bins, int team,
                        effort *task) {
    const bool chirps = asz_tile_chirps(pass);
    if (pass->stores && !planner->steps->one_frame) {
        task->operations += bins * (2 + 4.0 / planner->steps->frames);
        return;
    }
    task->operations += bins * (8 * !pass->stores + 4 * chirps);
    task->cached += bins * (1 + !pass->stores + chirps);
    task->extra_lines +=
        bins * extra_lines(pass->stores_across ? write_run(planner, pass) : team, planner->point_bytes);
}

static effort effort_of(const asz_planner *planner, const asz_pass *pass, int index) {
    const asz_tile *tile = &pass->tile;
    const double points = asz_points(tile->stages[index]);
    const double live = points / (pass->chirps ? tile->length : pass->size);
    effort task = effort_within_tile(pass, index);
    if (index == 0)
        add_entry(planner, pass, live * asz_points_given(planner->steps, pass), &task);
    if (index == asz_final_stage(pass) && !tile->exits) {
        const int team = tile->stages[index].pairs > 0 ? asz_earlier(tile, index) : asz_team(tile, index);
        add_writing(planner, pass, live * asz_bins_wanted(planner->steps, pass), team, &task);
    }
    return task;
}

static effort effort_of_exit(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const bool flat = asz_exits_flat(planner->steps, pass);
    const double points = asz_exit_points(planner->steps, pass), bins = points * (1 + pass->unpacks);
    const int neighbours = asz_earlier(tile, tile->row_stage) * (pass->stores_across ? tile->width : 1);
    effort task = {.operations = points * pass->unpacks * per_mirror,
                   .shared = bins * scattered(pass, neighbours),
                   .cached = bins * (tile->prime > 0) + points * pass->unpacks,
                   .indexing = bins * per_exit_point + points * flat * per_flat_point};
    add_writing(planner, pass, bins, flat ? ASZ_WARP : asz_exit_team(pass), &task);
    return task;
}

/* Of a whole tile. */
typedef struct {
    double work, wide_work; /* of all warps */
    double elapsed;         /* for one warp */
    double code, extra_lines;
} tally;

static double cost_of(const asz_planner *planner, effort task, double conflicts) {
    const double accesses = per_shared_access * task.shared * conflicts + per_cached_access * task.cached;
    return task.indexing + (planner->point_bytes > 8
                                ? per_double_operation * task.operations + per_double_access * accesses
                                : task.operations + accesses);
}

static tally tally_of(const asz_planner *planner, const asz_pass *pass, double conflicts) {
    const asz_tile *tile = &pass->tile;
    tally sum = {0};
    for (int stage = 0; stage < tile->stage_count; stage++) {
        const effort task = effort_of(planner, pass, stage);
        const bool flat = stage == 0 && asz_enters_flat(planner->steps, pass);
        const double cost = (flat ? 0 : per_task) + cost_of(planner, task, conflicts);
        const int64_t employed =
            (int64_t)asz_stage_width(tile, stage) * asz_team(tile, stage) * asz_slices(tile->stages[stage]);
        const int rounds = asz_rounds(tile, stage);
        const double tasks = (double)(rounds * asz_ceil_div(employed, ASZ_WARP));
        const bool unrolled = stage == 0 || (stage == asz_final_stage(pass) && !tile->exits);
        sum.work += cost * tasks;
        sum.wide_work += tile->stages[stage].pairs > 0 ? cost * tasks : 0;
        sum.elapsed += cost * rounds;
        sum.code += task.operations * (unrolled ? rounds : 1);
        sum.extra_lines += task.extra_lines * tasks;
    }
    if (tile->exits) {
        const effort task = effort_of_exit(planner, pass);
        const double cost = per_task + cost_of(planner, task, conflicts),
                     warps = (double)tile->threads / ASZ_WARP;
        sum.work += cost * warps;
        sum.elapsed += cost;
        sum.code += task.operations + task.indexing;
        sum.extra_lines += task.extra_lines * warps;
    }
    return sum;
}

static double time_computing(const asz_planner *planner, const asz_pass *pass, const tally *sum) {
    const asz_tile *tile = &pass->tile;
    const double busy_warps = tile->resident_blocks * sum->work / sum->elapsed;
    const double batches = (double)asz_ceil_div(
        asz_rounds(tile, 0), asz_most_points(tile) / (tile->together * tile->stages[0].radix));
    const double warps_needed = warps_to_hide_stalls + load_latency * batches / sum->elapsed +
                                wide_stage_stall * sum->wide_work / sum->work;
    const bool waits = tile->threads > ASZ_WARP && asz_tile_points(tile) > 0;
    const double stalls = (1 + warps_needed / busy_warps) *
                          (1 + waits * barrier_stall / tile->resident_blocks) *
                          (1 + per_code_octave * log2(fmax(1, sum->code / CACHED_INSTRUCTIONS)));
    const int repeats = planner->steps->streams * (pass->stores ? planner->steps->frames : 1);
    const int64_t columns = pass->transforms * planner->bundle;
    const double slots_used = asz_is_only_pass(pass) ? tile->width
                                                     : (double)(columns * tile->together) /
                                                           (double)asz_ceil_div(columns, asz_columns(tile));
    const double start = planner->steps->one_frame && pass->stores ? per_lone_start : per_start;
    return (sum->work * ASZ_WARP + start * tile->threads / repeats) / slots_used * stalls;
}

/* Bytes, with those that are wasted when memory is touched in runs this short. */
static double with_waste(double point_bytes, int run_points, double lost) {
    const double run = point_bytes * run_points;
    return point_bytes * (fmax(run, SECTOR_BYTES) + lost) / run;
}

static double time_moving(const asz_planner *planner, const asz_pass *pass) {
    const asz_step_traits *steps = planner->steps;
    const asz_tile *tile = &pass->tile;
    const int whole = pass->size * tile->width;
    const double read =
        with_waste(read_bytes(planner, pass), pass->loads_across ? read_run(planner, pass) : whole,
                   bytes_lost_to_read_run);
    const double written =
        with_waste(pass->stores ? steps->store_bytes : planner->point_bytes,
                   pass->stores_across ? write_run(planner, pass) : whole, bytes_lost_to_write_run);
    const double bytes = read / (pass->loads ? steps->streams : 1) +
                         written / (pass->stores ? steps->streams * steps->frames : 1);
    return pass->size * bytes * ASZ_COST_OF_BYTE;
}

/* A filter reads each sample again for later frames, and its coefficients for every frame. In a transform of
 * several passes both come from the L2 cache. */
static double time_refetching(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const int taps = filter_taps(planner, pass);
    if (taps == 0 || pass->stores)
        return 0;
    const double bytes =
        with_waste(planner->steps->load_bytes, asz_columns(tile), 0) * reads_for_point(planner, pass) +
        2.0 * taps / tile->together;
    return pass->size * bytes * per_refetched_byte * ASZ_COST_OF_BYTE;
}

double asz_tile_cost(const asz_planner *planner, const asz_pass *pass, double conflicts) {
    const tally sum = tally_of(planner, pass, conflicts);
    const double computing = time_computing(planner, pass, &sum),
                 moving = fmax(time_moving(planner, pass), time_refetching(planner, pass));
    const double gathering = per_extra_line * sum.extra_lines * ASZ_WARP / pass->tile.width;
    const double order =
        many_blocks_overlap + (lone_block_overlap - many_blocks_overlap) / pass->tile.resident_blocks;
    return pow(pow(computing, order) + pow(moving, order) + pow(gathering, order), 1 / order);
}
