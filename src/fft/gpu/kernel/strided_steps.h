/* The steps of a plain transform: complex arrays with any strides. */
#ifndef ASZ_FFT_GPU_KERNEL_STRIDED_STEPS_H
#define ASZ_FFT_GPU_KERNEL_STRIDED_STEPS_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

typedef asz_strided_args step_args;

#include "fft/gpu/kernel/one_frame_steps.h"

ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *sequence, int frame, int stream,
                                 int index) {
    return ASZ_AT(args->input, *sequence * args->input_batch + index * args->input_element);
}

ASZ_INLINE void step_store(const step_args *args, const step_sequence *sequence, step_state *state, int frame,
                           int stream, int bin, asz_complex value) {
    ASZ_AT(args->output, *sequence * args->output_batch + bin * args->output_element) = value;
}

#endif
