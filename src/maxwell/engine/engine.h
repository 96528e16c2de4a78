/* The engine advances the field by the curls, and lets parts add all else. It alone knows where arrays lie.
 * If they pass the budget they live on the host, and each slab of planes, with a margin, takes a few steps on
 * the device. So a part keeps all that changes in sheets, and its hooks depend only on their turn.
 *
 * Several ranks each have a range of the planes, and all make the same calls. */
#ifndef ASZ_MAXWELL_ENGINE_ENGINE_H
#define ASZ_MAXWELL_ENGINE_ENGINE_H

#include "maxwell/device/device.h"
#include "maxwell/engine/plan.h"
#include "maxwell/engine/window.h"

typedef struct asz_mx_engine asz_mx_engine;

/* Values at each point of a box, which start as zero. The engine owns it. */
typedef struct asz_mx_sheet asz_mx_sheet;

typedef enum {
    ASZ_MX_FIXED,    /* written before the first step, and never by a hook */
    ASZ_MX_SCRATCH,  /* holds nothing from one step to the next */
    ASZ_MX_STATE,    /* a restart saves it */
    ASZ_MX_EVOLVING, /* a state in two copies, which go through the stages as the field's do */
} asz_mx_sheet_kind;

typedef struct {
    const char *name; /* of a state, unique in a restart file; it is copied */
    asz_mx_sheet_kind kind;
    asz_mx_box box;
    int components;
    int element_bytes; /* 0 for numbers of the run's precision */
} asz_mx_sheet_spec;

/* What a hook is called for. It may come once for each of several regions. */
typedef struct {
    asz_mx_engine *engine;
    asz_mx_device *device;
    const asz_mx_plan *plan;
    int64_t step; /* that starts here, or for `impose` and `measure` the one that the field has reached */
    asz_mx_box region;  /* of whole planes; a hook writes no point outside it */
    asz_mx_copy moving; /* the copy that the step changes, or has changed */
    int span;           /* the steps that it moves by: 2 with leapfrog, but for its first step */
    int stage_index;
    asz_mx_stage stage; /* the first leapfrog step has a factor of 1, and starts with two equal copies */
    asz_mx_matter matter;
    asz_mx_list record; /* of doubles, for `measure` */
    int64_t record_row; /* where this step's values start; they are zero at first */
    const void *window; /* the engine's */
} asz_mx_turn;

/* Views on the device. `copy` matters only for the field and for evolving sheets. */
asz_mx_view asz_mx_field_view(const asz_mx_turn *turn, asz_mx_copy copy);
asz_mx_view asz_mx_sheet_view(const asz_mx_turn *turn, const asz_mx_sheet *sheet, asz_mx_copy copy);

typedef struct asz_mx_part asz_mx_part;
typedef asz_status asz_mx_hook(asz_mx_part *self, const asz_mx_turn *turn);

/* The first member of a part. Any function may be null. Parts take turns in the order that they were added.
 */
struct asz_mx_part {
    asz_mx_hook *before_step, *after_step; /* they change the moving copy */
    asz_mx_hook *after_stage;              /* adds the part's terms to `out`, while `in` is as it was */
    asz_mx_hook *impose; /* on the moving copy: after a step, or with leapfrog on the present one before it */
    asz_mx_hook *measure; /* once for each point and step from 0 on, where the moving copy is the present */
    void (*close)(asz_mx_part *self);
};

/* Setting up. The plan must outlive the engine. */

asz_status asz_mx_engine_open(asz_context *context, const asz_mx_plan *plan, bool on_gpu,
                              const asz_observer *observer, asz_mx_engine **engine);
void asz_mx_engine_close(asz_mx_engine *engine);

const asz_mx_plan *asz_mx_engine_plan(const asz_mx_engine *engine);
asz_mx_device *asz_mx_engine_device(const asz_mx_engine *engine);
const asz_observer *asz_mx_engine_observer(const asz_mx_engine *engine);

/* For arrays that must be on the host. The user's limit does not bound it, but what is free does. */
asz_budget *asz_mx_engine_host(asz_mx_engine *engine);

/* Null for one alone. A rank may have no planes. */
asz_ranks *asz_mx_engine_ranks(const asz_mx_engine *engine);
asz_mx_planes asz_mx_planes_of_rank(const asz_mx_engine *engine, int rank);
asz_mx_box asz_mx_own_part(const asz_mx_engine *engine, asz_mx_box box);

/* Its planes and so many around them, or the whole axis if those would meet round a period. */
asz_mx_window asz_mx_window_of_rank(const asz_mx_engine *engine, int rank, int margin);

/* Those of a fixed sheet that this rank must write, since its slabs may need them. */
const asz_mx_window *asz_mx_held_planes(const asz_mx_engine *engine);

/* An array on the host, over the planes of a box that lie in this rank's window with that margin. */
typedef struct {
    asz_mx_box box;
    int margin;
    char *data;
    int64_t plane_bytes;
} asz_mx_stack;

/* Adds the messages that fill other ranks' planes in it. */
void asz_mx_swap_borders(const asz_mx_engine *engine, const asz_mx_stack *stack, asz_swap *swap);

/* The engine closes the part, even if this fails. */
asz_status asz_mx_engine_add(asz_mx_engine *engine, asz_mx_part *part);

/* For a part of so many bytes that owns nothing. */
asz_status asz_mx_engine_add_copy(asz_mx_engine *engine, const asz_mx_part *part, size_t bytes);

/* The box's planes must be the grid's. */
asz_status asz_mx_sheet_open(asz_mx_engine *engine, asz_mx_sheet_spec spec, asz_mx_sheet **sheet);
asz_mx_sheet *asz_mx_engine_field(const asz_mx_engine *engine);

/* Tables on the device, which last as long as the engine. The second rounds them to the run's precision. */
asz_status asz_mx_engine_keep(asz_mx_engine *engine, const void *data, int64_t count, size_t each,
                              asz_mx_list *list);
asz_status asz_mx_engine_keep_numbers(asz_mx_engine *engine, const double *numbers, int64_t count,
                                      asz_mx_list *list);

/* Each turn gets `matter`, with a view of `kinds`. */
void asz_mx_engine_set_matter(asz_mx_engine *engine, asz_mx_matter matter, const asz_mx_sheet *kinds);

/* Adds values to each step's record, and gives the place of the first. */
int64_t asz_mx_engine_reserve(asz_mx_engine *engine, int64_t values);

/* What the sheets so far take on a device that holds them whole. The second refuses them, before the start,
 * if they have no room even in slabs. */
int64_t asz_mx_engine_bytes(const asz_mx_engine *engine);
asz_status asz_mx_engine_check_room(const asz_mx_engine *engine);

/* Ends the setting up, and decides where the sheets lie. */
asz_status asz_mx_engine_start(asz_mx_engine *engine);

/* Between steps. A fixed sheet may also be written before the start. */

/* The present values in a box within the sheet's, as a dense array [component][z][y][x] on the host. Numbers
 * of the run's precision are doubles there. Other ranks' planes are passed over. */
asz_status asz_mx_sheet_read(asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_box box, void *values);
asz_status asz_mx_sheet_write(asz_mx_engine *engine, asz_mx_sheet *sheet, asz_mx_box box, const void *values);

/* Cuts a box into portions of at most so many points, which follow each other in a dense array. Start with
 * an empty one. */
bool asz_mx_next_portion(asz_mx_box box, int64_t most_points, asz_mx_box *portion);

typedef struct {
    asz_status (*take)(void *user, int64_t step, const double *record);
    void *user;
} asz_mx_recorder;

/* Gives the record of each step that it reaches, and the first time that of step 0 too; `steps` may be 0. An
 * interrupt ends it at a whole step, with all records given and ASZ_INTERRUPTED, and the engine can still be
 * read and saved. After any other failure it can only be closed. */
asz_status asz_mx_engine_advance(asz_mx_engine *engine, int64_t steps, const asz_mx_recorder *recorder);
int64_t asz_mx_engine_step(const asz_mx_engine *engine);

/* Passes all that a restart needs, or takes it back, in pieces whose order and bytes depend on neither the
 * device, the budget nor the ranks. */
typedef struct {
    asz_status (*begin)(void *user, const char *name, int64_t bytes);
    asz_status (*pass)(void *user, void *data, int64_t bytes);
    void *user;
    asz_status (*skip)(void *user, int64_t bytes); /* that another rank passes */
} asz_mx_archive;

asz_status asz_mx_engine_save(asz_mx_engine *engine, const asz_mx_archive *archive);
asz_status asz_mx_engine_load(asz_mx_engine *engine, int64_t step, const asz_mx_archive *archive);

/* 1 if this rank's planes fit the budget. */
int64_t asz_mx_engine_slabs(const asz_mx_engine *engine);

/* The parts that belong to the grid */

/* Masks. Margins and CPMLs are the engine's own. */
asz_status asz_mx_mask_open(asz_mx_engine *engine);

/* Its values in a record are the inner points' electric and magnetic energy, and the other points' of both,
 * each over the volume of a cell. They are zero at steps that are not due. */
typedef bool asz_mx_schedule(const asz_mx_plan *plan, int64_t step);

asz_status asz_mx_energy_open(asz_mx_engine *engine, asz_mx_schedule *is_due, int64_t *first_value);

/* Its values are [point][component] of the stored field. */
asz_status asz_mx_probes_open(asz_mx_engine *engine, asz_mx_points points, int64_t *first_value);

/* The CPML of an axis as a stage sees it, for a part that adds to derivatives there. */
asz_mx_layers asz_mx_layers_view(const asz_mx_turn *turn, int axis);

#endif
