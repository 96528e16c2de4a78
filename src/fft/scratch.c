/* Scratch memory for calls that bring none. A block on the device passes from call to call in the order of a
 * stream, and to another stream only once its work is over, so that streams never hold each other up. */
#include <stdlib.h>

#include "base/error.h"
#include "fft/cache.h"
#include "gpu/disposal.h"
#include "gpu/memory.h"

static asz_block *unlink_block(asz_block **link) {
    asz_block *block = *link;
    *link = block->next;
    return block;
}

static void link_block(asz_block **list, asz_block *block) {
    block->next = *list;
    *list = block;
}

static void doom(asz_plan_cache *cache, asz_block *block) {
    link_block(&cache->doomed_blocks, block);
    cache->doomed++;
}

static asz_block *take_spare(asz_plan_cache *cache, asz_block **link) {
    cache->stats.bytes -= (*link)->memory.bytes;
    return unlink_block(link);
}

void asz_scratch_drop(asz_plan_cache *cache, asz_block **link) {
    doom(cache, take_spare(cache, link));
}

void asz_scratch_keep(asz_plan_cache *cache, asz_block *block) {
    if (block->memory.bytes > cache->stats.most_bytes) {
        doom(cache, block);
        return;
    }
    link_block(&cache->spare, block);
    cache->stats.bytes += block->memory.bytes;
    asz_cache_trim(cache);
}

asz_block **asz_scratch_oldest(asz_plan_cache *cache) {
    asz_block **oldest = NULL;
    for (asz_block **link = &cache->spare; *link != NULL; link = &(*link)->next)
        if (oldest == NULL || (*link)->last_use <= (*oldest)->last_use)
            oldest = link;
    return oldest;
}

void asz_block_destroy(asz_plan_cache *cache, asz_block *block) {
    if (block->destroy != NULL) {
        block->destroy(block);
        return;
    }
    if (block->on_device) {
        asz_quiet stretch;
        asz_quiet_begin(&stretch);
        asz_mark_close(cache->gpu, &block->mark);
        asz_device_free(cache->gpu, &block->memory);
        asz_quiet_end(&stretch);
    } else {
        asz_host_free(&block->memory);
    }
    free(block);
}

asz_block *asz_scratch_take_kit(asz_plan_cache *cache, void (*destroy)(asz_block *self)) {
    pthread_mutex_lock(&cache->lock);
    asz_block **link = &cache->spare;
    while (*link != NULL && (*link)->destroy != destroy)
        link = &(*link)->next;
    asz_block *kit = *link != NULL ? take_spare(cache, link) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return kit;
}

static bool is_scratch(const asz_block *block, bool on_device) {
    return block->destroy == NULL && block->on_device == on_device;
}

/* Whether all work that has used the block comes before what is queued now. */
static bool is_in_order(const asz_block *block, const asz_borrowed *borrowed) {
    if (borrowed == NULL)
        return true;
    if (borrowed->capturing)
        return block->captured && borrowed->capture != 0 && block->graph.capture == borrowed->capture &&
               block->stream == borrowed->identity;
    return block->mark.identity == borrowed->identity;
}

static asz_block **smallest_in_order(asz_block **list, const asz_borrowed *borrowed, int64_t bytes) {
    asz_block **best = NULL;
    for (asz_block **link = list; *link != NULL; link = &(*link)->next) {
        const asz_block *block = *link;
        if (is_scratch(block, borrowed != NULL) && block->memory.bytes >= bytes &&
            is_in_order(block, borrowed) && (best == NULL || block->memory.bytes < (*best)->memory.bytes))
            best = link;
    }
    return best;
}

/* The likeliest to be idle among those that are large enough, or else among all. */
static asz_block **oldest_for(asz_plan_cache *cache, bool on_device, int64_t bytes) {
    asz_block **best = NULL;
    for (asz_block **link = &cache->spare; *link != NULL; link = &(*link)->next) {
        const bool fits = (*link)->memory.bytes >= bytes,
                   best_fits = best != NULL && (*best)->memory.bytes >= bytes;
        if (is_scratch(*link, on_device) && (best == NULL || fits > best_fits ||
                                             (fits == best_fits && (*link)->last_use <= (*best)->last_use)))
            best = link;
    }
    return best;
}

/* An idle block that is too small is freed, so that growing sizes leave no trail. Null if none will do. */
static asz_block *find_block(asz_plan_cache *cache, const asz_borrowed *borrowed, int64_t bytes) {
    const bool capturing = borrowed != NULL && borrowed->capturing;
    pthread_mutex_lock(&cache->lock);
    asz_block **link = smallest_in_order(capturing ? &cache->captured : &cache->spare, borrowed, bytes);
    const bool in_order = link != NULL;
    if (!in_order)
        link = oldest_for(cache, borrowed != NULL, bytes);
    asz_block *block = link == NULL ? NULL : (*link)->captured ? unlink_block(link) : take_spare(cache, link);
    pthread_mutex_unlock(&cache->lock);
    if (block == NULL || in_order)
        return block;

    const bool idle = asz_mark_is_reached(cache->gpu, &block->mark);
    if (idle && block->memory.bytes >= bytes)
        return block;
    if (idle && !capturing) {
        asz_block_destroy(cache, block);
        return NULL;
    }
    pthread_mutex_lock(&cache->lock);
    asz_scratch_keep(cache, block);
    pthread_mutex_unlock(&cache->lock);
    return NULL;
}

static asz_status new_block(asz_plan_cache *cache, bool on_device, int64_t bytes, asz_block **block) {
    asz_block *made = calloc(1, sizeof *made);
    if (made == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a block of scratch");
    made->on_device = on_device;
    const asz_status status = on_device
                                  ? asz_device_alloc(cache->gpu, &cache->scratch.device, bytes, &made->memory)
                                  : asz_host_alloc(&cache->scratch.host, bytes, &made->memory);
    if (status == ASZ_OK)
        *block = made;
    else
        free(made);
    return status;
}

static asz_status join_graph(asz_block *block, const asz_borrowed *borrowed) {
    if (block->captured)
        return ASZ_OK;
    ASZ_TRY(asz_graph_watch_open(borrowed, &block->graph.watch));
    block->graph.capture = borrowed->capture;
    block->stream = borrowed->identity;
    block->captured = true;
    return ASZ_OK;
}

asz_status asz_scratch_take(asz_plan_cache *cache, const asz_borrowed *borrowed, int64_t bytes,
                            asz_block **block) {
    *block = find_block(cache, borrowed, bytes);
    if (*block == NULL)
        ASZ_TRY(new_block(cache, borrowed != NULL, bytes, block));
    if (borrowed == NULL)
        return ASZ_OK;
    const asz_status status =
        borrowed->capturing ? join_graph(*block, borrowed) : asz_mark_follow(&(*block)->mark, borrowed);
    if (status != ASZ_OK) {
        pthread_mutex_lock(&cache->lock);
        doom(cache, *block);
        pthread_mutex_unlock(&cache->lock);
    }
    return status;
}

void asz_scratch_give_back(asz_plan_cache *cache, const asz_borrowed *borrowed, asz_block *block) {
    const bool marked = borrowed == NULL || block->captured || asz_mark_set(&block->mark, borrowed);
    pthread_mutex_lock(&cache->lock);
    block->last_use = cache->clock;
    if (block->captured)
        link_block(&cache->captured, block);
    else if (marked)
        asz_scratch_keep(cache, block);
    else
        doom(cache, block);
    pthread_mutex_unlock(&cache->lock);
}
