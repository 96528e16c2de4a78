/* The solver's derivatives, of dense arrays on the host. */
#ifndef ASZ_MAXWELL_OUTPUT_STENCIL_H
#define ASZ_MAXWELL_OUTPUT_STENCIL_H

#include "maxwell/job/solver.h"

static inline bool asz_mx_axis_reflects(const asz_mx_axis *axis) {
    return axis->boundary == ASZ_MX_PEC || axis->boundary == ASZ_MX_PMC;
}

static inline bool asz_mx_axis_is_open(const asz_mx_axis *axis) {
    return axis->boundary != ASZ_MX_PERIODIC && !asz_mx_axis_reflects(axis);
}

/* The sign that the mirrors of each axis give to a quantity. */
typedef struct {
    int along[3];
} asz_mx_parity;

/* Of a component of E (half 0) or B (half 1). The curl of each has the parities of the other. */
asz_mx_parity asz_mx_parity_of(const asz_mx_scene *scene, int half, int component);
asz_mx_parity asz_mx_parity_of_divergence(const asz_mx_scene *scene, int half);

/* The point of the axis whose value holds at any index, and its factor, which is 0 beyond an open end. */
typedef struct {
    int index, sign;
} asz_mx_image;

static inline asz_mx_image asz_mx_image_of(const asz_mx_axis *axis, int index, int parity) {
    if (index >= 0 && index < axis->points)
        return (asz_mx_image){index, 1};
    if (asz_mx_axis_is_open(axis))
        return (asz_mx_image){0, 0};
    const int period = asz_mx_axis_reflects(axis) && axis->points > 1 ? 2 * (axis->points - 1) : axis->points;
    index = (index % period + period) % period;
    return index < axis->points ? (asz_mx_image){index, 1} : (asz_mx_image){period - index, parity};
}

/* `from` covers `to` on the other two axes. Points outside it add nothing. */
typedef struct {
    const asz_mx_scene *scene; /* whose axes these are */
    int axis;
    asz_mx_parity parity;
    double factor;
    asz_mx_box from, to;
    const double *values;
} asz_mx_derivative;

asz_status asz_mx_add_derivative(const asz_mx_solver *solver, asz_mx_derivative derivative, double *sums);

#endif
