/* A rough model of one call on host arrays. Rates are bytes read plus written in a second, on an H100's host.
 */
#include <math.h>

#include "fft/pieces/executor.h"

static const double core_rate = 3e9, copying_thread_rate = 5e9, copying_rate = 17e9;
static const double seconds_to_compile_an_axis = 0.7;
static const double margin = 1.5; /* in the CPU's favour */

enum { LONGEST_IN_CACHE = 1 << 16 };

/* In sweeps of a short length with small factors. */
static double cpu_cost_of(int64_t length) {
    const double sweeps = length > LONGEST_IN_CACHE ? 2 : 1;
    const bool awkward =
        length <= ASZ_PIECES_LONGEST && asz_largest_prime_factor(length) > ASZ_LARGEST_BUTTERFLY;
    return awkward ? 3 * sweeps : sweeps;
}

bool asz_gpu_pays(const asz_problem *problem, int threads, int64_t device_bytes) {
    double bytes =
        asz_complex_bytes(problem->precision) * (problem->sides == ASZ_COMPLEX_TO_COMPLEX ? 2.0 : 1.0);
    double transform_bytes = 0, cost = 0;
    for (int i = 0; i < problem->dimension_count; i++) {
        bytes *= (double)problem->dimensions[i].count;
        if (i < problem->axis_count)
            transform_bytes = bytes, cost += cpu_cost_of(problem->dimensions[i].count);
    }
    const double trips = transform_bytes <= (double)device_bytes ? 1 : problem->axis_count == 1 ? cost : 2;
    const double on_gpu = trips * bytes / fmin(threads * copying_thread_rate, copying_rate) +
                          problem->axis_count * seconds_to_compile_an_axis;
    return margin * on_gpu < cost * bytes / (threads * core_rate);
}
