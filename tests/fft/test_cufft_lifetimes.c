/* cuFFT absent, failing, at exit and after a fork. It is loaded once, so each test has a process of its own.
 */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/cufft/executor.h"
#include "fft/trial.h"
#include "gpu/cufft.h"
#include "support/child.h"
#include "support/gpu.h"

#include <cmocka.h>

static const int64_t length = 1024;
static const asz_fft_options plain = {1, &length, .on_device = true};
static const asz_fft_options forced = {1, &length, .on_device = true, .engine = ASZ_ENGINE_CUFFT};

static asz_context *context;
static asz_fft_plan *plan;

static void assert_default_is(asz_fft_engine engine) {
    asz_assert_ok(asz_fft_open(context, &plain, &plan));
    assert_int_equal(asz_fft_engine_of(plan), engine);
    fft_assert_right(context, &plain);
    asz_fft_close(plan);
    asz_fft_cache_clear(context);
}

static void load_the_stand_in(void) {
    context = asz_test_open_gpu(NULL);
    assert_null(dlopen("libcufft.so.12", RTLD_LAZY | RTLD_NOLOAD));
    assert_default_is(ASZ_ENGINE_CUFFT);
    assert_non_null(dlsym(dlopen("libcufft.so.12", RTLD_LAZY | RTLD_NOLOAD), "simgpu_run_transform"));
    asz_context_close(context);
}

static void do_without(void) {
    asz_test_set_knob("SIMGPU_CUFFT", 0);
    context = asz_test_open_gpu(NULL);
    assert_default_is(ASZ_ENGINE_GPU);
    asz_assert_fails(asz_fft_open(context, &forced, &plan), ASZ_NO_DEVICE, "no usable cuFFT");
    asz_context_close(context);
}

static void fail_to_plan(void) {
    const struct {
        const char *function;
        int error;
        asz_status status;
    } failures[] = {{"cufftCreate", ASZ_CUFFT_ALLOC_FAILED, ASZ_NO_MEMORY},
                    {"cufftMakePlanMany64", ASZ_CUFFT_ALLOC_FAILED, ASZ_NO_MEMORY},
                    {"cufftMakePlanMany64", ASZ_CUFFT_INVALID_SIZE, ASZ_BAD_ARGUMENT},
                    {"cufftMakePlanMany64", ASZ_CUFFT_INTERNAL_ERROR, ASZ_DEVICE_ERROR}};
    context = asz_test_open_gpu(NULL);
    for (int i = 0; i < ASZ_COUNT_OF(failures); i++) {
        asz_test_fail_call(failures[i].function, 1, failures[i].error);
        asz_assert_fails(asz_fft_open(context, &forced, &plan), failures[i].status, "cuFFT");
        asz_test_fail_call(failures[i].function, 1, failures[i].error);
        assert_default_is(ASZ_ENGINE_GPU);
    }
    assert_default_is(ASZ_ENGINE_CUFFT);
    asz_test_fail_call("cufftExec", 1, ASZ_CUFFT_EXEC_FAILED);
    double error = 0;
    asz_assert_fails(fft_measure(context, &forced, 0, 0, &error), ASZ_DEVICE_ERROR, "cuFFT failed to run");
    fft_assert_right(context, &forced);
    asz_context_close(context);
}

/* The stand-in's tables and scratch each take 16 bytes a point. */
static void run_out_of_memory(void) {
    asz_test_set_knob("SIMGPU_MEMORY", ASZ_MIB);
    context = asz_test_open_gpu(NULL);
    asz_problem problem = {
        .scale = 1, .axis_count = 1, .dimension_count = 1, .dimensions = {{1 << 17, 1, 1}}};
    asz_budgets budgets = {.device = {"device", ASZ_TOO_LARGE}};
    asz_executor *executor = NULL;
    asz_assert_fails(asz_cufft_executor_open(context, &problem, &budgets, &executor), ASZ_NO_MEMORY,
                     "cuFFT has too little");
    problem.dimensions[0].count = length;
    budgets.device.limit = 32 * length - 1;
    asz_assert_fails(asz_cufft_executor_open(context, &problem, &budgets, &executor), ASZ_NO_MEMORY, "");
    budgets.device.limit++;
    asz_assert_ok(asz_cufft_executor_open(context, &problem, &budgets, &executor));
    assert_int_equal(budgets.device.used, 16 * length);
    asz_executor_close(executor);
    assert_int_equal(budgets.device.used, 0);
    asz_context_close(context);
}

static fft_trial trial;

static void open_and_run(void) {
    fft_trial_open(&trial, context, &forced, 0, 0);
    asz_assert_ok(asz_fft_open(context, &forced, &plan));
    asz_assert_ok(fft_trial_run(&trial, NULL));
}

static void try_and_close(void) {
    assert_int_equal(asz_fft(context, &forced, trial.input.data, trial.output.data, NULL), ASZ_NO_DEVICE);
    asz_fft_close(plan);
    asz_fft_cache_clear(context);
}

/* This handler runs after cuFFT's, and while the driver still works. */
static void close_during_exit(void) {
    context = asz_test_open_gpu(NULL);
    asz_assert_ok(asz_cufft_load());
    assert_int_equal(atexit(try_and_close), 0);
    open_and_run();
}

static void close_in_a_forked_child(void) {
    context = asz_test_open_gpu(NULL);
    open_and_run();
    asz_test_in_child(try_and_close);
    asz_assert_ok(fft_trial_run(&trial, NULL));
}

static void destroy_late(void) {
    (void)asz_cufft.cufftDestroy(0);
}

static void misuse_during_exit(void) {
    context = asz_test_open_gpu(NULL);
    assert_int_equal(atexit(destroy_late), 0);
    open_and_run();
}

static void the_stand_in_punishes_a_late_call(void **state) {
    (void)state;
    assert_non_null(
        strstr(asz_test_run_child(misuse_during_exit).errors, "cuFFT was called after its exit handler"));
}

static void in_child(void **state) {
    asz_test_in_child((void (*)(void)) * state);
}

#define CHILD_TEST(body)                                                                                     \
    { #body, in_child, .initial_state = (void *)(body) }

int main(void) {
    const struct CMUnitTest tests[] = {
        CHILD_TEST(load_the_stand_in),
        CHILD_TEST(do_without),
        CHILD_TEST(fail_to_plan),
        CHILD_TEST(run_out_of_memory),
        CHILD_TEST(close_during_exit),
        CHILD_TEST(close_in_a_forked_child),
        cmocka_unit_test(the_stand_in_punishes_a_late_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
