#include "gpu/stream.h"

#include <stdlib.h>

#include "gpu/state.h"

struct asz_event {
    asz_gpu *gpu;
    asz_cu_event handle;
};

asz_status asz_stream_start(asz_stream *stream) {
    asz_cu_stream handle = NULL;
    ASZ_TRY(ASZ_GPU_CALL(stream->gpu, cuStreamCreate, &handle, ASZ_CU_STREAM_NON_BLOCKING));
    stream->handle = handle;
    return ASZ_OK;
}

void asz_stream_end(const asz_stream *stream) {
    ASZ_GPU_TIDY(stream->gpu, cuStreamSynchronize, stream->handle);
    asz_quiet_remove(stream);
    ASZ_GPU_TIDY(stream->gpu, cuStreamDestroy_v2, stream->handle);
    if (asz_driver_reach_now() == ASZ_DRIVER_IN_REACH)
        asz_gpu_note_landing(stream, INT64_MAX);
}

asz_status asz_stream_open(asz_gpu *gpu, asz_stream **stream) {
    *stream = NULL;
    asz_stream made = {.gpu = gpu};
    ASZ_TRY(asz_stream_start(&made));
    *stream = malloc(sizeof **stream);
    if (*stream == NULL) {
        asz_stream_end(&made);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a stream");
    }
    **stream = made;
    asz_quiet_add(*stream);
    return ASZ_OK;
}

void asz_stream_close(asz_stream *stream) {
    if (stream != NULL)
        asz_stream_end(stream);
    free(stream);
}

asz_status asz_stream_wait(asz_stream *stream) {
    const int64_t launches = atomic_load(&stream->gpu->launches);
    ASZ_TRY(ASZ_GPU_WAIT(stream->gpu, cuStreamSynchronize, stream->handle));
    asz_gpu_note_landing(stream, launches);
    return ASZ_OK;
}

asz_status asz_event_open(asz_gpu *gpu, asz_event **event) {
    *event = NULL;
    asz_cu_event handle = NULL;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuEventCreate, &handle, ASZ_CU_EVENT_DISABLE_TIMING));
    *event = malloc(sizeof **event);
    if (*event == NULL) {
        ASZ_GPU_TIDY(gpu, cuEventDestroy_v2, handle);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an event");
    }
    **event = (asz_event){gpu, handle};
    return ASZ_OK;
}

void asz_event_close(asz_event *event) {
    if (event == NULL)
        return;
    ASZ_GPU_TIDY(event->gpu, cuEventDestroy_v2, event->handle);
    free(event);
}

asz_status asz_event_record(asz_event *event, asz_stream *stream) {
    return ASZ_GPU_CALL(event->gpu, cuEventRecord, event->handle, stream->handle);
}

asz_status asz_event_wait(asz_event *event) {
    return ASZ_GPU_WAIT(event->gpu, cuEventSynchronize, event->handle);
}

asz_status asz_stream_follow(asz_stream *stream, asz_event *event) {
    return ASZ_GPU_CALL(stream->gpu, cuStreamWaitEvent, stream->handle, event->handle, 0);
}
