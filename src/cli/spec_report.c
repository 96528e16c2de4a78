#include "spec_report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

static const char *planes_of(asz_spec_mode mode) {
    return mode == ASZ_SPEC_POWER    ? "total power"
           : mode == ASZ_SPEC_CROSS  ? "cross products"
           : mode == ASZ_SPEC_STOKES ? "Stokes values"
                                     : "complex voltages";
}

void asz_cli_spec_describe(const asz_spec_info *info, const asz_spec_request *request) {
    const asz_spec_input *input = &info->input;
    asz_cli_say("%s: %" PRId64 " x %" PRId64 " x %d (antennas, channels, polarisations), %d-bit %s, %" PRId64
                " samples a block, overlap %" PRId64,
                info->stem, input->antennas, input->channels, input->polarisations, input->bits,
                input->floating ? "floats" : "integers", input->block_samples, input->overlap);
    asz_cli_say("%s: %s at %s, %.9g MHz wide around %.9g MHz, from MJD %.9f", info->stem, info->source,
                info->telescope, info->bandwidth, info->frequency, info->start_mjd);
    if (info->samples == ASZ_SPEC_UNKNOWN)
        asz_cli_say("%s: its length is not known beforehand", info->stem);
    else
        asz_cli_say("%s: %.6g s; files %" PRId64 ", blocks %" PRId64 ", lost %" PRId64, info->stem,
                    (double)info->samples * info->sample_time, info->files, info->blocks, info->lost_blocks);
    for (int i = 0; i < request->product_count; i++) {
        const asz_spec_product *product = &request->products[i];
        const double length = (double)product->length;
        asz_cli_say("%s: product %d: %s, length %" PRId64 ", taps %d, summed %" PRId64
                    "; channels of %.6g Hz, rows of %.6g s",
                    info->stem, i, planes_of(product->mode), product->length, product->taps, product->summed,
                    1e6 * info->bandwidth / (double)input->channels / length,
                    info->sample_time * length * (double)product->summed);
    }
}

void asz_cli_rawspec_version(void) {
    printf("rawspec %s using librawspec %s and cuFFT none\n", ASZ_RAWSPEC_VERSION, ASZ_RAWSPEC_VERSION);
}

void asz_cli_rawspec_hdf5(void) {
    const char *version = NULL;
    if (asz_spec_hdf5_version(&version) == ASZ_OK)
        printf("HDF5 library version: %s\nThe bitshuffle filter is available: it is built in.\n", version);
    else
        printf("No -j and no bitshuffle: %s\n", asz_error_message());
}

void asz_cli_rawspec_format(bool hdf5) {
    printf("writing output files in %s format\n", hdf5 ? "FBH5" : "SIGPROC Filterbank");
}

/* Flushed, since opening a pipe may wait. */
void asz_cli_rawspec_stem(const char *name) {
    printf("working stem: %s\n", name);
    (void)fflush(stdout);
}

static void print_file(const char *stem, size_t length, long long number) {
    char path[ASZ_PATH_BYTES];
    (void)snprintf(path, sizeof path, "%.*s.%04lld.raw", (int)length, stem, number);
    if (access(path, R_OK) == 0)
        printf("opening file: %s\n", path);
    else
        printf("opening file: %s [%s]\n", path, strerror(errno));
}

/* As with rawspec, the list of a sequence ends with the first file that is absent. */
void asz_cli_rawspec_files(const char *name, const asz_spec_info *info) {
    const char *first = info != NULL ? info->first_file : name;
    const size_t length = asz_spec_stem_length(first);
    if (first[length] != '\0') {
        const long long number = strtoll(first + length + 1, NULL, 10);
        const int64_t last = info != NULL && info->files != ASZ_SPEC_UNKNOWN ? info->files : 0;
        for (int64_t i = 0; i <= last; i++)
            print_file(first, length, number + i);
    } else if (info != NULL || access(name, F_OK) == 0) {
        printf("opening file: %s\n", first);
    } else {
        print_file(name, length, 0);
    }
    (void)fflush(stdout);
}

void asz_cli_rawspec_rows(const int64_t *rows, int products) {
    for (int i = 0; i < products; i++)
        printf("output product %d: %" PRId64 " spectra\n", i, rows[i]);
}
