/* The steps of a whole job. The engine is left to choose its batches, and is paused, through the thread's
 * stopper, when the clock or the `stop` file asks for something. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sizes.h"
#include "maxwell/job/growth.h"
#include "maxwell/job/restart.h"
#include "maxwell/job/run.h"
#include "maxwell/job/watch.h"

static const double seconds_between_reports = 0.05;

typedef struct {
    asz_mx_run *run;
    const asz_mx_scene *scene;
    asz_mx_engine *engine;
    asz_mx_recorder output;
    asz_mx_growth *growth;

    asz_stopper stopper;
    const asz_stopper *callers_stopper;
    bool stepping, paused, caller_stopped;

    double saved_time, reported_time;
    double clock_start; /* of the stepping that is not yet counted */
    int64_t warm_step;  /* the rate counts from it, since the first steps compile kernels and touch pages */
    double cold_seconds;
} loop;

static int64_t present_step(const loop *self) {
    return asz_mx_engine_step(self->engine);
}

static bool has_passed(double seconds, double since) {
    return seconds > 0 && asz_clock_seconds() - since >= seconds;
}

static asz_maxwell_end reason_to_end(const loop *self) {
    struct stat facts;
    if (fstatat(self->run->folder, "stop", &facts, 0) == 0 && S_ISREG(facts.st_mode))
        return ASZ_MAXWELL_FOUND_STOP_FILE;
    return has_passed(self->scene->wall_seconds, self->run->start_time) ? ASZ_MAXWELL_OUT_OF_WALL_TIME
                                                                        : ASZ_MAXWELL_FINISHED;
}

static bool is_time_to_save(const loop *self) {
    return self->scene->writes_restart && has_passed(self->scene->restart_seconds, self->saved_time);
}

static bool wants_stop(void *user) {
    loop *self = user;
    const asz_stopper *callers = self->callers_stopper;
    self->caller_stopped = self->caller_stopped || (callers != NULL && callers->wants_stop(callers->user));
    self->paused = self->stepping && (is_time_to_save(self) || reason_to_end(self) != ASZ_MAXWELL_FINISHED);
    return self->caller_stopped || self->paused;
}

static void report(loop *self) {
    asz_maxwell_summary *summary = &self->run->summary;
    const int64_t step = present_step(self);
    const bool warm = self->warm_step > 0 && step > self->warm_step;
    const double steps = (double)(step - (warm ? self->warm_step : summary->first_step));
    const double seconds = summary->stepping_seconds - (warm ? self->cold_seconds : 0);
    summary->reached.rate = seconds > 0 ? steps * (double)asz_mx_volume(self->scene->whole) / seconds : 0;
    self->reported_time = asz_clock_seconds();
    const asz_maxwell_observer *observer = &self->run->job->observer;
    if (observer->progress != NULL)
        observer->progress(observer->user, &summary->reached);
}

static asz_status take_record(void *user, int64_t step, const double *record) {
    loop *self = user;
    asz_maxwell_summary *summary = &self->run->summary;
    const asz_mx_solver *solver = &self->run->job->solver;
    summary->stepping_seconds += asz_clock_seconds() - self->clock_start;
    if (self->warm_step == 0 && step > summary->first_step) {
        self->warm_step = present_step(self);
        self->cold_seconds = summary->stepping_seconds;
    }
    ASZ_TRY(self->output.take(self->output.user, step, record));
    ASZ_TRY(asz_mx_watch_record(solver, step, record));
    ASZ_TRY(asz_mx_growth_check(self->growth, step, asz_mx_watched_energy(solver, record)));

    double energies[ASZ_MX_ENERGIES];
    asz_mx_solver_energies(solver, record, energies);
    summary->reached.step = step;
    summary->reached.time = asz_mx_time_of(&solver->plan, step);
    summary->reached.energy = energies[0] + energies[1];
    summary->saved = false;
    if (step == present_step(self) && has_passed(seconds_between_reports, self->reported_time))
        report(self);
    self->clock_start = asz_clock_seconds();
    return ASZ_OK;
}

static asz_status advance(loop *self, int64_t steps) {
    self->stepping = true;
    self->clock_start = asz_clock_seconds();
    const asz_status status =
        asz_mx_engine_advance(self->engine, steps, &(asz_mx_recorder){take_record, self});
    self->stepping = false;
    if (self->paused)
        asz_thread_set_stopper(&self->stopper);
    self->paused = false;
    if (status != ASZ_INTERRUPTED)
        return status;
    bool ends =
        self->caller_stopped || asz_pool_check(asz_context_pool(self->run->job->solver.context)) != ASZ_OK;
    ASZ_TRY(asz_ranks_any(self->run->ranks, &ends));
    return ends ? ASZ_INTERRUPTED : ASZ_OK;
}

/* An interrupt may reach one rank in the midst of it, and all must go on to save. */
static asz_status write_what_is_due(const loop *self) {
    return ASZ_TOGETHER(self->run->ranks, asz_mx_output_at_stop(self->run->output));
}

/* Clocks differ among ranks, and only rank 0 looks at the folder. */
static asz_status look_around(loop *self, bool *saves) {
    int64_t votes[] = {reason_to_end(self), is_time_to_save(self)};
    ASZ_TRY(asz_ranks_vote(self->run->ranks, votes, ASZ_COUNT_OF(votes)));
    asz_maxwell_summary *summary = &self->run->summary;
    summary->end =
        present_step(self) < summary->reached.last_step ? (asz_maxwell_end)votes[0] : ASZ_MAXWELL_FINISHED;
    *saves = votes[1] != 0;
    return ASZ_OK;
}

/* The series reach the disk first, so that they never lack a step that the restart file has passed. */
static asz_status save(loop *self) {
    asz_mx_run *run = self->run;
    ASZ_TRY(asz_mx_watch_field(&run->job->solver));
    ASZ_TRY(asz_mx_output_flush(run->output));
    if (!self->scene->writes_restart || run->summary.saved || present_step(self) == 0)
        return ASZ_OK;
    ASZ_TRY(asz_mx_restart_save(self->engine, &run->job->fingerprint, run->restart_path));
    run->summary.saved = true;
    self->saved_time = asz_clock_seconds();
    return ASZ_OK;
}

static asz_status take_steps(loop *self) {
    asz_maxwell_summary *summary = &self->run->summary;
    const int64_t last = summary->reached.last_step;
    const int64_t interval = self->scene->writes_restart ? self->scene->restart_steps : 0;
    ASZ_TRY(advance(self, 0));
    ASZ_TRY(write_what_is_due(self));
    bool saves = false;
    ASZ_TRY(look_around(self, &saves));
    while (present_step(self) < last && summary->end == ASZ_MAXWELL_FINISHED) {
        const int64_t next_save = interval > 0 ? asz_round_up(present_step(self) + 1, interval) : INT64_MAX;
        const int64_t stop = asz_min(asz_min(last, next_save), asz_mx_output_next_stop(self->run->output));
        ASZ_TRY(advance(self, stop - present_step(self)));
        ASZ_TRY(write_what_is_due(self));
        ASZ_TRY(look_around(self, &saves));
        if (present_step(self) == next_save || saves)
            ASZ_TRY(save(self));
    }
    return ASZ_OK;
}

static asz_status finish(loop *self, asz_status status) {
    const asz_maxwell_summary *summary = &self->run->summary;
    if (status != ASZ_OK && status != ASZ_INTERRUPTED)
        return status;
    ASZ_TRY(save(self));
    /* As in Octopus, so that the next run goes on. */
    if (summary->end == ASZ_MAXWELL_FOUND_STOP_FILE)
        (void)unlinkat(self->run->folder, "stop", 0);
    report(self);
    return status == ASZ_OK
               ? ASZ_OK
               : ASZ_FAIL(status, "interrupted at step %" PRId64 " of %" PRId64 "%s", present_step(self),
                          summary->reached.last_step, summary->saved ? ", which the restart file holds" : "");
}

asz_status asz_mx_run_steps(asz_mx_run *run) {
    const asz_mx_solver *solver = &run->job->solver;
    loop self = {.run = run,
                 .scene = solver->scene,
                 .engine = solver->engine,
                 .output = asz_mx_output_recorder(run->output),
                 .stopper = {wants_stop, &self},
                 .saved_time = asz_clock_seconds()};
    run->summary.reached = (asz_maxwell_progress){.step = present_step(&self),
                                                  .last_step = solver->plan.steps,
                                                  .time = asz_mx_time_of(&solver->plan, present_step(&self)),
                                                  .energy = NAN};
    ASZ_TRY(asz_mx_growth_open(solver, &self.growth));
    self.callers_stopper = asz_thread_set_stopper(&self.stopper);
    asz_status status = take_steps(&self);
    asz_thread_set_stopper(NULL);
    status = finish(&self, status);
    asz_thread_set_stopper(self.callers_stopper);
    free(self.growth);
    return status;
}
