/* Octopus's smooth edge: a medium fades in with the distance to the nearest of its outermost grid points. */
#include <stdlib.h>

#include "maxwell/matter/bodies.h"

/* In widths of the edge. From there on the weight is taken as 1, which it is to 3e-7. */
static const double full_depth = 5;

typedef struct {
    const asz_mx_bodies *bodies;
    int medium, axis;
    asz_mx_box box;
    float *depths, *lines; /* room for a line for each worker */
    float deepest;
} measuring;

static double edge_width(const asz_mx_scene *scene) {
    double width = 0;
    for (int d = 0; d < 3; d++)
        if (scene->axes[d].points > 1)
            width = fmax(width, 2 * scene->axes[d].spacing);
    return width > 0 ? width : 1;
}

static float deepest(const asz_mx_scene *scene) {
    return (float)pow(full_depth * edge_width(scene), 2);
}

static int64_t place_in(const asz_mx_box *box, const int point[3]) {
    return ((int64_t)(point[2] - box->first[2]) * asz_mx_side(*box, 1) + point[1] - box->first[1]) *
               asz_mx_side(*box, 0) +
           point[0] - box->first[0];
}

static bool is_outermost(const measuring *self, const int point[3]) {
    for (int d = 0; d < 3; d++)
        for (int step = -1; step <= 1; step += 2) {
            int beside[3] = {point[0], point[1], point[2]};
            beside[d] = asz_mx_fold(&self->bodies->scene->axes[d], point[d] + step);
            if (!asz_mx_body_holds(self->bodies, self->medium, beside))
                return true;
        }
    return false;
}

static asz_status mark_plane(void *shared, int64_t plane, int worker) {
    (void)worker;
    const measuring *self = shared;
    for (int y = self->box.first[1]; y < self->box.end[1]; y++)
        for (int x = self->box.first[0]; x < self->box.end[0]; x++) {
            const int point[3] = {x, y, self->box.first[2] + (int)plane};
            float *depth = &self->depths[place_in(&self->box, point)];
            *depth = -1;
            if (asz_mx_body_holds(self->bodies, self->medium, point))
                *depth = is_outermost(self, point) ? 0 : self->deepest;
        }
    return ASZ_OK;
}

/* Squared distances add up over the axes, so each axis is searched once. */
static float search_line(const measuring *self, const float *line, int index) {
    const asz_mx_axis *axis = &self->bodies->scene->axes[self->axis];
    float best = line[index - self->box.first[self->axis]];
    for (int step = 1; step < axis->points; step++) {
        const float far = (float)(step * axis->spacing * step * axis->spacing);
        if (far >= best)
            break;
        for (int sign = -1; sign <= 1; sign += 2) {
            const int other = asz_mx_fold(axis, index + sign * step);
            const float there =
                asz_mx_spans(&self->box, self->axis, other) ? line[other - self->box.first[self->axis]] : -1;
            best = there >= 0 && there + far < best ? there + far : best;
        }
    }
    return best;
}

static asz_status spread_line(void *shared, int64_t item, int worker) {
    const measuring *self = shared;
    const asz_mx_box *box = &self->box;
    const int d = self->axis, inner = d == 0 ? 1 : 0, outer = d == 2 ? 1 : 2;
    float *line = self->lines + (int64_t)worker * asz_mx_side(*box, d);
    const int width = box->end[inner] - box->first[inner];
    int point[3];
    point[inner] = box->first[inner] + (int)(item % width);
    point[outer] = box->first[outer] + (int)(item / width);
    for (point[d] = box->first[d]; point[d] < box->end[d]; point[d]++)
        line[point[d] - box->first[d]] = self->depths[place_in(box, point)];
    for (point[d] = box->first[d]; point[d] < box->end[d]; point[d]++)
        self->depths[place_in(box, point)] = search_line(self, line, point[d]);
    return ASZ_OK;
}

asz_status asz_mx_measure_depths(asz_mx_bodies *bodies, int medium) {
    asz_mx_body *body = &bodies->each[medium];
    const int64_t points = asz_mx_volume(body->cells);
    const int workers = asz_pool_threads(bodies->pool);
    ASZ_TRY(asz_host_alloc(&bodies->host, asz_size_mul(points, sizeof(float)), &body->depths));
    measuring self = {bodies, medium, 0, body->cells, body->depths.data, NULL, deepest(bodies->scene)};
    asz_status status = asz_parallel_for(bodies->pool, asz_mx_side(self.box, 2), workers, mark_plane, &self);
    for (; self.axis < 3 && status == ASZ_OK; self.axis++) {
        const int length = self.box.end[self.axis] - self.box.first[self.axis];
        self.lines = calloc((size_t)workers * (size_t)length, sizeof *self.lines);
        status = self.lines == NULL
                     ? ASZ_MX_OUT_OF_MEMORY()
                     : asz_parallel_for(bodies->pool, points / length, workers, spread_line, &self);
        free(self.lines);
    }
    return status;
}

double asz_mx_body_weight(const asz_mx_bodies *bodies, int medium, const int point[3]) {
    const asz_mx_body *body = &bodies->each[medium];
    if (!bodies->scene->media[medium].smooth_edge)
        return asz_mx_body_holds(bodies, medium, point);
    if (!asz_mx_holds(&body->cells, point[0], point[1], point[2]))
        return 0;
    const float depth = ((const float *)body->depths.data)[place_in(&body->cells, point)];
    if (depth < 0 || depth >= deepest(bodies->scene))
        return depth >= 0;
    return 1 / (1 + exp(-5 * (sqrt((double)depth) / edge_width(bodies->scene) - 2)));
}
