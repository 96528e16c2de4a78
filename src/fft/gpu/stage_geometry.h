/* Who does what in a tile's stages. kernel/tile.h explains the terms. */
#ifndef ASZ_FFT_GPU_STAGE_GEOMETRY_H
#define ASZ_FFT_GPU_STAGE_GEOMETRY_H

#include "base/sizes.h"
#include "fft/gpu/recipe.h"

enum { ASZ_WARP = 32 };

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

#endif
