#include "spec/spectra/tiling.h"

#include "base/sizes.h"
#include "spec/spectra/tally.h"

enum {
    USUAL_BATCH_VALUES = 1 << 18, /* long reads for a disk, which still stay in a core's cache */
    FEWEST_BATCH_VALUES = 1 << 10,
    MOST_CHUNK_PARTS = 16, /* each decodes the whole chunk again */
    USUAL_BAND_TILES = 16,
    STRETCH_BATCHES = 16,
    DECODING_COPIES = 2, /* a chunk as it is stored, and unpacked */
};

typedef struct {
    const asz_filterbank_box *box;
    asz_fbh5_shape chunk;
    int64_t line_rows;
} problem;

/* Whole units, if `most` admits one. */
static int64_t whole_units(int64_t most, int64_t unit) {
    return most >= unit ? most - most % unit : asz_max(most, 1);
}

static asz_tiling tiling_of(const problem *given, int64_t batch_values, int workers, int64_t band_tiles) {
    const asz_filterbank_box *box = given->box;
    const asz_fbh5_shape chunk = given->chunk;
    const int64_t chunk_rows = asz_min(chunk.rows, box->row_count);
    asz_tiling self = {.workers = workers};
    self.tile_step = whole_units(asz_max(batch_values / chunk_rows, asz_min(chunk.channels, batch_values)),
                                 chunk.channels);
    self.tile_channels = asz_min(self.tile_step, box->channel_count);
    self.first_tile = box->first_channel / self.tile_step;
    self.tiles = (box->first_channel + box->channel_count - 1) / self.tile_step + 1 - self.first_tile;
    self.band_tiles = asz_min(asz_min(band_tiles, ASZ_MOST_BAND_TILES), self.tiles);
    self.batch_rows = whole_units(batch_values / self.tile_channels, chunk.rows);
    self.stretch_lines = asz_ceil_div(STRETCH_BATCHES * self.batch_rows, given->line_rows);
    const int64_t floats = (asz_min(self.batch_rows, box->row_count) + 1) * self.tile_channels;
    self.worker_bytes =
        asz_round_up(self.tile_channels * ASZ_TALLY_CHANNEL_BYTES + floats * (int64_t)sizeof(float), 64);
    self.band_bytes = self.band_tiles * self.tile_channels * ASZ_TALLY_CHANNEL_BYTES;
    self.decoding_bytes = asz_size_mul(asz_size_mul(chunk.rows, chunk.channels),
                                       (int64_t)sizeof(float) * DECODING_COPIES * workers);
    return self;
}

static bool fits(const asz_tiling *self, int64_t budget) {
    return asz_size_add(self->workers * self->worker_bytes + self->band_bytes, self->decoding_bytes) <=
           budget;
}

asz_tiling asz_tiling_choose(const asz_filterbank_file *file, const asz_filterbank_box *box,
                             int64_t line_rows, int threads, int64_t budget) {
    const problem given = {box, file->chunk, line_rows};
    const int64_t chunk_values = asz_min(asz_size_mul(file->chunk.rows, file->chunk.channels), INT32_MAX);
    int64_t batch_values = asz_max(USUAL_BATCH_VALUES, chunk_values);
    const int64_t fewest_values = asz_max(FEWEST_BATCH_VALUES, chunk_values / MOST_CHUNK_PARTS);
    int workers = threads;
    asz_tiling self =
        tiling_of(&given, batch_values, workers, asz_max(USUAL_BAND_TILES, 2 * (int64_t)workers));
    /* Batches shrink to a chunk, then threads go, and only then is a chunk read in parts. */
    while (!fits(&self, budget) && (workers > 1 || batch_values > fewest_values)) {
        if (self.band_tiles <= workers) {
            if (workers == 1 || batch_values / 2 >= asz_max(chunk_values, FEWEST_BATCH_VALUES))
                batch_values /= 2;
            else
                workers--;
        }
        self = tiling_of(&given, batch_values, workers, workers);
    }
    return self;
}
