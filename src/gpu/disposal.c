#include "gpu/disposal.h"

#include <stdlib.h>

#include "base/pool.h"
#include "gpu/state.h"

void asz_quiet_begin(asz_quiet *stretch) {
    *stretch = (asz_quiet){.outer = asz_thread_setting, .lock = PTHREAD_MUTEX_INITIALIZER};
    asz_thread_setting = stretch;
}

void asz_quiet_end(asz_quiet *stretch) {
    asz_thread_setting = stretch->outer;
}

void asz_quiet_add(asz_stream *stream) {
    asz_quiet *stretch = asz_thread_setting;
    if (stretch == NULL)
        return;
    pthread_mutex_lock(&stretch->lock);
    stream->next = stretch->streams;
    stretch->streams = stream;
    pthread_mutex_unlock(&stretch->lock);
}

void asz_quiet_remove(const asz_stream *stream) {
    for (asz_quiet *stretch = asz_thread_setting; stretch != NULL; stretch = stretch->outer) {
        pthread_mutex_lock(&stretch->lock);
        asz_stream **link = &stretch->streams;
        while (*link != NULL && *link != stream)
            link = &(*link)->next;
        if (*link != NULL)
            *link = stream->next;
        pthread_mutex_unlock(&stretch->lock);
    }
}

/* If the driver cannot be entered, nothing is running that could be waited for. */
bool asz_gpu_finish_device(asz_gpu *gpu) {
    return !asz_gpu_enter_tidy(gpu) || asz_gpu_leave_tidy(gpu, asz_cuda.cuCtxSynchronize()) ||
           atomic_load(&gpu->lost);
}

bool asz_gpu_finish_all(asz_gpu *gpu) {
    asz_quiet *stretch = asz_thread_setting;
    if (stretch == NULL)
        return asz_gpu_finish_device(gpu);
    pthread_mutex_lock(&stretch->lock);
    for (const asz_stream *stream = stretch->streams; stream != NULL; stream = stream->next)
        ASZ_GPU_TIDY(stream->gpu, cuStreamSynchronize, stream->handle);
    pthread_mutex_unlock(&stretch->lock);
    return true;
}

static void leave_over(asz_gpu *gpu, asz_leftover *leftover) {
    leftover->next = atomic_load(&gpu->leftovers);
    while (!atomic_compare_exchange_weak(&gpu->leftovers, &leftover->next, leftover))
        continue;
}

void asz_gpu_free_leftovers(asz_gpu *gpu) {
    asz_leftover *leftover = atomic_exchange(&gpu->leftovers, NULL);
    const bool finished = leftover != NULL && asz_gpu_finish_device(gpu);
    for (asz_leftover *next = NULL; leftover != NULL; leftover = next) {
        next = leftover->next;
        if (finished) {
            leftover->destroy(gpu, leftover);
            free(leftover);
        } else {
            leave_over(gpu, leftover);
        }
    }
}

void asz_gpu_dispose(asz_gpu *gpu, asz_leftover thing) {
    if (asz_gpu_finish_all(gpu)) {
        thing.destroy(gpu, &thing);
        if (asz_thread_setting == NULL)
            asz_gpu_free_leftovers(gpu);
        return;
    }
    /* Without memory for a note, it is better lost than freed in use. */
    asz_leftover *kept = malloc(sizeof *kept);
    if (kept != NULL) {
        *kept = thing;
        leave_over(gpu, kept);
    }
}
