#include "spec/choice.h"

#include <math.h>

#include "fft/fft.h"
#include "gpu/context.h"

/* A rough model, from an H100 and its host. */
static const double core_pass_seconds = 5.5e-11, passes_to_unpack_and_sum = 4; /* for each value */
static const double cost_past_cache = 1.8, cost_of_primes = 2.6, cost_of_taps = 1.9;
static const double reading_thread_rate = 4e9, bus_rate = 45e9; /* bytes a second */
enum { CACHED_LENGTH = 1 << 15, LARGEST_PLAIN_PRIME = 13 };

static double core_seconds_for_a_value(const asz_spec_product *product) {
    const int64_t length = product->length;
    if (length < 1 || length > ASZ_SPEC_MAX_LENGTH)
        return 0; /* the plan will refuse it */
    return core_pass_seconds * (passes_to_unpack_and_sum + log2((double)length)) *
           (length > CACHED_LENGTH ? cost_past_cache : 1) *
           (asz_largest_prime_factor(length) > LARGEST_PLAIN_PRIME ? cost_of_primes : 1) *
           (product->taps > 1 ? cost_of_taps : 1);
}

asz_context *asz_spec_choose_device(asz_context *context, const asz_spec_input *input,
                                    const asz_spec_request *request, int64_t samples) {
    /* The parts of one file would otherwise come from different devices. */
    if (samples <= 0 || asz_context_ranks(context) != NULL)
        return asz_context_for_job(context, INFINITY);
    const int64_t channels = request->channel_count > 0 ? request->channel_count : input->channels;
    const bool takes_all_antennas = request->antenna_count <= 0 || request->weights != NULL;
    const double values = (double)samples * (double)channels * input->polarisations *
                          (double)(takes_all_antennas ? input->antennas : request->antenna_count);
    const int threads = asz_pool_threads(asz_context_pool(context));
    double saved = -values * input->bits / 4 / fmin(threads * reading_thread_rate, bus_rate);
    for (int i = 0; i < request->product_count && request->products != NULL; i++)
        saved += values * core_seconds_for_a_value(&request->products[i]) / threads;
    return asz_context_for_job(context, saved);
}
