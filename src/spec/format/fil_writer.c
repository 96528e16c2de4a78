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

static asz_status write_tile(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile) {
    const asz_filterbank *encoded = writer->state;
    const int64_t width = writer->header.channels, lines = tile->rows.count * tile->planes.count;
    const int64_t first =
        (tile->rows.first * writer->header.planes + tile->planes.first) * width + tile->channels.first;
    if (writer->sequential && first == 0)
        ASZ_TRY(write_header(writer, place));
    const int64_t lines_at_once = tile->channels.count == width ? lines : 1;
    for (int64_t line = 0; line < lines; line += lines_at_once)
        ASZ_TRY(asz_outputs_write(writer->outputs, writer->files.first + place,
                                  encoded->header_bytes + (first + line * width) * (int64_t)sizeof(float),
                                  tile->view.values + line * tile->view.pitch,
                                  lines_at_once * tile->channels.count * (int64_t)sizeof(float)));
    return ASZ_OK;
}

/* Headers come last, so that no reader takes what a killed run leaves for a filterbank file. */
static asz_status finish_files(const asz_spec_writer *writer, int64_t rows, const asz_observer *observer) {
    (void)rows, (void)observer;
    for (int64_t place = 0; place < writer->files.count && !writer->sequential; place++)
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
