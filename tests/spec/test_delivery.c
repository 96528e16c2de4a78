/* Delivery between a driver whose values say where they belong, and a tiler of any shape that checks them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/delivery.h"
#include "support/gpu.h"
#include "support/random.h"

enum { CASES = 300, THREADS = 4, MOST_ROWS = 40, MOST_ANTENNAS = 3, PLANES = 4, WIDEST = 7 * 6 };
enum { ANTENNA_VALUES = MOST_ROWS * PLANES * WIDEST, VALUES = (MOST_ANTENNAS + 1) * ANTENNA_VALUES };

typedef struct {
    asz_spec_plan plan;
    asz_spec_tiling tiling;
    asz_spec_tiler tiler;
    int64_t rows, failing_tile;
    float slots[ASZ_SPEC_SLOTS][VALUES];
    _Atomic int64_t tiles, mistakes;
    _Atomic char arrivals[VALUES];
    int64_t latest_tile;
} course;

static int64_t value_at(int64_t antenna, int64_t row, int64_t plane, int64_t channel) {
    return (antenna == ASZ_SPEC_ANTENNA_SUM ? MOST_ANTENNAS : antenna) * ANTENNA_VALUES +
           (row * PLANES + plane) * WIDEST + channel;
}

static asz_status allocate(void *driver) {
    (void)driver;
    return ASZ_OK;
}

static asz_status fetch(void *driver, int product, int slot, int courier, asz_spec_patch patch,
                        asz_spec_view *view) {
    (void)product, (void)courier;
    *view = (asz_spec_view){((course *)driver)->slots[slot] + patch.first, patch.pitch};
    return ASZ_OK;
}

static asz_spec_tiling choose(void *user, const asz_spec_plan *plan, int product, asz_spec_room room) {
    (void)plan, (void)product, (void)room;
    return ((course *)user)->tiling;
}

static asz_status take(void *user, const asz_spec_tile *tile) {
    course *self = user;
    if (self->tiles++ == self->failing_tile)
        return ASZ_FAIL(ASZ_IO_ERROR, "the disk is full");
    if (self->tiling.whole)
        self->mistakes += tile->rows.first % self->tiling.rows != 0 ||
                          tile->rows.count != asz_min(self->tiling.rows, self->rows - tile->rows.first);
    if (self->tiler.in_order) {
        const int64_t order =
            tile->rows.first * VALUES + value_at(tile->antenna, 0, tile->planes.first, tile->channels.first);
        self->mistakes += order <= self->latest_tile;
        self->latest_tile = order;
    }
    for (int64_t line = 0; line < tile->rows.count * tile->planes.count; line++)
        for (int64_t i = 0; i < tile->channels.count; i++) {
            const int64_t expected =
                value_at(tile->antenna, tile->rows.first + line / tile->planes.count,
                         tile->planes.first + line % tile->planes.count, tile->channels.first + i);
            self->mistakes += tile->view.values[line * tile->view.pitch + i] != (float)expected;
            self->arrivals[expected]++;
        }
    return ASZ_OK;
}

static void draw(uint64_t *seed, course *self) {
    const asz_spec_input input = {
        random_between(seed, 1, MOST_ANTENNAS), random_between(seed, 2, 7), 1, 0, 2, 8};
    const asz_spec_product product = {random_between(seed, 1, 6), 1, ASZ_SPEC_STOKES};
    const asz_spec_request request = {&product,
                                      1,
                                      .first_channel = random_between(seed, 0, 1),
                                      .first_antenna = random_between(seed, 0, input.antennas - 1),
                                      .weights = &(double){1},
                                      .weight_count = random_between(seed, 0, 1),
                                      .split = random_between(seed, 0, 1)};
    const bool endless = random_between(seed, 0, 1);
    self->rows = random_between(seed, 1, MOST_ROWS);
    self->latest_tile = -1;
    self->tiler = (asz_spec_tiler){choose, NULL, take, self, random_between(seed, 0, 3) == 0};
    self->tiling = (asz_spec_tiling){random_between(seed, 1, 9), random_between(seed, 0, 1) ? PLANES : 1,
                                     random_between(seed, 1, 20), random_between(seed, 0, 2) > 0, THREADS};
    asz_assert_ok(asz_spec_plan_make(&input, &request,
                                     endless ? ASZ_SPEC_ENDLESS : self->rows * product.length, &self->plan));
    self->plan.undivided = self->tiler.in_order;
    asz_spec_plan_cut(&self->plan, 1, ASZ_GIB);
    for (int64_t i = random_between(seed, 0, 3); i > 0; i--)
        (void)asz_spec_plan_shrink(&self->plan);
    self->plan.cut.chunk_samples = 16 * ASZ_MIB; /* which is worth every courier */
}

static void fill(const course *self, asz_spec_group group, asz_range rows, float *slot) {
    const int64_t length = self->plan.products[0].length;
    const int64_t first = (group.channels.first - self->plan.selected.channels.first) * length;
    for (int64_t place = 0; place <= group.antennas.count; place++)
        for (int64_t line = 0; line < rows.count * PLANES; line++)
            for (int64_t i = 0; i < group.channels.count * length; i++)
                *slot++ = (float)value_at(place < group.antennas.count ? group.antennas.first + place
                                                                       : ASZ_SPEC_ANTENNA_SUM,
                                          rows.first, line, first + i);
}

static asz_status post_all(uint64_t *seed, course *self, asz_spec_delivery *delivery) {
    for (int64_t index = 0; index < asz_spec_group_count(&self->plan); index++)
        for (asz_range rows = {0}; rows.first < self->rows; rows.first += rows.count) {
            int slot = 0;
            rows.count = asz_min(random_length(seed, 1, 20), self->rows - rows.first);
            ASZ_TRY(asz_spec_delivery_claim(delivery, 0, &slot));
            fill(self, asz_spec_group_at(&self->plan, index), rows, self->slots[slot]);
            asz_spec_delivery_post(delivery, 0, asz_spec_group_at(&self->plan, index), rows);
            if (random_between(seed, 0, 9) == 0)
                ASZ_TRY(asz_spec_delivery_drain(delivery));
        }
    return asz_spec_delivery_finish(delivery);
}

static asz_status run(uint64_t *seed, course *self) {
    const asz_spec_driver driver = {.allocate = allocate, .fetch = fetch};
    asz_budget budget = {"host", ASZ_GIB};
    asz_pool *pool = NULL;
    asz_spec_delivery *delivery = NULL;
    asz_assert_ok(asz_pool_open(THREADS, &pool));
    asz_assert_ok(asz_spec_delivery_open(
        (asz_spec_route){&self->plan, &driver, self, {.tiler = &self->tiler}, pool, &budget}, &delivery));
    asz_assert_ok(asz_spec_delivery_allocate(delivery));
    assert_int_equal(self->plan.tilings[0].couriers, self->tiler.in_order ? 1 : THREADS);
    asz_assert_ok(asz_spec_delivery_start(delivery));
    const asz_status status = post_all(seed, self, delivery);
    asz_spec_delivery_close(delivery);
    asz_pool_close(pool);
    assert_int_equal(budget.used, 0);
    return status;
}

static void every_value_arrives_once_and_a_failure_stops_all(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < CASES; i++) {
        course *self = test_calloc(1, sizeof *self);
        self->failing_tile = -1;
        draw(&seed, self);
        asz_assert_ok(run(&seed, self));
        const asz_spec_plan *plan = &self->plan;
        int64_t arrived = 0;
        for (int64_t value = 0; value < VALUES; value++)
            arrived += self->arrivals[value] == 1;
        assert_int_equal(self->mistakes, 0);
        assert_int_equal(arrived, (plan->own_rows.count + (plan->weights != NULL)) * self->rows * PLANES *
                                      plan->selected.channels.count * plan->products[0].length);
        if (self->tiling.whole) { /* so that there are as many tiles again */
            self->failing_tile = self->tiles + random_between(&seed, 0, self->tiles - 1);
            asz_assert_fails(run(&seed, self), ASZ_IO_ERROR, "the disk is full");
        }
        asz_spec_plan_free(&self->plan);
        test_free(self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_arrives_once_and_a_failure_stops_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
