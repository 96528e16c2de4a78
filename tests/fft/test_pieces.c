/* Each route through an array that is larger than the budget. The routes are the same for both devices, so
 * they are tried thoroughly here, where nothing is compiled. An argument multiplies the number of random
 * cases. */
#include <stdlib.h>
#include <string.h>

#include "fft/pieces/executor.h"
#include "fft/pieces/roots.h"
#include "fft/pieces/transpose.h"
#include "fft/pieces_trial.h"
#include "support/random.h"

enum { BUDGET = 256 << 10 };

static int scale = 1;
static asz_context *small, *ample;

static int open_contexts(void **state) {
    (void)state;
    small = pieces_open_context(ASZ_DEVICE_CPU, BUDGET);
    ample = pieces_open_context(ASZ_DEVICE_CPU, 0);
    return 0;
}

static int close_contexts(void **state) {
    (void)state;
    asz_context_close(small);
    asz_context_close(ample);
    return 0;
}

/* The reference is the slow part, so it serves both. */
static void assert_nearly_as_in_memory(asz_fft_options options) {
    fft_trial trial;
    fft_trial_open(&trial, small, &options, 1, 0);
    asz_assert_ok(fft_trial_run(&trial, NULL));
    fft_value *expected = fft_reference(&options, trial.input.values);
    const double error = fft_relative_error(trial.output.values, expected, trial.output.layout.count);
    trial.context = ample;
    asz_assert_ok(fft_trial_run(&trial, NULL));
    const double in_memory = fft_relative_error(trial.output.values, expected, trial.output.layout.count);
    if (!(error <= 2 * in_memory && error <= fft_tolerance(&options)))
        fail_msg("%s: the error is %.3g, and %.3g in memory", fft_describe(&options).text, error, in_memory);
    free(expected);
    fft_trial_close(&trial);
}

static void every_method_is_as_accurate_as_in_memory(void **state) {
    (void)state;
    static const struct {
        int64_t length;
        bool in_place;
    } lines[] = {{65536, false}, {65536, true},  {59049, false}, {60060, true},
                 {50000, true},  {12007, false}, {18002, false}};
    for (int i = 0; i < ASZ_COUNT_OF(lines); i++)
        for (asz_fft_kind kind = ASZ_IFFT; kind <= ASZ_IRFFT; kind++)
            assert_nearly_as_in_memory((asz_fft_options){SHAPED(lines[i].length), .kind = kind,
                                                         .in_place = lines[i].in_place,
                                                         .double_precision = (i + kind) % 2 == 1});
}

static void long_lines_may_have_any_strides_and_company(void **state) {
    (void)state;
    const asz_fft_options cases[] = {
        {SHAPED(36000, 2), ALONG(0), .in_place = true, .norm = ASZ_NORM_ORTHO},
        {SHAPED(3, 33333), .kind = ASZ_IHFFT, .output_strides = (int64_t[]){1, -4}},
        {SHAPED(2, 2, 40000), .kind = ASZ_HFFT, .output_strides = (int64_t[]){2, 1, 5}},
        {SHAPED(12000, 7), .kind = ASZ_IRFFT},
        {SHAPED(35000, 4), .kind = ASZ_RFFT, .in_place = true},
        {SHAPED(9001, 2), .norm = ASZ_NORM_FORWARD},
        {SHAPED(8209), .in_place = true},
        {SHAPED(3 * INT64_C(8209)), .norm = ASZ_NORM_ORTHO},
        {SHAPED(3 * INT64_C(4099)), .in_place = true, .double_precision = true},
        {SHAPED(25515), .kind = ASZ_RFFT, .in_place = true},
        {SHAPED(25515), .kind = ASZ_IRFFT, .in_place = true},
    };
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++)
        pieces_assert_right(small, cases[i]);
}

static void the_inverse_real_transform_needs_no_middle_array(void **state) {
    (void)state;
    pieces_assert_right(small, (asz_fft_options){SHAPED(400, 512), .kind = ASZ_IRFFT});
    pieces_assert_right(small,
                        (asz_fft_options){SHAPED(30, 41, 75), .kind = ASZ_HFFT, .double_precision = true});
    pieces_assert_right(small, (asz_fft_options){SHAPED(6, 9000, 3), ALONG(1, 2), .kind = ASZ_IRFFT});
}

static void random_shapes_and_strides_are_right(void **state) {
    (void)state;
    for (int64_t budget = 96 * ASZ_KIB; budget < BUDGET; budget += 50 * ASZ_KIB) {
        asz_context *context = pieces_open_context(ASZ_DEVICE_CPU, budget);
        pieces_assert_random(context, (uint64_t)budget, 12 * scale, 30000);
        asz_context_close(context);
    }
}

ASZ_FFT_STEP(
    fetch, double,
    {
        const fft_value *values;
        int64_t points;
    },
    {
        re = (double)args.values[batch * args.points + index].re;
        im = (double)args.values[batch * args.points + index].im;
    });

/* It adds, so that an element seen twice shows. */
ASZ_FFT_STEP(
    collect, double,
    {
        fft_value *values;
        int64_t points;
    },
    {
        args.values[batch * args.points + index].re += re;
        args.values[batch * args.points + index].im += im;
        re = -re;
    });

/* The first dimension is the batch. */
static void assert_steps_see_everything(asz_fft_options options) {
    options.load = &fetch, options.store = &collect, options.double_precision = true;
    fft_trial trial;
    fft_trial_open(&trial, small, &options, 2, 0);
    const int64_t count = trial.output.layout.count;
    fft_value *seen = fft_allocate(count, sizeof *seen);
    const fetch_args load = {trial.input.values, trial.input.layout.count / options.shape[0]};
    const collect_args store = {seen, count / options.shape[0]};
    asz_assert_ok(fft_trial_run(&trial, &(asz_fft_call){.load_args = &load, .store_args = &store}));
    fft_value *expected = fft_reference(&options, trial.input.values);
    if (!(fft_relative_error(seen, expected, count) <= fft_tolerance(&options)))
        fail_msg("%s: the store step saw the wrong values", fft_describe(&options).text);
    for (int64_t i = 0; i < count && !options.no_output; i++)
        assert_true(trial.output.values[i].re == -seen[i].re);
    free(expected);
    free(seen);
    fft_trial_close(&trial);
}

static void steps_work_on_every_route(void **state) {
    (void)state;
    for (asz_fft_kind kind = ASZ_IFFT; kind <= ASZ_IRFFT; kind++) {
        assert_steps_see_everything(
            (asz_fft_options){SHAPED(2, 18000), ALONG(1), .kind = kind, .in_place = true});
        assert_steps_see_everything(
            (asz_fft_options){SHAPED(2, 18225), ALONG(1), .kind = kind, .no_input = true});
        assert_steps_see_everything(
            (asz_fft_options){SHAPED(1, 12000), ALONG(1), .kind = kind, .no_output = true});
        assert_steps_see_everything(
            (asz_fft_options){SHAPED(9, 70, 90), ALONG(1, 2), .kind = kind, .no_output = true});
    }
    assert_steps_see_everything((asz_fft_options){SHAPED(2, 150, 240), ALONG(1, 2), .kind = ASZ_IRFFT});
}

/* The figure in the message is a budget that serves. */
static void assert_refused(asz_fft_options options) {
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(small, &options, &plan), ASZ_NO_MEMORY, "MiB of host memory is needed");
    const double needed = strtod(asz_error_message() + strlen("about"), NULL);
    asz_context *context = pieces_open_context(ASZ_DEVICE_CPU, (int64_t)(needed * (double)ASZ_MIB));
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    asz_fft_close(plan);
    asz_context_close(context);
}

static void what_cannot_be_done_is_refused_with_what_it_needs(void **state) {
    (void)state;
    assert_refused((asz_fft_options){SHAPED(100003), .in_place = true});
    assert_refused((asz_fft_options){SHAPED(10000019)});
    assert_refused(
        (asz_fft_options){SHAPED(500, 500), .store = &collect, .no_output = true, .double_precision = true});
    assert_refused((asz_fft_options){SHAPED(300, 300, 2), .kind = ASZ_IRFFT});
}

static void a_line_of_a_million_million_points_has_a_plan(void **state) {
    (void)state;
    asz_context *context = pieces_open_context(ASZ_DEVICE_CPU, 256 * ASZ_MIB);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &(asz_fft_options){SHAPED(INT64_C(1) << 40)}, &plan));
    assert_in_range(asz_fft_scratch_bytes(plan), 1, 256 * ASZ_MIB);
    asz_fft_close(plan);
    asz_assert_fails(asz_fft_open(context, &(asz_fft_options){SHAPED(INT64_C(1) << 41)}, &plan),
                     ASZ_BAD_ARGUMENT, "outside 1 to");
    asz_context_close(context);
}

static void roots_are_accurate_at_any_order(void **state) {
    (void)state;
    const int64_t orders[] = {2, 4097, 1000003, (INT64_C(1) << 41) - 1};
    asz_budget budget = {"host", ASZ_MIB};
    uint64_t dice = 1;
    for (int i = 0; i < ASZ_COUNT_OF(orders); i++) {
        asz_roots roots;
        asz_assert_ok(asz_roots_open(orders[i], true, &budget, &roots));
        for (int j = 0; j < 1000; j++) {
            const int64_t exponent = random_between(&dice, 0, orders[i] - 1);
            const long double angle = 2 * M_PIl * exponent / orders[i];
            const asz_root root = asz_root_at(&roots, exponent);
            assert_true(hypotl(root.re - cosl(angle), root.im - sinl(angle)) < 0x1.8p-52);
        }
        asz_host_free(&roots.tables);
    }
}

static void matrices_of_any_shape_are_transposed_in_place(void **state) {
    (void)state;
    enum { MOST = 24 };
    static asz_complex64 values[MOST * MOST], scratch[3 * MOST];
    const asz_view line = asz_array_view(values, ASZ_SINGLE_PRECISION, false);
    for (int rows = 1; rows <= MOST; rows++) {
        for (int columns = 1; columns <= MOST; columns++) {
            for (int i = 0; i < rows * columns; i++)
                values[i].re = (float)i;
            asz_assert_ok(asz_transpose_line(asz_context_pool(small), &line, rows, columns, (char *)scratch,
                                             sizeof scratch));
            for (int i = 0; i < rows * columns; i++)
                assert_int_equal((int)values[i].re, i % rows * columns + i / rows);
        }
    }
}

static bool pays(int64_t length, int64_t batch, int threads) {
    const asz_problem problem = {.axis_count = 1, .dimension_count = 2, .dimensions = {{length}, {batch}}};
    return asz_gpu_pays(&problem, threads, 64 * ASZ_GIB);
}

static void the_gpu_pays_only_for_much_hard_work(void **state) {
    (void)state;
    assert_false(pays(1000003, 1, 1));
    assert_false(pays(1024, 1 << 24, 16));
    assert_true(pays(1000003, 4096, 16));
}

int main(int argc, char **argv) {
    scale = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_is_as_accurate_as_in_memory),
        cmocka_unit_test(long_lines_may_have_any_strides_and_company),
        cmocka_unit_test(the_inverse_real_transform_needs_no_middle_array),
        cmocka_unit_test(random_shapes_and_strides_are_right),
        cmocka_unit_test(steps_work_on_every_route),
        cmocka_unit_test(what_cannot_be_done_is_refused_with_what_it_needs),
        cmocka_unit_test(a_line_of_a_million_million_points_has_a_plan),
        cmocka_unit_test(roots_are_accurate_at_any_order),
        cmocka_unit_test(matrices_of_any_shape_are_transposed_in_place),
        cmocka_unit_test(the_gpu_pays_only_for_much_hard_work),
    };
    return cmocka_run_group_tests(tests, open_contexts, close_contexts);
}
