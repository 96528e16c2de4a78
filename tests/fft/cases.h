/* Seeded random options for the public FFT, and words for any options. */
#ifndef ASZ_TESTS_FFT_CASES_H
#define ASZ_TESTS_FFT_CASES_H

#include "fft/reference.h"

/* The options point into the case, so it must not be copied. */
typedef struct {
    asz_fft_options options;
    int64_t shape[FFT_MOST_RANK], strides[2][FFT_MOST_RANK];
    int axes[FFT_MOST_RANK];
    uint64_t seed;
    int shift; /* see fft_trial_open */
} fft_case;

/* Draws rank, shape, axes, kind, norm, precision and placement, and strides that may be permuted, padded,
 * negative or, in the input, zero. The arrays are on the host, and the engine is the default. */
void fft_random_case(fft_case *drawn, uint64_t seed, int64_t most_elements);

/* Draws the strides again, for a case whose kind, shape or placement has been changed. */
void fft_random_strides(fft_case *drawn, uint64_t *dice);

typedef struct {
    char text[512];
} fft_words;

/* NumPy's name for it. */
const char *fft_kind_name(asz_fft_kind kind);

fft_words fft_describe(const asz_fft_options *options);

#endif
