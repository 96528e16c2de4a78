/* Fourier transforms of any size, on the CPU or a GPU. They give what NumPy's functions of the same names do.
 *
 *     const int64_t shape[] = {1000, 5242};
 *     const asz_fft_options rows = {.rank = 2, .shape = shape, .axis_count = 1, .axes = (int[]){1}};
 *     status = asz_fft(context, &rows, input, output, NULL);
 *
 * Every call is safe from any thread, and during the capture of a CUDA graph. docs/fft.md has the rules. */
#ifndef ANYSIZE_FFT_H
#define ANYSIZE_FFT_H

#include "anysize/anysize.h"
#include "anysize/fft_step.h"

#ifdef __cplusplus
extern "C" {
#endif

/* RFFT and IHFFT read real numbers, and IRFFT and HFFT write them. Along the last of `axes` their complex
 * side has n / 2 + 1 elements. */
typedef enum { ASZ_FFT = 0, ASZ_IFFT, ASZ_RFFT, ASZ_IRFFT, ASZ_HFFT, ASZ_IHFFT } asz_fft_kind;

/* Which direction is divided by the number of points; ORTHO divides both by its root. */
typedef enum { ASZ_NORM_BACKWARD = 0, ASZ_NORM_ORTHO, ASZ_NORM_FORWARD } asz_fft_norm;

typedef enum {
    ASZ_ENGINE_FASTEST = 0,
    ASZ_ENGINE_CPU,
    ASZ_ENGINE_GPU,
    ASZ_ENGINE_CUFFT, /* fails if cuFFT is absent or cannot do the transform */
} asz_fft_engine;

/* Zero in any field but the first two gives its default. Nothing is kept: a plan copies what it needs. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): in the order of reading
    int rank;
    const int64_t *shape; /* for a real transform, of the real side */
    int axis_count;
    const int *axes; /* to transform; negative from the end. By default the last axis_count, or all. */

    /* In each side's own elements, and of any sign. By default row-major, with the real rows of a transform
     * in place padded to hold their spectra. */
    const int64_t *input_strides, *output_strides;

    asz_fft_kind kind;
    asz_fft_norm norm;
    bool double_precision;
    bool in_place;  /* the output is the input; otherwise the input is never changed */
    bool on_device; /* the arrays are on the context's GPU. Host arrays may be of any size. */

    const asz_fft_step *load, *store; /* fused into the first and the last pass */
    bool no_input, no_output;         /* the step reads or writes for itself, and the array is null */

    asz_fft_engine engine;
    const asz_allocator *allocator; /* of device memory, for tables and for the scratch of asz_fft */
} asz_fft_options;

/* What may differ from run to run. Null gives the defaults. */
typedef struct {
    void *stream;  /* a CUstream or cudaStream_t of the primary context, for arrays on the device */
    void *scratch; /* where the arrays are, aligned to ASZ_SCRATCH_ALIGNMENT; one run's at a time */
    int64_t scratch_bytes;
    const void *load_args, *store_args; /* on the host; they are copied */
} asz_fft_call;

enum { ASZ_SCRATCH_ALIGNMENT = 256 };

/* Plans, runs and closes, and finds scratch memory if the call has none. A transform of device arrays is only
 * queued on the stream. One of host arrays is done when the call returns. */
asz_status asz_fft(asz_context *context, const asz_fft_options *options, const void *input, void *output,
                   const asz_fft_call *call);

/* A plan never changes, so any number of threads and streams may run it at once. It comes from the context's
 * cache if it is there, and stays valid until it is closed, whatever the cache does. Once its context has
 * closed it can only be closed. */
typedef struct asz_fft_plan asz_fft_plan;

asz_status asz_fft_open(asz_context *context, const asz_fft_options *options, asz_fft_plan **plan);

/* Work that is queued, and graphs that have captured the plan, may still run. Null is allowed. */
void asz_fft_close(asz_fft_plan *plan);

/* On the device this neither allocates nor waits, so a graph can capture it, and the call must bring the
 * scratch memory. For host arrays that is optional. */
asz_status asz_fft_run(asz_fft_plan *plan, const void *input, void *output, const asz_fft_call *call);

int64_t asz_fft_scratch_bytes(const asz_fft_plan *plan);
asz_fft_engine asz_fft_engine_of(const asz_fft_plan *plan);

/* The cache drops the least recently used plans to keep within both limits. Either may be 0. */
typedef struct {
    int64_t plans, bytes; /* now held, spare scratch memory included */
    int64_t most_plans, most_bytes;
    int64_t hits, misses, evictions;
} asz_fft_cache_stats;

asz_fft_cache_stats asz_fft_cache_stats_of(asz_context *context);
asz_status asz_fft_cache_limit(asz_context *context, int64_t most_plans, int64_t most_bytes);
void asz_fft_cache_clear(asz_context *context);

#ifdef __cplusplus
}
#endif

#endif
