/* When the default engine is cuFFT. */
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cufft/executor.h"
#include "fft/gpu/recipe.h"

/* From the timings of bench_fft_gpu's part `smooth`. Scaling, conjugating and keeping the input each cost
 * cuFFT a pass of their own. Otherwise it runs complex rows at the speed of a copy, holds somewhat longer
 * lines and small planes and cubes on the chip than we do, and takes long powers of two in fewer passes. */
static bool cufft_is_faster(const asz_problem *problem) {
    const bool is_complex = problem->sides == ASZ_COMPLEX_TO_COMPLEX;
    const bool has_rows = problem->dimensions[0].from == 1 && problem->dimensions[0].to == 1;
    if (problem->load != NULL || problem->store != NULL || problem->scale != 1 || !has_rows ||
        problem->sides == ASZ_COMPLEX_TO_REAL || (!is_complex && problem->inverse))
        return false;
    int64_t bytes = asz_input_bytes(problem->sides, problem->precision), prime = 1, longest = 1;
    for (int i = 0; i < problem->axis_count; i++) {
        if (problem->dimensions[i].count > ASZ_GPU_LONGEST) /* and slow to factor */
            return false;
        bytes = asz_size_mul(bytes, problem->dimensions[i].count);
        longest = asz_max(longest, problem->dimensions[i].count);
        prime = asz_max(prime, asz_largest_prime_factor(problem->dimensions[i].count));
    }
    if (is_complex && prime == 2 && problem->axis_count <= 2 && bytes >= 64 * ASZ_MIB)
        return problem->precision == ASZ_SINGLE_PRECISION;
    if (problem->axis_count > 1)
        return is_complex && prime <= 7 && longest <= 128;
    if (prime > 7 || bytes > 256 * ASZ_KIB)
        return false;
    return is_complex || (prime == 2 && bytes > 128 * ASZ_KIB);
}

/* Whether cuFFT takes a real array shows only in a run, which may not plan. So our engine stands by. */
typedef struct {
    asz_executor base;
    asz_executor *cufft, *own;
    asz_precision precision;
} both_engines;

static asz_status run_either(asz_executor *base, const asz_operands *operands) {
    const both_engines *self = (both_engines *)base;
    asz_executor *chosen = asz_cufft_takes_arrays(self->precision, operands) ? self->cufft : self->own;
    return chosen->run(chosen, operands);
}

static void close_both(asz_executor *base) {
    both_engines *self = (both_engines *)base;
    asz_executor_close(self->cufft);
    asz_executor_close(self->own);
    free(self);
}

/* Ours is planned first, so cuFFT's scratch is checked beside the tables of both, and ours again here. */
static asz_executor *put_cufft_first(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                     asz_executor *own) {
    asz_executor *cufft = NULL;
    if (asz_cufft_executor_open(context, problem, budgets, &cufft) != ASZ_OK)
        return own;
    both_engines *both = malloc(sizeof *both);
    if (both == NULL || own->scratch_bytes > asz_budget_left(&budgets->device)) {
        free(both);
        asz_executor_close(cufft);
        return own;
    }
    *both = (both_engines){{.engine = ASZ_ENGINE_CUFFT,
                            .scratch_bytes = asz_max(cufft->scratch_bytes, own->scratch_bytes),
                            .run = run_either,
                            .close = close_both},
                           cufft,
                           own,
                           problem->precision};
    return &both->base;
}

asz_status asz_fastest_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                     asz_executor **executor) {
    const bool wants_cufft = cufft_is_faster(problem);
    const bool is_aligned = problem->sides == ASZ_COMPLEX_TO_COMPLEX || problem->in_place;
    if (wants_cufft && is_aligned && asz_cufft_executor_open(context, problem, budgets, executor) == ASZ_OK)
        return ASZ_OK;
    ASZ_TRY(asz_gpu_executor_open(context, problem, budgets, executor));
    if (wants_cufft && !is_aligned)
        *executor = put_cufft_first(context, problem, budgets, *executor);
    return ASZ_OK;
}
