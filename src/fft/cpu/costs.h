/* What the choice of radices and the choice of a layout share. */
#ifndef ASZ_FFT_CPU_COSTS_H
#define ASZ_FFT_CPU_COSTS_H

#include <math.h>

#include "fft/cpu/choose.h"

enum { SECOND_CACHE_BYTES = 384 << 10 }; /* processors with wider vectors have more */

/* Costs are in vector operations for each point, fitted to timings. */
static const double TWIDDLE_COST = 4, COPY_COST = 4, CALL_COST = 60, SECOND_CACHE_COST = 3,
                    THIRD_CACHE_COST = 8;

/* Wider vectors issue fewer operations a cycle, and move more cache lines with each. */
static inline double lines_in_point(const asz_chooser *chooser) {
    return (double)asz_point_bytes(chooser->request->kernels) / ASZ_CACHE_LINE_BYTES;
}

/* Of one pass over an array, beyond what it costs in the first cache. */
static inline double cache_cost(const asz_chooser *chooser, int64_t points) {
    const int64_t bytes = points * asz_point_bytes(chooser->request->kernels);
    if (bytes <= 2 * (int64_t)ASZ_FIRST_CACHE_BYTES)
        return 0;
    const double lines = lines_in_point(chooser);
    const double missed = fmax(0, 1 - lines * SECOND_CACHE_BYTES / (double)bytes);
    return lines * (SECOND_CACHE_COST + THIRD_CACHE_COST * missed);
}

/* Of the best transform of that length in a lane. */
double asz_lane_cost(asz_chooser *chooser, int64_t length);

/* Of a last pass, for a radix that has a butterfly. */
double asz_butterfly_cost(const asz_chooser *chooser, int64_t radix);

/* The least number from `least` on with no prime factor above 7. */
int64_t asz_next_smooth(int64_t least);

#endif
