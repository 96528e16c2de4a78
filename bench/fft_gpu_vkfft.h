/* A version of VkFFT, in a module of its own since it links NVIDIA's libraries. */
#ifndef ASZ_BENCH_FFT_GPU_VKFFT_H
#define ASZ_BENCH_FFT_GPU_VKFFT_H

#include "fft_gpu_cases.h"

/* For complex forward transforms on GPU 0. Both return 0, or an error of VkFFT's or of CUDA's. */
typedef struct {
    int (*plan)(const fft_case *job, void *stream, int64_t scratch_bytes, void **plan);
    int (*run)(void *plan, void *input, void *output, void *scratch);
} vkfft_calls;

extern const vkfft_calls vkfft_module;

#endif
