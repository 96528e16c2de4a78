/* What a transform must give by NumPy's rules, worked out by FFTW in a higher precision. Safe from any
 * thread, as long as nothing else in the program plans with FFTW. */
#ifndef ASZ_TESTS_FFT_REFERENCE_H
#define ASZ_TESTS_FFT_REFERENCE_H

#include "anysize/fft.h"

enum { FFT_MOST_RANK = 16 };

/* Arrays of these are packed and row-major. On a real side `im` is 0. */
typedef struct {
    long double re, im;
} fft_value;

typedef enum { FFT_INPUT, FFT_OUTPUT } fft_side;

/* One side of a transform, with the defaults filled in. */
typedef struct {
    int rank;
    int64_t shape[FFT_MOST_RANK], strides[FFT_MOST_RANK];
    int64_t count;
    int reals, bytes; /* in an element */
} fft_layout;

fft_layout fft_layout_of(const asz_fft_options *options, fft_side side);

/* In elements, of the one with that row-major number. */
int64_t fft_offset_of(const fft_layout *layout, int64_t number);

/* What a step calls the element with that row-major number. */
typedef struct {
    int64_t index, batch;
} fft_position;

fft_position fft_position_of(const asz_fft_options *options, const fft_layout *layout, int64_t number);

bool fft_is_real(const asz_fft_options *options, fft_side side);
bool fft_transforms_axis(const asz_fft_options *options, int axis);
int fft_last_axis(const asz_fft_options *options);

/* In one transform. */
int64_t fft_points_of(const asz_fft_options *options);

/* Steps play no part in it. The caller frees the result. */
fft_value *fft_reference(const asz_fft_options *options, const fft_value *input);

/* The norm of the difference over the norm of what is expected; infinite if anything is not a number. */
double fft_relative_error(const fft_value *found, const fft_value *expected, int64_t count);

/* The most that one rounding can do. */
static inline double fft_epsilon(const asz_fft_options *options) {
    return options->double_precision ? 0x1p-53 : 0x1p-24;
}

/* The relative error that any sound method stays within, even on few numbers. A forced cuFFT, whose accuracy
 * at large primes is not ours to mend, gets more. */
double fft_tolerance(const asz_fft_options *options);

/* Zeroed. The program ends if there is no memory. */
void *fft_allocate(int64_t count, size_t bytes);

#endif
