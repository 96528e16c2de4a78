/* A context's plans and spare scratch memory. Its lock is held only to move them between lists. What is
 * dropped is first doomed, and then destroyed by a sweep, which waits for queued work. */
#ifndef ASZ_FFT_CACHE_H
#define ASZ_FFT_CACHE_H

#include <pthread.h>

#include "fft/plan.h"
#include "gpu/borrowed.h"

/* A graph that may replay some work of ours. */
typedef struct {
    uint64_t capture;
    asz_graph_watch *watch;
} asz_graph;

/* Scratch memory. */
typedef struct asz_block {
    struct asz_block *next;
    asz_memory memory;
    /* Set in a kit: an executor's own equipment, which is idle and counts as `memory.bytes` on the host. */
    void (*destroy)(struct asz_block *self);
    bool on_device;
    int64_t last_use;
    asz_mark mark; /* after the last work that used it */
    bool captured; /* then it belongs to this stream of this graph: */
    uint64_t stream;
    asz_graph graph;
} asz_block;

/* A graph's use of a plan. */
typedef struct asz_hold {
    struct asz_hold *next;
    asz_fft_plan *plan;
    asz_graph graph;
} asz_hold;

enum { ASZ_BUCKETS = 512 };

struct asz_cache_of_plans {
    asz_attachment attachment;
    asz_plan_cache *next; /* in the process */
    asz_context *context;
    asz_gpu *gpu;
    asz_budgets scratch; /* without limits, since each plan has kept to its own */

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t plan_opened;
    asz_fft_cache_stats stats;
    int64_t clock;
    asz_fft_plan *buckets[ASZ_BUCKETS], *newest, *oldest;
    asz_fft_plan *evicted; /* but still in use */
    asz_block *spare, *captured;
    asz_hold *holds;
    asz_fft_plan *doomed_plans;
    asz_block *doomed_blocks;
    int64_t doomed;
};

/* cache_life.c */

/* Makes it on first use. */
asz_status asz_plan_cache_of(asz_context *context, asz_plan_cache **cache);

/* Drops the spare memory, and all plans or only those that nobody is using. False if there was nothing. */
bool asz_cache_empty(asz_plan_cache *cache, bool only_idle);

/* Destroys what is doomed, unless a capture refuses the wait. */
void asz_cache_sweep(asz_plan_cache *cache);

/* cache.c */

/* Finds or opens the plan, and counts the caller among its users. */
asz_status asz_cache_get(asz_plan_cache *cache, const asz_request *request, asz_planning planning,
                         asz_fft_plan **plan);

/* Sweeps too, though seldom during a capture. */
void asz_cache_release(asz_fft_plan *plan, bool capturing);

/* Takes a plan that is in use out of the cache. */
void asz_cache_forget(asz_fft_plan *plan);

/* These need the lock. */
void asz_cache_drop_plan(asz_fft_plan *plan);
void asz_cache_drop_user(asz_fft_plan *plan);
void asz_cache_trim(asz_plan_cache *cache);

/* scratch.c. `borrowed` is null on the host. Nothing here waits. */

asz_status asz_scratch_take(asz_plan_cache *cache, const asz_borrowed *borrowed, int64_t bytes,
                            asz_block **block);
void asz_scratch_give_back(asz_plan_cache *cache, const asz_borrowed *borrowed, asz_block *block);
void asz_block_destroy(asz_plan_cache *cache, asz_block *block);

/* A spare kit of the kind that has this function, or null. It goes back as scratch does. */
asz_block *asz_scratch_take_kit(asz_plan_cache *cache, void (*destroy)(asz_block *self));

/* These need the lock. */
void asz_scratch_keep(asz_plan_cache *cache, asz_block *block);
void asz_scratch_drop(asz_plan_cache *cache, asz_block **link);
asz_block **asz_scratch_oldest(asz_plan_cache *cache);

/* graphs.c */

/* Keeps the plan for as long as the graph that the stream is capturing may run. */
asz_status asz_graph_hold(asz_fft_plan *plan, const asz_borrowed *borrowed);

/* With the lock: takes back what graphs held, from those that are gone or from all. */
void asz_graphs_reap(asz_plan_cache *cache, bool all);

#endif
