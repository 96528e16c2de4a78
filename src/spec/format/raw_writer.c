/* Complex fine channels as one GUPPI RAW file. A band of tiles is a block, and a tile a run of its bytes. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "spec/format/voltage_header.h"
#include "spec/format/voltages.h"
#include "spec/raw/header.h"

enum {
    BLOCK_VALUES = 1 << 23,
    TILE_VALUES = 1 << 18,
    COURIERS = 8,               /* pack as fast as one file is written */
    NARROWEST_TILE = 128,       /* channels; shorter runs are slow to fetch */
    SHORTEST_BLOCK_SHARE = 256, /* of the usual block, which one may shrink to so as to divide the spectra */
    COARSE_FULL_SCALE = 16,     /* in steps of 2-bit and 4-bit samples, whose noise fills their own range */
};

typedef struct {
    asz_spec_input shape;
    double scale;
    asz_voltage_header header;
    _Atomic int64_t values, clipped, vanished;
} voltage_file;

static double gain_of(const asz_spec_writer *writer) {
    return writer->options->voltage_gain != 0 ? writer->options->voltage_gain : 1;
}

/* The transform makes noise sqrt(length) times as strong. Undoing that leaves it the input's share of the
 * range. */
static asz_status choose_scale(const asz_spec_writer *writer, voltage_file *file) {
    const asz_spec_input *input = &asz_spec_recording_info(writer->recording)->input;
    const int bits = file->shape.bits;
    if (bits != 8 && bits != 16 && bits != 32)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "complex channels have 8, 16 or 32 bits, not %d", bits);
    if (bits < 32 && input->floating && writer->options->voltage_gain == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "its floats have no full scale to give integers; use --complex 32, or "
                        "--gain G where 1/G is well above the largest sample");
    const double full_scale = input->bits == 2   ? COARSE_FULL_SCALE
                              : input->bits == 4 ? COARSE_FULL_SCALE / 127.0
                                                 : 1;
    file->scale = gain_of(writer);
    if (bits < 32)
        file->scale *=
            (bits == 8 ? INT8_MAX : INT16_MAX) / full_scale / sqrt((double)writer->product->length);
    if (!(file->scale >= FLT_MIN && file->scale <= FLT_MAX))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a gain of %g does not give a scale that a float holds",
                        gain_of(writer));
    file->scale = (float)file->scale;
    return ASZ_OK;
}

static asz_status check_file(const asz_spec_writer *writer, voltage_file *file) {
    const asz_spec_input *input = &asz_spec_recording_info(writer->recording)->input;
    const int bits = writer->options->voltage_bits != 0 ? writer->options->voltage_bits : 32;
    file->shape = (asz_spec_input){.antennas = writer->selected.antennas.count,
                                   .channels = writer->header.channels,
                                   .block_samples = 1,
                                   .polarisations = input->polarisations,
                                   .bits = bits,
                                   .floating = bits == 32};
    ASZ_TRY(choose_scale(writer, file));
    int64_t bytes = 0;
    if (asz_raw_block_bytes(&file->shape, &bytes) != ASZ_OK)
        return ASZ_FAIL(
            ASZ_BAD_ARGUMENT,
            "the RAW file could not be read back: %s; select fewer with -n or -a, or a shorter -f",
            asz_error_message());
    return asz_voltage_header_make(writer, &file->shape, file->scale, &file->header);
}

static asz_status open_file(asz_spec_writer *writer) {
    writer->state = calloc(1, sizeof(voltage_file));
    if (writer->state == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a header");
    const asz_status status = check_file(writer, writer->state);
    return status == ASZ_OK ? ASZ_OK
                            : ASZ_FAIL(status, "%s: %s", asz_spec_recording_info(writer->recording)->stem,
                                       asz_error_message());
}

/* `most` is a power of two, as rawspec likes a block to be. Failing a divisor, the padding is least. */
static int64_t block_samples_for(int64_t spectra, int64_t most) {
    const int64_t power = asz_gcd(spectra, most);
    if (power * 8 >= most)
        return power;
    for (int64_t samples = most; samples * SHORTEST_BLOCK_SHARE >= most || spectra <= most; samples--)
        if (spectra % samples == 0)
            return samples;
    return asz_ceil_div(spectra, asz_ceil_div(spectra, most));
}

/* An input of unknown length most likely ends with one of its own blocks. */
static int64_t spectra_to_divide(const asz_spec_plan *plan, const asz_spec_product *product) {
    if (plan->samples != ASZ_SPEC_ENDLESS)
        return asz_spec_rows_in(product, plan->samples);
    return asz_max(1, (plan->input.block_samples - plan->input.overlap) / product->length);
}

static asz_spec_tiling choose_tiles(const asz_spec_writer *writer, const asz_spec_plan *plan, int product,
                                    asz_spec_room room) {
    (void)product;
    const int64_t planes = writer->header.planes, channels = writer->header.channels;
    const int64_t tile_values = asz_min(TILE_VALUES, room.tile_values);
    const int64_t in_block =
        asz_min(BLOCK_VALUES, room.band_values) / (writer->selected.antennas.count * channels);
    const int64_t most =
        asz_power_of_two_within(asz_min(in_block, tile_values / asz_min(channels, NARROWEST_TILE)) / planes);
    const int64_t rows = block_samples_for(spectra_to_divide(plan, writer->product), most);
    const int64_t width = plan->cut.channels * writer->product->length;
    asz_spec_tiling tiling = {.rows = rows,
                              .planes = planes,
                              .channels =
                                  asz_ceil_div(width, asz_ceil_div(width, tile_values / (rows * planes))),
                              .whole = true,
                              .couriers = COURIERS};
    tiling.scratch_bytes = asz_voltages_scratch_bytes(&tiling);
    return tiling;
}

static asz_status begin_file(asz_spec_writer *writer) {
    voltage_file *file = writer->state;
    file->shape.block_samples = writer->tiling.rows;
    return asz_voltage_header_make(writer, &file->shape, file->scale, &file->header);
}

static asz_status write_header(const asz_spec_writer *writer, int64_t block, int64_t offset) {
    const asz_voltage_header *header = &((const voltage_file *)writer->state)->header;
    char ending[ASZ_RAW_ENDING_CARDS * ASZ_CARD_BYTES], *card = ending;
    asz_card_put_ending(&card, header->first_packet + block * header->packets_in_block);
    ASZ_TRY(asz_outputs_write(writer->outputs, writer->files.first, offset, header->cards, header->bytes));
    return asz_outputs_write(writer->outputs, writer->files.first, offset + header->bytes, ending,
                             sizeof ending);
}

static asz_status write_tile(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile) {
    voltage_file *file = writer->state;
    const asz_spec_input *shape = &file->shape;
    const int64_t header_bytes = file->header.bytes + (int64_t)ASZ_RAW_ENDING_CARDS * ASZ_CARD_BYTES;
    const int64_t channel_bytes = asz_spec_bytes(shape, shape->block_samples);
    const int64_t block = tile->rows.first / shape->block_samples;
    const int64_t offset = block * (header_bytes + shape->antennas * shape->channels * channel_bytes);
    const int64_t channel = place * shape->channels + tile->channels.first;
    if (channel == 0)
        ASZ_TRY(write_header(writer, block, offset));
    const asz_voltage_tally tally =
        asz_voltages_pack(tile, shape->block_samples, (float)file->scale, shape->bits);
    file->values += tally.values;
    file->clipped += tally.clipped;
    file->vanished += tally.vanished;
    return asz_outputs_write(writer->outputs, writer->files.first,
                             offset + header_bytes + channel * channel_bytes, tile->scratch,
                             tile->channels.count * channel_bytes);
}

static asz_status finish_file(const asz_spec_writer *writer, int64_t rows, const asz_observer *observer) {
    const voltage_file *file = writer->state;
    const char *path = asz_outputs_path(writer->outputs, writer->files.first);
    int64_t tally[] = {file->values, file->clipped, file->vanished};
    ASZ_TRY(asz_ranks_reduce(writer->ranks, ASZ_SUM_INTEGERS, tally, ASZ_COUNT_OF(tally), ASZ_EVERY_RANK));
    const int64_t values = tally[0], clipped = tally[1], vanished = tally[2];
    const int64_t padding = asz_round_up(rows, file->shape.block_samples) - rows;
    if (clipped > 0)
        asz_warn(observer,
                 "%s: %" PRId64 " of %" PRId64 " values were clipped; use a --gain below %g, or --complex 32",
                 path, clipped, values, gain_of(writer));
    if (vanished > values / 2)
        asz_warn(observer,
                 "%s: %" PRId64 " of %" PRId64
                 " values were rounded to zero; use a --gain above %g, or more bits",
                 path, vanished, values, gain_of(writer));
    if (padding > 0)
        asz_warn(observer,
                 "%s: %" PRId64 " samples of zeros follow its %" PRId64 " spectra, to fill the last block",
                 path, padding, rows);
    return ASZ_OK;
}

static void close_file(asz_spec_writer *writer) {
    free(writer->state);
}

const asz_spec_format asz_spec_raw_format = {.ending = "0000.raw",
                                             .joins_antennas = true,
                                             .open = open_file,
                                             .choose = choose_tiles,
                                             .begin = begin_file,
                                             .take = write_tile,
                                             .finish = finish_file,
                                             .close = close_file};
