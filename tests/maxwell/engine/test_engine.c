/* The engine under budgets, threads, restarts and interrupts. The argument `cpu` needs no GPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "maxwell/job/solver.h"
#include "scenes.h"
#include "support/gpu.h"
#include "support/random.h"

enum { MOST_STEPS = 12, MOST_VALUES = ASZ_MX_ENERGIES + 7 * ASZ_MX_COMPONENTS };
static asz_test_place place;

typedef struct {
    char *state;
    int64_t bytes, passed;
    int64_t next_step, slabs, device_bytes;
    double records[MOST_STEPS + 1][MOST_VALUES];
    const asz_mx_solver *solver;
} outcome;

static asz_status keep_record(void *user, int64_t step, const double *record) {
    outcome *self = user;
    const asz_mx_solver *solver = self->solver;
    assert_int_equal(step, self->next_step++);
    memcpy(self->records[step], record + solver->first_energy, ASZ_MX_ENERGIES * sizeof *record);
    memcpy(self->records[step] + ASZ_MX_ENERGIES, record + solver->first_probe,
           (size_t)solver->scene->probes.count * ASZ_MX_COMPONENTS * sizeof *record);
    return ASZ_OK;
}

static asz_status make_room(void *user, const char *name, int64_t bytes) {
    (void)name;
    outcome *self = user;
    assert_int_equal(self->passed, self->bytes);
    self->state = realloc(self->state, (size_t)(self->bytes += bytes));
    return ASZ_OK;
}

static asz_status save_piece(void *user, void *data, int64_t bytes) {
    outcome *self = user;
    memcpy(self->state + self->passed, data, (size_t)bytes);
    self->passed += bytes;
    return ASZ_OK;
}

static asz_status ignore_name(void *user, const char *name, int64_t bytes) {
    (void)user, (void)name, (void)bytes;
    return ASZ_OK;
}

static asz_status load_piece(void *user, void *data, int64_t bytes) {
    outcome *self = user;
    memcpy(data, self->state + self->passed, (size_t)bytes);
    self->passed += bytes;
    return ASZ_OK;
}

static asz_context *open_context(int threads, int64_t memory) {
    const asz_context_options options = {ASZ_DEVICE_CPU, .threads = threads, .memory = memory, .check = true};
    asz_context *context = NULL;
    if (!place.on_cpu)
        return asz_test_open_gpu(&options);
    asz_assert_ok(asz_context_open(&options, &context));
    return context;
}

static void write_noise(const asz_mx_solver *solver) {
    const int64_t count = ASZ_MX_COMPONENTS * asz_mx_volume(solver->scene->whole);
    double *values = malloc((size_t)asz_max(count, 1) * sizeof *values);
    uint64_t random = 5;
    for (int64_t i = 0; i < count; i++)
        values[i] = random_fraction(&random) - 0.5;
    asz_assert_ok(asz_mx_sheet_write(solver->engine, asz_mx_engine_field(solver->engine),
                                     solver->scene->whole, values));
    free(values);
}

static asz_status open_solver(asz_context *context, const asz_mx_scene *scene, asz_mx_solver *solver) {
    ASZ_TRY(asz_mx_solver_plan(context, scene, (asz_mx_swap){0}, solver));
    return asz_mx_solver_assemble(solver, solver->plan.steps, NULL);
}

/* Goes on from the outcome's state, if it has one. */
static asz_status advance(const asz_mx_scene *scene, int threads, int64_t memory, int steps, outcome *self) {
    asz_context *context = open_context(threads, memory);
    asz_mx_solver solver;
    const asz_status status = open_solver(context, scene, &solver);
    if (status == ASZ_OK) {
        self->solver = &solver;
        self->slabs = asz_max(self->slabs, asz_mx_engine_slabs(solver.engine));
        self->device_bytes = asz_mx_engine_device(solver.engine)->budget->used;
        self->passed = 0;
        if (self->state != NULL)
            asz_assert_ok(asz_mx_engine_load(solver.engine, self->next_step - 1,
                                             &(asz_mx_archive){ignore_name, load_piece, self}));
        else
            write_noise(&solver);
        asz_assert_ok(asz_mx_engine_advance(solver.engine, steps, &(asz_mx_recorder){keep_record, self}));
        self->bytes = self->passed = 0;
        asz_assert_ok(asz_mx_engine_save(solver.engine, &(asz_mx_archive){make_room, save_piece, self}));
        self->solver = NULL;
    }
    asz_mx_solver_close(&solver);
    asz_context_close(context);
    return status;
}

/* Energies are summed slab by slab, and so round otherwise. */
static bool are_the_same(const outcome *a, const outcome *b) {
    bool same = a->state != NULL && b->state != NULL && a->bytes == b->bytes &&
                a->next_step == b->next_step && memcmp(a->state, b->state, (size_t)a->bytes) == 0;
    for (int step = 0; step < a->next_step; step++)
        for (int i = 0; i < MOST_VALUES; i++)
            same &= fabs(a->records[step][i] - b->records[step][i]) <=
                    (i < ASZ_MX_ENERGIES ? 1e-12 * a->records[step][i] : 0);
    return same;
}

/* A budget that is too small must say so, and a larger one is tried. */
static void advance_under_a_budget(const asz_mx_scene *scene, uint64_t *random, int64_t whole, int steps,
                                   outcome *self) {
    int64_t memory = whole * random_between(random, 20, 100) / 100;
    const int threads = (int)random_between(random, 1, 3);
    for (asz_status status; (status = advance(scene, threads, memory, steps, self)) != ASZ_OK;
         memory += whole / 8) {
        asz_assert_fails(status, ASZ_NO_MEMORY, "budget");
        assert_true(memory < 2 * whole);
    }
    assert_true(self->device_bytes <= memory);
}

static bool try_scene(uint64_t seed) {
    uint64_t random = seed;
    char *text = random_scene(&random, !place.on_cpu && !place.full);
    asz_mx_scene scene;
    asz_assert_ok(asz_mx_scene_open(&(asz_inp_source){"inp", text}, &scene));
    const int steps = (int)random_between(&random, 3, place.on_cpu || place.full ? MOST_STEPS : 4);
    const int early = (int)random_between(&random, 0, steps);
    outcome whole = {0}, broken = {0};
    asz_assert_ok(advance(&scene, 1, 0, steps, &whole));
    advance_under_a_budget(&scene, &random, whole.device_bytes, early, &broken);
    advance_under_a_budget(&scene, &random, whole.device_bytes, steps - early, &broken);
    if (!are_the_same(&whole, &broken))
        fail_msg("seed %llu, %d of %d steps, %d slabs:\n%s", (unsigned long long)seed, early, steps,
                 (int)broken.slabs, text);
    assert_true(whole.slabs == 1 && whole.records[steps][0] > 0 &&
                whole.records[steps][0] != whole.records[0][0]);
    free(whole.state);
    free(broken.state);
    asz_mx_scene_close(&scene);
    free(text);
    return broken.slabs > 1;
}

static void slabs_threads_and_restarts_change_no_bit(void **state) {
    (void)state;
    const uint64_t first = asz_test_setting("ANYSIZE_TEST_SEED", 1);
    const uint64_t cases = asz_test_setting("ANYSIZE_TEST_CASES", place.on_cpu || place.full ? 40 : 3);
    uint64_t in_slabs = 0;
    for (uint64_t seed = first; seed < first + cases; seed++)
        in_slabs += try_scene(seed);
    assert_true(in_slabs >= cases / 2);
}

static void open_rod(const char *sizes, asz_mx_scene *scene) {
    static const char rod[] = "%Systems\n'Maxwell' | maxwell\n%\nSpacing = 1\nDerivativesOrder = 1\n"
                              "%Lsize\nwidth | width | length\n%\nTDPropagationTime = 1\n"
                              "MaxwellTDOutput = maxwell_energy + maxwell_total_e_field\n";
    char text[512];
    (void)snprintf(text, sizeof text, "%s\n%s", sizes, rod);
    asz_assert_ok(asz_mx_scene_open(&(asz_inp_source){"inp", text}, scene));
}

static void a_grid_without_room_is_refused_with_its_needs(void **state) {
    (void)state;
    asz_mx_scene scene;
    outcome none = {0};
    open_rod("width = 4500\nlength = 4500", &scene);
    asz_assert_fails(advance(&scene, 1, 0, 1, &none), ASZ_NO_MEMORY,
                     "9001 x 9001 x 9001 points needs 63.8 TiB");
    asz_mx_scene_close(&scene);
    open_rod("width = 20\nlength = 30", &scene);
    asz_assert_fails(advance(&scene, 1, ASZ_MIB, 1, &none), ASZ_NO_MEMORY,
                     "in slabs of z planes it needs 2.1 MiB");
    asz_mx_scene_close(&scene);
}

static void a_device_that_gives_less_than_it_has_gets_slabs(void **state) {
    (void)state;
    if (place.on_cpu)
        skip();
    asz_test_need_simulation();
    asz_mx_scene scene;
    open_rod("width = 2\nlength = 30", &scene);
    outcome whole = {0}, sliced = {0};
    asz_assert_ok(advance(&scene, 1, 0, 2, &whole));
    asz_test_set_knob("SIMGPU_ALLOCATABLE", whole.device_bytes * 3 / 4);
    asz_assert_ok(advance(&scene, 1, 0, 2, &sliced));
    assert_true(sliced.slabs > 1 && are_the_same(&whole, &sliced));
    free(whole.state);
    free(sliced.state);
    asz_mx_scene_close(&scene);
}

static asz_status interrupt_at_step_1(void *user, int64_t step, const double *record) {
    if (step == 1)
        asz_context_interrupt(((outcome *)user)->solver->context);
    return keep_record(user, step, record);
}

static void an_interrupt_leaves_a_whole_step(void **state) {
    (void)state;
    asz_mx_scene scene;
    open_rod("width = 2\nlength = 30", &scene);
    asz_context *context = open_context(2, 0);
    asz_mx_solver solver;
    outcome whole = {0}, broken = {.solver = &solver};
    asz_assert_ok(open_solver(context, &scene, &solver));
    write_noise(&solver);
    assert_int_equal(
        asz_mx_engine_advance(solver.engine, 3, &(asz_mx_recorder){interrupt_at_step_1, &broken}),
        ASZ_INTERRUPTED);
    assert_int_equal(asz_mx_engine_step(solver.engine), 1);
    asz_assert_ok(asz_mx_engine_save(solver.engine, &(asz_mx_archive){make_room, save_piece, &broken}));
    asz_mx_solver_close(&solver);
    asz_context_close(context);
    asz_assert_ok(advance(&scene, 1, 0, 2, &broken));
    asz_assert_ok(advance(&scene, 1, 0, 3, &whole));
    assert_true(are_the_same(&whole, &broken));
    free(whole.state);
    free(broken.state);
    asz_mx_scene_close(&scene);
}

static void leapfrog_starts_afresh_from_a_new_field(void **state) {
    (void)state;
    asz_mx_scene scene;
    open_rod("width = 2\nlength = 3\nTDSystemPropagator = prop_leapfrog", &scene);
    asz_context *context = open_context(1, 0);
    asz_mx_solver solver;
    outcome both = {.solver = &solver};
    asz_assert_ok(open_solver(context, &scene, &solver));
    for (int i = 0; i < 2; i++) {
        write_noise(&solver);
        asz_assert_ok(asz_mx_engine_advance(solver.engine, 3, &(asz_mx_recorder){keep_record, &both}));
    }
    assert_memory_equal(both.records[1], both.records[4], 3 * sizeof both.records[0]);
    asz_mx_solver_close(&solver);
    asz_context_close(context);
    asz_mx_scene_close(&scene);
}

int main(int count, char **arguments) {
    place = asz_test_read_place(count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slabs_threads_and_restarts_change_no_bit),
        cmocka_unit_test(a_grid_without_room_is_refused_with_its_needs),
        cmocka_unit_test_teardown(a_device_that_gives_less_than_it_has_gets_slabs, asz_test_reset_knobs),
        cmocka_unit_test(an_interrupt_leaves_a_whole_step),
        cmocka_unit_test(leapfrog_starts_afresh_from_a_new_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
