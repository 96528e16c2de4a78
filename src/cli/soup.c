/* anysize soup: searches soups, and shows, censuses and merges what a hunter has. */
#include "soup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "text.h"

/* A signal may have interrupted the session's context, so this takes another. */
static asz_status put_text(const asz_cli_soup_run *run, const char *text, const char *path) {
    asz_cli_erase_progress();
    if (asz_cli_soup_prints(run)) {
        (void)fputs(text, stdout);
        (void)fflush(stdout);
        return ASZ_OK;
    }
    asz_context *context = NULL;
    asz_status status = asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU, .threads = 1}, &context);
    if (status == ASZ_OK)
        status = asz_file_save(context, path, text, (int64_t)strlen(text));
    asz_context_close(context);
    return status;
}

static asz_status put_haul(const asz_cli_soup_run *run, const asz_haul *haul, const char *path) {
    char *text = NULL;
    asz_status status = asz_haul_text(haul, &text);
    if (status == ASZ_OK)
        status = put_text(run, text, path);
    free(text);
    return status;
}

static asz_status deliver(asz_cli_soup_run *run, const asz_haul *haul) {
    const asz_status status = put_haul(run, haul, run->job.output);
    if (status == ASZ_OK && asz_cli_soup_prints(run))
        asz_cli_soup_describe(run, haul);
    else if (status == ASZ_OK)
        asz_cli_soup_observer(run).haul(run, run->job.output, haul);
    return status;
}

/* On standard output nothing would mark a haul as unfinished, but whoever sent a signal knows. */
static void rescue(const asz_cli_soup_run *run, const asz_haul *haul) {
    const bool prints = asz_cli_soup_prints(run);
    char path[ASZ_PATH_BYTES + sizeof ".unfinished"] = "standard output";
    if (!prints)
        (void)snprintf(path, sizeof path, "%s.unfinished", run->job.output);
    if ((!prints || asz_cli_was_signalled()) && asz_cli_report(put_haul(run, haul, path)) == ASZ_EXIT_OK)
        asz_cli_say("the haul of the first %" PRId64 " went to %s", asz_haul_view(haul)->soups, path);
}

/* `*old` stays null unless -o names a haul. */
static asz_status read_old_haul(const asz_cli_soup_run *run, asz_haul **old) {
    struct stat file;
    if (asz_cli_soup_prints(run) || stat(run->job.output, &file) != 0 || !S_ISREG(file.st_mode) ||
        file.st_size == 0)
        return ASZ_OK;
    asz_file_format format = ASZ_FORMAT_UNKNOWN;
    const asz_status status = asz_file_identify(run->job.output, &format);
    return status == ASZ_OK && format == ASZ_FORMAT_HAUL ? asz_haul_read(run->job.output, old) : status;
}

/* A search's haul may have taken hours. `sum` is a merge's result, or null for --show and --patterns. */
static int check_old_haul(const asz_cli_soup_run *run, const asz_haul *sum) {
    asz_haul *old = NULL;
    const asz_status status = read_old_haul(run, &old);
    if (status == ASZ_BAD_INPUT)
        return ASZ_CLI_FAIL("%s; remove it, or name another file", asz_error_message());
    if (old == NULL)
        return asz_cli_report(status);
    const asz_haul_contents *view = asz_haul_view(old);
    int exit_status = ASZ_EXIT_OK;
    if (sum != NULL ? !asz_haul_contains(sum, old) : strcmp(view->symmetry, "stdin") != 0)
        exit_status =
            ASZ_CLI_FAIL("%s is the haul of another run, with " COUNTED " of %s/%s from the seed %.200s; "
                         "remove it, or name another file",
                         run->job.output, COUNT(view->soups, "soup"), view->rule, view->symmetry, view->seed);
    asz_haul_close(old);
    return exit_status;
}

static asz_status show(asz_cli_soup_run *run) {
    char *text = NULL;
    run->search.seed = run->show;
    asz_status status = asz_soup_rle(&run->search, run->shown_number, &text);
    if (status == ASZ_OK)
        status = put_text(run, text, run->job.output);
    free(text);
    return status;
}

static int merge(asz_cli_soup_run *run, const char *const *paths, int count) {
    asz_haul *sum = NULL;
    int exit_status = asz_cli_report(asz_haul_read_merged(paths, count, &sum));
    if (exit_status == ASZ_EXIT_OK)
        exit_status = check_old_haul(run, sum);
    if (exit_status == ASZ_EXIT_OK)
        exit_status = asz_cli_report(deliver(run, sum));
    asz_haul_close(sum);
    return exit_status;
}

static int census(asz_cli_soup_run *run, const char *const *paths, int count) {
    const asz_soup_observer observer = asz_cli_soup_observer(run);
    asz_context *context = run->session.context;
    asz_haul *haul = NULL;
    const asz_status status =
        run->patterns ? asz_soup_census_patterns(context, paths, count, &run->search, &observer, &haul)
                      : asz_soup_census(context, &run->search, &observer, &haul);
    const int exit_status = asz_cli_report(status == ASZ_OK && haul != NULL ? deliver(run, haul) : status);
    if (status != ASZ_OK && haul != NULL)
        rescue(run, haul);
    asz_haul_close(haul);
    return exit_status;
}

static int search(asz_cli_soup_run *run) {
    const asz_soup_observer observer = asz_cli_soup_observer(run);
    asz_soup_summary summary;
    const int exit_status =
        asz_cli_report(asz_soup_run(run->session.context, &run->search, &run->job, &observer, &summary));
    if (summary.unfinished_haul[0] != '\0')
        asz_cli_say("the haul so far is in %s", summary.unfinished_haul);
    if (summary.state[0] != '\0')
        asz_cli_say("the same command with --resume goes on from %s", summary.state);
    return exit_status;
}

int asz_cli_soup(int argc, char **argv) {
    asz_cli_soup_run run = {0};
    int operands = 0, exit_status = ASZ_EXIT_OK;
    if (!asz_cli_soup_parse(&run, argc, argv, &operands, &exit_status))
        return exit_status;
    const bool searches = run.show == NULL && !run.merge && !run.patterns;
    if (searches)
        run.session.options.ranks = asz_cli_ranks();
    else if (!asz_cli_leads())
        return ASZ_EXIT_OK;
    if ((run.show != NULL || run.patterns) && check_old_haul(&run, NULL) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;
    if (run.show != NULL)
        return asz_cli_report(show(&run));
    const char *const *paths = (const char *const *)argv + 1;
    if (run.merge)
        return merge(&run, paths, operands);
    static const char *const standard_input[] = {"-"};
    if (run.patterns && operands == 0) {
        paths = standard_input;
        operands = 1;
    }
    if (run.patterns && !asz_cli_soup_prints(&run) &&
        asz_cli_check_output(paths, operands, run.job.output) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;

    run.session.options.defer_gpu = true;
    run.session.needs_no_gpu = run.patterns;
    exit_status = asz_cli_report(asz_cli_begin_job(&run.session));
    if (exit_status == ASZ_EXIT_OK)
        exit_status =
            run.patterns || asz_cli_soup_prints(&run) ? census(&run, paths, operands) : search(&run);
    asz_cli_end_job(ASZ_OK);
    asz_context_close(run.session.context);
    if (exit_status == ASZ_EXIT_OK && run.failed_programs > 0)
        return ASZ_CLI_FAIL("%s failed on " COUNTED "; every haul was written", run.program,
                            COUNT(run.failed_programs, "haul"));
    return exit_status;
}
