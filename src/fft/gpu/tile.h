/* The shape of a pass's blocks: its geometry, a model of its cost, and the search for the cheapest. */
#ifndef ASZ_FFT_GPU_TILE_H
#define ASZ_FFT_GPU_TILE_H

#include "base/sizes.h"
#include "fft/gpu/recipe.h"

enum {
    ASZ_WARP = 32,
    ASZ_WIDEST_PRIME = 257, /* beyond it a chirp always costs less than a wide stage */
};

typedef struct {
    const asz_gpu_limits *limits;
    const asz_step_traits *steps;
    int point_bytes;
    uint64_t seed;
} asz_planner;

/* Gives `pass` the cheapest tile of this length, if that costs less than the one it has. With `padded` it
 * also lays out shared memory, which a pass needs to run but which takes long. */
void asz_tile_improve(const asz_planner *planner, int length, bool padded, asz_pass *pass);

/* An estimate, for one thread. */
int asz_tile_registers(const asz_planner *planner, const asz_pass *pass);

/* 0 if the tile cannot run. */
int asz_tile_resident_blocks(const asz_planner *planner, const asz_pass *pass);

/* Of a tile that has its resident blocks. `conflicts` is the mean number of turns that a shared access takes.
 */
double asz_tile_cost(const asz_planner *planner, const asz_pass *pass, double conflicts);

/* The cost of moving a byte to or from device memory. */
#define ASZ_COST_OF_BYTE 10.0

/* Sets the pitches that have the fewest bank conflicts, and returns the mean turns. */
double asz_tile_pad(const asz_planner *planner, asz_pass *pass);

/* The product of the radices before a stage, and of those after it. */
static inline int asz_earlier(const asz_tile *tile, int stage) {
    int product = 1;
    for (int i = 0; i < stage; i++)
        product *= tile->stages[i].radix;
    return product;
}

static inline int asz_later(const asz_tile *tile, int stage) {
    return tile->length / asz_earlier(tile, stage + 1);
}

/* The axis whose rows are padded: the first that has any, unless it is the last. */
static inline int asz_padded_axis(const asz_tile *tile) {
    return tile->stages[0].radix == 1 && tile->stage_count > 2;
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
    return tile->length / tile->stages[stage].radix;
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
    return pass->convolves ? 0 : pass->tile.stage_count - 1;
}

/* Shared memory holds the tile, then the twist's steps. */
static inline int asz_tile_points(const asz_tile *tile) {
    return tile->stage_count > 1 ? tile->width * tile->slot_pitch : 0;
}

static inline int asz_twist_steps(const asz_pass *pass) {
    return pass->stores ? 0 : pass->tile.width * pass->tile.stages[asz_final_stage(pass)].radix;
}

static inline int asz_shared_bytes(const asz_pass *pass, int point_bytes) {
    return (asz_tile_points(&pass->tile) + asz_twist_steps(pass)) * point_bytes;
}

#endif
