/* Each form of the step, on every block of 4 rows and 3 columns, against counting. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "soup/math/step.h"

static uint32_t by_counting(asz_life_rule rule, const asz_bits *rows) {
    const uint32_t alive = rows[1] >> 1 & 1;
    const int all = __builtin_popcount(rows[0] | rows[1] << 3 | rows[2] << 6);
    return (alive ? rule.survives >> (all - 1) : rule.born >> all) & 1;
}

static void check(asz_life_rule rule, bool with_three_inputs) {
    for (uint32_t block = 0; block < 1 << 12; block++) {
        asz_bits rows[4];
        asz_life_sum sums[4];
        for (int i = 0; i < 4; i++) {
            rows[i] = block >> 3 * i & 7;
            sums[i] = asz_life_sum_along(rows[i]);
        }
        asz_bits next[2] = {rows[1], rows[2]};
        if (with_three_inputs)
            asz_conway_next_two(sums, next);
        else
            asz_life_next_two(rule, sums, next);
        for (int i = 0; i < 2; i++) {
            const asz_bits alone = asz_life_next(rule, sums[i], sums[i + 1], sums[i + 2], rows[i + 1]);
            assert_int_equal(alone >> 2 & 1, by_counting(rule, rows + i));
            assert_int_equal(next[i] >> 2 & 1, by_counting(rule, rows + i));
        }
    }
}

static void conways_rule_has_three_forms(void **state) {
    (void)state;
    check((asz_life_rule){ASZ_CONWAY_BORN, ASZ_CONWAY_SURVIVES}, false);
    check((asz_life_rule){ASZ_CONWAY_BORN, ASZ_CONWAY_SURVIVES}, true);
}

static void other_rules_follow_their_bits(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits < 1 << 17; bits += 997)
        check((asz_life_rule){bits << 1 & 0x1FE, bits >> 8}, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(conways_rule_has_three_forms),
                                       cmocka_unit_test(other_rules_follow_their_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
