/* The ticks of a figure's axes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "cli/plot/ticks.h"
#include "support/random.h"

static void assert_labels(double from, double to, double least_step, int count, const char *first,
                          const char *last) {
    asz_ticks ticks;
    asz_ticks_choose(from, to, least_step, &ticks);
    assert_int_equal(ticks.count, count);
    assert_string_equal(ticks.labels[0], first);
    assert_string_equal(ticks.labels[count - 1], last);
}

static void labels_are_round(void **state) {
    (void)state;
    assert_labels(1000, 2000, 150, 6, "1000", "2000");
    assert_labels(8420.2164987, 8420.2165043, 0.7e-6, 6, "8420.216499", "8420.216504");
    assert_labels(0.3, 0, 0.1, 4, "0.0", "0.3");
    assert_labels(-0.4, 1.2, 0.3, 3, "0.0", "1.0");
    assert_labels(-3e9, 1.6e10, 4e9, 4, "0", "1.5e+10");
}

static void labels_read_back_as_their_places(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 5000; trial++) {
        const double from = (random_fraction(&seed) - 0.3) * pow(10, (double)random_between(&seed, -30, 30));
        const double span = fabs(from) * pow(10, 2 - 13 * random_fraction(&seed));
        asz_ticks ticks;
        asz_ticks_choose(from, from + span, span / 8, &ticks);
        assert_in_range(ticks.count, 3, 9);
        for (int i = 0; i < ticks.count; i++) {
            assert_true(fabs(strtod(ticks.labels[i], NULL) - ticks.values[i]) < 1e-3 * ticks.step);
            assert_true(fabs(ticks.values[i] - (from + span / 2)) < 0.501 * span);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(labels_are_round),
                                       cmocka_unit_test(labels_read_back_as_their_places)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
