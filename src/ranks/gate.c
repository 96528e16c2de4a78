/* Where ranks meet, and how they agree on a failure. */
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sizes.h"
#include "ranks/state.h"

/* Each is chosen by its greatest value, so a least one is negated. */
typedef struct {
    int64_t blame; /* 0 if none has failed */
    int64_t minus_depth;
    int64_t purpose, minus_purpose;
    int64_t has_mail;
    int64_t values[ASZ_MOST_VOTES];
} ballot;

enum { BEGINNING = -1, ENDING = -2 };

void asz_ranks_pause(double since) {
    const double eager_seconds = 2e-3, longest_sleep = 2e-3, waited = asz_clock_seconds() - since;
    if (waited < eager_seconds)
        (void)sched_yield();
    else
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(waited / 64, longest_sleep))}, NULL);
}

/* MPI's own wait would keep a core busy for as long as another rank works. */
static asz_status count_votes(asz_ranks *self, ballot *votes) {
    asz_mpi_handle request = NULL;
    int error = self->mpi->vote(self->group, (int64_t *)votes, sizeof *votes / sizeof(int64_t), &request);
    const double start = asz_clock_seconds();
    for (bool done = false; error == 0 && (error = self->mpi->test(&request, &done)) == 0 && !done;) {
        asz_progress_hear(self);
        asz_ranks_pause(start);
    }
    return asz_mpi_check(self, error);
}

/* An interrupt may only be the answer to another rank's alarm, so it counts for less. */
static int64_t blame_for(const asz_ranks *self, asz_status status) {
    return (int64_t)(status == ASZ_INTERRUPTED ? 1 : 2) << 32 | (INT_MAX - self->own);
}

static void sign(const asz_ranks *self, asz_failure *failure) {
    if (self->own == 0 || failure->status == ASZ_INTERRUPTED || strncmp(failure->message, "rank ", 5) == 0)
        return;
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    asz_set_message("rank %d, on %s: %s", self->first_number, host, failure->message);
    memcpy(failure->message, asz_error_message(), sizeof failure->message);
}

static asz_status learn_failure(asz_ranks *self, const ballot *votes, const asz_failure *own) {
    const int culprit = INT_MAX - (int)(votes->blame & INT_MAX);
    if (culprit == self->own && own != NULL) {
        self->failure = *own;
        sign(self, &self->failure);
    }
    self->failed_depth = (int)-votes->minus_depth;
    return asz_mpi_check(self,
                         self->mpi->broadcast(self->group, &self->failure, sizeof self->failure, culprit));
}

static asz_status meet(asz_ranks *self, ballot *votes, const asz_failure *own) {
    votes->has_mail = asz_mail_was_posted(self);
    ASZ_TRY(count_votes(self, votes));
    self->has_mail = votes->has_mail;
    if (votes->blame != 0)
        return learn_failure(self, votes, own);
    return votes->purpose == -votes->minus_purpose
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_ARGUMENT, "the ranks are out of step: each must make the same calls, on "
                                            "the same files and with the same options");
}

/* A failure of the meeting itself lasts until all work has ended. */
static asz_status hold_meeting(asz_ranks *self, ballot *votes, const asz_failure *own) {
    if (self->failure.status == ASZ_OK && asz_failure_keep(&self->failure, meet(self, votes, own)) != ASZ_OK)
        self->failed_depth = 1;
    return asz_failure_raise(&self->failure);
}

asz_status asz_gate_pass(asz_ranks *ranks, int64_t purpose, int64_t *values, int count) {
    ballot votes = {.minus_depth = INT64_MIN, .purpose = purpose, .minus_purpose = -purpose};
    for (int i = 0; i < count; i++)
        votes.values[i] = values[i];
    const asz_status status = hold_meeting(ranks, &votes, NULL);
    for (int i = 0; i < count; i++)
        values[i] = votes.values[i];
    return status;
}

static bool wants_stop(void *user) {
    const asz_work_level *level = user;
    asz_ranks *self = level->ranks;
    asz_letter alarm = {0};
    self->alarmed |= asz_mail_take(self, ASZ_ALARM, &alarm) != ASZ_OK || alarm.data != NULL;
    free(alarm.data);
    asz_progress_hear(self);
    return self->alarmed || self->failure.status != ASZ_OK ||
           (level->outer != NULL && level->outer->wants_stop(level->outer->user));
}

/* It is a meeting too, so that no alarm reaches a rank that is still outside. */
void asz_ranks_begin(asz_ranks *ranks) {
    if (asz_ranks_count(ranks) == 1)
        return;
    (void)asz_gate_pass(ranks, BEGINNING, NULL, 0);
    if (++ranks->depth > ASZ_DEEPEST_WORK)
        return; /* the outer levels' stopper serves it */
    asz_work_level *level = &ranks->levels[ranks->depth - 1];
    *level = (asz_work_level){ranks, {wants_stop, level}};
    level->outer = asz_thread_set_stopper(&level->stopper);
}

static asz_status own_up(asz_ranks *self, const asz_failure *own) {
    for (int rank = 0; rank < self->count && !self->alarmed; rank++)
        if (rank != self->own)
            (void)asz_mail_post(self, ASZ_ALARM, rank, "", 1); /* without it, they learn at the gate */
    return hold_meeting(self, &(ballot){blame_for(self, own->status), -self->depth, INT64_MIN, INT64_MIN},
                        own);
}

static asz_status agree(asz_ranks *self, const asz_failure *own) {
    asz_failure agreed = {0};
    asz_failure_keep(&agreed,
                     own->status != ASZ_OK ? own_up(self, own) : asz_gate_pass(self, ENDING, NULL, 0));
    if (agreed.status == ASZ_OK || self->depth <= self->failed_depth) {
        self->failure.status = ASZ_OK;
        self->alarmed = false;
        if (self->has_mail)
            asz_failure_keep(&agreed, asz_mail_drop_all(self));
    }
    return asz_failure_raise(&agreed);
}

asz_status asz_ranks_end(asz_ranks *ranks, asz_status status, const char *message) {
    if (status != ASZ_OK)
        asz_set_message("%s", message != NULL ? message : "");
    if (asz_ranks_count(ranks) == 1)
        return status;
    if (ranks->depth == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "asz_ranks_end has no asz_ranks_begin");
    asz_failure own = {0};
    asz_failure_keep(&own, status);
    status = agree(ranks, &own);
    if (ranks->depth <= ASZ_DEEPEST_WORK)
        asz_thread_set_stopper(ranks->levels[ranks->depth - 1].outer);
    asz_progress_end(ranks);
    ranks->depth--;
    return status;
}
