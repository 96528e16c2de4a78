/* A caller's options, checked and reduced to what bears on the work. */
#ifndef ASZ_FFT_PROBLEM_H
#define ASZ_FFT_PROBLEM_H

#include "anysize/fft.h"
#include "fft/dimension.h"
#include "fft/fft.h"

/* Dimensions of one element are left out, and 63 of two would overflow. */
enum { ASZ_MOST_DIMENSIONS = 64 };

typedef enum { ASZ_COMPLEX_TO_COMPLEX, ASZ_REAL_TO_COMPLEX, ASZ_COMPLEX_TO_REAL } asz_sides;

/* The sides are apart, or else in place: each line along the first axis then starts at the same byte on both
 * sides, and no other line touches it on either. A complex transform in place has equal strides. */
typedef struct {
    asz_sides sides;
    asz_precision precision;
    bool inverse; /* the exponent's sign is positive, whatever the sides */
    bool in_place, no_input, no_output;
    double scale;
    const asz_fft_step *load, *store;
    int axis_count, dimension_count; /* at least one axis, if need be of one element */
    /* First the transformed axes, of which a real transform halves the very first; then the others. */
    asz_dimension dimensions[ASZ_MOST_DIMENSIONS];
} asz_problem;

static inline int asz_input_bytes(asz_sides sides, asz_precision precision) {
    return asz_complex_bytes(precision) / (sides == ASZ_REAL_TO_COMPLEX ? 2 : 1);
}

static inline int asz_output_bytes(asz_sides sides, asz_precision precision) {
    return asz_complex_bytes(precision) / (sides == ASZ_COMPLEX_TO_REAL ? 2 : 1);
}

/* Elements on each side of an axis that is transformed between such sides. */
static inline int64_t asz_input_count(asz_sides sides, int64_t length) {
    return sides == ASZ_COMPLEX_TO_REAL ? length / 2 + 1 : length;
}

static inline int64_t asz_output_count(asz_sides sides, int64_t length) {
    return sides == ASZ_REAL_TO_COMPLEX ? length / 2 + 1 : length;
}

static inline bool asz_is_halved(const asz_problem *problem, int dimension) {
    return dimension == 0 && problem->sides != ASZ_COMPLEX_TO_COMPLEX;
}

/* Elements along a dimension of the complex side, and of what lies between the axes' transforms. */
static inline int64_t asz_complex_count(const asz_problem *problem, int dimension) {
    const int64_t count = problem->dimensions[dimension].count;
    return asz_is_halved(problem, dimension) ? count / 2 + 1 : count;
}

#endif
