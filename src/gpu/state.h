/* The inside of a GPU and of a stream, for the files of this folder. */
#ifndef ASZ_GPU_STATE_H
#define ASZ_GPU_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "dialect/report.h"
#include "gpu/borrowed.h"
#include "gpu/compile.h"
#include "gpu/driver.h"

enum { ASZ_FLIGHTS = 16, ASZ_NOTES = 64 };

/* A kernel that was launched on a stream, which has not been waited for since. */
typedef struct {
    void *stream;   /* its handle */
    int64_t launch; /* the count of launches at its latest; 0 in a free entry */
    char kernel[ASZ_NAME_BYTES];
} asz_flight;

/* The end of the work that was queued on a borrowed stream. */
typedef struct {
    _Atomic uint64_t owner; /* the stream's identity plus one */
    pthread_mutex_t lock;
    asz_mark mark;
} asz_note;

/* Something to free once no work uses it. */
typedef struct asz_leftover {
    struct asz_leftover *next;
    void (*destroy)(asz_gpu *gpu, const struct asz_leftover *self);
    void *handle;
    int64_t bytes;
    asz_allocator allocator;
} asz_leftover;

struct asz_gpu {
    char name[ASZ_DEVICE_NAME_BYTES];
    asz_gpu_limits limits;
    int64_t memory_bytes;
    int blocks_per_grid, largest_pitch, registers_host_memory;
    int index, device;
    asz_cu_context context;
    asz_compiler compiler;
    asz_report *report; /* in pinned memory if accesses are checked, and otherwise null */

    asz_stream *_Atomic allocator_stream; /* opened on first use */
    asz_leftover *_Atomic leftovers;
    asz_note notes[ASZ_NOTES];
    _Atomic uint64_t notes_taken;
    _Atomic int64_t unknown_work, unknown_work_finished;

    atomic_bool stopped; /* by a fault or a bad access, which `failure` then holds for good */
    atomic_bool lost;    /* by a fault: the driver has nothing left to free */
    _Atomic int64_t launches;
    pthread_mutex_t lock; /* for what follows */
    asz_failure failure;
    asz_flight flights[ASZ_FLIGHTS];
};

/* Fills in all that needs no context: the name, the limits and the compiler, in that order. */
asz_status asz_gpu_identify(int index, asz_gpu *gpu);

/* Calls the driver in the GPU's context, unless the GPU has stopped or is out of reach. Gives a status. The
 * thread's capture mode is relaxed meanwhile, so that the call is allowed while graphs are being captured. */
#define ASZ_GPU_CALL(gpu, function, ...)                                                                     \
    (asz_gpu_enter(gpu) ? asz_gpu_leave(gpu, #function, asz_cuda.function(__VA_ARGS__))                      \
                        : asz_gpu_refusal(gpu))

/* Likewise for a wait. If that fails nothing is known of the work, so it counts as a fault, unless a
 * capture refused it. */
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
/* For a call that may fail without harm. It too leaves the message alone. */
bool asz_gpu_leave_quietly(asz_gpu *gpu, asz_cu_result result);

/* Why the GPU takes no work, or ASZ_OK if it does. */
asz_status asz_gpu_refusal(asz_gpu *gpu);

/* Waits for every stream, before something that their work may use is freed; but see gpu/disposal.h. False if
 * a capture refused the wait. */
bool asz_gpu_finish_all(asz_gpu *gpu);
bool asz_gpu_finish_device(asz_gpu *gpu);

/* Destroys it after that wait, or at some later one. */
void asz_gpu_dispose(asz_gpu *gpu, asz_leftover thing);

void asz_quiet_add(asz_stream *stream);
void asz_quiet_remove(const asz_stream *stream);

/* Make and destroy the handle of a stream whose `gpu` is set. */
asz_status asz_stream_start(asz_stream *stream);
void asz_stream_end(const asz_stream *stream);

void asz_gpu_note_launch(const asz_stream *stream, const char *kernel);

/* The stream has finished whatever was among the GPU's first `launches` launches. */
void asz_gpu_note_landing(const asz_stream *stream, int64_t launches);

#endif
