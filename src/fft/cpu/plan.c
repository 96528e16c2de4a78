#include "fft/cpu/plan.h"

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/lanes.h"

enum { WHOLE_TWIDDLE_BYTES = 128 << 10 };

/* Whole blocks, and one point more, so that neighbouring arrays fall in different cache sets. */
static int64_t pitch_for(const asz_cpu_fft *fft, int64_t points) {
    return asz_round_up(points, fft->kernels->lanes) + 1;
}

static asz_points take_points(asz_cpu_fft *fft, int64_t count) {
    return asz_points_at(fft->kernels, asz_tables_take(&fft->tables, count * asz_point_bytes(fft->kernels)));
}

static int64_t bins_of(const asz_cpu_fft *fft, const asz_lane_plan *plan) {
    return fft->real ? plan->length / 2 + 1 : plan->length;
}

static asz_status make_down(asz_cpu_fft *fft, asz_chooser *chooser, int64_t length, bool inverse) {
    return (fft->real ? asz_real_lane_plan_make : asz_lane_plan_make)(&fft->tables, chooser, length, inverse,
                                                                      &fft->down);
}

static asz_status fill_whole_turn(const asz_cpu_fft *fft, asz_points points, int64_t rows, int64_t tiles,
                                  int64_t order, bool inverse) {
    asz_tables passing = {.kernels = fft->kernels, .budget = fft->tables.budget};
    asz_root_table roots;
    ASZ_TRY(asz_tables_take_roots(&passing, rows * tiles * points.lanes, 1, order, inverse, &roots));
    int columns[ASZ_MOST_LANES];
    for (int lane = 0; lane < points.lanes; lane++)
        columns[lane] = fft->shape.method == ASZ_CPU_PACKED ? asz_mixed_lane_of(points, lane) : lane;
    for (int64_t tile = 0; tile < tiles; tile++)
        for (int64_t row = 0; row < rows; row++)
            for (int lane = 0; lane < points.lanes; lane++)
                asz_points_set(
                    points, tile * rows + row, lane,
                    asz_root_from(&roots, (uint64_t)(row * (tile * points.lanes + columns[lane]))));
    asz_tables_free(&passing);
    return ASZ_OK;
}

/* The twiddles after transforms of `plan` down each of `columns` columns. */
static asz_status make_turn(asz_cpu_fft *fft, const asz_lane_plan *plan, int64_t columns, bool inverse,
                            asz_turn *turn) {
    const int lanes = fft->kernels->lanes;
    const int64_t order = plan->length * columns, rows = asz_round_up(bins_of(fft, plan), lanes);
    const int64_t tiles = asz_ceil_div(columns, lanes);
    const bool whole = fft->shape.method == ASZ_CPU_PACKED ||
                       rows * tiles * asz_point_bytes(fft->kernels) <= WHOLE_TWIDDLE_BYTES;
    const int64_t down_points = whole ? rows * tiles : rows;
    const asz_points points = take_points(fft, down_points + (whole ? 0 : tiles));
    if (points.data == NULL)
        return ASZ_NO_MEMORY;
    *turn = (asz_turn){.blocks = rows / lanes, .place = plan->place, .down = points.data};
    if (whole)
        return fill_whole_turn(fft, points, rows, tiles, order, inverse);

    for (int64_t row = 0; row < rows; row++)
        for (int lane = 0; lane < lanes; lane++)
            asz_points_set(points, row, lane, asz_directed_root(row * lane, order, inverse));
    turn->across = (char *)points.data + rows * asz_point_bytes(fft->kernels);
    for (int64_t tile = 0; tile < tiles; tile++)
        for (int lane = 0; lane < lanes; lane++)
            asz_points_set(points, rows + tile, lane, asz_directed_root(tile * lanes * lane, order, inverse));
    return asz_tables_take_roots(&fft->tables, turn->blocks * tiles, (int64_t)lanes * lanes, order, inverse,
                                 &turn->corners);
}

static void set_output(asz_cpu_fft *fft, const asz_lane_plan *last, int64_t columns) {
    fft->shape.rows = last->length;
    fft->shape.columns = columns;
    fft->shape.place = last->place;
    fft->shape.row_at = last->bin_at;
    const asz_lane_pass *pass = last->pass_count > 0 ? &last->passes[last->pass_count - 1] : NULL;
    fft->shape.last_radix = pass == NULL || pass->rader.in_place ? 0 : pass->radix;
}

static asz_status make_batched(asz_cpu_fft *fft, asz_chooser *chooser) {
    const int64_t length = fft->transform.length, point_bytes = asz_point_bytes(fft->kernels);
    ASZ_TRY(make_down(fft, chooser, length, fft->transform.inverse));
    set_output(fft, fft->down, 1);
    fft->shape.depth = asz_max(1, ASZ_FIRST_CACHE_BYTES / (fft->streams * length * point_bytes));
    fft->tile_pitch = pitch_for(fft, fft->shape.depth * length);
    fft->shape.worker_bytes = (fft->streams * fft->tile_pitch + fft->down->work_points) * point_bytes;
    return ASZ_OK;
}

/* A worker has `width` tiles for each stream and, for Bluestein's method, a spare one. */
static asz_status make_sweeps(asz_cpu_fft *fft, asz_chooser *chooser, asz_layout layout) {
    const bool split = layout.method != ASZ_CPU_BLUESTEIN, inverse = split && fft->transform.inverse;
    ASZ_TRY(make_down(fft, chooser, layout.rows, inverse));
    ASZ_TRY(asz_lane_plan_make(&fft->tables, chooser, layout.columns, inverse, &fft->along));
    fft->strips = asz_ceil_div(bins_of(fft, fft->down), fft->kernels->lanes);
    fft->strip_pitch = pitch_for(fft, layout.columns);
    fft->tile_pitch = pitch_for(fft, split ? layout.rows : asz_max(layout.rows, layout.columns));
    const int64_t point_bytes = asz_point_bytes(fft->kernels);
    const int64_t work_points = asz_max(fft->down->work_points, fft->along->work_points);
    fft->shape.shared_bytes = fft->streams * fft->strips * fft->strip_pitch * point_bytes;
    fft->shape.worker_bytes =
        ((fft->streams * fft->width + !split) * fft->tile_pitch + work_points) * point_bytes;
    set_output(fft, fft->along, bins_of(fft, fft->down));
    return make_turn(fft, fft->down, layout.columns, inverse, &fft->turn);
}

/* Only the chirp and the filter wait for asz_cpu_fft_prepare. */
static asz_status make_bluestein(asz_cpu_fft *fft, asz_layout layout) {
    const int64_t length = fft->transform.length, rows = asz_ceil_div(length, layout.columns);
    const int64_t chirp_points = layout.columns / fft->kernels->lanes * rows;
    fft->chirp = take_points(fft, chirp_points + fft->strips * layout.columns).data;
    int32_t *in_order =
        fft->chirp == NULL ? NULL : asz_tables_take(&fft->tables, rows * (int64_t)sizeof *in_order);
    if (in_order == NULL)
        return ASZ_NO_MEMORY;
    fft->filter = (char *)fft->chirp + chirp_points * asz_point_bytes(fft->kernels);
    for (int32_t row = 0; row < rows; row++)
        in_order[row] = row;
    set_output(fft, &(asz_lane_plan){.length = rows, .place = in_order, .bin_at = in_order}, layout.columns);
    ASZ_TRY(make_turn(fft, fft->along, layout.rows, false, &fft->turn_back));
    return asz_tables_take_roots(&fft->tables, 2 * length, 1, 2 * length, fft->transform.inverse,
                                 &fft->chirp_roots);
}

static asz_status make(asz_cpu_fft *fft, asz_chooser *chooser) {
    asz_layout layout;
    ASZ_TRY(asz_choose_layout(chooser, &layout));
    fft->shape = (asz_cpu_fft_shape){.method = layout.method,
                                     .lanes = fft->kernels->lanes,
                                     .depth = 1,
                                     .seconds = layout.cost * ASZ_SECONDS_FOR_A_COST};
    fft->real = chooser->request->real && layout.method != ASZ_CPU_BLUESTEIN;
    if (layout.method == ASZ_CPU_BATCHED)
        return make_batched(fft, chooser);
    ASZ_TRY(make_sweeps(fft, chooser, layout));
    if (layout.method == ASZ_CPU_PACKED)
        fft->packed = (asz_packed_plan){fft->along, fft->turn.down, fft->strips, fft->strip_pitch,
                                        fft->transform.inverse};
    return layout.method == ASZ_CPU_BLUESTEIN ? make_bluestein(fft, layout) : ASZ_OK;
}

asz_status asz_cpu_fft_open(const asz_cpu_fft_request *request, asz_budget *budget, asz_cpu_fft **fft) {
    *fft = NULL;
    ASZ_TRY(asz_check_fft_length(request->transform.length, ASZ_CPU_LONGEST));
    if (request->streams < 1 || request->kernels->precision != request->transform.precision)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "an FFT needs a stream, and kernels of its own precision");
    asz_tables tables = {.kernels = request->kernels, .budget = budget};
    asz_cpu_fft *made = asz_tables_take(&tables, sizeof *made);
    if (made == NULL)
        return ASZ_NO_MEMORY;
    *made = (asz_cpu_fft){.tables = tables,
                          .kernels = request->kernels,
                          .transform = request->transform,
                          .streams = request->streams,
                          .width = (int)asz_max(request->width, 1)};
    asz_chooser chooser;
    asz_status status = asz_chooser_open(request, budget, &chooser);
    if (status == ASZ_OK)
        status = make(made, &chooser);
    asz_chooser_close(&chooser);
    if (status == ASZ_OK)
        *fft = made;
    else
        asz_cpu_fft_close(made);
    return status;
}

void asz_cpu_fft_close(asz_cpu_fft *fft) {
    if (fft == NULL)
        return;
    asz_tables tables = fft->tables; /* the plan itself is one of them */
    asz_tables_free(&tables);
}

const asz_cpu_fft_shape *asz_cpu_fft_shape_of(const asz_cpu_fft *fft) {
    return &fft->shape;
}

int64_t asz_cpu_fft_scratch_bytes(const asz_cpu_fft *fft, int workers) {
    return fft->shape.shared_bytes + workers * fft->shape.worker_bytes;
}
