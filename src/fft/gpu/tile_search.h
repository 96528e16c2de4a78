/* The state of a search for a pass's tile. */
#ifndef ASZ_FFT_GPU_TILE_SEARCH_H
#define ASZ_FFT_GPU_TILE_SEARCH_H

#include "fft/gpu/tile.h"

typedef struct {
    const asz_planner *planner;
    bool padded;
    asz_pass trial, *best;
    int convolution;      /* the length of Rader's */
    uint64_t warps_tried; /* a bit for each count, at the present width */
} asz_tile_search;

/* Weighs the trial's stages in blocks of every shape, and keeps any that beats the best. */
void asz_try_blocks(asz_tile_search *state);

/* A convolution leaves by tasks that must be one to a slot. */
static inline bool asz_shares_loads(const asz_tile_search *state) {
    return state->trial.loads && !asz_convolves(&state->trial) && state->planner->steps->most_together > 1;
}

#endif
