/* The CPU engine against FFTW in double precision, on the instruction set that ANYSIZE_ISA names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fftw3.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "support/gpu.h"
#include "support/random.h"

enum { UNTOUCHED = 0x55 };

static asz_isa isa;
static asz_pool *pool;
static uint64_t seed = 1;

typedef struct {
    asz_transform transform;
    asz_cpu_method method;
    int64_t batch;
    asz_strides from, to; /* by default packed */
    bool in_place;
} trial;

static asz_cpu_fft_request request_for(const trial *run) {
    return (asz_cpu_fft_request){run->transform, asz_cpu_kernels_of(isa, run->transform.precision), 1,
                                 run->batch, run->method};
}

static void run_engine(const trial *run, const void *from, void *to) {
    asz_budget budget = {"host", ASZ_GIB};
    const asz_cpu_fft_request request = request_for(run);
    asz_cpu_fft *fft = NULL;
    assert_int_equal(asz_cpu_fft_open(&request, &budget, &fft), ASZ_OK);
    assert_true(run->method == ASZ_CPU_FASTEST || run->method == asz_cpu_fft_shape_of(fft)->method);
    asz_memory scratch;
    assert_int_equal(asz_host_alloc(&budget, asz_cpu_fft_scratch_bytes(fft, 1), &scratch), ASZ_OK);
    assert_int_equal(asz_cpu_fft_prepare(fft, &(asz_cpu_crew){NULL, 1, scratch.data}), ASZ_OK);
    asz_host_free(&scratch);
    assert_int_equal(asz_cpu_fft_run_plain(fft, &(asz_cpu_arrays){from, to, run->from, run->to, run->batch},
                                           pool, &budget),
                     ASZ_OK);
    asz_cpu_fft_close(fft);
    assert_int_equal(budget.used, 0);
}

static int64_t extent(const trial *run, asz_strides strides) {
    return (run->batch - 1) * strides.batch + (run->transform.length - 1) * strides.element + 1;
}

static double number_at(const trial *run, const void *array, int64_t index) {
    return run->transform.precision == ASZ_DOUBLE_PRECISION ? ((const double *)array)[index]
                                                            : ((const float *)array)[index];
}

/* The root mean square of the error over that of the result. It wipes the bins that it has compared. */
static double error_of(const trial *run, fftw_complex *input, char *output) {
    const int length = (int)run->transform.length, bytes = asz_complex_bytes(run->transform.precision);
    fftw_complex *exact = fftw_alloc_complex((size_t)(length * run->batch));
    fftw_plan plan = fftw_plan_many_dft(1, &length, (int)run->batch, input, NULL, (int)run->from.element,
                                        (int)run->from.batch, exact, NULL, 1, length,
                                        run->transform.inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    double error = 0, power = 0;
    for (int64_t i = 0; i < length * run->batch; i++) {
        const int64_t at = i / length * run->to.batch + i % length * run->to.element;
        for (int part = 0; part < 2; part++) {
            error += pow(number_at(run, output, 2 * at + part) - exact[i][part], 2);
            power += pow(exact[i][part], 2);
        }
        memset(output + at * bytes, UNTOUCHED, (size_t)bytes);
    }
    fftw_free(exact);
    return sqrt(error / power);
}

static void check(trial run) {
    const asz_strides packed = {1, run.transform.length};
    run.from = run.from.element == 0 ? packed : run.from;
    run.to = run.to.element == 0 ? packed : run.to;
    const bool single = run.transform.precision == ASZ_SINGLE_PRECISION;
    const size_t count = (size_t)extent(&run, run.from),
                 bytes = (size_t)asz_complex_bytes(run.transform.precision);
    const size_t output_bytes = (size_t)extent(&run, run.to) * bytes;
    double *input = test_malloc(2 * count * sizeof *input);
    float *narrow = test_malloc(2 * count * sizeof *narrow);
    char *output = memset(test_malloc(output_bytes), UNTOUCHED, output_bytes);
    for (size_t i = 0; i < 2 * count; i++)
        input[i] = narrow[i] = (float)(random_fraction(&seed) - 0.4);
    const void *from = single ? (void *)narrow : (void *)input;
    run_engine(&run, run.in_place ? memcpy(output, from, output_bytes) : from, output);

    const double error = error_of(&run, (fftw_complex *)input, output) / (single ? FLT_EPSILON : DBL_EPSILON);
    if (!(error < 4 + log2((double)run.transform.length) / 2))
        fail_msg("length %" PRId64 ", method %d, precision %d, inverse %d: an error of %g epsilons",
                 run.transform.length, run.method, run.transform.precision, run.transform.inverse, error);
    assert_true(output[0] == UNTOUCHED && memcmp(output, output + 1, output_bytes - 1) == 0);
    test_free(input);
    test_free(narrow);
    test_free(output);
}

static asz_transform any_kind(int64_t length) {
    return (asz_transform){length, (asz_precision)random_between(&seed, 0, 1), random_between(&seed, 0, 1)};
}

static void transforms_every_length_to_2000(void **state) {
    (void)state;
    for (int64_t length = 1; length <= 2000; length++)
        check((trial){any_kind(length),
                      (asz_cpu_method)random_between(&seed, ASZ_CPU_FASTEST, ASZ_CPU_BLUESTEIN), 2});
}

/* 2621 nests Rader's method, 719 pads it, 1147 has two such primes, and 323 two butterflies with no fused
 * twiddles. */
static void each_method_takes_both_precisions_and_directions(void **state) {
    (void)state;
    static const int64_t lengths[] = {1, 2, 8, 29, 323, 719, 1024, 1147, 2621, 5240};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        for (int method = ASZ_CPU_BATCHED; method <= ASZ_CPU_BLUESTEIN; method++)
            for (int kind = 0; kind < 4; kind++)
                check((trial){{lengths[i], (asz_precision)(kind % 2), kind / 2},
                              (asz_cpu_method)method,
                              lengths[i] < 32 ? 700 : 1});
}

static void transforms_long_lengths(void **state) {
    (void)state;
    static const int64_t lengths[] = {1 << 18, 65537, 131 * INT64_C(2621), 32749};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        check((trial){any_kind(lengths[i]), ASZ_CPU_FASTEST, 1});
    check((trial){any_kind(32749), ASZ_CPU_BATCHED, 1});
    for (int i = 0; i < 10; i++)
        check((trial){any_kind(random_length(&seed, 2000, 400000)), ASZ_CPU_FASTEST, 1});
}

static asz_strides any_strides(int64_t length, int64_t batch) {
    const int64_t inner = random_between(&seed, 1, 3), gap = random_between(&seed, 0, 5);
    return random_between(&seed, 0, 1) ? (asz_strides){inner, inner * length + gap}
                                       : (asz_strides){inner * batch + gap, inner};
}

static void follows_strides_and_works_in_place(void **state) {
    (void)state;
    for (int i = 0; i < 120; i++) {
        const int64_t length = random_length(&seed, 1, 600), batch = random_length(&seed, 1, 70);
        trial run = {any_kind(length), (asz_cpu_method)(1 + i % 3), batch, .in_place = i % 4 == 0};
        if (!run.in_place) {
            run.from = any_strides(length, batch);
            run.to = any_strides(length, batch);
        }
        check(run);
    }
}

static asz_status try_to_open(int64_t length, asz_cpu_method method, int64_t limit) {
    asz_budget budget = {"host", limit};
    const asz_cpu_fft_request request = request_for(&(trial){{length}, method, 1});
    asz_cpu_fft *fft = NULL;
    const asz_status status = asz_cpu_fft_open(&request, &budget, &fft);
    assert_true((status == ASZ_OK) == (fft != NULL));
    asz_cpu_fft_close(fft);
    assert_int_equal(budget.used, 0);
    return status;
}

static void refuses_what_it_cannot_do_and_keeps_no_memory(void **state) {
    (void)state;
    assert_int_equal(try_to_open(0, ASZ_CPU_FASTEST, ASZ_GIB), ASZ_BAD_ARGUMENT);
    assert_int_equal(try_to_open(ASZ_CPU_LONGEST + 1, ASZ_CPU_FASTEST, ASZ_GIB), ASZ_BAD_ARGUMENT);
    assert_int_equal(try_to_open(1000003, ASZ_CPU_SPLIT, ASZ_GIB), ASZ_BAD_ARGUMENT);
    assert_int_equal(try_to_open(268435399, ASZ_CPU_FASTEST, ASZ_GIB), ASZ_NO_MEMORY);
    for (int method = ASZ_CPU_BATCHED; method <= ASZ_CPU_BLUESTEIN; method++) {
        int64_t limit = 64;
        while (try_to_open(59 * INT64_C(6), (asz_cpu_method)method, limit) == ASZ_NO_MEMORY)
            limit += 128;
        assert_in_range(limit, 1024, ASZ_MIB);
    }
}

static void the_longest_length_has_small_tables(void **state) {
    (void)state;
    assert_int_equal(try_to_open(ASZ_CPU_LONGEST, ASZ_CPU_FASTEST, 8 * ASZ_MIB), ASZ_OK);
}

int main(void) {
    if (asz_isa_choose(&isa) != ASZ_OK) {
        printf("skipped: %s\n", asz_error_message());
        return ASZ_TEST_SKIPPED;
    }
    if (asz_pool_open(3, &pool) != ASZ_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_every_length_to_2000),
        cmocka_unit_test(each_method_takes_both_precisions_and_directions),
        cmocka_unit_test(transforms_long_lengths),
        cmocka_unit_test(follows_strides_and_works_in_place),
        cmocka_unit_test(refuses_what_it_cannot_do_and_keeps_no_memory),
        cmocka_unit_test(the_longest_length_has_small_tables),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_pool_close(pool);
    fftw_cleanup();
    return failures;
}
