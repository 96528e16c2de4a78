/* How an overview cuts its box. A band is the channels whose sums over all rows are held at once. Within it
 * a thread takes a tile of channels through a stretch of lines, and reads a batch of rows at a time. Tiles
 * and batches start at multiples of their size in the file, so that no chunk is decoded twice for them. */
#ifndef ASZ_SPEC_SPECTRA_TILING_H
#define ASZ_SPEC_SPECTRA_TILING_H

#include "spec/spectra/file.h"

enum { ASZ_MOST_BAND_TILES = 64 };

typedef struct {
    int workers;
    int64_t tile_step;     /* channels from one tile's start to the next's */
    int64_t tile_channels; /* the most that a tile has within the box */
    int64_t first_tile, tiles, band_tiles;
    int64_t batch_rows, stretch_lines;
    int64_t worker_bytes, band_bytes;
    int64_t decoding_bytes; /* which the reader takes by itself, for all workers */
} asz_tiling;

/* The fastest that fits `budget`, or else the smallest. */
asz_tiling asz_tiling_choose(const asz_filterbank_file *file, const asz_filterbank_box *box,
                             int64_t line_rows, int threads, int64_t budget);

#endif
