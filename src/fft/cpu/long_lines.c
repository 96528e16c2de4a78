/* Lines that are laid out as matrices, and so fill the lanes one line at a time. */
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum { ROWS_AHEAD = 12, CACHED_LINE_BYTES = 128 << 10, RUNS_AT_A_TIME = 4 };

typedef struct {
    const asz_lines *lines;
    const asz_cpu_crew *crew;
    asz_line_view views[2]; /* the engine's */
    asz_line_view spectrum; /* the caller's, if it passes through the buffer */
    const char *mirror_from;
    char *mirror_to, *stages;
} line_job;

/* The line may end within the matrix, whose rest is then read as zeros. */
static void move_columns(const line_job *job, const asz_line_view *view, const asz_cpu_tile *tile) {
    const asz_cpu_fft *fft = job->lines->fft;
    const int64_t each = view->port.format == ASZ_PAIRED_LANES ? 2 : 1;
    const int64_t first = each * tile->first, step = each * tile->step;
    const int64_t lanes = asz_min(each * tile->width * fft->shape.lanes, step - first);
    const int64_t beyond = view->count - first - lanes;
    const int64_t whole = beyond >= (tile->count - 1) * step ? tile->count
                          : beyond < 0                       ? 0
                                                             : beyond / step + 1;
    const bool far = view->count * view->port.element_bytes > CACHED_LINE_BYTES;
    asz_patch patch = {.corner = asz_spot_on(view->start, view->stride, first),
                       .row = asz_spot_on((asz_spot){0}, view->stride, step),
                       .lane = view->stride,
                       .rows = whole,
                       .lanes = lanes,
                       .ahead = far ? ROWS_AHEAD * step * view->stride.byte : view->next_line};
    asz_tiles tiles = {tile->points, tile->width_pitch, fft->shape.place, job->lines->scale};
    char *stage = job->stages + tile->worker * job->lines->stage_bytes;
    asz_move_patch(&view->port, &patch, &tiles, stage);
    if (whole == tile->count)
        return;

    const int64_t point_bytes = asz_point_bytes(fft->kernels);
    if (view->port.writing) {
        tiles.place += whole;
    } else {
        tiles.points = (char *)tiles.points + whole * point_bytes;
        for (int64_t i = 0; i < tile->width; i++)
            memset((char *)tiles.points + i * tiles.pitch * point_bytes, 0,
                   (size_t)((tile->count - whole) * point_bytes));
    }
    patch.lanes = view->count - first - whole * step;
    if (patch.lanes <= 0)
        return;
    patch.corner = asz_spot_on(patch.corner, patch.row, whole);
    patch.rows = 1;
    asz_move_patch(&view->port, &patch, &tiles, stage);
}

static void load_columns(const void *self, const asz_cpu_tile *tile) {
    const line_job *job = self;
    const asz_lines *lines = job->lines;
    move_columns(job, &job->views[ASZ_READING], tile);
    if (tile->first == 0 && asz_lines_omit_conjugates(lines)) {
        const asz_points points = asz_points_at(lines->fft->kernels, tile->points);
        asz_points_set(points, 0, 0, (asz_root){asz_points_get(points, 0, 0).re / 2, 0});
    }
}

static void store_columns(const void *self, const asz_cpu_tile *tile) {
    const line_job *job = self;
    move_columns(job, &job->views[ASZ_WRITING], tile);
}

static asz_status mirror_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const line_job *job = shared;
    const asz_mirror *mirror = &job->lines->mirror;
    const int64_t end = asz_min((item + 1) * RUNS_AT_A_TIME, asz_mirror_runs(mirror));
    for (int64_t run = item * RUNS_AT_A_TIME; run < end; run++)
        job->lines->fft->kernels->mirror_line(mirror, run, job->mirror_from, job->mirror_to);
    return ASZ_OK;
}

static asz_status spectrum_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const line_job *job = shared;
    const asz_line_view *view = &job->spectrum;
    const int64_t first = item * ASZ_MIRROR_RUN;
    asz_move_run(&view->port, asz_spot_on(view->start, view->stride, first), view->stride,
                 asz_min(ASZ_MIRROR_RUN, view->count - first),
                 job->mirror_to + first * view->port.element_bytes);
    return ASZ_OK;
}

static asz_status move_spectrum(line_job *job) {
    if (job->lines->buffer_bytes == 0)
        return ASZ_OK;
    return asz_cpu_crew_for(job->crew, asz_ceil_div(job->spectrum.count, ASZ_MIRROR_RUN), spectrum_item, job);
}

static asz_status run_mirror(line_job *job) {
    return asz_cpu_crew_for(job->crew, asz_ceil_div(asz_mirror_runs(&job->lines->mirror), RUNS_AT_A_TIME),
                            mirror_item, job);
}

static asz_status run_engine(const line_job *job) {
    return asz_cpu_fft_run_one(job->lines->fft, &(asz_cpu_steps){load_columns, store_columns, job},
                               job->crew);
}

static char *buffer_of(const line_job *job) {
    return job->stages + job->crew->workers * job->lines->stage_bytes;
}

static asz_line_view packed_view(const line_job *job, char *data, int64_t count, bool real, bool writing) {
    const asz_cpu_kernels *kernels = job->lines->fft->kernels;
    const int bytes = asz_complex_bytes(kernels->precision) / (real ? 2 : 1);
    asz_line_view view = {.port = {.element_bytes = bytes,
                                   .real = real,
                                   .writing = writing,
                                   .format = real ? ASZ_REAL_ELEMENTS : ASZ_COMPLEX_ELEMENTS,
                                   .kernels = kernels},
                          .stride = {bytes},
                          .count = count};
    view.port.data = data;
    return view;
}

static asz_status run_folded(line_job *job) {
    const asz_lines *lines = job->lines;
    const asz_cpu_fft *fft = lines->fft;
    const asz_line_view output = job->views[ASZ_WRITING];
    char *buffer = buffer_of(job);
    if (lines->mirror.to_real) {
        ASZ_TRY(asz_fold_input(lines, &job->views[ASZ_READING], buffer, job->crew));
        job->views[ASZ_READING] = packed_view(job, buffer, fft->transform.length, true, false);
    }
    job->views[ASZ_WRITING] = packed_view(job, buffer, fft->shape.rows * fft->shape.columns, false, true);
    ASZ_TRY(run_engine(job));
    return asz_fold_output(lines, &output, buffer, job->crew);
}

/* The spectrum of the pairs lies in the buffer if there is one, and otherwise in the output. */
static asz_status run_mirrored(line_job *job) {
    const asz_lines *lines = job->lines;
    const bool to_real = lines->mirror.to_real, buffered = lines->buffer_bytes > 0;
    asz_line_view *pairs = &job->views[to_real ? ASZ_READING : ASZ_WRITING];
    const asz_line_view *output = &job->views[ASZ_WRITING];
    job->spectrum = *pairs;
    job->mirror_to = buffered ? buffer_of(job) : output->port.data + output->start.byte;
    job->mirror_from = to_real && !buffered ? pairs->port.data + pairs->start.byte : job->mirror_to;
    *pairs = packed_view(job, job->mirror_to, lines->mirror.half, false, !to_real);
    if (!buffered)
        pairs->next_line = (intptr_t)job->mirror_from - (intptr_t)job->mirror_to + job->spectrum.next_line;
    if (to_real) {
        ASZ_TRY(move_spectrum(job));
        ASZ_TRY(run_mirror(job));
        return run_engine(job);
    }
    ASZ_TRY(run_engine(job));
    ASZ_TRY(run_mirror(job));
    return move_spectrum(job);
}

asz_status asz_run_long_lines(const asz_lines_run *run, int64_t first, int64_t end,
                              const asz_cpu_crew *crew) {
    const asz_lines *lines = run->lines;
    line_job job;
    job.lines = lines;
    job.crew = crew;
    job.stages = (char *)crew->scratch + asz_cpu_fft_scratch_bytes(lines->fft, crew->workers);
    for (int64_t line = first; line < end; line++) {
        asz_spot starts[2];
        asz_lines_locate(lines, line, starts);
        for (int i = 0; i < 2; i++) {
            const asz_line_side *side = &lines->sides[i];
            job.views[i] =
                (asz_line_view){run->ports[i], starts[i], side->axis, side->count, side->lane.byte};
        }
        ASZ_TRY(lines->mirror.half > 0 ? run_mirrored(&job)
                : lines->fft->real     ? run_folded(&job)
                                       : run_engine(&job));
    }
    return ASZ_OK;
}
