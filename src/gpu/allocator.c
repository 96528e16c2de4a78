#include "gpu/allocator.h"

#include "base/budget.h"
#include "base/pool.h"
#include "gpu/pointers.h"
#include "gpu/state.h"

enum { ALIGNMENT = 256 };

/* The caller's code is no part of a quiet stretch. */
static void *leave_stretch(void) {
    void *setting = asz_thread_setting;
    asz_thread_setting = NULL;
    return setting;
}

void asz_allocator_give_back(const asz_allocator *allocator, const asz_stream *stream, void *data,
                             int64_t bytes) {
    /* It would call the driver in its turn. */
    if (asz_driver_reach_now() != ASZ_DRIVER_IN_REACH)
        return;
    void *setting = leave_stretch();
    allocator->release(allocator->user, data, bytes, stream->handle);
    asz_thread_setting = setting;
}

static asz_status check_memory(const asz_stream *stream, const void *data, int64_t bytes) {
    if ((uintptr_t)data % ALIGNMENT != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the allocator's memory, at %p, is not aligned to %d bytes", data,
                        ALIGNMENT);
    return asz_check_on_device(&(asz_borrowed){.stream = *stream}, "allocator's memory", data, bytes);
}

asz_status asz_allocator_take(const asz_allocator *allocator, const asz_stream *stream, int64_t bytes,
                              void **data) {
    ASZ_TRY(asz_gpu_refusal(stream->gpu));
    void *setting = leave_stretch();
    *data = allocator->allocate(allocator->user, bytes, stream->handle);
    asz_thread_setting = setting;
    if (*data == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "the allocator cannot give %s of device memory",
                        asz_amount_of(bytes).text);
    const asz_status status = check_memory(stream, *data, bytes);
    if (status != ASZ_OK) {
        asz_allocator_give_back(allocator, stream, *data, bytes);
        *data = NULL;
    }
    return status;
}

/* A stream of our own, since the caller's may be capturing, or be gone by the time the memory goes back. */
static asz_status find_stream(asz_gpu *gpu, asz_stream **stream) {
    *stream = atomic_load(&gpu->allocator_stream);
    if (*stream != NULL)
        return ASZ_OK;
    asz_stream *opened = NULL;
    void *setting = leave_stretch();
    const asz_status status = asz_stream_open(gpu, &opened);
    asz_thread_setting = setting;
    ASZ_TRY(status);
    if (atomic_compare_exchange_strong(&gpu->allocator_stream, stream, opened))
        *stream = opened;
    else
        asz_stream_close(opened);
    return ASZ_OK;
}

asz_status asz_allocator_take_for_all(asz_gpu *gpu, const asz_allocator *allocator, int64_t bytes,
                                      void **data) {
    asz_stream *stream = NULL;
    ASZ_TRY(find_stream(gpu, &stream));
    ASZ_TRY(asz_allocator_take(allocator, stream, bytes, data));
    const asz_status status = asz_stream_wait(stream);
    if (status != ASZ_OK)
        asz_allocator_give_back(allocator, stream, *data, bytes);
    return status;
}

void asz_allocator_give_back_from_all(asz_gpu *gpu, const asz_allocator *allocator, void *data,
                                      int64_t bytes) {
    asz_allocator_give_back(allocator, atomic_load(&gpu->allocator_stream), data, bytes);
}
