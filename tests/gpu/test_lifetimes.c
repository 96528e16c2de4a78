/* Faults, exits and forks. None can be undone on a real GPU, so each test is a process of its own. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "fixture.h"

enum { ILLEGAL_ADDRESS = 700 };

/* One of everything, with work still queued. */
static struct {
    fixture f;
    span values;
    asz_kernel *kernel;
    asz_event *event;
    asz_memory pinned[2];
} live;

static void open_everything(void) {
    fixture_open(&live.f);
    live.values = fixture_ints(&live.f, 1000);
    live.kernel = fixture_kernel(&live.f, add_index_source);
    asz_assert_ok(asz_event_open(live.f.gpu, &live.event));
    asz_assert_ok(asz_pinned_alloc(live.f.gpu, &live.f.budgets.host, 4000, &live.pinned[0]));
    asz_assert_ok(asz_pinned_alloc(live.f.gpu, &live.f.budgets.host, 4 * ASZ_MIB, &live.pinned[1]));
    asz_assert_ok(launch_add_index(live.kernel, live.f.stream, live.values));
    asz_assert_ok(
        asz_stream_copy(live.f.stream, ASZ_DOWNLOAD, one_run(live.pinned[1].data, live.values.data, 4000)));
}

static void close_everything(void) {
    asz_event_close(live.event);
    asz_pinned_free(live.f.gpu, &live.pinned[0]);
    asz_pinned_free(live.f.gpu, &live.pinned[1]);
    fixture_close(&live.f);
}

static void expect_every_call_to_fail(asz_status status, const char *words) {
    asz_gpu *gpu = live.f.gpu;
    asz_stream *stream = live.f.stream;
    asz_memory memory;
    asz_kernel *kernel = NULL;
    asz_budgets budgets;
    asz_assert_fails(launch_add_index(live.kernel, stream, live.values), status, words);
    asz_assert_fails(asz_stream_copy(stream, ASZ_UPLOAD, one_run(live.values.data, "abc", 4)), status, words);
    asz_assert_fails(asz_event_record(live.event, stream), status, words);
    asz_assert_fails(asz_event_wait(live.event), status, words);
    asz_assert_fails(asz_stream_follow(stream, live.event), status, words);
    asz_assert_fails(asz_stream_wait(stream), status, words);
    asz_assert_fails(asz_stream_open(gpu, &stream), status, words);
    asz_assert_fails(asz_device_alloc(gpu, &live.f.budgets.device, 1, &memory), status, words);
    asz_assert_fails(asz_pinned_alloc(gpu, &live.f.budgets.host, 1, &memory), status, words);
    asz_assert_fails(asz_kernel_open(gpu, &add_index_source, &kernel), status, words);
    asz_assert_fails(asz_context_budgets(live.f.context, &budgets), status, words);
}

static void fault_in_mid_run(void) {
    setenv("ANYSIZE_CHECK", "0", 1);
    open_everything();
    asz_kernel *wild = fixture_kernel(
        &live.f, (asz_kernel_source){.name = "wild",
                                     .text = KERNEL_TEXT(ASZ_KERNEL(wild, ints) { ASZ_AT(args, 0) = 1; }),
                                     .threads = 1});
    asz_assert_ok(asz_stream_wait(live.f.stream));
    /* A real GPU faults on this address, and the simulated one is told to. */
    const span nowhere = {(void *)4096, 1};
    asz_test_fail_call("cuLaunchKernel", 1, ILLEGAL_ADDRESS);
    asz_assert_ok(asz_launch(wild, live.f.stream, 1, &nowhere, sizeof nowhere));
    asz_assert_fails(asz_stream_wait(live.f.stream), ASZ_DEVICE_ERROR,
                     "(error 700); kernels in flight: wild");
    assert_null(strstr(asz_error_message(), "add_index"));

    asz_test_fail_call("cuCtxPushCurrent_v2", 1, ILLEGAL_ADDRESS);
    expect_every_call_to_fail(ASZ_DEVICE_ERROR, "kernels in flight: wild");
    close_everything();
    assert_false(asz_test_call_has_failed()); /* so none of that reached the driver */
}

static void a_fault_names_its_kernel_and_stops_everything(void **state) {
    (void)state;
    asz_test_in_child(fault_in_mid_run);
}

static void fault_while_freeing(void) {
    open_everything();
    asz_memory memory;
    asz_assert_fails(asz_device_alloc(live.f.gpu, &live.f.budgets.device, ASZ_TOO_LARGE, &memory),
                     ASZ_NO_MEMORY, "budget");
    asz_test_fail_call("cuCtxSynchronize", 1, ILLEGAL_ADDRESS);
    asz_pinned_free(live.f.gpu, &live.pinned[0]);
    assert_non_null(strstr(asz_error_message(), "budget"));
    expect_every_call_to_fail(ASZ_DEVICE_ERROR, "kernels in flight: add_index");
    close_everything();
}

static void a_fault_met_while_freeing_is_kept_but_hides_no_message(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_test_in_child(fault_while_freeing);
}

static void exits_with_live_objects(void **state) {
    (void)state;
    asz_test_in_child(open_everything);
}

static void close_during_exit(void) {
    expect_every_call_to_fail(ASZ_NO_DEVICE, "while the process exits");
    close_everything();
    (void)fputs("closed", stderr);
}

/* Like a static plan cache that was built before the driver was opened, and so is destroyed after it. */
static void close_after_the_driver_is_gone(void) {
    assert_int_equal(atexit(close_during_exit), 0);
    open_everything();
}

static void an_exit_handler_may_close_everything(void **state) {
    (void)state;
    const asz_test_ending ending = asz_test_run_child(close_after_the_driver_is_gone);
    assert_string_equal(ending.errors, "closed");
    assert_int_equal(ending.status, 0);
}

static void use_the_parents_objects(void) {
    assert_int_equal(msync(live.pinned[1].data, 1, MS_ASYNC), -1); /* the pages stay with the parent alone */
    expect_every_call_to_fail(ASZ_NO_DEVICE, "forked");
    close_everything();
    asz_context *context = NULL;
    asz_assert_fails(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &context),
                     ASZ_NO_DEVICE, "forked");
    asz_assert_ok(asz_context_open(NULL, &context));
    assert_int_equal(asz_context_device(context), ASZ_DEVICE_CPU);
    assert_non_null(strstr(asz_context_describe(context), "forked"));
    asz_context_close(context);
    _Exit(0); /* the driver's own exit handlers are not ours to test */
}

static void fork_in_mid_run(void) {
    open_everything();
    asz_test_in_child(use_the_parents_objects);
    assert_index_added(&live.f, live.values, 1);
    assert_int_equal(((int *)live.pinned[1].data)[999], 1000);
    close_everything();
}

static void a_forked_child_keeps_off_the_gpu_and_spares_its_parent(void **state) {
    (void)state;
    asz_test_in_child(fork_in_mid_run);
}

int main(void) {
    need_gpu_in_children();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_names_its_kernel_and_stops_everything),
        cmocka_unit_test(a_fault_met_while_freeing_is_kept_but_hides_no_message),
        cmocka_unit_test(exits_with_live_objects),
        cmocka_unit_test(an_exit_handler_may_close_everything),
        cmocka_unit_test(a_forked_child_keeps_off_the_gpu_and_spares_its_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
