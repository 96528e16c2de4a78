/* A product's share of a chunk, as work for many threads and lanes.
 *
 * The share is cut in time into bands whose rows are all alike: the end of a carried row, whole rows, and the
 * start of the next carried row. A cell is one row of one line or, where they are tiny, a few rows. If a band
 * has too few cells, each is cut into parts, whose partial sums are then merged. A run is one part of a cell.
 * The cuts depend only on sizes, so results are repeatable. */
#ifndef ASZ_SPEC_CPU_BANDS_H
#define ASZ_SPEC_CPU_BANDS_H

#include "spec/cpu/reducer.h"

/* Work items hold about this many samples, so that handing them out costs nothing. */
enum { ASZ_SPEC_ITEM_SAMPLES = 1 << 16 };

typedef struct {
    const asz_cpu_reducer *reducer;
    const asz_spec_window *window;
    void *scratch;
    float *partial_sums; /* [part][cell] */
    asz_spec_finish finish;
    int64_t lines, channels, antenna_pitch;

    float *first_row; /* in the slot */
    int64_t first_frame;
    int64_t steps, rows, frames; /* cells along each line, rows in a cell, frames in a row */
    bool opens, closes;          /* the rows' first frames are here; their last are */
    int64_t parts, part_pitch;
} asz_spec_band;

asz_status asz_spec_reduce_bands(const asz_cpu_reducer *reducer, const asz_spec_window *window,
                                 const asz_spec_chunk *chunk, void *scratch, float *slot);

/* Each sums all of a band's runs: into the partial sums if asz_spec_band_is_merged, and otherwise to the end.
 */
asz_status asz_spec_sum_batched(const asz_spec_band *band);
asz_status asz_spec_sum_split(const asz_spec_band *band);

/* Writes the rows of `cells`, whose totals start at `totals`. */
asz_status asz_spec_finish_cells(const asz_spec_band *band, asz_range cells, const float *totals);

static inline bool asz_spec_band_is_whole(const asz_spec_band *band) {
    return band->opens && band->closes;
}

static inline bool asz_spec_band_is_merged(const asz_spec_band *band) {
    return band->parts > 1 || (asz_cpu_reducer_is_batched(band->reducer) && !asz_spec_band_is_whole(band));
}

/* Cells are numbered with the line changing fastest. */
static inline int64_t asz_spec_band_cells(const asz_spec_band *band) {
    return band->steps * band->lines;
}

static inline float *asz_spec_band_row(const asz_spec_band *band, int64_t line, int64_t step) {
    return band->first_row + line / band->channels * band->antenna_pitch +
           step * band->rows * band->finish.to_row_pitch + line % band->channels * band->finish.length;
}

static inline float *asz_spec_band_partial(const asz_spec_band *band, int64_t cell, int64_t part) {
    return band->partial_sums + part * band->part_pitch + cell * band->reducer->cell_floats;
}

/* The carry from float `at` on. */
static inline asz_spec_sums asz_spec_band_carry(const asz_spec_band *band, int64_t at) {
    float *values = band->reducer->carry.data, *errors = band->reducer->carry_errors.data;
    return (asz_spec_sums){values + at, errors == NULL ? NULL : errors + at, band->opens};
}

/* The first parts have one frame more than the others, where they cannot be equal. */
static inline asz_range asz_spec_band_frames(const asz_spec_band *band, int64_t step, int64_t part) {
    const int64_t least = band->frames / band->parts, longer = band->frames % band->parts;
    return (asz_range){band->first_frame + step * band->rows * band->frames + part * least +
                           (part < longer ? part : longer),
                       least + (part < longer)};
}

#endif
