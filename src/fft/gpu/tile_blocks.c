/* The search over a tile's width, threads and resident blocks. */
#include <math.h>

#include "fft/gpu/tile_search.h"

enum {
    PLAIN_THREADS = 128, /* of a tile that has no barrier to fit */
    MOST_ROUNDS = 3,
    MOST_COLUMNS = 64,
    LEAST_RESIDENT_WIDE_TILES = 4,
};

/* Times the best cost, from which no cache makes up the difference. */
#define HOPELESS 1.4

static uint64_t mixed(uint64_t hash, int value) {
    hash = (hash + (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

/* The method has a factor of its own, since among its many tiles one is always lucky. */
static double scrambling(uint64_t seed, const asz_tile *tile) {
    const uint64_t of_method = mixed(mixed(mixed(seed, tile->prime), tile->length), tile->exits);
    uint64_t hash =
        mixed(mixed(of_method, tile->width * tile->together), tile->threads + tile->resident_blocks);
    for (int i = 0; i < tile->stage_count; i++)
        hash = mixed(mixed(hash, tile->stages[i].radix), tile->stages[i].pairs);
    return (1 + (double)(hash % 4096) / 2048) * (1 + (double)(of_method % 4096) / 6144);
}

static double weighed(const asz_tile_search *state, double conflicts) {
    const double cost = asz_tile_cost(state->planner, &state->trial, conflicts);
    return state->planner->seed != 0 ? cost * scrambling(state->planner->seed, &state->trial.tile) : cost;
}

/* Gives the trial its best number of resident blocks. */
static bool beats_best(asz_tile_search *state, double conflicts) {
    asz_tile *tile = &state->trial.tile;
    int best_blocks = 0;
    tile->cost = INFINITY;
    tile->resident_blocks = asz_tile_resident_blocks(state->planner, &state->trial);
    for (; tile->resident_blocks > 0;
         tile->resident_blocks = asz_tile_fewer_blocks(state->planner, &state->trial)) {
        const double cost = weighed(state, conflicts);
        if (cost < tile->cost) {
            tile->cost = cost;
            best_blocks = tile->resident_blocks;
        }
        if (cost > HOPELESS * state->best->tile.cost)
            break;
    }
    tile->resident_blocks = best_blocks;
    tile->carved_bytes =
        asz_carves(state->planner) ? asz_tile_carved_bytes(state->planner, &state->trial) : 0;
    return tile->cost < state->best->tile.cost;
}

static void try_threads(asz_tile_search *state, int64_t wanted) {
    const int64_t warps = asz_ceil_div(wanted, ASZ_WARP);
    if (wanted > state->planner->limits->threads_per_block || (state->warps_tried >> warps & 1) != 0)
        return;
    state->warps_tried |= UINT64_C(1) << warps;
    state->trial.tile.threads = (int)warps * ASZ_WARP;
    asz_tile_pad_roughly(&state->trial.tile);
    if (beats_best(state, 1) &&
        (!state->padded || beats_best(state, asz_tile_pad(state->planner, &state->trial))))
        *state->best = state->trial;
}

/* Threads that one of the stages keeps wholly busy. */
static void try_width(asz_tile_search *state, int width) {
    asz_tile *tile = &state->trial.tile;
    tile->width = width;
    state->warps_tried = 0;
    for (int stage = 0; stage < tile->stage_count; stage++)
        for (int rounds = 1; rounds <= MOST_ROUNDS && tile->stages[stage].radix > 1; rounds++)
            try_threads(state, asz_ceil_div(asz_butterflies(tile, stage), rounds) *
                                   asz_stage_width(tile, stage) * asz_slices(tile->stages[stage]));
}

static void try_columns(asz_tile_search *state) {
    const asz_pass *pass = &state->trial;
    /* Powers of two keep runs across the slots aligned. Along them, any width may fill a warp better, but a
     * large tile gains nothing. */
    const bool any = !pass->loads_across && !pass->stores_across;
    const int room = state->planner->limits->shared_bytes_per_block /
                     (any && state->planner->steps->one_frame ? LEAST_RESIDENT_WIDE_TILES : 1);
    const int fitting =
        (int)asz_max(room / state->planner->point_bytes / pass->tile.length / pass->tile.together, 1);
    const int most = pass->size <= ASZ_LARGEST_BUTTERFLY ? 2 * PLAIN_THREADS : MOST_COLUMNS;
    for (int columns = pass->unpacks && !pass->loads ? 2 : 1; columns <= asz_min(fitting, most);
         columns += any && columns < 8 ? 1 : columns)
        try_width(state, columns * pass->tile.together);
}

void asz_try_blocks(asz_tile_search *state) {
    asz_tile *tile = &state->trial.tile;
    tile->together = 1;
    if (tile->stage_count == 1) {
        tile->width = PLAIN_THREADS;
        state->warps_tried = 0;
        try_threads(state, PLAIN_THREADS);
        return;
    }
    const int most_together = asz_shares_loads(state) ? state->planner->steps->most_together : 1;
    do
        try_columns(state);
    while ((tile->together *= 2) <= most_together &&
           tile->together * tile->stages[0].radix <= ASZ_LARGEST_BUTTERFLY);
}
