#include "spec/cpu/bands.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { ITEM_FLOATS = 1 << 14 };

/* The fewest parts that keep lanes and threads busy. A part's sums cost about half a frame more to merge, and
 * a thread that the system holds up delays the rest by some of an item. */
static int64_t choose_parts(const asz_spec_band *band) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t cells = asz_spec_band_cells(band);
    const int64_t at_once =
        (int64_t)reducer->workers * (asz_cpu_reducer_is_batched(reducer) ? reducer->shape->lanes : 1);
    const int64_t most = band->rows > 1 ? 1 : asz_min(band->frames, reducer->most_runs / cells);
    const double delay = reducer->workers > 1 ? 0.25 : 0, merging = 0.5 + 32 / (double)band->finish.length;
    int64_t best = 1;
    double least_time = INFINITY;
    for (int64_t parts = 1; parts <= most; parts++) {
        const double time = ((double)asz_ceil_div(cells * parts, at_once) + delay) *
                            ((double)asz_ceil_div(band->frames, parts) + (parts > 1 ? merging : 0));
        if (time < least_time) {
            least_time = time;
            best = parts;
        }
    }
    return best;
}

/* A whole row's total replaces its first part. */
typedef struct {
    const asz_spec_band *band;
    int64_t floats, item_floats;
} merging;

static asz_status merge_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const merging *merge = shared;
    const asz_spec_band *band = merge->band;
    const int64_t at = item * merge->item_floats;
    const asz_spec_sums total = asz_spec_band_is_whole(band)
                                    ? (asz_spec_sums){band->partial_sums + at, NULL, true}
                                    : asz_spec_band_carry(band, at);
    band->reducer->kernels->merge(total, band->partial_sums + at, band->parts, band->part_pitch,
                                  asz_min(merge->item_floats, merge->floats - at));
    return ASZ_OK;
}

static asz_status merge_parts(const asz_spec_band *band) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t cells = asz_spec_band_cells(band);
    merging merge = {band, cells * reducer->cell_floats,
                     asz_round_up(asz_ceil_div(4 * (int64_t)ITEM_FLOATS, band->parts), ASZ_MOST_LANES)};
    ASZ_TRY(asz_parallel_for(reducer->pool, asz_ceil_div(merge.floats, merge.item_floats), reducer->workers,
                             merge_item, &merge));
    if (!band->closes)
        return ASZ_OK;
    return asz_spec_finish_cells(band, (asz_range){0, cells},
                                 band->opens ? band->partial_sums : reducer->carry.data);
}

/* An item is several small cells, or a piece of a large one. */
typedef struct {
    const asz_spec_band *band;
    asz_range cells;
    const float *totals;
    int64_t item_cells, pieces, piece_rows;
} finishing;

static asz_status finish_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const finishing *job = shared;
    const asz_spec_band *band = job->band;
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t first = item / job->pieces * job->item_cells,
                  first_row = item % job->pieces * job->piece_rows;
    const int64_t length = band->finish.length;
    for (int64_t i = first; i < asz_min(job->cells.count, first + job->item_cells); i++) {
        const int64_t cell = job->cells.first + i;
        const float *total = job->totals + i * reducer->cell_floats;
        float *row = asz_spec_band_row(band, cell % band->lines, cell / band->lines);
        if (asz_cpu_reducer_is_batched(reducer))
            for (int64_t plane = 0; plane * length < reducer->cell_floats; plane++)
                memcpy(row + plane * band->finish.to_plane_pitch, total + plane * length,
                       (size_t)length * sizeof *row);
        else
            reducer->kernels->finish_columns(&band->finish, total, first_row,
                                             asz_min(reducer->shape->rows, first_row + job->piece_rows), row);
    }
    return ASZ_OK;
}

asz_status asz_spec_finish_cells(const asz_spec_band *band, asz_range cells, const float *totals) {
    const asz_cpu_reducer *reducer = band->reducer;
    const asz_cpu_fft_shape *shape = reducer->shape;
    finishing job = {band, cells, totals, .item_cells = asz_max(1, ITEM_FLOATS / reducer->cell_floats)};
    job.piece_rows = asz_cpu_reducer_is_batched(reducer)
                         ? shape->rows
                         : asz_round_up(asz_ceil_div(ITEM_FLOATS, shape->columns), 16);
    job.pieces = asz_ceil_div(shape->rows, job.piece_rows);
    return asz_parallel_for(reducer->pool, asz_ceil_div(cells.count, job.item_cells) * job.pieces,
                            reducer->workers, finish_item, &job);
}

/* Sums the next `steps` cells of each line, and moves the band past them. */
static asz_status reduce_band(asz_spec_band *band, int64_t steps, int64_t rows, int64_t frames) {
    if (steps * rows * frames == 0)
        return ASZ_OK;
    const int64_t summed = asz_cpu_reducer_product(band->reducer)->summed;
    band->steps = steps;
    band->rows = rows;
    band->frames = frames;
    band->opens = band->first_frame % summed == 0;
    band->closes = (band->first_frame + frames) % summed == 0;
    band->parts = choose_parts(band);
    band->part_pitch = asz_round_up(asz_spec_band_cells(band) * band->reducer->cell_floats, ASZ_MOST_LANES);
    ASZ_TRY(asz_cpu_reducer_is_batched(band->reducer) ? asz_spec_sum_batched(band)
                                                      : asz_spec_sum_split(band));
    if (asz_spec_band_is_merged(band))
        ASZ_TRY(merge_parts(band));
    band->first_frame += steps * rows * frames;
    if (band->closes)
        band->first_row += steps * rows * band->finish.to_row_pitch;
    return ASZ_OK;
}

asz_status asz_spec_reduce_bands(const asz_cpu_reducer *reducer, const asz_spec_window *window,
                                 const asz_spec_chunk *chunk, void *scratch, float *slot) {
    const asz_spec_product *product = asz_cpu_reducer_product(reducer);
    const asz_spec_share share = asz_spec_share_of(reducer->plan, chunk, reducer->product);
    asz_spec_band band = {.reducer = reducer,
                          .window = window,
                          .scratch = scratch,
                          .partial_sums = asz_cpu_reducer_partial_sums(reducer, scratch),
                          .finish = reducer->finish,
                          .lines = asz_spec_lines(chunk->group),
                          .channels = chunk->group.channels.count,
                          .first_frame = share.frames.first};
    band.first_row = slot;
    band.finish.to_plane_pitch = band.channels * product->length;
    band.finish.to_row_pitch = asz_spec_planes(&reducer->plan->input, product) * band.finish.to_plane_pitch;
    band.antenna_pitch = share.finished_rows * band.finish.to_row_pitch;

    const int64_t summed = product->summed;
    const int64_t head =
        share.continues ? asz_min(share.frames.count, summed - share.frames.first % summed) : 0;
    const int64_t whole_rows = (share.frames.count - head) / summed;
    const int64_t cell_rows = summed > ASZ_SPEC_PLAIN_SUM ? 1 : asz_max(1, reducer->shape->depth / summed);
    ASZ_TRY(reduce_band(&band, 1, 1, head));
    ASZ_TRY(reduce_band(&band, whole_rows / cell_rows, cell_rows, summed));
    ASZ_TRY(reduce_band(&band, 1, whole_rows % cell_rows, summed));
    return reduce_band(&band, 1, 1, (share.frames.count - head) % summed);
}
