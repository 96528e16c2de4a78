/* One step of the planes in a window. Each stage leaves fewer of the margin's planes right, and the work is
 * done on those alone. */
#include <stddef.h>

#include "maxwell/engine/state.h"

typedef struct {
    const asz_mx_window *window;
    int reach; /* from the core, of the planes that are right */
    asz_mx_turn turn;
} sweep;

typedef asz_status task(const asz_mx_turn *turn);

static asz_status on_each_piece(const sweep *self, task *run) {
    const asz_mx_engine *engine = self->turn.engine;
    for (int piece = 0; piece < ASZ_MX_PIECES; piece++) {
        const asz_mx_planes planes = asz_mx_window_piece(self->window, piece, self->reach);
        if (planes.first == planes.end)
            continue;
        const asz_mx_whereabouts where = {self->window, piece};
        asz_mx_turn turn = self->turn;
        turn.window = &where;
        turn.region.first[2] = planes.first;
        turn.region.end[2] = planes.end;
        if (engine->kinds != NULL)
            turn.matter.kinds = asz_mx_sheet_view(&turn, engine->kinds, ASZ_MX_PRESENT);
        ASZ_TRY(run(&turn));
    }
    return ASZ_OK;
}

#define CALL_PARTS(turn, hook) call_parts(turn, offsetof(asz_mx_part, hook))

static asz_status call_parts(const asz_mx_turn *turn, size_t offset) {
    for (int i = 0; i < turn->engine->part_count; i++) {
        asz_mx_part *part = turn->engine->parts[i];
        asz_mx_hook *hook = *(asz_mx_hook **)((char *)part + offset);
        if (hook != NULL)
            ASZ_TRY(hook(part, turn));
    }
    return ASZ_OK;
}

static asz_status begin(const asz_mx_turn *turn) {
    return CALL_PARTS(turn, before_step);
}

static asz_status fill_margins(const asz_mx_turn *turn) {
    return asz_mx_fill_margins(turn, turn->stage.in, turn->plan->scene->half_width);
}

static asz_status take_curls(const asz_mx_turn *turn, asz_mx_planes planes) {
    asz_mx_stage_work work = turn->engine->stage;
    work.box = turn->region;
    work.box.first[2] = planes.first;
    work.box.end[2] = planes.end;
    work.in = asz_mx_field_view(turn, turn->stage.in);
    work.base = asz_mx_field_view(turn, turn->stage.base);
    work.out = asz_mx_field_view(turn, turn->stage.out);
    work.factor = turn->stage.factor;
    work.remembers = work.stretches && turn->stage_index == 0;
    work.matter = turn->matter;
    for (int axis = 0; axis < 3 && work.stretches; axis++)
        work.layers[axis] = asz_mx_layers_view(turn, axis);
    return turn->device->stage(turn->device, &work);
}

static asz_status run_stage(const asz_mx_turn *turn) {
    ASZ_TRY(take_curls(turn, (asz_mx_planes){turn->region.first[2], turn->region.end[2]}));
    return CALL_PARTS(turn, after_stage);
}

static asz_status run_interior(const asz_mx_turn *turn) {
    return take_curls(turn, asz_mx_interior(turn->engine));
}

static asz_status run_rest(const asz_mx_turn *turn) {
    const asz_mx_planes done = asz_mx_interior(turn->engine);
    ASZ_TRY(take_curls(turn, (asz_mx_planes){turn->region.first[2], done.first}));
    ASZ_TRY(take_curls(turn, (asz_mx_planes){done.end, turn->region.end[2]}));
    return CALL_PARTS(turn, after_stage);
}

static asz_status run_stage_with_halos(const sweep *self) {
    asz_mx_engine *engine = self->turn.engine;
    asz_swap swap = {0};
    asz_status status = asz_mx_halos_start(engine, self->turn.step, self->turn.stage.in, &swap);
    if (status == ASZ_OK)
        status = on_each_piece(self, run_interior);
    ASZ_TRY(asz_mx_halos_end(engine, &swap, status));
    return on_each_piece(self, run_rest);
}

static asz_status end(const asz_mx_turn *turn) {
    return CALL_PARTS(turn, after_step);
}

static asz_status impose(const asz_mx_turn *turn) {
    return CALL_PARTS(turn, impose);
}

static asz_status ground_mirrors(const asz_mx_turn *turn) {
    return asz_mx_fill_margins(turn, ASZ_MX_PRESENT, 0);
}

static asz_status measure(const asz_mx_turn *turn) {
    return CALL_PARTS(turn, measure);
}

static asz_status make_copies_equal(asz_mx_engine *engine, int64_t step) {
    for (const asz_mx_sheet *sheet = engine->field; sheet != NULL; sheet = sheet->next) {
        const asz_memory *present = &sheet->on_device[step % 2], *other = &sheet->on_device[1 - step % 2];
        if (sheet->copies == 2 && present->bytes > 0)
            ASZ_TRY(engine->device->copy(engine->device, ASZ_WITHIN_DEVICE,
                                         (asz_copy){other->data, present->data, present->bytes, 1}));
    }
    return ASZ_OK;
}

static sweep sweep_at(asz_mx_engine *engine, const asz_mx_window *window, int64_t taken, int reach) {
    const int64_t step = engine->step + taken;
    const bool leaps = engine->plan->scene->leapfrog && step != engine->history.first_leap;
    return (sweep){window,
                   reach,
                   {engine, engine->device, engine->plan, step, engine->plan->scene->whole, ASZ_MX_PRESENT,
                    .span = leaps ? 2 : 1, .stage = engine->plan->stages[0], .matter = engine->stage.matter,
                    .record = {engine->records.data, engine->record_rows * engine->record_values},
                    .record_row = taken * engine->record_values}};
}

static asz_status run_stages(sweep *self) {
    const asz_mx_plan *plan = self->turn.plan;
    const bool has_halos = self->turn.engine->holders > 1 && self->turn.engine->slab_planes == 0;
    for (int index = 0; index < plan->stage_count; index++) {
        self->turn.stage_index = index;
        self->turn.stage = plan->stages[index];
        if (plan->scene->leapfrog)
            self->turn.stage.factor = self->turn.span;
        ASZ_TRY(on_each_piece(self, fill_margins));
        self->reach -= plan->scene->half_width;
        ASZ_TRY(has_halos ? run_stage_with_halos(self) : on_each_piece(self, run_stage));
    }
    /* What follows may change planes that a neighbour is still reading in place. */
    return has_halos && self->turn.engine->has_joints ? asz_ranks_meet(self->turn.engine->ranks) : ASZ_OK;
}

static asz_status prepare_leap(sweep *self) {
    self->turn.stage.factor = self->turn.span;
    ASZ_TRY(on_each_piece(self, impose));
    self->turn.moving = ASZ_MX_OTHER;
    return self->turn.span == 1 ? make_copies_equal(self->turn.engine, self->turn.step) : ASZ_OK;
}

static asz_status arrive(sweep *self) {
    ASZ_TRY(on_each_piece(self, ground_mirrors));
    self->reach = 0;
    return on_each_piece(self, measure);
}

asz_status asz_mx_measure_start(asz_mx_engine *engine, const asz_mx_window *window) {
    sweep start = sweep_at(engine, window, 0, window->margin);
    return engine->history.measured ? ASZ_OK : arrive(&start);
}

asz_status asz_mx_take_step(asz_mx_engine *engine, const asz_mx_window *window, int64_t taken,
                            int later_steps) {
    const bool leapfrog = engine->plan->scene->leapfrog;
    sweep during = sweep_at(engine, window, taken, (later_steps + 1) * asz_mx_step_reach(engine->plan));
    if (leapfrog)
        ASZ_TRY(prepare_leap(&during));
    ASZ_TRY(on_each_piece(&during, begin));
    ASZ_TRY(run_stages(&during));
    during.turn.moving = during.turn.stage.out;
    ASZ_TRY(on_each_piece(&during, end));
    sweep after = sweep_at(engine, window, taken + 1, during.reach);
    if (!leapfrog)
        ASZ_TRY(on_each_piece(&after, impose));
    return arrive(&after);
}
