/* The inside of the engine, for its own files. */
#ifndef ASZ_MAXWELL_ENGINE_STATE_H
#define ASZ_MAXWELL_ENGINE_STATE_H

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/ferry.h"
#include "maxwell/engine/engine.h"
#include "ranks/joint.h"

typedef struct {
    asz_memory memory;
    bool pinned;
} asz_mx_host_array;

struct asz_mx_sheet {
    asz_mx_sheet *next;
    asz_mx_sheet_spec spec;
    int bytes; /* of an element */
    bool is_field;
    int margins[3]; /* of the field */
    int own_planes, held_planes;
    int copies;      /* on the device */
    int kept;        /* the copies that outlast a step */
    bool alternates; /* its copies change places in each step */
    asz_memory on_device[2];
    asz_mx_view layout; /* there, as if its first plane had the index 0 */
    /* By asz_mx_copy: its held planes, if the device has only a slab, and the planes that one slab has
     * replaced there while a later one still needs them. */
    asz_mx_host_array home[2], aside[2];
    char name[];
};

typedef struct asz_mx_table {
    struct asz_mx_table *next;
    asz_memory memory;
} asz_mx_table;

/* What a restart needs beside the sheets. */
typedef struct {
    int64_t first_leap; /* the step from which leapfrog has only the present copy to go by */
    int64_t measured;   /* 1 once step 0 is */
} asz_mx_history;

struct asz_mx_engine {
    const asz_mx_plan *plan;
    const asz_observer *observer;
    asz_budgets budgets, host_budgets;
    asz_mx_device *device, *host;
    asz_mx_part **parts;
    int part_count;
    asz_mx_sheet *field; /* the first of the list */
    asz_mx_table *tables;

    asz_ranks *ranks;
    int holders;             /* the first so many have planes */
    asz_mx_window own, held; /* this one's, and those with a step's reach around them */
    asz_ferry ferry;
    asz_joint_array joint_field;
    bool has_joints; /* on any rank */

    asz_mx_stage_work stage; /* all that is the same in every stage */
    const asz_mx_sheet *kinds;
    asz_mx_sheet *memories[3][2];

    int64_t record_values, record_rows;
    asz_memory records;
    asz_mx_host_array records_on_host;
    asz_memory staging; /* pinned */

    bool started;
    int slab_planes, trip_steps; /* 0 if the device holds all its own planes */
    int64_t step, batch_steps;
    int64_t points_written; /* of the field, since the last step */
    asz_mx_history history;
};

/* What a turn's `window` points to. */
typedef struct {
    const asz_mx_window *window;
    int piece;
} asz_mx_whereabouts;

/* The planes that a step spoils at each open end of a window. */
static inline int asz_mx_step_reach(const asz_mx_plan *plan) {
    return plan->stage_count * plan->scene->half_width;
}

/* How far a point lies within its axis's absorber, as a share of the width; negative before it. Beyond the
 * outer bound the absorber goes on as it is there. */
static inline double asz_mx_depth(const asz_mx_scene *scene, int axis, int index) {
    const asz_mx_axis *along = &scene->axes[axis];
    if (along->absorber == ASZ_MX_NO_ABSORBER)
        return -1;
    const double depth = fabs(asz_mx_position(along, index)) - along->inner_bound;
    return fabs(depth) < 1e-9 * along->spacing ? 0 : fmin(depth / scene->absorber_width, 1);
}

/* share.c */
void asz_mx_share_planes(asz_mx_engine *engine, asz_ranks *ranks);

/* adjoining.c: every rank calls the first, which gives the field its arrays only where it can. */
asz_status asz_mx_adjoin_field(asz_mx_engine *engine, bool can);
void asz_mx_release_joint_field(asz_mx_engine *engine);

/* halos.c: the end follows the start whatever happens, and the interior needs no halo meanwhile. */
asz_mx_planes asz_mx_interior(const asz_mx_engine *engine);
asz_status asz_mx_halos_start(asz_mx_engine *engine, int64_t step, asz_mx_copy copy, asz_swap *swap);
asz_status asz_mx_halos_end(asz_mx_engine *engine, asz_swap *swap, asz_status status);

/* sheets.c: `most_planes` is a slab's, or one of these. */
enum { ASZ_MX_OWN_PLANES = 0, ASZ_MX_HELD_PLANES = INT32_MAX };

asz_mx_view asz_mx_sheet_layout(const asz_mx_sheet *sheet, int64_t most_planes);
int64_t asz_mx_sheet_bytes(const asz_mx_sheet *sheet, int64_t most_planes);
asz_mx_view asz_mx_window_view(const asz_mx_sheet *sheet, asz_mx_whereabouts where, int64_t step,
                               asz_mx_copy copy);
asz_mx_view asz_mx_home_view(const asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_copy copy, int z);
char *asz_mx_home_address(const asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_copy copy, int z);
char *asz_mx_plane_address(const asz_mx_sheet *sheet, asz_mx_view view, int64_t z);
asz_status asz_mx_host_array_open(asz_mx_engine *engine, int64_t bytes, asz_mx_host_array *array);
void asz_mx_host_array_close(asz_mx_engine *engine, asz_mx_host_array *array);
asz_status asz_mx_sheet_make_home(asz_mx_engine *engine, asz_mx_sheet *sheet);
void asz_mx_sheet_leave_device(asz_mx_engine *engine, asz_mx_sheet *sheet);
void asz_mx_sheet_leave_host(asz_mx_engine *engine, asz_mx_sheet *sheet);

/* cpml.c and cpml_loss.c */
asz_status asz_mx_cpml_open(asz_mx_engine *engine);
asz_status asz_mx_cpml_loss_open(asz_mx_engine *engine);

/* margins.c: makes zero what must be so on the region's mirrors, and fills so many points of its margins. */
asz_status asz_mx_fill_margins(const asz_mx_turn *turn, asz_mx_copy copy, int width);

/* stepping.c: takes steps from the engine's, which stays as it is. Row i of the records is of that step + i.
 * The window's margin must cover the steps that are left. */
asz_status asz_mx_measure_start(asz_mx_engine *engine, const asz_mx_window *window);
asz_status asz_mx_take_step(asz_mx_engine *engine, const asz_mx_window *window, int64_t taken,
                            int later_steps);

/* slabs.c: takes each slab in turn through the same steps. */
int asz_mx_slab_core(const asz_mx_engine *engine, int steps);
int asz_mx_planes_aside(const asz_mx_plan *plan, int steps);
asz_status asz_mx_take_trip(asz_mx_engine *engine, int steps);

/* transfer.c: moves one component of a box between a sheet and a dense array. */
typedef struct {
    const asz_mx_sheet *sheet;
    asz_mx_copy copy;
    int component;
    asz_mx_box box;
    void *values;
    bool writes, widens; /* the second: the sheet has floats and the array doubles */
} asz_mx_transfer;

enum { ASZ_MX_PORTION_BYTES = 8 << 20 };

asz_status asz_mx_move(asz_mx_engine *engine, asz_mx_transfer transfer);

#endif
