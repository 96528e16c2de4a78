/* Runs the public FFT on random input, with NaN all around and between the elements, and holds the result
 * against the reference. Link the target fft_reference.
 *
 *     fft_assert_right(context, &options);
 *
 *     fft_case drawn;
 *     fft_random_case(&drawn, seed, 10000);
 *     drawn.options.on_device = true;
 *     fft_assert_case(context, &drawn);
 *
 * All but the assertions are safe from any thread. */
#ifndef ASZ_TESTS_FFT_TRIAL_H
#define ASZ_TESTS_FFT_TRIAL_H

#include "fft/cases.h"
#include "gpu/memory.h"

typedef struct {
    fft_layout layout;
    fft_value *values; /* packed; the input's may be changed before it is placed */
    void *data;        /* what the library is given, on the host or the device; null if a step stands in */
    char *image;       /* the memory on the host, margins included */
    int64_t bytes, origin;
    asz_memory device;
} fft_array;

typedef struct {
    asz_context *context;
    const asz_fft_options *options; /* which must outlive the trial */
    fft_array input, output;        /* in place they share their memory */
    asz_stream *stream;             /* for device arrays */
    asz_budget budget;
    char *input_as_placed;
} fft_trial;

/* Finds memory, and draws the input's values. Each side starts `shift` elements past an aligned address. */
void fft_trial_open(fft_trial *trial, asz_context *context, const asz_fft_options *options, uint64_t seed,
                    int shift);
void fft_trial_close(fft_trial *trial);

/* Rounds the input's values and writes them to its array. All else, and the output, becomes NaN. */
asz_status fft_trial_place(fft_trial *trial);

/* Waits for the trial's stream, and reads the output's values. A change to the input or to any padding gives
 * ASZ_DEVICE_ERROR and a message. */
asz_status fft_trial_collect(fft_trial *trial);

/* Places, calls asz_fft on the trial's stream, and collects. `call` may be null. */
asz_status fft_trial_run(fft_trial *trial, const asz_fft_call *call);

/* Of the output's values, relative to the reference for the input's. */
double fft_trial_error(const fft_trial *trial);

/* A whole trial. */
asz_status fft_measure(asz_context *context, const asz_fft_options *options, uint64_t seed, int shift,
                       double *error);

/* Whole trials, which fail the test and describe the options unless the error is within fft_tolerance. */
void fft_assert_right(asz_context *context, const asz_fft_options *options);
void fft_assert_case(asz_context *context, const fft_case *drawn);

#endif
