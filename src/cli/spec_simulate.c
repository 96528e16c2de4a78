/* anysize spec --simulate */
#include <stdlib.h>

#include "anysize/spec.h"
#include "cli.h"

typedef struct {
    int count;
    asz_spec_tone *values;
} tone_list;

static const char *read_tone(const char *text, void *target) {
    tone_list *tones = target;
    asz_cli_reals numbers = {0};
    const char *needed = "MHz[,Hz/s[,strength]]";
    if (asz_cli_read_reals(text, &numbers) == NULL && numbers.count <= 3) {
        asz_spec_tone *grown = reallocarray(tones->values, (size_t)tones->count + 1, sizeof *grown);
        needed = grown != NULL ? NULL : "more memory";
        if (grown != NULL) {
            grown[tones->count++] = (asz_spec_tone){.frequency = numbers.values[0],
                                                    .drift = numbers.count > 1 ? numbers.values[1] : 0,
                                                    .strength = numbers.count > 2 ? numbers.values[2] : 0.1};
            tones->values = grown;
        }
    }
    free(numbers.values);
    return needed;
}

static void print_file(void *user, const char *path) {
    (void)user;
    asz_cli_print_file(path);
}

static int simulate(asz_cli_session *session, const char *stem, const asz_spec_simulation *simulation) {
    const asz_status status = asz_cli_begin_job(session);
    if (status != ASZ_OK)
        return asz_cli_report(status);
    const asz_observer observer = asz_cli_observer(session);
    return asz_cli_end_job(asz_spec_simulate(session->context, stem, simulation, &observer));
}

int asz_cli_spec_simulate(int argc, char **argv) {
    asz_cli_session session = {.needs_no_gpu = true};
    asz_spec_simulation wanted = {.each_file = print_file};
    tone_list tones = {0};
    bool chosen = false;
    const asz_cli_option options[] = {
        {0, "simulate", NULL, asz_cli_read_flag, &chosen, NULL},
        {0, "antennas", "N", asz_cli_read_positive, &wanted.antennas, "antennas [1]"},
        {0, "channels", "N", asz_cli_read_positive, &wanted.channels, "coarse channels of an antenna [8]"},
        {0, "block-samples", "N", asz_cli_read_positive, &wanted.block_samples, "samples in a block [65536]"},
        {0, "blocks", "N", asz_cli_read_positive, &wanted.blocks, "blocks in all [16]"},
        {0, "blocks-per-file", "N", asz_cli_read_positive, &wanted.blocks_per_file, "blocks in a file [128]"},
        {0, "bits", "N", asz_cli_read_quantity, &wanted.bits, "2, 4, 8 or 16 [8]"},
        {0, "polarisations", "N", asz_cli_read_quantity, &wanted.polarisations, "1 or 2 [2]"},
        {0, "frequency", "MHZ", asz_cli_read_nonzero, &wanted.frequency, "centre of the band [1420]"},
        {0, "bandwidth", "MHZ", asz_cli_read_nonzero, &wanted.bandwidth,
         "negative for a descending band [2.9296875 a channel]"},
        {0, "tone", "F[,D[,S]]", read_tone, &tones,
         "add a tone at F MHz, drifting D Hz/s [0], S times the noise's rms [0.1]"},
        {0, "seed", "N", asz_cli_read_integer, &wanted.seed, "of the noise [0]"},
        {0}};
    const asz_cli_syntax syntax = {
        "spec --simulate", "STEM",
        "Writes noise and drifting tones to STEM.0000.raw and so on, which must not exist yet.", options,
        &session};
    int stems = 0, status = ASZ_EXIT_OK;
    if (asz_cli_parse(&syntax, argc, argv, &stems, &status)) {
        wanted.tones = tones.values;
        wanted.tone_count = tones.count;
        status = stems == 1 ? simulate(&session, argv[1], &wanted)
                            : ASZ_CLI_MISUSE("--simulate needs one stem, and was given %d", stems);
    }
    asz_context_close(session.context);
    free(tones.values);
    return status;
}
