/* A problem in cuFFT's terms. */
#ifndef ASZ_FFT_CUFFT_LAYOUT_H
#define ASZ_FFT_CUFFT_LAYOUT_H

#include "fft/problem.h"
#include "gpu/cufft.h"

/* The axes from the fastest on, and then the batch. Counts are of the complex side. */
typedef struct {
    int axis_count;
    asz_dimension dimensions[ASZ_CUFFT_MOST_AXES + 1];
} asz_cufft_nest;

/* ASZ_BAD_ARGUMENT, with the reason, if cuFFT cannot do the problem. A transform to real numbers reads a
 * packed copy of its input in `layout`, and the caller's array in `nest`. */
asz_status asz_cufft_lay_out(const asz_problem *problem, asz_cufft_nest *nest, asz_cufft_layout *layout);

#endif
