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
#include "fft/cpu/tables.h"
#include "support/gpu.h"
#include "support/random.h"

enum { SHARED_LENGTH = 1 << 15 };

static asz_isa isa;
static asz_pool *pool;
static uint64_t seed = 1;

typedef struct {
    asz_transform transform;
    asz_cpu_method method;
    int64_t batch;
    bool stores_last_pass;
} trial;

static asz_cpu_fft_request request_for(const trial *run) {
    return (asz_cpu_fft_request){run->transform, asz_cpu_kernels_of(isa, run->transform.precision), 1,
                                 run->batch, run->method};
}

/* Packed transforms, of which the steps work on those from `first` on. */
typedef struct {
    const trial *run;
    const asz_cpu_fft_shape *shape;
    fftw_complex *input, *output;
    int64_t first;
} arrays;

/* Where the first `lanes` of a tile's point are in the arrays. The others hold nothing. */
typedef struct {
    int64_t first, stride, lanes;
} elements;

static elements elements_at(const arrays *work, const asz_cpu_tile *tile, int64_t point) {
    const int64_t length = work->run->transform.length, lanes = work->shape->lanes;
    if (work->shape->method == ASZ_CPU_BATCHED) {
        const int64_t line = work->first + point / length * lanes;
        return (elements){line * length + point % length, length, asz_min(lanes, work->run->batch - line)};
    }
    const int64_t index = tile->first + point * tile->step;
    return (elements){work->first * length + index, 1,
                      asz_min(lanes, asz_min(tile->step - tile->first, length - index))};
}

static asz_points points_of(const arrays *work, const asz_cpu_tile *tile) {
    return (asz_points){tile->points, work->shape->lanes, work->run->transform.precision};
}

static void load(const void *self, const asz_cpu_tile *tile) {
    const arrays *work = self;
    const asz_points points = points_of(work, tile);
    memset(points.data, 0, (size_t)(tile->count * points.lanes * asz_complex_bytes(points.precision)));
    for (int64_t point = 0; point < tile->count; point++) {
        const elements at = elements_at(work, tile, point);
        for (int lane = 0; lane < at.lanes; lane++) {
            const double *value = work->input[at.first + lane * at.stride];
            asz_points_set(points, point, lane, (asz_root){value[0], value[1]});
        }
    }
}

static asz_root bin_of_last_pass(asz_points points, int64_t radix, int64_t place, int lane) {
    const int64_t bin = place % radix;
    asz_root sum = {0, 0};
    for (int64_t j = 0; j < radix; j++) {
        const asz_root z = asz_points_get(points, place - bin + j, lane);
        const double angle = -2 * M_PI * (double)(j * bin % radix) / (double)radix;
        sum.re += z.re * cos(angle) - z.im * sin(angle);
        sum.im += z.re * sin(angle) + z.im * cos(angle);
    }
    return sum;
}

static bool does_last_pass(const arrays *work) {
    return work->run->stores_last_pass && work->shape->last_radix > 0;
}

static void store(const void *self, const asz_cpu_tile *tile) {
    const arrays *work = self;
    const asz_points points = points_of(work, tile);
    for (int64_t point = 0; point < tile->count; point++) {
        const int64_t row = point % work->shape->rows, place = point - row + work->shape->place[row];
        const elements at = elements_at(work, tile, point);
        for (int lane = 0; lane < at.lanes; lane++) {
            const asz_root bin = does_last_pass(work)
                                     ? bin_of_last_pass(points, work->shape->last_radix, place, lane)
                                     : asz_points_get(points, place, lane);
            memcpy(work->output[at.first + lane * at.stride], &bin, sizeof bin);
        }
    }
}

static void run_engine(const trial *run, fftw_complex *input, fftw_complex *output) {
    asz_budget budget = {"host", ASZ_GIB};
    const asz_cpu_fft_request request = request_for(run);
    asz_cpu_fft *fft = NULL;
    assert_int_equal(asz_cpu_fft_open(&request, &budget, &fft), ASZ_OK);
    const asz_cpu_fft_shape *shape = asz_cpu_fft_shape_of(fft);
    assert_true(run->method == ASZ_CPU_FASTEST || run->method == shape->method);
    asz_cpu_crew crew = {pool, run->transform.length < SHARED_LENGTH ? 1 : asz_pool_threads(pool)};
    asz_memory scratch;
    assert_int_equal(asz_host_alloc(&budget, asz_cpu_fft_scratch_bytes(fft, crew.workers), &scratch), ASZ_OK);
    crew.scratch = scratch.data;
    assert_int_equal(asz_cpu_fft_prepare(fft, &crew), ASZ_OK);
    arrays work = {run, shape, input, output, 0};
    const asz_cpu_steps steps = {load, store, &work, .does_last_pass = does_last_pass(&work)};
    const bool batched = shape->method == ASZ_CPU_BATCHED;
    for (; work.first < run->batch; work.first += batched ? shape->depth * shape->lanes : 1)
        if (batched)
            asz_cpu_fft_run_batch(fft, &steps,
                                  asz_min(shape->depth, asz_ceil_div(run->batch - work.first, shape->lanes)),
                                  scratch.data);
        else
            assert_int_equal(asz_cpu_fft_run_one(fft, &steps, &crew), ASZ_OK);
    asz_host_free(&scratch);
    asz_cpu_fft_close(fft);
    assert_int_equal(budget.used, 0);
}

/* The root mean square of the error over that of the result. It transforms the input in place. */
static double error_of(const trial *run, fftw_complex *input, fftw_complex *output) {
    const int length = (int)run->transform.length;
    fftw_plan plan =
        fftw_plan_many_dft(1, &length, (int)run->batch, input, NULL, 1, length, input, NULL, 1, length,
                           run->transform.inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    double error = 0, power = 0;
    for (int64_t i = 0; i < length * run->batch; i++)
        for (int part = 0; part < 2; part++) {
            error += pow(output[i][part] - input[i][part], 2);
            power += pow(input[i][part], 2);
        }
    return sqrt(error / power);
}

static void check(trial run) {
    const bool single = run.transform.precision == ASZ_SINGLE_PRECISION;
    const size_t count = (size_t)(run.transform.length * run.batch);
    fftw_complex *input = test_malloc(count * sizeof *input), *output = test_calloc(count, sizeof *output);
    for (size_t i = 0; i < 2 * count; i++)
        input[i / 2][i % 2] = (float)(random_fraction(&seed) - 0.4);
    run_engine(&run, input, output);
    const double error = error_of(&run, input, output) / (single ? FLT_EPSILON : DBL_EPSILON);
    if (!(error < 4 + log2((double)run.transform.length) / 2))
        fail_msg("length %" PRId64 ", method %d, precision %d, inverse %d: an error of %g epsilons",
                 run.transform.length, run.method, run.transform.precision, run.transform.inverse, error);
    test_free(input);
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

/* 719 pads Rader's convolution and 2621 nests it. 323 and 1147 have two primes with no butterfly. */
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

static void a_store_step_may_do_the_last_pass(void **state) {
    (void)state;
    static const int64_t lengths[] = {1, 8, 29, 60, 257, 323, 1024, 5240};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        for (int method = ASZ_CPU_BATCHED; method <= ASZ_CPU_BLUESTEIN; method++)
            check((trial){any_kind(lengths[i]), (asz_cpu_method)method, lengths[i] < 32 ? 70 : 1, true});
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
    assert_int_equal(try_to_open(ASZ_CPU_LONGEST, ASZ_CPU_FASTEST, 32 * ASZ_MIB), ASZ_OK);
}

int main(void) {
    asz_test_need_isa();
    if (asz_pool_open(3, &pool) != ASZ_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_every_length_to_2000),
        cmocka_unit_test(each_method_takes_both_precisions_and_directions),
        cmocka_unit_test(a_store_step_may_do_the_last_pass),
        cmocka_unit_test(transforms_long_lengths),
        cmocka_unit_test(refuses_what_it_cannot_do_and_keeps_no_memory),
        cmocka_unit_test(the_longest_length_has_small_tables),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_pool_close(pool);
    fftw_cleanup();
    return failures;
}
