#include "spec_options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* NFS may hide a new file for 60 s, and stall for 90 s after its server restarts. */
#define USUAL_IDLE_SECONDS 300

/* What needs more work than one option's reader can do. */
typedef struct {
    asz_cli_integers lengths, sums, modes, taps;
    asz_cli_reals weights;
    asz_spec_taper window;
    int64_t antenna, batch;
    bool follow, direct, cached, simulate;
} typed_options;

static const asz_spec_product default_products[] = {
    {1048576, 51, ASZ_SPEC_POWER}, {8, 128, ASZ_SPEC_POWER}, {1024, 3072, ASZ_SPEC_POWER}};

static const char *read_window(const char *text, void *target) {
    static const char *const names[] = {[ASZ_SPEC_NO_WINDOW] = "none",
                                        [ASZ_SPEC_HANN] = "hann",
                                        [ASZ_SPEC_HAMMING] = "hamming",
                                        [ASZ_SPEC_BLACKMAN] = "blackman"};
    for (asz_spec_taper window = ASZ_SPEC_NO_WINDOW; window <= ASZ_SPEC_BLACKMAN; window++)
        if (strcasecmp(text, names[window]) == 0) {
            *(asz_spec_taper *)target = window;
            return NULL;
        }
    return "hann, hamming, blackman or none";
}

static const char *read_voltage_bits(const char *text, void *target) {
    const int *bits = target;
    return asz_cli_read_quantity(text, target) == NULL && (*bits == 8 || *bits == 16 || *bits == 32)
               ? NULL
               : "8, 16 or 32";
}

static const char *read_gpu(const char *text, void *target) {
    asz_context_options *options = target;
    options->keeps_gpu_index = true;
    return asz_cli_read_index(text, &options->gpu_index);
}

static bool read_table(int argc, char **argv, asz_cli_spec_options *options, typed_options *typed,
                       int *exit_status) {
    asz_spec_request *request = &options->request;
    asz_spec_file_options *files = &options->files;
    asz_spec_open_options *input = &options->input;
    asz_context_options *gpu = &options->session.options;
    const asz_cli_option table[] = {
        {'f', "ffts", "N,...", asz_cli_read_integers, &typed->lengths,
         "FFT length of each product [1048576,8,1024]"},
        {'t', "ints", "T,...", asz_cli_read_integers, &typed->sums, "spectra summed in a row [51,128,3072]"},
        {'p', "pols", "M,...", asz_cli_read_integers, &typed->modes,
         "1 total power, 4 cross products, -4 Stokes; the last repeats [1]"},
        {'d', "dest", "D", asz_cli_read_text, &files->folder,
         "a folder, - for stdout, or HOST:PORT for UDP [beside the input]"},
        {'s', "schan", "K", asz_cli_read_count, &request->first_channel, "first coarse channel [0]"},
        {'n', "nchan", "K", asz_cli_read_count, &request->channel_count, "coarse channels [all from there]"},
        {'o', "outidx", "K", asz_cli_read_index, &files->first_index,
         "number of the first product's file [0]"},
        {'H', "hdrs", NULL, asz_cli_read_flag, &files->headers, "also write the blocks' headers to a file"},
        {'i', "ics", "W,...", asz_cli_read_reals, &typed->weights,
         "write the antennas' weighted sum; one weight, or one each"},
        {'S', "splitant", NULL, asz_cli_read_flag, &request->split, "with -i, write each antenna as well"},
        {'a', "ant", "K", asz_cli_read_integer, &typed->antenna, "write only this antenna, from 0 [all]"},
        {'b', "batch", "K", asz_cli_read_integer, &typed->batch, "no effect: batches follow from --memory"},
        {'g', "gpu", "K", read_gpu, gpu, "the GPU to take, if one is taken [0]"},
        {0, "GPU", "K", read_gpu, gpu, NULL},
        {'j', "fbh5", NULL, asz_cli_read_flag, &files->hdf5, "write .h5 rather than .fil"},
        {'r', "rate", "G", asz_cli_read_above_zero, &options->udp.rate, "Gbit/s to send over UDP [6]"},
        {'z', "debug", NULL, asz_cli_read_flag, &options->session.verbose,
         "describe the device, recordings and products on stderr"},
        {0, "taps", "K,...", asz_cli_read_integers, &typed->taps,
         "taps of a polyphase filterbank; the last repeats [1]"},
        {0, "window", "W", read_window, &typed->window,
         "hann, hamming, blackman or none [hann; none for one tap]"},
        {0, "complex", "BITS", read_voltage_bits, &files->voltage_bits,
         "write complex channels as RAW: 32 (floats), 16 or 8"},
        {0, "gain", "G", asz_cli_read_above_zero, &files->voltage_gain,
         "with --complex, multiply the voltages [1]"},
        {0, "start", "SECONDS", asz_cli_read_from_zero, &input->start, "skip so much of each recording [0]"},
        {0, "duration", "SECONDS", asz_cli_read_above_zero, &input->duration,
         "reduce no more than this [all]"},
        {0, "npol", "P", asz_cli_read_one_or_two, &input->polarisations,
         "1 or 2 polarisations, whatever NPOL says"},
        {0, "follow", NULL, asz_cli_read_flag, &typed->follow, "read on while the recording grows"},
        {0, "idle", "SECONDS", asz_cli_read_above_zero, &input->follow,
         "with --follow, end after so long without growth [300]"},
        {0, "name", "STEM", asz_cli_read_text, &input->stem, "the stem of the outputs' names [the input's]"},
        {0, "direct", NULL, asz_cli_read_flag, &typed->direct,
         "read past the page cache [where that is too small or too slow]"},
        {0, "no-direct", NULL, asz_cli_read_flag, &typed->cached, "read through the page cache"},
        {0, "no-sync", NULL, asz_cli_read_flag, &files->skip_sync,
         "do not wait for the outputs to reach the disk"},
        {0, "simulate", NULL, asz_cli_read_flag, &typed->simulate,
         "write a recording instead; see --simulate --help"},
        {0}};
    const asz_cli_syntax syntax = {
        options->as_rawspec ? "rawspec" : "spec",
        "STEM...",
        "Reduces GUPPI RAW voltages to filterbank spectra, at any FFT length.\n"
        "A STEM stands for STEM.0000.raw, STEM.0001.raw and so on, and so does any of those names.\n"
        "It may also be a named pipe, or - for standard input.",
        table,
        &options->session,
        options->as_rawspec};
    options->stems = argv + 1;
    return asz_cli_parse(&syntax, argc, argv, &options->stem_count, exit_status);
}

static int64_t value_for(const asz_cli_integers *list, int product, int64_t usual) {
    return list->count == 0 ? usual : list->values[product < list->count ? product : list->count - 1];
}

static int make_product(const typed_options *typed, bool voltages, int i, asz_spec_product *product) {
    const asz_spec_product usual =
        typed->lengths.count == 0 ? default_products[i] : (asz_spec_product){.summed = 1};
    const int64_t length = value_for(&typed->lengths, i, usual.length),
                  summed = value_for(&typed->sums, i, usual.summed);
    const int64_t mode = value_for(&typed->modes, i, ASZ_SPEC_POWER), taps = value_for(&typed->taps, i, 1);
    if (length < 1 || length > ASZ_SPEC_MAX_LENGTH)
        return ASZ_CLI_MISUSE("-f needs lengths from 1 to %" PRId64 ", not %" PRId64, ASZ_SPEC_MAX_LENGTH,
                              length);
    if (summed < 1)
        return ASZ_CLI_MISUSE("-t needs counts from 1 up, not %" PRId64, summed);
    if (voltages && summed != 1)
        return ASZ_CLI_MISUSE("--complex does not sum, so -t needs 1, not %" PRId64, summed);
    if (mode != ASZ_SPEC_POWER && mode != ASZ_SPEC_CROSS && mode != ASZ_SPEC_STOKES)
        return ASZ_CLI_MISUSE("-p needs 1, 4 or -4, not %" PRId64, mode);
    if (taps < 1 || taps > ASZ_SPEC_MAX_TAPS)
        return ASZ_CLI_MISUSE("--taps needs counts from 1 to %d, not %" PRId64, ASZ_SPEC_MAX_TAPS, taps);
    *product = (asz_spec_product){length, summed, voltages ? ASZ_SPEC_VOLTAGES : (asz_spec_mode)mode,
                                  (int)taps, typed->window};
    return ASZ_EXIT_OK;
}

static int make_products(const typed_options *typed, asz_cli_spec_options *options) {
    asz_spec_request *request = &options->request;
    const bool voltages = options->files.voltage_bits != 0;
    if (voltages && typed->lengths.count == 0)
        return ASZ_CLI_MISUSE("--complex needs -f");
    if (typed->lengths.count != typed->sums.count && !(voltages && typed->sums.count == 0))
        return ASZ_CLI_MISUSE("-f and -t each need a value for every product, but have %d and %d",
                              typed->lengths.count, typed->sums.count);
    const int count = typed->lengths.count > 0 ? typed->lengths.count
                                               : (int)(sizeof default_products / sizeof default_products[0]);
    if (typed->modes.count > count && !options->as_rawspec) /* which ignores the rest */
        return ASZ_CLI_MISUSE("-p has %d values, which is more than the products (%d)", typed->modes.count,
                              count);
    if (typed->taps.count > count)
        return ASZ_CLI_MISUSE("--taps has %d values, which is more than the products (%d)", typed->taps.count,
                              count);
    asz_spec_product *products = calloc((size_t)count, sizeof *products);
    if (products == NULL)
        return ASZ_CLI_FAIL("no memory for the list of products");
    request->products = products;
    request->product_count = count;
    int status = ASZ_EXIT_OK;
    for (int i = 0; i < count && status == ASZ_EXIT_OK; i++)
        status = make_product(typed, voltages, i, &products[i]);
    return status;
}

/* A folder whose name has a colon is still a folder. */
static asz_cli_spec_destination destination_named(const char *name) {
    if (name != NULL && strcmp(name, "-") == 0)
        return ASZ_CLI_TO_STDOUT;
    return name != NULL && strchr(name, ':') != NULL && access(name, F_OK) != 0 ? ASZ_CLI_TO_UDP
                                                                                : ASZ_CLI_TO_FILES;
}

static bool names_several_recordings(const asz_cli_spec_options *options) {
    for (int i = 1; i < options->stem_count; i++)
        if (!asz_cli_same_stem(options->stems[0], options->stems[i]))
            return true;
    return false;
}

static bool has_other_than(const asz_cli_integers *list, int64_t value) {
    for (int i = 0; i < list->count; i++)
        if (list->values[i] != value)
            return true;
    return false;
}

static int check_together(const asz_cli_spec_options *options, const typed_options *typed) {
    const asz_spec_file_options *files = &options->files;
    const bool voltages = files->voltage_bits != 0, to_files = options->destination == ASZ_CLI_TO_FILES;
    const struct {
        bool broken;
        const char *rule;
    } rules[] = {
        {typed->simulate, "--simulate must be spelt in full"},
        {options->stem_count == 0, "a stem is needed, such as scan for scan.0000.raw"},
        {typed->antenna < -1, "-a needs an antenna from 0 up, or -1 for all"},
        {typed->antenna >= 0 && typed->weights.count > 0 && !options->request.split,
         "-i sums all antennas, so -a has nothing to select; add -S to write both"},
        {options->destination == ASZ_CLI_TO_STDOUT && names_several_recordings(options),
         "stdout takes one file, so -d - takes one stem"},
        {files->hdf5 && !to_files, "-j needs a folder to write in, not stdout or UDP"},
        {files->headers && !to_files, "-H needs a folder to write in, not stdout or UDP"},
        {voltages && (files->hdf5 || typed->modes.count > 0 || typed->weights.count > 0),
         "--complex writes voltages as RAW, so it does not go with -j, -p or -i"},
        {voltages && options->destination == ASZ_CLI_TO_UDP, "--complex cannot be sent over UDP"},
        {options->destination == ASZ_CLI_TO_UDP && has_other_than(&typed->modes, ASZ_SPEC_POWER),
         "UDP carries total power only, so -p needs 1"},
        {files->voltage_gain != 0 && !voltages, "--gain needs --complex"},
        {options->input.follow != 0 && !typed->follow, "--idle needs --follow"},
        {typed->direct && typed->cached, "--direct and --no-direct contradict each other"},
    };
    for (size_t i = 0; i < sizeof rules / sizeof rules[0]; i++)
        if (rules[i].broken)
            return ASZ_CLI_MISUSE("%s", rules[i].rule);
    return ASZ_EXIT_OK;
}

static int settle(asz_cli_spec_options *options, const typed_options *typed) {
    if (check_together(options, typed) != ASZ_EXIT_OK)
        return ASZ_EXIT_MISUSE;
    options->udp.destination = options->files.folder;
    if (typed->follow && options->input.follow == 0)
        options->input.follow = USUAL_IDLE_SECONDS;
    if (typed->direct || typed->cached)
        options->input.reading = typed->direct ? ASZ_SPEC_READ_DIRECT : ASZ_SPEC_READ_CACHED;
    if (typed->antenna >= 0) {
        options->request.first_antenna = typed->antenna;
        options->request.antenna_count = 1;
    }
    return make_products(typed, options);
}

bool asz_cli_spec_parse(int argc, char **argv, asz_cli_spec_options *options, int *exit_status) {
    typed_options typed = {.antenna = -1};
    const bool goes_on = read_table(argc, argv, options, &typed, exit_status);
    options->destination = destination_named(options->files.folder);
    options->request.weights = typed.weights.values;
    options->request.weight_count = typed.weights.count;
    if (goes_on)
        *exit_status = settle(options, &typed);
    free(typed.lengths.values);
    free(typed.sums.values);
    free(typed.modes.values);
    free(typed.taps.values);
    return goes_on && *exit_status == ASZ_EXIT_OK;
}

void asz_cli_spec_options_free(asz_cli_spec_options *options) {
    free((void *)options->request.products);
    free((void *)options->request.weights);
}
