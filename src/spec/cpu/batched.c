/* Short transforms: each lane has a run of its own. Neighbouring lanes have neighbouring lines, whose rows
 * lie side by side, and each goes on through several runs, so that it reads its line in order. */
#include "base/error.h"
#include "base/sizes.h"
#include "spec/cpu/bands.h"

enum { ITEMS_FOR_BALANCE = 8 };

typedef struct {
    const asz_spec_band *band;
    asz_spec_finish finish;
    int64_t line_runs, lane_runs; /* along a line, and of those in one item */
} batching;

typedef struct {
    int64_t line, run; /* the run is counted along the line */
    float *first_row;
} lane_state;

static int64_t tile_frames(const asz_spec_band *band) {
    return asz_min(band->reducer->shape->depth, ASZ_SPEC_PLAIN_SUM);
}

static void add_tile(const asz_spec_band *band, asz_spec_work *work, int64_t frames, void *scratch) {
    const asz_cpu_reducer *reducer = band->reducer;
    work->frames = frames;
    const asz_cpu_steps steps = asz_cpu_reducer_steps(reducer, work);
    asz_cpu_fft_run_batch(reducer->fft, &steps, work->rows * frames, scratch);
    work->sums.fresh = false;
    for (int lane = 0; lane < reducer->shape->lanes; lane++)
        work->from[lane] += frames * work->length * band->window->sample_bytes;
}

/* Bit l of `longer` says that lane l has one frame more than `frames`. */
static void sum_stretch(const asz_spec_band *band, asz_spec_work *work, int64_t frames, unsigned longer,
                        void *scratch) {
    const asz_cpu_reducer *reducer = band->reducer;
    work->sums.fresh = true;
    for (int64_t done = 0; done < frames; done += tile_frames(band))
        add_tile(band, work, asz_min(tile_frames(band), frames - done), scratch);
    if (longer == 0)
        return;
    for (int lane = 0; lane < reducer->shape->lanes; lane++)
        if ((longer >> lane & 1) == 0)
            work->from[lane] = reducer->silence.data;
    add_tile(band, work, 1, scratch);
}

/* A long run is summed plainly in stretches, which costs less than to compensate each addition. */
static asz_status sum_runs(const asz_spec_band *band, const asz_spec_workplace *place, asz_spec_work *work,
                           int64_t frames, unsigned longer) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t stretch = tile_frames(band) * ASZ_SPEC_PLAIN_SUM;
    work->sums.values = frames > stretch ? place->sums + reducer->sum_floats : place->sums;
    for (int64_t done = 0; done < frames; done += stretch) {
        ASZ_TRY(asz_pool_check(reducer->pool));
        sum_stretch(band, work, asz_min(stretch, frames - done), done + stretch < frames ? 0 : longer,
                    place->crew.scratch);
        if (frames <= stretch)
            break;
        for (int64_t at = 0; at < reducer->sum_floats; at += work->plane_pitch)
            reducer->kernels->merge((asz_spec_sums){place->sums + at, place->errors + at, done == 0},
                                    work->sums.values + at, 1, 0, work->length * reducer->shape->lanes);
    }
    return ASZ_OK;
}

static asz_status sum_item(void *shared, int64_t item, int worker) {
    const batching *batch = shared;
    const asz_spec_band *band = batch->band;
    const asz_cpu_reducer *reducer = band->reducer;
    const asz_spec_workplace place = asz_cpu_reducer_workplace(reducer, band->scratch, worker);
    const int lanes = reducer->shape->lanes;
    const bool merged = asz_spec_band_is_merged(band);
    const int64_t frames = band->frames / band->parts, length = band->finish.length;
    lane_state states[ASZ_MOST_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        const int64_t line = (item * lanes + lane) % band->lines, slice = (item * lanes + lane) / band->lines;
        states[lane] =
            (lane_state){line, slice * batch->lane_runs, merged ? NULL : asz_spec_band_row(band, line, 0)};
    }
    asz_spec_work work = {.length = length,
                          .taps = &reducer->taps,
                          .rows = band->rows,
                          .plane_pitch = band->finish.plane_pitch};
    for (int64_t turn = 0; turn < batch->lane_runs; turn++) {
        float *to[ASZ_MOST_LANES];
        unsigned longer = 0;
        for (int lane = 0; lane < lanes; lane++) {
            const lane_state *state = &states[lane];
            const bool idle = state->run + turn >= batch->line_runs;
            const int64_t run = idle ? 0 : state->run + turn;
            int64_t first_frame = band->first_frame + run * band->rows * frames;
            if (merged) {
                const int64_t step = run / band->parts, part = run % band->parts;
                const asz_range range = asz_spec_band_frames(band, step, part);
                first_frame = range.first;
                longer |= (unsigned)(range.count > frames) << lane;
                to[lane] = asz_spec_band_partial(band, step * band->lines + state->line, part);
            } else {
                to[lane] = state->first_row + run * band->rows * band->finish.to_row_pitch;
            }
            work.from[lane] = asz_spec_window_at(band->window, state->line, first_frame * length);
            to[lane] = idle ? NULL : to[lane];
        }
        ASZ_TRY(sum_runs(band, &place, &work, frames, longer));
        reducer->kernels->finish_lanes(&batch->finish, place.sums, band->rows, to);
    }
    return ASZ_OK;
}

/* Enough to fill an item, unless that leaves too few items, or a line's last lanes idle for many turns. */
static int64_t choose_lane_runs(const asz_spec_band *band, int64_t line_runs) {
    const int64_t lanes = band->reducer->shape->lanes;
    const int64_t run_samples = band->rows * (band->frames / band->parts) * band->finish.length;
    const int64_t balanced = band->lines * line_runs / (lanes * band->reducer->workers * ITEMS_FOR_BALANCE);
    for (int64_t runs = asz_min(balanced, ASZ_SPEC_ITEM_SAMPLES / (lanes * run_samples)); runs > 1; runs--)
        if (asz_round_up(line_runs, runs) - line_runs <= line_runs / 32)
            return runs;
    return 1;
}

asz_status asz_spec_sum_batched(const asz_spec_band *band) {
    const asz_cpu_reducer *reducer = band->reducer;
    const int64_t lanes = reducer->shape->lanes, line_runs = band->steps * band->parts;
    const int64_t lane_runs = choose_lane_runs(band, line_runs);
    batching batch = {band, band->finish, line_runs, lane_runs};
    if (asz_spec_band_is_merged(band))
        batch.finish.to_plane_pitch = band->finish.length;
    const int64_t items = asz_ceil_div(band->lines * asz_ceil_div(line_runs, lane_runs), lanes);
    return asz_parallel_for(reducer->pool, items, reducer->workers, sum_item, &batch);
}
