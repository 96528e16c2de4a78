#include "fixture.h"

#include <stdlib.h>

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

static void copy_and_wait(fixture *self, asz_copy_direction direction, asz_copy copy) {
    asz_assert_ok(asz_stream_copy(self->stream, direction, copy));
    asz_assert_ok(asz_stream_wait(self->stream));
}

void fixture_upload(fixture *self, void *to, const void *from, int64_t bytes) {
    copy_and_wait(self, ASZ_UPLOAD, (asz_copy){.to = to, .from = from, .row_bytes = bytes, .rows = 1});
}

void fixture_download(fixture *self, void *to, const void *from, int64_t bytes) {
    copy_and_wait(self, ASZ_DOWNLOAD, (asz_copy){.to = to, .from = from, .row_bytes = bytes, .rows = 1});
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
