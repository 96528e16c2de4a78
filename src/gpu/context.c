/* Opening and closing a context. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "gpu/context_state.h"

enum { MOST_THREADS = 4096 };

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
        ASZ_TRY(asz_context_open_twin(self));
    if (!self->options.defer_gpu)
        ASZ_TRY(asz_context_need_device(self));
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

asz_budget *asz_context_buffer_budget(asz_context *context) {
    return &context->buffers;
}

asz_attachment *_Atomic *asz_context_fft_cache(asz_context *context) {
    return &context->fft_cache;
}
