/* For a program of tests that runs on either device: test_NAME [cpu|gpu] [full] [PATTERN]. A real GPU, or
 * "full", gives the tests their full sizes. Each test's state is its fft_place. */
#ifndef ASZ_TESTS_FFT_PLACE_H
#define ASZ_TESTS_FFT_PLACE_H

#include <setjmp.h>
#include <stdarg.h>

#include "base/sizes.h"
#include "fft/trial.h"
#include "support/gpu.h"

#include <cmocka.h>

enum { FFT_MOST_BUFFERS = 8 };

typedef struct {
    asz_context *context;
    bool on_device, simulated, full;
    asz_stream *stream;
    asz_budgets budgets;
    asz_memory buffers[FFT_MOST_BUFFERS];
    int buffer_count;
} fft_place;

/* Without the GPU that is asked for, the program ends as skipped. */
void fft_read_arguments(int count, char **arguments);

int fft_place_open(void **state);
int fft_place_close(void **state);
#define FFT_TEST(test) cmocka_unit_test_setup_teardown(test, fft_place_open, fft_place_close)

/* The options for arrays at this place, on anysize's own engine. */
asz_fft_options fft_here(const fft_place *place, asz_fft_options options);

/* Moves such options on to cuFFT. False if they have been there, or if it is absent or declines them. */
bool fft_next_engine(const fft_place *place, asz_fft_options *options);

/* Memory where the arrays are, until the test ends or frees it all. `contents` may be null. */
void *fft_buffer(fft_place *place, const void *contents, int64_t bytes);
void fft_free_buffers(fft_place *place);

/* These skip the test, and say why, unless the place is a GPU, or one with so much to spare. */
void fft_need_gpu(const fft_place *place);
void fft_need_device_memory(const fft_place *place, int64_t bytes);

/* Copies, after the work that is queued on the place's stream. */
void fft_put(const fft_place *place, void *there, const void *here, int64_t bytes);
void fft_get(const fft_place *place, void *here, const void *there, int64_t bytes);

/* asz_fft on the place's stream. */
asz_status fft_queue(const fft_place *place, const asz_fft_options *options, const void *input, void *output,
                     asz_fft_call call);

#endif
