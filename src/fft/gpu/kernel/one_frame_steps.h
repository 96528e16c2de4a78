/* For steps whose sequences are single frames, and whose bins keep no state. */
#ifndef ASZ_FFT_GPU_KERNEL_ONE_FRAME_STEPS_H
#define ASZ_FFT_GPU_KERNEL_ONE_FRAME_STEPS_H

typedef int step_state;

ASZ_INLINE int step_frames(const step_sequence *sequence) {
    return 1;
}

ASZ_INLINE void step_end(const step_args *args, const step_sequence *sequence, const step_state *state,
                         WHOLE_INT bin) {}

#endif
