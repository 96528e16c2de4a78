/* A model of the time that a pass takes, in instructions of one thread. It only ranks tiles, so it need not
 * be exact. Each thing that may hold a pass back has a time, and a norm joins them. */
#include <math.h>

#include "fft/gpu/tile_effort.h"
#include "fft/gpu/tile_weights.h"

enum {
    CACHED_INSTRUCTIONS = 1000,
    CACHE_BEYOND_SHARED_BYTES = 28 << 10, /* the L1 cache also has all shared memory that blocks leave */
};

/* Of a whole tile. */
typedef struct {
    double work, wide_work; /* of all warps */
    double elapsed;         /* for one warp */
    double code, cache_work, read_lines, written_lines, rounds;
} tally;

typedef struct {
    const asz_planner *planner;
    const asz_pass *pass;
    const asz_weights *weights;
    double conflicts, misses;
    tally sum;
} model;

static double cache_bytes(const asz_planner *planner, const asz_pass *pass) {
    return planner->limits->shared_bytes_per_multiprocessor + CACHE_BEYOND_SHARED_BYTES -
           asz_tile_carved_bytes(planner, pass);
}

/* The share of table entries that come from the L2 cache, which is roughly none if they fit the L1. */
static double misses_of(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    int entries = asz_convolves(pass) ? asz_convolution_length(tile) : 0;
    entries += asz_tile_chirps(pass) ? pass->size : tile->prime / 2;
    for (int stage = 0; stage < tile->stage_count - 1; stage++)
        entries += tile->stages[stage].radix > 1
                       ? asz_twiddle_rows(tile->stages[stage]) * asz_later(tile, stage)
                       : 0;
    return entries / (entries + cache_bytes(planner, pass) / planner->point_bytes);
}

static void add_stage(model *state, int stage) {
    const asz_weights *weights = state->weights;
    const asz_tile *tile = &state->pass->tile;
    const asz_effort task = asz_effort_of(state->planner, state->pass, stage);
    const bool exits = stage == tile->stage_count;
    const double turns = task.shared * state->conflicts + task.scattered * weights->turns_when_scattered;
    const double cached = task.cached * (1 + weights->accesses_per_miss * state->misses);
    const double cost =
        weights->per_task * (stage > 0 || !asz_enters_flat(state->planner->steps, state->pass)) +
        weights->per_operation * task.operations + weights->per_shared_access * turns +
        weights->per_cached_access * cached + weights->per_flat_point * task.flat_points +
        weights->per_exit_bin * task.exit_bins + weights->per_uneven_bin * task.uneven_bins;
    const int64_t employed = exits ? tile->threads
                                   : (int64_t)asz_stage_width(tile, stage) * asz_team(tile, stage) *
                                         asz_slices(tile->stages[stage]);
    const int rounds = exits ? 1 : asz_rounds(tile, stage);
    const double tasks = (double)(rounds * asz_ceil_div(employed, ASZ_WARP));
    const bool unrolled = stage == 0 || (stage == asz_final_stage(state->pass) && !tile->exits);
    state->sum.work += cost * tasks;
    state->sum.wide_work += !exits && tile->stages[stage].pairs > 0 ? cost * tasks : 0;
    state->sum.elapsed += cost * rounds;
    state->sum.rounds += stage == 0 && asz_enters_flat(state->planner->steps, state->pass) ? 0 : rounds;
    state->sum.code += task.operations * (unrolled ? rounds : 1) + weights->per_exit_bin * task.exit_bins;
    state->sum.cache_work += tasks * (weights->cache_per_turn * turns + weights->cache_per_access * cached +
                                      weights->cache_per_read_line * task.read_lines +
                                      weights->cache_per_written_line * task.written_lines);
    state->sum.read_lines += tasks * task.read_lines;
    state->sum.written_lines += tasks * task.written_lines;
}

/* The last tile of a bundle is seldom full. */
static double slots_used(const asz_planner *planner, const asz_pass *pass) {
    const int64_t columns = pass->transforms * planner->bundle;
    if (asz_is_only_pass(pass))
        return pass->tile.width;
    return (double)(columns * pass->tile.together) / (double)asz_ceil_div(columns, asz_columns(&pass->tile));
}

/* However idle the units are, a block takes this long, and only so many run at once. */
static double time_waiting(const model *state) {
    const asz_weights *weights = state->weights;
    const double life = weights->round_latency * state->sum.rounds +
                        weights->batch_latency * asz_load_batches(state->planner->steps, state->pass) +
                        weights->instruction_latency * state->sum.elapsed;
    return life * ASZ_WARP / state->pass->tile.resident_blocks / slots_used(state->planner, state->pass);
}

/* A load holds its line of the L1 cache until it is answered. */
static double time_loading(const model *state) {
    const asz_pass *pass = state->pass;
    const double points =
        asz_points_given(state->planner->steps, pass) * (pass->under_chirp && pass->loads ? 0.5 : 1);
    const double bytes =
        points * asz_reads_of(state->planner, pass).point_bytes * asz_reads_for_point(state->planner, pass) +
        state->weights->bytes_per_read_line * state->sum.read_lines / pass->tile.width;
    return state->weights->line_latency * bytes / cache_bytes(state->planner, pass);
}

static double time_computing(const model *state) {
    const asz_weights *weights = state->weights;
    const asz_step_traits *steps = state->planner->steps;
    const asz_tile *tile = &state->pass->tile;
    const tally *sum = &state->sum;
    const double busy_warps = tile->resident_blocks * sum->work / sum->elapsed,
                 batches = asz_load_batches(state->planner->steps, state->pass);
    const double warps_needed = weights->warps_to_hide_stalls +
                                weights->load_latency * batches / sum->elapsed +
                                weights->wide_stage_stall * sum->wide_work / sum->work;
    const bool waits = tile->threads > ASZ_WARP && asz_tile_points(tile) > 0;
    const double stalls = (1 + warps_needed / busy_warps) *
                          (1 + waits * weights->barrier_stall / tile->resident_blocks) *
                          (1 + weights->per_code_octave * log2(fmax(1, sum->code / CACHED_INSTRUCTIONS)));
    const double start =
        state->pass->stores ? weights->per_start / steps->frames : weights->per_twisting_start;
    return (sum->work * ASZ_WARP + start * tile->threads / steps->streams) /
           slots_used(state->planner, state->pass) * stalls;
}

/* A point's bytes, with those that are wasted when memory is touched in short runs. */
static double with_waste(asz_traffic traffic, double lost_to_run, double lost_to_misalignment) {
    const double run = traffic.point_bytes * traffic.block_run;
    return traffic.point_bytes * (fmax(run, ASZ_SECTOR_BYTES) + lost_to_run) / run +
           !traffic.is_aligned * lost_to_misalignment / traffic.block_run;
}

/* Half of what a whole chirp would load or store is padding. */
static double time_moving(const model *state) {
    const asz_weights *weights = state->weights;
    const asz_pass *pass = state->pass;
    const asz_step_traits *steps = state->planner->steps;
    const double read = with_waste(asz_reads_of(state->planner, pass), weights->bytes_lost_to_read_run,
                                   weights->bytes_lost_to_misaligned_read);
    const double written = with_waste(asz_writes_of(state->planner, pass), weights->bytes_lost_to_write_run,
                                      weights->bytes_lost_to_misaligned_write);
    const double share = pass->under_chirp ? weights->share_under_chirp : 1;
    const double bytes = read * (pass->loads ? share / steps->streams : 1) +
                         written * (pass->stores ? share / steps->streams / steps->frames : 1);
    return pass->size * bytes * ASZ_COST_OF_BYTE;
}

/* A filter reads each sample again for later frames, and its coefficients for every frame. In a transform of
 * several passes both come from the L2 cache. */
static double time_refetching(const model *state) {
    static const double per_refetched_byte = 0.43; /* against one from device memory */
    const asz_pass *pass = state->pass;
    const int taps = asz_filter_taps(state->planner, pass);
    if (taps == 0 || pass->stores)
        return 0;
    const double bytes =
        with_waste(asz_reads_of(state->planner, pass), 0, 0) * asz_reads_for_point(state->planner, pass) +
        2.0 * taps / pass->tile.together;
    return pass->size * bytes * per_refetched_byte * ASZ_COST_OF_BYTE;
}

double asz_tile_cost(const asz_planner *planner, const asz_pass *pass, double conflicts) {
    const asz_tile *tile = &pass->tile;
    model state = {planner, pass, asz_weights_for(planner), conflicts, misses_of(planner, pass)};
    for (int stage = 0; stage < tile->stage_count + tile->exits; stage++)
        add_stage(&state, stage);
    const double computing = time_computing(&state),
                 moving = fmax(time_moving(&state), time_refetching(&state));
    const double caching = state.sum.cache_work * ASZ_WARP / tile->width;
    const double many = state.weights->many_blocks_overlap;
    const double order = many + (state.weights->lone_block_overlap - many) / tile->resident_blocks;
    const double times[] = {computing,
                            moving,
                            caching,
                            time_waiting(&state),
                            time_loading(&state),
                            state.weights->per_written_line * state.sum.written_lines * ASZ_WARP /
                                tile->width};
    double sum = 0;
    for (int i = 0; i < ASZ_COUNT_OF(times); i++)
        sum += powf((float)times[i], (float)order);
    return powf((float)sum, (float)(1 / order));
}
