#include "soup/job/relay.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/sizes.h"

#define STRETCH_SECONDS 0.25
#define SECONDS_BETWEEN_CHECKS 0.02

/* A thread's runs grow while they take less than this, so that the locks cost little. */
#define SHORT_RUN_SECONDS 1e-3
enum { LONGEST_RUN = 64 };

typedef struct {
    asz_census census;
    int64_t items;
    int runs_in_hand;
} stretch;

struct asz_life_relay {
    asz_life_crew *crew;
    const asz_pool *pool;
    asz_life_feed feed;
    int64_t batch;
    pthread_t thread;
    atomic_bool stopping;

    pthread_mutex_t feed_lock; /* is taken before the other, and held while the feed waits for input */
    pthread_mutex_t lock;      /* of all that follows */
    pthread_cond_t changed;
    stretch stretches[2];
    stretch *open; /* new runs join it, while the caller waits for the other */
    int64_t next_item;
    bool exhausted, finished;
    asz_failure failure;
};

/* With the lock. */
static asz_status wait_a_moment(asz_life_relay *self) {
    const struct timespec until = asz_clock_after(SECONDS_BETWEEN_CHECKS);
    (void)pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&self->lock);
    const asz_status status = asz_pool_check(self->pool);
    pthread_mutex_lock(&self->lock);
    return status;
}

static int64_t room(const asz_life_relay *self) {
    return self->batch - self->open->items;
}

static asz_status propose(asz_life_relay *self, int64_t wanted, asz_life_run *run) {
    asz_status status = ASZ_OK;
    pthread_mutex_lock(&self->lock);
    while (status == ASZ_OK && !self->exhausted && room(self) == 0)
        status = wait_a_moment(self);
    run->first = self->next_item;
    run->count = self->exhausted ? 0 : asz_min(wanted, room(self));
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* `home` is null if nothing was taken. */
static asz_status take(asz_life_relay *self, int64_t wanted, asz_life_run *run, stretch **home) {
    pthread_mutex_lock(&self->feed_lock);
    asz_status status = propose(self, wanted, run);
    if (status == ASZ_OK && run->count > 0)
        status = self->feed.take(self->feed.shared, run);
    pthread_mutex_lock(&self->lock);
    *home = NULL;
    if (status == ASZ_OK && run->count > 0) {
        *home = self->open;
        self->next_item += run->count;
        self->open->items += run->count;
        self->open->runs_in_hand++;
    } else {
        self->exhausted = true;
    }
    if (room(self) == 0)
        pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_mutex_unlock(&self->feed_lock);
    return status;
}

/* A run that fails stays in hand, so its stretch is never given out. */
static asz_status hand_in(asz_life_relay *self, asz_life_worker *worker, stretch *home) {
    pthread_mutex_lock(&self->lock);
    const asz_status status = asz_tally_drain(asz_life_worker_tally(worker), &home->census);
    if (status == ASZ_OK && --home->runs_in_hand == 0 && home != self->open)
        pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static asz_status do_runs(asz_life_relay *self, asz_life_worker *worker, asz_life_run *run) {
    for (int64_t wanted = 1;;) {
        stretch *home = NULL;
        ASZ_TRY(asz_pool_check(self->pool));
        ASZ_TRY(take(self, wanted, run, &home));
        if (home == NULL)
            return ASZ_OK;
        const double start = asz_clock_seconds();
        ASZ_TRY(self->feed.work(self->feed.shared, run, worker));
        const bool was_short = asz_clock_seconds() - start < SHORT_RUN_SECONDS;
        wanted = asz_clamp(was_short ? 2 * wanted : wanted / 2, 1, LONGEST_RUN);
        ASZ_TRY(hand_in(self, worker, home));
    }
}

static asz_status keep_busy(void *relay, int64_t thread, asz_life_worker *worker) {
    (void)thread;
    asz_life_relay *self = relay;
    asz_life_run run = {0};
    const asz_status status = do_runs(self, worker, &run);
    asz_pattern_free(&run.pattern);
    if (status != ASZ_OK) { /* the loop would tell only its helpers */
        pthread_mutex_lock(&self->lock);
        if (status != ASZ_INTERRUPTED) /* another thread's failure may be the cause, and the loop has that */
            asz_failure_keep(&self->failure, status);
        pthread_mutex_unlock(&self->lock);
        atomic_store(&self->stopping, true);
    }
    return status;
}

static bool is_stopping(void *relay) {
    return atomic_load(&((asz_life_relay *)relay)->stopping);
}

static void *lead_crew(void *relay) {
    asz_life_relay *self = relay;
    const asz_stopper stopper = {is_stopping, self};
    asz_thread_set_stopper(&stopper);
    const asz_status status =
        asz_life_crew_run(self->crew, asz_life_crew_size(self->crew), keep_busy, self, NULL);
    asz_thread_set_stopper(NULL);
    pthread_mutex_lock(&self->lock);
    asz_failure_keep(&self->failure, status);
    self->finished = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

asz_status asz_life_relay_start(asz_life_crew *crew, const asz_pool *pool, asz_life_feed feed, int64_t first,
                                int64_t batch, asz_life_relay **relay) {
    *relay = NULL;
    asz_life_relay *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a search");
    *self = (asz_life_relay){.crew = crew,
                             .pool = pool,
                             .feed = feed,
                             .batch = batch > 0 ? batch : ASZ_TOO_LARGE,
                             .feed_lock = PTHREAD_MUTEX_INITIALIZER,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER,
                             .open = self->stretches,
                             .next_item = first};
    const asz_status status = asz_thread_start(&self->thread, lead_crew, self);
    if (status == ASZ_OK)
        *relay = self;
    else
        free(self);
    return status;
}

/* With the lock. */
static asz_status collect(asz_life_relay *self, asz_census *census, int64_t *reached, bool *ended) {
    const double end = asz_clock_seconds() + STRETCH_SECONDS;
    while (!self->finished && room(self) > 0 && asz_clock_seconds() < end)
        ASZ_TRY(wait_a_moment(self));
    stretch *closed = self->open;
    const int64_t cut = self->next_item;
    self->open = &self->stretches[closed == self->stretches];
    pthread_cond_broadcast(&self->changed);
    while (!self->finished && closed->runs_in_hand > 0)
        ASZ_TRY(wait_a_moment(self));
    if (closed->runs_in_hand > 0 || closed->items == 0)
        ASZ_TRY(asz_failure_raise(&self->failure));
    asz_census_free(census);
    *census = closed->census;
    *closed = (stretch){0};
    *reached = cut;
    *ended = self->finished && self->failure.status == ASZ_OK && cut == self->next_item;
    return ASZ_OK;
}

asz_status asz_life_relay_next(asz_life_relay *relay, asz_census *census, int64_t *reached, bool *ended) {
    pthread_mutex_lock(&relay->lock);
    const asz_status status = collect(relay, census, reached, ended);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

void asz_life_relay_stop(asz_life_relay *relay) {
    if (relay == NULL)
        return;
    atomic_store(&relay->stopping, true);
    pthread_join(relay->thread, NULL);
    for (int i = 0; i < ASZ_COUNT_OF(relay->stretches); i++)
        asz_census_free(&relay->stretches[i].census);
    free(relay);
}
