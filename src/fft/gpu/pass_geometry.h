/* Who does what on the way into and out of a pass, and what a block takes. kernel/ports.h and kernel/exit.h
 * explain the terms. */
#ifndef ASZ_FFT_GPU_PASS_GEOMETRY_H
#define ASZ_FFT_GPU_PASS_GEOMETRY_H

#include "fft/gpu/stage_geometry.h"

enum { ASZ_BAND_BYTES = 2 << 20 };

static inline bool asz_is_only_pass(const asz_pass *pass) {
    return pass->loads && pass->stores;
}

/* Whether threads go through the slots together, on the way in or on the way out. */
static inline bool asz_goes_flat(const asz_step_traits *steps, const asz_pass *pass, bool across) {
    return steps->one_frame && asz_is_only_pass(pass) && !across &&
           pass->tile.width * ASZ_WARP > pass->tile.threads;
}

/* In which a warp then takes a slot of `count`; 0 if that would leave too many lanes idle. */
static inline int asz_flat_turns(int count) {
    const int turns = (int)asz_ceil_div(count, ASZ_WARP);
    return 3 * count >= 2 * turns * ASZ_WARP ? turns : 0;
}

/* Of a thread. */
static inline int asz_flat_points(const asz_tile *tile, int count) {
    const int turns = asz_flat_turns(count);
    return (int)(turns > 0 ? turns * asz_ceil_div(tile->width, tile->threads / ASZ_WARP)
                           : asz_ceil_div((int64_t)count * tile->width, tile->threads));
}

static inline bool asz_enters_flat(const asz_step_traits *steps, const asz_pass *pass) {
    return pass->tile.stages[0].radix == 1 && pass->tile.stage_count > 1 &&
           asz_goes_flat(steps, pass, pass->loads_across);
}

static inline bool asz_exits_flat(const asz_step_traits *steps, const asz_pass *pass) {
    return pass->tile.exits && asz_goes_flat(steps, pass, pass->stores_across);
}

/* How many times a thread waits for its loads. Small butterflies go several rounds at a time. */
static inline int asz_load_batches(const asz_step_traits *steps, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const int rounds_at_once = asz_most_points(tile) / (tile->together * tile->stages[0].radix);
    return asz_enters_flat(steps, pass) ? 1 : (int)asz_ceil_div(asz_rounds(tile, 0), rounds_at_once);
}

/* The slots whose bins lead the way out; the others hold their mirrors. */
static inline int asz_exit_width(const asz_pass *pass) {
    return pass->tile.width / (pass->unpacks && !pass->loads ? 2 : 1);
}

/* Bins this far apart differ only in their highest digit. */
static inline int asz_exit_unit(const asz_pass *pass) {
    return asz_earlier(&pass->tile, asz_convolves(pass) ? pass->tile.row_stage : pass->tile.stage_count - 1);
}

/* Whole units, unless that leaves too many threads idle. */
static inline int asz_exit_team(const asz_pass *pass) {
    const int most = pass->tile.threads / asz_exit_width(pass), whole = most - most % asz_exit_unit(pass);
    return 4 * whole >= 3 * most ? whole : most;
}

/* Of each of the pass's transforms. */
static inline int asz_points_given(const asz_step_traits *steps, const asz_pass *pass) {
    return asz_is_only_pass(pass) ? (int)asz_points_loaded(steps, pass->size) : pass->size;
}

static inline int asz_bins_wanted(const asz_step_traits *steps, const asz_pass *pass) {
    return asz_is_only_pass(pass) ? (int)asz_bins_stored(steps, pass->size) : pass->size;
}

/* Of a slot that leads. */
static inline int asz_exit_bins(const asz_step_traits *steps, const asz_pass *pass) {
    return pass->unpacks && pass->loads ? pass->size / 2 + 1 : asz_bins_wanted(steps, pass);
}

/* Of a thread. */
static inline int asz_exit_points(const asz_step_traits *steps, const asz_pass *pass) {
    const int bins = asz_exit_bins(steps, pass);
    return asz_exits_flat(steps, pass) ? asz_flat_points(&pass->tile, bins)
                                       : (int)asz_ceil_div(bins, asz_exit_team(pass));
}

/* A pass of several levels cuts each bundle's columns into tiles. */
static inline int64_t asz_tiles_in_bundle(const asz_recipe *recipe, const asz_pass *pass) {
    const int64_t odd = recipe->transform.length % pass->transforms % 2;
    const int64_t transforms = pass->unpacks ? (pass->transforms + 2 - odd) / 2 : pass->transforms;
    return asz_ceil_div(recipe->bundle * transforms, asz_exit_width(pass) / pass->tile.together);
}

/* Under a whole chirp the tiles go in bands, whose share of the tables stays in the L2 cache. */
static inline int64_t asz_band_tiles(const asz_recipe *recipe, const asz_pass *pass) {
    const int64_t table_bytes = recipe->total * asz_complex_bytes(recipe->transform.precision);
    const bool has_bands = pass->under_chirp && recipe->steps.one_frame;
    return asz_ceil_div(asz_tiles_in_bundle(recipe, pass),
                        has_bands ? asz_ceil_div(table_bytes, ASZ_BAND_BYTES) : 1);
}

/* Shared memory holds the tile, then the twist's steps. */
static inline int asz_tile_points(const asz_tile *tile) {
    return tile->stage_count > 1 || tile->exits ? tile->width * tile->slot_pitch : 0;
}

static inline int asz_twist_steps(const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    if (pass->stores)
        return 0;
    return tile->width * (tile->exits ? (int)asz_ceil_div(pass->size, asz_exit_team(pass))
                                      : tile->stages[asz_final_stage(pass)].radix);
}

static inline int asz_shared_bytes(const asz_pass *pass, int point_bytes) {
    return (asz_tile_points(&pass->tile) + asz_twist_steps(pass)) * point_bytes;
}

#endif
