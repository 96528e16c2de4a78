/* For steps whose sequences are single frames, known by their number, and whose bins keep no state. */
#ifndef ASZ_FFT_GPU_KERNEL_ONE_FRAME_STEPS_H
#define ASZ_FFT_GPU_KERNEL_ONE_FRAME_STEPS_H

typedef int64_t step_sequence;
typedef int step_state;

ASZ_INLINE step_sequence step_begin(const step_args *args, int64_t sequence) {
    return sequence;
}

ASZ_INLINE int step_frames(const step_sequence *sequence) {
    return 1;
}

ASZ_INLINE void step_end(const step_args *args, const step_sequence *sequence, const step_state *state,
                         int bin) {}

#endif
