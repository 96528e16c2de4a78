/* The one pass of ours that a transform by cuFFT may need: before it if the output is real, and else after.
 */
#ifndef ASZ_FFT_CUFFT_PASSES_H
#define ASZ_FFT_CUFFT_PASSES_H

#include "fft/cufft/arguments.h"
#include "fft/cufft/layout.h"
#include "gpu/kernel.h"

typedef struct {
    asz_kernel *kernel; /* null if there is nothing to do */
    asz_walk walk;
} asz_cufft_pass;

asz_kernel_source asz_cufft_pass_source(asz_sides sides, asz_precision precision);
asz_status asz_cufft_pass_open(asz_gpu *gpu, const asz_problem *problem, const asz_cufft_nest *nest,
                               asz_cufft_pass *pass);

/* `array` is the caller's complex one. `packed` takes the copy, if one is made. */
asz_status asz_cufft_pass_run(const asz_cufft_pass *pass, asz_stream *stream, const void *array,
                              void *packed);

#endif
