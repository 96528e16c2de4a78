#include "maxwell/output/helmholtz.h"

#include <string.h>

#include "base/error.h"
#include "maxwell/output/pieces.h"

/* More would still be quicker than transforms, but each takes as much memory as a field. */
enum { MOST_SUMMED_PROBES = 4 };

static bool sums_at_probes(const asz_mx_scene *scene) {
    const unsigned totals = 1U << ASZ_MX_ELECTRIC_FIELD | 1U << ASZ_MX_MAGNETIC_FIELD;
    for (int axis = 0; axis < 3; axis++)
        if (asz_mx_axis_reflects(&scene->axes[axis]))
            return false;
    return (scene->series & ~totals) != 0 && scene->probes.count <= MOST_SUMMED_PROBES;
}

static int64_t plane_points(const asz_mx_helmholtz *self) {
    return (int64_t)self->own.end[0] * self->own.end[1];
}

static int64_t held_points(const asz_mx_helmholtz *self) {
    return asz_mx_window_count(&self->window, self->solver->stored.whole) * plane_points(self);
}

static double *array_in(const asz_mx_helmholtz *self, const asz_memory *memory, int64_t number) {
    return (double *)memory->data + number * held_points(self);
}

static double *plane_in(const asz_mx_helmholtz *self, double *array, int z) {
    return array +
           asz_max(asz_mx_window_place(&self->window, self->solver->stored.whole, z), 0) * plane_points(self);
}

static double *own_in(const asz_mx_helmholtz *self, const asz_memory *memory, int64_t number) {
    return plane_in(self, array_in(self, memory, number), self->own.first[2]);
}

static asz_status allocate(const asz_mx_helmholtz *self, int64_t arrays, asz_memory *memory) {
    return asz_host_alloc(asz_mx_engine_host(self->solver->engine),
                          asz_size_mul(asz_max(held_points(self), 1), arrays * (int64_t)sizeof(double)),
                          memory);
}

static asz_status fetch_borders(const asz_mx_helmholtz *self, const asz_memory *memory, int arrays) {
    const asz_mx_scene *scene = &self->solver->stored;
    asz_swap swap = {0};
    for (int i = 0; i < arrays; i++)
        asz_mx_swap_borders(self->solver->engine,
                            &(asz_mx_stack){scene->whole, scene->half_width,
                                            (char *)array_in(self, memory, i),
                                            plane_points(self) * (int64_t)sizeof(double)},
                            &swap);
    return asz_swap_run(asz_mx_engine_ranks(self->solver->engine), &swap);
}

static void clear(double *values, int64_t components, asz_mx_box box) {
    memset(values, 0, sizeof(double) * (size_t)(components * asz_mx_volume(box)));
}

static asz_status add_derivative(const asz_mx_helmholtz *self, double *array, asz_mx_parity parity, int axis,
                                 double factor, asz_mx_box box, double *sums) {
    const asz_mx_scene *scene = &self->solver->stored;
    for (int piece = 0; piece < (axis == 2 ? ASZ_MX_PIECES : 1) && asz_mx_volume(box) > 0; piece++) {
        const asz_mx_box from = axis == 2 ? asz_mx_window_box(&self->window, piece, scene->whole) : self->own;
        const asz_mx_derivative derivative = {
            scene, axis, parity, factor, from, box, plane_in(self, array, from.first[2])};
        ASZ_TRY(asz_mx_add_derivative(self->solver, derivative, sums));
    }
    return ASZ_OK;
}

/* Taking the potential is symmetric and a derivative is antisymmetric, so both can be applied to the probe.
 */
static asz_status find_weights(asz_mx_helmholtz *self) {
    const asz_mx_scene *scene = &self->solver->stored;
    const asz_mx_parity unused = {{1, 1, 1}};
    double *spike = self->field.data;
    memset(self->weights.data, 0, (size_t)self->weights.bytes);
    for (int64_t probe = 0; probe < scene->probes.count; probe++) {
        const int *point = scene->probes.points[probe];
        memset(spike, 0, sizeof(double) * (size_t)held_points(self));
        if (asz_mx_window_place(&self->window, scene->whole, point[2]) >= 0)
            plane_in(self, spike, point[2])[asz_mx_dense_place(scene->whole, point[0], point[1], 0)] = 1;
        for (int axis = 0; axis < 3; axis++) {
            double *weights = own_in(self, &self->weights, 3 * probe + axis);
            ASZ_TRY(add_derivative(self, spike, unused, axis, -1, self->own, weights));
            ASZ_TRY(asz_mx_poisson_solve(&self->poisson, unused, weights));
        }
    }
    return ASZ_OK;
}

static asz_status prepare(asz_mx_helmholtz *self) {
    const asz_mx_scene *scene = &self->solver->stored;
    const asz_mx_engine *engine = self->solver->engine;
    self->window =
        asz_mx_window_of_rank(engine, asz_ranks_own(asz_mx_engine_ranks(engine)), scene->half_width);
    self->own = asz_mx_own_part(engine, scene->whole);
    ASZ_TRY(allocate(self, 3, &self->field));
    ASZ_TRY(allocate(self, 3, &self->potentials));
    if (sums_at_probes(scene))
        ASZ_TRY(allocate(self, 3 * scene->probes.count, &self->weights));
    ASZ_TRY(asz_mx_poisson_open(self->solver, &self->poisson));
    return sums_at_probes(scene) ? find_weights(self) : ASZ_OK;
}

asz_status asz_mx_helmholtz_open(asz_mx_helmholtz *helmholtz) {
    if (helmholtz->is_open)
        return ASZ_OK;
    const asz_status status =
        ASZ_TOGETHER(asz_mx_engine_ranks(helmholtz->solver->engine), prepare(helmholtz));
    helmholtz->is_open = status == ASZ_OK;
    if (status != ASZ_OK)
        asz_mx_helmholtz_close(helmholtz);
    if (status == ASZ_NO_MEMORY)
        return ASZ_FAIL(status,
                        "the grid is too large for transverse and longitudinal fields and the vector "
                        "potential, which need all of it in host memory: %s",
                        asz_error_message());
    return status;
}

void asz_mx_helmholtz_close(asz_mx_helmholtz *helmholtz) {
    asz_mx_poisson_close(&helmholtz->poisson);
    asz_host_free(&helmholtz->field);
    asz_host_free(&helmholtz->potentials);
    asz_host_free(&helmholtz->piece);
    asz_host_free(&helmholtz->weights);
    *helmholtz = (asz_mx_helmholtz){.solver = helmholtz->solver};
}

asz_mx_box asz_mx_helmholtz_box(const asz_mx_scene *scene) {
    asz_mx_box box = scene->whole;
    for (int axis = 0; axis < 3; axis++) {
        const int margin = asz_mx_axis_is_open(&scene->axes[axis]) ? scene->half_width : 0;
        box.first[axis] += margin;
        box.end[axis] -= margin;
    }
    return box;
}

static asz_mx_box swapped(const asz_mx_helmholtz *self, asz_mx_box box) {
    return asz_mx_swapped_box(self->solver->stored.swap, box);
}

static asz_status read_field(asz_mx_helmholtz *self, int half) {
    for (asz_mx_box piece = {0}; asz_mx_next_piece(self->own, &piece);) {
        ASZ_TRY(asz_mx_make_room(self->solver, piece, ASZ_MX_COMPONENTS, &self->piece));
        ASZ_TRY(asz_mx_solver_read(self->solver, swapped(self, piece), self->piece.data));
        const int64_t count = asz_mx_volume(piece);
        const int64_t place = asz_mx_dense_place(self->own, 0, piece.first[1], piece.first[2]);
        double *vector = (double *)self->piece.data + count * half * ASZ_MX_MAGNETIC;
        ASZ_TRY(asz_mx_swap_vector(self->solver, swapped(self, piece), half, vector));
        for (int c = 0; c < 3; c++)
            memcpy(own_in(self, &self->field, c) + place, vector + c * count, sizeof(double) * (size_t)count);
    }
    return fetch_borders(self, &self->field, 3);
}

static asz_status find_curl(const asz_mx_helmholtz *self, const asz_memory *vector, int half, int component,
                            asz_mx_box box, double *curl) {
    clear(curl, 1, box);
    for (int which = 0; which < 2; which++) {
        const int axis = asz_mx_across(component, which), source = asz_mx_across(component, 1 - which);
        ASZ_TRY(add_derivative(self, array_in(self, vector, source),
                               asz_mx_parity_of(&self->solver->stored, half, source), axis,
                               which == 0 ? 1 : -1, box, curl));
    }
    return ASZ_OK;
}

/* Puts the field's curl, or its divergence, in the place of their potentials. */
static asz_status find_densities(asz_mx_helmholtz *self, asz_mx_helmholtz_part part) {
    double *divergence = own_in(self, &self->potentials, 0);
    self->has_potentials = false;
    ASZ_TRY(read_field(self, part.half));
    clear(divergence, 1, self->own);
    for (int c = 0; c < 3; c++)
        ASZ_TRY(part.transverse ? find_curl(self, &self->field, part.half, c, self->own,
                                            own_in(self, &self->potentials, c))
                                : add_derivative(self, array_in(self, &self->field, c),
                                                 asz_mx_parity_of(&self->solver->stored, part.half, c), c, 1,
                                                 self->own, divergence));
    return ASZ_OK;
}

asz_status asz_mx_helmholtz_solve(asz_mx_helmholtz *helmholtz, asz_mx_helmholtz_part part) {
    const asz_mx_scene *scene = &helmholtz->solver->stored;
    const int64_t step = asz_mx_engine_step(helmholtz->solver->engine);
    const int count = part.transverse ? 3 : 1;
    if (helmholtz->has_potentials && helmholtz->step == step && helmholtz->part.half == part.half &&
        helmholtz->part.transverse == part.transverse)
        return ASZ_OK;
    ASZ_TRY(asz_mx_helmholtz_open(helmholtz));
    ASZ_TRY(find_densities(helmholtz, part));
    for (int c = 0; c < count; c++) {
        const asz_mx_parity parity = part.transverse ? asz_mx_parity_of(scene, 1 - part.half, c)
                                                     : asz_mx_parity_of_divergence(scene, part.half);
        ASZ_TRY(
            asz_mx_poisson_solve(&helmholtz->poisson, parity, own_in(helmholtz, &helmholtz->potentials, c)));
    }
    ASZ_TRY(fetch_borders(helmholtz, &helmholtz->potentials, count));
    helmholtz->has_potentials = true;
    helmholtz->step = step;
    helmholtz->part = part;
    return ASZ_OK;
}

asz_status asz_mx_helmholtz_read(const asz_mx_helmholtz *helmholtz, asz_mx_box box, double *values) {
    const asz_mx_helmholtz_part part = helmholtz->part;
    const asz_mx_parity parity = asz_mx_parity_of_divergence(&helmholtz->solver->stored, part.half);
    box = swapped(helmholtz, box);
    clear(values, 3, box);
    for (int c = 0; c < 3; c++) {
        double *component = values + c * asz_mx_volume(box);
        ASZ_TRY(part.transverse
                    ? find_curl(helmholtz, &helmholtz->potentials, 1 - part.half, c, box, component)
                    : add_derivative(helmholtz, helmholtz->potentials.data, parity, c, -1, box, component));
    }
    return asz_mx_swap_vector(helmholtz->solver, box, part.half, values);
}

asz_status asz_mx_vector_potential_read(const asz_mx_helmholtz *helmholtz, asz_mx_box box, double *values) {
    double *next = values;
    box = swapped(helmholtz, box);
    for (int c = 0; c < 3; c++)
        for (int z = box.first[2]; z < box.end[2]; z++)
            for (int y = box.first[1]; y < box.end[1]; y++)
                next = mempcpy(next,
                               own_in(helmholtz, &helmholtz->potentials, c) +
                                   asz_mx_dense_place(helmholtz->own, box.first[0], y, z),
                               sizeof(double) * asz_mx_side(box, 0));
    return asz_mx_swap_vector(helmholtz->solver, box, false, values);
}

/* This rank's share of the derivative, at a probe, of the potential of one of the densities. */
static double summed(const asz_mx_helmholtz *self, int64_t probe, int axis, int density) {
    const double *weights = own_in(self, &self->weights, 3 * probe + axis);
    const double *values = own_in(self, &self->potentials, density);
    const int64_t count = asz_mx_volume(self->own);
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += weights[i] * values[i];
    return sum;
}

static asz_status sum_at_probe(const asz_mx_helmholtz *self, asz_mx_helmholtz_part part, int64_t probe,
                               double values[3]) {
    for (int c = 0; c < 3; c++) {
        const int next = asz_mx_across(c, 0), last = asz_mx_across(c, 1);
        values[c] = part.transverse ? summed(self, probe, next, last) - summed(self, probe, last, next)
                                    : -summed(self, probe, c, 0);
    }
    return asz_mx_swap_vector(self->solver, (asz_mx_box){.end = {1, 1, 1}}, part.half, values);
}

asz_status asz_mx_helmholtz_probe(asz_mx_helmholtz *helmholtz, asz_mx_helmholtz_part part, double *values) {
    const asz_mx_scene *scene = helmholtz->solver->scene;
    const asz_mx_box valid = asz_mx_helmholtz_box(scene);
    ASZ_TRY(asz_mx_helmholtz_open(helmholtz));
    ASZ_TRY(sums_at_probes(scene) ? find_densities(helmholtz, part)
                                  : asz_mx_helmholtz_solve(helmholtz, part));
    for (int64_t probe = 0; probe < scene->probes.count; probe++) {
        const int *at = scene->probes.points[probe];
        const asz_mx_box point = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
        clear(values + 3 * probe, 3, point);
        if (!asz_mx_holds(&valid, at[0], at[1], at[2]))
            continue;
        if (sums_at_probes(scene))
            ASZ_TRY(sum_at_probe(helmholtz, part, probe, values + 3 * probe));
        else if (asz_mx_volume(asz_mx_solver_own_part(helmholtz->solver, point)) > 0)
            ASZ_TRY(asz_mx_helmholtz_read(helmholtz, point, values + 3 * probe));
    }
    return asz_ranks_reduce(asz_mx_engine_ranks(helmholtz->solver->engine), ASZ_SUM_DOUBLES, values,
                            3 * scene->probes.count, ASZ_EVERY_RANK);
}
