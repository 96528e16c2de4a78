#include "maxwell/output/poisson.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "maxwell/output/green.h"

static int workers_for(const asz_mx_poisson *self, int64_t items) {
    return (int)asz_min(items, asz_pool_threads(asz_context_pool(self->solver->context)));
}

/* In doubles: of the real rows at one z, and of the complex plane at one kx. */
static int64_t rows_size(const asz_mx_poisson *self) {
    return self->points[1] * self->lengths[0];
}

static int64_t plane_size(const asz_mx_poisson *self) {
    return 2 * self->lengths[1] * self->lengths[2];
}

static asz_status plan_axis(asz_mx_poisson *self, int axis) {
    const int64_t *points = self->points, *lengths = self->lengths;
    const int64_t shapes[3][2] = {{points[1], lengths[0]}, {points[2], lengths[1]}, {lengths[2], lengths[1]}};
    const int64_t spectrum_strides[] = {1, points[1] * asz_max(self->own_planes, 1)};
    asz_fft_options forward = {.rank = 2,
                               .shape = shapes[axis],
                               .axis_count = 1,
                               .axes = (int[]){axis == 2 ? 0 : 1},
                               .kind = axis == 0 ? ASZ_RFFT : ASZ_FFT,
                               .double_precision = true,
                               .in_place = axis > 0,
                               .engine = ASZ_ENGINE_CPU};
    asz_fft_options backward = forward;
    backward.kind = axis == 0 ? ASZ_IRFFT : ASZ_IFFT;
    forward.output_strides = backward.input_strides = axis == 0 ? spectrum_strides : NULL;
    ASZ_TRY(asz_fft_open(self->solver->context, &forward, &self->forward[axis]));
    return asz_fft_open(self->solver->context, &backward, &self->backward[axis]);
}

static asz_status allocate(const asz_mx_poisson *self, int64_t doubles, asz_memory *memory) {
    return asz_host_alloc(asz_mx_engine_host(self->solver->engine), asz_size_mul(doubles, sizeof(double)),
                          memory);
}

static int64_t first_kx_of(const asz_mx_poisson *self, int rank) {
    return asz_part_start(self->halves[0], asz_ranks_count(self->turner.ranks), rank);
}

static asz_status share(asz_mx_poisson *self) {
    asz_mx_engine *engine = self->solver->engine;
    asz_ranks *ranks = asz_mx_engine_ranks(engine);
    self->budgets.host = (asz_budget){"host", asz_budget_left(asz_mx_engine_host(engine))};
    ASZ_TRY(
        asz_turner_open(ranks, asz_context_pool(self->solver->context), NULL, &self->budgets, &self->turner));
    self->own_planes = asz_mx_side(asz_mx_own_part(engine, self->solver->stored.whole), 2);
    self->first_kx = first_kx_of(self, asz_ranks_own(ranks));
    self->own_kx = first_kx_of(self, asz_ranks_own(ranks) + 1) - self->first_kx;
    return ranks != NULL ? allocate(self, asz_size_mul(2 * self->own_kx, self->points[1] * self->points[2]),
                                    &self->turned)
                         : ASZ_OK;
}

asz_status asz_mx_poisson_open(const asz_mx_solver *solver, asz_mx_poisson *poisson) {
    int64_t *points = poisson->points, *halves = poisson->halves;
    poisson->solver = solver;
    for (int axis = 0; axis < 3; axis++) {
        points[axis] = solver->stored.axes[axis].points;
        poisson->lengths[axis] = asz_mx_green_length(&solver->stored.axes[axis]);
        halves[axis] = poisson->lengths[axis] / 2 + 1;
    }
    ASZ_TRY(share(poisson));
    const int64_t planes =
        asz_max(asz_size_mul(workers_for(poisson, poisson->own_planes), rows_size(poisson)),
                asz_size_mul(workers_for(poisson, poisson->own_kx), plane_size(poisson)));
    ASZ_TRY(allocate(poisson, asz_size_mul(poisson->own_kx, halves[1] * halves[2]), &poisson->kernel));
    ASZ_TRY(
        allocate(poisson, asz_size_mul(2 * halves[0], points[1] * poisson->own_planes), &poisson->spectrum));
    ASZ_TRY(allocate(poisson, planes, &poisson->planes));
    for (int axis = 0; axis < 3; axis++)
        ASZ_TRY(plan_axis(poisson, axis));
    return asz_mx_green_spectrum(solver, poisson->first_kx, poisson->first_kx + poisson->own_kx,
                                 poisson->kernel.data);
}

void asz_mx_poisson_close(asz_mx_poisson *poisson) {
    for (int axis = 0; axis < 3; axis++) {
        asz_fft_close(poisson->forward[axis]);
        asz_fft_close(poisson->backward[axis]);
    }
    asz_host_free(&poisson->kernel);
    asz_turner_close(&poisson->turner);
    asz_host_free(&poisson->spectrum);
    asz_host_free(&poisson->turned);
    asz_host_free(&poisson->planes);
    *poisson = (asz_mx_poisson){0};
}

typedef struct {
    const asz_mx_poisson *poisson;
    asz_mx_parity parity;
    double *values;
} problem;

/* Fills a line, whose elements have `width` doubles, from the end of its axis to its length. */
static void pad(const problem *self, int axis, int64_t width, double *line) {
    const asz_mx_axis *along = &self->poisson->solver->stored.axes[axis];
    const int64_t length = self->poisson->lengths[axis];
    if (asz_mx_axis_is_open(along)) {
        memset(line + along->points * width, 0, sizeof(double) * (size_t)((length - along->points) * width));
        return;
    }
    for (int i = along->points; i < length; i++) {
        const asz_mx_image image = asz_mx_image_of(along, i, self->parity.along[axis]);
        for (int64_t j = 0; j < width; j++)
            line[i * width + j] = image.sign * line[image.index * width + j];
    }
}

static asz_status transform_rows(void *shared, int64_t z, int worker) {
    const problem *self = shared;
    const asz_mx_poisson *poisson = self->poisson;
    const int64_t width = poisson->points[0], height = poisson->points[1], length = poisson->lengths[0];
    double *rows = (double *)poisson->planes.data + worker * rows_size(poisson);
    for (int64_t y = 0; y < height; y++) {
        memcpy(rows + y * length, self->values + (z * height + y) * width, sizeof(double) * (size_t)width);
        pad(self, 0, 1, rows + y * length);
    }
    return asz_fft_run(poisson->forward[0], rows, (double *)poisson->spectrum.data + 2 * z * height, NULL);
}

static asz_status restore_rows(void *shared, int64_t z, int worker) {
    const problem *self = shared;
    const asz_mx_poisson *poisson = self->poisson;
    const int64_t width = poisson->points[0], height = poisson->points[1], length = poisson->lengths[0];
    double *rows = (double *)poisson->planes.data + worker * rows_size(poisson);
    ASZ_TRY(asz_fft_run(poisson->backward[0], (double *)poisson->spectrum.data + 2 * z * height, rows, NULL));
    for (int64_t y = 0; y < height; y++)
        memcpy(self->values + (z * height + y) * width, rows + y * length, sizeof(double) * (size_t)width);
    return ASZ_OK;
}

static void apply_kernel(const asz_mx_poisson *poisson, int64_t kx, double *plane) {
    const int64_t *lengths = poisson->lengths, *halves = poisson->halves;
    for (int64_t kz = 0; kz < lengths[2]; kz++) {
        const double *kernel =
            (double *)poisson->kernel.data + (kx * halves[2] + asz_min(kz, lengths[2] - kz)) * halves[1];
        for (int64_t ky = 0; ky < lengths[1]; ky++, plane += 2) {
            const double factor = kernel[asz_min(ky, lengths[1] - ky)];
            plane[0] *= factor;
            plane[1] *= factor;
        }
    }
}

static asz_status convolve_plane(void *shared, int64_t kx, int worker) {
    const problem *self = shared;
    const asz_mx_poisson *poisson = self->poisson;
    const int64_t row = 2 * poisson->points[1], padded_row = 2 * poisson->lengths[1];
    double *kept = (double *)(poisson->turner.ranks != NULL ? poisson->turned : poisson->spectrum).data +
                   kx * poisson->points[2] * row;
    double *plane = (double *)poisson->planes.data + worker * plane_size(poisson);
    for (int64_t z = 0; z < poisson->points[2]; z++) {
        memcpy(plane + z * padded_row, kept + z * row, sizeof(double) * (size_t)row);
        pad(self, 1, 2, plane + z * padded_row);
    }
    ASZ_TRY(asz_fft_run(poisson->forward[1], plane, plane, NULL));
    pad(self, 2, padded_row, plane);
    ASZ_TRY(asz_fft_run(poisson->forward[2], plane, plane, NULL));
    apply_kernel(poisson, kx, plane);
    ASZ_TRY(asz_fft_run(poisson->backward[2], plane, plane, NULL));
    ASZ_TRY(asz_fft_run(poisson->backward[1], plane, plane, NULL));
    for (int64_t z = 0; z < poisson->points[2]; z++)
        memcpy(kept + z * row, plane + z * padded_row, sizeof(double) * (size_t)row);
    return ASZ_OK;
}

static asz_status for_each(problem *self, int64_t items, asz_loop_body body) {
    return asz_parallel_for(asz_context_pool(self->poisson->solver->context), items,
                            workers_for(self->poisson, items), body, self);
}

static asz_slab_block find_block(const void *user, int side, int peer) {
    const asz_mx_poisson *self = user;
    const int64_t row = 2 * self->points[1] * (int64_t)sizeof(double);
    const asz_mx_planes planes = asz_mx_planes_of_rank(self->solver->engine, peer);
    const int64_t first = first_kx_of(self, peer), each = self->own_planes * row;
    if ((side == 0 ? self->own_planes : self->own_kx) == 0)
        return (asz_slab_block){0};
    return side == 0
               ? (asz_slab_block){(char *)self->spectrum.data + first * each,
                                  (first_kx_of(self, peer + 1) - first) * each, 1}
               : (asz_slab_block){(char *)self->turned.data + planes.first * row,
                                  (planes.end - planes.first) * row, self->own_kx, self->points[2] * row};
}

static asz_status turn(asz_mx_poisson *self, int from) {
    return self->turner.ranks != NULL ? asz_turn_slabs(&self->turner, find_block, self, from, NULL) : ASZ_OK;
}

asz_status asz_mx_poisson_solve(asz_mx_poisson *poisson, asz_mx_parity parity, double *values) {
    problem self = {.poisson = poisson, .parity = parity};
    self.values = values;
    ASZ_TRY(for_each(&self, poisson->own_planes, transform_rows));
    ASZ_TRY(turn(poisson, 0));
    ASZ_TRY(for_each(&self, poisson->own_kx, convolve_plane));
    ASZ_TRY(turn(poisson, 1));
    return for_each(&self, poisson->own_planes, restore_rows);
}
