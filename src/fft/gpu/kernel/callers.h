/* What a caller's steps may use. They come before the planner's constants, whose names are so left free. */
#ifndef ASZ_FFT_GPU_KERNEL_CALLERS_H
#define ASZ_FFT_GPU_KERNEL_CALLERS_H

#include "dialect/kernel.h"
#include "dialect/real.h"

typedef struct {
    float re, im;
} asz_complex64;

typedef struct {
    double re, im;
} asz_complex128;

/* A step that returned early would give no value, of which compilers only warn. */
#ifdef __CUDACC_RTC__
#pragma nv_diag_error 117
#else
#pragma GCC diagnostic error "-Wreturn-type"
#endif

#ifdef __cplusplus
#define ASZ_STATIC_ASSERT static_assert
#else
#define ASZ_STATIC_ASSERT _Static_assert
#endif

#endif
