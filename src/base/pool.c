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

typedef struct {
    const asz_pool *pool;
    asz_loop_body body;
    void *shared, *setting;
    int64_t items;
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
    int seats, seats_taken, working;
    bool closing;
    int started;
    pthread_t threads[];
} crew;

_Thread_local void *asz_thread_setting;

struct asz_pool {
    int threads;
    atomic_bool interrupted;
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
        asz_status status = asz_pool_check(work->pool);
        if (status == ASZ_OK)
            status = work->body(work->shared, item, worker);
        note_status(work, status);
    }
}

static void *serve(void *argument) {
    crew *team = argument;
    pthread_mutex_lock(&team->lock);
    while (!team->closing) {
        if (team->seats_taken >= team->seats) {
            pthread_cond_wait(&team->work_posted, &team->lock);
            continue;
        }
        loop *work = team->current;
        asz_thread_setting = work->setting;
        const int worker = ++team->seats_taken;
        team->working++;
        pthread_mutex_unlock(&team->lock);
        own.helping = work;
        run_items(work, worker);
        pthread_mutex_lock(&team->lock);
        team->seats = 0;
        if (--team->working == 0)
            pthread_cond_signal(&team->work_done);
    }
    pthread_mutex_unlock(&team->lock);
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

static bool post(crew *team, loop *work, int helpers) {
    pthread_mutex_lock(&team->lock);
    const bool idle = team->current == NULL;
    if (idle) {
        while (team->started < helpers &&
               asz_thread_start(&team->threads[team->started], serve, team) == ASZ_OK)
            team->started++;
        team->current = work;
        team->seats = helpers;
        team->seats_taken = 0;
        pthread_cond_broadcast(&team->work_posted);
    }
    pthread_mutex_unlock(&team->lock);
    return idle;
}

/* Only the caller may ask its stopper, so it goes on asking while the helpers finish their items. */
static void withdraw(crew *team, loop *work) {
    pthread_mutex_lock(&team->lock);
    team->seats = 0;
    while (team->working > 0) {
        const struct timespec until = asz_clock_after(STOPPER_PERIOD);
        if (pthread_cond_clockwait(&team->work_done, &team->lock, CLOCK_MONOTONIC, &until) == 0)
            continue;
        pthread_mutex_unlock(&team->lock);
        note_status(work, asz_pool_check(NULL));
        pthread_mutex_lock(&team->lock);
    }
    team->current = NULL;
    pthread_mutex_unlock(&team->lock);
}

asz_status asz_parallel_for(asz_pool *pool, int64_t items, int workers, asz_loop_body body, void *shared) {
    loop work = {.pool = pool, .body = body, .shared = shared, .setting = asz_thread_setting, .items = items};
    const int helpers = (int)asz_min(items, asz_min(workers, pool->threads)) - 1;
    crew *team = helpers > 0 ? crew_of_this_process(pool) : NULL;
    const bool posted = team != NULL && post(team, &work, helpers);
    run_items(&work, 0);
    if (posted)
        withdraw(team, &work);
    return asz_failure_raise(&work.failure);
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

void asz_pool_interrupt(asz_pool *pool) {
    atomic_store(&pool->interrupted, true);
}

asz_status asz_pool_check(const asz_pool *pool) {
    const bool interrupted = (pool != NULL && atomic_load(&pool->interrupted)) || thread_is_stopped();
    return interrupted ? ASZ_FAIL(ASZ_INTERRUPTED, "interrupted") : ASZ_OK;
}
