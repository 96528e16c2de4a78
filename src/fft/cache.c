/* Finding, sharing and evicting plans. */
#include "fft/cache.h"

#include "base/error.h"

/* A program that only ever captures must not pile up its dropped plans. */
enum { MOST_PUT_OFF = 64 };

static asz_fft_plan **bucket_of(asz_plan_cache *cache, uint64_t hash) {
    return &cache->buckets[hash % ASZ_BUCKETS];
}

static void unlist(asz_plan_cache *cache, asz_fft_plan *plan) {
    *(plan->newer != NULL ? &plan->newer->older : &cache->newest) = plan->older;
    *(plan->older != NULL ? &plan->older->newer : &cache->oldest) = plan->newer;
    cache->stats.plans--;
    cache->stats.bytes -= plan->counted_bytes;
}

static void list_as_newest(asz_plan_cache *cache, asz_fft_plan *plan) {
    plan->newer = NULL;
    plan->older = cache->newest;
    *(cache->newest != NULL ? &cache->newest->newer : &cache->oldest) = plan;
    cache->newest = plan;
    plan->last_use = ++cache->clock;
    plan->counted_bytes = asz_plan_bytes(plan);
    cache->stats.plans++;
    cache->stats.bytes += plan->counted_bytes;
}

static void link_plan(asz_fft_plan **list, asz_fft_plan *plan) {
    plan->next = *list;
    *list = plan;
}

static void unlink_plan(asz_fft_plan **link, const asz_fft_plan *plan) {
    while (*link != plan)
        link = &(*link)->next;
    *link = plan->next;
}

static void doom_if_unused(asz_fft_plan *plan) {
    if (plan->users > 0 || plan->cached)
        return;
    unlink_plan(&plan->cache->evicted, plan);
    link_plan(&plan->cache->doomed_plans, plan);
    plan->cache->doomed++;
}

void asz_cache_drop_plan(asz_fft_plan *plan) {
    if (!plan->cached)
        return;
    unlink_plan(bucket_of(plan->cache, plan->hash), plan);
    link_plan(&plan->cache->evicted, plan);
    if (plan->state == ASZ_PLAN_READY)
        unlist(plan->cache, plan);
    plan->cached = false;
    doom_if_unused(plan);
}

void asz_cache_drop_user(asz_fft_plan *plan) {
    plan->users--;
    doom_if_unused(plan);
}

static void evict(asz_fft_plan *plan) {
    plan->cache->stats.evictions++;
    asz_cache_drop_plan(plan);
}

/* A block counts as used when its plan was, and goes first, since it is far quicker to make again. */
void asz_cache_trim(asz_plan_cache *cache) {
    while (cache->stats.plans > cache->stats.most_plans)
        evict(cache->oldest);
    while (cache->stats.bytes > cache->stats.most_bytes) {
        asz_block **block = asz_scratch_oldest(cache);
        if (block != NULL && (cache->oldest == NULL || (*block)->last_use <= cache->oldest->last_use))
            asz_scratch_drop(cache, block);
        else
            evict(cache->oldest);
    }
}

/* Waits if another thread is opening it. If that fails, the cause may be that thread's alone. */
static asz_fft_plan *find(asz_plan_cache *cache, const asz_request *request, uint64_t hash) {
    for (;;) {
        asz_fft_plan *plan = *bucket_of(cache, hash);
        while (plan != NULL && (plan->hash != hash || !asz_requests_match(&plan->request, request)))
            plan = plan->next;
        if (plan == NULL)
            return NULL;
        plan->users++;
        while (plan->state == ASZ_PLAN_OPENING)
            pthread_cond_wait(&cache->plan_opened, &cache->lock);
        if (plan->state == ASZ_PLAN_READY)
            return plan;
        asz_cache_drop_user(plan);
    }
}

static asz_fft_plan *enter(asz_plan_cache *cache, const asz_request *request, uint64_t hash) {
    asz_fft_plan *plan = asz_plan_new(cache->context, request);
    if (plan == NULL)
        return NULL;
    plan->cache = cache;
    plan->hash = hash;
    plan->users = 1;
    plan->cached = true;
    link_plan(bucket_of(cache, hash), plan);
    return plan;
}

/* A plan that is too large for the cache pushes no other out of it. */
static void settle(asz_fft_plan *plan, bool opened) {
    asz_plan_cache *cache = plan->cache;
    pthread_mutex_lock(&cache->lock);
    if (opened && asz_plan_bytes(plan) <= cache->stats.most_bytes)
        list_as_newest(cache, plan);
    else
        asz_cache_drop_plan(plan);
    plan->state = opened ? ASZ_PLAN_READY : ASZ_PLAN_FAILED;
    asz_graphs_reap(cache, false);
    asz_cache_trim(cache);
    pthread_cond_broadcast(&cache->plan_opened);
    pthread_mutex_unlock(&cache->lock);
}

asz_status asz_cache_get(asz_plan_cache *cache, const asz_request *request, asz_planning planning,
                         asz_fft_plan **plan) {
    const uint64_t hash = asz_request_hash(request);
    pthread_mutex_lock(&cache->lock);
    asz_fft_plan *found = find(cache, request, hash);
    if (found != NULL && found->cached) {
        unlist(cache, found);
        list_as_newest(cache, found);
        asz_cache_trim(cache);
    }
    ++*(found != NULL ? &cache->stats.hits : &cache->stats.misses);
    *plan = found != NULL ? found : enter(cache, request, hash);
    pthread_mutex_unlock(&cache->lock);
    if (found != NULL)
        return ASZ_OK;
    if (*plan == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");

    const asz_status status = asz_plan_prepare(*plan, planning);
    settle(*plan, status == ASZ_OK);
    if (status != ASZ_OK) {
        asz_cache_release(*plan, planning.capturing);
        *plan = NULL;
    }
    return status;
}

void asz_cache_forget(asz_fft_plan *plan) {
    pthread_mutex_lock(&plan->cache->lock);
    asz_cache_drop_plan(plan);
    pthread_mutex_unlock(&plan->cache->lock);
}

void asz_cache_release(asz_fft_plan *plan, bool capturing) {
    asz_plan_cache *cache = plan->cache;
    pthread_mutex_lock(&cache->lock);
    asz_cache_drop_user(plan);
    const bool due = cache->doomed > (capturing ? MOST_PUT_OFF : 0);
    pthread_mutex_unlock(&cache->lock);
    if (due)
        asz_cache_sweep(cache);
}
