/* Steps with which the engine makes Bluestein's filter, by transforming the conjugate chirp. */
#ifndef ASZ_FFT_GPU_KERNEL_CHIRP_STEPS_H
#define ASZ_FFT_GPU_KERNEL_CHIRP_STEPS_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

typedef asz_chirp_args step_args;
typedef int step_sequence;

#include "fft/gpu/kernel/one_frame_steps.h"

ASZ_INLINE step_sequence step_begin(const step_args *args, int64_t sequence) {
    return 0;
}

/* Point i is for a bin that lies i after an input, and the last points are for those that lie before. */
ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *sequence, int frame, int stream,
                                 WHOLE_INT index) {
    const WHOLE_INT distance = index < args->bins ? index : LENGTH - index;
    return distance < args->chirp.count ? asz_conj(ASZ_AT(args->chirp, distance)) : asz_make(0, 0);
}

ASZ_INLINE asz_complex step_finish(const step_args *args, const step_sequence *sequence, WHOLE_INT bin,
                                   asz_complex value) {
    return asz_scale((asz_scalar)(1.0 / LENGTH), value);
}

/* In the order in which the levels leave the bins. */
ASZ_INLINE void step_store(const step_args *args, const step_sequence *sequence, step_state *state, int frame,
                           int stream, WHOLE_INT bin, asz_complex value) {
    const int rows = args->first_size * args->second_size, low = (int)(bin % rows);
    const WHOLE_INT row = low % args->first_size * args->second_size + low / args->first_size;
    ASZ_AT(args->filter, row * (LENGTH / rows) + bin / rows) = value;
}

#endif
