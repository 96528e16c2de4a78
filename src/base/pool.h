/* The one parallel loop. Its threads start on first use, and again in a forked child. */
#ifndef ASZ_BASE_POOL_H
#define ASZ_BASE_POOL_H

#include <pthread.h>

#include "base/error.h"

typedef struct asz_pool asz_pool;

asz_status asz_pool_open(int threads, asz_pool **pool);
void asz_pool_close(asz_pool *pool);
int asz_pool_threads(const asz_pool *pool);

/* `worker` is below the loop's `workers`, and no two items of one loop run with the same value at once. */
typedef asz_status (*asz_loop_body)(void *shared, int64_t item, int worker);

/* Hands out the items in order to at most `workers` threads, the caller's among them. It stops at the first
 * failure or on an interrupt, and returns that with its message. While the pool is busy with another loop,
 * or if its threads cannot start, the caller does the work alone. */
asz_status asz_parallel_for(asz_pool *pool, int64_t items, int workers, asz_loop_body body, void *shared);

/* The same, but an interrupt does not stop it: for work that must not be left half done. */
asz_status asz_parallel_for_all(asz_pool *pool, int64_t items, int workers, asz_loop_body body, void *shared);

/* Safe in a signal handler. */
void asz_pool_interrupt(asz_pool *pool);

/* From now on the interrupts of that pool, which must outlive this one, count instead. */
void asz_pool_follow(asz_pool *pool, const asz_pool *leader);

/* Like an interrupt, but work ends with this failure, which must outlive the pool. */
void asz_pool_fail(asz_pool *pool, const asz_failure *failure);

/* For long work outside a loop or within one item. ASZ_INTERRUPTED after asz_pool_interrupt, at the word of
 * the thread's stopper, or in a helper whose loop has failed. `pool` may be null. */
asz_status asz_pool_check(const asz_pool *pool);

/* For the layers above. A thread that helps with a loop has the value of the loop's caller meanwhile. */
extern _Thread_local void *asz_thread_setting;

/* Starts a thread that takes no signals, which are the program's business. */
asz_status asz_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
