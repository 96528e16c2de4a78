/* anysize spec: each stem in turn, to files, stdout or UDP. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spec_report.h"
#include "spec_run.h"

typedef asz_cli_spec_run spec_run;

static int check_files(spec_run *run, const asz_spec_recording *recording) {
    asz_spec_file_options files = run->options.files;
    files.user = &run->written;
    files.each_file = asz_cli_written_files_look_up;
    files.rows = NULL;
    run->written.clash = NULL;
    const asz_status status = asz_spec_check_files(recording, &run->options.request, &files);
    if (status == ASZ_OK && run->written.clash != NULL)
        return ASZ_CLI_FAIL("%s: not reduced, because it would overwrite %s, which an earlier stem wrote",
                            asz_spec_recording_info(recording)->stem, run->written.clash);
    return asz_cli_report(status);
}

static asz_status deliver(spec_run *run, const asz_spec_recording *recording) {
    asz_cli_spec_options *options = &run->options;
    asz_context *context = options->session.context;
    if (options->destination == ASZ_CLI_TO_UDP)
        return asz_spec_send(context, recording, &options->request, &options->udp, run->observer);
    if (options->destination == ASZ_CLI_TO_STDOUT)
        return asz_spec_write_descriptor(context, recording, &options->request, STDOUT_FILENO,
                                         &options->files, run->observer);
    options->files.user = run;
    options->files.each_file = asz_cli_spec_note_file;
    return asz_spec_write_files(context, recording, &options->request, &options->files, run->observer);
}

static int prepare(spec_run *run, const char *name, asz_spec_recording **recording) {
    asz_cli_spec_options *options = &run->options;
    if (run->narrates)
        asz_cli_rawspec_stem(name);
    const asz_observer observer = asz_cli_observer(&options->session);
    const asz_status opened = asz_spec_recording_open_with(name, &options->input, &observer, recording);
    if (run->narrates)
        asz_cli_rawspec_files(name, opened == ASZ_OK ? asz_spec_recording_info(*recording) : NULL);
    if (opened != ASZ_OK)
        return asz_cli_report(opened);
    if (options->session.verbose)
        asz_cli_spec_describe(asz_spec_recording_info(*recording), &options->request);
    return options->destination == ASZ_CLI_TO_FILES ? check_files(run, *recording) : ASZ_EXIT_OK;
}

static int reduce(spec_run *run, asz_ranks *team, const asz_spec_recording *recording) {
    const asz_status status = asz_cli_begin_job(&run->options.session);
    if (status != ASZ_OK)
        return asz_cli_report(status);
    asz_context_use_ranks(run->options.session.context, team);
    return asz_cli_end_job(deliver(run, recording));
}

/* What is read or written in one sequence is for one rank. */
static bool can_be_shared(const asz_cli_spec_options *options, const char *name) {
    return options->destination == ASZ_CLI_TO_FILES && options->input.follow == 0 &&
           asz_cli_stem_bytes(name) >= 0;
}

int asz_cli_spec_reduce_stem(spec_run *run, const char *name) {
    asz_ranks *team = run->team != NULL && can_be_shared(&run->options, name) ? run->team : NULL;
    memset(run->rows, 0, (size_t)run->options.request.product_count * sizeof *run->rows);
    if (team == NULL && asz_ranks_own(run->team) > 0)
        return ASZ_EXIT_OK;
    asz_spec_recording *recording = NULL;
    asz_ranks_begin(team);
    int status = asz_cli_agree(team, prepare(run, name, &recording));
    if (status == ASZ_EXIT_OK)
        status = reduce(run, team, recording);
    asz_spec_recording_close(recording);
    return status;
}

/* `anysize spec *.raw` names each recording many times, and only the first counts: the others give null. If
 * one of them is of a missing file, that one is given, so that the recording fails. */
static const char *name_to_open(char *const *names, int count, int index) {
    const size_t length = asz_spec_stem_length(names[index]);
    for (int i = 0; i < count; i++) {
        if (!asz_cli_same_stem(names[index], names[i]))
            continue;
        if (i < index)
            return NULL;
        if (names[i][length] != '\0' && access(names[i], F_OK) != 0)
            return names[i];
    }
    return names[index];
}

static asz_status reduce_stems(spec_run *run, const char **names) {
    const asz_cli_spec_options *options = &run->options;
    int count = 0;
    for (int i = 0; i < options->stem_count; i++)
        count += (names[count] = name_to_open(options->stems, options->stem_count, i)) != NULL;
    asz_status status = ASZ_OK;
    for (int i = 0, done = 0; i < count && status == ASZ_OK && !run->written.incomplete; i += done)
        status = asz_cli_spec_reduce_round(run, names + i, count - i, &done);
    return status;
}

static int reduce_all(spec_run *run) {
    asz_cli_spec_options *options = &run->options;
    const int products = options->request.product_count;
    run->rows = options->files.rows = options->udp.rows = calloc(2 * (size_t)products, sizeof *run->rows);
    if (run->rows == NULL)
        return ASZ_CLI_FAIL("no memory for the counts of rows");
    run->total_rows = run->rows + products;
    if (run->narrates && options->destination == ASZ_CLI_TO_FILES && options->files.voltage_bits == 0)
        asz_cli_rawspec_format(options->files.hdf5);
    const char **names = (const char **)calloc((size_t)options->stem_count, sizeof *names);
    run->written.incomplete = names == NULL;
    const asz_status status = names != NULL ? reduce_stems(run, names) : ASZ_OK;
    free((void *)names);
    if (status != ASZ_OK)
        return asz_cli_report(status);
    if (run->narrates)
        asz_cli_rawspec_rows(run->total_rows, products);
    if (run->written.incomplete)
        return ASZ_CLI_FAIL("no memory for the list of files written");
    return run->failed ? ASZ_EXIT_FAILURE : ASZ_EXIT_OK;
}

static int run_command(int argc, char **argv, bool as_rawspec) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--simulate") == 0)
            return asz_cli_leads() ? asz_cli_spec_simulate(argc, argv) : ASZ_EXIT_OK;
    spec_run run = {.options = {.as_rawspec = as_rawspec, .session.expects_gpu = as_rawspec}};
    int status = ASZ_EXIT_OK;
    const bool goes_on = asz_cli_spec_parse(argc, argv, &run.options, &status);
    run.narrates = run.written.silent = as_rawspec && run.options.destination != ASZ_CLI_TO_STDOUT;
    if (run.narrates)
        asz_cli_rawspec_version();
    if (goes_on)
        status = reduce_all(&run);
    else if (run.narrates && status == ASZ_EXIT_OK)
        asz_cli_rawspec_hdf5();
    asz_context_close(run.options.session.context);
    asz_cli_written_files_free(&run.written);
    asz_cli_spec_options_free(&run.options);
    free(run.rows);
    return status;
}

int asz_cli_spec(int argc, char **argv) {
    return run_command(argc, argv, false);
}

/* rawspec has no status of its own for misuse. */
int asz_cli_rawspec(int argc, char **argv) {
    return run_command(argc, argv, true) == ASZ_EXIT_OK ? ASZ_EXIT_OK : ASZ_EXIT_FAILURE;
}
