/* The tables of bench_fft_gpu. */
#ifndef ASZ_BENCH_FFT_GPU_REPORT_H
#define ASZ_BENCH_FFT_GPU_REPORT_H

#include "fft_gpu_rig.h"

enum { CUFFT, OWN_ENGINE, DEFAULT_ENGINE, FIRST_VKFFT, ENTRIES = FIRST_VKFFT + BENCH_VKFFTS };

typedef struct {
    fft_entry entries[ENTRIES];
} case_results;

/* Returns how many of anysize's results differ from cuFFT's. */
int report(const case_list *list, const case_results *results);

#endif
