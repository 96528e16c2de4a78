/* A cache's beginning and end, its limits, and what becomes of it in a fork. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "fft/cache.h"

enum { DEFAULT_PLANS = 128, DEFAULT_SHARE_OF_MEMORY = 8 };

static pthread_mutex_t caches_lock = PTHREAD_MUTEX_INITIALIZER;
static asz_plan_cache *caches;

static void lock_all(void) {
    pthread_mutex_lock(&caches_lock);
    for (asz_plan_cache *cache = caches; cache != NULL; cache = cache->next)
        pthread_mutex_lock(&cache->lock);
}

static void unlock_all(void) {
    for (asz_plan_cache *cache = caches; cache != NULL; cache = cache->next)
        pthread_mutex_unlock(&cache->lock);
    pthread_mutex_unlock(&caches_lock);
}

/* The threads that were opening plans, or waiting for them, are not in the child. */
static void abandon_openings(asz_plan_cache *cache) {
    cache->plan_opened = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    for (int i = 0; i < ASZ_BUCKETS; i++) {
        for (asz_fft_plan *plan = cache->buckets[i], *next = NULL; plan != NULL; plan = next) {
            next = plan->next;
            if (plan->state == ASZ_PLAN_OPENING)
                asz_cache_drop_plan(plan);
        }
    }
}

static void start_child(void) {
    for (asz_plan_cache *cache = caches; cache != NULL; cache = cache->next)
        abandon_openings(cache);
    unlock_all();
}

static bool forks_are_watched;

static void watch_forks(void) {
    forks_are_watched = pthread_atfork(lock_all, unlock_all, start_child) == 0;
}

static bool any_on_device(const asz_fft_plan *plan, const asz_block *block) {
    while (plan != NULL && (!plan->request.on_device || plan->executor == NULL))
        plan = plan->next;
    while (block != NULL && !block->on_device)
        block = block->next;
    return plan != NULL || block != NULL;
}

static void doom_again(asz_plan_cache *cache, asz_fft_plan *plans, asz_block *blocks, int64_t count) {
    pthread_mutex_lock(&cache->lock);
    asz_fft_plan **last_plan = &cache->doomed_plans;
    while (*last_plan != NULL)
        last_plan = &(*last_plan)->next;
    *last_plan = plans;
    asz_block **last_block = &cache->doomed_blocks;
    while (*last_block != NULL)
        last_block = &(*last_block)->next;
    *last_block = blocks;
    cache->doomed += count;
    pthread_mutex_unlock(&cache->lock);
}

void asz_cache_sweep(asz_plan_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    asz_fft_plan *plan = cache->doomed_plans;
    asz_block *block = cache->doomed_blocks;
    const int64_t count = cache->doomed;
    cache->doomed_plans = NULL;
    cache->doomed_blocks = NULL;
    cache->doomed = 0;
    pthread_mutex_unlock(&cache->lock);
    if (any_on_device(plan, block) && !asz_finish_noted_work(cache->gpu)) {
        doom_again(cache, plan, block, count);
        return;
    }
    for (asz_fft_plan *next = NULL; plan != NULL; plan = next) {
        next = plan->next;
        asz_plan_destroy(plan);
    }
    for (asz_block *next = NULL; block != NULL; block = next) {
        next = block->next;
        asz_block_destroy(cache, block);
    }
}

bool asz_cache_empty(asz_plan_cache *cache, bool only_idle) {
    pthread_mutex_lock(&cache->lock);
    asz_graphs_reap(cache, false);
    for (asz_fft_plan *plan = cache->oldest, *newer = NULL; plan != NULL; plan = newer) {
        newer = plan->newer;
        if (only_idle && plan->users > 0)
            continue;
        cache->stats.evictions += only_idle;
        asz_cache_drop_plan(plan);
    }
    while (cache->spare != NULL)
        asz_scratch_drop(cache, &cache->spare);
    const bool found = cache->doomed > 0;
    pthread_mutex_unlock(&cache->lock);
    asz_cache_sweep(cache);
    return found;
}

/* Destructors and finalisers run in no set order, so a caller may close a plan after its context. */
static void empty_open_plans(asz_plan_cache *cache) {
    if (any_on_device(cache->evicted, NULL) && !asz_finish_noted_work(cache->gpu))
        for (asz_fft_plan *plan = cache->evicted; plan != NULL; plan = plan->next)
            plan->executor = NULL; /* better lost than freed in use */
    for (asz_fft_plan *plan = cache->evicted; plan != NULL; plan = plan->next)
        asz_plan_empty(plan);
}

static void close_cache(asz_attachment *attachment) {
    asz_plan_cache *cache = (asz_plan_cache *)attachment;
    pthread_mutex_lock(&cache->lock);
    asz_graphs_reap(cache, false);
    /* A graph's last replay may still be running. */
    if (cache->holds != NULL || cache->captured != NULL)
        asz_note_unknown_work(cache->gpu);
    asz_graphs_reap(cache, true);
    pthread_mutex_unlock(&cache->lock);
    (void)asz_cache_empty(cache, false);
    empty_open_plans(cache);

    pthread_mutex_lock(&caches_lock);
    asz_plan_cache **link = &caches;
    while (*link != cache)
        link = &(*link)->next;
    *link = cache->next;
    pthread_mutex_unlock(&caches_lock);
    free(cache);
}

/* A call may take the context's memory on the host, and as much again on the device. */
static int64_t default_bytes(const asz_context *context) {
    const asz_gpu *gpu = asz_context_gpu(context);
    const int64_t memory =
        asz_min(asz_free_host_memory(""), gpu != NULL ? asz_gpu_memory_bytes(gpu) : ASZ_TOO_LARGE);
    return asz_min(memory / DEFAULT_SHARE_OF_MEMORY,
                   asz_size_mul(asz_context_memory_limit(context), gpu != NULL ? 2 : 1));
}

static asz_status attach_cache(asz_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    asz_plan_cache *cache = forks_are_watched ? malloc(sizeof *cache) : NULL;
    if (cache == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the plan cache");
    *cache = (asz_plan_cache){.attachment = {close_cache},
                              .context = context,
                              .gpu = asz_context_gpu(context),
                              .scratch = {{"host", ASZ_TOO_LARGE}, {"device", ASZ_TOO_LARGE}},
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .plan_opened = PTHREAD_COND_INITIALIZER,
                              .stats = {.most_plans = DEFAULT_PLANS, .most_bytes = default_bytes(context)}};
    asz_attachment *none = NULL;
    pthread_mutex_lock(&caches_lock);
    if (atomic_compare_exchange_strong(asz_context_fft_cache(context), &none, &cache->attachment)) {
        cache->next = caches;
        caches = cache;
    } else {
        free(cache);
    }
    pthread_mutex_unlock(&caches_lock);
    return ASZ_OK;
}

asz_status asz_plan_cache_of(asz_context *context, asz_plan_cache **cache) {
    if (context == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context is null");
    asz_attachment *_Atomic *place = asz_context_fft_cache(context);
    if (atomic_load(place) == NULL)
        ASZ_TRY(attach_cache(context));
    *cache = (asz_plan_cache *)atomic_load(place);
    return ASZ_OK;
}

asz_fft_cache_stats asz_fft_cache_stats_of(asz_context *context) {
    asz_plan_cache *cache = NULL;
    if (asz_plan_cache_of(context, &cache) != ASZ_OK)
        return (asz_fft_cache_stats){0};
    pthread_mutex_lock(&cache->lock);
    const asz_fft_cache_stats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}

asz_status asz_fft_cache_limit(asz_context *context, int64_t most_plans, int64_t most_bytes) {
    if (most_plans < 0 || most_bytes < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the cache's limits cannot be negative: %" PRId64 " plans, %" PRId64 " bytes",
                        most_plans, most_bytes);
    asz_plan_cache *cache = NULL;
    ASZ_TRY(asz_plan_cache_of(context, &cache));
    pthread_mutex_lock(&cache->lock);
    cache->stats.most_plans = most_plans;
    cache->stats.most_bytes = most_bytes;
    asz_graphs_reap(cache, false);
    asz_cache_trim(cache);
    pthread_mutex_unlock(&cache->lock);
    asz_cache_sweep(cache);
    return ASZ_OK;
}

void asz_fft_cache_clear(asz_context *context) {
    asz_plan_cache *cache = NULL;
    if (asz_plan_cache_of(context, &cache) == ASZ_OK)
        (void)asz_cache_empty(cache, false);
}
