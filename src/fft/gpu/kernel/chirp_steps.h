/* Steps with which the engine makes Bluestein's filter, by transforming the conjugate chirp. */
#ifndef ASZ_FFT_GPU_KERNEL_CHIRP_STEPS_H
#define ASZ_FFT_GPU_KERNEL_CHIRP_STEPS_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

typedef asz_chirp_args step_args;

#include "fft/gpu/kernel/one_frame_steps.h"

ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *sequence, int frame, int stream,
                                 int index) {
    const int distance = index < LENGTH - index ? index : LENGTH - index;
    return distance < args->chirp.count ? asz_conj(ASZ_AT(args->chirp, distance)) : asz_make(0, 0);
}

/* In the order in which the levels leave the bins. */
ASZ_INLINE void step_store(const step_args *args, const step_sequence *sequence, step_state *state, int frame,
                           int stream, int bin, asz_complex value) {
    const int rows = args->first_size * args->second_size, low = bin % rows;
    const int row = low % args->first_size * args->second_size + low / args->first_size;
    ASZ_AT(args->filter, row * (LENGTH / rows) + bin / rows) = asz_scale((asz_scalar)(1.0 / LENGTH), value);
}

#endif
