/* anysize maxwell: runs an input in Octopus's language. */
#include "anysize/maxwell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "text.h"

typedef struct {
    asz_cli_session session;
    char *overrides;
    bool dry_run;
} request;

static const char *read_override(const char *text, void *target) {
    char **lines = (char **)target, *longer = NULL;
    const char *sign = strchr(text, '=');
    if (sign == NULL || sign == text || sign[1] == '\0' || strpbrk(text, "\r\n") != NULL)
        return "NAME=VALUE on one line";
    if (asprintf(&longer, "%s%s\n", *lines != NULL ? *lines : "", text) < 0)
        return asz_cli_needs_memory;
    free(*lines);
    *lines = longer;
    return NULL;
}

static const char *grid_in_words(const asz_maxwell_facts *facts, asz_cli_words *words) {
    (void)snprintf(words->text, sizeof words->text, "%" PRId64 " x %" PRId64 " x %" PRId64 " points",
                   facts->points[0], facts->points[1], facts->points[2]);
    return words->text;
}

static void print_facts(const asz_maxwell_facts *facts) {
    asz_cli_words words;
    printf("grid       %s\n", grid_in_words(facts, &words));
    printf("spacing    %.6g, %.6g, %.6g\n", facts->spacing[0], facts->spacing[1], facts->spacing[2]);
    printf("time step  %.6g, and the largest stable one is %.6g\n", facts->time_step,
           facts->largest_stable_step);
    printf("steps      %" PRId64 ", up to t = %.6g\n", facts->steps, (double)facts->steps * facts->time_step);
    printf("memory     %s for the grid's arrays, in %s precision\n", asz_cli_size(facts->field_bytes, &words),
           facts->single_precision ? "single" : "double");
    printf("device     %s\n", facts->device_reason);
}

static void show_start(void *user, const asz_maxwell_facts *facts, int64_t first_step) {
    const asz_cli_session *session = user;
    if (session->quiet)
        return;
    if (session->options.device == ASZ_DEVICE_AUTO)
        asz_cli_say("%s", facts->device_reason);
    if (facts->slabs > 1)
        asz_cli_say("the grid passes the budget, and goes in %" PRId64 " slabs", facts->slabs);
    if (first_step > 0 && first_step < facts->steps)
        asz_cli_say("going on from the restart file, at step %" PRId64, first_step);
}

static const char *energy_in_words(double energy, asz_cli_words *words) {
    (void)snprintf(words->text, sizeof words->text, ", energy %.6g", energy);
    return isnan(energy) ? "" : words->text;
}

static void show_progress(void *user, const asz_maxwell_progress *progress) {
    (void)user;
    asz_cli_words energy;
    asz_cli_draw_progress("step %" PRId64 " of %" PRId64 ", t = %.4g%s, %.0f M points/s", progress->step,
                          progress->last_step, progress->time, energy_in_words(progress->energy, &energy),
                          progress->rate / 1e6);
}

static void summarise(const asz_cli_session *session, const asz_maxwell_summary *summary) {
    const asz_maxwell_progress *reached = &summary->reached;
    const int64_t steps = reached->step - summary->first_step;
    asz_cli_words grid, words;
    if (summary->end != ASZ_MAXWELL_FINISHED)
        asz_cli_say("warning: %s ended the run at step %" PRId64 " of %" PRId64 "%s",
                    summary->end == ASZ_MAXWELL_FOUND_STOP_FILE ? "the file `stop`" : "Walltime",
                    reached->step, reached->last_step,
                    summary->saved ? ", which the restart file holds" : "");
    else if (steps == 0 && summary->first_step > 0)
        asz_cli_say(
            "warning: the restart file is at the last step already; `FromScratch = yes` starts again");
    else if (steps == 0)
        asz_cli_say("warning: no step was taken, since TDPropagationTime is less than the time step, %.6g",
                    summary->facts.time_step);
    if (session->quiet || steps == 0)
        return;
    asz_cli_say(COUNTED " of %s in %s; stepping alone did %.1f million point-steps a second",
                COUNT(steps, "step"), grid_in_words(&summary->facts, &grid),
                asz_cli_duration(summary->seconds, &words), reached->rate / 1e6);
    asz_cli_say("t = %.6g%s; the results are in %s/", reached->time, energy_in_words(reached->energy, &words),
                summary->system);
}

static int run(request *self, const asz_maxwell_input *input) {
    asz_cli_session *session = &self->session;
    session->options.ranks = asz_cli_ranks();
    const asz_maxwell_observer observer = {.progress = asz_cli_shows_progress(session) ? show_progress : NULL,
                                           .warning = asz_cli_warn,
                                           .user = session,
                                           .started = show_start};
    asz_maxwell_summary summary = {0};
    asz_status status = asz_cli_begin_job(session);
    if (status == ASZ_OK)
        status = self->dry_run ? asz_maxwell_preview(session->context, input, &observer, &summary.facts)
                               : asz_maxwell_run(session->context, input, NULL, &observer, &summary);
    const int exit_status = asz_cli_end_job(status);
    if (status == ASZ_OK && self->dry_run)
        print_facts(&summary.facts);
    else if (status == ASZ_OK)
        summarise(session, &summary);
    asz_context_close(session->context);
    return exit_status;
}

int asz_cli_maxwell(int argc, char **argv) {
    request self = {0};
    const asz_cli_option options[] = {
        {0, "set", "NAME=VALUE", read_override, (void *)&self.overrides,
         "give a variable this value, whatever the input says; may be repeated"},
        {0, "dry-run", NULL, asz_cli_read_flag, &self.dry_run,
         "check the input, and print its grid, time step and memory"},
        {0}};
    const asz_cli_syntax syntax = {"maxwell", "[FILE]",
                                   "Advances the electromagnetic field of FILE [inp], an input of Octopus, "
                                   "and writes under the current folder.",
                                   options, &self.session};
    int operands = 0, status = ASZ_EXIT_OK;
    if (asz_cli_parse(&syntax, argc, argv, &operands, &status))
        status = operands > 1 ? ASZ_CLI_MISUSE("one input is run at a time, and '%s' is a second", argv[2])
                              : run(&self, &(asz_maxwell_input){operands > 0 ? argv[1] : NULL,
                                                                .overrides = self.overrides});
    free(self.overrides);
    return status;
}
