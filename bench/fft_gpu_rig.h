/* The device, its arrays and its clock, which all the contestants of bench_fft_gpu share. */
#ifndef ASZ_BENCH_FFT_GPU_RIG_H
#define ASZ_BENCH_FFT_GPU_RIG_H

#include "fft_gpu_cases.h"
#include "gpu/context.h"
#include "gpu/kernel.h"
#include "gpu/memory.h"
#include "measure.h"

enum { TIMINGS = 5, SAMPLE_RUNS = 61, SAMPLE_RUN_BYTES = 256 };

typedef struct {
    asz_context *context;
    asz_gpu *gpu;
    asz_budgets budgets;
    asz_stream *stream;
    asz_memory input, output, scratch;
    asz_kernel *fill[2], *multiply[2]; /* by precision */
    void *events[TIMINGS + 1];
} fft_rig;

/* One contestant's plan for one case, and what came of it. */
typedef struct {
    void *plans[2];
    double planning_seconds, speed; /* GB/s read plus written; 0 without a result */
    int64_t scratch_bytes;
    bool took_cufft;
    union {
        float singles[SAMPLE_RUNS * SAMPLE_RUN_BYTES / 4];
        double doubles[SAMPLE_RUNS * SAMPLE_RUN_BYTES / 8];
    } sample; /* of the output, from its start to its end */
} fft_entry;

typedef struct contestant contestant;
struct contestant {
    const char *name;
    /* Several threads plan at once. One that leaves the first plan null has passed the case over. */
    asz_status (*plan)(const contestant *self, fft_rig *rig, const fft_case *job, fft_entry *entry);
    asz_status (*run)(fft_rig *rig, const fft_case *job, const fft_entry *entry);
};

extern const contestant default_engine, own_engine, plain_cufft, plain_vkfft;

/* Makes plain_vkfft one of the build's BENCH_VKFFTS versions, counting from 0. */
asz_status load_vkfft(int number);

asz_status rig_open(fft_rig *rig);
asz_status rig_allocate(fft_rig *rig, int64_t array_bytes, int64_t scratch_bytes);

/* Runs the entry on fresh random input, and fills in its speed and its sample. */
asz_status rig_measure(fft_rig *rig, const contestant *who, const fft_case *job, fft_entry *entry);

/* Divides the output by the case's points, and with CONVOLVE multiplies it by the input's first row. */
asz_status rig_scale_output(fft_rig *rig, const fft_case *job);

/* Prints the host's time for a cached call on 64 points. */
asz_status time_small_calls(fft_rig *rig);

#endif
