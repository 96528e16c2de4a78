/* Claiming the folder, and starting afresh or from its restart file. */
#include "maxwell/job/run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output.h"
#include "base/paths.h"
#include "maxwell/job/restart.h"
#include "maxwell/output/files.h"

static asz_status lock(int descriptor, const char *folder) {
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK
               ? ASZ_FAIL(ASZ_IO_ERROR, "another run is working in %s",
                          folder != NULL ? folder : "this folder")
               : ASZ_OK;
}

static asz_status claim_folder(asz_mx_run *self, const char *folder) {
    char within[PATH_MAX];
    ASZ_TRY(asz_mx_path(within, "%s/", folder != NULL ? folder : "."));
    ASZ_TRY(asz_path_format(&self->restart_path, "%srestart/%s.state", folder != NULL ? within : "",
                            self->job->scene.name));
    if (!asz_ranks_leads(self->ranks))
        return ASZ_OK;
    ASZ_TRY(asz_mx_make_folders_for(within));
    self->folder = open(within, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->folder < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot open this folder: %m", within);
    return lock(self->folder, folder);
}

/* On a network file system the lock on a folder holds for one machine, and only that on a file for all. */
static asz_status claim_for_all_machines(asz_mx_run *self, const char *folder) {
    char path[PATH_MAX];
    ASZ_TRY(asz_mx_path(path, "%s/exec/lock", folder != NULL ? folder : "."));
    ASZ_TRY(asz_mx_make_folders_for(path));
    self->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return self->lock >= 0 ? lock(self->lock, folder) : ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: %m", path);
}

static bool has_restart(const asz_mx_run *self) {
    return access(self->restart_path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static asz_status open_restart(const asz_mx_run *self, asz_mx_restart *restart) {
    const asz_mx_solver *solver = &self->job->solver;
    asz_status status =
        asz_mx_restart_open(self->restart_path, &self->job->fingerprint, solver->context, restart);
    if (status == ASZ_OK && restart->step > solver->plan.steps)
        status =
            ASZ_FAIL(ASZ_BAD_INPUT, "%s is at step %" PRId64 ", and TDPropagationTime ends at step %" PRId64,
                     self->restart_path, restart->step, solver->plan.steps);
    return status == ASZ_BAD_INPUT
               ? ASZ_FAIL(status, "%s; `FromScratch = yes` starts again from step 0", asz_error_message())
               : status;
}

static asz_status make_state(asz_mx_run *self, asz_mx_restart *restart) {
    asz_mx_solver *solver = &self->job->solver;
    bool restarts = !self->job->scene.from_scratch && asz_ranks_leads(self->ranks) && has_restart(self);
    ASZ_TRY(asz_ranks_any(self->ranks, &restarts));
    if (restarts)
        ASZ_TRY(open_restart(self, restart));
    /* The choice of the device goes by the whole duration, so that it is the same for each part of a run. */
    ASZ_TRY(asz_mx_solver_assemble(solver, solver->plan.steps, &self->job->warnings));
    self->summary.first_step = restart->step;
    self->summary.saved = restart->file != NULL;
    return restart->file != NULL ? asz_mx_restart_load(restart, solver->engine)
                                 : asz_mx_solver_set_initial_fields(solver);
}

/* It no longer belongs to the results in the folder, so no later run may go on from it. */
static asz_status set_restart_aside(const asz_mx_run *self) {
    char aside[PATH_MAX];
    ASZ_TRY(asz_mx_path(aside, "%s.previous", self->restart_path));
    return rename(self->restart_path, aside) == 0 ? ASZ_OK
                                                  : ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: %m", aside);
}

static asz_status prepare_folder(asz_mx_run *self, const char *folder) {
    const asz_maxwell *job = self->job;
    ASZ_TRY(claim_for_all_machines(self, folder));
    if (job->scene.writes_restart) {
        ASZ_TRY(asz_mx_make_folders_for(self->restart_path));
        ASZ_TRY(asz_output_check(self->restart_path));
    }
    return job->scene.from_scratch && has_restart(self) ? set_restart_aside(self) : ASZ_OK;
}

static asz_status open_outputs(asz_mx_run *self, const char *folder) {
    asz_maxwell *job = self->job;
    asz_mx_warn_of_idle_probes(job);
    ASZ_TRY(asz_mx_quantities_open(&job->solver, &job->quantities));
    if (asz_ranks_leads(self->ranks))
        ASZ_TRY(prepare_folder(self, folder));
    return asz_mx_output_open(&job->solver, job->quantities, folder != NULL ? folder : ".", &self->output);
}

static asz_status run_job(asz_mx_run *self, const char *folder) {
    ASZ_TRY(claim_folder(self, folder));
    asz_mx_restart restart = {0};
    const asz_status status = make_state(self, &restart);
    asz_mx_restart_close(&restart);
    ASZ_TRY(status);
    ASZ_TRY(open_outputs(self, folder));

    asz_maxwell_summary *summary = &self->summary;
    summary->facts = asz_mx_facts_of(&self->job->solver);
    (void)snprintf(summary->system, sizeof summary->system, "%s", self->job->scene.name);
    const asz_maxwell_observer *observer = &self->job->observer;
    if (observer->started != NULL)
        observer->started(observer->user, &summary->facts, summary->first_step);
    return asz_mx_run_steps(self);
}

asz_status asz_maxwell_run(asz_context *context, const asz_maxwell_input *input, const char *folder,
                           const asz_maxwell_observer *observer, asz_maxwell_summary *summary) {
    asz_mx_run self = {
        .ranks = asz_context_ranks(context), .folder = -1, .lock = -1, .start_time = asz_clock_seconds()};
    asz_ranks_begin(self.ranks);
    asz_status status = folder != NULL && folder[0] == '\0'
                            ? ASZ_FAIL(ASZ_BAD_ARGUMENT, "the folder's name is empty")
                            : asz_mx_prepare(context, input, observer, &self.job);
    if (status == ASZ_OK)
        status = run_job(&self, folder);
    status = asz_ranks_end(self.ranks, status, asz_error_message());
    asz_mx_output_close(self.output);
    asz_maxwell_close(self.job);
    free(self.restart_path);
    if (self.lock >= 0)
        (void)close(self.lock);
    if (self.folder >= 0)
        (void)close(self.folder);
    if (status == ASZ_INTERRUPTED)
        self.summary.end = ASZ_MAXWELL_INTERRUPTED;
    self.summary.seconds = asz_clock_seconds() - self.start_time;
    if (summary != NULL)
        *summary = self.summary;
    return status;
}
