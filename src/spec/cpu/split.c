/* Long transforms, which fill the lanes by themselves: a run is one frame after another. */
#include "base/error.h"
#include "base/sizes.h"
#include "spec/cpu/bands.h"

typedef struct {
    const asz_spec_band *band;
    int64_t runs, item_runs;
} splitting;

static asz_spec_sums sums_for(const asz_spec_band *band, const asz_spec_workplace *place, int64_t cell,
                              int64_t part) {
    float *errors = band->frames > band->parts * ASZ_SPEC_PLAIN_SUM ? place->errors : NULL;
    if (asz_spec_band_is_merged(band))
        return (asz_spec_sums){asz_spec_band_partial(band, cell, part), errors, true};
    if (asz_spec_band_is_whole(band))
        return (asz_spec_sums){place->sums, errors, true};
    return asz_spec_band_carry(band, cell * band->reducer->cell_floats);
}

/* Runs are taken line by line, in the order of their samples. */
static asz_status sum_run(const asz_spec_band *band, const asz_spec_workplace *place, int64_t run) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t part = run % band->parts, step = run / band->parts % band->steps;
    const int64_t line = run / band->parts / band->steps, cell = step * band->lines + line;
    const asz_range frames = asz_spec_band_frames(band, step, part);
    asz_spec_work work = {.length = band->finish.length,
                          .taps = &reducer->taps,
                          .rows = 1,
                          .frames = 1,
                          .sums = sums_for(band, place, cell, part),
                          .plane_pitch = band->finish.plane_pitch};
    const asz_cpu_steps steps = asz_cpu_reducer_steps(reducer, &work);
    for (int64_t frame = frames.first; frame < frames.first + frames.count; frame++) {
        work.from[0] = asz_spec_window_at(band->window, line, frame * work.length);
        ASZ_TRY(asz_cpu_fft_run_one(reducer->fft, &steps, &place->crew));
        ASZ_TRY(asz_pool_check(reducer->pool));
        work.sums.fresh = false;
    }
    if (asz_spec_band_is_merged(band) || !band->closes)
        return ASZ_OK;
    if (reducer->together)
        return asz_spec_finish_cells(band, (asz_range){cell, 1}, work.sums.values);
    reducer->kernels->finish_columns(&band->finish, work.sums.values, 0, reducer->shape->rows,
                                     asz_spec_band_row(band, line, step));
    return ASZ_OK;
}

static asz_status sum_item(void *shared, int64_t item, int worker) {
    const splitting *split = shared;
    const asz_spec_band *band = split->band;
    const asz_spec_workplace place = asz_cpu_reducer_workplace(band->reducer, band->scratch, worker);
    for (int64_t run = item * split->item_runs; run < asz_min(split->runs, (item + 1) * split->item_runs);
         run++)
        ASZ_TRY(sum_run(band, &place, run));
    return ASZ_OK;
}

asz_status asz_spec_sum_split(const asz_spec_band *band) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t run_samples = band->frames / band->parts * band->finish.length;
    splitting split = {band, asz_spec_band_cells(band) * band->parts,
                       asz_max(1, ASZ_SPEC_ITEM_SAMPLES / run_samples)};
    return asz_parallel_for(reducer->pool, asz_ceil_div(split.runs, split.item_runs),
                            reducer->together ? 1 : reducer->workers, sum_item, &split);
}
