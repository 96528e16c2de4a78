/* Which device a context takes, and what it says is missing. The driver starts once in a process, so each
 * machine is a child. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "fixture.h"
#include "gpu/driver.h"

static const char *reason;

static asz_status work_until_stopped(void *context) {
    while (asz_pool_check(asz_context_pool(context)) == ASZ_OK)
        sched_yield();
    return ASZ_FAIL(ASZ_BAD_INPUT, "the job's own failure");
}

static asz_status ask_for_the_gpu(void *context) {
    asz_gpu *gpu = NULL;
    return asz_context_need_gpu(context, &gpu);
}

static void fall_back_late(void) {
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(&(asz_context_options){ASZ_DEVICE_GPU, .defer_gpu = true}, &context));
    asz_assert_fails(asz_context_start_gpu_during(context, work_until_stopped, context), ASZ_NO_DEVICE,
                     reason);
    asz_assert_fails(asz_pool_check(asz_context_pool(context)), ASZ_NO_DEVICE, reason);
    asz_context_close(context);
    asz_assert_ok(asz_context_open(&(asz_context_options){.defer_gpu = true}, &context));
    asz_assert_fails(asz_context_start_gpu_during(context, ask_for_the_gpu, context), ASZ_NO_DEVICE, reason);
    asz_assert_ok(asz_pool_check(asz_context_pool(context)));
    asz_context_close(context);
}

static void fall_back(void) {
    fall_back_late();
    asz_context *context = NULL;
    asz_assert_fails(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &context),
                     ASZ_NO_DEVICE, reason);
    assert_null(context);
    asz_assert_ok(asz_context_open(NULL, &context));
    assert_int_equal(asz_context_device(context), ASZ_DEVICE_CPU);
    assert_null(asz_context_gpu(context));
    assert_non_null(strstr(asz_context_describe(context), reason));
    asz_context_close(context);
    asz_gpu_survey survey;
    asz_assert_fails(asz_survey_gpu(0, &survey), ASZ_NO_DEVICE, reason);
}

static void expect_fallback(const char *words) {
    reason = words;
    asz_test_in_child(fall_back);
    asz_test_reset_knobs(NULL);
}

static void falls_back_and_says_why(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_DEVICES", 0);
    expect_fallback("sees no GPU");
    asz_test_fail_call("cuInit", 1, ASZ_CUDA_ERROR_STUB_LIBRARY);
    expect_fallback("stub");
    asz_test_fail_call("cuInit", 1, ASZ_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    expect_fallback("reboot");
    asz_test_fail_call("cuInit", 1, ASZ_CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE);
    expect_fallback("forward compatibility");
    asz_test_set_knob("SIMGPU_DRIVER", 10020);
    expect_fallback("no NVRTC");
    asz_test_set_knob("SIMGPU_ARCH", 30);
    expect_fallback("no longer compiles for sm_30");
}

static void take_the_second_gpu(void) {
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(&(asz_context_options){.gpu_index = 1}, &context));
    assert_int_equal(asz_context_device(context), ASZ_DEVICE_GPU);
    assert_non_null(strstr(asz_context_describe(context), "GPU 1 (Simulated GPU B, sm_90)"));
    asz_context_close(context);
    asz_assert_fails(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU, .gpu_index = 2}, &context),
        ASZ_NO_DEVICE, "there is no GPU 2");

    asz_machine_survey machine;
    asz_gpu_survey gpu;
    asz_test_fail_call("cuDevicePrimaryCtxRetain", 1, ASZ_CUDA_ERROR_OUT_OF_MEMORY);
    asz_assert_ok(asz_survey_machine(&machine));
    asz_assert_ok(asz_survey_gpu(1, &gpu));
    assert_false(asz_test_call_has_failed());
    assert_int_equal(machine.gpus, 2);
    assert_int_equal(machine.driver_version, 14000);
    assert_string_equal(machine.kernel_cache, getenv("ANYSIZE_CACHE_DIR"));
    assert_string_equal(gpu.name, "Simulated GPU B");
    assert_int_equal(gpu.memory, 80 * ASZ_GIB);
    assert_int_equal(gpu.compiler_version, 13000);
}

static void takes_the_gpu_asked_for_with_an_older_compiler(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_DEVICES", 2);
    asz_test_set_knob("SIMGPU_DRIVER", 14000);
    asz_test_in_child(take_the_second_gpu);
}

static void start_late(void) {
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(&(asz_context_options){.defer_gpu = true}, &context));
    assert_int_equal(asz_driver_version(), 0);
    asz_assert_ok(asz_context_start_gpu_during(context, ask_for_the_gpu, context));
    assert_non_null(strstr(asz_context_describe(context), "since it is usable"));
    asz_context_close(context);
}

static void a_deferred_gpu_starts_with_the_job(void **state) {
    (void)state;
    asz_test_in_child(start_late);
}

static void run_small_jobs(void) {
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(NULL, &context));
    asz_context *small = asz_context_for_job(context, 0.1);
    assert_int_equal(asz_context_device(small), ASZ_DEVICE_CPU);
    assert_non_null(strstr(asz_context_describe(context), "too small"));
    for (int job = 0; job < 1000; job++)
        assert_ptr_equal(asz_context_for_job(context, 0.001), small);
    assert_int_equal(asz_driver_version(), 0);

    int jobs = 1;
    while (jobs < 100 && asz_context_for_job(context, 0.1) == small)
        jobs++;
    assert_in_range(jobs, 2, 10);
    assert_non_null(strstr(asz_context_describe(context), "since it is usable"));
    assert_ptr_equal(asz_context_for_job(context, 0.05), context);
    assert_ptr_equal(asz_context_for_job(context, 0.001), small);
    asz_context_interrupt(context);
    asz_assert_fails(asz_pool_check(asz_context_pool(small)), ASZ_INTERRUPTED, "interrupted");
    asz_context_close(context);
}

static void small_jobs_start_the_gpu_only_once_they_add_up(void **state) {
    (void)state;
    asz_test_in_child(run_small_jobs);
}

static void a_cpu_context_never_starts_the_driver(void **state) {
    (void)state;
    asz_context *context = NULL;
    asz_budgets budgets;
    asz_assert_ok(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .memory = INT64_MAX}, &context));
    assert_int_equal(asz_pool_threads(asz_context_pool(context)), asz_usable_cores());
    asz_assert_ok(asz_context_budgets(context, &budgets));
    assert_in_range(budgets.host.limit, 1, 2 * asz_free_host_memory(""));
    asz_context_interrupt(context);
    asz_assert_fails(asz_pool_check(asz_context_pool(context)), ASZ_INTERRUPTED, "interrupted");
    asz_context_close(context);
    assert_int_equal(asz_driver_version(), 0);
}

static void refuses_impossible_options(void **state) {
    (void)state;
    const asz_context_options options[] = {{.device = (asz_device_kind)7},
                                           {.gpu_index = -1},
                                           {.threads = -1},
                                           {.threads = 1000000},
                                           {.memory = -1}};
    for (int i = 0; i < ASZ_COUNT_OF(options); i++) {
        asz_context *context = NULL;
        assert_int_equal(asz_context_open(&options[i], &context), ASZ_BAD_ARGUMENT);
        assert_null(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(falls_back_and_says_why),
        GPU_TEST(takes_the_gpu_asked_for_with_an_older_compiler),
        GPU_TEST(a_deferred_gpu_starts_with_the_job),
        GPU_TEST(small_jobs_start_the_gpu_only_once_they_add_up),
        GPU_TEST(a_cpu_context_never_starts_the_driver),
        GPU_TEST(refuses_impossible_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
