#include "maxwell/job/fingerprint.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "maxwell/job/checksum.h"

typedef struct {
    const asz_mx_plan *plan;
    const asz_mx_scene *scene;
    uint64_t sum;
    int64_t bytes;
    asz_failure failure;
} digest;

static void add_bytes(digest *self, const void *data, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++)
        self->sum +=
            asz_mx_checksum(&(uint32_t){((const uint8_t *)data)[i]}, ASZ_MX_WORD_BYTES, ++self->bytes);
}

static void add_numbers(digest *self, const double *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        add_bytes(self, &(double){numbers[i] == 0 ? 0 : numbers[i]}, sizeof(double));
}

#define ADD(self, ...) add_numbers(self, (double[]){__VA_ARGS__}, ASZ_COUNT_OF(((double[]){__VA_ARGS__})))

static void add_formula(digest *self, const asz_formula *formula) {
    const int count = formula != NULL ? asz_formula_part_count(formula) : 0;
    ADD(self, count);
    for (int i = 0; i < count; i++) {
        const asz_formula_part part = asz_formula_part_at(formula, i);
        add_bytes(self, part.word, (int64_t)strlen(part.word) + 1);
        ADD(self, part.arguments[0], part.arguments[1], part.number[0], part.number[1]);
    }
}

/* By the words of its lines, so that it may move, or get other blanks and line ends. */
static void add_file(digest *self, const char *path) {
    FILE *file = fopen(path, "re");
    unsigned char gap = '\n';
    for (int c; file != NULL && (c = getc_unlocked(file)) != EOF;) {
        if (isspace(c)) {
            gap = gap == '\n' || c == '\n' || c == '\r' ? '\n' : ' ';
            continue;
        }
        if (gap != 0)
            add_bytes(self, &gap, 1);
        add_bytes(self, &(unsigned char){(unsigned char)c}, 1);
        gap = 0;
    }
    if (file == NULL || ferror(file))
        asz_failure_keep(&self->failure, ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", path));
    if (file != NULL)
        (void)fclose(file);
}

static void add_function(digest *self, const asz_mx_time_function *function) {
    ADD(self, function != NULL);
    if (function == NULL)
        return;
    ADD(self, function->envelope, function->amplitude, function->width, function->centre, function->ramp);
    add_formula(self, function->formula);
    add_numbers(self, function->times, function->count);
    add_numbers(self, function->values, function->count);
}

static void add_grid(digest *self) {
    for (const asz_mx_axis *axis = self->scene->axes; axis < self->scene->axes + 3; axis++)
        ADD(self, axis->points, axis->first, axis->spacing);
    const asz_mx_swap swap = self->plan->scene->swap;
    if (asz_mx_swaps(swap))
        ADD(self, swap.one, swap.other);
}

static void add_stencil(digest *self) {
    ADD(self, self->scene->half_width);
}

static void add_propagator(digest *self) {
    const asz_mx_scene *scene = self->scene;
    ADD(self, scene->leapfrog ? 0 : scene->exponential_order, scene->constant_current_steps);
}

static void add_precision(digest *self) {
    ADD(self, self->scene->single);
}

static void add_boundaries(digest *self) {
    for (int axis = 0; axis < 3; axis++)
        ADD(self, self->scene->axes[axis].boundary);
}

static void add_absorbers(digest *self) {
    const asz_mx_scene *scene = self->scene;
    for (const asz_mx_axis *axis = scene->axes; axis < scene->axes + 3; axis++) {
        ADD(self, axis->absorber, axis->inner_bound, axis->outer_bound);
        if (axis->absorber == ASZ_MX_CPML)
            ADD(self, scene->pml_power, scene->pml_reflection, scene->pml_loss);
    }
}

static void add_media(digest *self) {
    for (int i = 0; i < self->scene->medium_count; i++) {
        const asz_mx_medium *medium = &self->scene->media[i];
        ADD(self, medium->shape.kind, medium->shape.axis, medium->smooth_edge, medium->permittivity,
            medium->permeability, medium->electric_conductivity, medium->magnetic_conductivity);
        add_numbers(self, medium->shape.centre, 3);
        add_numbers(self, medium->shape.half_sizes, 3);
        if (medium->shape.kind == ASZ_MX_POLYHEDRON)
            add_file(self, medium->shape.path);
    }
}

static void add_poles(digest *self) {
    for (int i = 0; i < self->scene->medium_count; i++) {
        const asz_mx_medium *medium = &self->scene->media[i];
        for (const asz_mx_pole *pole = medium->poles; pole < medium->poles + medium->pole_count; pole++)
            ADD(self, i, pole->plasma, pole->strength, pole->damping, pole->resonance);
    }
}

static void add_time_step(digest *self) {
    ADD(self, self->plan->time_step);
}

static void add_waves(digest *self) {
    const asz_mx_scene *scene = self->scene;
    for (int i = 0; i < scene->wave_count; i++) {
        const asz_mx_wave *wave = &scene->waves[i];
        for (int axis = 0; axis < 3; axis++)
            ADD(self, wave->amplitude[axis][0], wave->amplitude[axis][1], wave->wave_vector[axis],
                wave->origin[axis], scene->enters[axis][0], scene->enters[axis][1]);
        ADD(self, wave->envelope, wave->width, wave->steepness, scene->waves_drive_poles);
        add_formula(self, wave->formula);
    }
}

static void add_currents(digest *self) {
    for (int i = 0; i < self->scene->current_count; i++) {
        const asz_mx_current *current = &self->scene->currents[i];
        for (int axis = 0; axis < 3; axis++)
            add_formula(self, current->density[axis]);
        ADD(self, current->frequency);
        add_function(self, current->envelope);
        add_function(self, current->phase);
    }
}

static void add_uniform_fields(digest *self) {
    for (int i = 0; i < self->scene->uniform_field_count; i++) {
        add_numbers(self, self->scene->uniform_fields[i].electric, 3);
        add_numbers(self, self->scene->uniform_fields[i].magnetic, 3);
        add_function(self, self->scene->uniform_fields[i].function);
    }
}

/* A field's file may be as large as the grid, so it is not read for this. */
static void add_initial_fields(digest *self) {
    for (int i = 0; i < self->scene->initial_field_count; i++) {
        const asz_mx_initial_field *field = &self->scene->initial_fields[i];
        ADD(self, field->kind, field->component);
        add_formula(self, field->formula);
        for (int axis = 0; axis < 3; axis++) {
            add_formula(self, field->wave_vector[axis]);
            add_formula(self, field->electric[axis]);
        }
    }
}

static void add_monitors(digest *self) {
    for (int i = 0; i < self->scene->monitor_count; i++) {
        const asz_mx_monitor *monitor = &self->scene->monitors[i];
        ADD(self, monitor->kind, monitor->normal, monitor->scattered, monitor->first_frequency,
            monitor->last_frequency, monitor->frequencies);
        for (int axis = 0; axis < 3; axis++)
            ADD(self, monitor->box.first[axis], monitor->box.end[axis]);
        add_bytes(self, monitor->name, (int64_t)strlen(monitor->name));
    }
}

/* A cause comes before what follows from it, such as a time step that was left open. */
static const struct {
    void (*add)(digest *self);
    const char *name;
} aspects[ASZ_MX_ASPECTS] = {
    {add_boundaries, "other %MaxwellBoundaryConditions"},
    {add_grid, "another grid (Lsize or Spacing)"},
    {add_stencil, "another DerivativesOrder"},
    {add_propagator, "another propagator (TDSystemPropagator, TDExpOrder or MaxwellTDETRSApprox)"},
    {add_precision, "another precision"},
    {add_absorbers, "other absorbers"},
    {add_media, "other media"},
    {add_poles, "other poles"},
    {add_time_step, "another TDTimeStep"},
    {add_waves, "other incident waves"},
    {add_currents, "other external currents"},
    {add_uniform_fields, "other constant fields"},
    {add_initial_fields, "other initial fields"},
    {add_monitors, "other monitors"},
};

asz_status asz_mx_fingerprint_take(const asz_mx_scene *scene, const asz_mx_plan *plan,
                                   asz_mx_fingerprint *fingerprint) {
    digest self = {plan, scene};
    for (int i = 0; i < ASZ_MX_ASPECTS; i++) {
        self.sum = 0;
        self.bytes = 0;
        aspects[i].add(&self);
        fingerprint->digests[i] = self.sum;
    }
    return asz_failure_raise(&self.failure);
}

const char *asz_mx_fingerprint_difference(const asz_mx_fingerprint *a, const asz_mx_fingerprint *b) {
    for (int i = 0; i < ASZ_MX_ASPECTS; i++)
        if (a->digests[i] != b->digests[i])
            return aspects[i].name;
    return NULL;
}
