/* What the tests of the FFT's options, cache and streams share. Each test gets a context on the GPU. */
#ifndef ASZ_TESTS_FFT_RIG_H
#define ASZ_TESTS_FFT_RIG_H

#include <setjmp.h>
#include <stdarg.h>

#include "anysize/kernel.h"
#include "base/sizes.h"
#include "fft/trial.h"
#include "gpu/state.h"
#include "support/driver.h"
#include "support/gpu.h"

#include <cmocka.h>

#define RIG_TEST(function) cmocka_unit_test_setup_teardown(function, rig_open, rig_close)
#define SIZES(...) ((const int64_t[]){__VA_ARGS__})
#define AXES(...) ((const int[]){__VA_ARGS__})

/* They keep the context in `state`. */
int rig_open(void **state);
int rig_close(void **state);

/* Around a group of tests, so that a real GPU is not set up anew for each. */
int rig_keep_gpu(void **state);
int rig_let_gpu_go(void **state);

/* Replaces the context, as after a change to the simulated GPU. */
asz_context *rig_reopen(void **state, const asz_context_options *options);

typedef struct {
    ASZ_TEST_CUDA_FUNCTIONS(ASZ_DECLARE_POINTER)
} rig_functions;

extern rig_functions rig_cuda;

/* A call that the library's caller would make, which must succeed. */
#define RIG_CALL(context, function, ...)                                                                     \
    (assert_true(asz_gpu_enter(asz_context_gpu(context))),                                                   \
     asz_assert_ok(asz_gpu_leave(asz_context_gpu(context), #function, rig_cuda.function(__VA_ARGS__))))

/* Batches of small transforms on the device. Their plans differ with `count`, and their kernels need not. */
enum { RIG_MOST_BATCH = 4096 };
asz_fft_options rig_rows(int64_t count);   /* complex, with tables */
asz_fft_options rig_planes(int64_t count); /* complex to real, with scratch */

asz_fft_options rig_on_host(asz_fft_options options);

/* Queue the trial's transform, without placing or collecting. */
asz_status rig_queue(const fft_trial *trial);
asz_status rig_queue_on(const fft_trial *trial, void *stream);

/* Opens a trial and places its input. */
void rig_place(fft_trial *trial, asz_context *context, const asz_fft_options *options, uint64_t seed);

/* Collects the result, which must be right. */
void rig_check(fft_trial *trial);

int64_t rig_free_bytes(asz_context *context);

/* A real driver keeps a little for its own ends. */
void rig_assert_free_bytes(asz_context *context, int64_t bytes);

#endif
