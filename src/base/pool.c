#include "base/pool.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"

#define STOPPER_PERIOD 0.05 /* seconds */

/* About what it costs to sleep and be woken. Loops often follow each other sooner than that. */
#define SPIN_SECONDS 60e-6

/* A crew's attendance holds three counts: seats still free, seats taken, and helpers still working. */
#define FREE_SEAT UINT64_C(1)
#define TAKEN_SEAT (UINT64_C(1) << 21)
#define WORKING (UINT64_C(1) << 42)

typedef struct {
    const asz_pool *pool;
    asz_loop_body body;
    void *shared, *setting;
    int64_t items;
    bool must_finish;
    _Atomic int64_t next_item;
    atomic_bool failed;
    asz_failure failure;
} loop;

/* The threads of one process. A forked child abandons its parent's crew, whose lock may be held for ever. */
typedef struct {
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    loop *current;
    _Atomic uint64_t attendance; /* changed without the lock, which spinning helpers would all want at once */
    bool closing;
    int started, sleeping;
    pthread_t threads[];
} crew;

_Thread_local void *asz_thread_setting;

struct asz_pool {
    int threads;
    atomic_bool interrupted;
    const asz_pool *leader;
    const asz_failure *_Atomic failure;
    crew *_Atomic crew;
};

/* What ends this thread's work, besides its pool's interrupt. */
static _Thread_local struct {
    const asz_stopper *stopper;
    double next_question; /* 0 until the first check, so that short calls ask nothing */
    bool stopped;
    const loop *helping;
} own;

const asz_stopper *asz_thread_set_stopper(const asz_stopper *stopper) {
    const asz_stopper *before = own.stopper;
    own.stopper = stopper;
    if (before == NULL || stopper == NULL) /* or one that is wrapped again and again would never be asked */
        own.next_question = 0;
    own.stopped = false;
    return before;
}

static bool thread_is_stopped(void) {
    if (own.helping != NULL)
        return atomic_load(&own.helping->failed);
    if (own.stopper == NULL || own.stopped)
        return own.stopped;
    const double now = asz_clock_seconds();
    if (now < own.next_question)
        return false;
    own.stopped = own.next_question != 0 && own.stopper->wants_stop(own.stopper->user);
    own.next_question = now + STOPPER_PERIOD;
    return own.stopped;
}

asz_status asz_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0 ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "cannot start a thread: %s", strerror(error));
}

static void note_status(loop *work, asz_status status) {
    if (status != ASZ_OK && !atomic_exchange(&work->failed, true))
        asz_failure_keep(&work->failure, status);
}

static void run_items(loop *work, int worker) {
    while (!atomic_load(&work->failed)) {
        const int64_t item = atomic_fetch_add(&work->next_item, 1);
        if (item >= work->items)
            return;
        asz_status status = work->must_finish ? ASZ_OK : asz_pool_check(work->pool);
        if (status == ASZ_OK)
            status = work->body(work->shared, item, worker);
        note_status(work, status);
    }
}

static bool has_free_seat(uint64_t attendance) {
    return attendance % TAKEN_SEAT > 0;
}

static bool is_done(uint64_t attendance) {
    return attendance < WORKING;
}

static bool spin_until(crew *team, bool (*holds)(uint64_t attendance)) {
    const double end = asz_clock_seconds() + SPIN_SECONDS;
    while (!holds(atomic_load(&team->attendance)))
        if (asz_clock_seconds() > end)
            return false;
    return true;
}

/* False once the pool is closing. */
static bool await_seat(crew *team) {
    if (spin_until(team, has_free_seat))
        return true;
    pthread_mutex_lock(&team->lock);
    team->sleeping++;
    while (!team->closing && !has_free_seat(atomic_load(&team->attendance)))
        pthread_cond_wait(&team->work_posted, &team->lock);
    team->sleeping--;
    const bool open = !team->closing;
    pthread_mutex_unlock(&team->lock);
    return open;
}

/* The worker's number, or 0 if others were quicker. */
static int take_seat(crew *team) {
    uint64_t before = atomic_load(&team->attendance);
    while (has_free_seat(before))
        if (atomic_compare_exchange_weak(&team->attendance, &before,
                                         before - FREE_SEAT + TAKEN_SEAT + WORKING))
            return (int)(before % WORKING / TAKEN_SEAT) + 1;
    return 0;
}

static void remove_free_seats(crew *team) {
    atomic_fetch_and(&team->attendance, ~(TAKEN_SEAT - 1));
}

static void *serve(void *argument) {
    crew *team = argument;
    while (await_seat(team)) {
        const int worker = take_seat(team);
        if (worker == 0)
            continue;
        loop *work = team->current;
        asz_thread_setting = work->setting;
        own.helping = work;
        run_items(work, worker);
        remove_free_seats(team);
        if (is_done(atomic_fetch_sub(&team->attendance, WORKING) - WORKING)) {
            pthread_mutex_lock(&team->lock);
            pthread_cond_signal(&team->work_done);
            pthread_mutex_unlock(&team->lock);
        }
    }
    return NULL;
}

/* Null if there is no memory for one. */
static crew *crew_of_this_process(asz_pool *pool) {
    crew *found = atomic_load(&pool->crew);
    if (found != NULL && found->process == getpid())
        return found;
    crew *fresh = malloc(sizeof *fresh + (size_t)pool->threads * sizeof(pthread_t));
    if (fresh == NULL)
        return NULL;
    *fresh = (crew){.process = getpid(),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .work_posted = PTHREAD_COND_INITIALIZER,
                    .work_done = PTHREAD_COND_INITIALIZER};
    if (atomic_compare_exchange_strong(&pool->crew, &found, fresh))
        return fresh;
    free(fresh);
    return found;
}

static void wake(crew *team, int sleepers) {
    if (2 * sleepers > team->sleeping)
        pthread_cond_broadcast(&team->work_posted);
    else
        for (int i = 0; i < sleepers; i++)
            pthread_cond_signal(&team->work_posted);
}

static bool post(crew *team, loop *work, int helpers) {
    pthread_mutex_lock(&team->lock);
    const bool idle = team->current == NULL;
    if (idle) {
        while (team->started < helpers &&
               asz_thread_start(&team->threads[team->started], serve, team) == ASZ_OK)
            team->started++;
        team->current = work;
        atomic_store(&team->attendance, (uint64_t)asz_min(helpers, team->started) * FREE_SEAT);
        wake(team, helpers - (team->started - team->sleeping));
    }
    pthread_mutex_unlock(&team->lock);
    return idle;
}

/* Only the caller may ask its stopper, so it goes on asking while the helpers finish their items. */
static void withdraw(crew *team, loop *work) {
    remove_free_seats(team);
    spin_until(team, is_done);
    pthread_mutex_lock(&team->lock);
    while (!is_done(atomic_load(&team->attendance))) {
        const struct timespec until = asz_clock_after(STOPPER_PERIOD);
        if (pthread_cond_clockwait(&team->work_done, &team->lock, CLOCK_MONOTONIC, &until) == 0 ||
            work->must_finish)
            continue;
        pthread_mutex_unlock(&team->lock);
        note_status(work, asz_pool_check(NULL));
        pthread_mutex_lock(&team->lock);
    }
    team->current = NULL;
    pthread_mutex_unlock(&team->lock);
}

static asz_status run_loop(asz_pool *pool, int workers, loop *work) {
    const int helpers = (int)asz_min(work->items, asz_min(workers, pool->threads)) - 1;
    crew *team = helpers > 0 ? crew_of_this_process(pool) : NULL;
    const bool posted = team != NULL && post(team, work, helpers);
    run_items(work, 0);
    if (posted)
        withdraw(team, work);
    return asz_failure_raise(&work->failure);
}

asz_status asz_parallel_for(asz_pool *pool, int64_t items, int workers, asz_loop_body body, void *shared) {
    return run_loop(pool, workers, &(loop){pool, body, shared, asz_thread_setting, items});
}

asz_status asz_parallel_for_all(asz_pool *pool, int64_t items, int workers, asz_loop_body body,
                                void *shared) {
    return run_loop(pool, workers,
                    &(loop){pool, body, shared, asz_thread_setting, items, .must_finish = true});
}

asz_status asz_pool_open(int threads, asz_pool **pool) {
    *pool = calloc(1, sizeof **pool);
    if (*pool == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the thread pool");
    (*pool)->threads = threads;
    return ASZ_OK;
}

void asz_pool_close(asz_pool *pool) {
    if (pool == NULL)
        return;
    crew *team = atomic_load(&pool->crew);
    if (team != NULL && team->process == getpid()) {
        pthread_mutex_lock(&team->lock);
        team->closing = true;
        pthread_cond_broadcast(&team->work_posted);
        pthread_mutex_unlock(&team->lock);
        for (int i = 0; i < team->started; i++)
            pthread_join(team->threads[i], NULL);
    }
    free(team);
    free(pool);
}

int asz_pool_threads(const asz_pool *pool) {
    return pool->threads;
}

void asz_pool_follow(asz_pool *pool, const asz_pool *leader) {
    pool->leader = leader;
}

void asz_pool_interrupt(asz_pool *pool) {
    atomic_store(&pool->interrupted, true);
}

void asz_pool_fail(asz_pool *pool, const asz_failure *failure) {
    atomic_store(&pool->failure, failure);
}

asz_status asz_pool_check(const asz_pool *pool) {
    if (pool != NULL && atomic_load(&pool->failure) != NULL)
        return asz_failure_raise(pool->failure);
    if (pool != NULL && pool->leader != NULL)
        pool = pool->leader;
    const bool interrupted = (pool != NULL && atomic_load(&pool->interrupted)) || thread_is_stopped();
    return interrupted ? ASZ_FAIL(ASZ_INTERRUPTED, "interrupted") : ASZ_OK;
}
