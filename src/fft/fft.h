/* What the CPU and GPU engines share: the description of a transform, and the number theory behind plans. */
#ifndef ASZ_FFT_FFT_H
#define ASZ_FFT_FFT_H

#include "anysize/anysize.h"

/* fft/math/butterflies.h has every length up to this. */
enum { ASZ_LARGEST_BUTTERFLY = 32 };

typedef enum { ASZ_SINGLE_PRECISION, ASZ_DOUBLE_PRECISION } asz_precision;

/* Unnormalised. Forward is exp(-2 pi i k n / length). */
typedef struct {
    int64_t length;
    asz_precision precision;
    bool inverse;
} asz_transform;

/* ASZ_BAD_ARGUMENT unless it is from 1 to `longest`. */
asz_status asz_check_fft_length(int64_t length, int64_t longest);

static inline int asz_complex_bytes(asz_precision precision) {
    return precision == ASZ_DOUBLE_PRECISION ? 16 : 8;
}

typedef struct {
    double re, im;
} asz_root;

/* exp(-2 pi i k / n), for any k >= 0. The angle is reduced in integers, so no accuracy is lost to a large k.
 */
asz_root asz_unit_root(int64_t k, int64_t n);

/* 1 for 1. */
int64_t asz_largest_prime_factor(int64_t n);

/* The least from `wanted` up of some lengths that transform fast. They come nine to an octave. */
int64_t asz_round_length(int64_t wanted);

/* The least number whose powers run through all of 1 to prime - 1. */
int64_t asz_primitive_root(int64_t prime);

#endif
