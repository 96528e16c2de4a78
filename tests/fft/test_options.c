/* Options that are refused, and the problems that the others become. */
#include <math.h>
#include <stdlib.h>

#include "fft/layout.h"
#include "fft/rig.h"
#include "support/random.h"

ASZ_FFT_STEP(
    scaled, float, { float by; }, { re *= args.by; });

static asz_status open_and_close(asz_context *context, asz_fft_options options) {
    asz_fft_plan *plan = (asz_fft_plan *)&options;
    const asz_status status = asz_fft_open(context, &options, &plan);
    assert_true((plan == NULL) == (status != ASZ_OK));
    asz_fft_close(plan);
    return status;
}

#define REFUSED(words, ...)                                                                                  \
    asz_assert_fails(open_and_close(*state, (asz_fft_options){__VA_ARGS__}), ASZ_BAD_ARGUMENT, words)

static void assert_usable(asz_context *context) {
    const asz_fft_options options = rig_on_host(rig_rows(2));
    fft_assert_right(context, &options);
}

static void bad_shapes_and_axes_are_refused(void **state) {
    REFUSED("rank must be at least 1, not 0", 0, SIZES(4));
    REFUSED("not -1", -1, SIZES(4));
    REFUSED("shape is null", 1, NULL);
    REFUSED("length of axis 1 must be at least 1, not 0", 2, SIZES(4, 0));
    REFUSED("not -4", 2, SIZES(-4, 3), 1);
    REFUSED("axis 2 is out of range for rank 2", 2, SIZES(4, 3), 1, AXES(2));
    REFUSED("axis -3 is out of range", 2, SIZES(4, 3), 1, AXES(-3));
    REFUSED("axis 1 is repeated", 2, SIZES(4, 1), 2, AXES(1, -1));
    REFUSED("axis_count", 2, SIZES(4, 3), 3, AXES(0, 1, 0));
    REFUSED("axis_count", 2, SIZES(4, 3), 0, AXES(0));
    REFUSED("axis_count", 2, SIZES(4, 3), -1);
    assert_usable(*state);
}

static void sizes_that_overflow_are_refused(void **state) {
    const int64_t big = INT64_C(1) << 32;
    REFUSED("overflows", 2, SIZES(big, big));
    REFUSED("overflows", 1, SIZES(INT64_MAX), .kind = ASZ_RFFT);
    REFUSED("overflows", 2, SIZES(big, big), .input_strides = SIZES(0, 0));
    REFUSED("input's size overflows", 1, SIZES(4), .input_strides = SIZES(INT64_MAX / 8));
    REFUSED("input's size overflows", 1, SIZES(2), .input_strides = SIZES(INT64_MIN));
    REFUSED("output's size overflows", 2, SIZES(3, 2), .output_strides = SIZES(-INT64_MAX, 1));
    assert_usable(*state);
}

static void bad_choices_and_null_pointers_are_refused(void **state) {
    REFUSED("6 is not a kind", 1, SIZES(4), .kind = (asz_fft_kind)6);
    REFUSED("-1 is not a normalisation", 1, SIZES(4), .norm = (asz_fft_norm)-1);
    REFUSED("9 is not an engine", 1, SIZES(4), .engine = (asz_fft_engine)9);
    REFUSED("CPU engine", 1, SIZES(4), .on_device = true, .engine = ASZ_ENGINE_CPU);
    REFUSED("both its functions", 1, SIZES(4), .allocator = &(asz_allocator){0});
    const asz_fft_options options = {1, SIZES(4)};
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(NULL, &options, &plan), ASZ_BAD_ARGUMENT, "context is null");
    asz_assert_fails(asz_fft_open(*state, NULL, &plan), ASZ_BAD_ARGUMENT, "options are null");
    asz_assert_fails(asz_fft_open(*state, &options, NULL), ASZ_BAD_ARGUMENT, "plan is null");
    asz_assert_fails(asz_fft_run(NULL, NULL, NULL, NULL), ASZ_BAD_ARGUMENT, "plan is null");
    asz_assert_fails(asz_fft(NULL, &options, NULL, NULL, NULL), ASZ_BAD_ARGUMENT, "context is null");
    asz_assert_fails(asz_fft_cache_limit(*state, -1, 0), ASZ_BAD_ARGUMENT, "negative");
    assert_usable(*state);
}

static void a_cpu_context_refuses_what_needs_a_gpu(void **state) {
    (void)state;
    asz_context *context = NULL;
    asz_assert_ok(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &context));
    asz_assert_fails(open_and_close(context, rig_rows(1)), ASZ_NO_DEVICE, "on_device needs a GPU");
    asz_assert_fails(open_and_close(context, (asz_fft_options){1, SIZES(4), .engine = ASZ_ENGINE_GPU}),
                     ASZ_NO_DEVICE, "engine needs a GPU");
    assert_usable(context);
    asz_context_close(context);
}

static void steps_must_suit_the_transform(void **state) {
    asz_fft_step only_text = scaled, only_function = scaled, heavy = scaled, no_members = scaled;
    only_text.function = NULL;
    only_function.text = NULL;
    heavy.args_bytes = ASZ_FFT_MOST_ARGS_BYTES + 1;
    no_members.members = NULL;
    REFUSED("load step has no function", 1, SIZES(4), .load = &only_text);
    REFUSED("store step has no text", 1, SIZES(4), .on_device = true, .store = &only_function);
    REFUSED("precision", 1, SIZES(4), .double_precision = true, .load = &scaled);
    REFUSED("precision", 1, SIZES(4), .double_precision = true, .on_device = true, .load = &scaled);
    REFUSED("257 bytes", 1, SIZES(4), .load = &heavy);
    REFUSED("members", 1, SIZES(4), .on_device = true, .load = &no_members);
    REFUSED("need the CPU engine", 1, SIZES(4), .load = &scaled, .engine = ASZ_ENGINE_GPU);
    REFUSED("no_input needs a load step", 1, SIZES(4), .store = &scaled, .no_input = true);
    REFUSED("no_output needs a store step", 1, SIZES(4), .load = &scaled, .no_output = true);
    REFUSED("in place", 1, SIZES(4), .in_place = true, .load = &scaled, .no_input = true);

    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(*state, &(asz_fft_options){1, SIZES(4), .load = &only_function}, &plan));
    assert_int_equal(asz_fft_engine_of(plan), ASZ_ENGINE_CPU);
    asz_fft_close(plan);
}

static void layouts_that_cannot_work_are_refused(void **state) {
    REFUSED("overlap", 1, SIZES(4), .output_strides = SIZES(0));
    REFUSED("stride 3 does not step over", 2, SIZES(2, 4), .output_strides = SIZES(3, 1));
    REFUSED("overlap", 2, SIZES(2, 2), .output_strides = SIZES(5, -5));
    REFUSED("same strides", 2, SIZES(4, 4), .input_strides = SIZES(1, 4), .in_place = true);
    REFUSED("twice", 2, SIZES(3, 8), .input_strides = SIZES(8, 1), .kind = ASZ_RFFT, .in_place = true);
    REFUSED("array's last", 2, SIZES(8, 3), 1, AXES(0), .kind = ASZ_RFFT, .in_place = true);
    REFUSED("room for its spectrum of 5", 2, SIZES(3, 8), 1, .input_strides = SIZES(4, 1),
            .output_strides = SIZES(8, 1), .kind = ASZ_IRFFT, .in_place = true);
    REFUSED("lines overlap", 2, SIZES(8, 3), 1, AXES(0), SIZES(3, 2), SIZES(3, 1), ASZ_RFFT,
            .in_place = true);
    assert_usable(*state);
}

enum { VIEW_RANK = 3, VIEW_SIDE = 6, MOST_CELLS = 1024, MIDDLE = MOST_CELLS / 2 };

/* Counts the view's visits to each cell, and says whether any cell now has two. */
static bool visit(const int64_t *shape, const int64_t *strides, int64_t origin, int *cells) {
    bool twice = false;
    for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++)
        twice |= ++cells[origin + i / shape[2] / shape[1] * strides[0] +
                         i / shape[2] % shape[1] * strides[1] + i % shape[2] * strides[2]] > 1;
    return twice;
}

static void every_sliced_and_transposed_view_may_be_an_output(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        uint64_t draw = seed;
        int64_t shape[VIEW_RANK], strides[VIEW_RANK], stride = 1;
        const int64_t turn = random_between(&draw, 0, VIEW_RANK - 1), way = random_between(&draw, 1, 2);
        for (int i = 0; i < VIEW_RANK; i++) {
            const int64_t side = random_between(&draw, 1, VIEW_SIDE), step = random_between(&draw, 1, side);
            const int64_t axis = (turn + way * i) % VIEW_RANK;
            shape[axis] = random_between(&draw, 1, asz_ceil_div(side, step));
            strides[axis] = stride * step * (random_between(&draw, 0, 1) * 2 - 1);
            stride *= side;
        }
        asz_request request;
        asz_assert_ok(
            asz_request_of(&(asz_fft_options){VIEW_RANK, shape, .output_strides = strides}, &request));
    }
}

static void nothing_that_overlaps_is_taken_to_be_apart(void **state) {
    (void)state;
    int outputs = 0, pairs = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t draw = seed;
        int64_t shape[VIEW_RANK], from[VIEW_RANK], to[VIEW_RANK];
        for (int i = 0; i < VIEW_RANK; i++) {
            shape[i] = random_between(&draw, 1, 3);
            to[i] = random_between(&draw, -24, 24);
            from[i] = random_between(&draw, 0, 2) > 0 ? to[i] : random_between(&draw, -24, 24);
        }
        asz_request request;
        if (asz_request_of(&(asz_fft_options){VIEW_RANK, shape, 0, NULL, from, to}, &request) != ASZ_OK)
            continue;
        int written[MOST_CELLS] = {0}, read[MOST_CELLS] = {0};
        const int64_t distance = random_between(&draw, -30, 30);
        assert_false(visit(shape, to, MIDDLE + distance, written));
        outputs++;
        static asz_complex64 memory[MOST_CELLS];
        if (!asz_arrays_are_apart(&request, memory + MIDDLE, memory + MIDDLE + distance))
            continue;
        (void)visit(shape, from, MIDDLE, read);
        for (int i = 0; i < MOST_CELLS; i++)
            assert_false(read[i] > 0 && written[i] > 0);
        pairs++;
    }
    assert_true(outputs > 5000 && pairs > 2000);
}

static void assert_dimension(const asz_problem *problem, int place, asz_dimension expected) {
    assert_memory_equal(&problem->dimensions[place], &expected, sizeof expected);
}

static void the_halved_axis_comes_first_and_then_the_shortest_strides(void **state) {
    (void)state;
    asz_request request;
    asz_fft_options options = {5,
                               SIZES(7, 6, 1, 3, 5),
                               4,
                               AXES(0, 2, -1, 1),
                               .kind = ASZ_IHFFT,
                               .norm = ASZ_NORM_ORTHO,
                               .load = &scaled,
                               .store = &scaled};
    asz_assert_ok(asz_request_of(&options, &request));
    const asz_problem *problem = &request.problem;
    assert_true(problem->sides == ASZ_REAL_TO_COMPLEX && problem->inverse);
    assert_true(problem->axis_count == 3 && problem->dimension_count == 4);
    assert_true(fabs(problem->scale * sqrt(210) - 1) < 1e-15);
    assert_dimension(problem, 0, (asz_dimension){6, 15, 15, 0, 5, 5});
    assert_dimension(problem, 1, (asz_dimension){5, 1, 1, 0, 1, 1});
    assert_dimension(problem, 2, (asz_dimension){7, 90, 60, 0, 30, 20});
    assert_dimension(problem, 3, (asz_dimension){3, 5, 5, 1, 0, 0});
}

static void any_rank_will_do(void **state) {
    enum { RANK = 300 };
    int64_t shape[RANK];
    for (int i = 0; i < RANK; i++)
        shape[i] = i == 3 || i == 200 ? 2 : 1;
    asz_complex64 values[] = {{1}, {2}, {4}, {8}};
    asz_fft_options options = {RANK, shape, 3, AXES(70, 3, -1), .in_place = true, .engine = ASZ_ENGINE_CPU};
    asz_assert_ok(asz_fft(*state, &options, values, values, NULL));
    assert_true(values[0].re == 5 && values[1].re == 10 && values[2].re == -3 && values[3].re == -6);
    REFUSED("axis 70 is repeated", RANK, shape, 3, AXES(70, 3, 70 - RANK));
}

static void real_columns_may_be_in_place_if_they_take_the_same_steps(void **state) {
    const asz_fft_options options = {2,        SIZES(8, 3),      1,
                                     AXES(0),  SIZES(6, 2),      SIZES(3, 1),
                                     ASZ_RFFT, .in_place = true, .engine = ASZ_ENGINE_CPU};
    fft_assert_right(*state, &options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(bad_shapes_and_axes_are_refused),
        RIG_TEST(sizes_that_overflow_are_refused),
        RIG_TEST(bad_choices_and_null_pointers_are_refused),
        cmocka_unit_test(a_cpu_context_refuses_what_needs_a_gpu),
        RIG_TEST(steps_must_suit_the_transform),
        RIG_TEST(layouts_that_cannot_work_are_refused),
        cmocka_unit_test(every_sliced_and_transposed_view_may_be_an_output),
        cmocka_unit_test(nothing_that_overlaps_is_taken_to_be_apart),
        cmocka_unit_test(the_halved_axis_comes_first_and_then_the_shortest_strides),
        RIG_TEST(any_rank_will_do),
        RIG_TEST(real_columns_may_be_in_place_if_they_take_the_same_steps),
    };
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
