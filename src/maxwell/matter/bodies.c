#include "maxwell/matter/bodies.h"

#include <stdlib.h>

#include "base/machine.h"

int asz_mx_fold(const asz_mx_axis *axis, int index) {
    if (index >= 0 && index < axis->points)
        return index;
    if (axis->points == 1)
        return 0;
    const int period = axis->boundary == ASZ_MX_PERIODIC ? axis->points : 2 * (axis->points - 1);
    const int folded = (index % period + period) % period;
    return folded < axis->points ? folded : period - folded;
}

asz_mx_box asz_mx_around(const asz_mx_scene *scene, asz_mx_box cells, int reach) {
    if (asz_mx_volume(cells) == 0)
        return (asz_mx_box){0};
    for (int d = 0; d < 3; d++) {
        const asz_mx_axis *axis = &scene->axes[d];
        const int first = cells.first[d] - reach, end = cells.end[d] + reach;
        const bool wraps = axis->boundary == ASZ_MX_PERIODIC && (first < 0 || end > axis->points);
        cells.first[d] = wraps ? 0 : (int)asz_max(first, 0);
        cells.end[d] = wraps ? axis->points : (int)asz_min(end, axis->points);
    }
    return cells;
}

asz_mx_box asz_mx_join(asz_mx_box a, asz_mx_box b) {
    if (asz_mx_volume(a) == 0 || asz_mx_volume(b) == 0)
        return asz_mx_volume(a) == 0 ? b : a;
    for (int d = 0; d < 3; d++) {
        a.first[d] = (int)asz_min(a.first[d], b.first[d]);
        a.end[d] = (int)asz_max(a.end[d], b.end[d]);
    }
    return a;
}

static asz_mx_box cells_of(const asz_mx_scene *scene, const asz_mx_solid *solid) {
    asz_mx_box cells;
    for (int d = 0; d < 3; d++) {
        const asz_mx_axis *axis = &scene->axes[d];
        const double low = fmax(asz_mx_index_at(axis, solid->low[d]), asz_mx_axis_start(axis));
        const double high = fmin(asz_mx_index_at(axis, solid->high[d]), asz_mx_axis_end(axis));
        if (low > high + 0.5)
            return (asz_mx_box){0};
        cells.first[d] = (int)floor(low + 0.5);
        cells.end[d] = (int)ceil(high + 0.5);
    }
    return asz_mx_around(scene, cells, 0);
}

static asz_status lay_on_grid(asz_mx_bodies *self) {
    const asz_mx_scene *scene = self->scene;
    self->each = calloc((size_t)scene->medium_count + 1, sizeof *self->each);
    if (self->each == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    for (int medium = 0; medium < scene->medium_count; medium++) {
        asz_mx_body *body = &self->each[medium];
        ASZ_TRY(asz_mx_solid_open(&scene->media[medium].shape, &body->solid));
        body->cells = cells_of(scene, &body->solid);
        self->cells = asz_mx_join(self->cells, body->cells);
        if (scene->media[medium].smooth_edge && asz_mx_volume(body->cells) > 0) {
            ASZ_APPEND(self->smooth, medium);
            ASZ_TRY(asz_mx_measure_depths(self, medium));
        }
    }
    return asz_mx_fill_cells(self);
}

asz_status asz_mx_bodies_open(asz_context *context, const asz_mx_scene *scene, asz_mx_bodies **bodies) {
    asz_mx_bodies *self = *bodies = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    self->scene = scene;
    self->pool = asz_context_pool(context);
    self->host = (asz_budget){.place = "host", .limit = asz_free_host_memory("")};
    const asz_status status = lay_on_grid(self);
    if (status != ASZ_OK) {
        asz_mx_bodies_close(self);
        *bodies = NULL;
    }
    return status;
}

void asz_mx_bodies_close(asz_mx_bodies *bodies) {
    if (bodies == NULL)
        return;
    for (int medium = 0; bodies->each != NULL && medium < bodies->scene->medium_count; medium++) {
        asz_mx_solid_close(&bodies->each[medium].solid);
        asz_host_free(&bodies->each[medium].depths);
    }
    for (int z = 0; bodies->planes != NULL && z < asz_mx_side(bodies->cells, 2); z++) {
        free(bodies->planes[z].pieces.items);
        free(bodies->planes[z].rows.items);
    }
    free(bodies->each);
    free(bodies->planes);
    free(bodies->smooth.items);
    free(bodies);
}

asz_mx_box asz_mx_body_box(const asz_mx_bodies *bodies, int medium) {
    return asz_mx_around(bodies->scene, bodies->each[medium].cells, 1);
}

bool asz_mx_body_holds(const asz_mx_bodies *bodies, int medium, const int point[3]) {
    double position[3];
    for (int d = 0; d < 3; d++)
        position[d] = asz_mx_position(&bodies->scene->axes[d], point[d]);
    return asz_mx_solid_holds(&bodies->each[medium].solid, position);
}
