#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "maxwell/output/helmholtz.h"
#include "maxwell/output/local.h"
#include "maxwell/output/output.h"
#include "maxwell/output/pieces.h"
#include "maxwell/sources/sources.h"

struct asz_mx_quantities {
    const asz_mx_solver *solver;
    asz_mx_helmholtz helmholtz;
    asz_memory fields, piece;
    asz_mx_quantity wanted;
};

static bool is_helmholtz_part(asz_mx_quantity quantity) {
    return quantity >= ASZ_MX_TRANSVERSE_ELECTRIC && quantity <= ASZ_MX_LONGITUDINAL_MAGNETIC;
}

static asz_mx_helmholtz_part part_of(asz_mx_quantity quantity) {
    return (asz_mx_helmholtz_part){
        .half = quantity != ASZ_MX_TRANSVERSE_ELECTRIC && quantity != ASZ_MX_LONGITUDINAL_ELECTRIC,
        .transverse = quantity != ASZ_MX_LONGITUDINAL_ELECTRIC && quantity != ASZ_MX_LONGITUDINAL_MAGNETIC};
}

static bool comes_of_potentials(asz_mx_quantity quantity) {
    return is_helmholtz_part(quantity) || quantity == ASZ_MX_VECTOR_POTENTIAL ||
           quantity == ASZ_MX_MAGNETIC_DIFFERENCE;
}

static bool needs_potentials(const asz_mx_scene *scene) {
    for (int i = 0; i < scene->dump_count; i++)
        if (comes_of_potentials(scene->dumps[i].quantity))
            return true;
    return scene->series >> ASZ_MX_TRANSVERSE_ELECTRIC != 0;
}

asz_status asz_mx_quantities_open(const asz_mx_solver *solver, asz_mx_quantities **quantities) {
    asz_mx_quantities *self = malloc(sizeof *self);
    *quantities = NULL;
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the outputs");
    *self = (asz_mx_quantities){.solver = solver, .helmholtz.solver = solver};
    const asz_status status =
        needs_potentials(solver->scene) ? asz_mx_helmholtz_open(&self->helmholtz) : ASZ_OK;
    if (status == ASZ_OK)
        *quantities = self;
    else
        asz_mx_quantities_close(self);
    return status;
}

void asz_mx_quantities_close(asz_mx_quantities *quantities) {
    if (quantities == NULL)
        return;
    asz_mx_helmholtz_close(&quantities->helmholtz);
    asz_host_free(&quantities->fields);
    asz_host_free(&quantities->piece);
    free(quantities);
}

void asz_mx_quantities_forget(asz_mx_quantities *quantities) {
    quantities->helmholtz.has_potentials = false;
}

int asz_mx_components_of(asz_mx_quantity quantity) {
    const bool is_scalar = quantity == ASZ_MX_ELECTRIC_DIVERGENCE || quantity == ASZ_MX_MAGNETIC_DIVERGENCE ||
                           quantity == ASZ_MX_ENERGY_DENSITY || quantity == ASZ_MX_CHARGE_DENSITY ||
                           quantity >= ASZ_MX_MEDIUM_POINTS;
    return is_scalar ? 1 : 3;
}

static asz_status read_fields(asz_mx_quantities *self, asz_mx_box box) {
    ASZ_TRY(asz_mx_make_room(self->solver, box, ASZ_MX_COMPONENTS, &self->fields));
    return asz_mx_volume(box) > 0 ? asz_mx_solver_read(self->solver, box, self->fields.data) : ASZ_OK;
}

static asz_status read_own_fields(void *solver, asz_mx_box box, double *fields) {
    return asz_mx_solver_read(solver, box, fields);
}

static asz_status collect_fields(asz_mx_quantities *self, asz_mx_box box) {
    ASZ_TRY(asz_mx_make_room(self->solver, box, ASZ_MX_COMPONENTS, &self->fields));
    return asz_mx_collect(self->solver, box, ASZ_MX_COMPONENTS, read_own_fields, (void *)self->solver,
                          self->fields.data);
}

/* Of what was last read, over that box. */
static const double *component_read(const asz_mx_quantities *self, asz_mx_box box, int half, int component) {
    return (double *)self->fields.data + (half * ASZ_MX_MAGNETIC + component) * asz_mx_volume(box);
}

static asz_status add_divergence(asz_mx_quantities *self, int half, double factor, asz_mx_box box,
                                 double *sums) {
    const asz_mx_scene *scene = self->solver->scene;
    for (int axis = 0; axis < 3; axis++) {
        const int points = scene->axes[axis].points;
        const int low = box.first[axis] - scene->half_width, high = box.end[axis] + scene->half_width;
        /* The points around the box, and those that a period brings from the two far ends. */
        const int64_t ranges[3][2] = {{asz_max(low, 0), asz_min(high, points)},
                                      {asz_max(high, low + points), points},
                                      {0, asz_min(low, high - points)}};
        for (int i = 0; i < (scene->axes[axis].boundary == ASZ_MX_PERIODIC ? 3 : 1) && points > 1; i++) {
            asz_mx_box from = box;
            from.first[axis] = (int)ranges[i][0];
            from.end[axis] = (int)ranges[i][1];
            ASZ_TRY(collect_fields(self, from));
            const asz_mx_derivative derivative = {scene, axis, asz_mx_parity_of(scene, half, axis),   factor,
                                                  from,  box,  component_read(self, from, half, axis)};
            ASZ_TRY(asz_mx_add_derivative(self->solver, derivative, sums));
        }
    }
    return ASZ_OK;
}

static asz_status add_current(const asz_mx_solver *solver, bool of_poles_too, asz_mx_box box, double *sums) {
    const double time = asz_mx_time_of(&solver->plan, asz_mx_engine_step(solver->engine));
    ASZ_TRY(asz_mx_currents_add(solver->context, solver->scene, time, box, sums));
    return of_poles_too ? asz_mx_solver_add_pole_current(solver, box, sums) : ASZ_OK;
}

static void clear_outside(asz_mx_box kept, asz_mx_box box, double *vector) {
    for (int c = 0; c < 3; c++)
        for (int z = box.first[2]; z < box.end[2]; z++)
            for (int y = box.first[1]; y < box.end[1]; y++)
                for (int x = box.first[0]; x < box.end[0]; x++, vector++)
                    *vector = asz_mx_holds(&kept, x, y, z) ? *vector : 0;
}

static asz_status read_part(asz_mx_quantities *self, asz_mx_quantity quantity, asz_mx_box box,
                            double *values) {
    ASZ_TRY(asz_mx_helmholtz_read(&self->helmholtz, box, values));
    if (quantity == ASZ_MX_MAGNETIC_DIFFERENCE) {
        ASZ_TRY(read_fields(self, box));
        const double *magnetic = component_read(self, box, 1, 0);
        for (int64_t i = 0; i < 3 * asz_mx_volume(box); i++)
            values[i] = magnetic[i] - values[i];
    }
    clear_outside(asz_mx_helmholtz_box(self->solver->scene), box, values);
    return ASZ_OK;
}

static asz_status read_own_piece(void *user, asz_mx_box box, double *values) {
    asz_mx_quantities *self = user;
    const asz_mx_quantity quantity = self->wanted;
    const size_t bytes = sizeof(double) * (size_t)(asz_mx_components_of(quantity) * asz_mx_volume(box));
    memset(values, 0, bytes);
    if (is_helmholtz_part(quantity) || quantity == ASZ_MX_MAGNETIC_DIFFERENCE)
        return read_part(self, quantity, box, values);
    if (quantity >= ASZ_MX_MEDIUM_POINTS)
        return asz_mx_medium_quantity(self->solver, -1, quantity, box, values);
    switch (quantity) {
    case ASZ_MX_ELECTRIC_FIELD:
    case ASZ_MX_MAGNETIC_FIELD:
        ASZ_TRY(read_fields(self, box));
        memcpy(values, component_read(self, box, quantity == ASZ_MX_MAGNETIC_FIELD, 0), bytes);
        return ASZ_OK;
    case ASZ_MX_EXTERNAL_CURRENT:
    case ASZ_MX_TOTAL_CURRENT:
        return add_current(self->solver, quantity == ASZ_MX_TOTAL_CURRENT, box, values);
    case ASZ_MX_VECTOR_POTENTIAL:
        return asz_mx_vector_potential_read(&self->helmholtz, box, values);
    default:
        ASZ_TRY(read_fields(self, box));
        return asz_mx_local_quantity(self->solver, quantity, box, self->fields.data, values);
    }
}

/* A divergence needs other ranks' planes, and the potentials their help. */
static asz_status read_piece(asz_mx_quantities *self, asz_mx_quantity quantity, asz_mx_box box,
                             double *values) {
    if (quantity == ASZ_MX_ELECTRIC_DIVERGENCE || quantity == ASZ_MX_MAGNETIC_DIVERGENCE ||
        quantity == ASZ_MX_CHARGE_DENSITY) {
        memset(values, 0, sizeof(double) * (size_t)asz_mx_volume(box));
        return add_divergence(self, quantity == ASZ_MX_MAGNETIC_DIVERGENCE,
                              quantity == ASZ_MX_CHARGE_DENSITY ? ASZ_MX_EPSILON_0 : 1, box, values);
    }
    if (comes_of_potentials(quantity))
        ASZ_TRY(asz_mx_helmholtz_solve(&self->helmholtz, part_of(quantity)));
    self->wanted = quantity;
    return asz_mx_collect(self->solver, box, asz_mx_components_of(quantity), read_own_piece, self, values);
}

asz_status asz_mx_quantity_read(asz_mx_quantities *quantities, asz_mx_quantity quantity, asz_mx_box box,
                                double *values) {
    const int components = asz_mx_components_of(quantity);
    for (asz_mx_box piece = {0}; asz_mx_next_piece(box, &piece);) {
        const int64_t count = asz_mx_volume(piece);
        if (count == asz_mx_volume(box))
            return read_piece(quantities, quantity, box, values);
        ASZ_TRY(asz_mx_make_room(quantities->solver, piece, components, &quantities->piece));
        ASZ_TRY(read_piece(quantities, quantity, piece, quantities->piece.data));
        double *start = values + asz_mx_dense_place(box, piece.first[0], piece.first[1], piece.first[2]);
        for (int c = 0; c < components; c++)
            memcpy(start + c * asz_mx_volume(box), (double *)quantities->piece.data + c * count,
                   sizeof(double) * (size_t)count);
    }
    return ASZ_OK;
}

asz_status asz_mx_quantity_probe(asz_mx_quantities *quantities, asz_mx_quantity quantity, double *values) {
    return asz_mx_helmholtz_probe(&quantities->helmholtz, part_of(quantity), values);
}
