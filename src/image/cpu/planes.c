#include "image/cpu/planes.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/lanes.h"
#include "fft/slabs/turn.h"
#include "image/cpu/planes_kernels.h"

enum {
    LEAST_WORKER_BYTES = 256 << 10, /* of lines to transform, that are worth waking a thread for */
    MOST_CACHED_BYTES = 24 << 20,
};

#define DECLARE_KERNELS(isa)                                                                                 \
    extern const asz_plane_kernels asz_plane_kernels_planes_single_##isa,                                    \
        asz_plane_kernels_planes_double_##isa;
#define LIST_KERNELS(isa) {&asz_plane_kernels_planes_single_##isa, &asz_plane_kernels_planes_double_##isa},
ASZ_EACH_ISA(DECLARE_KERNELS)

struct asz_cpu_planes {
    asz_tables tables;
    asz_pool *pool;
    const asz_plane_kernels *kernels;
    asz_plane_job job;
    int workers;
    int64_t line_bytes, half_bytes;
    asz_budget *work;
    asz_memory own_lines, own_half;
    void *lines;

    /* By axis, this rank's slab of the half-transformed plane for that pass. Alone, both are the whole. */
    struct {
        char *data;
        int64_t pitch;
    } slabs[2];
    asz_budgets turning;
    asz_turner turner;
};

static asz_status plan_transform(asz_cpu_planes *planes, int64_t length, const asz_lane_plan **fft) {
    const asz_cpu_kernels *engine = planes->job.engine;
    const asz_cpu_fft_request request = {
        .transform = {length, engine->precision}, .kernels = engine, .streams = 1};
    asz_chooser chooser;
    asz_status status = asz_chooser_open(&request, planes->tables.budget, &chooser);
    if (status == ASZ_OK)
        status = asz_lane_plan_make(&planes->tables, &chooser, length, false, fft);
    asz_chooser_close(&chooser);
    return status;
}

static asz_status make_axis(asz_cpu_planes *planes, int number) {
    const asz_image_plan *plan = planes->job.plan;
    const int64_t length = plan->method.grid[number], size = plan->problem.size[number];
    asz_plane_axis *axis = &planes->job.axes[number];
    if (number == ASZ_X && length == plan->method.grid[ASZ_Y])
        axis->fft = planes->job.axes[ASZ_Y].fft;
    else
        ASZ_TRY(plan_transform(planes, length, &axis->fft));
    const int64_t padded = size + ASZ_MOST_LANES;
    int32_t *before = asz_tables_take(&planes->tables, 2 * padded * (int64_t)sizeof *before);
    if (before == NULL)
        return ASZ_NO_MEMORY;
    int32_t *after = before + padded;
    for (int64_t i = 0; i < padded; i++) {
        const int64_t offset = i < size ? i - size / 2 : 0;
        /* Rows past the last go to a spare point. */
        before[i] = (int32_t)(i >= size ? length : offset < 0 ? length + offset : offset);
        after[i] = axis->fft->place[offset > 0 ? length - offset : -offset];
    }
    axis->before = before;
    axis->after = after;
    const int64_t points = length + 1 + axis->fft->work_points;
    planes->line_bytes = asz_max(planes->line_bytes, points * asz_point_bytes(planes->job.engine));
    return ASZ_OK;
}

static asz_status make_columns(asz_cpu_planes *planes) {
    asz_plane_job *job = &planes->job;
    const int64_t width = job->plan->problem.size[ASZ_X], padded = width + ASZ_MOST_LANES;
    job->columns = asz_tables_take(&planes->tables, width * (int64_t)sizeof *job->columns);
    void *correction = asz_tables_take(&planes->tables, padded * (int64_t)sizeof(double));
    if (job->columns == NULL || correction == NULL)
        return ASZ_NO_MEMORY;
    for (int64_t x = 0; x < padded; x++) {
        const double value = x < width ? job->plan->tables.correction[ASZ_X][x] : 0;
        if (job->engine->precision == ASZ_DOUBLE_PRECISION)
            ((double *)correction)[x] = value;
        else
            ((float *)correction)[x] = (float)value;
    }
    job->correction = correction;
    return ASZ_OK;
}

/* One square more, so that neighbouring strips fall in different cache sets. */
static int64_t half_pitch(const asz_cpu_planes *planes, int64_t bands) {
    return bands * ASZ_TILE_SIDE + planes->job.engine->lanes;
}

static int workers_for(const asz_cpu_planes *planes, int64_t items, int axis) {
    const int64_t bytes = planes->job.plan->method.grid[axis] * asz_point_bytes(planes->job.engine);
    return (int)asz_clamp(items * bytes / LEAST_WORKER_BYTES, 1, asz_min(items, planes->workers));
}

static asz_status take_memory(asz_cpu_planes *planes) {
    asz_image_commons *commons = planes->job.plan->commons;
    void *half = NULL;
    ASZ_TRY(asz_image_commons_buffer(commons, ASZ_LINE_BUFFER, planes->work,
                                     planes->workers * planes->line_bytes, &planes->own_lines,
                                     &planes->lines));
    ASZ_TRY(asz_image_commons_buffer(commons, ASZ_HALF_BUFFER, planes->tables.budget, planes->half_bytes,
                                     &planes->own_half, &half));
    planes->slabs[ASZ_Y].data = planes->slabs[ASZ_X].data = half;
    return ASZ_OK;
}

static void measure(asz_cpu_planes *planes) {
    const asz_plane_job *job = &planes->job;
    const asz_image_plan *plan = job->plan;
    int64_t bands = plan->ranks != NULL ? asz_tile_places(plan, ASZ_X) : 0;
    for (int64_t i = 0; i < plan->lists.layer_count; i++)
        bands = asz_max(bands, plan->lists.layers[i].bands);
    if (bands == 0)
        return;
    planes->workers =
        (int)asz_clamp(asz_budget_left(planes->work) / planes->line_bytes, 1, asz_pool_threads(planes->pool));
    planes->workers = (int)asz_max(workers_for(planes, bands * ASZ_TILE_SIDE / job->engine->lanes, ASZ_Y),
                                   workers_for(planes, job->strips, ASZ_X));
    const int64_t own_bands = asz_ceil_div(bands, asz_ranks_count(plan->ranks));
    const int64_t points = asz_size_mul(job->strips, half_pitch(planes, own_bands));
    planes->half_bytes = asz_size_mul(points, asz_point_bytes(job->engine));
}

static asz_status fill(asz_cpu_planes *planes) {
    ASZ_TRY(make_axis(planes, ASZ_Y));
    ASZ_TRY(make_axis(planes, ASZ_X));
    ASZ_TRY(make_columns(planes));
    measure(planes);
    asz_ranks *ranks = planes->job.plan->ranks;
    bool wide = !planes->job.form.narrow;
    ASZ_TRY(asz_ranks_any(ranks, &wide));
    planes->job.form.narrow = !wide;
    planes->turning.host = (asz_budget){"host", ASZ_TOO_LARGE}; /* for a few parcels */
    ASZ_TRY(asz_turner_open(ranks, planes->pool, NULL, &planes->turning, &planes->turner));
    return take_memory(planes);
}

asz_status asz_cpu_planes_open(asz_pool *pool, asz_image_plan *plan, asz_budget *work,
                               asz_cpu_planes **planes) {
    static const asz_plane_kernels *const kernels[ASZ_ISA_COUNT][2] = {ASZ_EACH_ISA(LIST_KERNELS)};
    *planes = NULL;
    asz_isa isa;
    ASZ_TRY(asz_isa_choose(&isa));
    const asz_cpu_kernels *engine = asz_cpu_kernels_of(isa, asz_image_precision(plan));
    asz_tables tables = {.kernels = engine, .budget = &plan->host};
    asz_cpu_planes *opened = asz_tables_take(&tables, sizeof *opened);
    if (opened == NULL)
        return ASZ_NO_MEMORY;
    *opened = (asz_cpu_planes){.tables = tables,
                               .pool = pool,
                               .work = work,
                               .kernels = kernels[isa][engine->precision],
                               .job = {.plan = plan,
                                       .tiling = &plan->tiling,
                                       .engine = engine,
                                       .form = asz_screen_form_of(plan),
                                       .strips = asz_ceil_div(plan->problem.size[ASZ_Y], engine->lanes)}};
    const asz_status status = fill(opened);
    if (status == ASZ_OK)
        *planes = opened;
    else
        asz_cpu_planes_close(opened);
    return status;
}

void asz_cpu_planes_close(asz_cpu_planes *planes) {
    if (planes == NULL)
        return;
    asz_turner_close(&planes->turner);
    asz_host_free(&planes->own_lines);
    asz_host_free(&planes->own_half);
    asz_tables tables = planes->tables; /* it is one of them itself */
    asz_tables_free(&tables);
}

void asz_cpu_planes_use_tiling(asz_cpu_planes *planes, const asz_image_tiling *tiling) {
    planes->job.tiling = tiling;
}

static void describe_layer(asz_cpu_planes *planes, const asz_layer *layer, double factor) {
    asz_plane_job *job = &planes->job;
    const asz_image_plan *plan = job->plan;
    const int64_t width = plan->problem.size[ASZ_X], middle = width / 2;
    job->layer = layer;
    job->streams =
        job->strips * half_pitch(planes, layer->bands) * asz_point_bytes(job->engine) > MOST_CACHED_BYTES;
    job->screen = asz_screen_of(plan, layer);
    job->paired = layer->w == 0 && layer->rest_w == 0;
    job->factor = job->paired ? factor / 2 : factor;
    job->mirrored = true;
    for (int64_t x = 0; x < width; x++) {
        const double offset = (double)(x - middle);
        asz_screen_column *column = &job->columns[x];
        column->square = asz_screen_square(&job->screen, ASZ_X, offset);
        column->turns =
            asz_screen_turns(&job->screen, ASZ_X, offset) - layer->rest_w * plan->tables.bend[ASZ_X][x];
        const asz_screen_column *mirror = &job->columns[asz_min(x, 2 * middle - x)];
        if (column->square != mirror->square ||
            fabs(column->turns - mirror->turns) > asz_negligible_turns(plan))
            job->mirrored = false;
    }
}

static asz_status along_y(void *shared, int64_t item, int worker) {
    const asz_cpu_planes *planes = shared;
    planes->kernels->along_y(&planes->job, planes->job.first_item + item,
                             (char *)planes->lines + worker * planes->line_bytes);
    return ASZ_OK;
}

static asz_status along_x(void *shared, int64_t item, int worker) {
    const asz_cpu_planes *planes = shared;
    planes->kernels->along_x(&planes->job, planes->job.first_item + item,
                             (char *)planes->lines + worker * planes->line_bytes);
    return ASZ_OK;
}

typedef struct {
    int64_t first, count;
} share;

/* A rank's bands for the pass along y, and its strips for that along x. */
static share share_of(const asz_cpu_planes *planes, int axis, int rank) {
    const asz_plane_job *job = &planes->job;
    const int ranks = asz_ranks_count(job->plan->ranks);
    int64_t ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = axis == ASZ_Y
                      ? asz_part_start(job->layer->bands, ranks, rank + i)
                      : asz_ceil_div(asz_image_first_row(job->plan->problem.size[ASZ_Y], ranks, rank + i),
                                     job->engine->lanes);
    return (share){ends[0], ends[1] - ends[0]};
}

static share own_share(const asz_cpu_planes *planes, int axis) {
    return share_of(planes, axis, asz_ranks_own(planes->job.plan->ranks));
}

static asz_status lay_out_slabs(asz_cpu_planes *planes) {
    const asz_plane_job *job = &planes->job;
    planes->slabs[ASZ_Y].pitch = half_pitch(planes, own_share(planes, ASZ_Y).count);
    planes->slabs[ASZ_X].pitch = half_pitch(planes, job->layer->bands);
    if (job->plan->ranks == NULL)
        return ASZ_OK;
    const int64_t points = own_share(planes, ASZ_X).count * planes->slabs[ASZ_X].pitch;
    return asz_image_commons_buffer(job->plan->commons, ASZ_TURNED_BUFFER, NULL,
                                    points * asz_point_bytes(job->engine), NULL,
                                    (void **)&planes->slabs[ASZ_X].data);
}

static asz_slab_block find_block(const void *user, int side, int peer) {
    const asz_cpu_planes *planes = user;
    const int axis = side == 0 ? ASZ_Y : ASZ_X;
    const share strips = side == 0 ? share_of(planes, ASZ_X, peer) : own_share(planes, ASZ_X);
    const share bands = side == 0 ? own_share(planes, ASZ_Y) : share_of(planes, ASZ_Y, peer);
    if (strips.count == 0 || bands.count == 0)
        return (asz_slab_block){0};
    const int64_t bytes = asz_point_bytes(planes->job.engine), pitch = planes->slabs[axis].pitch;
    const int64_t first = side == 0 ? strips.first * pitch : bands.first * ASZ_TILE_SIDE;
    return (asz_slab_block){planes->slabs[axis].data + first * bytes, bands.count * ASZ_TILE_SIDE * bytes,
                            strips.count, pitch * bytes};
}

static asz_status run_pass(asz_cpu_planes *planes, int axis) {
    asz_plane_job *job = &planes->job;
    const share own = own_share(planes, axis);
    const int64_t vectors = ASZ_TILE_SIDE / job->engine->lanes, together = job->paired ? 2 : 1;
    const int64_t items = axis == ASZ_Y ? own.count * vectors : asz_ceil_div(own.count, together);
    job->first_item = axis == ASZ_Y ? own.first * vectors : own.first / together;
    job->half = planes->slabs[axis].data;
    job->half_pitch = planes->slabs[axis].pitch;
    return items > 0 ? asz_parallel_for(planes->pool, items, workers_for(planes, items, axis),
                                        axis == ASZ_Y ? along_y : along_x, planes)
                     : ASZ_OK;
}

static int64_t plane_bytes(const asz_image_problem *problem) {
    return problem->size[ASZ_Y] * problem->size[ASZ_X] * asz_array_real_bytes(problem);
}

/* A plane at a time, so that only one is ever half transformed. */
static asz_status run(asz_cpu_planes *planes, const asz_layer *layer, char *tiles, char *pixels,
                      double factor) {
    asz_plane_job *job = &planes->job;
    const asz_image_problem *problem = &job->plan->problem;
    ASZ_TRY(take_memory(planes));
    describe_layer(planes, layer, factor);
    ASZ_TRY(lay_out_slabs(planes));
    for (int plane = 0; plane < problem->planes; plane++) {
        job->tiles = tiles + plane * asz_image_tile_bytes(job->plan) / problem->planes;
        job->pixels = pixels + problem->image_plane[plane] * plane_bytes(problem);
        ASZ_TRY(run_pass(planes, job->toward_sky ? ASZ_Y : ASZ_X));
        if (job->plan->ranks != NULL)
            ASZ_TRY(asz_turn_slabs(&planes->turner, find_block, planes, !job->toward_sky, NULL));
        ASZ_TRY(run_pass(planes, job->toward_sky ? ASZ_X : ASZ_Y));
    }
    return ASZ_OK;
}

asz_status asz_cpu_planes_to_image(asz_cpu_planes *planes, const asz_layer *layer, const void *tiles,
                                   void *pixels, double factor, bool add) {
    const asz_image_problem *problem = &planes->job.plan->problem;
    if (layer == NULL || layer->bands == 0) {
        if (!add)
            memset(pixels, 0, (size_t)(problem->planes * plane_bytes(problem)));
        return ASZ_OK;
    }
    planes->job.toward_sky = true;
    planes->job.add = add;
    return run(planes, layer, (char *)tiles, pixels, factor);
}

asz_status asz_cpu_planes_from_image(asz_cpu_planes *planes, const asz_layer *layer, const void *pixels,
                                     void *tiles, double factor) {
    if (layer == NULL || layer->bands == 0)
        return ASZ_OK;
    planes->job.toward_sky = false;
    return run(planes, layer, tiles, (char *)pixels, factor);
}
