/* The inside of a context, for the tools. */
#ifndef ASZ_GPU_CONTEXT_H
#define ASZ_GPU_CONTEXT_H

#include "base/budget.h"
#include "base/pool.h"
#include "gpu/device.h"
#include "ranks/ranks.h"

asz_pool *asz_context_pool(const asz_context *context);

/* Null unless there are several. So may the context be. */
asz_ranks *asz_context_ranks(const asz_context *context);

/* Runs `job` on this thread while another starts a deferred GPU, so the job waits only when it first asks for
 * the GPU. Both have ended on return, and a failure to start comes before the job's own. */
asz_status asz_context_start_gpu_during(asz_context *context, asz_status (*job)(void *shared), void *shared);

/* The context for a job that a running GPU would shorten by so much. If the choice is ours and that does not
 * pay, it is one on the CPU with the same threads, limits and ranks, which lives as long as this one. */
asz_context *asz_context_for_job(asz_context *context, double seconds_saved);

/* Null on a CPU context. */
asz_gpu *asz_context_gpu(const asz_context *context);

/* Whether it was opened with ASZ_DEVICE_GPU. */
bool asz_context_insists_on_gpu(const asz_context *context);

/* Whether it was not opened with ASZ_DEVICE_CPU. This does not start the GPU. */
bool asz_context_may_take_gpu(const asz_context *context);

/* For a public call, whose context may be null or have no GPU. */
asz_status asz_context_need_gpu(const asz_context *context, asz_gpu **gpu);

/* What the caller's own buffers are charged to. A new job's device budget leaves them out. */
asz_budget *asz_context_buffer_budget(asz_context *context);

/* The first member of what a higher layer keeps in a context, which closes it before anything else. */
typedef struct asz_attachment {
    void (*close)(struct asz_attachment *self);
} asz_attachment;

/* The place for the FFT's plan cache; null at first. */
asz_attachment *_Atomic *asz_context_fft_cache(asz_context *context);

/* The caller's limit on a job's memory, or else ASZ_TOO_LARGE. */
int64_t asz_context_memory_limit(const asz_context *context);

typedef struct {
    asz_budget host, device;
} asz_budgets;

/* A new job's budgets: the context's limit as far as that much is free now, or else most of what is free. */
asz_status asz_context_budgets(const asz_context *context, asz_budgets *budgets);

/* The same without the device, which may be out of reach. */
void asz_context_host_budgets(const asz_context *context, asz_budgets *budgets);

#endif
