/* Which device a context takes, and when it starts a GPU. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/context_state.h"
#include "gpu/driver.h"

/* What a job loses to a GPU whose kernels are on disk: for its start and end, and once it runs. */
static const double seconds_to_start_gpu = 0.3, seconds_to_use_gpu = 0.02;

static asz_status choose_device(asz_context *context) {
    asz_context_options *options = &context->options;
    const bool wants_gpu = options->device != ASZ_DEVICE_CPU;
    if (wants_gpu && options->ranks != NULL && options->gpu_index == 0 && !options->keeps_gpu_index &&
        asz_driver_open() == ASZ_OK)
        options->gpu_index = asz_ranks_host_share(options->ranks).place % asz_driver_gpus();
    const asz_status status = wants_gpu ? asz_gpu_open(options->gpu_index, &context->gpu) : ASZ_OK;
    if (options->device == ASZ_DEVICE_GPU)
        ASZ_TRY(status);
    if (context->gpu != NULL && options->check)
        ASZ_TRY(asz_gpu_check_accesses(context->gpu));
    const int threads = asz_pool_threads(context->pool);
    if (context->gpu != NULL)
        (void)snprintf(context->description, sizeof context->description, "GPU %d (%s, sm_%d), %s",
                       options->gpu_index, asz_gpu_name(context->gpu),
                       asz_gpu_limits_of(context->gpu)->architecture,
                       options->device == ASZ_DEVICE_GPU ? "as asked" : "since it is usable");
    else
        (void)snprintf(context->description, sizeof context->description, "CPU (%d thread%s)%s%s", threads,
                       threads == 1 ? "" : "s", wants_gpu ? ": " : ", as asked",
                       wants_gpu ? asz_error_message() : "");
    return ASZ_OK;
}

/* pthread_once passes no argument, but unlike a mutex it is never left locked in a forked child. */
static _Thread_local asz_context *choosing;

static void choose_once(void) {
    asz_context *context = choosing;
    const asz_status status = asz_failure_keep(&context->failure, choose_device(context));
    context->has_chosen = true;
    if (context->gpu == NULL)
        context->latest_job_was_small = false;
    if (status == ASZ_OK)
        return;
    (void)snprintf(context->description, sizeof context->description, "%s", context->failure.message);
    asz_pool_fail(context->pool, &context->failure);
}

static const asz_context *with_device(const asz_context *context) {
    choosing = (asz_context *)context;
    pthread_once(&choosing->choice, choose_once);
    return context;
}

asz_status asz_context_need_device(const asz_context *context) {
    return asz_failure_raise(&with_device(context)->failure);
}

static void *start_gpu(void *context) {
    with_device(context);
    return NULL;
}

asz_status asz_context_start_gpu_during(asz_context *context, asz_status (*job)(void *shared), void *shared) {
    pthread_t starter;
    const bool aside = context->options.defer_gpu && context->options.device != ASZ_DEVICE_CPU &&
                       asz_thread_start(&starter, start_gpu, context) == ASZ_OK;
    const asz_status status = job(shared);
    if (aside) {
        pthread_join(starter, NULL);
        ASZ_TRY(asz_context_need_device(context));
    }
    return status;
}

asz_status asz_context_open_twin(asz_context *self) {
    asz_context *twin = self->cpu_twin = malloc(sizeof *twin);
    if (twin == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a context");
    *twin = (asz_context){self->options, self->pool, .host_sharers = self->host_sharers, .gpu_sharers = 1,
                          .choice = PTHREAD_ONCE_INIT};
    twin->options.device = ASZ_DEVICE_CPU;
    with_device(twin);
    (void)snprintf(twin->description, sizeof twin->description,
                   "CPU, since the job is too small to wait for a GPU");
    return ASZ_OK;
}

asz_device_kind asz_context_device(const asz_context *context) {
    return !context->latest_job_was_small && asz_context_gpu(context) != NULL ? ASZ_DEVICE_GPU
                                                                              : ASZ_DEVICE_CPU;
}

const char *asz_context_describe(const asz_context *context) {
    return with_device(context->latest_job_was_small ? context->cpu_twin : context)->description;
}

/* Small jobs add up, so that a run of them loses no more than one start. */
asz_context *asz_context_for_job(asz_context *context, double seconds_saved) {
    if (context->cpu_twin == NULL)
        return context;
    const double gain = seconds_saved - seconds_to_use_gpu;
    const bool has_started = context->has_chosen;
    if (has_started && context->gpu == NULL)
        return context;
    const bool pays = gain > 0 && (has_started || context->seconds_forgone + gain > seconds_to_start_gpu);
    if (!pays && gain > 0)
        context->seconds_forgone = context->seconds_forgone + gain; /* a lost sum only delays the start */
    context->latest_job_was_small = !pays;
    return pays ? context : context->cpu_twin;
}

asz_gpu *asz_context_gpu(const asz_context *context) {
    return with_device(context)->gpu;
}

bool asz_context_insists_on_gpu(const asz_context *context) {
    return context->options.device == ASZ_DEVICE_GPU;
}

bool asz_context_may_take_gpu(const asz_context *context) {
    return context->options.device != ASZ_DEVICE_CPU;
}

asz_status asz_context_need_gpu(const asz_context *context, asz_gpu **gpu) {
    if (context == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context is null");
    *gpu = asz_context_gpu(context);
    ASZ_TRY(asz_context_need_device(context));
    return *gpu != NULL ? ASZ_OK
                        : ASZ_FAIL(ASZ_NO_DEVICE, "this needs a GPU, and the context has the %s",
                                   context->description);
}
