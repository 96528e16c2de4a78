/* The ways in which host arrays reach the CPU engine, on the instruction set that ANYSIZE_ISA names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "fft/executor.h"
#include "fft/trial.h"
#include "support/gpu.h"
#include "support/random.h"

enum { THREADS = 3 };

static asz_context *context;
static uint64_t seed = 1;
static int rounds = 1;

/* The middle axis is transformed. */
// clang-format off
static const int64_t shapes[][3] = {
    /* Lanes from rows: fewer scalars than a group, a ragged last square, whole vectors, many groups */
    {37, 1, 1}, {37, 2, 1}, {21, 3, 1}, {19, 7, 1}, {40, 18, 1}, {1100, 6, 1}, {33, 45, 1}, {17, 94, 1},
    /* Lanes from columns: several tiles and a part of one; first loops too short to fill a tile */
    {1, 12, 75}, {2, 63, 29}, {1, 200, 19}, {50, 6, 3}, {23, 35, 2}, {9, 66, 5},
    /* Packed lines: one strip, two, a part of a tile, a last pass that cannot store, a mirror of several runs */
    {1, 64, 1}, {3, 1024, 1}, {2, 2400, 1}, {1, 32 * INT64_C(37), 1}, {1, 8192 + 1024, 1},
    /* Matrices: ragged tiles, ends that meet within a vector, Bluestein's short last row, strided, shared */
    {1, 315, 1}, {2, 2 * INT64_C(1155), 1}, {1, 1009, 1}, {1, 2 * INT64_C(719), 1}, {1, 3125, 2}, {1, 2 * INT64_C(10007), 1},
    {1, 27 * INT64_C(1155), 1}, {1, 1 << 16, 1}};
// clang-format on

static asz_fft_options options_for(const int64_t *shape, asz_fft_kind kind) {
    static const int middle = 1;
    return (asz_fft_options){.rank = 3,
                             .shape = shape,
                             .axis_count = 1,
                             .axes = &middle,
                             .kind = kind,
                             .norm = (asz_fft_norm)random_between(&seed, ASZ_NORM_BACKWARD, ASZ_NORM_FORWARD),
                             .double_precision = random_between(&seed, 0, 1)};
}

static void for_each_shape_and_kind(void (*check)(asz_fft_options options)) {
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < ASZ_COUNT_OF(shapes); i++) {
            const bool flip = random_between(&seed, 0, 1);
            check(options_for(shapes[i], flip ? ASZ_FFT : ASZ_IFFT));
            check(options_for(shapes[i], flip ? ASZ_IHFFT : ASZ_RFFT));
            check(options_for(shapes[i], flip ? ASZ_IRFFT : ASZ_HFFT));
        }
}

static void check_placements(asz_fft_options options) {
    fft_assert_right(context, &options);
    options.in_place = options.kind <= ASZ_IFFT || options.shape[2] == 1;
    options.double_precision ^= true;
    fft_assert_right(context, &options);

    fft_case drawn = {.options = options, .axes = {1}, .seed = 1, .shift = 1};
    memcpy(drawn.shape, options.shape, sizeof shapes[0]);
    drawn.options.shape = drawn.shape;
    drawn.options.in_place = random_between(&seed, 0, 1);
    fft_random_strides(&drawn, &seed);
    fft_assert_case(context, &drawn);
}

static void takes_each_route_apart_in_place_and_with_strides(void **state) {
    (void)state;
    for_each_shape_and_kind(check_placements);
}

/* Each has kernels of its own as the last pass of a packed line, and as the first of a real one. */
static void takes_each_radix(void **state) {
    (void)state;
    for (int64_t radix = 2; radix <= ASZ_LARGEST_BUTTERFLY; radix++) {
        const int64_t packed[] = {1, ASZ_MOST_LANES * radix * (radix % 2 == 0 ? 1 : radix), 1},
                      real[] = {1, radix * 17, ASZ_MOST_LANES};
        const asz_fft_options each[] = {options_for(packed, ASZ_IFFT),
                                        options_for(real, radix % 4 == 1 ? ASZ_RFFT : ASZ_IRFFT)};
        for (int i = 0; i < ASZ_COUNT_OF(each); i++)
            fft_assert_right(context, &each[i]);
    }
}

/* The steps find an element in the trial's packed values. Loading, an array that is there must agree. */
#define DEFINE_STEPS(real)                                                                                   \
    ASZ_FFT_STEP(                                                                                            \
        load_##real, real,                                                                                   \
        {                                                                                                    \
            table values;                                                                                    \
            bool alone;                                                                                      \
        },                                                                                                   \
        {                                                                                                    \
            const fft_value *value = value_at(args.values, batch, index);                                    \
            re = args.alone ? (real)value->re : 2 * (real)value->re - re;                                    \
            im = args.alone ? (real)value->im : 2 * (real)value->im - im;                                    \
        });                                                                                                  \
    ASZ_FFT_STEP(                                                                                            \
        store_##real, real, { table sums; },                                                                 \
        {                                                                                                    \
            value_at(args.sums, batch, index)->re += re;                                                     \
            value_at(args.sums, batch, index)->im += im;                                                     \
            re = -re, im = -im;                                                                              \
        })

typedef struct {
    fft_value *values;
    int64_t length, inner;
} table;

static fft_value *value_at(table within, int64_t batch, int64_t index) {
    return &within
                .values[(batch / within.inner * within.length + index) * within.inner + batch % within.inner];
}

DEFINE_STEPS(float);
DEFINE_STEPS(double);

/* The sums start at zero, so an element that the store step sees twice, or never, is wrong in them. */
static void check_steps(asz_fft_options options) {
    const int64_t way = random_between(&seed, 0, 4);
    options.load = way == 0 ? NULL : options.double_precision ? &load_double : &load_float;
    options.store = options.double_precision ? &store_double : &store_float;
    options.no_input = way == 1 || way == 2;
    options.no_output = way == 2 || way == 3;
    fft_trial trial;
    fft_trial_open(&trial, context, &options, seed, 0);
    const fft_layout *in = &trial.input.layout, *out = &trial.output.layout;
    for (fft_value *value = trial.input.values; value < trial.input.values + in->count; value++)
        *value = (fft_value){(float)value->re, (float)value->im};
    fft_value *sums = fft_allocate(out->count, sizeof *sums);
    const load_float_args load = {{trial.input.values, in->shape[1], in->shape[2]}, options.no_input};
    const store_float_args store = {{sums, out->shape[1], out->shape[2]}};
    asz_assert_ok(fft_trial_run(&trial, &(asz_fft_call){.load_args = &load, .store_args = &store}));
    for (int64_t i = 0; i < out->count && !options.no_output; i++)
        assert_true(trial.output.values[i].re == -sums[i].re && trial.output.values[i].im == -sums[i].im);
    memcpy(trial.output.values, sums, (size_t)out->count * sizeof *sums);
    if (fft_trial_error(&trial) > fft_tolerance(&options))
        fail_msg("%s: an error of %g", fft_describe(&options).text, fft_trial_error(&trial));
    free(sums);
    fft_trial_close(&trial);
}

static void runs_steps_on_each_route(void **state) {
    (void)state;
    for_each_shape_and_kind(check_steps);
}

/* A clean run comes first. The second has NaN in line 0 and in all scratch, and arrays at odd scalars. */
static void check_isolation(asz_fft_options options) {
    options.double_precision = false;
    const fft_layout in = fft_layout_of(&options, FFT_INPUT), out = fft_layout_of(&options, FFT_OUTPUT);
    const int64_t input_floats = in.count * in.reals, output_floats = out.count * out.reals;
    float *input = fft_allocate(input_floats + 1, sizeof(float)),
          *clean = fft_allocate(output_floats, sizeof(float));
    float *output = fft_allocate(output_floats + 1, sizeof(float));
    for (int64_t i = 0; i < input_floats; i++)
        input[i] = (float)random_fraction(&seed);
    asz_fft_plan *plan;
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    asz_assert_ok(asz_fft_run(plan, input, clean, NULL));

    memmove(input + 1, input, (size_t)input_floats * sizeof(float));
    input[1] = NAN;
    const size_t bytes = (size_t)asz_round_up(asz_fft_scratch_bytes(plan), ASZ_SCRATCH_ALIGNMENT);
    void *scratch = memset(aligned_alloc(ASZ_SCRATCH_ALIGNMENT, bytes), UINT8_MAX, bytes);
    asz_assert_ok(asz_fft_run(plan, input + 1, output + 1,
                              &(asz_fft_call){.scratch = scratch, .scratch_bytes = (int64_t)bytes}));
    assert_true(isnan(output[1]));
    for (int64_t i = 0; i < output_floats; i++) {
        const int64_t element = i / out.reals;
        const bool in_first_line = element % out.shape[2] == 0 && element < out.shape[1] * out.shape[2];
        if (!in_first_line && output[i + 1] != clean[i])
            fail_msg("%s: element %" PRId64 " changed", fft_describe(&options).text, element);
    }
    asz_fft_close(plan);
    free(scratch), free(input), free(clean), free(output);
}

static void keeps_lines_apart_at_any_alignment(void **state) {
    (void)state;
    for_each_shape_and_kind(check_isolation);
}

/* Slabs through all sweeps, with a middle array for each worker; through two of three; and none. */
static void takes_slabs_through_several_sweeps(void **state) {
    (void)state;
    static const int64_t cubes[][3] = {{301, 6, 10}, {13, 31, 40}, {50, 3, 222}, {2, 70, 90}};
    static const int axes[] = {0, 1, 2};
    for (int i = 0; i < ASZ_COUNT_OF(cubes); i++)
        for (asz_fft_kind kind = ASZ_IFFT; kind <= ASZ_IRFFT; kind++)
            for (int first = 0; first < 2; first++) {
                asz_fft_options options = options_for(cubes[i], kind);
                options.axes = axes + first;
                options.axis_count = 3 - first;
                options.in_place = i == 1 && first == 1;
                fft_assert_right(context, &options);
            }
}

/* Primes whose convolution would nest, a matrix product, and Bluestein's method. */
static void stays_near_the_error_of_a_power_of_two(void **state) {
    (void)state;
    static const int64_t lengths[] = {83, 149, 223, 619, 669, 971, 1291, 1949};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        for (int variant = 0; variant < 4; variant++) {
            int64_t shape[] = {variant / 2 == 0 ? 1 : 8, lengths[i]};
            const asz_fft_options options = {.rank = 2,
                                             .shape = shape,
                                             .axis_count = 1,
                                             .axes = (int[]){1},
                                             .double_precision = variant % 2};
            double error, round_error;
            asz_assert_ok(fft_measure(context, &options, 1, 0, &error));
            shape[1] = INT64_C(1) << lround(log2((double)lengths[i]));
            asz_assert_ok(fft_measure(context, &options, 1, 0, &round_error));
            if (error > 3 * round_error)
                fail_msg("length %" PRId64 ", variant %d: %g times the error", lengths[i], variant,
                         error / round_error);
        }
}

static asz_status try_within(int64_t limit, int64_t length, int64_t lines, int64_t *scratch_bytes) {
    const asz_problem problem = {.scale = 1,
                                 .axis_count = 1,
                                 .dimension_count = 2,
                                 .dimensions = {{length, 1, 1}, {lines, length, length}}};
    asz_budgets budgets = {.host = {"host", limit}};
    asz_executor *executor;
    const asz_status status = asz_cpu_executor_open(context, &problem, &budgets, &executor);
    *scratch_bytes = status == ASZ_OK ? executor->scratch_bytes : 0;
    assert_in_range(budgets.host.used + *scratch_bytes, 0, limit);
    asz_executor_close(executor);
    assert_int_equal(budgets.host.used, 0);
    return status;
}

static void takes_fewer_workers_to_fit_its_budget(void **state) {
    (void)state;
    const int64_t length = INT64_C(1) << 18, line_bytes = 8 * length;
    int64_t bytes;
    asz_assert_ok(try_within(ASZ_GIB, length, 30, &bytes));
    assert_true(bytes > THREADS * line_bytes);
    asz_assert_ok(try_within(2 * line_bytes, length, 30, &bytes));
    assert_true(bytes > line_bytes);
    for (int64_t limit = 1000; limit < line_bytes; limit *= 3)
        assert_int_equal(try_within(limit, length, 30, &bytes), ASZ_NO_MEMORY);
}

static void plans_the_longest_line_and_leaves_longer_ones_to_pieces(void **state) {
    (void)state;
    int64_t bytes;
    asz_assert_ok(try_within(9 * ASZ_CPU_LONGEST, ASZ_CPU_LONGEST, 1, &bytes));
    assert_true(bytes > 8 * ASZ_CPU_LONGEST);
    assert_int_equal(try_within(ASZ_TOO_LARGE, ASZ_CPU_LONGEST + 2, 1, &bytes), ASZ_NO_MEMORY);
}

typedef struct {
    asz_context *context;
    _Atomic int64_t *seen;
} interruption;

ASZ_FFT_STEP(
    interrupting, float, { interruption at; },
    {
        asz_context_interrupt(args.at.context);
        ++*args.at.seen;
    });

static void stops_soon_after_an_interrupt(void **state) {
    (void)state;
    static const int64_t large[][3] = {{1 << 18, 30, 1}, {1 << 11, 1 << 12, 1}, {1, 1 << 23, 1}};
    for (int i = 0; i < ASZ_COUNT_OF(large); i++) {
        _Atomic int64_t seen = 0;
        interrupting_args args = {{NULL, &seen}};
        asz_assert_ok(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = 1},
                                       &args.at.context));
        asz_fft_options options = options_for(large[i], ASZ_FFT);
        options.double_precision = false;
        options.load = options.store = &interrupting;
        options.no_input = options.no_output = true;
        const asz_fft_call call = {.load_args = &args, .store_args = &args};
        assert_int_equal(asz_fft(args.at.context, &options, NULL, NULL, &call), ASZ_INTERRUPTED);
        assert_in_range(seen, 1, large[i][0] * large[i][1] / 16);
        asz_context_close(args.at.context);
    }
}

/* An argument repeats the random choices so many times. */
int main(int argc, char **argv) {
    asz_test_need_isa();
    rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    if (asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = THREADS}, &context) !=
        ASZ_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_each_route_apart_in_place_and_with_strides),
        cmocka_unit_test(takes_each_radix),
        cmocka_unit_test(runs_steps_on_each_route),
        cmocka_unit_test(keeps_lines_apart_at_any_alignment),
        cmocka_unit_test(takes_slabs_through_several_sweeps),
        cmocka_unit_test(stays_near_the_error_of_a_power_of_two),
        cmocka_unit_test(takes_fewer_workers_to_fit_its_budget),
        cmocka_unit_test(plans_the_longest_line_and_leaves_longer_ones_to_pieces),
        cmocka_unit_test(stops_soon_after_an_interrupt),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(context);
    return failures;
}
