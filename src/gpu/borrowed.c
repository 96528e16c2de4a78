#include "gpu/borrowed.h"

#include <stdlib.h>

#include "gpu/state.h"

/* The handle of the per-thread stream names another stream in each thread. */
static uint64_t identity_of_handle(void *handle) {
    static _Thread_local char this_thread;
    return (uintptr_t)handle == ASZ_CU_STREAM_PER_THREAD ? (uintptr_t)&this_thread : (uintptr_t)handle;
}

static asz_cu_result inspect(asz_borrowed *borrowed) {
    asz_cu_stream handle = borrowed->stream.handle;
    unsigned state = ASZ_CU_STREAM_CAPTURE_STATUS_NONE;
    asz_cu_result result = asz_cuda.cuStreamIsCapturing(handle, &state);
    if (result != ASZ_CUDA_SUCCESS)
        return result;
    if (state == ASZ_CU_STREAM_CAPTURE_STATUS_INVALIDATED)
        return ASZ_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    borrowed->capturing = state == ASZ_CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (borrowed->capturing && asz_cuda.cuStreamGetCaptureInfo_v2 != NULL) {
        asz_cu_graph graph = NULL;
        result = asz_cuda.cuStreamGetCaptureInfo_v2(handle, &state, &borrowed->capture, &graph, NULL, NULL);
        borrowed->graph = graph;
    }
    /* The driver does not tell the number of a stream that is capturing. */
    if (!borrowed->capturing && asz_cuda.cuStreamGetId != NULL) {
        unsigned long long number = 0;
        result = asz_cuda.cuStreamGetId(handle, &number);
        borrowed->identity = number;
        borrowed->lasting_identity = true;
    }
    return result;
}

asz_status asz_borrow_stream(asz_gpu *gpu, void *handle, asz_borrowed *borrowed) {
    *borrowed = (asz_borrowed){.stream = {gpu, handle}, .identity = identity_of_handle(handle)};
    return asz_gpu_enter(gpu) ? asz_gpu_leave(gpu, "looking at the stream", inspect(borrowed))
                              : asz_gpu_refusal(gpu);
}

static asz_cu_result follow(const asz_mark *mark, const asz_borrowed *borrowed) {
    return asz_cuda.cuStreamWaitEvent(borrowed->stream.handle, mark->event, 0);
}

static bool comes_before(const asz_mark *mark, const asz_borrowed *borrowed) {
    return mark->event == NULL || (borrowed->lasting_identity && mark->identity == borrowed->identity);
}

asz_status asz_mark_follow(const asz_mark *mark, const asz_borrowed *borrowed) {
    asz_gpu *gpu = borrowed->stream.gpu;
    if (comes_before(mark, borrowed))
        return ASZ_OK;
    return asz_gpu_enter(gpu) ? asz_gpu_leave(gpu, "cuStreamWaitEvent", follow(mark, borrowed))
                              : asz_gpu_refusal(gpu);
}

static asz_cu_result record(asz_mark *mark, const asz_borrowed *borrowed) {
    if (mark->event == NULL) {
        asz_cu_event event = NULL;
        const asz_cu_result result = asz_cuda.cuEventCreate(&event, ASZ_CU_EVENT_DISABLE_TIMING);
        if (result != ASZ_CUDA_SUCCESS)
            return result;
        mark->event = event;
    }
    const asz_cu_result result = asz_cuda.cuEventRecord(mark->event, borrowed->stream.handle);
    if (result == ASZ_CUDA_SUCCESS)
        mark->identity = borrowed->identity;
    return result;
}

void asz_note_unknown_work(asz_gpu *gpu) {
    atomic_fetch_add(&gpu->unknown_work, 1);
}

bool asz_mark_set(asz_mark *mark, const asz_borrowed *borrowed) {
    asz_gpu *gpu = borrowed->stream.gpu;
    const bool set = asz_gpu_enter_tidy(gpu) && asz_gpu_leave_quietly(gpu, record(mark, borrowed));
    if (!set)
        asz_note_unknown_work(gpu);
    return set;
}

bool asz_mark_is_reached(asz_gpu *gpu, const asz_mark *mark) {
    return mark->event == NULL ||
           (asz_gpu_enter_tidy(gpu) && asz_gpu_leave_quietly(gpu, asz_cuda.cuEventQuery(mark->event)));
}

void asz_mark_close(asz_gpu *gpu, asz_mark *mark) {
    if (mark->event != NULL)
        ASZ_GPU_TIDY(gpu, cuEventDestroy_v2, mark->event);
    *mark = (asz_mark){0};
}

/* Each stream has a note of its own until there are too many, and then takes over the oldest. */
static asz_note *note_for(asz_gpu *gpu, uint64_t identity) {
    const uint64_t taken = atomic_load(&gpu->notes_taken);
    for (uint64_t i = 0; i < taken && i < ASZ_NOTES; i++)
        if (atomic_load(&gpu->notes[i].owner) == identity + 1)
            return &gpu->notes[i];
    asz_note *note = &gpu->notes[atomic_fetch_add(&gpu->notes_taken, 1) % ASZ_NOTES];
    atomic_store(&note->owner, identity + 1);
    return note;
}

void asz_note_work(const asz_borrowed *borrowed) {
    asz_gpu *gpu = borrowed->stream.gpu;
    if (!asz_gpu_enter_tidy(gpu))
        return;
    asz_note *note = note_for(gpu, borrowed->identity);
    pthread_mutex_lock(&note->lock);
    asz_cu_result result =
        comes_before(&note->mark, borrowed) ? ASZ_CUDA_SUCCESS : follow(&note->mark, borrowed);
    if (result == ASZ_CUDA_SUCCESS)
        result = record(&note->mark, borrowed);
    pthread_mutex_unlock(&note->lock);
    if (!asz_gpu_leave_quietly(gpu, result))
        asz_note_unknown_work(gpu);
}

bool asz_finish_noted_work(asz_gpu *gpu) {
    /* In a forked child the locks may be held for ever. */
    if (asz_driver_reach_now() != ASZ_DRIVER_IN_REACH)
        return true;
    int64_t unknown = atomic_load(&gpu->unknown_work);
    if (unknown > atomic_load(&gpu->unknown_work_finished)) {
        if (!asz_gpu_finish_device(gpu))
            return false;
        atomic_store(&gpu->unknown_work_finished, unknown);
        return true;
    }
    bool finished = true;
    for (asz_note *note = gpu->notes; note < gpu->notes + ASZ_NOTES; note++) {
        pthread_mutex_lock(&note->lock);
        asz_cu_event event = note->mark.event;
        pthread_mutex_unlock(&note->lock);
        if (event != NULL && asz_gpu_enter_tidy(gpu))
            finished &= asz_gpu_leave_tidy(gpu, asz_cuda.cuEventSynchronize(event));
    }
    return finished || atomic_load(&gpu->lost);
}

/* The graph lets go on a thread of the driver's, perhaps after the context has closed. */
struct asz_graph_watch {
    atomic_int owners;
};

static void let_go(void *data) {
    asz_graph_watch *watch = data;
    if (atomic_fetch_sub(&watch->owners, 1) == 1)
        free(watch);
}

static asz_status attach(const asz_borrowed *borrowed, asz_graph_watch *watch) {
    asz_gpu *gpu = borrowed->stream.gpu;
    asz_cu_user_object object = NULL;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuUserObjectCreate, &object, watch, let_go, 1,
                         ASZ_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    atomic_store(&watch->owners, 2);
    const asz_status status =
        ASZ_GPU_CALL(gpu, cuGraphRetainUserObject, borrowed->graph, object, 1, ASZ_CU_GRAPH_USER_OBJECT_MOVE);
    if (status != ASZ_OK)
        ASZ_GPU_TIDY(gpu, cuUserObjectRelease, object, 1);
    return status;
}

asz_status asz_graph_watch_open(const asz_borrowed *borrowed, asz_graph_watch **watch) {
    *watch = NULL;
    if (borrowed->graph == NULL)
        return ASZ_OK;
    asz_graph_watch *opened = malloc(sizeof *opened);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to keep watch on a graph");
    atomic_init(&opened->owners, 1);
    const asz_status status = attach(borrowed, opened);
    if (status == ASZ_OK)
        *watch = opened;
    else
        let_go(opened);
    return status;
}

bool asz_graph_is_gone(const asz_graph_watch *watch) {
    return watch != NULL && atomic_load(&watch->owners) == 1;
}

void asz_graph_watch_close(asz_graph_watch *watch) {
    if (watch != NULL)
        let_go(watch);
}
