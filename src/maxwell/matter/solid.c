#include "maxwell/matter/solid.h"

#include <math.h>
#include <stdlib.h>

/* Of a half size: rounding does not move a point off the surface. */
static const double slack = 1e-12;

int asz_mx_compare_numbers(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static asz_status find_levels(asz_mx_solid *self, int axis) {
    ASZ_APPEND(self->levels[axis], self->low[axis]);
    ASZ_APPEND(self->levels[axis], self->high[axis]);
    const asz_mx_mesh *mesh = &self->polyhedron.mesh;
    for (int f = 0; f < mesh->faces.count; f++) {
        const asz_mx_face *face = &mesh->faces.items[f];
        const double level = asz_mx_corner_at(mesh, face, 0)[axis];
        int corner = 1;
        while (corner < face->count && asz_mx_corner_at(mesh, face, corner)[axis] == level)
            corner++;
        if (corner == face->count)
            ASZ_APPEND(self->levels[axis], level);
    }
    double *levels = self->levels[axis].items;
    qsort(levels, (size_t)self->levels[axis].count, sizeof *levels, asz_mx_compare_numbers);
    int64_t kept = 1;
    for (int64_t i = 1; i < self->levels[axis].count; i++)
        if (levels[i] != levels[kept - 1])
            levels[kept++] = levels[i];
    self->levels[axis].count = kept;
    return ASZ_OK;
}

asz_status asz_mx_solid_open(const asz_mx_shape *shape, asz_mx_solid *self) {
    *self = (asz_mx_solid){.shape = shape};
    const bool is_mesh = shape->kind == ASZ_MX_POLYHEDRON;
    if (is_mesh)
        ASZ_TRY(asz_mx_polyhedron_open(shape->path, shape->swap, &self->polyhedron));
    for (int axis = 0; axis < 3; axis++) {
        self->low[axis] =
            is_mesh ? self->polyhedron.low[axis] : shape->centre[axis] - shape->half_sizes[axis];
        self->high[axis] =
            is_mesh ? self->polyhedron.high[axis] : shape->centre[axis] + shape->half_sizes[axis];
        ASZ_TRY(find_levels(self, axis));
    }
    return ASZ_OK;
}

void asz_mx_solid_close(asz_mx_solid *self) {
    for (int axis = 0; axis < 3; axis++)
        free(self->levels[axis].items);
    asz_mx_polyhedron_close(&self->polyhedron);
}

static bool is_round(const asz_mx_shape *shape, int axis) {
    return shape->kind == ASZ_MX_SPHERE || (shape->kind == ASZ_MX_CYLINDER && axis != shape->axis);
}

/* Half the length of the line's stretch inside; negative if it misses. */
static double half_chord(const asz_mx_shape *shape, const double point[3], double growth) {
    double left = 1;
    for (int axis = 1; axis < 3; axis++) {
        const double offset = fabs(point[axis] - shape->centre[axis]),
                     reach = shape->half_sizes[axis] * growth;
        if (offset > reach)
            return -1;
        if (is_round(shape, axis) && offset > 0)
            left -= (offset / reach) * (offset / reach);
    }
    return left < 0 ? -1 : shape->half_sizes[0] * growth * (is_round(shape, 0) ? sqrt(left) : 1);
}

asz_status asz_mx_solid_cross(const asz_mx_solid *self, double y, double z, asz_mx_crossings *ends) {
    if (self->shape->kind == ASZ_MX_POLYHEDRON)
        return asz_mx_polyhedron_cross(&self->polyhedron, y, z, ends);
    ends->count = 0;
    const double half = half_chord(self->shape, (const double[]){0, y, z}, 1);
    for (int turn = -1; turn <= 1 && half > 0; turn += 2)
        ASZ_APPEND(*ends, (asz_mx_crossing){self->shape->centre[0] + turn * half, turn});
    return ASZ_OK;
}

bool asz_mx_solid_holds(const asz_mx_solid *self, const double point[3]) {
    if (self->shape->kind == ASZ_MX_POLYHEDRON)
        return asz_mx_polyhedron_holds(&self->polyhedron, point);
    return fabs(point[0] - self->shape->centre[0]) <= half_chord(self->shape, point, 1 + slack);
}
