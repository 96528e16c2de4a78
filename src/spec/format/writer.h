/* One product's way into files, and the formats that it may have. */
#ifndef ASZ_SPEC_FORMAT_WRITER_H
#define ASZ_SPEC_FORMAT_WRITER_H

#include "anysize/filterbank.h"
#include "base/output.h"
#include "ranks/ranks.h"
#include "spec/tiles.h"

typedef struct asz_spec_format asz_spec_format;

typedef struct {
    const asz_spec_format *format;
    const asz_spec_recording *recording;
    const asz_spec_file_options *options;
    const asz_spec_product *product;
    asz_spec_group selected;
    asz_filterbank_header header;
    asz_outputs *outputs;
    asz_ranks *ranks;       /* that all write them, and make each call below but `allot` */
    asz_range files;        /* among the outputs: the antennas' own, then their sum's */
    bool sequential;        /* the only file must be written from start to end */
    asz_spec_tiling tiling; /* from `begin` on */
    void *state;            /* the format's own */
} asz_spec_writer;

/* The calls come in this order. */
struct asz_spec_format {
    const char *ending;
    bool joins_antennas; /* in one file */
    /* Makes the checks that need no device and no file. */
    asz_status (*open)(asz_spec_writer *writer);
    /* As in asz_spec_tiler. `begin` may be null. */
    asz_spec_tiling (*choose)(const asz_spec_writer *writer, const asz_spec_plan *plan, int product,
                              asz_spec_room room);
    asz_status (*begin)(asz_spec_writer *writer);
    /* `place` counts the antennas that get rows, and then their sum. */
    asz_status (*take)(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile);
    /* Only if the job went well, and the product got rows. */
    asz_status (*finish)(const asz_spec_writer *writer, int64_t rows, const asz_observer *observer);
    /* Whatever happened, if `state` was set. */
    void (*close)(asz_spec_writer *writer);

    /* In place of `take` among ranks, if a tile's offset depends on its bytes. The first leaves those in the
     * tile's scratch, and rank 0 then finds where they are to be written. */
    asz_status (*pack)(const asz_spec_writer *writer, const asz_spec_tile *tile, int64_t *bytes);
    asz_status (*allot)(const asz_spec_writer *writer, int64_t place, const asz_spec_tile *tile,
                        int64_t bytes, int64_t *offset);
};

extern const asz_spec_format asz_spec_fil_format, asz_spec_h5_format, asz_spec_raw_format;

/* Into floats that lie as [row][plane][channel] from `offset` on. */
asz_status asz_spec_write_flat(asz_outputs *outputs, int64_t file, int64_t offset, int64_t planes,
                               int64_t width, const asz_spec_tile *tile);

#endif
