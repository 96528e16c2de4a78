/* The CPU's universe, against Life by its definition. */
#include "../name/naive.h"
#include "soup/cpu/universe.h"
#include "support/gpu.h"

#define ENDLESS INT64_MAX

static asz_budget budget = {.place = "host", .limit = ASZ_UNIVERSE_BYTES};

static asz_universe *open_with(asz_life_rule rule, const asz_pattern *pattern) {
    asz_universe *universe = NULL;
    asz_assert_ok(asz_universe_open(rule, &budget, &universe));
    asz_assert_ok(asz_universe_load(universe, pattern));
    return universe;
}

static void assert_holds(const asz_universe *universe, const asz_pattern *expected) {
    asz_pattern cells = {0};
    asz_assert_ok(asz_universe_cells(universe, &cells));
    assert_true(same_cells(&cells, expected));
    asz_pattern_free(&cells);
}

/* Takes both so far, in one of the three ways. */
static void go_on(asz_life_rule rule, asz_universe *universe, asz_pattern *naive, int generations, int way) {
    const asz_universe_facts *facts = asz_universe_facts_of(universe);
    const int64_t start = facts->generation;
    int64_t populations[64];
    asz_pattern marks = {0}, lived = {0};
    if (way == 0)
        asz_assert_ok(asz_universe_advance(universe, start + generations, ENDLESS));
    if (way == 1)
        asz_assert_ok(asz_universe_count(universe, generations, ENDLESS, populations));
    if (way == 2)
        asz_assert_ok(asz_universe_mark(universe, generations, ENDLESS, &marks));
    assert_true(facts->generation == start + generations || (way == 0 && facts->settled));
    for (int64_t i = 0; i < facts->generation - start; i++) {
        if (way == 1)
            assert_int_equal(populations[i], naive->count);
        if (way == 2)
            asz_assert_ok(asz_pattern_append(&lived, naive));
        naive_run(rule, naive, 1);
    }
    asz_pattern_sort(&lived);
    assert_true(same_cells(&marks, &lived));
    assert_holds(universe, naive);
    asz_pattern_free(&marks);
    asz_pattern_free(&lived);
}

static void agrees_in_any_rule_and_place(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < ASZ_TEST_REPEATS(40); trial++) {
        const asz_life_rule any = {(uint32_t)random_between(&seed, 0, 255) << 1,
                                   (uint32_t)random_between(&seed, 0, 511)};
        const asz_life_rule rule = trial % 3 == 0 ? CONWAY : any;
        const int64_t reach = (1 << 28) - 200;
        asz_pattern naive = random_cells((int)random_between(&seed, 1, 60), 0.4, &seed);
        shift(&naive, random_between(&seed, -reach, reach), random_between(&seed, -reach, reach));
        asz_universe *universe = open_with(rule, &naive);
        for (int leg = 0; leg < 4; leg++)
            go_on(rule, universe, &naive, 4 * (int)random_between(&seed, 1, 3),
                  (int)random_between(&seed, 0, 2));
        asz_universe_close(universe);
        asz_pattern_free(&naive);
    }
}

/* Ships are lifted, and must come back for each other and for what spreads towards them. */
static void agrees_among_ships(void **state) {
    (void)state;
    static const char *const shapes[] = {"bo$2bo$3o!", "bo2bo$o$o3bo$4o!", "bo$2bo$3o!", "b2o$2o$bo!", "3o!"};
    uint64_t seed = 2;
    int64_t lifted = 0;
    for (int trial = 0; trial < ASZ_TEST_REPEATS(12); trial++) {
        asz_pattern naive = {0};
        for (int i = 0; i < 7; i++) {
            asz_pattern shape = from_rle(shapes[i % ASZ_COUNT_OF(shapes)]);
            disguise(CONWAY, &shape, 4, &seed);
            shift(&shape, random_between(&seed, -50, 50), random_between(&seed, -50, 50));
            asz_assert_ok(asz_pattern_append(&naive, &shape));
            asz_pattern_free(&shape);
        }
        asz_pattern_sort(&naive);
        asz_universe *universe = open_with(CONWAY, &naive);
        for (int leg = 0; leg < 6; leg++) {
            go_on(CONWAY, universe, &naive, 64, leg == 4 ? 2 : (int)random_between(&seed, 0, 1));
            lifted += asz_universe_facts_of(universe)->lifted_ships;
        }
        asz_universe_close(universe);
        asz_pattern_free(&naive);
    }
    assert_true(lifted > ASZ_TEST_REPEATS(12) * INT64_C(6));
}

static void agrees_on_clusters_larger_than_a_window(void **state) {
    (void)state;
    asz_pattern blocks = {0};
    for (int i = 0; i < 4 * 60; i++) /* on a diagonal, each within reach of the next */
        asz_assert_ok(asz_pattern_add(&blocks, i / 4 * 3 + i % 2, i / 4 * 3 + i / 2 % 2));
    asz_universe *universe = open_with(CONWAY, &blocks);
    asz_tally *tally = NULL;
    asz_census census = {0};
    int64_t population = 0;
    asz_assert_ok(asz_universe_advance(universe, 100, ENDLESS));
    asz_assert_ok(asz_tally_open(CONWAY, &budget, &tally));
    asz_assert_ok(asz_universe_tally(universe, tally, &population));
    asz_assert_ok(asz_tally_keep(tally, 0, 1));
    asz_assert_ok(asz_tally_drain(tally, &census));
    assert_int_equal(population, blocks.count);
    assert_string_equal(census_text(&census), "xs4_33:60");
    asz_census_free(&census);
    asz_tally_close(tally);
    asz_universe_close(universe);
    asz_pattern_free(&blocks);
}

/* The blinkers lie along every edge of a tile, where their other phase is in an empty one. */
static void a_long_trail_is_swept_away(void **state) {
    (void)state;
    const int periods = 7 * 4 * 1200;
    asz_pattern loafer = from_rle("b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!"), blinkers = {0};
    for (int i = 0; i < 3 * ASZ_TILE; i++)
        asz_assert_ok(asz_pattern_add(&blinkers, 100 + i % 3, 100 + (4 * ASZ_TILE + 1) * (i / 3)));
    asz_pattern all = copy_of(&loafer);
    asz_assert_ok(asz_pattern_append(&all, &blinkers));
    asz_universe *universe = open_with(CONWAY, &all);
    int64_t before[ASZ_EPOCH], after[ASZ_EPOCH];
    asz_assert_ok(asz_universe_count(universe, ASZ_EPOCH, ENDLESS, before));
    asz_assert_ok(asz_universe_advance(universe, INT64_C(7) * periods, ENDLESS));
    shift(&loafer, -periods, 0);
    asz_assert_ok(asz_pattern_append(&loafer, &blinkers));
    assert_holds(universe, &loafer);
    asz_assert_ok(asz_universe_count(universe, ASZ_EPOCH, ENDLESS, after));
    assert_memory_equal(before, after, sizeof before);
    assert_in_range(asz_universe_facts_of(universe)->tiles, 0, periods / ASZ_TILE);
    asz_universe_close(universe);
    asz_pattern_free(&loafer);
    asz_pattern_free(&blinkers);
    asz_pattern_free(&all);
}

static void a_lack_of_room_is_told_and_passes(void **state) {
    (void)state;
    asz_pattern dust = {0}, block = from_rle("2o$2o!");
    for (int i = 0; i < 60000; i++)
        asz_assert_ok(asz_pattern_add(&dust, 50 * i, 0));
    asz_universe *universe = open_with(CONWAY, &block);
    asz_assert_ok(asz_budget_charge(&budget, ASZ_UNIVERSE_BYTES / 2));
    asz_assert_fails(asz_universe_load(universe, &dust), ASZ_NO_MEMORY, "budget");
    asz_budget_refund(&budget, ASZ_UNIVERSE_BYTES / 2);
    asz_assert_ok(asz_universe_load(universe, &dust));
    assert_true(asz_universe_facts_of(universe)->overflowed);
    asz_assert_ok(asz_universe_load(universe, &block));
    go_on(CONWAY, universe, &block, 8, 1);
    asz_universe_close(universe);
    assert_int_equal(budget.used, 0);
    asz_pattern_free(&dust);
    asz_pattern_free(&block);
}

int main(int count, char **arguments) {
    asz_test_need_isa();
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_in_any_rule_and_place), cmocka_unit_test(agrees_among_ships),
        cmocka_unit_test(agrees_on_clusters_larger_than_a_window),
        cmocka_unit_test(a_long_trail_is_swept_away), cmocka_unit_test(a_lack_of_room_is_told_and_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
