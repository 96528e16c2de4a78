/* What the host passes to the engine's kernels. The host needs only the layout, which is the same in both
 * precisions. */
#ifndef ASZ_FFT_GPU_KERNEL_ARGUMENTS_H
#define ASZ_FFT_GPU_KERNEL_ARGUMENTS_H

#include "dialect/real.h"

typedef ASZ_SPAN(asz_complex) asz_complex_span;
typedef ASZ_SPAN(int) asz_int_span;

/* The steps' own arguments follow these. */
typedef struct {
    asz_complex_span roots;  /* the stages' twiddles and the twist's tables */
    asz_int_span orders;     /* for the wide stages, the powers of a primitive root */
    asz_complex_span chirp;  /* exp(-i pi n^2 / length) */
    asz_complex_span filter; /* the spectrum of the conjugate chirp, divided by its length */
    asz_complex_span scratch;
    int64_t first_sequence, sequences;
    int frames; /* that a sequence has at most */
} asz_pass_args;

typedef struct {
    asz_complex_span input, output;
    int64_t input_element, input_batch, output_element, output_batch;
} asz_strided_args;

typedef struct {
    asz_complex_span chirp, filter;
    int first_size, second_size; /* of the levels before the last, or 1 */
} asz_chirp_args;

#endif
