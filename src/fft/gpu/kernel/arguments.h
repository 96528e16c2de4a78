/* What the host passes to the engine's kernels. The host needs only the layout, which is the same in both
 * precisions. */
#ifndef ASZ_FFT_GPU_KERNEL_ARGUMENTS_H
#define ASZ_FFT_GPU_KERNEL_ARGUMENTS_H

#include "dialect/real.h"
#include "fft/dimension.h"

typedef ASZ_SPAN(asz_complex) asz_complex_span;
typedef ASZ_SPAN(asz_scalar) asz_scalar_span;
typedef ASZ_SPAN(int) asz_int_span;

/* The steps' own arguments follow these. */
typedef struct {
    asz_complex_span roots; /* see fft/gpu/tables.h */
    asz_int_span orders;
    asz_complex_span chirp;  /* of a whole transform: exp(-i pi n^2 / length) */
    asz_complex_span filter; /* the spectrum of its conjugate, divided by its length */
    asz_complex_span scratch;
    int64_t first_sequence, sequences;
    int frames; /* that a sequence has at most */
} asz_pass_args;

/* The sweep's loops follow these, and then the arguments of the caller's two steps. */
typedef struct {
    asz_scalar_span input, output;       /* from their lowest addresses */
    int64_t input_origin, output_origin; /* the places of the first elements */
    double scale;
    asz_dimension axis;
} asz_sweep_args;

typedef struct {
    asz_complex_span chirp, filter;
    int64_t bins;                /* that are wanted of the transform */
    int first_size, second_size; /* of the levels before the last; the second may be 1 */
} asz_chirp_args;

#endif
