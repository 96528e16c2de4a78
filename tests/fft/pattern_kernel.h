/* Writes a packed array of known values on the device, or looks for one that differs. The host includes this
 * for the arguments. */
#ifndef ASZ_TESTS_FFT_PATTERN_KERNEL_H
#define ASZ_TESTS_FFT_PATTERN_KERNEL_H

#include "dialect/basics.h"

/* WAVE is the spectrum of IMPULSE. */
enum { PATTERN_NAN, PATTERN_NOISE, PATTERN_IMPULSE, PATTERN_WAVE };
enum { PATTERN_MOST_RANK = 4, PATTERN_THREADS = 256, PATTERN_PER_THREAD = 16 };

typedef struct {
    int64_t count, length; /* a length of 0 is for the axis of the batch */
    int64_t peak;          /* where the impulse is */
} pattern_axis;

typedef struct {
    ASZ_SPAN(float) floats;
    ASZ_SPAN(double) doubles; /* the array is one of these two */
    ASZ_SPAN(int64_t) misfit; /* when checking, it gets the number of some element that is wrong */
    pattern_axis axes[PATTERN_MOST_RANK];
    int64_t count;
    double height, allowed;
    int rank, reals, pattern;
} pattern_args;

#ifdef ASZ_KERNEL_NAME
#include "dialect/kernel.h"

ASZ_INLINE double noise_at(int64_t number) {
    uint64_t bits = (uint64_t)number * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U;
    return (double)(int32_t)(bits >> 40) / (1 << 23) - 1;
}

/* Neighbours in a batch differ in height. */
ASZ_INLINE void values_at(const pattern_args *args, int64_t number, double values[2]) {
    if (args->pattern == PATTERN_NAN || args->pattern == PATTERN_NOISE) {
        for (int part = 0; part < 2; part++)
            values[part] = args->pattern == PATTERN_NAN ? sqrt(-args->height) : noise_at(2 * number + part);
        return;
    }
    double turns = 0, height = args->height;
    for (int i = args->rank - 1; i >= 0; number /= args->axes[i--].count) {
        const pattern_axis axis = args->axes[i];
        const int64_t place = number % axis.count;
        if (axis.length == 0)
            height *= 1 + (double)(place % 7) / 8;
        else if (args->pattern == PATTERN_WAVE)
            turns -= (double)(place * axis.peak % axis.length) / (double)axis.length;
        else if (place != axis.peak)
            height = 0;
    }
    asz_sincospi(2 * turns, &values[1], &values[0]);
    values[0] *= height;
    values[1] *= height;
}

ASZ_KERNEL(pattern, pattern_args) {
    for (int round = 0; round < PATTERN_PER_THREAD; round++) {
        const int64_t number = (asz_block() * PATTERN_PER_THREAD + round) * PATTERN_THREADS + asz_thread();
        if (number >= args.count)
            return;
        double values[2];
        values_at(&args, number, values);
        for (int part = 0; part < args.reals; part++) {
            const int64_t at = number * args.reals + part;
            const double value = part == 0 ? values[0] : values[1];
            const bool wide = args.doubles.count > 0;
            if (args.misfit.count == 0 && wide)
                ASZ_AT(args.doubles, at) = value;
            else if (args.misfit.count == 0)
                ASZ_AT(args.floats, at) = (float)value;
            else if (!(fabs((wide ? ASZ_AT(args.doubles, at) : ASZ_AT(args.floats, at)) - value) <=
                       args.allowed))
                ASZ_AT(args.misfit, 0) = number;
        }
    }
}

#endif
#endif
