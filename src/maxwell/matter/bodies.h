/* The inside of asz_mx_bodies. A cell is the space that is nearest to a grid point. */
#ifndef ASZ_MAXWELL_MATTER_BODIES_H
#define ASZ_MAXWELL_MATTER_BODIES_H

#include "maxwell/matter/matter.h"
#include "maxwell/matter/solid.h"

typedef struct {
    asz_mx_solid solid;
    asz_mx_box cells;  /* that it may reach into */
    asz_memory depths; /* with a smooth edge, floats over `cells`: the square of the distance to the surface,
                          or -1 outside */
} asz_mx_body;

/* Cells along x, of each of which a medium fills the same share. Two pieces have the same cells, or none in
 * common. */
typedef struct {
    int first, end, medium;
    double share;
} asz_mx_piece;

typedef struct {
    ASZ_LIST(asz_mx_piece) pieces; /* by y, and then by x */
    ASZ_LIST(int64_t) rows;        /* where each row's start, and the last one's end */
} asz_mx_plane;

struct asz_mx_bodies {
    const asz_mx_scene *scene;
    asz_pool *pool;
    asz_budget host;
    asz_mx_body *each;
    asz_mx_box cells;     /* of all of them */
    asz_mx_plane *planes; /* of `cells`, without the media whose edge is smooth */
    ASZ_LIST(int) smooth;
};

asz_status asz_mx_fill_cells(asz_mx_bodies *bodies);
asz_status asz_mx_measure_depths(asz_mx_bodies *bodies, int medium);

/* The cell that stands for one beyond an end: its image in the period, or else in the outermost points. */
int asz_mx_fold(const asz_mx_axis *axis, int index);

/* The points within `reach` of the cells. */
asz_mx_box asz_mx_around(const asz_mx_scene *scene, asz_mx_box cells, int reach);

/* The least box that holds both. */
asz_mx_box asz_mx_join(asz_mx_box a, asz_mx_box b);

static inline double asz_mx_index_at(const asz_mx_axis *axis, double position) {
    return position / axis->spacing - axis->first;
}

/* The ends of the space that an axis samples, as indices. A period is centred on the origin. */
static inline double asz_mx_axis_start(const asz_mx_axis *axis) {
    return axis->boundary == ASZ_MX_PERIODIC ? -0.5 * axis->points - axis->first : 0;
}

static inline double asz_mx_axis_end(const asz_mx_axis *axis) {
    return axis->boundary == ASZ_MX_PERIODIC ? asz_mx_axis_start(axis) + axis->points : axis->points - 1;
}

#endif
