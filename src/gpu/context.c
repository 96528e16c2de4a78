#include "gpu/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "gpu/driver.h"

enum { MOST_THREADS = 4096 };

/* What a job loses to a GPU whose kernels are on disk: for its start and end, and once it runs. */
static const double seconds_to_start_gpu = 0.3, seconds_to_use_gpu = 0.02;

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

static asz_status check_options(const asz_context_options *options) {
    if (options->device != ASZ_DEVICE_AUTO && options->device != ASZ_DEVICE_CPU &&
        options->device != ASZ_DEVICE_GPU)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d is not a kind of device", (int)options->device);
    if (options->gpu_index < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "GPUs are numbered from 0, not %d", options->gpu_index);
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the number of threads must be 1 to %d, not %d", MOST_THREADS,
                        options->threads);
    if (options->memory < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the memory budget cannot be negative");
    return ASZ_OK;
}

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

static asz_status need_device(const asz_context *context) {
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
        ASZ_TRY(need_device(context));
    }
    return status;
}

/* A batch system may show each rank another card as number 0, so they compare the cards' own identities. */
static asz_status count_gpu_sharers(asz_context *context) {
    asz_ranks *ranks = context->options.ranks;
    asz_gpu_identity own = {0}, *all = malloc((size_t)asz_ranks_count(ranks) * sizeof *all);
    (void)snprintf(own.bytes, sizeof own.bytes, "%d", asz_ranks_own(ranks));
    asz_status status = all != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of GPUs");
    if (status == ASZ_OK && context->gpu != NULL)
        status = asz_gpu_identity_of(context->gpu, &own);
    if (status == ASZ_OK)
        status = asz_ranks_gather(ranks, &own, sizeof own, all);
    for (int rank = 0; status == ASZ_OK && rank < asz_ranks_count(ranks); rank++)
        context->gpu_sharers += rank != asz_ranks_own(ranks) && memcmp(&all[rank], &own, sizeof own) == 0;
    free(all);
    return status;
}

static asz_status open_twin(asz_context *self) {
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

static asz_status open_context(const asz_context_options *options, asz_context **context) {
    ASZ_TRY(check_options(options));
    asz_context *self = *context = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a context");
    const asz_host_share host = asz_ranks_host_share(options->ranks);
    self->options = *options;
    const bool is_automatic = options->device == ASZ_DEVICE_AUTO;
    self->options.defer_gpu = (options->defer_gpu || is_automatic) && options->ranks == NULL;
    self->host_sharers = host.count;
    self->gpu_sharers = 1;
    self->choice = (pthread_once_t)PTHREAD_ONCE_INIT;
    self->buffers =
        (asz_budget){.place = "device", .limit = options->memory > 0 ? options->memory : ASZ_TOO_LARGE};
    ASZ_TRY(asz_pool_open(options->threads > 0 ? options->threads : host.cores, &self->pool));
    if (is_automatic)
        ASZ_TRY(open_twin(self));
    if (!self->options.defer_gpu)
        ASZ_TRY(need_device(self));
    return options->ranks != NULL ? count_gpu_sharers(self) : ASZ_OK;
}

asz_status asz_context_open(const asz_context_options *options, asz_context **context) {
    static const asz_context_options defaults = {0};
    *context = NULL;
    if (options == NULL)
        options = &defaults;
    const asz_status status = ASZ_TOGETHER(options->ranks, open_context(options, context));
    if (status != ASZ_OK) {
        asz_context_close(*context);
        *context = NULL;
    }
    return status;
}

static void close_fft_cache(asz_context *context) {
    asz_attachment *cache = context != NULL ? atomic_load(&context->fft_cache) : NULL;
    if (cache != NULL)
        cache->close(cache);
}

void asz_context_close(asz_context *context) {
    if (context == NULL)
        return;
    close_fft_cache(context->cpu_twin);
    close_fft_cache(context);
    free(context->cpu_twin);
    asz_pool_close(context->pool);
    asz_gpu_close(context->gpu);
    free(context);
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

void asz_context_interrupt(asz_context *context) {
    asz_pool_interrupt(context->pool);
}

asz_pool *asz_context_pool(const asz_context *context) {
    return context->pool;
}

asz_ranks *asz_context_ranks(const asz_context *context) {
    return context != NULL && asz_ranks_count(context->options.ranks) > 1 ? context->options.ranks : NULL;
}

void asz_context_use_ranks(asz_context *context, asz_ranks *part) {
    context->options.ranks = part;
    if (context->cpu_twin != NULL)
        context->cpu_twin->options.ranks = part;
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
    ASZ_TRY(need_device(context));
    return *gpu != NULL ? ASZ_OK
                        : ASZ_FAIL(ASZ_NO_DEVICE, "this needs a GPU, and the context has the %s",
                                   context->description);
}

asz_budget *asz_context_buffer_budget(asz_context *context) {
    return &context->buffers;
}

asz_attachment *_Atomic *asz_context_fft_cache(asz_context *context) {
    return &context->fft_cache;
}

int64_t asz_context_memory_limit(const asz_context *context) {
    return context->options.memory > 0 ? context->options.memory : ASZ_TOO_LARGE;
}

/* The margin is for other programs, and for what the driver and the C library take on our behalf. */
static int64_t budget_within(const asz_context *context, int64_t free_bytes, int sharers) {
    const int64_t limit = context->options.memory;
    return limit > 0 ? asz_min(limit, free_bytes / sharers) : (free_bytes - free_bytes / 8) / sharers;
}

/* Finding out takes far longer than planning a short FFT, so one answer serves for a moment. */
static int64_t free_host_memory(void) {
    static const double LASTING_SECONDS = 0.02;
    static _Atomic int64_t bytes;
    static _Atomic double good_until;
    const double now = asz_clock_seconds();
    if (now >= good_until) {
        bytes = asz_free_host_memory("");
        good_until = now + LASTING_SECONDS;
    }
    return bytes;
}

void asz_context_host_budgets(const asz_context *context, asz_budgets *budgets) {
    *budgets = (asz_budgets){
        .host = {.place = "host", .limit = budget_within(context, free_host_memory(), context->host_sharers)},
        .device = {.place = "device"}};
}

asz_status asz_context_budgets(const asz_context *context, asz_budgets *budgets) {
    int64_t device_bytes = 0;
    ASZ_TRY(need_device(context));
    if (context->gpu != NULL)
        ASZ_TRY(asz_gpu_free_memory(context->gpu, &device_bytes));
    device_bytes = asz_min(device_bytes, asz_budget_left(&context->buffers));
    asz_context_host_budgets(context, budgets);
    budgets->device.limit = budget_within(context, device_bytes, context->gpu_sharers);
    return ASZ_OK;
}
