/* The usual way to make spectra on a GPU: one kernel unpacks, cuFFT transforms, and another detects and sums.
 */
#ifndef ASZ_BENCH_CUFFT_BASELINE_H
#define ASZ_BENCH_CUFFT_BASELINE_H

#include "gpu/cufft.h"
#include "gpu/kernel.h"
#include "gpu/memory.h"

typedef struct {
    asz_gpu *gpu;
    asz_stream *stream;
    asz_budget *budget;
    asz_kernel *unpack, *detect;
    asz_memory spectra, scratch;
    asz_cufft_plan *plan;
    int64_t length, summed, samples;
} cufft_baseline;

/* ASZ_NO_DEVICE without cuFFT. */
asz_status cufft_baseline_open(asz_gpu *gpu, asz_stream *stream, asz_budget *budget, int64_t most_samples,
                               cufft_baseline *baseline);
void cufft_baseline_close(cufft_baseline *baseline);

asz_status cufft_baseline_plan(cufft_baseline *baseline, int64_t length, int64_t summed, int64_t rows);

/* From 8-bit two-polarisation samples to total power, as the spectrometer gives it. */
asz_status cufft_baseline_run(const cufft_baseline *baseline, const asz_memory *samples,
                              const asz_memory *rows);

#endif
