/* A product as SIGPROC files, one for each antenna. */
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/format/filterbank.h"
#include "spec/format/writer.h"

/* While one writes, the other fetches. More would only spin on the file's lock. */
enum { COURIERS_FOR_FILE = 2 };

static asz_status open_files(asz_spec_writer *writer) {
    writer->state = malloc(sizeof(asz_filterbank));
    if (writer->state == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a header");
    asz_filterbank_encode(&writer->header, writer->state);
    return ASZ_OK;
}

static asz_spec_tiling choose_tiles(const asz_spec_writer *writer, const asz_spec_plan *plan, int product,
                                    asz_spec_room room) {
    asz_spec_tiling tiling = asz_spec_flat_tiling(plan, product, room.tile_values);
    tiling.couriers = (int)asz_min(ASZ_SPEC_MOST_COURIERS, COURIERS_FOR_FILE * writer->files.count);
    return tiling;
}

static asz_status write_header(const asz_spec_writer *writer, int64_t place) {
    const asz_filterbank *encoded = writer->state;
    return asz_outputs_write(writer->outputs, writer->files.first + place, 0, encoded->header,
                             encoded->header_bytes);
}

asz_status asz_spec_write_flat(asz_outputs *outputs, int64_t file, int64_t offset, int64_t planes,
                               int64_t width, const asz_spec_tile *tile) {
    const int64_t lines = tile->rows.count * tile->planes.count;
    const int64_t first = (tile->rows.first * planes + tile->planes.first) * width + tile->channels.first;
    const int64_t lines_at_once = tile->channels.count == width ? lines : 1;
    for (int64_t line = 0; line < lines; line += lines_at_once)
        ASZ_TRY(asz_outputs_write(outputs, file, offset + (first + line * width) * (int64_t)sizeof(float),
                                  tile->view.values + line * tile->view.pitch,
                                  lines_at_once * tile->channels.count * (int64_t)sizeof(float)));
    return ASZ_OK;
}

static asz_status write_tile(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile) {
    const asz_filterbank *encoded = writer->state;
    if (writer->sequential && tile->rows.first == 0 && tile->planes.first == 0 && tile->channels.first == 0)
        ASZ_TRY(write_header(writer, place));
    return asz_spec_write_flat(writer->outputs, writer->files.first + place, encoded->header_bytes,
                               writer->header.planes, writer->header.channels, tile);
}

/* Headers come last, so that no reader takes what a killed run leaves for a filterbank file. */
static asz_status finish_files(const asz_spec_writer *writer, int64_t rows, const asz_observer *observer) {
    (void)rows, (void)observer;
    for (int64_t place = 0;
         place < writer->files.count && !writer->sequential && asz_ranks_leads(writer->ranks); place++)
        ASZ_TRY(write_header(writer, place));
    return ASZ_OK;
}

static void close_files(asz_spec_writer *writer) {
    free(writer->state);
}

const asz_spec_format asz_spec_fil_format = {.ending = "fil",
                                             .open = open_files,
                                             .choose = choose_tiles,
                                             .take = write_tile,
                                             .finish = finish_files,
                                             .close = close_files};
