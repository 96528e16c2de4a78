#include "fft/pieces_trial.h"

#include <string.h>

#include "fft/cache.h"

asz_context *pieces_open_context(asz_device_kind device, int64_t memory) {
    const asz_context_options options = {.device = device, .threads = 3, .memory = memory};
    if (device == ASZ_DEVICE_GPU)
        return asz_test_open_gpu(&options);
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(&options, &context));
    return context;
}

/* A cache without limits keeps all that the run took. */
void pieces_assert_case(asz_context *context, const fft_case *drawn) {
    asz_fft_cache_clear(context);
    asz_assert_ok(asz_fft_cache_limit(context, 1, ASZ_TOO_LARGE));
    fft_assert_case(context, drawn);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &drawn->options, &plan));
    const int64_t limit = asz_context_memory_limit(context);
    assert_in_range(plan->budgets.host.used + plan->cache->scratch.host.used, 1, limit);
    assert_in_range(plan->budgets.device.used + plan->cache->scratch.device.used,
                    asz_context_device(context) == ASZ_DEVICE_GPU, limit);
    asz_fft_close(plan);
}

void pieces_assert_right(asz_context *context, asz_fft_options options) {
    pieces_assert_case(context, &(fft_case){options});
}

/* A line that is transformed in place, or the last bins of all lines, may have to fit in scratch memory. */
static bool may_be_refused(const asz_fft_options *options, int64_t budget) {
    const int64_t size = options->double_precision ? 16 : 8, last = options->shape[fft_last_axis(options)];
    const int64_t points = fft_points_of(options);
    int64_t longest = 0;
    for (int axis = 0; axis < options->rank; axis++)
        if (fft_transforms_axis(options, axis))
            longest = asz_max(longest, options->shape[axis]);
    return ((options->in_place || points > longest) && longest * size > budget / 4) ||
           (fft_is_real(options, FFT_OUTPUT) && points / last * size > budget / 4);
}

void pieces_assert_random(asz_context *context, uint64_t seed, int count, int64_t most_elements) {
    int refusals = 0;
    for (int i = 0; i < count; i++) {
        fft_case drawn;
        fft_random_case(&drawn, seed + (uint64_t)i, most_elements);
        asz_fft_plan *plan = NULL;
        const asz_status status = asz_fft_open(context, &drawn.options, &plan);
        asz_fft_close(plan);
        if (status == ASZ_NO_MEMORY && may_be_refused(&drawn.options, asz_context_memory_limit(context)))
            refusals++;
        else
            pieces_assert_case(context, &drawn);
    }
    assert_in_range(refusals, 0, (count + 3) / 4);
}
