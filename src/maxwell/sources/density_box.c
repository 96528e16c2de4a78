/* Where a density is not negligible. Bounds on blocks rule out most of the grid, and the rest is searched
 * point by point. */
#include <string.h>

#include "base/observer.h"
#include "base/sizes.h"
#include "maxwell/sources/density.h"
#include "maxwell/sources/signal.h"

enum { BLOCK_SIDE = 16 };

/* A density is missed if the grid has less than this share of what it is between the points. */
static const double missed_share = 1e-6;

/* Each worker has the largest size that it met at each index of x, then of y and of z. */
typedef struct {
    const asz_mx_density *density;
    double *peaks;
    int64_t starts[4];
} survey;

static asz_status survey_tile(void *user, const asz_mx_tile *tile) {
    const survey *self = user;
    double values[ASZ_MX_TILE], peak = 0;
    ASZ_TRY(asz_mx_tile_values(tile, self->density->formula, self->density->label, 0, values));
    double *peaks = self->peaks + tile->worker * self->starts[3], *along = peaks + tile->first[0];
    for (int i = 0; i < tile->count; i++) {
        const double size = fabs(values[i]);
        along[i] = size > along[i] ? size : along[i];
        peak = size > peak ? size : peak;
    }
    for (int axis = 1; axis < 3; axis++) {
        double *own = peaks + self->starts[axis] + tile->first[axis];
        *own = fmax(*own, peak);
    }
    return ASZ_OK;
}

/* Into the first worker's. */
static asz_status join_peaks(const survey *self, int workers, asz_ranks *ranks) {
    for (int64_t i = self->starts[3]; i < workers * self->starts[3]; i++)
        self->peaks[i % self->starts[3]] = fmax(self->peaks[i % self->starts[3]], self->peaks[i]);
    return asz_ranks_reduce(ranks, ASZ_MOST_DOUBLES, self->peaks, self->starts[3], ASZ_EVERY_RANK);
}

/* Returns the peak. */
static double shrink(const survey *self, asz_mx_box *box) {
    double peak = 0;
    for (int64_t i = 0; i < self->starts[1]; i++)
        peak = fmax(peak, self->peaks[i]);
    for (int axis = 0; axis < 3; axis++) {
        const double *peaks = self->peaks + self->starts[axis];
        while (box->first[axis] < box->end[axis] && peaks[box->first[axis]] <= ASZ_MX_NEGLIGIBLE * peak)
            box->first[axis]++;
        while (box->first[axis] < box->end[axis] && peaks[box->end[axis] - 1] <= ASZ_MX_NEGLIGIBLE * peak)
            box->end[axis]--;
    }
    return peak;
}

static asz_status search(asz_mx_engine *engine, const asz_mx_density *density, asz_mx_box *box,
                         double *peak) {
    const asz_mx_scene *scene = asz_mx_engine_plan(engine)->scene;
    asz_context *context = asz_mx_engine_device(engine)->context;
    const int workers = asz_pool_threads(asz_context_pool(context));
    survey self = {density};
    for (int axis = 0; axis < 3; axis++)
        self.starts[axis + 1] = self.starts[axis] + scene->axes[axis].points;
    asz_memory peaks;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(engine), workers * self.starts[3] * (int64_t)sizeof(double),
                           &peaks));
    self.peaks = memset(peaks.data, 0, (size_t)peaks.bytes);
    asz_status status =
        asz_mx_each_tile(context, scene, asz_mx_own_part(engine, *box), (asz_mx_visitor){survey_tile, &self});
    if (status == ASZ_OK)
        status = join_peaks(&self, workers, asz_mx_engine_ranks(engine));
    *peak = shrink(&self, box);
    asz_host_free(&peaks);
    return status;
}

static double bound_in(const asz_mx_scene *scene, const asz_formula *formula, asz_mx_box box) {
    double low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = asz_mx_position(&scene->axes[axis], box.first[axis]);
        high[axis] = asz_mx_position(&scene->axes[axis], box.end[axis] - 1);
    }
    return asz_formula_bound(formula, low, high);
}

/* Cuts its longest side, unless it is a block. */
static bool halve(asz_mx_box box, asz_mx_box halves[2]) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = asz_mx_side(box, axis) > asz_mx_side(box, longest) ? axis : longest;
    halves[0] = halves[1] = box;
    halves[0].end[longest] = halves[1].first[longest] = (box.first[longest] + box.end[longest]) / 2;
    return asz_mx_side(box, longest) > BLOCK_SIDE;
}

static asz_mx_box likeliest_block(const asz_mx_scene *scene, const asz_formula *formula) {
    asz_mx_box box = scene->whole, halves[2];
    while (halve(box, halves))
        box = halves[bound_in(scene, formula, halves[1]) > bound_in(scene, formula, halves[0])];
    return box;
}

/* Widens `hull` to hold each block of the box where the formula may pass `least`. */
// NOLINTNEXTLINE(misc-no-recursion): each level halves the box
static void widen(const asz_mx_scene *scene, const asz_formula *formula, double least, asz_mx_box box,
                  asz_mx_box *hull) {
    if (asz_mx_volume(asz_mx_overlap(box, *hull)) == asz_mx_volume(box) ||
        bound_in(scene, formula, box) <= least)
        return;
    asz_mx_box halves[2];
    if (halve(box, halves)) {
        widen(scene, formula, least, halves[0], hull);
        widen(scene, formula, least, halves[1], hull);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        hull->first[axis] = (int)asz_min(hull->first[axis], box.first[axis]);
        hull->end[axis] = (int)asz_max(hull->end[axis], box.end[axis]);
    }
}

/* The size at a place within a cell of the box, which is found by following the greater bound. */
static double size_between_points(const asz_mx_scene *scene, const asz_formula *formula, asz_mx_box box) {
    const double finest_share_of_cell = 1.0 / 16;
    double low[3], high[3], value;
    for (int d = 0; d < 3; d++) {
        const asz_mx_axis *axis = &scene->axes[d];
        low[d] = asz_mx_position(axis, (int)asz_max(box.first[d] - 1, 0));
        high[d] = asz_mx_position(axis, (int)asz_min(box.end[d], axis->points - 1));
    }
    for (int d = 0; d < 3; d++) {
        while (high[d] - low[d] > finest_share_of_cell * scene->axes[d].spacing) {
            double middle_low[3] = {low[0], low[1], low[2]}, middle_high[3] = {high[0], high[1], high[2]};
            middle_low[d] = middle_high[d] = (low[d] + high[d]) / 2;
            const bool upper =
                asz_formula_bound(formula, middle_low, high) > asz_formula_bound(formula, low, middle_high);
            (upper ? low : high)[d] = middle_low[d];
        }
        low[d] = high[d] = (low[d] + high[d]) / 2;
    }
    asz_formula_at_points(formula, 1, (const double *const[]){&low[0], &low[1], &low[2]}, 0, &value);
    return fabs(value);
}

asz_status asz_mx_density_find_box(asz_mx_engine *engine, asz_mx_density *density) {
    const asz_mx_scene *scene = asz_mx_engine_plan(engine)->scene;
    asz_mx_box block = density->box = likeliest_block(scene, density->formula);
    double peak;
    ASZ_TRY(search(engine, density, &block, &peak));
    widen(scene, density->formula, ASZ_MX_NEGLIGIBLE * peak, scene->whole, &density->box);
    ASZ_TRY(search(engine, density, &density->box, &peak));
    const asz_mx_label label = density->label;
    if (peak == 0 || peak < missed_share * size_between_points(scene, density->formula, density->box))
        asz_warn(asz_mx_engine_observer(engine),
                 "%s of row %d of %%%s is at most %.2g on the grid: it lies between the points, or outside "
                 "the box",
                 label.quantity, label.row + 1, label.block, peak);
    return ASZ_OK;
}
