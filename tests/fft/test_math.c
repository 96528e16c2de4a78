/* The butterflies, their roots and the number theory, against long double and brute force. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <complex.h>
#include <float.h>

#define ASZ_DOUBLE
#include "base/sizes.h"
#include "fft/fft.h"
#include "fft/math/butterflies.h"
#include "support/random.h"

static long double complex exact_root(int64_t k, int64_t n) {
    const long double angle = 2 * M_PIl * (long double)(k % n) / (long double)n;
    return cosl(angle) - sinl(angle) * I;
}

static void dft_1(asz_complex *values) { // NOLINT(readability-non-const-parameter): like the others
    asz_dft_1(values);
}

static void each_butterfly_is_the_dft(void **state) {
    (void)state;
    static void (*const butterflies[ASZ_LARGEST_BUTTERFLY])(asz_complex *) = {
        dft_1,      asz_dft_2,  asz_dft_3,  asz_dft_4,  asz_dft_5,  asz_dft_6,  asz_dft_7,  asz_dft_8,
        asz_dft_9,  asz_dft_10, asz_dft_11, asz_dft_12, asz_dft_13, asz_dft_14, asz_dft_15, asz_dft_16,
        asz_dft_17, asz_dft_18, asz_dft_19, asz_dft_20, asz_dft_21, asz_dft_22, asz_dft_23, asz_dft_24,
        asz_dft_25, asz_dft_26, asz_dft_27, asz_dft_28, asz_dft_29, asz_dft_30, asz_dft_31, asz_dft_32};
    for (int n = 1; n <= ASZ_LARGEST_BUTTERFLY; n++)
        for (int point = 0; point < n; point++) {
            asz_complex values[ASZ_LARGEST_BUTTERFLY] = {0};
            values[point] = asz_make(0.375, -0.875);
            butterflies[n - 1](values);
            for (int64_t k = 0; k < n; k++) {
                const long double complex exact = (0.375 - 0.875 * I) * exact_root(k * point, n);
                if (!(cabsl(values[k].re + values[k].im * I - exact) < 3 * DBL_EPSILON))
                    fail_msg("length %d, point %d, bin %d", n, point, (int)k);
            }
        }
}

static void the_tables_of_roots_are_correctly_rounded(void **state) {
    (void)state;
    static const struct {
        int n;
        double (*part)(int, int);
    } tables[] = {{3, asz_root_part_3},   {5, asz_root_part_5},   {7, asz_root_part_7},
                  {11, asz_root_part_11}, {13, asz_root_part_13}, {17, asz_root_part_17},
                  {19, asz_root_part_19}, {23, asz_root_part_23}, {25, asz_root_part_25},
                  {27, asz_root_part_27}, {29, asz_root_part_29}, {31, asz_root_part_31},
                  {32, asz_root_part_32}};
    for (int i = 0; i < ASZ_COUNT_OF(tables); i++)
        for (int k = 0; k < 2 * tables[i].n; k++)
            for (int sine = 0; sine < 2; sine++) {
                const long double complex root = exact_root(k, tables[i].n);
                const double value = tables[i].part(k, sine), step = nextafter(fabs(value), 2) - fabs(value);
                assert_true(fabsl(value - (sine ? -cimagl(root) : creall(root))) <=
                            step / 2 + 8 * LDBL_EPSILON);
            }
}

static void a_unit_root_loses_nothing_to_a_large_index(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const int64_t n = random_length(&seed, 1, INT64_C(1) << 40),
                      k = random_length(&seed, 1, INT64_C(1) << 62) - 1;
        const asz_root root = asz_unit_root(k, n);
        assert_true(cabsl(root.re + root.im * I - exact_root(k, n)) < 1.5 * DBL_EPSILON);
    }
    const asz_root quarter = asz_unit_root(5, 4);
    assert_true(quarter.re == 0 && quarter.im == -1);
}

static int64_t order_of(int64_t number, int64_t prime) {
    int64_t order = 1;
    for (int64_t power = number % prime; power != 1; power = power * number % prime)
        order++;
    return order;
}

static void factors_and_generators_agree_with_brute_force(void **state) {
    (void)state;
    enum { LIMIT = 3000 };
    static int64_t largest[LIMIT];
    for (int64_t n = 2; n < LIMIT; n++) {
        const bool prime = largest[n] == 0;
        for (int64_t multiple = n; prime && multiple < LIMIT; multiple += n)
            largest[multiple] = n;
        assert_int_equal(asz_largest_prime_factor(n), largest[n]);
        if (!prime)
            continue;
        int64_t generator = 1;
        while (order_of(generator, n) != n - 1)
            generator++;
        assert_int_equal(asz_primitive_root(n), generator);
    }
    assert_int_equal(asz_largest_prime_factor(1), 1);
    assert_int_equal(asz_largest_prime_factor(268435399), 268435399);
    assert_int_equal(asz_largest_prime_factor(INT64_C(16381) * 16381), 16381);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_butterfly_is_the_dft),
        cmocka_unit_test(the_tables_of_roots_are_correctly_rounded),
        cmocka_unit_test(a_unit_root_loses_nothing_to_a_large_index),
        cmocka_unit_test(factors_and_generators_agree_with_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
