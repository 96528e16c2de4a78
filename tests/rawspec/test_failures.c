/* librawspec on a simulated GPU whose calls fail. */
#include "rawspec.h"
#include "rawspec/stderr.h"
#include "support/gpu.h"

enum { OUT_OF_MEMORY = 2, LASTING_FAULT = 700 };

static void count_dump(rawspec_context *ctx, int product, int when) {
    (void)product;
    *(int *)ctx->user_data += when == RAWSPEC_CALLBACK_POST_DUMP;
}

static int set_up(void **state) {
    static int dumps;
    static rawspec_context ctx;
    dumps = 0;
    ctx = (rawspec_context){.No = 1,
                            .Np = 2,
                            .Nc = 4,
                            .Ntpb = 32,
                            .Nts = {16},
                            .Nas = {1},
                            .dump_callback = count_dump,
                            .user_data = &dumps};
    *state = &ctx;
    return rawspec_initialize(&ctx);
}

static int tear_down(void **state) {
    rawspec_cleanup(*state);
    return asz_test_reset_knobs(state);
}

static int run_buffer(rawspec_context *ctx) {
    return rawspec_zero_blocks_to_gpu(ctx, 0, 1) || rawspec_start_processing(ctx, RAWSPEC_FORWARD_FFT) ||
           rawspec_wait_for_completion(ctx);
}

static void a_fault_is_told_once_and_ends_the_dumps(void **state) {
    rawspec_context *ctx = *state;
    assert_false(run_buffer(ctx));
    asz_test_fail_call("cuLaunchKernel", 1, LASTING_FAULT);
    catch_stderr();
    const int failures = run_buffer(ctx) + rawspec_reset_integration(ctx) + run_buffer(ctx);
    assert_printed("librawspec: ");
    assert_int_equal(failures, 3);
    assert_int_equal(*(int *)ctx->user_data, 1);
    assert_int_equal(rawspec_check_for_completion(ctx), ctx->No);
}

static void a_new_scan_takes_no_memory_and_loads_no_kernel(void **state) {
    static const char *const functions[] = {"cuMemAlloc_v2", "cuMemAllocHost_v2", "cuModuleLoadData"};
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        asz_test_fail_call(functions[i], 1, OUT_OF_MEMORY);
        assert_false(rawspec_reset_integration(*state) || run_buffer(*state));
        assert_false(asz_test_call_has_failed());
        /* A fresh context does make that call. */
        rawspec_context fresh = {.No = 1, .Np = 2, .Nc = 4, .Ntpb = 32, .Nts = {16}, .Nas = {1}};
        (void)rawspec_initialize(&fresh);
        rawspec_cleanup(&fresh);
        assert_true(asz_test_call_has_failed());
    }
}

static void a_ring_that_cannot_be_pinned_is_copied(void **state) {
    rawspec_context *ctx = *state;
    rawspec_cleanup(ctx);
    asz_test_fail_call("cuMemHostRegister_v2", 1, OUT_OF_MEMORY);
    assert_false(rawspec_initialize(ctx));
    assert_true(asz_test_call_has_failed());
    memset(ctx->h_blkbufs[0], 0, RAWSPEC_BLOCSIZE(ctx));
    ctx->h_blkbufs[0][0] = 127;
    assert_false(rawspec_copy_blocks_to_gpu_and_start_processing(ctx, 1, 0, RAWSPEC_FORWARD_FFT) ||
                 rawspec_wait_for_completion(ctx));
    assert_float_equal(ctx->h_pwrbuf[0][0], 1, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_ring_that_cannot_be_pinned_is_copied, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_new_scan_takes_no_memory_and_loads_no_kernel, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fault_is_told_once_and_ends_the_dumps, set_up, tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
