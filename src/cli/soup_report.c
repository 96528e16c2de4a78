/* What anysize soup says as it goes. */
#include <stdio.h>

#include "soup.h"
#include "text.h"

static void show_start(void *user, const asz_soup_progress *progress) {
    asz_cli_soup_run *run = user;
    const bool first = !run->began;
    run->began = true;
    if (run->session.quiet || run->patterns)
        return;
    if (first && run->session.options.device == ASZ_DEVICE_AUTO)
        asz_cli_say("%s", progress->device_reason);
    char resumed[64] = "";
    if (progress->done > 0)
        (void)snprintf(resumed, sizeof resumed, ", going on after %" PRId64, progress->done);
    asz_cli_say(COUNTED " of %s/%s from the seed %s%s", COUNT(progress->soups, "soup"), progress->rule,
                progress->symmetry, progress->seed, resumed);
}

static void show_progress(void *user, const asz_soup_progress *progress) {
    asz_cli_soup_run *run = user;
    run->latest = *progress;
    if (!asz_cli_shows_progress(&run->session) || progress->rate == 0)
        return;
    if (run->patterns) {
        asz_cli_draw_progress(COUNTED ", %.0f a second", COUNT(progress->done, "pattern"), progress->rate);
        return;
    }
    char haul[32] = "";
    if (progress->hauls != 1)
        (void)snprintf(haul, sizeof haul, "haul %" PRId64 ": ", progress->haul + 1);
    const double left = ceil((double)(progress->soups - progress->done) / progress->rate);
    asz_cli_draw_progress("%s%" PRId64 " of %" PRId64 " soups, %.0f a second, %.0f:%02.0f left", haul,
                          progress->done, progress->soups, progress->rate, floor(left / 60), fmod(left, 60));
}

static void show_find(void *user, const char *code, asz_soup_id soup) {
    if (((const asz_cli_soup_run *)user)->patterns)
        asz_cli_say("found %s in pattern %" PRId64, code, soup.number);
    else
        asz_cli_say("found %s in soup %" PRId64 " of the seed %s", code, soup.number, soup.seed);
}

void asz_cli_soup_describe(const asz_cli_soup_run *run, const asz_haul *haul) {
    const asz_haul_contents *contents = asz_haul_view(haul);
    const char *noun = run->patterns ? "pattern" : "soup";
    if (contents->unsettled_count > 0 && !run->merge)
        asz_cli_say("warning: " COUNTED " passed the bound on work, from number %" PRId64
                    " on; the haul names each, and counts no object of it",
                    COUNT(contents->unsettled_count, noun), contents->unsettled[0].number);
    char rate[64] = "";
    if (run->latest.rate > 0)
        (void)snprintf(rate, sizeof rate, "; %.*f %ss a second", run->latest.rate < 100, run->latest.rate,
                       noun);
    if (!run->session.quiet)
        asz_cli_say(COUNTED " left " COUNTED " of " COUNTED "%s", COUNT(contents->soups, noun),
                    COUNT(contents->objects, "object"), COUNT(contents->line_count, "kind"), rate);
}

static bool take_haul(void *user, const char *path, const asz_haul *haul) {
    asz_cli_soup_run *run = user;
    asz_cli_soup_describe(run, haul);
    asz_cli_print_file(path);
    if (run->program == NULL || asz_cli_hand_over(run->program, path))
        return true;
    run->failed_programs++;
    return !asz_cli_was_signalled();
}

asz_soup_observer asz_cli_soup_observer(asz_cli_soup_run *run) {
    return (asz_soup_observer){show_start,   show_progress, run->session.quiet ? NULL : show_find,
                               asz_cli_warn, take_haul,     run};
}
