/* A stage and the energy on random grids, against plain loops. The argument `cpu` needs no GPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "maxwell/device/device.h"
#include "support/gpu.h"
#include "support/random.h"

enum { MOST_ARRAYS = 32, KINDS = 4 };
static asz_test_place place;

/* Each array on the device has a twin on the host, in double precision unless it holds kinds. */
typedef struct {
    asz_mx_device *device;
    uint64_t random;
    asz_memory memories[MOST_ARRAYS];
    void *twins[MOST_ARRAYS];
    int count;
} trial;

static int below(trial *self, int end) {
    return (int)random_between(&self->random, 0, end - 1);
}

static double noise(trial *self) {
    return (below(self, 2001) - 1000) / 1024.0;
}

static void *twin_of(const trial *self, const void *data) {
    int i = 0;
    while (self->memories[i].data != data)
        i++;
    return self->twins[i];
}

#define TWIN(view, c, x, y, z) ((double *)twin_of(self, (view).data))[ASZ_MX_OFFSET(view, c, x, y, z)]

static void *upload(trial *self, void *twin, const void *values, int64_t bytes) {
    asz_memory *memory = &self->memories[self->count];
    self->twins[self->count++] = twin;
    asz_assert_ok(self->device->allocate(self->device, bytes, memory));
    asz_assert_ok(self->device->copy(self->device, ASZ_UPLOAD, (asz_copy){memory->data, values, bytes, 1}));
    return memory->data;
}

static void *random_numbers(trial *self, int64_t count) {
    double *twin = malloc((size_t)count * sizeof *twin);
    float *rounded = malloc((size_t)count * sizeof *rounded);
    for (int64_t i = 0; i < count; i++)
        rounded[i] = (float)(twin[i] = noise(self));
    const int each = self->device->number_bytes;
    void *data = upload(self, twin, each == sizeof(float) ? (void *)rounded : twin, count * each);
    free(rounded);
    return data;
}

static asz_mx_view random_view(trial *self, asz_mx_box box, int components, const int *margins) {
    asz_mx_view view = asz_mx_lay_out(box, components, self->device->number_bytes, margins);
    view.data = view.count > 0 ? random_numbers(self, view.count) : NULL;
    return view;
}

static asz_mx_box random_box_in(trial *self, asz_mx_box box) {
    for (int axis = 0; axis < 3; axis++) {
        box.first[axis] += below(self, asz_mx_side(box, axis) / 2 + 1);
        box.end[axis] -= below(self, box.end[axis] - box.first[axis]);
    }
    return box;
}

static asz_mx_layers random_layers(trial *self, asz_mx_box grid, int axis) {
    const int unit = ASZ_MX_ROW_ALIGNMENT / self->device->number_bytes, grain = axis == 0 ? unit : 1;
    const int points = grid.end[axis];
    asz_mx_layers layers = {.low_end =
                                (int)asz_min(points, asz_round_up(below(self, points / 2 + 1), grain))};
    layers.high_first =
        (int)asz_max(layers.low_end, (points - below(self, points / 2 + 1)) / grain * (int64_t)grain);
    layers.pitch = (int)asz_round_up(points, unit);
    layers.profiles.count = ASZ_MX_PROFILES * (int64_t)layers.pitch;
    layers.profiles.data = random_numbers(self, layers.profiles.count);
    asz_mx_box boxes[2] = {grid, grid};
    boxes[0].end[axis] = layers.low_end;
    boxes[1].first[axis] = layers.high_first;
    for (int side = 0; side < 2; side++) {
        layers.memory[side] = random_view(self, boxes[side], ASZ_MX_MEMORIES, NULL);
        layers.next_memory[side] = random_view(self, boxes[side], ASZ_MX_MEMORIES, NULL);
    }
    return layers;
}

static asz_mx_matter random_matter(trial *self, asz_mx_box grid) {
    asz_mx_matter matter = {random_box_in(self, grid), .matters = {true, below(self, 2)}};
    matter.kinds = asz_mx_lay_out(matter.box, 1, sizeof(uint32_t), NULL);
    uint32_t *kinds = calloc((size_t)matter.kinds.count, sizeof *kinds);
    for (int z = matter.box.first[2]; z < matter.box.end[2]; z++)
        for (int y = matter.box.first[1]; y < matter.box.end[1]; y++)
            for (int x = matter.box.first[0]; x < matter.box.end[0]; x++)
                kinds[ASZ_MX_OFFSET(matter.kinds, 0, x, y, z)] = y % 2 == 0 ? 1 : below(self, KINDS);
    matter.kinds.data = upload(self, kinds, kinds, matter.kinds.count * (int64_t)sizeof *kinds);

    enum { NUMBERS = KINDS * ASZ_MX_ENTRY };
    double *palette = malloc(NUMBERS * sizeof *palette);
    float rounded[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        rounded[i] = (float)(palette[i] = i >= ASZ_MX_ENTRY ? noise(self) : i % ASZ_MX_TENSOR < 3);
    const int64_t each = self->device->number_bytes;
    matter.palette = (asz_mx_list){
        upload(self, palette, each == sizeof(float) ? (void *)rounded : palette, NUMBERS * each), NUMBERS};
    return matter;
}

static double through_matter(const trial *self, const asz_mx_matter *matter, int what, int half,
                             const int at[3], const double vector[3], int component) {
    static const int places[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};
    if (!matter->matters[half] || !asz_mx_holds(&matter->box, at[0], at[1], at[2]))
        return vector[component];
    const uint32_t kind =
        ((uint32_t *)twin_of(self, matter->kinds.data))[ASZ_MX_OFFSET(matter->kinds, 0, at[0], at[1], at[2])];
    const double *tensor =
        (double *)twin_of(self, matter->palette.data) + asz_mx_tensor_place(kind, what, half);
    const int *row = places[component];
    return tensor[row[0]] * vector[0] + tensor[row[1]] * vector[1] + tensor[row[2]] * vector[2];
}

static double derivative(trial *self, const asz_mx_stage_work *work, int axis, int component,
                         const int at[3]) {
    const int x = at[0], y = at[1], z = at[2];
    double sum = 0;
    for (int m = -work->half_width; m <= work->half_width && !work->flat[axis]; m++)
        if (m != 0)
            sum += (m < 0 ? -1 : 1) * work->weights[axis][abs(m) - 1] *
                   TWIN(work->in, component, x + m * (axis == 0), y + m * (axis == 1), z + m * (axis == 2));
    const asz_mx_layers *layers = &work->layers[axis];
    if (!work->stretches || (at[axis] >= layers->low_end && at[axis] < layers->high_first))
        return sum;
    const int side = at[axis] >= layers->low_end, own = component / 3 * 2 + (component % 3 != (axis + 1) % 3);
    const double *profile = (double *)twin_of(self, layers->profiles.data) + at[axis];
    const double memory = TWIN(layers->memory[side], own, x, y, z);
    if (work->remembers)
        TWIN(layers->next_memory[side], own, x, y, z) =
            profile[layers->pitch] * memory + profile[2 * (int64_t)layers->pitch] * sum;
    return profile[0] * sum + memory;
}

static void advance_twins(trial *self, const asz_mx_stage_work *work, const int at[3]) {
    for (int half = 0; half < 2; half++) {
        const int fx = 3 - 3 * half, fy = fx + 1, fz = fx + 2;
        const double curl[3] = {derivative(self, work, 1, fz, at) - derivative(self, work, 2, fy, at),
                                derivative(self, work, 2, fx, at) - derivative(self, work, 0, fz, at),
                                derivative(self, work, 0, fy, at) - derivative(self, work, 1, fx, at)};
        for (int c = 0; c < 3; c++)
            TWIN(work->out, 3 * half + c, at[0], at[1], at[2]) =
                TWIN(work->base, 3 * half + c, at[0], at[1], at[2]) +
                (1 - 2 * half) * work->factor *
                    through_matter(self, &work->matter, ASZ_MX_RESPONSES, half, at, curl, c);
    }
}

static void add_twins_energy(const trial *self, const asz_mx_energy_work *work, const int at[3],
                             double sums[3]) {
    double share = 1;
    for (int axis = 0; axis < 3; axis++)
        share /= work->mirrored[axis] && (at[axis] == 0 || at[axis] == work->points[axis] - 1) ? 2 : 1;
    for (int half = 0; half < 2; half++) {
        double field[3];
        for (int c = 0; c < 3; c++)
            field[c] = TWIN(work->field, 3 * half + c, at[0], at[1], at[2]);
        for (int c = 0; c < 3; c++)
            sums[asz_mx_holds(&work->inner, at[0], at[1], at[2]) ? half : 2] +=
                share * field[c] * through_matter(self, &work->matter, ASZ_MX_CONSTANTS, half, at, field, c);
    }
}

static double tolerance(const trial *self) {
    return self->device->number_bytes == sizeof(float) ? 2e-5 : 1e-13;
}

/* The whole array, or only the points of a box. */
static void assert_like_twin(const trial *self, asz_mx_view view, int rows_end) {
    const int64_t each = self->device->number_bytes;
    if (view.count == 0)
        return;
    void *found = malloc((size_t)(view.count * each));
    asz_assert_ok(
        self->device->copy(self->device, ASZ_DOWNLOAD, (asz_copy){found, view.data, view.count * each, 1}));
    const double *twin = twin_of(self, view.data);
    for (int64_t i = 0; i < view.count; i++) {
        const double value = each == sizeof(float) ? ((float *)found)[i] : ((double *)found)[i];
        if (i % view.row < rows_end && !(fabs(value - twin[i]) < tolerance(self)))
            fail_msg("element %lld is %g, not %g", (long long)i, value, twin[i]);
    }
    free(found);
}

static asz_mx_stage_work random_stage(trial *self, int number, asz_mx_box *grid) {
    asz_mx_stage_work work = {.half_width = 1 + number % ASZ_MX_MOST_HALF_WIDTH,
                              .factor = noise(self),
                              .stretches = number % 4 != 3,
                              .remembers = number % 4 != 2};
    int margins[3];
    for (int axis = 0; axis < 3; axis++) {
        work.flat[axis] = below(self, 8) == 0;
        grid->end[axis] = work.flat[axis] ? 1 : 2 + below(self, axis == 0 ? 70 : 20);
        margins[axis] = work.flat[axis] ? 0 : work.half_width;
        for (int m = 0; m < work.half_width; m++)
            work.weights[axis][m] = noise(self);
    }
    work.box = *grid;
    work.box.first[2] = below(self, grid->end[2] / 2 + 1);
    work.in = random_view(self, *grid, ASZ_MX_COMPONENTS, margins);
    work.out = random_view(self, *grid, ASZ_MX_COMPONENTS, margins);
    work.base = below(self, 2) ? work.in : work.out;
    for (int axis = 0; axis < 3 && work.stretches; axis++)
        work.layers[axis] = random_layers(self, *grid, axis);
    if (number % 5 != 4)
        work.matter = random_matter(self, *grid);
    return work;
}

static void try_once(trial *self, int number) {
    asz_mx_box grid = {0};
    const asz_mx_stage_work stage = random_stage(self, number, &grid);
    asz_mx_energy_work energy = {stage.box,
                                 random_box_in(self, grid),
                                 {grid.end[0], grid.end[1], grid.end[2]},
                                 {below(self, 2), below(self, 2), below(self, 2)},
                                 stage.in,
                                 stage.matter};
    double expected[3] = {1, 2, 3}, found[3];
    energy.record = (asz_mx_list){upload(self, NULL, expected, sizeof expected), 3};
    asz_assert_ok(self->device->stage(self->device, &stage));
    asz_assert_ok(self->device->energy(self->device, &energy));
    for (int z = stage.box.first[2]; z < grid.end[2]; z++)
        for (int y = 0; y < grid.end[1]; y++)
            for (int x = 0; x < grid.end[0]; x++) {
                advance_twins(self, &stage, (int[]){x, y, z});
                add_twins_energy(self, &energy, (int[]){x, y, z}, expected);
            }
    assert_like_twin(self, stage.out, INT32_MAX);
    for (int i = 0; i < 6 && stage.stretches; i++)
        assert_like_twin(self, stage.layers[i / 2].next_memory[i % 2],
                         grid.end[0] - (i == 1 ? stage.layers[0].high_first : 0));
    asz_assert_ok(self->device->copy(self->device, ASZ_DOWNLOAD,
                                     (asz_copy){found, energy.record.data, sizeof found, 1}));
    for (int i = 0; i < 3; i++)
        assert_true(fabs(found[i] - expected[i]) < tolerance(self) * (double)asz_mx_volume(grid));
}

static void matches_plain_loops(void **state) {
    (void)state;
    asz_context *context = asz_test_open_place(&place, 0);
    asz_budgets budgets;
    asz_assert_ok(asz_context_budgets(context, &budgets));
    const int cases = place.on_cpu ? 36 : (place.full ? 12 : 3);
    for (int single = 0; single < 2; single++) {
        trial self = {.random = asz_test_setting("ANYSIZE_TEST_SEED", 1) + single};
        asz_assert_ok(
            (place.on_cpu ? asz_mx_cpu_open : asz_mx_gpu_open)(context, &budgets, single, &self.device));
        for (int number = single * cases; number < (single + 1) * cases; number++) {
            try_once(&self, number);
            for (; self.count > 0; self.count--) {
                self.device->release(self.device, &self.memories[self.count - 1]);
                free(self.twins[self.count - 1]);
            }
        }
        self.device->close(self.device);
    }
    asz_context_close(context);
}

int main(int count, char **arguments) {
    place = asz_test_read_place(count, arguments);
    asz_test_need_isa();
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_plain_loops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
