/* A product as FBH5 files, one for each antenna. A tile is a chunk. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/format/fbh5.h"
#include "spec/format/writer.h"

enum {
    CHUNK_VALUES = 1 << 18,
    LEEWAY = 4, /* the factor by which a chunk may be larger or smaller, to be one coarse channel */
    NARROWEST_CHUNK = 1024 /* channels; shorter runs are slow to fetch */
};

static asz_status open_files(asz_spec_writer *writer) {
    ASZ_TRY(asz_spec_hdf5_version(NULL));
    writer->state = calloc((size_t)writer->files.count, sizeof(asz_fbh5_writer *));
    return writer->state != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of files");
}

/* A chunk that lay across two groups would have to be held for a whole pass over the input. */
static int64_t part_of_channel(const asz_spec_plan *plan, int64_t length, int64_t wanted) {
    for (int64_t parts = asz_ceil_div(length, wanted * LEEWAY); length / parts >= wanted / LEEWAY; parts++)
        if (length % parts == 0)
            return length / parts;
    return plan->cut.channels == plan->selected.channels.count ? wanted : length;
}

/* Searches read one coarse channel over all time, so a chunk is as tall and narrow as the held band allows.
 * Where there are several groups of channels, each has a power of two, which the chunks then divide. */
static asz_fbh5_shape chunk_shape(const asz_spec_writer *writer, const asz_spec_plan *plan,
                                  asz_spec_room room) {
    const int64_t length = writer->product->length, wanted = asz_min(CHUNK_VALUES, room.tile_values);
    if (length >= wanted / LEEWAY)
        return (asz_fbh5_shape){1, part_of_channel(plan, length, wanted)};
    const int64_t files = asz_min(writer->files.count, plan->cut.antennas + 1);
    const int64_t band_rows =
        room.band_values / (files * writer->header.planes) / (plan->cut.channels * length);
    const int64_t most_rows =
        asz_min(asz_power_of_two_within(band_rows), asz_spec_rows_in(writer->product, plan->samples));
    const int64_t most_channels =
        asz_power_of_two_within(asz_max(NARROWEST_CHUNK, wanted / most_rows) / length);
    const int64_t columns = asz_ceil_div(plan->cut.channels, most_channels);
    const int64_t width = asz_ceil_div(plan->cut.channels, columns) * length;
    return (asz_fbh5_shape){asz_min(most_rows, asz_power_of_two_within(wanted / width)), width};
}

/* A courier's scratch is the compressor's, and then room to pack a chunk. */
static int64_t packing_offset(asz_fbh5_shape chunk) {
    return asz_round_up(asz_fbh5_scratch_bytes(chunk), sizeof(float));
}

static asz_spec_tiling choose_tiles(const asz_spec_writer *writer, const asz_spec_plan *plan, int product,
                                    asz_spec_room room) {
    (void)product;
    const asz_fbh5_shape chunk = chunk_shape(writer, plan, room);
    const bool packs = chunk.rows > 1 || writer->header.channels % chunk.channels != 0;
    return (asz_spec_tiling){.rows = chunk.rows,
                             .planes = 1,
                             .channels = chunk.channels,
                             .whole = true,
                             .couriers = ASZ_SPEC_MOST_COURIERS,
                             .scratch_bytes =
                                 packing_offset(chunk) +
                                 (packs ? chunk.rows * chunk.channels * (int64_t)sizeof(float) : 0),
                             .writer_bytes = writer->files.count * ASZ_FBH5_WRITER_BYTES};
}

static asz_fbh5_shape chunk_of(const asz_spec_writer *writer) {
    return (asz_fbh5_shape){writer->tiling.rows, writer->tiling.channels};
}

static asz_status create_files(asz_spec_writer *writer) {
    asz_fbh5_writer **files = writer->state;
    for (int64_t place = 0; place < writer->files.count && asz_ranks_leads(writer->ranks); place++)
        ASZ_TRY(asz_fbh5_create(writer->outputs, writer->files.first + place, &writer->header,
                                chunk_of(writer), &files[place]));
    return ASZ_OK;
}

/* HDF5 stores whole chunks even at the dataset's edges. */
static const float *as_chunk(const asz_spec_tile *tile, asz_fbh5_shape chunk) {
    const bool is_full = tile->rows.count == chunk.rows && tile->channels.count == chunk.channels;
    if (is_full && (chunk.rows == 1 || tile->view.pitch == chunk.channels))
        return tile->view.values;
    float *packed = (float *)((char *)tile->scratch + packing_offset(chunk));
    if (!is_full)
        memset(packed, 0, (size_t)(chunk.rows * chunk.channels) * sizeof *packed);
    for (int64_t row = 0; row < tile->rows.count; row++)
        memcpy(packed + row * chunk.channels, tile->view.values + row * tile->view.pitch,
               (size_t)tile->channels.count * sizeof *packed);
    return packed;
}

static asz_status write_tile(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile) {
    asz_fbh5_writer **files = writer->state;
    return asz_fbh5_write(files[place], tile->rows.first, (int)tile->planes.first, tile->channels.first,
                          as_chunk(tile, chunk_of(writer)), tile->scratch);
}

static asz_status pack_tile(const asz_spec_writer *writer, const asz_spec_tile *tile, int64_t *bytes) {
    return asz_fbh5_pack(chunk_of(writer), as_chunk(tile, chunk_of(writer)), tile->scratch, bytes);
}

static asz_status allot_tile(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile,
                             int64_t bytes, int64_t *offset) {
    asz_fbh5_writer **files = writer->state;
    ASZ_TRY(asz_fbh5_allot(files[place], tile->rows.first, (int)tile->planes.first, tile->channels.first,
                           tile->scratch, bytes, offset));
    return *offset >= 0
               ? ASZ_OK
               : ASZ_FAIL(ASZ_IO_ERROR, "this HDF5 copies chunks, so only one rank can write with it");
}

static asz_status finish_files(const asz_spec_writer *writer, int64_t rows, const asz_observer *observer) {
    (void)observer;
    asz_fbh5_writer **files = writer->state;
    for (int64_t place = 0; place < writer->files.count && asz_ranks_leads(writer->ranks); place++)
        ASZ_TRY(asz_fbh5_finish(files[place], rows));
    return ASZ_OK;
}

static void close_files(asz_spec_writer *writer) {
    asz_fbh5_writer **files = writer->state;
    for (int64_t place = 0; place < writer->files.count; place++)
        asz_fbh5_close(files[place]);
    free((void *)files);
}

const asz_spec_format asz_spec_h5_format = {.ending = "h5",
                                            .open = open_files,
                                            .choose = choose_tiles,
                                            .begin = create_files,
                                            .take = write_tile,
                                            .finish = finish_files,
                                            .close = close_files,
                                            .pack = pack_tile,
                                            .allot = allot_tile};
