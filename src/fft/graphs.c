/* Keeping plans and scratch memory for the graphs that have captured them. */
#include <stdlib.h>

#include "base/error.h"
#include "fft/cache.h"

static bool is_held(const asz_fft_plan *plan, uint64_t capture) {
    pthread_mutex_lock(&plan->cache->lock);
    const asz_hold *hold = plan->cache->holds;
    while (hold != NULL && (hold->plan != plan || hold->graph.capture != capture))
        hold = hold->next;
    pthread_mutex_unlock(&plan->cache->lock);
    return hold != NULL;
}

asz_status asz_graph_hold(asz_fft_plan *plan, const asz_borrowed *borrowed) {
    if (is_held(plan, borrowed->capture))
        return ASZ_OK;
    asz_graph graph = {.capture = borrowed->capture};
    ASZ_TRY(asz_graph_watch_open(borrowed, &graph.watch));
    asz_hold *hold = malloc(sizeof *hold);
    if (hold == NULL) {
        asz_graph_watch_close(graph.watch);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to keep a plan for a graph");
    }
    asz_plan_cache *cache = plan->cache;
    pthread_mutex_lock(&cache->lock);
    plan->users++;
    asz_graphs_reap(cache, false);
    *hold = (asz_hold){cache->holds, plan, graph};
    cache->holds = hold;
    pthread_mutex_unlock(&cache->lock);
    return ASZ_OK;
}

static bool ends(const asz_graph *graph, bool whatever_its_state) {
    const bool ended = whatever_its_state || asz_graph_is_gone(graph->watch);
    if (ended)
        asz_graph_watch_close(graph->watch);
    return ended;
}

void asz_graphs_reap(asz_plan_cache *cache, bool all) {
    for (asz_hold **link = &cache->holds; *link != NULL;) {
        asz_hold *hold = *link;
        if (!ends(&hold->graph, all)) {
            link = &hold->next;
            continue;
        }
        *link = hold->next;
        asz_cache_drop_user(hold->plan);
        free(hold);
    }
    for (asz_block **link = &cache->captured; *link != NULL;) {
        asz_block *block = *link;
        if (!ends(&block->graph, all)) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        block->captured = false;
        asz_scratch_keep(cache, block);
    }
}
