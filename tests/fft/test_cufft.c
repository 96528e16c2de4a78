/* Transforms by cuFFT, and the default engine's choice of it. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/trial.h"
#include "gpu/cufft.h"
#include "gpu/state.h"
#include "support/driver.h"
#include "support/gpu.h"

#include <cmocka.h>

#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define AXES(...)                                                                                            \
    .axis_count = (int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int)), .axes = (const int[]) {                 \
        __VA_ARGS__                                                                                          \
    }
#define OPTIONS(...) (&(const asz_fft_options){__VA_ARGS__})
#define FORCED .on_device = true, .engine = ASZ_ENGINE_CUFFT

static asz_context *context;

static asz_fft_engine engine_for(const asz_fft_options *options) {
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, options, &plan));
    const asz_fft_engine engine = asz_fft_engine_of(plan);
    asz_fft_close(plan);
    return engine;
}

/* The input is random, so a half spectrum is not Hermitian, in any of its planes. */
static void every_kind_is_right_in_up_to_three_dimensions(void **state) {
    (void)state;
    const asz_fft_options *const shapes[] = {
        OPTIONS(1, LIST(107), FORCED), OPTIONS(2, LIST(3, 1024), AXES(1), FORCED),
        OPTIONS(2, LIST(6, 9), FORCED), OPTIONS(4, LIST(2, 4, 5, 6), AXES(1, 2, 3), FORCED)};
    for (int i = 0; i < ASZ_COUNT_OF(shapes); i++) {
        for (int variant = 0; variant < 4 * (ASZ_IHFFT + 1); variant++) {
            asz_fft_options options = *shapes[i];
            options.kind = (asz_fft_kind)(variant / 4);
            options.double_precision = variant & 1;
            options.in_place = variant & 2;
            options.norm = (asz_fft_norm)((variant + i) % 3);
            assert_int_equal(engine_for(&options), ASZ_ENGINE_CUFFT);
            fft_assert_right(context, &options);
        }
    }
}

static void strides_are_honoured(void **state) {
    (void)state;
    const asz_fft_options *const layouts[] = {
        OPTIONS(2, LIST(64, 10), AXES(0), FORCED),                           /* columns */
        OPTIONS(2, LIST(64, 10), AXES(0), LIST(12, 1), LIST(1, 70), FORCED), /* transposed */
        OPTIONS(2, LIST(9, 32), AXES(1), LIST(8, 1), FORCED),                /* overlapping frames */
        OPTIONS(2, LIST(3, 32), AXES(1), LIST(33, 1), LIST(35, 1), FORCED),  /* rows at odd places */
        OPTIONS(3, LIST(2, 6, 8), AXES(1, 2), LIST(200, 20, 2), LIST(70, 11, 1), FORCED), /* padded */
        OPTIONS(3, LIST(4, 5, 6), AXES(2, 1, 0), LIST(1, 4, 20), LIST(1, 6, 36), FORCED), /* column-major */
        OPTIONS(4, LIST(2, 3, 6, 4), AXES(3), LIST(72, 24, 4, 1), LIST(90, 30, 5, 1),
                FORCED), /* one batch of three axes */
    };
    for (int i = 0; i < ASZ_COUNT_OF(layouts); i++) {
        for (asz_fft_kind kind = ASZ_FFT; kind <= ASZ_IHFFT; kind++) {
            asz_fft_options options = *layouts[i];
            options.kind = kind;
            fft_assert_right(context, &options);
        }
    }
}

static void random_layouts_are_right_or_refused(void **state) {
    (void)state;
    int done = 0, refused = 0;
    for (uint64_t seed = 0; done < (asz_test_gpu_is_simulated() ? 150 : 40); seed++) {
        fft_case drawn;
        fft_random_case(&drawn, seed, 2000);
        drawn.options.on_device = true;
        drawn.options.engine = ASZ_ENGINE_CUFFT;
        drawn.shift -= drawn.shift % 2;
        asz_fft_plan *plan = NULL;
        const asz_status status = asz_fft_open(context, &drawn.options, &plan);
        if (status == ASZ_OK)
            fft_assert_case(context, &drawn);
        else
            asz_assert_fails(status, ASZ_BAD_ARGUMENT, "cuFFT cannot do");
        asz_fft_close(plan);
        ++*(status == ASZ_OK ? &done : &refused);
        assert_in_range(refused, 0, 20 * (done + 5));
    }
}

static void imaginary_parts_of_the_end_bins_do_not_leak(void **state) {
    (void)state;
    for (int64_t length = 8192; length <= 16384; length *= 2) {
        const asz_fft_options options = {1, &length, .kind = ASZ_IRFFT, .norm = ASZ_NORM_FORWARD, FORCED};
        fft_trial trial;
        fft_trial_open(&trial, context, &options, 0, 0);
        memset(trial.input.values, 0, (size_t)trial.input.layout.count * sizeof(fft_value));
        trial.input.values[0] = (fft_value){1, 100};
        trial.input.values[length / 2].im = NAN;
        asz_assert_ok(fft_trial_run(&trial, NULL));
        for (int64_t i = 0; i < length; i++)
            assert_true(fabsl(trial.output.values[i].re - 1) < 1e-6);
        fft_trial_close(&trial);
    }
}

static void refusals_name_their_cause(void **state) {
    (void)state;
    const asz_fft_step doubling = {"re *= 2;"};
    const struct {
        asz_fft_options options;
        const char *words;
    } refusals[] = {
        {{4, LIST(2, 2, 2, 2), FORCED}, "more than three axes"},
        {{3, LIST(2, 8, 3), AXES(1), FORCED}, "evenly spaced"},
        {{1, LIST(8), .input_strides = LIST(-1), FORCED}, "negative"},
        {{1, LIST(1), FORCED}, "length of 1"},
        {{2, LIST(4, 8), .input_strides = LIST(1, 4), FORCED}, "same order"},
        {{2, LIST(4, 8), AXES(1), LIST(12, 1), LIST(6, 1), ASZ_RFFT, .in_place = true, FORCED}, "in place"},
        {{1, LIST(8), .load = &doubling, FORCED}, "steps"},
    };
    for (int i = 0; i < ASZ_COUNT_OF(refusals); i++) {
        asz_fft_plan *plan = NULL;
        asz_assert_fails(asz_fft_open(context, &refusals[i].options, &plan), ASZ_BAD_ARGUMENT,
                         refusals[i].words);
    }
}

static void the_default_takes_cufft_only_for_plain_transforms(void **state) {
    (void)state;
    const asz_fft_options plain = {2, LIST(8, 1024), AXES(1), .on_device = true};
    assert_int_equal(engine_for(&plain), ASZ_ENGINE_CUFFT);
    fft_assert_right(context, &plain);
    const asz_fft_options *const others[] = {
        OPTIONS(1, LIST(16), .on_device = true, .engine = ASZ_ENGINE_GPU),
        OPTIONS(1, LIST(17), .on_device = true),
        OPTIONS(1, LIST(16), .input_strides = LIST(-1), .on_device = true),
    };
    for (int i = 0; i < ASZ_COUNT_OF(others); i++) {
        assert_int_equal(engine_for(others[i]), ASZ_ENGINE_GPU);
        fft_assert_right(context, others[i]);
    }
}

static void the_default_takes_real_arrays_at_any_element(void **state) {
    (void)state;
    for (asz_fft_kind kind = ASZ_RFFT; kind <= ASZ_IRFFT; kind++) {
        asz_fft_options options = {2, LIST(3, 64), AXES(1), .kind = kind, .on_device = true};
        double error = 0;
        for (int shift = 0; shift < 2; shift++) {
            asz_assert_ok(fft_measure(context, &options, 1, shift, &error));
            assert_true(error <= fft_tolerance(&options));
        }
        options.engine = ASZ_ENGINE_CUFFT;
        asz_assert_fails(fft_measure(context, &options, 1, 1, &error), ASZ_BAD_ARGUMENT,
                         "aligned to 8 bytes");
    }
}

enum { THREADS = 8, ROUNDS = 20 };

typedef struct {
    asz_fft_plan *plan;
    fft_trial trial;
    asz_memory scratch;
    fft_value *alone; /* the output without other threads */
    int differences;
} sharer;

static asz_status run_shared(sharer *self) {
    fft_trial *trial = &self->trial;
    const asz_fft_call call = {trial->stream->handle, self->scratch.data, self->scratch.bytes};
    asz_status status = fft_trial_place(trial);
    if (status == ASZ_OK)
        status = asz_fft_run(self->plan, trial->input.data, trial->output.data, &call);
    return status == ASZ_OK ? fft_trial_collect(trial) : status;
}

static void *repeat_shared(void *argument) {
    sharer *self = argument;
    const fft_array *output = &self->trial.output;
    for (int round = 0; round < ROUNDS; round++)
        self->differences += run_shared(self) != ASZ_OK ||
                             fft_relative_error(output->values, self->alone, output->layout.count) != 0;
    return NULL;
}

/* The real cuFFT too uses scratch at the longer length. */
static void eight_threads_share_a_plan(void **state) {
    (void)state;
    const asz_fft_options options = {1, LIST(asz_test_gpu_is_simulated() ? 256 : 65537), .kind = ASZ_IFFT,
                                     FORCED};
    asz_gpu *gpu = asz_context_gpu(context);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    assert_true(asz_fft_scratch_bytes(plan) > 0);
    sharer sharers[THREADS];
    pthread_t threads[THREADS];
    for (sharer *one = sharers; one < sharers + THREADS; one++) {
        *one = (sharer){plan, .alone = fft_allocate(options.shape[0], sizeof(fft_value))};
        fft_trial_open(&one->trial, context, &options, (uint64_t)(one - sharers), 0);
        asz_assert_ok(asz_device_alloc(gpu, &one->trial.budget, asz_fft_scratch_bytes(plan), &one->scratch));
        asz_assert_ok(run_shared(one));
        assert_true(fft_trial_error(&one->trial) <= fft_tolerance(&options));
        memcpy(one->alone, one->trial.output.values, (size_t)options.shape[0] * sizeof(fft_value));
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, repeat_shared, &sharers[i]), 0);
    int differences = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        differences += sharers[i].differences;
        asz_device_free(gpu, &sharers[i].scratch);
        fft_trial_close(&sharers[i].trial);
        free(sharers[i].alone);
    }
    asz_fft_close(plan);
    assert_int_equal(differences, 0);
}

#define DRIVER(name) ((__typeof__(driver.name))dlsym(library, #name))

static void a_graph_captures_a_run(void **state) {
    (void)state;
    struct {
        ASZ_TEST_CUDA_FUNCTIONS(ASZ_DECLARE_POINTER)
    } driver;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    const asz_fft_options options = {2, LIST(12, 10), .kind = ASZ_IRFFT, FORCED};
    asz_gpu *gpu = asz_context_gpu(context);
    sharer one = {0};
    asz_assert_ok(asz_fft_open(context, &options, &one.plan));
    fft_trial_open(&one.trial, context, &options, 0, 0);
    asz_assert_ok(asz_device_alloc(gpu, &one.trial.budget, asz_fft_scratch_bytes(one.plan), &one.scratch));
    const asz_fft_call call = {one.trial.stream->handle, one.scratch.data, one.scratch.bytes};
    asz_cu_graph graph = NULL;
    asz_cu_replay replay = NULL;
    asz_cu_context popped = NULL;
    assert_int_equal(asz_cuda.cuCtxPushCurrent_v2(gpu->context), 0);
    assert_int_equal(DRIVER(cuStreamBeginCapture_v2)(call.stream, ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
    asz_assert_ok(asz_fft_run(one.plan, one.trial.input.data, one.trial.output.data, &call));
    assert_int_equal(DRIVER(cuStreamEndCapture)(call.stream, &graph), 0);
    assert_int_equal(DRIVER(cuGraphInstantiateWithFlags)(&replay, graph, 0), 0);
    for (int round = 0; round < 2; round++) {
        one.trial.input.values[1].re += 1;
        asz_assert_ok(fft_trial_place(&one.trial));
        assert_int_equal(DRIVER(cuGraphLaunch)(replay, call.stream), 0);
        asz_assert_ok(fft_trial_collect(&one.trial));
        assert_true(fft_trial_error(&one.trial) <= fft_tolerance(&options));
    }
    assert_int_equal(DRIVER(cuGraphExecDestroy)(replay), 0);
    assert_int_equal(DRIVER(cuGraphDestroy)(graph), 0);
    assert_int_equal(asz_cuda.cuCtxPopCurrent_v2(&popped), 0);
    asz_device_free(gpu, &one.scratch);
    fft_trial_close(&one.trial);
    asz_fft_close(one.plan);
}

int main(int count, char **arguments) {
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    context = asz_test_open_gpu(NULL);
    if (asz_cufft_load() != ASZ_OK) {
        printf("skipped: %s\n", asz_error_message());
        return ASZ_TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_right_in_up_to_three_dimensions),
        cmocka_unit_test(strides_are_honoured),
        cmocka_unit_test(random_layouts_are_right_or_refused),
        cmocka_unit_test(imaginary_parts_of_the_end_bins_do_not_leak),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(the_default_takes_cufft_only_for_plain_transforms),
        cmocka_unit_test(the_default_takes_real_arrays_at_any_element),
        cmocka_unit_test(eight_threads_share_a_plan),
        cmocka_unit_test(a_graph_captures_a_run),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(context);
    return failures;
}
