/* anysize spec: each stem in turn, to files, stdout or UDP. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ledger.h"
#include "spec_options.h"
#include "spec_report.h"

typedef struct {
    asz_cli_spec_options options;
    asz_cli_ledger ledger;
    bool narrates;              /* stdout gets rawspec's lines, and not the files' names */
    int64_t *rows, *total_rows; /* of each product: from the latest stem, and from all */
} spec_run;

static int check_files(spec_run *run, const asz_spec_recording *recording) {
    asz_spec_file_options files = run->options.files;
    files.user = &run->ledger;
    files.each_file = asz_cli_ledger_look_up;
    files.rows = NULL;
    run->ledger.clash = NULL;
    const asz_status status = asz_spec_check_files(recording, &run->options.request, &files);
    if (status == ASZ_OK && run->ledger.clash != NULL)
        return ASZ_CLI_FAIL("%s: not reduced, because it would overwrite %s, which an earlier stem wrote",
                            asz_spec_recording_info(recording)->stem, run->ledger.clash);
    return asz_cli_report(status);
}

static asz_status deliver(spec_run *run, const asz_spec_recording *recording) {
    asz_cli_spec_options *options = &run->options;
    asz_context *context = options->session.context;
    const asz_observer observer = asz_cli_observer(&options->session);
    if (options->destination == ASZ_CLI_TO_UDP)
        return asz_spec_send(context, recording, &options->request, &options->udp, &observer);
    if (options->destination == ASZ_CLI_TO_STDOUT)
        return asz_spec_write_descriptor(context, recording, &options->request, STDOUT_FILENO,
                                         &options->files, &observer);
    options->files.user = &run->ledger;
    options->files.each_file = asz_cli_ledger_add;
    return asz_spec_write_files(context, recording, &options->request, &options->files, &observer);
}

static int reduce(spec_run *run, const asz_spec_recording *recording) {
    if (run->options.session.verbose)
        asz_cli_spec_describe(asz_spec_recording_info(recording), &run->options.request);
    if (run->options.destination == ASZ_CLI_TO_FILES && check_files(run, recording) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;
    const asz_status status = asz_cli_begin_job(&run->options.session);
    return status == ASZ_OK ? asz_cli_end_job(deliver(run, recording)) : asz_cli_report(status);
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

static int reduce_stem(spec_run *run, const char *name) {
    const asz_cli_spec_options *options = &run->options;
    if (run->narrates)
        asz_cli_rawspec_stem(name);
    const asz_observer observer = asz_cli_observer(&options->session);
    asz_spec_recording *recording = NULL;
    const asz_status opened = asz_spec_recording_open_with(name, &options->input, &observer, &recording);
    if (run->narrates)
        asz_cli_rawspec_files(name, opened == ASZ_OK ? asz_spec_recording_info(recording) : NULL);
    const int status = opened == ASZ_OK ? reduce(run, recording) : asz_cli_report(opened);
    asz_spec_recording_close(recording);
    for (int i = 0; i < options->request.product_count; i++) {
        run->total_rows[i] += run->rows[i];
        run->rows[i] = 0;
    }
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
    bool failed = false;
    for (int i = 0; i < options->stem_count && !run->ledger.incomplete; i++) {
        const char *name = name_to_open(options->stems, options->stem_count, i);
        failed |= name != NULL && reduce_stem(run, name) != ASZ_EXIT_OK;
    }
    if (run->narrates)
        asz_cli_rawspec_rows(run->total_rows, products);
    if (run->ledger.incomplete)
        return ASZ_CLI_FAIL("no memory for the list of files written");
    return failed ? ASZ_EXIT_FAILURE : ASZ_EXIT_OK;
}

static int run_command(int argc, char **argv, bool as_rawspec) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--simulate") == 0)
            return asz_cli_spec_simulate(argc, argv);
    spec_run run = {.options = {.as_rawspec = as_rawspec, .session.expects_gpu = as_rawspec}};
    int status = ASZ_EXIT_OK;
    const bool goes_on = asz_cli_spec_parse(argc, argv, &run.options, &status);
    run.narrates = run.ledger.silent = as_rawspec && run.options.destination != ASZ_CLI_TO_STDOUT;
    if (run.narrates)
        asz_cli_rawspec_version();
    if (goes_on)
        status = reduce_all(&run);
    else if (run.narrates && status == ASZ_EXIT_OK)
        asz_cli_rawspec_hdf5();
    asz_context_close(run.options.session.context);
    asz_cli_ledger_free(&run.ledger);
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
