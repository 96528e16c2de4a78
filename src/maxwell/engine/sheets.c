/* Sheets, and how their arrays are laid out on the device and on the host. */
#include <stdlib.h>
#include <string.h>

#include "maxwell/engine/state.h"

asz_status asz_mx_sheet_open(asz_mx_engine *engine, asz_mx_sheet_spec spec, asz_mx_sheet **sheet) {
    const asz_mx_plan *plan = engine->plan;
    const char *name = spec.name != NULL ? spec.name : "";
    if (asz_mx_volume(spec.box) == 0)
        spec.box = (asz_mx_box){0};
    if (engine->started || spec.box.first[2] < 0 || spec.box.end[2] > plan->scene->whole.end[2])
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the sheet '%s' comes after the start, or has planes off the grid",
                        name);
    asz_mx_sheet *self = calloc(1, sizeof *self + strlen(name) + 1);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    self->spec = spec;
    self->spec.name = memcpy(self->name, name, strlen(name) + 1);
    self->bytes = spec.element_bytes > 0 ? spec.element_bytes : engine->device->number_bytes;
    self->own_planes = asz_mx_window_count(&engine->own, spec.box);
    self->held_planes = asz_mx_window_count(&engine->held, spec.box);
    const bool evolves = spec.kind == ASZ_MX_EVOLVING;
    self->copies = evolves ? 2 : 1;
    self->kept = evolves && plan->scene->leapfrog ? 2 : spec.kind != ASZ_MX_SCRATCH;
    self->alternates = evolves && plan->stages[plan->stage_count - 1].out == ASZ_MX_OTHER;
    asz_mx_sheet **last = &engine->field;
    while (*last != NULL)
        last = &(*last)->next;
    *sheet = *last = self;
    return ASZ_OK;
}

asz_mx_view asz_mx_sheet_layout(const asz_mx_sheet *sheet, int64_t most_planes) {
    asz_mx_box box = sheet->spec.box;
    box.end[2] =
        most_planes == ASZ_MX_OWN_PLANES ? sheet->own_planes : (int)asz_min(sheet->held_planes, most_planes);
    box.first[2] = 0;
    return asz_mx_lay_out(box, sheet->spec.components, sheet->bytes, sheet->is_field ? sheet->margins : NULL);
}

int64_t asz_mx_sheet_bytes(const asz_mx_sheet *sheet, int64_t most_planes) {
    return asz_size_mul(asz_mx_sheet_layout(sheet, most_planes).count, sheet->bytes);
}

asz_mx_view asz_mx_window_view(const asz_mx_sheet *sheet, asz_mx_whereabouts where, int64_t step,
                               asz_mx_copy copy) {
    asz_mx_view view = sheet->layout;
    view.data = sheet->on_device[(copy + (sheet->alternates ? step : 0)) % sheet->copies].data;
    view.origin += asz_mx_window_shift(where.window, where.piece, sheet->spec.box) * view.plane;
    return view;
}

asz_mx_view asz_mx_sheet_view(const asz_mx_turn *turn, const asz_mx_sheet *sheet, asz_mx_copy copy) {
    return asz_mx_window_view(sheet, *(const asz_mx_whereabouts *)turn->window, turn->step, copy);
}

asz_mx_view asz_mx_field_view(const asz_mx_turn *turn, asz_mx_copy copy) {
    return asz_mx_sheet_view(turn, turn->engine->field, copy);
}

/* For the piece that has that plane. */
asz_mx_view asz_mx_home_view(const asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_copy copy,
                             int z) {
    asz_mx_view view = asz_mx_sheet_layout(sheet, ASZ_MX_HELD_PLANES);
    view.data = sheet->home[copy].memory.data;
    view.origin += (asz_mx_window_place(&engine->held, sheet->spec.box, z) - z) * view.plane;
    return view;
}

char *asz_mx_home_address(const asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_copy copy, int z) {
    return asz_mx_plane_address(sheet, asz_mx_home_view(engine, sheet, copy, z), z);
}

/* Of its first element, margins and padding included. */
char *asz_mx_plane_address(const asz_mx_sheet *sheet, asz_mx_view view, int64_t z) {
    const int *first = sheet->spec.box.first, unit = ASZ_MX_ROW_ALIGNMENT / sheet->bytes;
    const int x = first[0] / unit * unit, y = first[1] - sheet->margins[1];
    return (char *)view.data + ASZ_MX_OFFSET(view, 0, x, y, z) * sheet->bytes;
}

/* Only a large array has pages of its own, which can be pinned. */
asz_status asz_mx_host_array_open(asz_mx_engine *engine, int64_t bytes, asz_mx_host_array *array) {
    if (bytes == 0 || array->memory.data != NULL)
        return ASZ_OK;
    ASZ_TRY(engine->host->allocate(engine->host, bytes, &array->memory));
    asz_gpu *gpu = engine->device->gpu;
    array->pinned = gpu != NULL && engine->slab_planes > 0 && bytes >= ASZ_HUGE_PAGE_BYTES &&
                    asz_pin(gpu, array->memory.data, bytes);
    return ASZ_OK;
}

void asz_mx_host_array_close(asz_mx_engine *engine, asz_mx_host_array *array) {
    if (array->pinned)
        asz_unpin(engine->device->gpu, array->memory.data);
    array->pinned = false;
    asz_host_free(&array->memory);
}

asz_status asz_mx_sheet_make_home(asz_mx_engine *engine, asz_mx_sheet *sheet) {
    for (int copy = 0; copy < sheet->kept; copy++)
        ASZ_TRY(asz_mx_host_array_open(engine, asz_mx_sheet_bytes(sheet, ASZ_MX_HELD_PLANES),
                                       &sheet->home[copy]));
    return ASZ_OK;
}

void asz_mx_sheet_leave_device(asz_mx_engine *engine, asz_mx_sheet *sheet) {
    if (sheet->is_field)
        asz_mx_release_joint_field(engine);
    for (int copy = 0; copy < 2; copy++)
        engine->device->release(engine->device, &sheet->on_device[copy]);
}

void asz_mx_sheet_leave_host(asz_mx_engine *engine, asz_mx_sheet *sheet) {
    for (int copy = 0; copy < 2; copy++) {
        asz_mx_host_array_close(engine, &sheet->home[copy]);
        asz_mx_host_array_close(engine, &sheet->aside[copy]);
    }
}
