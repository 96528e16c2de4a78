#include "gpu/ferry.h"

#include <stdlib.h>

#include "gpu/state.h"

asz_status asz_ferry_open(asz_gpu *gpu, asz_ranks *ranks, asz_budget *host, asz_ferry *ferry) {
    *ferry = (asz_ferry){ranks, host};
    ASZ_TRY(asz_stream_open(gpu, &ferry->own_stream));
    ASZ_TRY(asz_event_open(gpu, &ferry->loaded));
    return asz_event_open(gpu, &ferry->landed);
}

void asz_ferry_close(asz_ferry *ferry) {
    if (ferry->own_stream == NULL)
        return;
    asz_pinned_free(ferry->own_stream->gpu, &ferry->staging);
    asz_event_close(ferry->loaded);
    asz_event_close(ferry->landed);
    asz_stream_close(ferry->own_stream);
    *ferry = (asz_ferry){0};
}

asz_status asz_ferry_load(asz_ferry *ferry, asz_stream *stream) {
    return asz_event_record(ferry->loaded, stream);
}

/* MPI knows no streams, and works in the thread's current context. */
static asz_status cross_directly(const asz_ferry *self, asz_swap *swap) {
    asz_gpu *gpu = self->own_stream->gpu;
    ASZ_TRY(asz_event_wait(self->loaded));
    if (!asz_gpu_enter(gpu))
        return asz_gpu_refusal(gpu);
    const asz_status status = asz_swap_run(self->ranks, swap);
    (void)asz_gpu_leave_tidy(gpu, ASZ_CUDA_SUCCESS);
    return status;
}

static asz_status make_room(asz_ferry *self, const asz_swap *swap) {
    int64_t bytes = 0;
    for (int64_t i = 0; i < swap->count; i++)
        bytes += swap->messages[i].bytes;
    if (bytes <= self->staging.bytes)
        return ASZ_OK;
    asz_pinned_free(self->own_stream->gpu, &self->staging);
    return asz_pinned_alloc(self->own_stream->gpu, self->host, bytes, &self->staging);
}

static asz_status copy_messages(const asz_ferry *self, const asz_swap *swap, bool sent) {
    char *staged = self->staging.data;
    for (int64_t i = 0; i < swap->count; staged += swap->messages[i++].bytes) {
        const asz_message *each = &swap->messages[i];
        if (each->sends == sent)
            ASZ_TRY(asz_stream_copy(
                self->own_stream, sent ? ASZ_DOWNLOAD : ASZ_UPLOAD,
                (asz_copy){sent ? staged : each->data, sent ? each->data : staged, each->bytes, 1}));
    }
    return ASZ_OK;
}

static asz_status cross_through_host(asz_ferry *self, const asz_swap *swap, asz_stream *stream) {
    ASZ_TRY(make_room(self, swap));
    ASZ_TRY(asz_stream_follow(self->own_stream, self->loaded));
    ASZ_TRY(copy_messages(self, swap, true));
    ASZ_TRY(asz_stream_wait(self->own_stream));
    asz_swap on_host = {.lacks_memory = swap->lacks_memory};
    char *staged = self->staging.data;
    for (int64_t i = 0; i < swap->count; staged += swap->messages[i++].bytes) {
        const asz_message *each = &swap->messages[i];
        asz_swap_add(&on_host, each->peer, each->sends, staged, each->bytes);
    }
    ASZ_TRY(asz_swap_run(self->ranks, &on_host));
    ASZ_TRY(copy_messages(self, swap, false));
    ASZ_TRY(asz_event_record(self->landed, self->own_stream));
    return asz_stream_follow(stream, self->landed);
}

asz_status asz_ferry_cross(asz_ferry *ferry, asz_swap *swap, asz_stream *stream, asz_status status) {
    if (status == ASZ_OK)
        status = asz_ranks_reach_devices(ferry->ranks) ? cross_directly(ferry, swap)
                                                       : cross_through_host(ferry, swap, stream);
    return asz_swap_end(ferry->ranks, swap, status);
}
