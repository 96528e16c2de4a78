/* What the host gives the kernels that go before and after cuFFT. */
#ifndef ASZ_FFT_CUFFT_ARGUMENTS_H
#define ASZ_FFT_CUFFT_ARGUMENTS_H

#include "dialect/real.h"

enum { ASZ_WALK_DIMENSIONS = 4, ASZ_WALK_ELEMENTS_PER_THREAD = 4 };

typedef ASZ_SPAN(asz_complex) asz_walk_span;

/* A walk over the caller's complex array, the fastest dimension first. */
typedef struct {
    asz_walk_span array, packed;
    int64_t elements, counts[ASZ_WALK_DIMENSIONS], strides[ASZ_WALK_DIMENSIONS];
    int64_t last_bin; /* of an even length; otherwise 0 */
    double re_factor, im_factor;
    int dimensions;
} asz_walk;

#endif
