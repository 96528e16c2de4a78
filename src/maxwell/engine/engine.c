/* Opening the engine, and what parts ask of it while they are set up. */
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "maxwell/engine/state.h"

static void describe_stage(const asz_mx_plan *plan, asz_mx_stage_work *stage) {
    const asz_mx_scene *scene = plan->scene;
    stage->half_width = scene->half_width;
    for (int axis = 0; axis < 3; axis++) {
        stage->flat[axis] = asz_mx_is_flat(&scene->axes[axis]);
        for (int m = 0; m < scene->half_width; m++)
            stage->weights[axis][m] =
                plan->stencil[m] * (ASZ_MX_LIGHT * plan->time_step / scene->axes[axis].spacing);
    }
}

static asz_status open_devices(asz_mx_engine *self, asz_context *context, bool on_gpu) {
    const bool single = self->plan->scene->single;
    if (on_gpu)
        ASZ_TRY(asz_context_budgets(context, &self->budgets));
    else
        asz_context_host_budgets(context, &self->budgets);
    self->host_budgets.host.place = "host";
    self->host_budgets.host.limit = asz_free_host_memory("") / 10 * 9;
    ASZ_TRY(asz_mx_cpu_open(context, &self->host_budgets, single, &self->host));
    return (on_gpu ? asz_mx_gpu_open : asz_mx_cpu_open)(context, &self->budgets, single, &self->device);
}

static asz_status set_up(asz_mx_engine *self, asz_context *context, bool on_gpu) {
    const asz_mx_scene *scene = self->plan->scene;
    ASZ_TRY(open_devices(self, context, on_gpu));
    asz_mx_share_planes(self, asz_context_ranks(context));
    if (on_gpu && self->holders > 1)
        ASZ_TRY(asz_ferry_open(self->device->gpu, self->ranks, self->host->budget, &self->ferry));
    describe_stage(self->plan, &self->stage);
    const asz_mx_sheet_spec spec = {"field", ASZ_MX_EVOLVING, scene->whole, ASZ_MX_COMPONENTS};
    ASZ_TRY(asz_mx_sheet_open(self, spec, &self->field));
    self->field->is_field = true;
    for (int axis = 0; axis < 3; axis++)
        self->field->margins[axis] = self->stage.flat[axis] ? 0 : scene->half_width;
    ASZ_TRY(asz_mx_engine_check_room(self));
    ASZ_TRY(asz_mx_cpml_open(self));
    return asz_mx_cpml_loss_open(self);
}

asz_status asz_mx_engine_open(asz_context *context, const asz_mx_plan *plan, bool on_gpu,
                              const asz_observer *observer, asz_mx_engine **engine) {
    asz_mx_engine *self = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    self->plan = plan;
    self->observer = observer;
    self->batch_steps = 1;
    const asz_status status = set_up(self, context, on_gpu);
    if (status == ASZ_OK)
        *engine = self;
    else
        asz_mx_engine_close(self);
    return status;
}

static void free_arrays(asz_mx_engine *self) {
    for (asz_mx_sheet *sheet = self->field, *next; sheet != NULL; sheet = next) {
        next = sheet->next;
        asz_mx_sheet_leave_device(self, sheet);
        asz_mx_sheet_leave_host(self, sheet);
        free(sheet);
    }
    for (asz_mx_table *table = self->tables, *next; table != NULL; table = next) {
        next = table->next;
        self->device->release(self->device, &table->memory);
        free(table);
    }
    self->device->release(self->device, &self->records);
    asz_mx_host_array_close(self, &self->records_on_host);
    asz_pinned_free(self->device->gpu, &self->staging);
}

void asz_mx_engine_close(asz_mx_engine *engine) {
    if (engine == NULL)
        return;
    for (int i = engine->part_count - 1; i >= 0; i--)
        if (engine->parts[i]->close != NULL)
            engine->parts[i]->close(engine->parts[i]);
    free((void *)engine->parts);
    asz_ferry_close(&engine->ferry);
    if (engine->device != NULL) {
        free_arrays(engine);
        engine->device->close(engine->device);
    }
    if (engine->host != NULL)
        engine->host->close(engine->host);
    free(engine);
}

const asz_mx_plan *asz_mx_engine_plan(const asz_mx_engine *engine) {
    return engine->plan;
}

asz_mx_device *asz_mx_engine_device(const asz_mx_engine *engine) {
    return engine->device;
}

const asz_observer *asz_mx_engine_observer(const asz_mx_engine *engine) {
    return engine->observer;
}

asz_budget *asz_mx_engine_host(asz_mx_engine *engine) {
    return engine->host->budget;
}

asz_mx_sheet *asz_mx_engine_field(const asz_mx_engine *engine) {
    return engine->field;
}

int64_t asz_mx_engine_step(const asz_mx_engine *engine) {
    return engine->step;
}

asz_status asz_mx_engine_add(asz_mx_engine *engine, asz_mx_part *part) {
    asz_mx_part **parts = (asz_mx_part **)realloc((void *)engine->parts,
                                                  ((size_t)engine->part_count + 1) * sizeof(asz_mx_part *));
    if (parts == NULL) {
        if (part->close != NULL)
            part->close(part);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    }
    parts[engine->part_count++] = part;
    engine->parts = parts;
    return ASZ_OK;
}

static void free_part(asz_mx_part *part) {
    free(part);
}

asz_status asz_mx_engine_add_copy(asz_mx_engine *engine, const asz_mx_part *part, size_t bytes) {
    asz_mx_part *copy = malloc(bytes);
    if (copy == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    memcpy(copy, part, bytes);
    copy->close = free_part;
    return asz_mx_engine_add(engine, copy);
}

asz_status asz_mx_engine_keep(asz_mx_engine *engine, const void *data, int64_t count, size_t each,
                              asz_mx_list *list) {
    *list = (asz_mx_list){0};
    if (count == 0)
        return ASZ_OK;
    asz_mx_table *table = calloc(1, sizeof *table);
    if (table == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    table->next = engine->tables;
    engine->tables = table;
    asz_mx_device *device = engine->device;
    const int64_t bytes = asz_size_mul(count, (int64_t)each);
    ASZ_TRY(device->allocate(device, bytes, &table->memory));
    *list = (asz_mx_list){table->memory.data, count};
    return data != NULL ? device->copy(device, ASZ_UPLOAD, (asz_copy){list->data, data, bytes, 1}) : ASZ_OK;
}

asz_status asz_mx_engine_keep_numbers(asz_mx_engine *engine, const double *numbers, int64_t count,
                                      asz_mx_list *list) {
    if (engine->device->number_bytes == sizeof(double) || count == 0 || numbers == NULL)
        return asz_mx_engine_keep(engine, numbers, count, (size_t)engine->device->number_bytes, list);
    asz_memory rounded;
    ASZ_TRY(asz_host_alloc(engine->host->budget, asz_size_mul(count, sizeof(float)), &rounded));
    for (int64_t i = 0; i < count; i++)
        ((float *)rounded.data)[i] = (float)numbers[i];
    const asz_status status = asz_mx_engine_keep(engine, rounded.data, count, sizeof(float), list);
    asz_host_free(&rounded);
    return status;
}

void asz_mx_engine_set_matter(asz_mx_engine *engine, asz_mx_matter matter, const asz_mx_sheet *kinds) {
    engine->stage.matter = matter;
    engine->kinds = kinds;
}

int64_t asz_mx_engine_reserve(asz_mx_engine *engine, int64_t values) {
    const int64_t first = engine->record_values;
    engine->record_values = asz_size_add(first, values);
    return first;
}
