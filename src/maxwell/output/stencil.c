#include "maxwell/output/stencil.h"

#include "base/sizes.h"

enum { POINTS_IN_ITEM = 8192 };

asz_mx_parity asz_mx_parity_of(const asz_mx_scene *scene, int half, int component) {
    asz_mx_parity parity;
    for (int axis = 0; axis < 3; axis++) {
        const bool keeps_normal = (scene->axes[axis].boundary == ASZ_MX_PEC) == (half == 0);
        parity.along[axis] = keeps_normal == (component == axis) ? 1 : -1;
    }
    return parity;
}

asz_mx_parity asz_mx_parity_of_divergence(const asz_mx_scene *scene, int half) {
    asz_mx_parity parity = asz_mx_parity_of(scene, half, 0);
    parity.along[0] *= -1;
    return parity;
}

typedef struct {
    asz_mx_derivative of;
    const asz_mx_axis *axis;
    int half_width;
    double weights[ASZ_MX_MOST_HALF_WIDTH];
    int64_t rows, rows_in_item;
    double *sums;
} sweep;

static asz_mx_image neighbour(const sweep *self, int index) {
    const asz_mx_image image = asz_mx_image_of(self->axis, index, self->of.parity.along[self->of.axis]);
    return asz_mx_spans(&self->of.from, self->of.axis, image.index)
               ? image
               : (asz_mx_image){self->of.from.first[self->of.axis], 0};
}

/* For `count` points along x, whose neighbours lie at the same distances as the first one's. */
static void add_run(const sweep *self, const int first[3], int count, double *restrict sums) {
    const int axis = self->of.axis;
    const int64_t stride =
        axis == 0 ? 1
                  : (int64_t)asz_mx_side(self->of.from, 0) * (axis == 1 ? 1 : asz_mx_side(self->of.from, 1));
    const int64_t centre = asz_mx_dense_place(self->of.from, first[0], first[1], first[2]);
    for (int m = 1; m <= self->half_width; m++) {
        const asz_mx_image after = neighbour(self, first[axis] + m),
                           before = neighbour(self, first[axis] - m);
        const double *high = self->of.values + (centre + (after.index - first[axis]) * stride);
        const double *low = self->of.values + (centre + (before.index - first[axis]) * stride);
        const double high_weight = after.sign * self->weights[m - 1];
        const double low_weight = before.sign * self->weights[m - 1];
        for (int i = 0; i < count; i++)
            sums[i] += high_weight * high[i] - low_weight * low[i];
    }
}

static void add_row(const sweep *self, int y, int z) {
    const asz_mx_box from = self->of.from, to = self->of.to;
    const int reach = self->of.axis == 0 ? self->half_width : 0;
    for (int x = to.first[0], count = 0; x < to.end[0]; x += count) {
        const int plain = (int)asz_min(to.end[0], from.end[0] - reach) - x;
        count = x - reach >= from.first[0] && plain > 0 ? plain : 1;
        add_run(self, (int[]){x, y, z}, count, self->sums + asz_mx_dense_place(to, x, y, z));
    }
}

static asz_status add_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    const sweep *self = shared;
    const int height = self->of.to.end[1] - self->of.to.first[1];
    const int64_t end = asz_min(self->rows, (item + 1) * self->rows_in_item);
    for (int64_t row = item * self->rows_in_item; row < end; row++)
        add_row(self, self->of.to.first[1] + (int)(row % height), self->of.to.first[2] + (int)(row / height));
    return ASZ_OK;
}

asz_status asz_mx_add_derivative(const asz_mx_solver *solver, asz_mx_derivative derivative, double *sums) {
    const asz_mx_axis *axis = &derivative.scene->axes[derivative.axis];
    const int width = asz_mx_side(derivative.to, 0);
    if (axis->points == 1 || width == 0 || asz_mx_volume(derivative.from) == 0)
        return ASZ_OK;
    sweep self = {.of = derivative,
                  .axis = axis,
                  .half_width = solver->scene->half_width,
                  .rows = asz_mx_volume(derivative.to) / width,
                  .rows_in_item = asz_ceil_div(POINTS_IN_ITEM, width)};
    self.sums = sums;
    for (int m = 0; m < self.half_width; m++)
        self.weights[m] = derivative.factor * solver->plan.stencil[m] / axis->spacing;
    asz_pool *pool = asz_context_pool(solver->context);
    return asz_parallel_for_all(pool, asz_ceil_div(self.rows, self.rows_in_item), asz_pool_threads(pool),
                                add_rows, &self);
}
