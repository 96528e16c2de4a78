#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "base/sizes.h"
#include "support/random.h"

#include <cmocka.h>

static int64_t saturated(__int128 exact) {
    return exact > INT64_MAX ? ASZ_TOO_LARGE : (int64_t)exact;
}

/* Of any magnitude, so that about half of the products overflow. */
static int64_t random_size(uint64_t *seed) {
    const int64_t shift = random_between(seed, 1, 63);
    return (int64_t)(random_bits(seed) >> shift);
}

static void agrees_with_wide_arithmetic(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const int64_t a = random_size(&seed);
        const int64_t b = asz_max(random_size(&seed), 1);
        const __int128 quotient = ((__int128)a + b - 1) / b;
        assert_int_equal(asz_size_add(a, b), saturated((__int128)a + b));
        assert_int_equal(asz_size_mul(a, b), saturated((__int128)a * b));
        assert_int_equal(asz_ceil_div(a, b), saturated(quotient));
        assert_int_equal(asz_round_up(a, b), saturated(quotient * b));
    }
}

static void an_overflow_stays_too_large(void **state) {
    (void)state;
    const int64_t overflowed = asz_size_mul(INT64_C(1) << 32, INT64_C(1) << 31);
    assert_int_equal(overflowed, ASZ_TOO_LARGE);
    assert_int_equal(asz_size_add(overflowed, 1), ASZ_TOO_LARGE);
    assert_int_equal(asz_size_mul(overflowed, 2), ASZ_TOO_LARGE);
    assert_int_equal(asz_round_up(overflowed, 4096), ASZ_TOO_LARGE);
    assert_int_equal(asz_lcm(INT64_C(4294967311), INT64_C(4294967357)), ASZ_TOO_LARGE);
}

static void finds_common_divisors_and_multiples_as_a_search_does(void **state) {
    (void)state;
    for (int64_t a = 1; a < 60; a++)
        for (int64_t b = 1; b < 60; b++) {
            int64_t divisor = a;
            while (a % divisor != 0 || b % divisor != 0)
                divisor--;
            int64_t multiple = a;
            while (multiple % b != 0)
                multiple += a;
            assert_int_equal(asz_gcd(a, b), divisor);
            assert_int_equal(asz_lcm(a, b), multiple);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_wide_arithmetic),
        cmocka_unit_test(an_overflow_stays_too_large),
        cmocka_unit_test(finds_common_divisors_and_multiples_as_a_search_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
