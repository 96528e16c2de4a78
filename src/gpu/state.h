/* The inside of a GPU and of a stream, for the files of this folder. */
#ifndef ASZ_GPU_STATE_H
#define ASZ_GPU_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "dialect/report.h"
#include "gpu/compile.h"
#include "gpu/driver.h"

enum { ASZ_FLIGHTS = 16 };

/* A kernel that was launched on a stream, which has not been waited for since. */
typedef struct {
    void *stream;   /* its handle */
    int64_t launch; /* the count of launches at its latest; 0 in a free entry */
    char kernel[ASZ_NAME_BYTES];
} asz_flight;

struct asz_gpu {
    char name[ASZ_DEVICE_NAME_BYTES];
    asz_gpu_limits limits;
    int64_t memory_bytes;
    int blocks_per_grid, largest_pitch, registers_host_memory;
    int device;
    asz_cu_context context;
    asz_compiler compiler;
    asz_report *report; /* in pinned memory if accesses are checked, and otherwise null */

    atomic_bool stopped; /* by a fault or a bad access, which `failure` then holds for good */
    atomic_bool lost;    /* by a fault: the driver has nothing left to free */
    _Atomic int64_t launches;
    pthread_mutex_t lock; /* for what follows */
    asz_failure failure;
    asz_flight flights[ASZ_FLIGHTS];
};

/* Fills in all that needs no context: the name, the limits and the compiler, in that order. */
asz_status asz_gpu_identify(int index, asz_gpu *gpu);

/* Calls the driver in the GPU's context, unless the GPU has stopped or is out of reach. Gives a status. */
#define ASZ_GPU_CALL(gpu, function, ...)                                                                     \
    (asz_gpu_enter(gpu) ? asz_gpu_leave(gpu, #function, asz_cuda.function(__VA_ARGS__))                      \
                        : asz_gpu_refusal(gpu))

/* Likewise for a wait. If that fails nothing is known of the work, so it counts as a fault. */
#define ASZ_GPU_WAIT(gpu, function, ...)                                                                     \
    (asz_gpu_enter(gpu) ? asz_gpu_leave_wait(gpu, asz_cuda.function(__VA_ARGS__)) : asz_gpu_refusal(gpu))

/* Likewise for cleaning up, which goes on after a bad access and leaves the thread's message alone. */
#define ASZ_GPU_TIDY(gpu, function, ...)                                                                     \
    ((void)(asz_gpu_enter_tidy(gpu) && asz_gpu_leave_tidy(gpu, asz_cuda.function(__VA_ARGS__))))

bool asz_gpu_enter(asz_gpu *gpu);
bool asz_gpu_enter_tidy(asz_gpu *gpu);
asz_status asz_gpu_leave(asz_gpu *gpu, const char *function, asz_cu_result result);
asz_status asz_gpu_leave_wait(asz_gpu *gpu, asz_cu_result result);
bool asz_gpu_leave_tidy(asz_gpu *gpu, asz_cu_result result);

/* Why the GPU takes no work, or ASZ_OK if it does. */
asz_status asz_gpu_refusal(asz_gpu *gpu);

/* Waits for every stream, before something that their work may use is freed. */
void asz_gpu_finish_all(asz_gpu *gpu);

/* Make and destroy the handle of a stream whose `gpu` is set. */
asz_status asz_stream_start(asz_stream *stream);
void asz_stream_end(const asz_stream *stream);

void asz_gpu_note_launch(const asz_stream *stream, const char *kernel);

/* The stream has finished whatever was among the GPU's first `launches` launches. */
void asz_gpu_note_landing(const asz_stream *stream, int64_t launches);

#endif
