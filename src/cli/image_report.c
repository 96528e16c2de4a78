/* What anysize image says on stderr: its progress, and a summary. */
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "image.h"
#include "text.h"

static const char *const stages[ASZ_STAGES] = {"reading",  "weighting", "gridding",
                                               "cleaning", "restoring", "writing"};

__attribute__((format(printf, 2, 3))) static void say(const asz_cli_image_log *log, const char *format, ...) {
    char line[512] = "", stamp[32] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct tm date;
    if (log->options->log_time && localtime_r(&(time_t){time(NULL)}, &date) != NULL)
        (void)strftime(stamp, sizeof stamp, "%F %T ", &date);
    if (!log->options->session.quiet)
        asz_cli_say("%s%s", stamp, line);
}

static const char *state_in_words(const asz_synthesis_progress *progress, asz_cli_words *words) {
    asz_cli_words peak, flux;
    (void)snprintf(words->text, sizeof words->text, "cycle %d: " COUNTED ", peak %.20s, flux %.20s",
                   progress->cycle, COUNT(progress->components, "component"),
                   asz_cli_flux(progress->peak, &peak), asz_cli_flux(progress->flux, &flux));
    return words->text;
}

/* A cycle's peak is known once its residual has been gridded. */
static bool ends_cycle(const asz_cli_image_log *log, const asz_synthesis_progress *progress) {
    return log->latest.stage != ASZ_CLEANING && progress->stage != ASZ_GRIDDING &&
           progress->components != log->components_said;
}

static void show_progress(void *user, const asz_synthesis_progress *progress) {
    asz_cli_image_log *log = user;
    if (progress->stage == ASZ_GRIDDING)
        asz_cli_name_device(&log->options->session);
    asz_cli_words words;
    if (log->on_terminal) {
        asz_cli_draw_progress("%-9s %3d%%  %s", stages[progress->stage], (int)(100 * progress->done),
                              progress->cycle > 0 ? state_in_words(progress, &words) : "");
    } else if (ends_cycle(log, progress)) {
        asz_synthesis_progress ended = *progress;
        ended.cycle = log->latest.cycle;
        say(log, "%s", state_in_words(&ended, &words));
        log->components_said = progress->components;
    }
    log->latest = *progress;
}

static void name_file(void *user, const char *path) {
    (void)user;
    asz_cli_print_file(path);
}

asz_synthesis_observer asz_cli_image_observer(asz_cli_image_log *log) {
    log->on_terminal = asz_cli_shows_progress(&log->options->session);
    return (asz_synthesis_observer){
        .progress = show_progress, .warning = asz_cli_warn, .wrote = name_file, .user = log};
}

static void summarise_cleaning(const asz_cli_image_log *log, const asz_synthesis_summary *summary) {
    static const char *const ends[] = {[ASZ_REACHED_THRESHOLD] = "reached the threshold",
                                       [ASZ_REACHED_ITERATIONS] = "reached -niter",
                                       [ASZ_REACHED_CYCLES] = "reached -nmiter",
                                       [ASZ_REACHED_NEGATIVE] = "met a negative component",
                                       [ASZ_DIVERGED] = "diverged, and the best result was kept,"};
    asz_cli_words peak, rms, flux;
    if (summary->end != ASZ_NOT_CLEANED) {
        say(log, "cleaning %s after " COUNTED " in " COUNTED, ends[summary->end],
            COUNT(summary->components, "component"), COUNT(summary->cycles, "cycle"));
        say(log, "the model holds %s; the residual's peak is %s/beam and its RMS %s/beam",
            asz_cli_flux(summary->flux, &flux), asz_cli_flux(summary->peak, &peak),
            asz_cli_flux(summary->rms, &rms));
    } else if (!log->options->predict && !log->options->job.psf_only) {
        say(log, "not cleaned; the peak is %s/beam and the RMS %s/beam", asz_cli_flux(summary->peak, &peak),
            asz_cli_flux(summary->rms, &rms));
    }
}

static void summarise_time(const asz_cli_image_log *log, const asz_synthesis_summary *summary) {
    char text[ASZ_STAGES * 40];
    int length = 0;
    for (int stage = 0; stage < ASZ_STAGES; stage++)
        length += snprintf(text + length, 40, "%s %s %.3f", stage > 0 ? "," : "", stages[stage],
                           summary->seconds[stage]);
    say(log, "seconds on the %s:%s", summary->device == ASZ_DEVICE_GPU ? "GPU" : "CPU", text);
}

void asz_cli_image_summarise(const asz_cli_image_log *log, const asz_synthesis_summary *summary) {
    const asz_sample_counts *samples = &summary->samples;
    say(log,
        "%s %" PRId64 " of " COUNTED "; %" PRId64 " flagged, %" PRId64 " not finite, %" PRId64
        " off the uv grid",
        log->options->predict ? "predicted" : "used", samples->used, COUNT(samples->selected, "sample"),
        samples->flagged, samples->non_finite, samples->off_grid);
    asz_cli_words cell, beam;
    const bool has_beam = summary->beam.major > 0;
    say(log, "%" PRId64 " x %" PRId64 " pixels of %s%s%s", summary->width, summary->height,
        asz_cli_angle(summary->cell, &cell), has_beam ? "; the beam is " : "",
        has_beam ? asz_cli_beam(summary->beam, &beam) : "");
    summarise_cleaning(log, summary);
    if (log->options->session.verbose || log->options->log_time)
        summarise_time(log, summary);
}
