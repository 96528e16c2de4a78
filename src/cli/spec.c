/* anysize spec: rawspec's flags, over anysize/spec.h. */
#include "anysize/spec.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "ledger.h"

typedef struct {
    asz_cli_session session;
    asz_cli_integers lengths, sums, modes;
    asz_cli_reals weights;
    int64_t antenna, batch;
    bool hdf5, simulate;
    const char *rate;
    asz_spec_product *products;
    asz_spec_request request;
    asz_spec_file_options files;
    asz_cli_ledger ledger;
} spec_run;

static const asz_spec_product default_products[] = {
    {1048576, 51, ASZ_SPEC_POWER}, {8, 128, ASZ_SPEC_POWER}, {1024, 3072, ASZ_SPEC_POWER}};

static bool parse(spec_run *run, int argc, char **argv, int *stems, int *exit_status) {
    asz_spec_request *request = &run->request;
    asz_spec_file_options *files = &run->files;
    int *gpu = &run->session.options.gpu_index;
    const asz_cli_option options[] = {
        {'f', "ffts", "N,...", asz_cli_read_integers, &run->lengths,
         "FFT length of each product [1048576,8,1024]"},
        {'t', "ints", "T,...", asz_cli_read_integers, &run->sums, "spectra summed in a row [51,128,3072]"},
        {'p', "pols", "M,...", asz_cli_read_integers, &run->modes,
         "1 total power, 4 cross products, -4 Stokes; the last repeats [1]"},
        {'d', "dest", "FOLDER", asz_cli_read_text, &files->folder, "where to write [beside the input]"},
        {'s', "schan", "K", asz_cli_read_count, &request->first_channel, "first coarse channel [0]"},
        {'n', "nchan", "K", asz_cli_read_count, &request->channel_count, "coarse channels [all from there]"},
        {'o', "outidx", "K", asz_cli_read_index, &files->first_index,
         "number of the first product's file [0]"},
        {'H', "hdrs", NULL, asz_cli_read_flag, &files->headers, "also write the blocks' headers to a file"},
        {'i', "ics", "W,...", asz_cli_read_reals, &run->weights,
         "write the antennas' weighted sum; one weight, or one each"},
        {'S', "splitant", NULL, asz_cli_read_flag, &request->split, "with -i, write each antenna as well"},
        {'a', "ant", "K", asz_cli_read_integer, &run->antenna, "write only this antenna, from 0 [all]"},
        {'b', "batch", "K", asz_cli_read_count, &run->batch, "no effect: batches follow from --memory"},
        {'g', "gpu", "K", asz_cli_read_index, gpu, "the GPU to take, if one is taken [0]"},
        {0, "GPU", "K", asz_cli_read_index, gpu, NULL},
        {'j', "fbh5", NULL, asz_cli_read_flag, &run->hdf5, NULL},
        {'r', "rate", "G", asz_cli_read_text, &run->rate, NULL},
        {0, "no-sync", NULL, asz_cli_read_flag, &files->skip_sync,
         "do not wait for the outputs to reach the disk"},
        {0, "simulate", NULL, asz_cli_read_flag, &run->simulate,
         "write a recording instead; see --simulate --help"},
        {0}};
    const asz_cli_syntax syntax = {
        "spec", "STEM...",
        "Reduces GUPPI RAW voltages to SIGPROC filterbank spectra, at any FFT length.\n"
        "A STEM stands for STEM.0000.raw, STEM.0001.raw and so on, and so does any of those names.",
        options, &run->session};
    return asz_cli_parse(&syntax, argc, argv, stems, exit_status);
}

static int check_product(int64_t length, int64_t summed, int64_t mode) {
    if (length < 1 || length > ASZ_SPEC_MAX_LENGTH)
        return ASZ_CLI_MISUSE("-f needs lengths from 1 to %" PRId64 ", not %" PRId64, ASZ_SPEC_MAX_LENGTH,
                              length);
    if (summed < 1)
        return ASZ_CLI_MISUSE("-t needs counts from 1 up, not %" PRId64, summed);
    if (mode != ASZ_SPEC_POWER && mode != ASZ_SPEC_CROSS && mode != ASZ_SPEC_STOKES)
        return ASZ_CLI_MISUSE("-p needs 1, 4 or -4, not %" PRId64, mode);
    return ASZ_EXIT_OK;
}

static int make_products(spec_run *run) {
    if (run->lengths.count != run->sums.count)
        return ASZ_CLI_MISUSE("-f and -t each need a value for every product, but have %d and %d",
                              run->lengths.count, run->sums.count);
    const bool given = run->lengths.count > 0;
    const int count =
        given ? run->lengths.count : (int)(sizeof default_products / sizeof default_products[0]);
    if (run->modes.count > count)
        return ASZ_CLI_MISUSE("-p has %d values, which is more than the products (%d)", run->modes.count,
                              count);
    run->products = calloc((size_t)count, sizeof *run->products);
    if (run->products == NULL)
        return ASZ_CLI_FAIL("no memory for the list of products");
    int64_t mode = ASZ_SPEC_POWER;
    for (int i = 0; i < count; i++) {
        const int64_t length = given ? run->lengths.values[i] : default_products[i].length;
        const int64_t summed = given ? run->sums.values[i] : default_products[i].summed;
        mode = i < run->modes.count ? run->modes.values[i] : mode;
        if (check_product(length, summed, mode) != ASZ_EXIT_OK)
            return ASZ_EXIT_MISUSE;
        run->products[i] = (asz_spec_product){length, summed, (asz_spec_mode)mode};
    }
    run->request.products = run->products;
    run->request.product_count = count;
    return ASZ_EXIT_OK;
}

static int make_request(spec_run *run) {
    if (run->antenna < -1)
        return ASZ_CLI_MISUSE("-a needs an antenna from 0 up, or -1 for all, not %" PRId64, run->antenna);
    if (run->antenna >= 0 && run->weights.count > 0 && !run->request.split)
        return ASZ_CLI_MISUSE("-i sums all antennas, so -a has nothing to select; add -S to write both");
    if (run->antenna >= 0) {
        run->request.first_antenna = run->antenna;
        run->request.antenna_count = 1;
    }
    run->request.weights = run->weights.values;
    run->request.weight_count = run->weights.count;
    return make_products(run);
}

static int check_arguments(const spec_run *run, int stems) {
    const char *folder = run->files.folder;
    if (run->simulate)
        return ASZ_CLI_MISUSE("--simulate must be spelt in full");
    if (run->hdf5)
        return ASZ_CLI_MISUSE("-j is not supported: this version writes .fil files, not HDF5");
    if (run->rate != NULL || (folder != NULL && strchr(folder, ':') != NULL && access(folder, F_OK) != 0))
        return ASZ_CLI_MISUSE("-r and -d HOST:PORT are not supported: this version writes files, not UDP");
    return stems > 0 ? ASZ_EXIT_OK
                     : ASZ_CLI_MISUSE("a stem is needed, as in `anysize spec -f 1024 -t 16 STEM`");
}

static int reduce(spec_run *run, const asz_spec_recording *recording) {
    const char *stem = asz_spec_recording_info(recording)->stem;
    run->files.user = &run->ledger;
    run->files.each_file = asz_cli_ledger_look_up;
    run->ledger.clash = NULL;
    asz_status status = asz_spec_check_files(recording, &run->request, &run->files);
    if (status != ASZ_OK)
        return asz_cli_report(status);
    if (run->ledger.clash != NULL)
        return ASZ_CLI_FAIL("%s: not reduced, because it would overwrite %s, which an earlier stem wrote",
                            stem, run->ledger.clash);
    status = asz_cli_begin_job(&run->session);
    if (status != ASZ_OK)
        return asz_cli_report(status);
    const asz_observer observer = asz_cli_observer(&run->session);
    run->files.each_file = asz_cli_ledger_add;
    return asz_cli_end_job(
        asz_spec_write_files(run->session.context, recording, &run->request, &run->files, &observer));
}

/* `anysize spec *.raw` names each recording many times, and only the first counts: the others give null. If
 * one of them is of a missing file, that one is given, so that the recording fails. */
static const char *name_to_open(char *const *names, int count, int index) {
    const size_t length = asz_spec_stem_length(names[index]);
    for (int i = 0; i < count; i++) {
        if (strncmp(names[i], names[index], length) != 0 || asz_spec_stem_length(names[i]) != length)
            continue;
        if (i < index)
            return NULL;
        if (names[i][length] != '\0' && access(names[i], F_OK) != 0)
            return names[i];
    }
    return names[index];
}

static int reduce_all(spec_run *run, char *const *names, int count) {
    bool failed = false;
    for (int i = 0; i < count && !run->ledger.incomplete; i++) {
        const char *name = name_to_open(names, count, i);
        if (name == NULL)
            continue;
        const asz_observer observer = asz_cli_observer(&run->session);
        asz_spec_recording *recording = NULL;
        failed |= asz_cli_report(asz_spec_recording_open(name, &observer, &recording)) != ASZ_EXIT_OK ||
                  reduce(run, recording) != ASZ_EXIT_OK;
        asz_spec_recording_close(recording);
    }
    if (run->ledger.incomplete)
        return ASZ_CLI_FAIL("no memory for the list of files written");
    return failed ? ASZ_EXIT_FAILURE : ASZ_EXIT_OK;
}

int asz_cli_spec(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--simulate") == 0)
            return asz_cli_spec_simulate(argc, argv);
    spec_run run = {.antenna = -1};
    int stems = 0, status = ASZ_EXIT_OK;
    if (parse(&run, argc, argv, &stems, &status)) {
        status = check_arguments(&run, stems);
        if (status == ASZ_EXIT_OK)
            status = make_request(&run);
        if (status == ASZ_EXIT_OK)
            status = reduce_all(&run, argv + 1, stems);
    }
    asz_context_close(run.session.context);
    asz_cli_ledger_free(&run.ledger);
    free(run.products);
    free(run.lengths.values);
    free(run.sums.values);
    free(run.modes.values);
    free(run.weights.values);
    return status;
}
