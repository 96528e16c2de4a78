/* The search over a tile's radices, width and threads. */
#include <math.h>

#include "fft/gpu/tile.h"

enum {
    WHOLE_TWIDDLE_BYTES = 32 * 1024, /* a larger table crowds the L1 cache, and is split */
    PLAIN_THREADS = 128,             /* of a tile that has no barrier to fit */
    MOST_ROUNDS = 3,
};

typedef struct {
    const asz_planner *planner;
    bool padded;
    asz_pass trial, *best;
    int most_stages;
} search;

static uint64_t mixed(uint64_t hash, int value) {
    hash = (hash + (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

/* The length has a factor of its own, since among its many tiles one is always lucky. */
static double scrambled(uint64_t seed, const asz_tile *tile) {
    const uint64_t of_length = mixed(mixed(seed, 0), tile->length);
    uint64_t hash = mixed(mixed(of_length, tile->width * tile->together), tile->threads);
    for (int i = 0; i < tile->stage_count; i++)
        hash = mixed(mixed(hash, tile->stages[i].radix), tile->stages[i].pairs);
    return tile->cost * (1 + (double)(hash % 4096) / 2048) * (1 + (double)(of_length % 4096) / 6144);
}

static bool beats_best(search *state, double conflicts) {
    asz_tile *tile = &state->trial.tile;
    tile->resident_blocks = asz_tile_resident_blocks(state->planner, &state->trial);
    if (tile->resident_blocks == 0)
        return false;
    tile->cost = asz_tile_cost(state->planner, &state->trial, conflicts);
    if (state->planner->seed != 0)
        tile->cost = scrambled(state->planner->seed, tile);
    return tile->cost < state->best->tile.cost;
}

static void try_threads(search *state, int64_t wanted) {
    asz_tile *tile = &state->trial.tile;
    if (wanted > state->planner->limits->threads_per_block)
        return;
    tile->threads = (int)asz_round_up(wanted, ASZ_WARP);
    tile->row_pitch = asz_later(tile, asz_padded_axis(tile)) | 1;
    tile->slot_pitch = tile->stages[asz_padded_axis(tile)].radix * tile->row_pitch + 1;
    if (beats_best(state, 1) &&
        (!state->padded || beats_best(state, asz_tile_pad(state->planner, &state->trial))))
        state->best->tile = *tile;
}

/* Threads that one of the stages keeps wholly busy. */
static void try_width(search *state, int width) {
    asz_tile *tile = &state->trial.tile;
    tile->width = width;
    for (int stage = 0; stage < tile->stage_count; stage++)
        for (int rounds = 1; rounds <= MOST_ROUNDS && tile->stages[stage].radix > 1; rounds++)
            try_threads(state, asz_ceil_div(asz_butterflies(tile, stage), rounds) *
                                   asz_stage_width(tile, stage) * asz_slices(tile->stages[stage]));
}

/* A convolution leaves by the first stage's tasks, which must then be one to a slot. */
static bool shares_loads(const search *state) {
    return state->trial.loads && !state->trial.convolves && state->planner->steps->most_together > 1;
}

static void try_columns(search *state) {
    const asz_tile *tile = &state->trial.tile;
    const int most = state->planner->limits->shared_bytes_per_block / state->planner->point_bytes /
                     tile->length / tile->together;
    /* Powers of two keep runs across the slots aligned. Along them, any width may fill a warp better. */
    const bool any = !state->trial.loads_across && !state->trial.stores_across;
    for (int columns = 1; columns <= asz_min(most, INT64_C(2) * ASZ_WARP);
         columns += any && columns < 8 ? 1 : columns)
        try_width(state, columns * tile->together);
}

static void try_widths(search *state) {
    asz_tile *tile = &state->trial.tile;
    tile->together = 1;
    if (tile->stage_count == 1) {
        tile->width = PLAIN_THREADS;
        try_threads(state, PLAIN_THREADS);
        return;
    }
    const int most_together = shares_loads(state) ? state->planner->steps->most_together : 1;
    do
        try_columns(state);
    while ((tile->together *= 2) <= most_together &&
           tile->together * tile->stages[0].radix <= ASZ_LARGEST_BUTTERFLY);
}

/* For each bound on a thread's pairs, the even share that needs the fewest slices. */
static void try_pairs(search *state) {
    asz_tile *tile = &state->trial.tile;
    bool has_wide_stage = true;
    for (int bound = 16; bound >= 4 && has_wide_stage; bound -= 4) {
        has_wide_stage = false;
        for (int i = 0; i < tile->stage_count; i++) {
            const int half = tile->stages[i].radix / 2;
            if (tile->stages[i].radix > ASZ_LARGEST_BUTTERFLY) {
                tile->stages[i].pairs = (int)asz_ceil_div(half, asz_ceil_div(half, bound));
                has_wide_stage = true;
            }
        }
        try_widths(state);
    }
}

static asz_stage stage_of(const search *state, int radix, int points_left) {
    const bool whole = radix > ASZ_LARGEST_BUTTERFLY || radix < 8 || radix == points_left ||
                       points_left * state->planner->point_bytes <= WHOLE_TWIDDLE_BYTES;
    return (asz_stage){.radix = radix, .split = whole ? radix : (int)ceil(sqrt(radix))};
}

static bool is_wide_prime(int radix) {
    return radix > ASZ_LARGEST_BUTTERFLY && asz_largest_prime_factor(radix) == radix;
}

static bool has_small_factor(int length) {
    for (int factor = 2; factor <= ASZ_LARGEST_BUTTERFLY; factor++)
        if (length % factor == 0)
            return true;
    return false;
}

/* Every order of radices that ends within the allowed stages. Returns whether there was one. */
/* NOLINTNEXTLINE(misc-no-recursion): one call for each stage */
static bool try_radices(search *state, int stage, int points_left) {
    asz_tile *tile = &state->trial.tile;
    if (points_left == 1 && stage > state->trial.convolves) {
        tile->stage_count = stage;
        try_pairs(state);
        return true;
    }
    if (stage == state->most_stages)
        return false;
    /* A wide stage reads shared memory, so it cannot be first; a stage of radix 1 can fill the tile for it.
     * So it can for loads that several slots share. */
    const bool may_copy = stage == 0 && (!has_small_factor(points_left) || shares_loads(state));
    const int largest = stage == 0 || state->trial.convolves ? ASZ_LARGEST_BUTTERFLY : ASZ_WIDEST_PRIME;
    bool found = false;
    for (int radix = (int)asz_min(points_left, largest); radix > !may_copy; radix--) {
        if (points_left % radix != 0 || (radix > ASZ_LARGEST_BUTTERFLY && !is_wide_prime(radix)))
            continue;
        tile->stages[stage] = stage_of(state, radix, points_left);
        found |= try_radices(state, stage + 1, points_left / radix);
    }
    return found;
}

void asz_tile_improve(const asz_planner *planner, int length, bool padded, asz_pass *pass) {
    if (length > planner->limits->shared_bytes_per_block / planner->point_bytes)
        return;
    search state = {.planner = planner, .padded = padded, .trial = *pass, .best = pass};
    state.trial.tile = (asz_tile){.length = length, .together = 1};
    /* A further stage is slow to search and seldom pays, unless large butterflies leave too few registers. */
    const bool crowded = pass->stores && planner->steps->state_words > 1;
    int spare_stages = crowded || shares_loads(&state) || planner->point_bytes > 8 || planner->seed != 0;
    for (state.most_stages = 1; state.most_stages <= ASZ_MOST_STAGES; state.most_stages++)
        if (try_radices(&state, 0, length) && (spare_stages-- == 0 || state.most_stages >= 4))
            return;
}
