/* The shape of a pass's blocks: its geometry, a model of its cost, and the search for the cheapest. */
#ifndef ASZ_FFT_GPU_TILE_H
#define ASZ_FFT_GPU_TILE_H

#include "base/sizes.h"
#include "fft/gpu/recipe.h"

enum {
    ASZ_WARP = 32,
    ASZ_BAND_BYTES = 2 << 20,
    ASZ_WIDEST_PRIME = 257, /* beyond it a chirp always costs less than a wide stage */
};

typedef struct {
    const asz_gpu_limits *limits;
    const asz_step_traits *steps;
    int point_bytes;
    int bundle;
    uint64_t seed;
} asz_planner;

/* Before sm_70 the two are apart. Steps that sum frames load too little to care. */
static inline bool asz_carves(const asz_planner *planner) {
    return planner->steps->one_frame && planner->limits->architecture >= 70;
}

/* The least length from `wanted` up that has cheap radices. */
int64_t asz_round_length(int64_t wanted);

/* Gives `pass` the cheapest tile, or one of infinite cost. With `padded` it also lays out shared memory,
 * which a pass needs to run but which takes long. */
void asz_tile_choose(const asz_planner *planner, bool padded, asz_pass *pass);

/* An estimate, for one thread. */
int asz_tile_registers(const asz_planner *planner, const asz_pass *pass);

/* 0 if the tile cannot run. */
int asz_tile_resident_blocks(const asz_planner *planner, const asz_pass *pass);

/* Shared memory is carved out of the L1 cache in steps. This is what the tile's resident blocks take. */
int asz_tile_carved_bytes(const asz_planner *planner, const asz_pass *pass);

/* Loads wait in the L1 cache, so fewer blocks may be faster. The most that leave it a step more, or 0 if that
 * is of no use. */
int asz_tile_fewer_blocks(const asz_planner *planner, const asz_pass *pass);

/* Of a tile that has its resident blocks. `conflicts` is the mean number of turns that a shared access takes.
 */
double asz_tile_cost(const asz_planner *planner, const asz_pass *pass, double conflicts);

/* The cost of moving a byte to or from device memory. */
#define ASZ_COST_OF_BYTE 10.0

/* Sets pitches that are about as long as the best, quickly. */
void asz_tile_pad_roughly(asz_tile *tile);

/* Sets the pitches that have the fewest bank conflicts, or the rough ones if those do not fit. Returns the
 * mean turns. */
double asz_tile_pad(const asz_planner *planner, asz_pass *pass);

/* The product of the radices before a stage, and of those after it. */
static inline int asz_earlier(const asz_tile *tile, int stage) {
    int product = 1;
    for (int i = 0; i < stage; i++)
        product *= tile->stages[i].radix;
    return product;
}

static inline int asz_later(const asz_tile *tile, int stage) {
    const int end = stage < tile->row_stage ? tile->row_stage : tile->stage_count;
    int product = stage < tile->row_stage ? tile->prime : 1;
    for (int i = stage + 1; i < end; i++)
        product *= tile->stages[i].radix;
    return product;
}

static inline bool asz_convolves(const asz_pass *pass) {
    return pass->chirps || pass->tile.prime > 0;
}

static inline bool asz_tile_chirps(const asz_pass *pass) {
    return pass->chirps && pass->tile.length > pass->size;
}

static inline int asz_convolution_length(const asz_tile *tile) {
    return tile->length / asz_earlier(tile, tile->row_stage);
}

static inline int asz_slices(asz_stage stage) {
    return stage.pairs > 0 ? 1 + (stage.radix / 2 - 1) / stage.pairs : 1;
}

static inline int asz_points(asz_stage stage) {
    return stage.pairs > 0 ? 2 * stage.pairs + 1 : stage.radix;
}

static inline int asz_most_points(const asz_tile *tile) {
    int64_t most = (int64_t)tile->together * asz_points(tile->stages[0]);
    for (int i = 1; i < tile->stage_count; i++)
        most = asz_max(most, asz_points(tile->stages[i]));
    return (int)most;
}

static inline int asz_butterflies(const asz_tile *tile, int stage) {
    return asz_earlier(tile, stage) * asz_later(tile, stage);
}

static inline int asz_columns(const asz_tile *tile) {
    return tile->width / tile->together;
}

/* The slots that have threads of their own. */
static inline int asz_stage_width(const asz_tile *tile, int stage) {
    return stage == 0 ? asz_columns(tile) : tile->width;
}

static inline int asz_rounds(const asz_tile *tile, int stage) {
    const int largest_team = tile->threads / asz_slices(tile->stages[stage]) / asz_stage_width(tile, stage);
    return (int)asz_ceil_div(asz_butterflies(tile, stage), largest_team);
}

static inline int asz_team(const asz_tile *tile, int stage) {
    return (int)asz_ceil_div(asz_butterflies(tile, stage), asz_rounds(tile, stage));
}

static inline int asz_twiddle_rows(asz_stage stage) {
    return stage.split == stage.radix ? stage.radix
                                      : stage.split + (int)asz_ceil_div(stage.radix, stage.split);
}

static inline int asz_final_stage(const asz_pass *pass) {
    return pass->chirps ? 0 : pass->tile.stage_count - 1;
}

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
