/* The GPU's driver at every placement, on a device that has less than it says, and when its calls fail. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "image/gpu/state.h"
#include "image/state.h"
#include "image/trial.h"
#include "support/gpu.h"

enum {
    KEPT_LISTS = 1 << 0,
    MOVING_LISTS = 1 << 1,
    KEPT_ATERMS = 1 << 2,
    MOVING_ATERMS = 1 << 3,
    DEVICE_GRID = 1 << 4,
    HOST_GRID = 1 << 5,
    TWO_LAYERS = 1 << 6,
    ONE_LAYER = 1 << 7,
    RING_WITH_SPARE = 1 << 8,
    TIGHT_RING = 1 << 9,
    WHOLE_HALF = 1 << 10,
    HALF_IN_WINDOWS = 1 << 11,
    HOST_HALF = 1 << 12,
    WHOLE_IMAGE = 1 << 13,
    IMAGE_IN_ROWS = 1 << 14,
    SHARED_HALF = 1 << 15,
    SHARED_HOST_HALF = 1 << 16,
    EVERY_PLACEMENT = (1 << 17) - 1,
    HOST_IMAGE = WHOLE_IMAGE | IMAGE_IN_ROWS
};

typedef struct {
    asz_context *context;
    tracks made;
    image_case what;
    image_trial trial;
    asz_gpu_imager *driver;
} fixture;

/* Some baselines are longer than the grid, so that subgrids wrap round it. */
static void draw(fixture *self, int stations, int channels) {
    station_layout layout;
    tracks_close(&self->made);
    layout_make_up(3, stations, 60000, -0.5, &layout);
    tracks_observe(&layout,
                   &(tracks_schedule){{.steps = 4, .channels = channels, .slots = 4}, -0.3, 6000, 150e6, 2e4},
                   &self->made);
    self->what = (image_case){tracks_with_stations(&self->made), .weights = EACH_SAMPLE, .factor = 0.5,
                              .most_terms = 5000, .wish = {ASZ_SINGLES, .nodes = 16, .slabs_per_layer = 1}};
    asz_imager_options *options = &self->what.options;
    options->width = 250;
    options->height = 45;
    options->cell_x = 2e-4;
    options->correlations = 2;
    options->accuracy = 1e-3;
}

static int set_up(void **state) {
    fixture *self = *state = tracks_allocate(1, sizeof *self);
    draw(self, 4, 2);
    return 0;
}

static asz_status open_trial(fixture *self, int64_t memory) {
    self->context = asz_test_open_gpu(&(asz_context_options){.threads = 2, .memory = memory});
    const asz_status status = image_trial_open(&self->trial, self->context, &self->what);
    if (status == ASZ_OK)
        self->driver = asz_gpu_imager_of(self->trial.imager->driver);
    return status;
}

static void close_trial(fixture *self) {
    if (self->context != NULL)
        image_trial_close(&self->trial);
    asz_context_close(self->context);
    self->context = NULL;
}

static int tear_down(void **state) {
    fixture *self = *state;
    asz_test_reset_knobs(NULL);
    close_trial(self);
    tracks_close(&self->made);
    free(self);
    return 0;
}

static void assert_right(fixture *self) {
    const double dirty = image_trial_dirty(&self->trial), predict = image_trial_predict(&self->trial);
    if (dirty <= self->what.options.accuracy && predict <= self->what.options.accuracy)
        return;
    image_trial_print(&self->trial);
    fail_msg("errors of %g and %g with %" PRId64 " bytes. %s", dirty, predict,
             self->driver->budgets.device.limit, self->trial.fault);
}

/* As if the imager had been opened with so much for its blocks. */
static void give_room(fixture *self, int64_t bytes) {
    asz_gpu_imager_free_all(self->driver);
    self->driver->budgets.device.limit += bytes - asz_gpu_imager_room(self->driver);
}

static unsigned kind_of(const asz_image_sizes *sizes, asz_image_use use, int64_t room) {
    const asz_placement place = asz_place_imager(sizes, use, room);
    unsigned kind =
        (place.keeps_lists ? KEPT_LISTS : MOVING_LISTS) | (place.keeps_aterms ? KEPT_ATERMS : MOVING_ATERMS);
    if (use.grid)
        kind |= place.keeps_grid ? DEVICE_GRID : HOST_GRID;
    if (place.ring.whole)
        kind |= place.ring.slots > 1 ? TWO_LAYERS : ONE_LAYER;
    else
        kind |= place.ring.slots > place.ring.span ? RING_WITH_SPARE : TIGHT_RING;
    if (use.image)
        kind |= place.half_on_host               ? HOST_HALF
                : place.half < sizes->half.ample ? HALF_IN_WINDOWS
                                                 : WHOLE_HALF;
    if (place.groups_share_half)
        kind |= place.half_on_host ? SHARED_HOST_HALF : SHARED_HALF;
    if (place.pixels > 0)
        kind |= place.pixels < sizes->pixels.ample ? IMAGE_IN_ROWS : WHOLE_IMAGE;
    return kind;
}

/* From the least budget up, tries each that places something in a new way, and gives all those ways. */
static unsigned try_budgets(fixture *self) {
    const image_case *what = &self->trial.what;
    const asz_image_sizes *sizes = &self->driver->sizes;
    const asz_image_use first = {true, what->two_steps, !what->two_steps, !what->samples_on_device,
                                 !what->image_on_device};
    const asz_image_use second = {!what->two_steps, what->two_steps, true, first.host_samples,
                                  first.host_image};
    unsigned seen[2] = {0};
    for (int64_t room = asz_least_device_bytes(sizes); room < ASZ_GIB; room += room / 32) {
        const unsigned kinds[2] = {kind_of(sizes, first, room), kind_of(sizes, second, room)};
        if ((kinds[0] & ~seen[0]) == 0 && (kinds[1] & ~seen[1]) == 0)
            continue;
        give_room(self, room);
        assert_right(self);
        assert_int_equal(self->driver->placement.total,
                         asz_place_imager(sizes, first, asz_gpu_imager_room(self->driver)).total);
        seen[0] |= kinds[0];
        seen[1] |= kinds[1];
    }
    return seen[0] | seen[1];
}

static unsigned try_all_calls(fixture *self) {
    asz_assert_ok(open_trial(self, 0));
    assert_right(self);
    const unsigned fused = try_budgets(self);
    self->trial.what.two_steps = true;
    self->trial.what.add = !self->trial.what.add;
    return fused | try_budgets(self);
}

static void host_arrays_are_right_at_every_placement(void **state) {
    fixture *self = *state;
    assert_int_equal(try_all_calls(self), EVERY_PLACEMENT);
    assert_true(self->trial.summary.aliased > 0 && self->driver->sizes.head > 0);
}

static void device_arrays_are_right_at_every_placement(void **state) {
    fixture *self = *state;
    if (asz_test_gpu_is_simulated())
        asz_test_set_knob("SIMGPU_GRID", 3);
    self->what.samples_on_device = self->what.image_on_device = self->what.add = true;
    assert_int_equal(try_all_calls(self) | HOST_HALF | SHARED_HOST_HALF, EVERY_PLACEMENT & ~HOST_IMAGE);
}

static void chunks_cross_in_many_small_buffers(void **state) {
    fixture *self = *state;
    draw(self, 4, 50);
    asz_assert_ok(open_trial(self, 0));
    self->driver->budgets.host.limit = 4096;
    assert_right(self);
    assert_true(self->driver->placement.chunk > 4096);
    give_room(self, asz_least_device_bytes(&self->driver->sizes));
    assert_right(self);
    assert_false(self->driver->placement.keeps_aterms);
}

static void stacked_terms_add_up(void **state) {
    fixture *self = *state;
    self->what.wish.stacked = true;
    self->what.wish.terms = 2;
    for (int on_device = 0; on_device < 2; on_device++) {
        self->what.samples_on_device = on_device;
        asz_assert_ok(open_trial(self, 0));
        assert_int_equal(self->driver->plan->lists.layers[1].first_term, 1);
        assert_right(self);
        give_room(self, asz_least_device_bytes(&self->driver->sizes));
        assert_right(self);
        close_trial(self);
    }
}

/* The device has no byte more than the budget, and the driver never finds that out. */
static void the_least_budget_is_named_and_is_enough(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    asz_assert_ok(open_trial(self, 0));
    assert_right(self);
    asz_gpu_imager_free_all(self->driver);
    const int64_t least = self->driver->budgets.device.used + asz_least_device_bytes(&self->driver->sizes);
    self->what.wish = self->driver->plan->method;
    close_trial(self);
    const int64_t too_little[] = {100, least - 1};
    for (int i = 0; i < ASZ_COUNT_OF(too_little); i++) {
        asz_assert_fails(open_trial(self, too_little[i]), ASZ_NO_MEMORY, asz_amount_needed(least).text);
        close_trial(self);
    }
    asz_test_set_knob("SIMGPU_ALLOCATABLE", least);
    self->what.two_steps = true;
    asz_assert_ok(open_trial(self, least));
    assert_right(self);
    assert_int_equal(self->driver->budgets.device.limit, least);
}

static void windows_shrink_when_the_device_has_less_than_it_says(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    self->what.two_steps = true;
    asz_assert_ok(open_trial(self, 0));
    assert_true(self->trial.summary.grid_on_device);
    asz_test_set_knob("SIMGPU_ALLOCATABLE", 1);
    asz_assert_fails(asz_imager_grid(self->trial.imager, &(asz_samples){0}, NULL), ASZ_NO_MEMORY,
                     "cannot give");
    asz_test_set_knob("SIMGPU_ALLOCATABLE", self->trial.summary.grid_bytes / 2);
    assert_right(self);
    assert_false(asz_imager_summary_of(self->trial.imager).grid_on_device);
}

static void a_grid_that_cannot_be_pinned_is_plain(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    asz_assert_ok(open_trial(self, 0));
    assert_right(self);
    give_room(self, self->trial.summary.grid_bytes / 2);
    const bool large = self->trial.summary.grid_bytes >= ASZ_HUGE_PAGE_BYTES;
    asz_test_fail_call(large ? "cuMemHostRegister_v2" : "cuMemAllocHost_v2", 1, 2);
    self->trial.what.two_steps = true;
    assert_right(self);
    assert_true(self->driver->host_grid.memory.data != NULL && !self->driver->host_grid.pinned);
}

static void many_runs_travel_from_where_they_lie(void **state) {
    fixture *self = *state;
    station_layout layout;
    tracks_close(&self->made);
    layout_make_up(3, 4, 2000, -0.5, &layout);
    tracks_observe(&layout,
                   &(tracks_schedule){{.steps = 11000, .channels = 1, .slots = 1}, -0.3, 1, 150e6, 2e4},
                   &self->made);
    self->what = (image_case){self->made.options, .factor = 1, .most_terms = 2000000};
    asz_imager_options *options = &self->what.options;
    options->width = options->height = 16;
    options->cell_x = 2e-4;
    options->accuracy = 1e-2;
    asz_assert_ok(open_trial(self, ASZ_MIB));
    assert_right(self);
    assert_true(self->driver->runs_pinned);
}

static void samples_are_held_only_with_room_to_spare(void **state) {
    fixture *self = *state;
    self->what.hold = true;
    asz_assert_ok(open_trial(self, 0));
    assert_right(self);
    assert_true(self->driver->held.bytes >= self->trial.values.bytes + self->trial.weights.bytes);
    give_room(self, self->driver->placement.total / 2);
    assert_right(self);
    assert_null(self->driver->held.data);
}

static void a_repeated_call_only_launches_and_waits_once(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    self->what.samples_on_device = self->what.image_on_device = self->what.two_steps = true;
    asz_assert_ok(open_trial(self, 0));
    assert_right(self);
    asz_imager *imager = self->trial.imager;
    const asz_samples samples = {self->trial.values.there, self->trial.weights.there, .on_device = true};
    const asz_image image = {self->trial.image.there, true};
    const char *calls[] = {NULL,
                           "cuMemAlloc_v2",
                           "cuMemcpyHtoDAsync_v2",
                           "cuEventSynchronize",
                           "cuCtxSynchronize",
                           "cuStreamSynchronize"};
    for (int i = 0; i < ASZ_COUNT_OF(calls); i++) {
        if (calls[i] != NULL)
            asz_test_fail_call(calls[i], i + 1 < ASZ_COUNT_OF(calls) ? 1 : 3, 999);
        asz_assert_ok(asz_imager_dirty(imager, &samples, &image, NULL));
        asz_assert_ok(asz_imager_degrid(imager, &samples, NULL));
        assert_false(asz_test_call_has_failed());
    }
}

static void repeated_calls_in_a_small_budget_allocate_nothing(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    self->what.two_steps = true;
    asz_assert_ok(open_trial(self, 300 * ASZ_KIB));
    assert_false(self->trial.summary.grid_on_device);
    assert_right(self);
    assert_right(self);
    const char *calls[] = {"cuMemAlloc_v2", "cuMemAllocHost_v2"};
    for (int i = 0; i < ASZ_COUNT_OF(calls); i++) {
        asz_test_fail_call(calls[i], 1, 999);
        assert_right(self);
        assert_false(asz_test_call_has_failed());
    }
}

static void an_interrupt_ends_a_call(void **state) {
    fixture *self = *state;
    asz_assert_ok(open_trial(self, 0));
    asz_context_interrupt(self->context);
    const asz_image_job job = {ASZ_AT_SAMPLES, ASZ_AT_GRID, .factor = 1};
    assert_int_equal(asz_gpu_imager_run(&self->driver->driver, &job), ASZ_INTERRUPTED);
}

/* Fails each of the first `stride` calls, and then ever fewer. Only a fault, or a failed wait, which counts
 * as one, may leave the imager unusable. */
static void fail_calls(fixture *self, int error, int64_t stride) {
    int failures = 0;
    for (int64_t nth = 1;; nth += 1 + nth / stride) {
        if (self->context == NULL) {
            asz_assert_ok(open_trial(self, 0));
            image_trial_make_samples(&self->trial);
            image_trial_make_sky(&self->trial);
        }
        give_room(self, 2 * asz_least_device_bytes(&self->driver->sizes));
        asz_test_fail_call("*", nth, error);
        const bool done =
            image_trial_run(&self->trial, false, false) && image_trial_run(&self->trial, true, false);
        const bool was_reached = asz_test_call_has_failed();
        if (!asz_gpu_takes_work(self->driver->gpu))
            close_trial(self);
        asz_test_reset_knobs(NULL);
        assert_true(done || was_reached);
        failures += !done;
        self->trial.fault[0] = '\0';
        if (!was_reached)
            break;
        if (self->context != NULL)
            assert_right(self);
    }
    assert_true(failures >= 5);
}

static void any_call_may_fail(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    const char *cases = getenv("ANYSIZE_TEST_CASES");
    const int64_t stride = cases != NULL ? strtoll(cases, NULL, 10) : 4;
    draw(self, 2, 1);
    self->what.two_steps = true;
    fail_calls(self, 2, stride);
    fail_calls(self, 700, stride / 2);
}

static void opening_may_fail_at_any_call(void **state) {
    fixture *self = *state;
    asz_test_need_simulation();
    draw(self, 2, 1);
    int failures = 0;
    int64_t nth = 0;
    do {
        asz_test_reset_knobs(NULL);
        asz_context *context = asz_test_open_gpu(NULL);
        asz_imager *imager = NULL;
        asz_test_fail_call("*", ++nth, 2);
        failures +=
            asz_imager_open_wishing(context, &self->what.options, &self->what.wish, &imager) != ASZ_OK;
        asz_imager_close(imager);
        asz_context_close(context);
        nth += nth / 8;
    } while (asz_test_call_has_failed());
    assert_true(failures >= 5);
}

#define DRIVER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {DRIVER_TEST(host_arrays_are_right_at_every_placement),
                                       DRIVER_TEST(device_arrays_are_right_at_every_placement),
                                       DRIVER_TEST(chunks_cross_in_many_small_buffers),
                                       DRIVER_TEST(stacked_terms_add_up),
                                       DRIVER_TEST(the_least_budget_is_named_and_is_enough),
                                       DRIVER_TEST(windows_shrink_when_the_device_has_less_than_it_says),
                                       DRIVER_TEST(a_grid_that_cannot_be_pinned_is_plain),
                                       DRIVER_TEST(many_runs_travel_from_where_they_lie),
                                       DRIVER_TEST(samples_are_held_only_with_room_to_spare),
                                       DRIVER_TEST(a_repeated_call_only_launches_and_waits_once),
                                       DRIVER_TEST(repeated_calls_in_a_small_budget_allocate_nothing),
                                       DRIVER_TEST(an_interrupt_ends_a_call),
                                       DRIVER_TEST(any_call_may_fail),
                                       DRIVER_TEST(opening_may_fail_at_any_call)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
