/* The way in and out of every driver call, and what is remembered when a GPU fails. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gpu/state.h"

/* After one of these the context takes no more work. */
static bool is_fault(asz_cu_result result) {
    switch (result) {
    case ASZ_CUDA_ERROR_DEINITIALIZED:
    case ASZ_CUDA_ERROR_ECC_UNCORRECTABLE:
    case ASZ_CUDA_ERROR_ILLEGAL_ADDRESS:
    case ASZ_CUDA_ERROR_LAUNCH_TIMEOUT:
    case ASZ_CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case ASZ_CUDA_ERROR_ASSERT:
    case ASZ_CUDA_ERROR_CONTAINED:
    case ASZ_CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case ASZ_CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case ASZ_CUDA_ERROR_EXTERNAL_DEVICE:
        return true;
    default:
        return result >= ASZ_CUDA_ERROR_HARDWARE_STACK_ERROR && result <= ASZ_CUDA_ERROR_LAUNCH_FAILED;
    }
}

static bool is_due_to_capture(asz_cu_result result) {
    return result >= ASZ_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
           result <= ASZ_CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
}

/* The program's own mode, while the thread is in the driver for us. */
static _Thread_local struct {
    unsigned mode;
    int depth;
} capture;

static void stop(asz_gpu *gpu, const char *message) {
    pthread_mutex_lock(&gpu->lock);
    if (!atomic_load(&gpu->stopped)) {
        gpu->failure.status = ASZ_DEVICE_ERROR;
        (void)snprintf(gpu->failure.message, sizeof gpu->failure.message, "%s", message);
        atomic_store(&gpu->stopped, true);
    }
    pthread_mutex_unlock(&gpu->lock);
}

static void list_flights(asz_gpu *gpu, char *list, size_t bytes) {
    size_t used = 0;
    pthread_mutex_lock(&gpu->lock);
    for (int i = 0; i < ASZ_FLIGHTS; i++)
        if (gpu->flights[i].launch != 0)
            used += (size_t)snprintf(list + used, bytes - used, "%s%s", used == 0 ? "" : ", ",
                                     gpu->flights[i].kernel);
    pthread_mutex_unlock(&gpu->lock);
}

static void note_fault(asz_gpu *gpu, asz_cu_result result) {
    char kernels[ASZ_FLIGHTS * (ASZ_NAME_BYTES + 2)] = "none";
    list_flights(gpu, kernels, sizeof kernels);
    char message[ASZ_MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "the GPU faulted: %s (error %u); kernels in flight: %s",
                   asz_driver_explain(result), result, kernels);
    stop(gpu, message);
    atomic_store(&gpu->lost, true);
}

static void note_bad_access(asz_gpu *gpu) {
    const asz_report *bad = gpu->report;
    char what[2 * ASZ_NAME_BYTES + 64];
    if (bad->kind == ASZ_BAD_ALIGNMENT)
        (void)snprintf(what, sizeof what, "%s + %" PRId64 " is not aligned to %" PRId64 " bytes", bad->buffer,
                       bad->index, bad->limit);
    else
        (void)snprintf(what, sizeof what, "index %" PRId64 " is outside %s, which has %" PRId64 " elements",
                       bad->index, bad->buffer, bad->limit > 0 ? bad->limit : 0);
    char message[ASZ_MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "bad access in kernel %s: %s (block %" PRId64 ", thread %d)",
                   bad->kernel, what, bad->block, bad->thread);
    stop(gpu, message);
}

asz_status asz_gpu_refusal(asz_gpu *gpu) {
    ASZ_TRY(asz_driver_check_reach());
    return atomic_load(&gpu->stopped) ? asz_failure_raise(&gpu->failure) : ASZ_OK;
}

bool asz_gpu_takes_work(const asz_gpu *gpu) {
    return asz_driver_reach_now() == ASZ_DRIVER_IN_REACH && !atomic_load(&gpu->stopped);
}

bool asz_gpu_enter_tidy(asz_gpu *gpu) {
    if (asz_driver_reach_now() != ASZ_DRIVER_IN_REACH || atomic_load(&gpu->lost))
        return false;
    const asz_cu_result result = asz_cuda.cuCtxPushCurrent_v2(gpu->context);
    if (result != ASZ_CUDA_SUCCESS) {
        note_fault(gpu, result);
        return false;
    }
    if (capture.depth++ == 0) {
        capture.mode = ASZ_CU_STREAM_CAPTURE_MODE_RELAXED;
        (void)asz_cuda.cuThreadExchangeStreamCaptureMode(&capture.mode);
    }
    return true;
}

bool asz_gpu_enter(asz_gpu *gpu) {
    return !atomic_load(&gpu->stopped) && asz_gpu_enter_tidy(gpu);
}

static void pop_context(void) {
    if (--capture.depth == 0)
        (void)asz_cuda.cuThreadExchangeStreamCaptureMode(&capture.mode);
    asz_cu_context popped = NULL;
    (void)asz_cuda.cuCtxPopCurrent_v2(&popped);
}

bool asz_gpu_leave_tidy(asz_gpu *gpu, asz_cu_result result) {
    pop_context();
    if (result != ASZ_CUDA_SUCCESS && !is_due_to_capture(result))
        note_fault(gpu, result);
    return result == ASZ_CUDA_SUCCESS;
}

bool asz_gpu_leave_quietly(asz_gpu *gpu, asz_cu_result result) {
    pop_context();
    if (is_fault(result))
        note_fault(gpu, result);
    return result == ASZ_CUDA_SUCCESS;
}

asz_status asz_gpu_leave(asz_gpu *gpu, const char *function, asz_cu_result result) {
    pop_context();
    if (result == ASZ_CUDA_SUCCESS)
        return ASZ_OK;
    if (is_fault(result)) {
        note_fault(gpu, result);
        return asz_gpu_refusal(gpu);
    }
    return ASZ_FAIL(result == ASZ_CUDA_ERROR_OUT_OF_MEMORY ? ASZ_NO_MEMORY : ASZ_DEVICE_ERROR,
                    "%s failed: %s (error %u)", function, asz_driver_explain(result), result);
}

asz_status asz_gpu_leave_wait(asz_gpu *gpu, asz_cu_result result) {
    if (result == ASZ_CUDA_SUCCESS && gpu->report != NULL &&
        __atomic_load_n(&gpu->report->claimed, __ATOMIC_ACQUIRE) != 0) {
        /* The report may come from another stream, whose kernel is still writing it. */
        result = asz_cuda.cuCtxSynchronize();
        if (result == ASZ_CUDA_SUCCESS)
            note_bad_access(gpu);
    }
    if (is_due_to_capture(result))
        return asz_gpu_leave(gpu, "a wait during the capture of a graph", result);
    (void)asz_gpu_leave_tidy(gpu, result);
    return asz_gpu_refusal(gpu);
}

void asz_gpu_note_launch(const asz_stream *stream, const char *kernel) {
    asz_gpu *gpu = stream->gpu;
    pthread_mutex_lock(&gpu->lock);
    asz_flight *chosen = gpu->flights;
    for (asz_flight *flight = gpu->flights; flight < gpu->flights + ASZ_FLIGHTS; flight++) {
        if (flight->stream == stream->handle && strcmp(flight->kernel, kernel) == 0) {
            chosen = flight;
            break;
        }
        if (flight->launch < chosen->launch)
            chosen = flight;
    }
    chosen->stream = stream->handle;
    chosen->launch = atomic_fetch_add(&gpu->launches, 1) + 1;
    memcpy(chosen->kernel, kernel, strlen(kernel) + 1);
    pthread_mutex_unlock(&gpu->lock);
}

void asz_gpu_note_landing(const asz_stream *stream, int64_t launches) {
    asz_gpu *gpu = stream->gpu;
    pthread_mutex_lock(&gpu->lock);
    for (asz_flight *flight = gpu->flights; flight < gpu->flights + ASZ_FLIGHTS; flight++)
        if (flight->stream == stream->handle && flight->launch <= launches)
            flight->launch = 0;
    pthread_mutex_unlock(&gpu->lock);
}
