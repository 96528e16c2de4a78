/* Deciding whether the device holds the whole grid or a slab, and making the arrays. */

#include "base/machine.h"
#include "maxwell/engine/state.h"

enum { MOST_RECORD_BYTES = 1 << 20, MOST_RECORD_ROWS = 1024, MOST_TRIP_STEPS = 16 };

/* Records take at most this part of the budget, and slabs leave as much to the parts. */
enum { SMALL_PART = 32 };

/* Moving a plane to or from the device takes about as long as so many stages of it. */
static const double stages_for_a_gpu_copy = 20, stages_for_a_cpu_copy = 0.5;

static int64_t device_bytes(const asz_mx_engine *self, int64_t planes) {
    int64_t bytes = 0;
    for (const asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next)
        bytes = asz_size_add(bytes, asz_size_mul(asz_mx_sheet_bytes(sheet, planes), sheet->copies));
    return bytes;
}

static int64_t aside_bytes(const asz_mx_engine *self, const asz_mx_sheet *sheet, int trip_steps) {
    if (sheet->spec.kind == ASZ_MX_FIXED)
        return 0;
    const int64_t planes = asz_mx_planes_aside(self->plan, trip_steps);
    return asz_size_mul(asz_mx_sheet_layout(sheet, 1).plane, planes * sheet->bytes);
}

/* What slabs need on the host, and is not there yet. */
static int64_t host_bytes(const asz_mx_engine *self, int trip_steps) {
    int64_t bytes = 0;
    for (const asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next) {
        const int64_t home =
            sheet->home[0].memory.data == NULL ? asz_mx_sheet_bytes(sheet, ASZ_MX_HELD_PLANES) : 0;
        const int64_t each = asz_size_add(home, aside_bytes(self, sheet, trip_steps));
        bytes = asz_size_add(bytes, asz_size_mul(each, sheet->kept));
    }
    return bytes;
}

/* On the CPU a slab takes from the host's memory too. */
static bool host_has_room(const asz_mx_engine *self, int planes, int trip_steps) {
    const int64_t slab = self->device->gpu == NULL ? device_bytes(self, planes) : 0;
    return asz_size_add(host_bytes(self, trip_steps), slab) <= asz_budget_left(self->host->budget);
}

static int thinnest_slab(const asz_mx_engine *self) {
    return 2 * asz_mx_step_reach(self->plan) + 1;
}

static asz_status refuse(const asz_mx_engine *self, int64_t room) {
    const asz_mx_scene *scene = self->plan->scene;
    const asz_mx_box given = asz_mx_swapped_box(scene->swap, scene->whole);
    const int *points = scene->whole.end, planes = thinnest_slab(self);
    const int64_t whole = device_bytes(self, ASZ_MX_OWN_PLANES), slab = device_bytes(self, planes);
    if (whole == ASZ_TOO_LARGE)
        asz_set_message("more than %s", asz_amount_of(whole).text);
    else
        asz_set_message("%s of %s memory, and %s is left of the budget", asz_amount_needed(whole).text,
                        self->device->budget->place, asz_amount_of(room).text);
    if (whole != ASZ_TOO_LARGE && planes < points[2])
        asz_set_message(
            "%s; in slabs of %c planes it needs %s of the budget and another %s on the host, where "
            "%s is free",
            asz_error_message(), asz_mx_axis_name(scene->swap, 2), asz_amount_needed(slab).text,
            asz_amount_needed(host_bytes(self, 1)).text,
            asz_amount_of(asz_budget_left(self->host->budget)).text);
    return ASZ_FAIL(ASZ_NO_MEMORY, "a grid of %d x %d x %d points needs%s %s", given.end[0], given.end[1],
                    given.end[2], self->holders > 1 ? ", on each rank," : "", asz_error_message());
}

static bool slab_fits(const asz_mx_engine *self, int planes, int64_t room) {
    return planes < self->plan->scene->whole.end[2] && device_bytes(self, planes) <= room &&
           host_has_room(self, planes, 1);
}

int64_t asz_mx_engine_bytes(const asz_mx_engine *engine) {
    return device_bytes(engine, ASZ_MX_OWN_PLANES);
}

asz_status asz_mx_engine_check_room(const asz_mx_engine *engine) {
    const int64_t room = asz_budget_left(engine->device->budget);
    const bool fits =
        device_bytes(engine, ASZ_MX_OWN_PLANES) <= room || slab_fits(engine, thinnest_slab(engine), room);
    return fits ? ASZ_OK : refuse(engine, room);
}

/* Or the thinnest, if none fits. */
static int thickest_slab(const asz_mx_engine *self, int64_t room) {
    int low = thinnest_slab(self), high = self->plan->scene->whole.end[2];
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(slab_fits(self, middle, room) ? &low : &high) = middle;
    }
    return low;
}

/* In stages, for each plane and step. More steps to a trip share its copies, but widen the margins. */
static double cost_of_trips(const asz_mx_engine *self, int steps) {
    const double core = asz_mx_slab_core(self, steps), margin = asz_mx_step_reach(self->plan) * steps;
    const double copy = self->device->gpu != NULL ? stages_for_a_gpu_copy : stages_for_a_cpu_copy;
    const double copying = copy * self->field->kept * (2 * core + 3 * margin);
    return (self->plan->stage_count * (core + margin) + copying / steps) / core;
}

/* Ranks hold the planes for one. */
static int best_trip_steps(const asz_mx_engine *self) {
    int steps = 1;
    while (self->holders == 1 && steps < asz_min(MOST_TRIP_STEPS, self->record_rows - 1) &&
           asz_mx_slab_core(self, steps + 1) > 0 &&
           cost_of_trips(self, steps + 1) < cost_of_trips(self, steps) &&
           host_has_room(self, self->slab_planes, steps + 1))
        steps++;
    return steps;
}

static void leave_device(asz_mx_engine *self) {
    for (asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next)
        asz_mx_sheet_leave_device(self, sheet);
}

/* All or nothing. */
static asz_status allocate_planes(asz_mx_engine *self, int planes) {
    asz_status status = ASZ_OK;
    for (asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next) {
        if (sheet->on_device[0].data != NULL)
            continue;
        const int64_t bytes = asz_mx_sheet_bytes(sheet, planes);
        sheet->layout = asz_mx_sheet_layout(sheet, planes);
        for (int copy = 0; copy < sheet->copies && bytes > 0 && status == ASZ_OK; copy++)
            status = self->device->allocate(self->device, bytes, &sheet->on_device[copy]);
    }
    if (status != ASZ_OK)
        leave_device(self);
    return status;
}

static asz_status move_in(asz_mx_engine *self) {
    for (asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next) {
        if (sheet->home[0].memory.data != NULL && sheet->own_planes > 0) {
            const int first = asz_mx_own_part(self, sheet->spec.box).first[2];
            const asz_mx_view there =
                asz_mx_window_view(sheet, (asz_mx_whereabouts){&self->own, 0}, 0, ASZ_MX_PRESENT);
            ASZ_TRY(self->device->copy(self->device, ASZ_UPLOAD,
                                       (asz_copy){asz_mx_plane_address(sheet, there, first),
                                                  asz_mx_home_address(self, sheet, ASZ_MX_PRESENT, first),
                                                  sheet->own_planes * there.plane * sheet->bytes, 1}));
        }
        asz_mx_sheet_leave_host(self, sheet);
    }
    return ASZ_OK;
}

/* A device may give less than it says is free, so a slab that fails is followed by a thinner one. */
static asz_status allocate_slab(asz_mx_engine *self, int64_t room) {
    if (!slab_fits(self, thinnest_slab(self), room))
        return refuse(self, room);
    for (int planes = thickest_slab(self, room - room / SMALL_PART);;) {
        const asz_status status = allocate_planes(self, planes);
        self->slab_planes = planes;
        if (status != ASZ_NO_MEMORY || planes == thinnest_slab(self))
            return status;
        planes = (int)asz_max(planes - planes / 4 - 1, thinnest_slab(self));
    }
}

static asz_status place_in_slabs(asz_mx_engine *self, int64_t room) {
    ASZ_TRY(allocate_slab(self, room));
    self->trip_steps = best_trip_steps(self);
    for (asz_mx_sheet *sheet = self->field; sheet != NULL; sheet = sheet->next) {
        ASZ_TRY(asz_mx_sheet_make_home(self, sheet));
        for (int copy = 0; copy < sheet->kept; copy++)
            ASZ_TRY(asz_mx_host_array_open(self, aside_bytes(self, sheet, self->trip_steps),
                                           &sheet->aside[copy]));
    }
    return ASZ_OK;
}

/* Ranks swap their planes in one of the two ways, so if one needs slabs all take them. */
static asz_status place_sheets(asz_mx_engine *self) {
    const int64_t room = asz_budget_left(self->device->budget);
    bool in_slabs = device_bytes(self, ASZ_MX_OWN_PLANES) > room;
    if (self->holders > 1)
        ASZ_TRY(asz_mx_adjoin_field(self, !in_slabs && self->device->gpu == NULL));
    if (!in_slabs) {
        const asz_status status = allocate_planes(self, ASZ_MX_OWN_PLANES);
        in_slabs = status == ASZ_NO_MEMORY && slab_fits(self, thinnest_slab(self), room);
        if (!in_slabs)
            ASZ_TRY(status);
    }
    ASZ_TRY(asz_ranks_any(self->ranks, &in_slabs));
    if (!in_slabs)
        return move_in(self);
    leave_device(self);
    return place_in_slabs(self, room);
}

/* A record is never empty, since fetching it is what waits for the device. */
static asz_status allocate_records(asz_mx_engine *self) {
    self->record_values = asz_max(self->record_values, 1);
    const int64_t row = asz_size_mul(self->record_values, sizeof(double));
    const int64_t room = asz_min(MOST_RECORD_BYTES, asz_budget_left(self->device->budget) / SMALL_PART);
    self->record_rows = asz_clamp(room / row, 2, MOST_RECORD_ROWS);
    const int64_t bytes = asz_size_mul(row, self->record_rows);
    ASZ_TRY(self->device->allocate(self->device, bytes, &self->records));
    return asz_mx_host_array_open(self, bytes, &self->records_on_host);
}

asz_status asz_mx_engine_start(asz_mx_engine *engine) {
    ASZ_TRY(allocate_records(engine));
    ASZ_TRY(place_sheets(engine));
    engine->started = true;
    asz_budget *host = engine->host->budget;
    host->limit = host->limit - asz_budget_left(host) + asz_free_host_memory("") / 10 * 9;
    return ASZ_OK;
}
