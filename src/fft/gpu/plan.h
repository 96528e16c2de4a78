/* The fused FFT on the GPU.
 *
 * Work comes in sequences. A sequence is some frames, and a frame is a transform on each of STREAMS streams.
 * The steps are source text that is compiled into the first and last pass. They see LENGTH and STREAMS, and
 * define:
 *
 *     step_args      what the host passes, aligned to at most 8 bytes
 *     step_sequence  what a thread remembers of a sequence
 *     step_state     what it keeps in registers for a bin through a sequence, at first zero
 *
 *     step_sequence step_begin(const step_args *, int64_t sequence)
 *     int step_frames(const step_sequence *)
 *     asz_complex step_load(const step_args *, const step_sequence *, int frame, int stream, int index)
 *     asz_complex step_finish(const step_args *, const step_sequence *, int bin, asz_complex value)
 *     void step_store(const step_args *, const step_sequence *, step_state *, int frame, int stream, int bin,
 *                     asz_complex value)
 *     void step_end(const step_args *, const step_sequence *, const step_state *, int bin)
 *
 * An index or a bin may be a WHOLE_INT, which has 64 bits in long transforms. step_finish is called for
 * several bins before their step_store, so that whatever it reads is not held up by the writes.
 *
 * step_begin may be called often, and for sequences just past the last, so it must not touch memory. Each bin
 * gets its frames and their streams in order, then one step_end, even if the sequence has no frames.
 *
 * Where the traits allow, the planner may set TOGETHER above 1. The same point of so many sequences, from a
 * multiple of TOGETHER on, is then loaded at once, whenever the first of them has the frame:
 *
 *     void step_load_together(const step_args *, const step_sequence *first, int frame, int stream, int
 * index, asz_complex values[TOGETHER]) */
#ifndef ASZ_FFT_GPU_PLAN_H
#define ASZ_FFT_GPU_PLAN_H

#include "fft/gpu/recipe.h"
#include "gpu/context.h"
#include "gpu/kernel.h"
#include "gpu/memory.h"

enum { ASZ_MOST_STEP_ARGS_BYTES = 3840 };

typedef struct {
    const char *preface; /* comes before the planner's constants; may be null */
    const char *text;
    bool from_caller;          /* some of it is, so a compile error is a bad argument */
    const asz_header *headers; /* that the text includes, besides the engine's; may be null */
    asz_step_traits traits;
} asz_gpu_steps;

/* A plan does not change once it is open, so any number of streams may run it at once. */
typedef struct asz_gpu_fft asz_gpu_fft;

/* Compiles the passes and puts their tables on the device, charged to `budget`. */
asz_status asz_gpu_fft_open(asz_context *context, asz_budget *budget, asz_transform transform,
                            const asz_gpu_steps *steps, asz_recipe_bias bias, asz_gpu_fft **plan);
void asz_gpu_fft_close(asz_gpu_fft *plan);

const asz_recipe *asz_gpu_fft_recipe(const asz_gpu_fft *plan);

/* Scratch memory for one frame; 0 if the transform is a single pass. */
int64_t asz_gpu_fft_frame_bytes(const asz_gpu_fft *plan);

/* The sequences that scratch memory must hold at least: the steps' TOGETHER, or their bundle. */
int asz_gpu_fft_together(const asz_gpu_fft *plan);

/* How many sequences the whole device works on at once in the last pass; below 1 for long transforms. */
double asz_gpu_fft_sequences_at_once(const asz_gpu_fft *plan);

typedef struct {
    int64_t sequences;
    int frames; /* that a sequence has at most */
    const void *args;
    size_t args_size;
    const asz_memory *scratch; /* for at least so many sequences; with more, fewer launches are needed */
} asz_gpu_fft_work;

/* Queues the work. It neither allocates nor waits. */
asz_status asz_gpu_fft_run(const asz_gpu_fft *plan, asz_stream *stream, asz_gpu_fft_work work);

#endif
