/* Transforms of device arrays by cuFFT, and the choice between it and our own engine. */
#ifndef ASZ_FFT_CUFFT_EXECUTOR_H
#define ASZ_FFT_CUFFT_EXECUTOR_H

#include "fft/executor.h"

/* ASZ_BAD_ARGUMENT for a problem that cuFFT cannot do, and from a run whose arrays it cannot take. */
asz_executor_opener asz_cufft_executor_open;

/* Takes cuFFT where it is there, can do the problem and is faster, and otherwise our own engine. */
asz_executor_opener asz_fastest_executor_open;

/* cuFFT wants real arrays too aligned as complex numbers are. */
static inline bool asz_cufft_takes_arrays(asz_precision precision, const asz_operands *operands) {
    return ((uintptr_t)operands->input | (uintptr_t)operands->output) %
               (unsigned)asz_complex_bytes(precision) ==
           0;
}

#endif
