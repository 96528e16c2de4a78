/* The dialect's warp, half-precision, tensor and atomic operations. The simulated GPU runs their plain twins.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

extern const asz_header asz_subgrid_headers[];

enum { LANES = 32, THREADS = 2 * LANES, EACH = 12, VALUES = THREADS * EACH };

/* Runs statements in which `own` is the thread's EACH of the values, and `all` is the first thread's. */
static void run_on(double values[THREADS][EACH], bool in_double, int blocks, const char *statements) {
    char text[2048];
    (void)snprintf(text, sizeof text,
                   "%s#include \"dialect/atomic.h\"\n#include \"dialect/%s.h\"\n"
                   "typedef ASZ_SPAN(asz_real) reals;\nASZ_KERNEL(trial, reals) {\n"
                   "asz_real *all = args.data, *own = all + asz_thread() * %d; (void)own;\n%s\n}",
                   in_double ? "#define ASZ_DOUBLE\n" : "", in_double ? "warp" : "tensor", EACH, statements);
    float singles[VALUES];
    for (int i = 0; i < VALUES; i++)
        singles[i] = (float)values[i / EACH][i % EACH];
    void *host = in_double ? (void *)values : singles;
    const int64_t bytes = VALUES * (int64_t)(in_double ? sizeof(double) : sizeof(float));

    fixture f;
    fixture_open(&f);
    if (strstr(statements, "halves") != NULL && asz_gpu_limits_of(f.gpu)->architecture < 80) {
        fixture_close(&f);
        skip();
    }
    const span args = {fixture_alloc(&f, bytes), VALUES};
    fixture_upload(&f, args.data, host, bytes);
    const asz_kernel_source source = {"trial", text, {asz_subgrid_headers}, THREADS};
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, blocks, &args, sizeof args));
    fixture_download(&f, host, args.data, bytes);
    fixture_close(&f);
    for (int i = 0; i < VALUES && !in_double; i++)
        values[i / EACH][i % EACH] = singles[i];
}

/* Small whole numbers, whose sums and products are exact. */
static double whole(int thread, int index) {
    return (thread * 37 + index * 11 + thread * index) % 41 - 20;
}

static void fill(double values[THREADS][EACH]) {
    for (int i = 0; i < VALUES; i++)
        values[i / EACH][i % EACH] = whole(i / EACH, i % EACH);
}

static double sum_of_group(int thread, int lanes, int index) {
    double sum = 0;
    for (int lane = 0; lane < lanes; lane++)
        sum += whole(thread / lanes * lanes + lane, index);
    return sum;
}

static void lanes_exchange_and_sum(void **state) {
    (void)state;
    for (int in_double = 0; in_double < 2; in_double++) {
        double values[THREADS][EACH];
        fill(values);
        run_on(values, in_double, 1,
               "own[10] = asz_exchange(own[10], 5); own[11] = asz_warp_largest(own[11]);"
               "own[7] = (asz_real)asz_sum_over_lanes(own, 8, 4);"
               "own[9] = (asz_real)asz_sum_over_lanes(own + 8, 2, 32);");
        for (int thread = 0; thread < THREADS; thread++) {
            const double *own = values[thread];
            int64_t largest = INT64_MIN; /* with fmax, GCC 12 for aarch64 crashes */
            for (int lane = 0; lane < LANES; lane++)
                largest = asz_max(largest, (int64_t)whole(thread / LANES * LANES + lane, 11));
            assert_true(own[10] == whole(thread ^ 5, 10) && own[11] == (double)largest);
            assert_true(own[7] == thread % 2 * 4 + (thread & 2) && own[9] == thread % 2);
            assert_true(own[0] == sum_of_group(thread, 4, (int)own[7]));
            assert_true(own[1] == sum_of_group(thread, 4, (int)own[7] + 1));
            assert_true(own[8] == sum_of_group(thread, LANES, 8 + (int)own[9]));
        }
    }
}

static void halves_round_to_the_nearest_even(void **state) {
    (void)state;
    static const double cases[][2] = {
        {0, 0},          {-1.5, -1.5},       {2049, 2048},        {2051, 2052},
        {2049.25, 2050}, {4095, 4096},       {65519, 65504},      {-65520, -INFINITY},
        {0x1P-25, 0},    {0x3P-25, 0x1P-23}, {0x7FFP-25, 0x1P-14}};
    double values[THREADS][EACH] = {{0}};
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++)
        values[i][0] = cases[i][0];
    run_on(values, false, 1,
           "const uint32_t word = asz_round_to_halves(own[0], 3);"
           "own[0] = asz_half_field(word, 0);"
           "own[1] = asz_half_field(asz_multiply_halves(word, ASZ_TWO_MINUS_ONES), 0);"
           "own[2] = asz_half_field(asz_multiply_halves(word, word), 16);");
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++)
        assert_true(values[i][0] == cases[i][1] && values[i][1] == -cases[i][1] && values[i][2] == 9);
}

static void tensor_cores_multiply_matrices(void **state) {
    (void)state;
    double values[THREADS][EACH];
    for (int thread = 0; thread < THREADS; thread++) {
        const int warp = thread / LANES, g = thread % LANES / 4, t = thread % 4;
        for (int i = 0; i < 8; i++)
            values[thread][i] = whole(warp + g + (i & 2) * 4, 2 * t + i % 2 + (i & 4) * 2);
        for (int i = 0; i < 4; i++)
            values[thread][8 + i] = whole(20 + 2 * t + i % 2 + (i & 2) * 4, g);
    }
    run_on(values, false, 1,
           "uint32_t words[6];"
           "for (int i = 0; i < 6; i++) words[i] = asz_round_to_halves(own[2 * i], own[2 * i + 1]);"
           "float sums[4] = {1, 2, 3, 4};"
           "asz_tensor_product(words, words + 4, sums);"
           "for (int i = 0; i < 4; i++) own[i] = sums[i];");
    for (int thread = 0; thread < THREADS; thread++)
        for (int i = 0; i < 4; i++) {
            const int row = thread % LANES / 4 + (i & 2) * 4, column = thread % 4 * 2 + i % 2;
            double expected = i + 1;
            for (int k = 0; k < 16; k++)
                expected += whole(thread / LANES + row, k) * whole(20 + k, column);
            assert_true(values[thread][i] == expected);
        }
}

static void blocks_add_to_one_sum(void **state) {
    (void)state;
    enum { BLOCKS = 300 };
    for (int in_double = 0; in_double < 2; in_double++) {
        double values[THREADS][EACH] = {{7, 0}};
        run_on(values, in_double, BLOCKS,
               "asz_atomic_add((asz_complex *)all, asz_make(1, -(asz_real)asz_thread()));");
        assert_true(values[0][0] == 7 + BLOCKS * THREADS);
        assert_true(values[0][1] == -0.5 * BLOCKS * THREADS * (THREADS - 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(lanes_exchange_and_sum),
        GPU_TEST(halves_round_to_the_nearest_even),
        GPU_TEST(tensor_cores_multiply_matrices),
        GPU_TEST(blocks_add_to_one_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
