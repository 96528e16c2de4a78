/* A caller's own buffers, and copies of them. */
#include <inttypes.h>

#include "anysize/kernel.h"
#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "gpu/memory.h"
#include "gpu/pointers.h"

asz_status asz_buffer_open(asz_context *context, int64_t count, size_t element_bytes, asz_buffer *buffer) {
    if (buffer == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the buffer is null");
    *buffer = (asz_buffer){0};
    asz_gpu *gpu = NULL;
    ASZ_TRY(asz_context_need_gpu(context, &gpu));
    const int64_t bytes = asz_size_mul(count, (int64_t)element_bytes);
    if (count < 0 || (int64_t)element_bytes < 1 || bytes == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a buffer cannot have %" PRId64 " elements of %zu bytes", count,
                        element_bytes);
    asz_memory memory;
    ASZ_TRY(asz_device_alloc(gpu, asz_context_buffer_budget(context), bytes, &memory));
    *buffer = (asz_buffer){.data = memory.data, .count = count, .bytes = bytes};
    return ASZ_OK;
}

void asz_buffer_close(asz_context *context, asz_buffer *buffer) {
    if (context == NULL || buffer == NULL)
        return;
    asz_memory memory = {buffer->data, buffer->bytes, asz_context_buffer_budget(context)};
    asz_device_free(asz_context_gpu(context), &memory);
    *buffer = (asz_buffer){0};
}

static asz_status check_end(const asz_borrowed *stream, const char *name, bool on_host, const void *data,
                            int64_t bytes) {
    if (data == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is null", name);
    if (!on_host)
        return asz_check_on_device(stream, name, data, bytes);
    if (asz_check_on_host(stream->stream.gpu, name, data) != ASZ_OK)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is in device memory, and should be the host's", name);
    return ASZ_OK;
}

static asz_status copy(asz_context *context, void *handle, asz_copy_direction direction, void *to,
                       const void *from, int64_t bytes) {
    asz_gpu *gpu = NULL;
    ASZ_TRY(asz_context_need_gpu(context, &gpu));
    if (bytes < 0 || bytes == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "cannot copy %" PRId64 " bytes", bytes);
    asz_borrowed borrowed;
    ASZ_TRY(asz_borrow_stream(gpu, handle, &borrowed));
    if (bytes == 0)
        return ASZ_OK;
    ASZ_TRY(check_end(&borrowed, "copy's destination", direction == ASZ_DOWNLOAD, to, bytes));
    ASZ_TRY(check_end(&borrowed, "copy's source", direction == ASZ_UPLOAD, from, bytes));
    return asz_stream_copy(&borrowed.stream, direction,
                           (asz_copy){.to = to, .from = from, .row_bytes = bytes, .rows = 1});
}

asz_status asz_copy_to_device(asz_context *context, void *stream, void *to, const void *from, int64_t bytes) {
    return copy(context, stream, ASZ_UPLOAD, to, from, bytes);
}

asz_status asz_copy_to_host(asz_context *context, void *stream, void *to, const void *from, int64_t bytes) {
    return copy(context, stream, ASZ_DOWNLOAD, to, from, bytes);
}

asz_status asz_copy_on_device(asz_context *context, void *stream, void *to, const void *from, int64_t bytes) {
    return copy(context, stream, ASZ_WITHIN_DEVICE, to, from, bytes);
}
