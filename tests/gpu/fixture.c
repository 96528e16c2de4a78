#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static void open_and_close(void) {
    asz_context_close(asz_test_open_gpu(NULL));
}

void need_gpu_in_children(void) {
    const asz_test_ending ending = asz_test_run_child(open_and_close);
    if (ending.status != 0) {
        (void)fputs(ending.errors, stdout);
        exit(ending.status);
    }
}

void fixture_open(fixture *self) {
    *self = (fixture){.context = asz_test_open_gpu(NULL)};
    self->gpu = asz_context_gpu(self->context);
    asz_assert_ok(asz_context_budgets(self->context, &self->budgets));
    asz_assert_ok(asz_stream_open(self->gpu, &self->stream));
}

void fixture_close(fixture *self) {
    for (int i = 0; i < self->kernel_count; i++)
        asz_kernel_close(self->kernels[i]);
    for (int i = 0; i < self->buffer_count; i++)
        asz_device_free(self->gpu, &self->buffers[i]);
    asz_stream_close(self->stream);
    asz_context_close(self->context);
    assert_int_equal(self->budgets.device.used, 0);
    assert_int_equal(self->budgets.host.used, 0);
}

asz_kernel *fixture_kernel(fixture *self, asz_kernel_source source) {
    assert_true(self->kernel_count < MOST_OWNED);
    asz_assert_ok(asz_kernel_open(self->gpu, &source, &self->kernels[self->kernel_count]));
    return self->kernels[self->kernel_count++];
}

void *fixture_alloc(fixture *self, int64_t bytes) {
    assert_true(self->buffer_count < MOST_OWNED);
    asz_assert_ok(
        asz_device_alloc(self->gpu, &self->budgets.device, bytes, &self->buffers[self->buffer_count]));
    return self->buffers[self->buffer_count++].data;
}

void fixture_need_memory(fixture *self, int64_t bytes) {
    if (self->budgets.device.limit < bytes) {
        fixture_close(self);
        skip();
    }
}

static void copy_and_wait(fixture *self, asz_copy_direction direction, asz_copy copy) {
    asz_assert_ok(asz_stream_copy(self->stream, direction, copy));
    asz_assert_ok(asz_stream_wait(self->stream));
}

void fixture_upload(fixture *self, void *to, const void *from, int64_t bytes) {
    copy_and_wait(self, ASZ_UPLOAD, one_run(to, from, bytes));
}

void fixture_download(fixture *self, void *to, const void *from, int64_t bytes) {
    copy_and_wait(self, ASZ_DOWNLOAD, one_run(to, from, bytes));
}

span fixture_ints(fixture *self, int64_t count) {
    const int64_t bytes = count * (int64_t)sizeof(int);
    const span values = {fixture_alloc(self, bytes), count};
    int *zeros = calloc((size_t)count, sizeof *zeros);
    fixture_upload(self, values.data, zeros, bytes);
    free(zeros);
    return values;
}

const asz_kernel_source add_index_source = {
    .name = "add_index",
    .text = KERNEL_TEXT(ASZ_KERNEL(add_index, ints) {
        const int64_t index = asz_block() * ASZ_THREADS + asz_thread();
        if (index < args.count)
            ASZ_AT(args, index) += (int)index + 1;
    }),
    .threads = ADD_THREADS,
};

asz_status launch_add_index(asz_kernel *kernel, asz_stream *stream, span values) {
    return asz_launch(kernel, stream, asz_ceil_div(values.count, ADD_THREADS), &values, sizeof values);
}

void assert_index_added(fixture *self, span values, int times) {
    int *got = calloc((size_t)values.count, sizeof *got);
    fixture_download(self, got, values.data, values.count * (int64_t)sizeof *got);
    for (int64_t i = 0; i < values.count; i++)
        assert_int_equal(got[i], times * (i + 1));
    free(got);
}
