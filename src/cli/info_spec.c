/* What `anysize info` says of the spectrometer's files: recordings and spectra. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "anysize/filterbank.h"
#include "anysize/spec.h"
#include "info.h"
#include "text.h"

static void describe_time(asz_cli_sheet *sheet, double mjd, int64_t steps, const char *noun, double step) {
    asz_cli_words first, second;
    asz_cli_describe_start(sheet, mjd);
    asz_cli_fact_real(sheet, "time_step_s", step);
    asz_cli_fact_real(sheet, "duration_s", (double)steps * step);
    if (isfinite(step))
        asz_cli_line(sheet, "duration", "%s, in " COUNTED " of %s",
                     asz_cli_duration((double)steps * step, &first), COUNT(steps, noun),
                     asz_cli_duration(step, &second));
    else
        asz_cli_line(sheet, "duration", "unknown");
}

static void describe_band(asz_cli_sheet *sheet, double first_frequency, double width, int64_t channels) {
    const double start = first_frequency - width / 2, end = start + width * (double)channels;
    asz_cli_fact_integer(sheet, "channels", channels);
    asz_cli_fact_real(sheet, "first_channel_mhz", first_frequency);
    asz_cli_fact_real(sheet, "channel_width_mhz", width);
    asz_cli_fact_real(sheet, "low_mhz", fmin(start, end));
    asz_cli_fact_real(sheet, "high_mhz", fmax(start, end));
    asz_cli_fact_real(sheet, "bandwidth_mhz", fabs(width) * (double)channels);
    if (!isfinite(end)) {
        asz_cli_line(sheet, "band", "unknown");
        return;
    }
    asz_cli_words words;
    asz_cli_line(sheet, "band", "%.13g to %.13g MHz, %s wide", fmin(start, end), fmax(start, end),
                 asz_cli_frequency(fabs(width) * (double)channels, &words));
    asz_cli_line(sheet, "channels", "%" PRId64 " of %s, %s", channels, asz_cli_frequency(fabs(width), &words),
                 width < 0 ? "descending" : "ascending");
}

static void describe_blocks(asz_cli_sheet *sheet, const asz_spec_info *info) {
    const asz_spec_input *input = &info->input;
    const int64_t block_bytes =
        input->antennas * input->channels * input->block_samples * input->polarisations * 2 * input->bits / 8;
    const int64_t data_bytes = block_bytes * (info->blocks - info->lost_blocks);
    asz_cli_fact_integer(sheet, "antennas", input->antennas);
    asz_cli_fact_integer(sheet, "polarisations", input->polarisations);
    asz_cli_fact_integer(sheet, "samples", info->samples);
    asz_cli_fact_integer(sheet, "bits", input->bits);
    asz_cli_fact_flag(sheet, "floating", input->floating);
    asz_cli_fact_flag(sheet, "time_major", input->time_major);
    asz_cli_fact_integer(sheet, "blocks", info->blocks);
    asz_cli_fact_integer(sheet, "missing_blocks", info->lost_blocks);
    asz_cli_fact_integer(sheet, "block_samples", input->block_samples);
    asz_cli_fact_integer(sheet, "overlap_samples", input->overlap);
    asz_cli_fact_integer(sheet, "block_bytes", block_bytes);
    asz_cli_fact_integer(sheet, "data_bytes", data_bytes);
    asz_cli_fact_integer(sheet, "files", info->files);
    asz_cli_words words;
    asz_cli_line(sheet, "shape", COUNTED " x " COUNTED " x " COUNTED " x " COUNTED,
                 COUNT(input->antennas, "antenna"), COUNT(input->channels, "channel"),
                 COUNT(info->samples, "sample"), COUNT(input->polarisations, "polarisation"));
    asz_cli_line(sheet, "values", "complex, %d-bit %s%s", input->bits,
                 input->floating ? "floats" : "integers", input->time_major ? ", time-major" : "");
    asz_cli_line(sheet, "blocks", "%" PRId64 " of %s, each " COUNTED " with an overlap of %" PRId64,
                 info->blocks, asz_cli_size(block_bytes, &words), COUNT(input->block_samples, "sample"),
                 input->overlap);
    asz_cli_line(sheet, "missing", COUNTED " (%.3g%%)", COUNT(info->lost_blocks, "block"),
                 info->blocks > 0 ? 100 * (double)info->lost_blocks / (double)info->blocks : 0);
    asz_cli_line(sheet, "size", "%s of samples in " COUNTED, asz_cli_size(data_bytes, &words),
                 COUNT(info->files, "file"));
}

asz_status asz_cli_describe_recording(const char *path, int polarisations, const asz_observer *observer,
                                      asz_cli_sheet *sheet) {
    asz_spec_recording *recording = NULL;
    const asz_status status = asz_spec_recording_open_with(
        path, &(asz_spec_open_options){.polarisations = polarisations, .may_be_empty = true}, observer,
        &recording);
    if (status != ASZ_OK)
        return status;
    const asz_spec_info *info = asz_spec_recording_info(recording);
    asz_cli_describe_file(sheet, path, "raw", "GUPPI RAW");
    asz_cli_fact_text(sheet, "stem", info->stem);
    asz_cli_fact_text(sheet, "telescope", info->telescope);
    asz_cli_fact_integer(sheet, "beam", info->beam);
    asz_cli_line(sheet, "telescope", "%s", info->telescope);
    asz_cli_describe_source(sheet, info->source, info->right_ascension, info->declination);
    describe_time(sheet, info->start_mjd, info->samples, "sample", info->sample_time);
    const double width = info->bandwidth / (double)info->input.channels;
    describe_band(sheet, info->frequency - (info->bandwidth - width) / 2, width, info->input.channels);
    describe_blocks(sheet, info);
    asz_spec_recording_close(recording);
    return ASZ_OK;
}

static void describe_rows(asz_cli_sheet *sheet, const asz_filterbank_info *info) {
    const asz_filterbank_header *header = &info->header;
    const double data_bytes =
        ceil((double)info->rows * header->planes * (double)header->channels * header->bits / 8);
    asz_cli_fact_integer(sheet, "rows", info->rows);
    asz_cli_fact_integer(sheet, "planes", header->planes);
    asz_cli_fact_integer(sheet, "fine_per_coarse", header->length);
    asz_cli_fact_integer(sheet, "bits", header->bits);
    asz_cli_fact_integer(sheet, "data_bytes", fabs(data_bytes) < 0x1p63 ? (int64_t)data_bytes : INT64_MAX);
    asz_cli_fact_integer(sheet, "file_bytes", info->file_bytes);
    if (header->length > 0)
        asz_cli_line(sheet, "coarse", COUNTED " of %" PRId64 " fine ones",
                     COUNT(header->channels / header->length, "channel"), header->length);
    asz_cli_line(sheet, "shape", COUNTED " x " COUNTED " x " COUNTED, COUNT(info->rows, "row"),
                 COUNT(header->planes, "plane"), COUNT(header->channels, "channel"));
    asz_cli_line(sheet, "values", "%d-bit", header->bits);
    asz_cli_words words;
    asz_cli_line(sheet, "size", "%s", asz_cli_size(info->file_bytes, &words));
}

asz_status asz_cli_describe_spectra(const char *path, const asz_observer *observer, asz_cli_sheet *sheet) {
    asz_filterbank_file *file = NULL;
    const asz_status status = asz_filterbank_open(path, observer, &file);
    if (status != ASZ_OK)
        return status;
    const asz_filterbank_info *info = asz_filterbank_file_info(file);
    const asz_filterbank_header *header = &info->header;
    const bool hdf5 = info->format == ASZ_FORMAT_HDF5;
    asz_cli_describe_file(sheet, path, hdf5 ? "h5" : "fil", hdf5 ? "FBH5" : "SIGPROC filterbank");
    asz_cli_fact_text(sheet, "raw_file", header->raw_file);
    asz_cli_fact_integer(sheet, "telescope_id", header->telescope);
    asz_cli_fact_integer(sheet, "machine_id", header->machine);
    asz_cli_fact_integer(sheet, "beam", header->beam);
    if (header->raw_file[0] != '\0')
        asz_cli_line(sheet, "made from", "%s", header->raw_file);
    asz_cli_describe_source(sheet, header->source, header->right_ascension, header->declination);
    describe_time(sheet, header->start_mjd, info->rows, "row", header->row_time);
    describe_band(sheet, header->first_frequency, header->channel_width, header->channels);
    describe_rows(sheet, info);
    asz_filterbank_close(file);
    return ASZ_OK;
}
