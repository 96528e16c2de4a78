/* The share of each cell that each medium fills. A row of cells is sampled by lines along x, on which the
 * media are painted exactly. Lines never straddle a face across y or z, so boxes and thin films come out
 * exact. */
#include <stdlib.h>
#include <string.h>

#include "maxwell/matter/bodies.h"

/* Lines each way between two levels, for all shapes but boxes. */
enum { LINES = 6, MOST_LEVELS = 32, MOST_SAMPLES = 2 * (MOST_LEVELS + 1) * LINES };

/* Of a cell: what rounding leaves. */
static const double negligible = 1e-10;

typedef struct {
    int count;
    double positions[MOST_SAMPLES], weights[MOST_SAMPLES];
} samples;

typedef struct {
    double from, to;
} stretch;

/* From this cell on, the medium's share is greater by `amount`. */
typedef struct {
    int cell, medium;
    double amount;
} change;

typedef ASZ_LIST(change) changes;

typedef struct {
    const asz_mx_bodies *bodies;
    ASZ_LIST(int) media; /* that reach the row, the latest first */
    asz_mx_crossings ends;
    ASZ_LIST(stretch) painted; /* of the line, in order */
    changes changes, shares;
} painter;

static int find_levels(const painter *self, int d, stretch part, double levels[MOST_LEVELS]) {
    const asz_mx_axis *axis = &self->bodies->scene->axes[d];
    int count = 0;
    for (int m = 0; m < self->media.count; m++) {
        const asz_mx_solid *solid = &self->bodies->each[self->media.items[m]].solid;
        for (int64_t i = 0; i < solid->levels[d].count && count < MOST_LEVELS; i++) {
            const double level = asz_mx_index_at(axis, solid->levels[d].items[i]);
            bool is_new = level > part.from + negligible && level < part.to - negligible;
            for (int earlier = 0; earlier < count && is_new; earlier++)
                is_new = levels[earlier] != level;
            if (is_new)
                levels[count++] = level;
        }
    }
    qsort(levels, (size_t)count, sizeof *levels, asz_mx_compare_numbers);
    return count;
}

static void sample_part(const painter *self, int d, stretch part, double scale, samples *found) {
    double levels[MOST_LEVELS + 2] = {part.from};
    const int gaps = 1 + find_levels(self, d, part, levels + 1);
    levels[gaps] = part.to;
    int lines = 1;
    for (int m = 0; m < self->media.count; m++)
        lines = self->bodies->scene->media[self->media.items[m]].shape.kind == ASZ_MX_BOX ? lines : LINES;
    for (int gap = 0; gap < gaps; gap++)
        for (int i = 0; i < lines; i++) {
            const double width = (levels[gap + 1] - levels[gap]) / lines;
            found->positions[found->count] =
                asz_mx_position(&self->bodies->scene->axes[d], levels[gap] + (i + 0.5) * width);
            found->weights[found->count++] = width * scale;
        }
}

/* An axis of one point sees the cross-section there. A cell at an end has only its inner half, and in a
 * period the half at the other end too. */
static void sample_cell(const painter *self, int d, int cell, samples *found) {
    const asz_mx_axis *axis = &self->bodies->scene->axes[d];
    found->count = axis->points == 1;
    found->positions[0] = asz_mx_position(axis, 0);
    found->weights[0] = 1;
    if (axis->points == 1)
        return;
    const stretch part = {fmax(cell - 0.5, asz_mx_axis_start(axis)), fmin(cell + 0.5, asz_mx_axis_end(axis))};
    const bool periodic = axis->boundary == ASZ_MX_PERIODIC;
    sample_part(self, d, part, periodic ? 1 : 1 / (part.to - part.from), found);
    if (periodic && part.from > cell - 0.5)
        sample_part(self, d, (stretch){axis->points - 0.5, axis->points}, 1, found);
}

/* Keeps the list in order, with one entry for each cell and medium. */
static asz_status add_change(changes *list, change next) {
    int64_t low = 0, high = list->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        const change *there = &list->items[middle];
        if (there->cell < next.cell || (there->cell == next.cell && there->medium < next.medium))
            low = middle + 1;
        else
            high = middle;
    }
    if (low < list->count && list->items[low].cell == next.cell && list->items[low].medium == next.medium) {
        list->items[low].amount += next.amount;
        return ASZ_OK;
    }
    ASZ_TRY(ASZ_RESERVE(*list, list->count + 1));
    memmove(&list->items[low + 1], &list->items[low], (size_t)(list->count++ - low) * sizeof next);
    list->items[low] = next;
    return ASZ_OK;
}

static asz_status add_stretch(painter *self, int medium, stretch part, double weight) {
    for (int side = 0; side < 2 && part.from < part.to; side++) {
        const double place = (side == 0 ? part.from : part.to) + 0.5, amount = side == 0 ? weight : -weight;
        const int cell = (int)place;
        ASZ_TRY(add_change(&self->changes, (change){cell, medium, amount * (cell + 1 - place)}));
        ASZ_TRY(add_change(&self->changes, (change){cell + 1, medium, amount * (place - cell)}));
    }
    return ASZ_OK;
}

/* The same rules as in sample_cell. */
static asz_status add_to_cells(painter *self, int medium, stretch part, double weight) {
    const asz_mx_axis *axis = &self->bodies->scene->axes[0];
    const double from = fmax(asz_mx_index_at(axis, part.from), asz_mx_axis_start(axis));
    const double to = fmin(asz_mx_index_at(axis, part.to), asz_mx_axis_end(axis)), last = axis->points - 1;
    if (axis->points == 1)
        return add_stretch(self, medium, (stretch){-0.5, 0.5}, part.from <= 0 && part.to > 0 ? weight : 0);
    ASZ_TRY(add_stretch(self, medium, (stretch){from, fmin(to, last + 0.5)}, weight));
    if (axis->boundary == ASZ_MX_PERIODIC)
        return add_stretch(self, medium, (stretch){fmax(from - axis->points, -0.5), to - axis->points},
                           weight);
    ASZ_TRY(add_stretch(self, medium, (stretch){from, fmin(to, 0.5)}, weight));
    return add_stretch(self, medium, (stretch){fmax(from, last - 0.5), to}, weight);
}

/* Gives the medium what later ones have left of the stretch. */
static asz_status paint_stretch(painter *self, int medium, stretch part, double weight) {
    ASZ_TRY(ASZ_RESERVE(self->painted, self->painted.count + 1));
    stretch *painted = self->painted.items, joined = part;
    int64_t first = 0;
    while (first < self->painted.count && painted[first].to < part.from)
        first++;
    int64_t end = first;
    for (; end < self->painted.count && painted[end].from <= part.to; end++) {
        if (part.from < painted[end].from)
            ASZ_TRY(add_to_cells(self, medium, (stretch){part.from, painted[end].from}, weight));
        part.from = painted[end].to;
        joined = (stretch){fmin(joined.from, painted[end].from), fmax(joined.to, painted[end].to)};
    }
    memmove(&painted[first + 1], &painted[end], (size_t)(self->painted.count - end) * sizeof *painted);
    self->painted.count += first + 1 - end;
    painted[first] = joined;
    return part.from < part.to ? add_to_cells(self, medium, part, weight) : ASZ_OK;
}

static asz_status paint_line(painter *self, double y, double z, double weight) {
    self->painted.count = 0;
    for (int m = 0; m < self->media.count; m++) {
        const int medium = self->media.items[m];
        ASZ_TRY(asz_mx_solid_cross(&self->bodies->each[medium].solid, y, z, &self->ends));
        for (int64_t i = 0; i + 1 < self->ends.count; i += 2)
            ASZ_TRY(paint_stretch(self, medium, (stretch){self->ends.items[i].x, self->ends.items[i + 1].x},
                                  weight));
    }
    return ASZ_OK;
}

static asz_status sum_changes(painter *self, asz_mx_plane *plane) {
    self->shares.count = 0;
    for (int64_t i = 0; i + 1 < self->changes.count; i++) {
        const change *next = &self->changes.items[i];
        ASZ_TRY(add_change(&self->shares, (change){0, next->medium, next->amount}));
        if (next[1].cell == next->cell)
            continue;
        int64_t kept = 0;
        for (int64_t s = 0; s < self->shares.count; s++) {
            const change share = self->shares.items[s];
            if (fabs(share.amount) > 1e-4 * negligible)
                self->shares.items[kept++] = share;
            if (share.amount > negligible)
                ASZ_APPEND(plane->pieces, (asz_mx_piece){next->cell, next[1].cell, share.medium,
                                                         share.amount < 1 - negligible ? share.amount : 1});
        }
        self->shares.count = kept;
    }
    return ASZ_OK;
}

static asz_status paint_row(painter *self, int y, int z, asz_mx_plane *plane) {
    const asz_mx_scene *scene = self->bodies->scene;
    self->media.count = self->changes.count = 0;
    for (int medium = scene->medium_count - 1; medium >= 0; medium--) {
        const asz_mx_box *cells = &self->bodies->each[medium].cells;
        if (asz_mx_holds(cells, cells->first[0], y, z) && !scene->media[medium].smooth_edge)
            ASZ_APPEND(self->media, medium);
    }
    if (self->media.count == 0)
        return ASZ_OK;
    samples across, up;
    sample_cell(self, 1, y, &across);
    sample_cell(self, 2, z, &up);
    for (int k = 0; k < up.count; k++)
        for (int j = 0; j < across.count; j++)
            ASZ_TRY(
                paint_line(self, across.positions[j], up.positions[k], across.weights[j] * up.weights[k]));
    return sum_changes(self, plane);
}

static asz_status paint_rows(painter *self, int z, asz_mx_plane *plane) {
    ASZ_APPEND(plane->rows, 0);
    for (int y = self->bodies->cells.first[1]; y < self->bodies->cells.end[1]; y++) {
        ASZ_TRY(paint_row(self, y, z, plane));
        ASZ_APPEND(plane->rows, plane->pieces.count);
    }
    return ASZ_OK;
}

static asz_status paint_plane(void *shared, int64_t item, int worker) {
    (void)worker;
    asz_mx_bodies *bodies = shared;
    painter self = {.bodies = bodies};
    const asz_status status = paint_rows(&self, bodies->cells.first[2] + (int)item, &bodies->planes[item]);
    free(self.media.items);
    free(self.ends.items);
    free(self.painted.items);
    free(self.changes.items);
    free(self.shares.items);
    return status;
}

asz_status asz_mx_fill_cells(asz_mx_bodies *bodies) {
    const int planes = asz_mx_side(bodies->cells, 2);
    bodies->planes = calloc((size_t)planes + 1, sizeof *bodies->planes);
    if (bodies->planes == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    return asz_parallel_for(bodies->pool, planes, asz_pool_threads(bodies->pool), paint_plane, bodies);
}
