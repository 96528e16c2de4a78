/* The search over a transform's levels. */
#include "fft/gpu/recipe.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "fft/gpu/tile.h"

enum {
    LONGEST_LEVEL = 1 << 15,
    ROLES = 16, /* combinations of a pass's flags, on which its tile depends */
};

typedef struct {
    asz_planner planner;
    asz_recipe trial, *best;
    double best_cost;
    float (*costs)[ROLES]; /* of a tile by size and role, or 0 until it is known */
} search;

/* The least length from `wanted` up that has cheap radices. They come nine to an octave. */
static int round_length(int64_t wanted) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 21, 25, 27};
    int64_t least = INT32_MAX;
    for (int i = 0; i < ASZ_COUNT_OF(odd_parts); i++) {
        int64_t length = INT64_C(4) * odd_parts[i];
        while (length < wanted)
            length *= 2;
        least = asz_min(least, length);
    }
    return (int)least;
}

static void choose_tile(const search *state, bool padded, asz_pass *pass) {
    const int64_t prime = asz_largest_prime_factor(pass->size);
    pass->tile.cost = INFINITY;
    if (prime <= ASZ_WIDEST_PRIME)
        asz_tile_improve(&state->planner, pass->size, padded, pass);
    /* A prime cannot be split further, so it takes a chirp if its butterfly and sums pass the registers. */
    if (prime <= ASZ_LARGEST_BUTTERFLY && (isfinite(pass->tile.cost) || prime < pass->size))
        return;
    asz_pass chirping = *pass;
    chirping.convolves = true;
    for (int length = round_length(2 * pass->size - 1); length < 2.8 * pass->size;
         length = round_length(length + 1))
        asz_tile_improve(&state->planner, length, padded, &chirping);
    if (chirping.tile.cost < pass->tile.cost)
        *pass = chirping;
}

/* A plain transform passes through the levels once. A whole chirp convolves in the last, and comes back. */
static void lay_out_passes(asz_recipe *recipe, bool whole_chirp) {
    const int levels = recipe->level_count;
    recipe->pass_count = whole_chirp ? 2 * levels - 1 : levels;
    recipe->total = 1;
    for (int level = 0; level < levels; level++)
        recipe->total *= recipe->level_sizes[level];
    for (int i = 0; i < recipe->pass_count; i++) {
        const int level = i < levels ? i : 2 * levels - 2 - i;
        asz_pass *pass = &recipe->passes[i];
        *pass = (asz_pass){.size = recipe->level_sizes[level],
                           .inner = 1,
                           .transforms = recipe->total / recipe->level_sizes[level],
                           .size_before = level > 0 ? recipe->level_sizes[level - 1] : 1,
                           .loads = i == 0,
                           .stores = i == recipe->pass_count - 1,
                           .convolves = whole_chirp && i == levels - 1,
                           .returns = whole_chirp && i >= levels - 1};
        for (int later = level + 1; later < levels; later++)
            pass->inner *= recipe->level_sizes[later];
        pass->loads_across = levels == 1 ? recipe->steps.interleaved : level < levels - 1;
        pass->stores_across = pass->loads_across || (levels > 1 && pass->stores);
    }
}

static double cost_of_pass(search *state, asz_pass pass) {
    const int role = pass.loads + 2 * pass.stores + 4 * pass.convolves + 8 * pass.loads_across;
    float *known = &state->costs[pass.size][role];
    if (*known == 0) {
        choose_tile(state, false, &pass);
        *known = (float)pass.tile.cost;
    }
    return *known * (double)pass.transforms;
}

static void try_levels(search *state, bool whole_chirp) {
    asz_recipe *trial = &state->trial;
    lay_out_passes(trial, whole_chirp);
    const double through_scratch = (double)trial->total * state->planner.point_bytes * ASZ_COST_OF_BYTE;
    double cost =
        2 * (trial->pass_count - 1) * through_scratch; /* a bound, until each pass replaces its part */
    for (int i = 0; i < trial->pass_count && cost < state->best_cost; i++) {
        const asz_pass *pass = &trial->passes[i];
        cost += cost_of_pass(state, *pass) - (!pass->loads + !pass->stores) * through_scratch;
    }
    if (cost < state->best_cost) {
        state->best_cost = cost;
        *state->best = *trial;
    }
}

/* Every way for the levels from `level` on to make `points`: exactly or, under a whole chirp, at least. */
/* NOLINTNEXTLINE(misc-no-recursion): one call for each level */
static void try_sizes(search *state, int level, int64_t points, bool whole_chirp) {
    asz_recipe *trial = &state->trial;
    const int levels_left = trial->level_count - level;
    if (levels_left == 1) {
        const int64_t size = whole_chirp ? round_length(points) : points;
        trial->level_sizes[level] = (int)size;
        if (size <= LONGEST_LEVEL)
            try_levels(state, whole_chirp);
        return;
    }
    for (int size = (int)asz_min(LONGEST_LEVEL, points / 2); size > 1; size--) {
        if (whole_chirp ? size % 4 != 0 || round_length(size) != size : points % size != 0)
            continue;
        trial->level_sizes[level] = size;
        try_sizes(state, level + 1, asz_ceil_div(points, size), whole_chirp);
    }
}

static void try_level_counts(search *state, asz_recipe_bias bias) {
    const int64_t length = state->trial.transform.length;
    const bool may_chirp = bias.whole_chirp || asz_largest_prime_factor(length) > ASZ_LARGEST_BUTTERFLY;
    for (int levels = 1; levels <= ASZ_MOST_LEVELS; levels++) {
        const double least_cost =
            2.0 * (levels - 1) * (double)length * state->planner.point_bytes * ASZ_COST_OF_BYTE;
        if ((bias.levels != 0 && levels != bias.levels) || least_cost >= state->best_cost)
            continue;
        state->trial.level_count = levels;
        if (!bias.whole_chirp)
            try_sizes(state, 0, length, false);
        if (may_chirp && levels > 1 && 4 * least_cost < state->best_cost)
            try_sizes(state, 0, 2 * length - 1, true);
    }
}

asz_status asz_recipe_choose(const asz_gpu_limits *limits, asz_transform transform,
                             const asz_step_traits *steps, asz_recipe_bias bias, asz_recipe *recipe) {
    search state = {.planner = {limits, steps, asz_complex_bytes(transform.precision), bias.seed},
                    .trial = {.transform = transform, .steps = *steps},
                    .best = recipe,
                    .best_cost = INFINITY,
                    .costs = calloc(LONGEST_LEVEL + 1, sizeof *state.costs)};
    if (state.costs == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to plan an FFT");
    try_level_counts(&state, bias);
    free(state.costs);

    bool fits = isfinite(state.best_cost);
    for (int i = 0; fits && i < recipe->pass_count; i++) {
        choose_tile(&state, true, &recipe->passes[i]);
        fits = isfinite(recipe->passes[i].tile.cost);
    }
    return fits ? ASZ_OK
                : ASZ_FAIL(ASZ_BAD_ARGUMENT, "no FFT of length %" PRId64 " fits this GPU's blocks",
                           transform.length);
}
