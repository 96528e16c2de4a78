/* Taking the sheets through the device in slabs. They rise along z, and each replaces its core at home. */
#include "maxwell/engine/state.h"

typedef struct {
    asz_mx_engine *engine;
    asz_mx_window window;
    const asz_mx_sheet *sheet;
    asz_mx_copy copy;
    int64_t step; /* that the device's copies are at */
} shipment;

int asz_mx_slab_core(const asz_mx_engine *engine, int steps) {
    return engine->slab_planes - 2 * steps * asz_mx_step_reach(engine->plan);
}

int64_t asz_mx_engine_slabs(const asz_mx_engine *engine) {
    const int planes = engine->own.core.end - engine->own.core.first;
    return engine->slab_planes > 0 ? asz_ceil_div(planes, asz_mx_slab_core(engine, engine->trip_steps)) : 1;
}

/* A margin's worth is a ring of the latest planes. On a periodic axis the last slabs need the first too. */
int asz_mx_planes_aside(const asz_mx_plan *plan, int steps) {
    return (plan->scene->axes[2].boundary == ASZ_MX_PERIODIC ? 2 : 1) * steps * asz_mx_step_reach(plan);
}

static int64_t plane_bytes(const asz_mx_sheet *sheet) {
    return sheet->layout.plane * sheet->bytes;
}

static char *place_aside(const shipment *self, int z) {
    const int margin = self->window.margin, within = z - self->engine->own.core.first;
    const int slot = self->window.wraps && within < margin ? margin + within : within % margin;
    return (char *)self->sheet->aside[self->copy].memory.data + slot * plane_bytes(self->sheet);
}

static char *place_at_home(const shipment *self, int z) {
    return asz_mx_home_address(self->engine, self->sheet, self->copy, z);
}

/* These give a plane's place on the host, or null to leave it out. */
typedef char *place_finder(const shipment *self, int z);

static char *old_values(const shipment *self, int z) {
    const bool replaced = z >= self->engine->own.core.first && z < self->window.core.first &&
                          self->sheet->spec.kind != ASZ_MX_FIXED;
    return replaced ? place_aside(self, z) : place_at_home(self, z);
}

static bool in_core(const shipment *self, int z) {
    return z >= self->window.core.first && z < self->window.core.end;
}

static char *needed_later(const shipment *self, int z) {
    const asz_mx_window *window = &self->window;
    const asz_mx_planes own = self->engine->own.core;
    const bool needed =
        z >= window->core.end - window->margin || (window->wraps && z < own.first + window->margin);
    return needed && in_core(self, z) && window->core.end < own.end ? place_aside(self, z) : NULL;
}

static char *new_values(const shipment *self, int z) {
    return in_core(self, z) ? place_at_home(self, z) : NULL;
}

static char *place_on_device(const shipment *self, int piece, int z) {
    const asz_mx_whereabouts where = {&self->window, piece};
    return asz_mx_plane_address(self->sheet, asz_mx_window_view(self->sheet, where, self->step, self->copy),
                                z);
}

/* Planes that are neighbours on the host go in one copy. */
static asz_status ship(const shipment *self, asz_copy_direction direction, place_finder *find) {
    asz_mx_device *device = self->engine->device;
    const int64_t bytes = plane_bytes(self->sheet);
    for (int piece = 0; piece < ASZ_MX_PIECES; piece++) {
        const asz_mx_planes held = asz_mx_window_share(&self->window, piece, self->sheet->spec.box);
        for (int z = held.first, count = 1; z < held.end; z += count, count = 1) {
            char *host = find(self, z), *there = place_on_device(self, piece, z);
            if (host == NULL)
                continue;
            while (z + count < held.end && find(self, z + count) == host + count * bytes)
                count++;
            const bool up = direction == ASZ_UPLOAD;
            ASZ_TRY(device->copy(device, direction,
                                 (asz_copy){up ? there : host, up ? host : there, count * bytes, 1}));
        }
    }
    return ASZ_OK;
}

/* The planes after the last are zero, but a thicker slab has had their places. */
static asz_status clear_beyond_end(const shipment *self) {
    asz_mx_device *device = self->engine->device;
    const asz_mx_planes held = asz_mx_window_piece(&self->window, 0, self->window.margin);
    const int width = self->sheet->margins[2];
    if (self->window.wraps || held.end < self->window.points)
        return ASZ_OK;
    return device->clear(device, place_on_device(self, 0, held.end), width * plane_bytes(self->sheet));
}

static asz_status load_copy(const shipment *self) {
    const asz_mx_sheet *sheet = self->sheet;
    if (sheet->is_field)
        ASZ_TRY(clear_beyond_end(self));
    if ((int)self->copy < sheet->kept) {
        ASZ_TRY(ship(self, ASZ_UPLOAD, old_values));
        return sheet->spec.kind != ASZ_MX_FIXED ? ship(self, ASZ_DOWNLOAD, needed_later) : ASZ_OK;
    }
    if (sheet->is_field || sheet->layout.count == 0)
        return ASZ_OK;
    /* A part may count on zeros where it never writes. */
    const asz_mx_view view =
        asz_mx_window_view(sheet, (asz_mx_whereabouts){&self->window, 0}, self->step, self->copy);
    return self->engine->device->clear(self->engine->device, view.data, view.count * sheet->bytes);
}

static asz_status store_copy(const shipment *self) {
    const bool changes = (int)self->copy < self->sheet->kept && self->sheet->spec.kind != ASZ_MX_FIXED;
    return changes ? ship(self, ASZ_DOWNLOAD, new_values) : ASZ_OK;
}

static asz_status for_each_copy(shipment cargo, asz_status (*handle)(const shipment *self)) {
    for (cargo.sheet = cargo.engine->field; cargo.sheet != NULL; cargo.sheet = cargo.sheet->next)
        for (int copy = 0; copy < cargo.sheet->copies; copy++) {
            cargo.copy = (asz_mx_copy)copy;
            ASZ_TRY(handle(&cargo));
        }
    return ASZ_OK;
}

static asz_status fetch_borders(const asz_mx_engine *engine) {
    asz_swap swap = {0};
    for (const asz_mx_sheet *sheet = engine->field; sheet != NULL; sheet = sheet->next)
        for (int copy = 0;
             copy < sheet->kept && sheet->spec.kind == ASZ_MX_EVOLVING && sheet->held_planes > 0; copy++) {
            const int first = asz_mx_window_plane(&engine->held, sheet->spec.box, 0);
            const asz_mx_stack stack = {sheet->spec.box, asz_mx_step_reach(engine->plan),
                                        asz_mx_home_address(engine, sheet, (asz_mx_copy)copy, first),
                                        plane_bytes(sheet)};
            asz_mx_swap_borders(engine, &stack, &swap);
        }
    return asz_swap_run(engine->ranks, &swap);
}

asz_status asz_mx_take_trip(asz_mx_engine *engine, int steps) {
    const asz_mx_axis *axis = &engine->plan->scene->axes[2];
    const int margin = steps > 0 ? steps * asz_mx_step_reach(engine->plan) : 1;
    const int thickness = engine->slab_planes - 2 * margin;
    ASZ_TRY(fetch_borders(engine));
    for (int first = engine->own.core.first; first < engine->own.core.end; first += thickness) {
        const asz_mx_planes core = {first, (int)asz_min(first + thickness, engine->own.core.end)};
        const asz_mx_window window = asz_mx_window_around(axis, core, margin);
        ASZ_TRY(for_each_copy((shipment){engine, window, .step = engine->step}, load_copy));
        ASZ_TRY(asz_mx_measure_start(engine, &window));
        for (int taken = 0; taken < steps; taken++)
            ASZ_TRY(asz_mx_take_step(engine, &window, taken, steps - taken - 1));
        ASZ_TRY(for_each_copy((shipment){engine, window, .step = engine->step + steps}, store_copy));
    }
    return ASZ_OK;
}
