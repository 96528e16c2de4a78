#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/plan.h"

enum {
    MOST_TILES_AT_A_TIME = 4,   /* for a worker, since neighbouring tiles share the caller's cache lines */
    SHAREABLE_LENGTH = 1 << 17, /* a shorter transform is over before other threads have woken */
    SHARED_LENGTH = 1 << 22,    /* a longer one is too large to give to each thread */
};

/* Of waiting for each other, and of passing the matrix between cores. */
static const double SHARING_SLOWDOWN = 1.25;

typedef struct sweep sweep;

/* Neighbouring tiles, as many as the plan's width unless they are the last. */
typedef struct {
    int64_t first, count;
    char *own; /* the worker's scratch */
    int worker;
} tile_group;

typedef void (*tile_body)(const sweep *run, const tile_group *group);

struct sweep {
    const asz_cpu_fft *fft;
    const asz_cpu_steps *steps;
    const asz_cpu_crew *crew;
    int streams;
    bool chirped; /* the data goes through Bluestein's chirp and padding */
    int64_t point_bytes;
    tile_body body;
    int64_t tiles, item_tiles;
};

static char *strip_at(const sweep *run, int stream, int64_t strip) {
    const asz_cpu_fft *fft = run->fft;
    return (char *)run->crew->scratch + (stream * fft->strips + strip) * fft->strip_pitch * run->point_bytes;
}

static char *tile_at(const sweep *run, const tile_group *group, int64_t slot) {
    return group->own + slot * run->fft->tile_pitch * run->point_bytes;
}

/* For Bluestein's method. */
static char *spare_tile(const sweep *run, const tile_group *group) {
    return tile_at(run, group, (int64_t)run->fft->streams * run->fft->width);
}

static void transform_tile(const sweep *run, const asz_lane_plan *plan, char *points,
                           const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    char *work = tile_at(run, group, fft->streams * fft->width + (fft->chirp != NULL));
    if (plan->twins != NULL)
        fft->kernels->transform_reals(plan, points, false, work);
    else if (run->steps->does_last_pass && plan == fft->along)
        fft->kernels->transform_but_last_pass(plan, points, 1, work);
    else
        fft->kernels->transform(plan, points, 1, work);
}

/* A group has several streams or several tiles, never both. */
static int64_t slots_of(const sweep *run, const tile_group *group) {
    return run->streams * group->count;
}

static int stream_in(const sweep *run, int64_t slot) {
    return run->streams > 1 ? (int)slot : 0;
}

static int64_t tile_in(const sweep *run, const tile_group *group, int64_t slot) {
    return group->first + (run->streams > 1 ? 0 : slot);
}

static char *chirp_at(const sweep *run, int64_t tile) {
    return (char *)run->fft->chirp + tile * run->fft->shape.rows * run->point_bytes;
}

static char *filter_at(const sweep *run, int64_t strip) {
    return (char *)run->fft->filter + strip * run->fft->along->length * run->point_bytes;
}

static int64_t column_tiles(const sweep *run) {
    return asz_ceil_div(run->fft->along->length, run->fft->shape.lanes);
}

static int64_t loaded_rows(const sweep *run) {
    return run->chirped ? run->fft->shape.rows : run->fft->down->length;
}

/* Copies the first `rows` points of a column tile from its square block in each strip. */
static void gather_blocks(const sweep *run, int stream, int64_t tile, int64_t rows, char *to) {
    const asz_cpu_fft *fft = run->fft;
    fft->kernels->gather(to, strip_at(run, stream, 0) + tile * fft->shape.lanes * run->point_bytes,
                         fft->strip_pitch, asz_ceil_div(rows, fft->shape.lanes));
}

/* A column tile waits in the very blocks that its transform will go to. */
static void load_rows(const sweep *run, const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    const int64_t lanes = fft->shape.lanes,
                  end = asz_min(loaded_rows(run), (group->first + group->count) * lanes);
    for (int64_t row = group->first * lanes; row < end; row++)
        run->steps->load(run->steps->self,
                         &(asz_cpu_tile){strip_at(run, 0, row / lanes) + row % lanes * run->point_bytes,
                                         fft->strips * fft->strip_pitch, column_tiles(run),
                                         row * fft->along->length, lanes, lanes});
}

static void load_and_transform_columns(const sweep *run, const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    const int64_t lanes = fft->shape.lanes, rows = loaded_rows(run);
    if (!run->steps->loads_rows)
        run->steps->load(run->steps->self,
                         &(asz_cpu_tile){group->own, fft->tile_pitch, rows, group->first * lanes,
                                         fft->along->length, .width = group->count,
                                         .width_pitch = fft->tile_pitch, .worker = group->worker});
    for (int64_t slot = 0; slot < slots_of(run, group); slot++) {
        const int stream = stream_in(run, slot);
        const int64_t tile = tile_in(run, group, slot);
        char *points = tile_at(run, group, slot);
        if (run->steps->loads_rows)
            gather_blocks(run, stream, tile, rows, points);
        if (run->chirped) {
            fft->kernels->multiply(points, chirp_at(run, tile), rows);
            memset(points + rows * run->point_bytes, 0,
                   (size_t)((fft->down->length - rows) * run->point_bytes));
        }
        transform_tile(run, fft->down, points, group);
        fft->kernels->turn(&fft->turn, tile, points,
                           strip_at(run, stream, 0) + tile * lanes * run->point_bytes, fft->strip_pitch);
    }
}

static void store_group(const sweep *run, const tile_group *group, void *points, int64_t pitch,
                        int64_t width_pitch) {
    const asz_cpu_fft_shape *shape = &run->fft->shape;
    run->steps->store(run->steps->self,
                      &(asz_cpu_tile){points, pitch, shape->rows, group->first * shape->lanes, shape->columns,
                                      .width = group->count, .width_pitch = width_pitch,
                                      .worker = group->worker});
}

static char *strip_in(const sweep *run, const tile_group *group, int64_t slot) {
    return strip_at(run, stream_in(run, slot), tile_in(run, group, slot));
}

static void transform_and_store_rows(const sweep *run, const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    for (int64_t slot = 0; slot < slots_of(run, group); slot++)
        transform_tile(run, fft->along, strip_in(run, group, slot), group);
    store_group(run, group, strip_in(run, group, 0), fft->strips * fft->strip_pitch, fft->strip_pitch);
}

/* Ends the convolution's first transform and starts its second. A strip keeps its own transposed blocks. */
static void filter_rows(const sweep *run, const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    for (int64_t slot = 0; slot < slots_of(run, group); slot++) {
        const int64_t strip = tile_in(run, group, slot);
        char *points = strip_in(run, group, slot);
        transform_tile(run, fft->along, points, group);
        fft->kernels->filter(group->own, points, fft->along->place, filter_at(run, strip),
                             fft->along->length);
        transform_tile(run, fft->along, group->own, group);
        fft->kernels->turn(&fft->turn_back, strip, group->own, points, fft->shape.lanes);
    }
}

static void transform_and_store_columns(const sweep *run, const tile_group *group) {
    const asz_cpu_fft *fft = run->fft;
    char *spare = spare_tile(run, group);
    for (int64_t slot = 0; slot < slots_of(run, group); slot++) {
        const int64_t tile = tile_in(run, group, slot);
        gather_blocks(run, stream_in(run, slot), tile, fft->down->length, spare);
        transform_tile(run, fft->down, spare, group);
        fft->kernels->filter(tile_at(run, group, slot), spare, fft->down->place, chirp_at(run, tile),
                             fft->shape.rows);
    }
    store_group(run, group, group->own, fft->tile_pitch, fft->tile_pitch);
}

static void run_tiles(const sweep *run, int64_t first, int64_t end, int worker) {
    tile_group group = {first, 0, (char *)run->crew->scratch + asz_cpu_fft_scratch_bytes(run->fft, worker),
                        worker};
    for (; group.first < end; group.first += group.count) {
        group.count = asz_min(run->fft->width, end - group.first);
        run->body(run, &group);
    }
}

static asz_status run_item(void *shared, int64_t item, int worker) {
    const sweep *run = shared;
    run_tiles(run, item * run->item_tiles, asz_min(run->tiles, (item + 1) * run->item_tiles), worker);
    return ASZ_OK;
}

static asz_status run_sweep(sweep *run, tile_body body, int64_t tiles) {
    run->body = body;
    run->tiles = tiles;
    if (run->crew->pool == NULL) {
        run_tiles(run, 0, tiles, 0);
        return ASZ_OK;
    }
    run->item_tiles =
        asz_clamp(tiles / run->crew->workers / 2, 1, asz_max(MOST_TILES_AT_A_TIME, run->fft->width));
    return asz_cpu_crew_for(run->crew, asz_ceil_div(tiles, run->item_tiles), run_item, run);
}

asz_status asz_cpu_crew_for(const asz_cpu_crew *crew, int64_t items, asz_loop_body body, void *shared) {
    if (crew->pool != NULL)
        return asz_parallel_for(crew->pool, items, crew->workers, body, shared);
    for (int64_t item = 0; item < items; item++)
        ASZ_TRY(body(shared, item, 0));
    return ASZ_OK;
}

bool asz_cpu_fft_is_better_shared(const asz_cpu_fft *fft, int64_t transforms, int sharers, int loners) {
    return fft->transform.length >= SHAREABLE_LENGTH &&
           asz_cpu_fft_gains_from_sharers(fft, transforms, sharers, loners);
}

bool asz_cpu_fft_gains_from_sharers(const asz_cpu_fft *fft, int64_t transforms, int sharers, int loners) {
    if (fft->transform.length > SHARED_LENGTH)
        return true;
    const int64_t tiles = asz_min(fft->strips, asz_ceil_div(fft->along->length, fft->shape.lanes));
    const double shared_time = SHARING_SLOWDOWN * (double)asz_ceil_div(tiles, sharers) / (double)tiles;
    return (double)transforms * shared_time < (double)asz_ceil_div(transforms, loners);
}

asz_status asz_cpu_fft_run_one(const asz_cpu_fft *fft, const asz_cpu_steps *steps, const asz_cpu_crew *crew) {
    sweep run = {fft, steps, crew, fft->streams, fft->chirp != NULL, asz_point_bytes(fft->kernels), NULL, 0};
    if (steps->loads_rows)
        ASZ_TRY(run_sweep(&run, load_rows, asz_ceil_div(loaded_rows(&run), fft->shape.lanes)));
    ASZ_TRY(run_sweep(&run, load_and_transform_columns, column_tiles(&run)));
    if (!run.chirped)
        return run_sweep(&run, transform_and_store_rows, fft->strips);
    ASZ_TRY(run_sweep(&run, filter_rows, fft->strips));
    return run_sweep(&run, transform_and_store_columns, column_tiles(&run));
}

void asz_cpu_fft_run_batch(const asz_cpu_fft *fft, const asz_cpu_steps *steps, int64_t depth, void *scratch) {
    const asz_cpu_tile tile = {scratch, fft->tile_pitch, depth * fft->transform.length, 0, 1};
    const int64_t tile_bytes = fft->tile_pitch * asz_point_bytes(fft->kernels);
    char *points = scratch, *work = points + fft->streams * tile_bytes;
    steps->load(steps->self, &tile);
    for (int stream = 0; stream < fft->streams; stream++)
        if (steps->does_last_pass)
            fft->kernels->transform_but_last_pass(fft->down, points + stream * tile_bytes, depth, work);
        else
            fft->kernels->transform(fft->down, points + stream * tile_bytes, depth, work);
    steps->store(steps->self, &tile);
}

void asz_cpu_fft_run_packed(const asz_cpu_fft *fft, const asz_packed_line *line, void *scratch) {
    fft->kernels->transform_packed(&fft->packed, line, scratch);
}

/* The chirp at lags of both signs, which fills the chirp's own table on its way. Being even, its spectrum is
 * the conjugate of that of the convolution's other side, as the filter must be. */
static void load_chirp_tile(const asz_cpu_fft *fft, const asz_cpu_tile *tile) {
    const int64_t padded = tile->count * tile->step, length = fft->transform.length;
    const int64_t chirp_start = tile->first / fft->shape.lanes * fft->shape.rows;
    const asz_points points = asz_points_at(fft->kernels, tile->points);
    const asz_points chirps = asz_points_at(fft->kernels, fft->chirp);
    for (int64_t row = 0; row < tile->count; row++)
        for (int lane = 0; lane < fft->shape.lanes; lane++) {
            const int64_t index = tile->first + row * tile->step + lane, lag = asz_min(index, padded - index);
            const asz_root chirp = lag < length ? asz_chirp_at(fft, lag) : (asz_root){0, 0};
            asz_points_set(points, row, lane,
                           (asz_root){chirp.re / (double)padded, chirp.im / (double)padded});
            if (row < fft->shape.rows)
                asz_points_set(chirps, chirp_start + row, lane, index < length ? chirp : (asz_root){0, 0});
        }
}

static void load_chirp(const void *self, const asz_cpu_tile *tiles) {
    const asz_cpu_fft *fft = self;
    asz_cpu_tile tile = *tiles;
    for (int64_t i = 0; i < tiles->width; i++, tile.first += fft->shape.lanes) {
        tile.points = (char *)tiles->points + i * tiles->width_pitch * asz_point_bytes(fft->kernels);
        load_chirp_tile(fft, &tile);
    }
}

static void keep_filter(const sweep *run, const tile_group *group) {
    const asz_lane_plan *along = run->fft->along;
    for (int64_t strip = group->first; strip < group->first + group->count; strip++) {
        char *spectrum = strip_at(run, 0, strip), *filter = filter_at(run, strip);
        transform_tile(run, along, spectrum, group);
        for (int64_t k = 0; k < along->length; k++)
            memcpy(filter + k * run->point_bytes, spectrum + along->place[k] * run->point_bytes,
                   (size_t)run->point_bytes);
    }
}

asz_status asz_cpu_fft_prepare(asz_cpu_fft *fft, const asz_cpu_crew *crew) {
    if (fft->chirp == NULL)
        return ASZ_OK;
    const asz_cpu_steps steps = {.load = load_chirp, .self = fft};
    sweep run = {fft, &steps, crew, 1, false, asz_point_bytes(fft->kernels), NULL, 0};
    ASZ_TRY(run_sweep(&run, load_and_transform_columns, column_tiles(&run)));
    return run_sweep(&run, keep_filter, fft->strips);
}
