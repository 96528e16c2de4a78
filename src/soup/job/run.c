/* A search with its files. The saved state moves on from a haul only when that is written and handed over, so
 * a kill at any moment can make a resumed search repeat those steps, but never miss one. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/observer.h"
#include "soup/job/search.h"
#include "soup/job/shelf.h"
#include "soup/team/dealer.h"
#include "soup/team/hand.h"

#define DEFAULT_SAVE_SECONDS 60.0

typedef struct {
    asz_life_search search;
    asz_life_shelf shelf;
    asz_observer warnings;
    double save_seconds;
    bool saved;
    int64_t hauls;
} runner;

static asz_status resume(runner *self, const asz_soup_search *request) {
    asz_life_state *state = &self->search.net.state;
    if (self->shelf.state == NULL)
        ASZ_TRY(asz_life_shelf_find_state(&self->shelf, request));
    ASZ_TRY(asz_life_shelf_claim(&self->shelf, state));
    self->saved = access(self->shelf.state, F_OK) == 0;
    if (self->saved)
        return asz_life_shelf_read(self->shelf.state, request, state);
    if (request->seed == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "there is no saved search to resume, and no seed to start from");
    asz_warn(&self->warnings, "there is no %s to resume, so the search starts from its first soup",
             self->shelf.state);
    return ASZ_OK;
}

static asz_status start_afresh(runner *self) {
    ASZ_TRY(asz_life_shelf_claim(&self->shelf, &self->search.net.state));
    if (access(self->shelf.state, F_OK) == 0)
        return ASZ_FAIL(
            ASZ_BAD_ARGUMENT,
            "%s is left from an unfinished search; go on with --resume, or remove it to start again",
            self->shelf.state);
    return ASZ_OK;
}

static asz_status prepare(runner *self, const asz_soup_search *request, const asz_soup_job *job) {
    asz_life_state *state = &self->search.net.state;
    if (job->hauls < ASZ_SOUP_ENDLESS || !(job->save_seconds >= 0))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the hauls and the seconds between saves cannot be negative");
    self->save_seconds = job->save_seconds > 0 ? job->save_seconds : DEFAULT_SAVE_SECONDS;
    ASZ_TRY(asz_life_search_define(&self->search, request));
    ASZ_TRY(asz_life_shelf_open(&self->shelf, job));
    ASZ_TRY(job->resume ? resume(self, request) : start_afresh(self));
    if (state->hands_over && !job->hands_over)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s is from a search that hands over each haul; give --on-haul again, or '--on-haul "
                        "true' for none",
                        self->shelf.state);
    state->hands_over = job->hands_over;
    if (job->hauls != 0)
        state->hauls_wanted = job->hauls == ASZ_SOUP_ENDLESS ? 0 : job->hauls;
    if (state->hauls_wanted != 0 && state->hauls_wanted <= state->hauls_done)
        state->hauls_wanted = state->hauls_done + 1;
    if (self->shelf.file != NULL && state->hauls_wanted != state->hauls_done + 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s can hold only one haul; name a folder for several",
                        self->shelf.file);
    return asz_life_shelf_check_file(&self->shelf, state);
}

/* To stop at a failure would lose what a later save may keep. */
static void try_to_save(runner *self) {
    if (asz_life_shelf_save_state(&self->shelf, &self->search.net.state) == ASZ_OK)
        self->saved = true;
    else
        asz_warn(&self->warnings, "the search was not saved: %s", asz_error_message());
}

static asz_status fill(runner *self) {
    double due = asz_clock_seconds() + self->save_seconds;
    while (!asz_life_search_is_full(&self->search)) {
        ASZ_TRY(asz_life_search_advance(&self->search));
        if (asz_clock_seconds() < due)
            continue;
        try_to_save(self);
        due = asz_clock_seconds() + self->save_seconds;
    }
    return ASZ_OK;
}

static asz_status deliver(runner *self) {
    const asz_life_net *net = &self->search.net;
    asz_haul *haul = NULL;
    char *path = NULL;
    try_to_save(self);
    ASZ_TRY(asz_life_net_haul(net, ASZ_OK, &haul));
    asz_status status = asz_life_shelf_save_haul(&self->shelf, haul, &path);
    if (status == ASZ_OK) {
        (void)unlink(self->shelf.unfinished);
        self->hauls++;
        if (net->observer.haul != NULL && !net->observer.haul(net->observer.user, path, haul))
            status = ASZ_FAIL(ASZ_INTERRUPTED, "interrupted");
    }
    asz_haul_close(haul);
    free(path);
    return status;
}

static asz_status make_hauls(runner *self) {
    const asz_life_state *state = &self->search.net.state;
    for (;;) {
        ASZ_TRY(fill(self));
        ASZ_TRY(deliver(self));
        if (state->hauls_done + 1 == state->hauls_wanted)
            break;
        asz_life_search_next_haul(&self->search);
        try_to_save(self);
    }
    (void)unlink(self->shelf.state);
    return ASZ_OK;
}

static void keep_what_was_finished(runner *self, asz_soup_summary *summary) {
    const asz_life_net *net = &self->search.net;
    const bool has_soups = asz_life_net_done(net) > 0 && !net->torn;
    if (has_soups)
        try_to_save(self);
    if (self->saved)
        (void)snprintf(summary->state, sizeof summary->state, "%s", self->shelf.state);
    asz_haul *haul = NULL;
    if (!has_soups || asz_life_search_is_full(&self->search))
        return;
    if (asz_life_net_haul(net, ASZ_OK, &haul) == ASZ_OK &&
        asz_life_shelf_save_unfinished(&self->shelf, haul) == ASZ_OK)
        (void)snprintf(summary->unfinished_haul, sizeof summary->unfinished_haul, "%s",
                       self->shelf.unfinished);
    else
        asz_warn(&self->warnings, "the unfinished haul was not written: %s", asz_error_message());
    asz_haul_close(haul);
}

static asz_status run(asz_context *context, const asz_soup_search *search, const asz_soup_job *job,
                      const asz_soup_observer *observer, asz_soup_summary *summary) {
    *summary = (asz_soup_summary){0};
    ASZ_TRY(asz_life_check_request(context, search));
    if (!asz_ranks_leads(asz_context_ranks(context)))
        return asz_life_follow(context);
    runner self = {0};
    if (observer != NULL)
        self.warnings = (asz_observer){.warning = observer->warning, .user = observer->user};
    asz_failure failure = {0};
    if (asz_failure_keep(&failure, prepare(&self, search, job != NULL ? job : &(asz_soup_job){0})) ==
            ASZ_OK &&
        asz_failure_keep(&failure, asz_life_search_start(&self.search, context, search->batch, observer)) ==
            ASZ_OK) {
        asz_failure_keep(&failure, make_hauls(&self));
        summary->soups = self.search.net.soups;
        summary->hauls = self.hauls;
        summary->seconds = asz_clock_seconds() - self.search.net.start;
        if (failure.status != ASZ_OK)
            keep_what_was_finished(&self, summary);
    }
    asz_life_search_close(&self.search);
    asz_life_shelf_close(&self.shelf);
    return asz_life_dismiss(asz_context_ranks(context), asz_failure_raise(&failure));
}

asz_status asz_soup_run(asz_context *context, const asz_soup_search *search, const asz_soup_job *job,
                        const asz_soup_observer *observer, asz_soup_summary *summary) {
    asz_soup_summary unwanted;
    return ASZ_TOGETHER(asz_context_ranks(context),
                        run(context, search, job, observer, summary != NULL ? summary : &unwanted));
}
