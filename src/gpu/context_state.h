/* The inside of a context, for its own files. */
#ifndef ASZ_GPU_CONTEXT_STATE_H
#define ASZ_GPU_CONTEXT_STATE_H

#include <pthread.h>

#include "base/error.h"
#include "gpu/context.h"

struct asz_context {
    asz_context_options options;
    asz_pool *pool;
    asz_attachment *_Atomic fft_cache;
    asz_budget buffers;
    int host_sharers, gpu_sharers; /* ranks, with this one */

    asz_context *cpu_twin;          /* of an automatic one, for jobs that are too small */
    _Atomic double seconds_forgone; /* by those jobs */
    atomic_bool latest_job_was_small;

    pthread_once_t choice; /* of the device, which sets what follows */
    atomic_bool has_chosen;
    asz_gpu *gpu;
    asz_failure failure;
    char description[ASZ_MESSAGE_BYTES];
};

/* Starts a deferred GPU, and fails if the context insists on one that is not there. */
asz_status asz_context_need_device(const asz_context *context);

asz_status asz_context_open_twin(asz_context *self);

#endif
