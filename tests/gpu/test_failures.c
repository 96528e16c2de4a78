/* A small job in which each driver call in turn fails. It must end with the right result or with an error,
 * and give back all its memory. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fixture.h"

enum { COUNT = 600000, BYTES = 4 * COUNT, ADDED = 100 };

typedef struct {
    asz_context *context;
    asz_budgets budgets;
    asz_stream *stream;
    asz_event *done;
    asz_kernel *kernel;
    asz_memory device, small, large;
} job;

static asz_status open_job(job *self) {
    ASZ_TRY(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &self->context));
    asz_gpu *gpu = asz_context_gpu(self->context);
    ASZ_TRY(asz_context_budgets(self->context, &self->budgets));
    ASZ_TRY(asz_stream_open(gpu, &self->stream));
    ASZ_TRY(asz_event_open(gpu, &self->done));
    ASZ_TRY(asz_kernel_open(gpu, &add_index_source, &self->kernel));
    ASZ_TRY(asz_device_alloc(gpu, &self->budgets.device, BYTES, &self->device));
    ASZ_TRY(asz_pinned_alloc(gpu, &self->budgets.host, BYTES, &self->large));
    return asz_pinned_alloc(gpu, &self->budgets.host, ADDED * sizeof(int), &self->small);
}

static asz_status run_job(job *self) {
    ASZ_TRY(open_job(self));
    memset(self->large.data, 0, ADDED * sizeof(int));
    ASZ_TRY(asz_stream_copy(self->stream, ASZ_UPLOAD,
                            one_run(self->device.data, self->large.data, self->small.bytes)));
    ASZ_TRY(launch_add_index(self->kernel, self->stream, (span){self->device.data, ADDED}));
    ASZ_TRY(asz_stream_copy(self->stream, ASZ_DOWNLOAD,
                            one_run(self->small.data, self->device.data, self->small.bytes)));
    ASZ_TRY(asz_event_record(self->done, self->stream));
    ASZ_TRY(asz_event_wait(self->done));
    for (int i = 0; i < ADDED; i++)
        assert_int_equal(((int *)self->small.data)[i], i + 1);
    return ASZ_OK;
}

static void close_job(job *self) {
    if (self->context == NULL)
        return;
    asz_gpu *gpu = asz_context_gpu(self->context);
    asz_pinned_free(gpu, &self->small);
    asz_pinned_free(gpu, &self->large);
    asz_device_free(gpu, &self->device);
    asz_kernel_close(self->kernel);
    asz_event_close(self->done);
    asz_stream_close(self->stream);
    asz_context_close(self->context);
    assert_int_equal(self->budgets.host.used, 0);
    assert_int_equal(self->budgets.device.used, 0);
}

static void fail_each_call_with(int error, const char *words) {
    asz_context_close(asz_test_open_gpu(NULL)); /* the driver starts once, so that must not be what fails */
    asz_test_set_knob("SIMGPU_GRID", 2);
    int failures = 0;
    int64_t nth = 0;
    do {
        asz_test_fail_call("*", ++nth, error);
        job self = {0};
        asz_set_message("stale");
        const asz_status status = run_job(&self);
        close_job(&self);
        if (status != ASZ_OK && strstr(asz_error_message(), words) == NULL)
            fail_msg("call %d left the message: %s", (int)nth, asz_error_message());
        failures += status != ASZ_OK;
    } while (asz_test_call_has_failed());
    assert_in_range(failures, 40, nth);
}

static void any_call_may_run_out_of_memory(void **state) {
    (void)state;
    fail_each_call_with(2, "memory");
}

static void any_call_may_meet_a_fault(void **state) {
    (void)state;
    fail_each_call_with(700, "(error 700)");
}

static void any_call_of_a_checked_run_may_fail(void **state) {
    (void)state;
    setenv("ANYSIZE_CHECK", "1", 1);
    fail_each_call_with(999, "(error 999)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(any_call_may_run_out_of_memory),
        GPU_TEST(any_call_may_meet_a_fault),
        GPU_TEST(any_call_of_a_checked_run_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
