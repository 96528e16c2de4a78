#include "cpu_baseline.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* Short frames go to FFTW together, as many as stay in the first cache. */
enum { CACHED_SAMPLES = 1024 };

struct cpu_baseline {
    int64_t length, summed, frames;
    float *voltages, *spectra, *sums;
    fftwf_plan plan;
};

VECTORISED static void unpack(const int32_t *restrict samples, int64_t count, float *restrict x,
                              float *restrict y) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t word = (uint32_t)samples[i];
        x[2 * i] = (float)((int32_t)(word << 24) >> 24);
        x[2 * i + 1] = (float)((int32_t)(word << 16) >> 24);
        y[2 * i] = (float)((int32_t)(word << 8) >> 24);
        y[2 * i + 1] = (float)((int32_t)word >> 24);
    }
}

VECTORISED static void detect(const float *restrict x, const float *restrict y, int64_t count,
                              float *restrict sums) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += (x[2 * i] * x[2 * i] + y[2 * i] * y[2 * i]) +
                   (x[2 * i + 1] * x[2 * i + 1] + y[2 * i + 1] * y[2 * i + 1]);
}

VECTORISED static void add(const float *restrict from, int64_t count, float *restrict to) {
    for (int64_t i = 0; i < count; i++)
        to[i] += from[i];
}

VECTORISED static void scale(const float *restrict from, int64_t count, float *restrict to) {
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i] * (1.0F / (127 * 127));
}

cpu_baseline *cpu_baseline_open(int64_t length, int64_t summed) {
    cpu_baseline *baseline = calloc(1, sizeof *baseline);
    if (baseline == NULL)
        return NULL;
    int64_t frames = 1;
    while (summed % (2 * frames) == 0 && 2 * frames * length <= CACHED_SAMPLES)
        frames *= 2;
    const size_t count = (size_t)(frames * length);
    *baseline = (cpu_baseline){length,
                               summed,
                               frames,
                               fftwf_alloc_real(4 * count),
                               fftwf_alloc_real(4 * count),
                               fftwf_alloc_real(count),
                               NULL};
    const int n = (int)length;
    if (baseline->voltages != NULL && baseline->spectra != NULL && baseline->sums != NULL)
        baseline->plan = fftwf_plan_many_dft(1, &n, 2 * (int)frames, (fftwf_complex *)baseline->voltages,
                                             NULL, 1, n, (fftwf_complex *)baseline->spectra, NULL, 1, n,
                                             FFTW_FORWARD, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    if (baseline->plan != NULL)
        return baseline;
    cpu_baseline_close(baseline);
    return NULL;
}

void cpu_baseline_close(cpu_baseline *baseline) {
    if (baseline == NULL)
        return;
    fftwf_destroy_plan(baseline->plan);
    fftwf_free(baseline->voltages);
    fftwf_free(baseline->spectra);
    fftwf_free(baseline->sums);
    free(baseline);
}

void cpu_baseline_run(const cpu_baseline *baseline, const int32_t *samples, float *row) {
    const int64_t length = baseline->length, count = baseline->frames * length;
    memset(baseline->sums, 0, (size_t)count * sizeof(float));
    for (int64_t done = 0; done < baseline->summed * length; done += count) {
        unpack(samples + done, count, baseline->voltages, baseline->voltages + 2 * count);
        fftwf_execute(baseline->plan);
        detect(baseline->spectra, baseline->spectra + 2 * count, count, baseline->sums);
    }
    for (int64_t half = count / 2; half >= length; half /= 2)
        add(baseline->sums + half, half, baseline->sums);
    scale(baseline->sums, length - length / 2, row + length / 2);
    scale(baseline->sums + length - length / 2, length / 2, row);
}
