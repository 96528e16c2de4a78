/* The search over a transform's levels. */
#include "fft/gpu/recipe.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "fft/gpu/tile.h"

enum {
    LONGEST_LEVEL = 1 << 15,
    ROLES = 32, /* combinations of a pass's flags, on which its tile depends */
};

typedef struct {
    asz_planner planner;
    asz_recipe trial, *best;
    double best_cost;
    double slack;          /* by which a whole chirp may be longer than it need be */
    float (*costs)[ROLES]; /* of a tile by size and role, or 0 until it is known */
} search;

/* A plain transform passes through the levels once. A whole chirp convolves in the last, and comes back. */
static void lay_out_passes(asz_recipe *recipe, bool whole_chirp) {
    const int levels = recipe->level_count;
    recipe->pass_count = whole_chirp ? 2 * levels - 1 : levels;
    recipe->bundle = levels == 1 ? 1 : (int)asz_max(recipe->steps.bundle, 1);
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
                           .chirps = whole_chirp && i == levels - 1,
                           .under_chirp = whole_chirp,
                           .returns = whole_chirp && i >= levels - 1};
        for (int later = level + 1; later < levels; later++)
            pass->inner *= recipe->level_sizes[later];
        pass->unpacks = pass->stores && recipe->steps.spectrum == ASZ_UNPACKS_BINS;
        const bool across = level < levels - 1 || recipe->bundle > 1;
        pass->loads_across = levels == 1 ? recipe->steps.loads_interleaved : across;
        pass->stores_across = levels == 1 ? recipe->steps.stores_interleaved : across || pass->stores;
    }
}

static double cost_of_pass(search *state, asz_pass pass) {
    const int role =
        pass.loads + 2 * pass.stores + 4 * pass.chirps + 8 * pass.loads_across + 16 * pass.under_chirp;
    float *known = &state->costs[pass.size][role];
    if (*known == 0) {
        asz_tile_choose(&state->planner, false, &pass);
        *known = (float)pass.tile.cost;
    }
    return *known * (double)pass.transforms;
}

static void try_levels(search *state, bool whole_chirp) {
    asz_recipe *trial = &state->trial;
    lay_out_passes(trial, whole_chirp);
    state->planner.bundle = trial->bundle;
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
        const int64_t size = whole_chirp ? asz_round_length(points) : points;
        trial->level_sizes[level] = (int)size;
        if (size <= LONGEST_LEVEL && (double)size <= state->slack * (double)points)
            try_levels(state, whole_chirp);
        return;
    }
    for (int size = (int)asz_min(LONGEST_LEVEL, points / 2); size > 1; size--) {
        if (whole_chirp ? size % 4 != 0 || asz_round_length(size) != size : points % size != 0)
            continue;
        trial->level_sizes[level] = size;
        try_sizes(state, level + 1, asz_ceil_div(points, size), whole_chirp);
    }
}

static void try_level_counts(search *state, asz_recipe_bias bias) {
    const int64_t length = state->trial.transform.length;
    const asz_step_traits *steps = state->planner.steps;
    const int64_t convolution =
        asz_chirp_span(asz_points_loaded(steps, length), asz_bins_stored(steps, length));
    const bool may_chirp = bias.whole_chirp || asz_largest_prime_factor(length) > ASZ_LARGEST_BUTTERFLY;
    for (int levels = 1; levels <= ASZ_MOST_LEVELS; levels++) {
        const double least_cost =
            2.0 * (levels - 1) * (double)length * state->planner.point_bytes * ASZ_COST_OF_BYTE;
        if ((bias.levels != 0 && levels != bias.levels) || least_cost >= state->best_cost)
            continue;
        state->trial.level_count = levels;
        if (!bias.whole_chirp)
            try_sizes(state, 0, length, false);
        const bool must_chirp = levels == ASZ_MOST_LEVELS && !isfinite(state->best_cost);
        if ((may_chirp || must_chirp) && levels > 1 &&
            2 * least_cost * (double)convolution / (double)length < state->best_cost)
            try_sizes(state, 0, convolution, true);
    }
}

asz_status asz_recipe_choose(const asz_gpu_limits *limits, asz_transform transform,
                             const asz_step_traits *steps, asz_recipe_bias bias, asz_recipe *recipe) {
    search state = {.planner = {limits, steps, asz_complex_bytes(transform.precision), 1, bias.seed},
                    .trial = {.transform = transform, .steps = *steps},
                    .best = recipe,
                    .best_cost = INFINITY,
                    .costs = calloc(LONGEST_LEVEL + 1, sizeof *state.costs)};
    if (state.costs == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to plan an FFT");
    *recipe = state.trial;
    /* Some pair of round lengths nearly always comes close, and the others are slow to weigh. */
    state.slack = 1.04;
    try_level_counts(&state, bias);
    state.slack = 2;
    if (!isfinite(state.best_cost))
        try_level_counts(&state, bias);
    free(state.costs);

    state.planner.bundle = recipe->bundle;
    bool fits = isfinite(state.best_cost);
    for (int i = 0; fits && i < recipe->pass_count; i++) {
        asz_tile_choose(&state.planner, true, &recipe->passes[i]);
        fits = isfinite(recipe->passes[i].tile.cost);
    }
    return fits ? ASZ_OK
                : ASZ_FAIL(ASZ_BAD_ARGUMENT, "no FFT of length %" PRId64 " fits this GPU's blocks",
                           transform.length);
}
