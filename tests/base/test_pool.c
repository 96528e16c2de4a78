#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "base/sizes.h"
#include "support/child.h"
#include "support/gpu.h"
#include "support/random.h"

#include <cmocka.h>

enum { THREADS = 4, MOST_ITEMS = 500 };

static asz_pool *pool;

static int open_pool(void **state) {
    (void)state;
    return asz_pool_open(THREADS, &pool) != ASZ_OK;
}

static int close_pool(void **state) {
    (void)state;
    asz_pool_close(pool);
    return 0;
}

typedef struct {
    int workers;
    int visits[MOST_ITEMS];
    atomic_bool busy[THREADS];
} tally;

static asz_status visit(void *shared, int64_t item, int worker) {
    tally *counts = shared;
    if (worker < 0 || worker >= asz_min(counts->workers, THREADS) ||
        atomic_exchange(&counts->busy[worker], true))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "worker %d is out of range or in use", worker);
    counts->visits[item]++;
    counts->busy[worker] = false;
    return ASZ_OK;
}

static asz_status run_random_loops(uint64_t seed, int loops) {
    for (int i = 0; i < loops; i++) {
        const int64_t items = random_between(&seed, 0, i % 2 == 0 ? MOST_ITEMS : 6);
        tally counts = {.workers = (int)random_between(&seed, 1, THREADS + 2)};
        ASZ_TRY(asz_parallel_for(pool, items, counts.workers, visit, &counts));
        for (int item = 0; item < MOST_ITEMS; item++)
            if (counts.visits[item] != (item < items))
                return ASZ_FAIL(ASZ_BAD_ARGUMENT, "item %d had %d visits", item, counts.visits[item]);
    }
    return ASZ_OK;
}

static void visits_every_item_once(void **state) {
    (void)state;
    asz_assert_ok(run_random_loops(1, 1000));
}

/* Returns only when THREADS threads are in it at once. */
static asz_status meet(void *shared, int64_t item, int worker) {
    (void)item, (void)worker;
    atomic_int *arrived = shared;
    ++*arrived;
    for (const time_t deadline = time(NULL) + 30; *arrived < THREADS; sched_yield())
        if (time(NULL) > deadline)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "only %d threads came", *arrived);
    return ASZ_OK;
}

static void run_on_all_threads(asz_loop_body body, asz_status status, const char *words) {
    atomic_int arrived = 0;
    asz_assert_fails(asz_parallel_for(pool, THREADS, THREADS, body, &arrived), status, words);
}

static asz_status fail_on_another_thread(void *shared, int64_t item, int worker) {
    ASZ_TRY(meet(shared, item, worker));
    return worker == 2 ? ASZ_FAIL(ASZ_IO_ERROR, "worker %d broke", worker) : ASZ_OK;
}

static void brings_a_workers_failure_to_the_caller(void **state) {
    (void)state;
    run_on_all_threads(fail_on_another_thread, ASZ_IO_ERROR, "worker 2 broke");
    run_on_all_threads(meet, ASZ_OK, "");
}

static asz_status fail_at_item_10(void *shared, int64_t item, int worker) {
    (void)shared, (void)worker;
    return item == 10 ? ASZ_FAIL(ASZ_BAD_INPUT, "item 10") : ASZ_OK;
}

static asz_status interrupt_at_item_10(void *shared, int64_t item, int worker) {
    (void)shared, (void)worker;
    if (item == 10)
        asz_pool_interrupt(pool);
    return ASZ_OK;
}

static void run_endless_loops(void) {
    asz_assert_fails(asz_parallel_for(pool, INT64_MAX / 2, THREADS, fail_at_item_10, NULL), ASZ_BAD_INPUT,
                     "item 10");
    asz_assert_ok(asz_pool_check(pool));
    asz_assert_fails(asz_parallel_for(pool, INT64_MAX / 2, THREADS, interrupt_at_item_10, NULL),
                     ASZ_INTERRUPTED, "interrupted");
    tally counts = {.workers = THREADS};
    asz_assert_fails(asz_parallel_for(pool, 1, THREADS, visit, &counts), ASZ_INTERRUPTED, "interrupted");
    assert_int_equal(counts.visits[0], 0);
    asz_pool_close(pool);
}

static void stops_at_a_failure_or_an_interrupt(void **state) {
    (void)state;
    asz_test_in_child(run_endless_loops);
}

static asz_status check_signal_mask(void *shared, int64_t item, int worker) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    ASZ_TRY(meet(shared, item, worker));
    return sigismember(&blocked, SIGINT) == (worker != 0) ? ASZ_OK
                                                          : ASZ_FAIL(ASZ_BAD_ARGUMENT, "worker %d", worker);
}

static void leaves_signals_to_the_callers_thread(void **state) {
    (void)state;
    run_on_all_threads(check_signal_mask, ASZ_OK, "");
}

static asz_status run_loops_of_its_own(void *shared, int64_t item, int worker) {
    ASZ_TRY(meet(shared, item, worker));
    return run_random_loops((uint64_t)item, 200);
}

static void serves_callers_on_several_threads_and_nested_loops(void **state) {
    (void)state;
    asz_pool *callers = NULL;
    atomic_int arrived = 0;
    asz_assert_ok(asz_pool_open(THREADS, &callers));
    asz_assert_ok(asz_parallel_for(callers, THREADS, THREADS, run_loops_of_its_own, &arrived));
    asz_pool_close(callers);
    run_on_all_threads(run_loops_of_its_own, ASZ_OK, "");
}

static void use_all_threads_and_close(void) {
    run_on_all_threads(meet, ASZ_OK, "");
    asz_pool_close(pool);
    _Exit(0); /* the parent's abandoned crew is a leak here, by design */
}

static void close_and_leave(void) {
    asz_pool_close(pool);
    _Exit(0);
}

static void starts_again_in_a_forked_child(void **state) {
    (void)state;
    run_on_all_threads(meet, ASZ_OK, "");
    asz_test_in_child(close_and_leave);
    if (!ASZ_TEST_UNDER_TSAN) /* which cannot start threads in the child of a threaded process */
        asz_test_in_child(use_all_threads_and_close);
    run_on_all_threads(meet, ASZ_OK, "");
}

static bool stop_if_all_have_begun(void *begun) {
    return atomic_load((atomic_int *)begun) == THREADS;
}

/* The caller's own item ends, so it can hear its stopper only while it waits for the helpers. */
static asz_status work_until_stopped(void *shared, int64_t item, int worker) {
    (void)item;
    atomic_int *begun = shared;
    atomic_fetch_add(begun, 1);
    while (worker != 0 || atomic_load(begun) < THREADS) {
        ASZ_TRY(asz_pool_check(pool));
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return ASZ_OK;
}

static void a_stopper_ends_one_call_and_spares_the_pool(void **state) {
    (void)state;
    atomic_int begun = 0;
    const asz_stopper stopper = {stop_if_all_have_begun, &begun};
    assert_null(asz_thread_set_stopper(&stopper));
    assert_int_equal(asz_parallel_for(pool, THREADS, THREADS, work_until_stopped, &begun), ASZ_INTERRUPTED);
    assert_int_equal(asz_pool_check(pool), ASZ_INTERRUPTED);
    assert_ptr_equal(asz_thread_set_stopper(NULL), &stopper);
    run_on_all_threads(meet, ASZ_OK, "");
}

#define POOL_TEST(function) cmocka_unit_test_setup_teardown(function, open_pool, close_pool)

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(visits_every_item_once),
        POOL_TEST(brings_a_workers_failure_to_the_caller),
        POOL_TEST(stops_at_a_failure_or_an_interrupt),
        POOL_TEST(a_stopper_ends_one_call_and_spares_the_pool),
        POOL_TEST(leaves_signals_to_the_callers_thread),
        POOL_TEST(serves_callers_on_several_threads_and_nested_loops),
        POOL_TEST(starts_again_in_a_forked_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
