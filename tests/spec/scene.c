#include "spec/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "spec/job.h"
#include "spec/model.h"
#include "support/random.h"

typedef struct {
    const scene *plot;
    uint8_t *bytes;
    int64_t channel_bytes, block_bytes, fresh_samples, channels;
    float **found; /* for each product: [antenna, then their sum][row][plane][channel][bin], at first NaN */
    _Atomic int64_t bytes_read, most_channels;
    atomic_bool delivered_twice;
} stage;

static bool is_lost(const scene *plot, int64_t block) {
    return block < 64 && (plot->lost >> block & 1);
}

static int64_t rows_of(const stage *set, int product) {
    const asz_spec_product *wanted = &set->plot->request.products[product];
    return model_frames(wanted, set->plot->blocks * set->fresh_samples) / wanted->summed;
}

static int64_t antenna_values(const stage *set, int product) {
    const asz_spec_product *wanted = &set->plot->request.products[product];
    return rows_of(set, product) * model_planes(&set->plot->input, wanted) * set->channels * wanted->length;
}

static asz_status take_rows(void *user, const asz_spec_rows *rows) {
    stage *set = user;
    const int64_t length = set->plot->request.products[rows->product].length;
    const int64_t place = rows->antenna == ASZ_SPEC_ANTENNA_SUM ? set->plot->input.antennas : rows->antenna;
    const int64_t run = rows->channel_count * length;
    for (int64_t i = 0; i < rows->row_count * rows->planes; i++) {
        float *to = set->found[rows->product] + place * antenna_values(set, rows->product) +
                    ((rows->first_row * rows->planes + i) * set->channels + rows->first_channel) * length;
        if (!isnan(*to))
            set->delivered_twice = true;
        memcpy(to, rows->values + i * run, (size_t)run * sizeof *to);
    }
    if (rows->channel_count > set->most_channels)
        set->most_channels = rows->channel_count;
    return ASZ_OK;
}

static asz_status read_piece(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    stage *set = (stage *)self;
    const asz_spec_input *input = &set->plot->input;
    const int64_t block = piece->samples.first / set->fresh_samples;
    const int64_t offset =
        piece->samples.first % set->fresh_samples * set->channel_bytes / input->block_samples;
    const int64_t bytes = piece->samples.count * set->channel_bytes / input->block_samples;
    *lost = is_lost(set->plot, block);
    for (int64_t i = 0; i < piece->channels.count && !*lost; i++)
        memcpy((char *)to + i * pitch,
               set->bytes + block * set->block_bytes + (piece->channels.first + i) * set->channel_bytes +
                   offset,
               (size_t)bytes);
    set->bytes_read += bytes * piece->channels.count;
    return ASZ_OK;
}

static asz_status push_blocks(asz_context *context, const stage *set, asz_spec_sink sink) {
    const scene *plot = set->plot;
    asz_spec_stream *stream = NULL;
    asz_status status = asz_spec_stream_open(context, &plot->input, &plot->request, sink, &stream);
    for (int64_t block = 0; block < plot->blocks && status == ASZ_OK; block++) {
        status =
            asz_spec_stream_push(stream, is_lost(plot, block) ? NULL : set->bytes + block * set->block_bytes);
        if (status == ASZ_OK && (block == plot->blocks - 1 || (block < 64 && (plot->flushes >> block & 1))))
            status = asz_spec_stream_flush(stream);
    }
    asz_spec_stream_close(stream);
    return status;
}

/* [polarisation][sample] of one channel, counted among those of all antennas. */
static double complex *samples_of(const stage *set, const asz_spec_product *wanted, int64_t channel) {
    const asz_spec_input *input = &set->plot->input;
    const int64_t samples = set->plot->blocks * set->fresh_samples;
    double complex *values = calloc((size_t)(input->polarisations * samples), sizeof *values);
    for (int64_t sample = 0; sample < samples; sample++) {
        const int64_t block = sample / set->fresh_samples;
        const uint8_t *bytes = set->bytes + block * set->block_bytes + channel * set->channel_bytes;
        for (int64_t pol = 0; pol < input->polarisations && !is_lost(set->plot, block); pol++)
            values[pol * samples + sample] =
                model_sample(input, wanted, bytes, sample % set->fresh_samples * input->polarisations + pol);
    }
    return values;
}

static void model_antenna(const stage *set, int product, int64_t antenna, double *rows) {
    const scene *plot = set->plot;
    const asz_spec_product *wanted = &plot->request.products[product];
    for (int64_t channel = 0; channel < set->channels && rows_of(set, product) > 0; channel++) {
        double complex *samples =
            samples_of(set, wanted, antenna * plot->input.channels + plot->request.first_channel + channel);
        model_rows(&plot->input, wanted, samples, plot->blocks * set->fresh_samples,
                   rows + channel * wanted->length, set->channels * wanted->length);
        free(samples);
    }
}

/* Rows that were not asked for must not have come. */
static double error_of(const float *found, const double *expected, int64_t count, bool asked_for) {
    double mean = 1e-30, error = 0;
    for (int64_t i = 0; i < count; i++)
        mean += fabs(expected[i]) / (double)count;
    for (int64_t i = 0; i < count; i++) {
        if (asked_for == (bool)isnan(found[i]))
            return INFINITY;
        error = fmax(error, fabs(found[i] - expected[i]) / (fabs(expected[i]) + mean));
    }
    return error;
}

static double error_of_product(const stage *set, int product) {
    const asz_spec_request *request = &set->plot->request;
    const int64_t antennas = set->plot->input.antennas, count = antenna_values(set, product);
    const int64_t end =
        request->antenna_count != 0 ? request->first_antenna + request->antenna_count : antennas;
    double *expected = calloc((size_t)(count * (antennas + 1) + 1), sizeof *expected);
    double *sum = expected + antennas * count, error = 0;
    for (int64_t antenna = 0; antenna < antennas; antenna++) {
        double *own = expected + antenna * count;
        model_antenna(set, product, antenna, own);
        for (int64_t i = 0; i < count && request->weight_count != 0; i++)
            sum[i] += request->weights[antenna % request->weight_count] * own[i];
        const bool asked_for = antenna >= request->first_antenna && antenna < end &&
                               (request->weight_count == 0 || request->split);
        error = fmax(error, error_of(set->found[product] + antenna * count, own, count, asked_for));
    }
    error =
        fmax(error, error_of(set->found[product] + antennas * count, sum, count, request->weight_count != 0));
    free(expected);
    return error;
}

/* Random bytes become finite floats. With an odd seed a quarter of the halves are subnormal, and none is so
 * large as to hide them. */
static void tame_floats(uint8_t *bytes, int64_t count, int bits, uint64_t seed) {
    for (int64_t top = bits / 8 - 1; top < count; top += bits / 8)
        if (bits == 32)
            bytes[top] = (uint8_t)((bytes[top] & 0x83) | 0x40);
        else if (seed % 2 == 1 || (bytes[top] & 0x7C) == 0x7C)
            bytes[top] &= 0x8F;
}

static void set_stage(stage *set, const scene *plot) {
    const asz_spec_input *input = &plot->input;
    const asz_spec_request *request = &plot->request;
    *set = (stage){.plot = plot,
                   .channel_bytes = input->block_samples * input->polarisations * input->bits / 4,
                   .fresh_samples = input->block_samples - input->overlap,
                   .channels = request->channel_count != 0 ? request->channel_count
                                                           : input->channels - request->first_channel,
                   .found = calloc((size_t)request->product_count, sizeof *set->found)};
    set->block_bytes = set->channel_bytes * input->channels * input->antennas;
    set->bytes = malloc((size_t)(set->block_bytes * plot->blocks));
    uint64_t seed = plot->seed;
    for (int64_t i = 0; i < set->block_bytes * plot->blocks; i++)
        set->bytes[i] = (uint8_t)(plot->constant != 0 ? (uint64_t)plot->constant : random_bits(&seed));
    if (input->floating)
        tame_floats(set->bytes, set->block_bytes * plot->blocks, input->bits, plot->seed);
    for (int product = 0; product < request->product_count; product++) {
        const size_t bytes =
            (size_t)(antenna_values(set, product) * (input->antennas + 1) + 1) * sizeof(float);
        set->found[product] = malloc(bytes);
        memset(set->found[product], 0xFF, bytes);
    }
}

outcome scene_run(asz_context *context, const scene *plot) {
    stage set;
    set_stage(&set, plot);
    const asz_spec_sink sink = {take_rows, &set};
    const asz_spec_source source = {.read = read_piece, .self = &set};
    outcome result = {.status = plot->pushed ? push_blocks(context, &set, sink)
                                             : asz_spec_run(context, &plot->input, &plot->request, &source,
                                                            plot->blocks * set.fresh_samples,
                                                            (asz_spec_outlet){sink}, NULL)};
    result.error = set.delivered_twice ? INFINITY : 0;
    result.most_channels = set.most_channels;
    result.bytes_read = set.bytes_read;
    for (int product = 0; product < plot->request.product_count; product++) {
        if (result.status == ASZ_OK)
            result.error = fmax(result.error, error_of_product(&set, product));
        result.rows += rows_of(&set, product);
        free(set.found[product]);
    }
    free(set.found);
    free(set.bytes);
    return result;
}

outcome scene_check(asz_context *context, const scene *plot) {
    const outcome result = scene_run(context, plot);
    if (result.status != ASZ_OK)
        fail_msg("seed %lu: %s", (unsigned long)plot->seed, asz_error_message());
    if (result.rows == 0 || !(result.error < 1e-5))
        fail_msg("seed %lu, length %ld: %ld rows are off by %g", (unsigned long)plot->seed,
                 (long)plot->request.products[0].length, (long)result.rows, result.error);
    return result;
}
