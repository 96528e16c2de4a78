/* The GPU engine's plain transforms against FFTW in double precision, through every kind of pass. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fftw3.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "fft/gpu/kernel/arguments.h"
#include "fft/gpu/plan.h"
#include "support/gpu.h"
#include "support/random.h"

typedef struct {
    asz_transform transform;
    asz_recipe_bias bias;
    int64_t batch;
    asz_strides input, output; /* zero for packed arrays */
} trial;

typedef struct {
    asz_context *context;
    asz_budgets budgets;
    asz_stream *stream;
} bench;

static int open_bench(void **state) {
    bench *rig = *state = calloc(1, sizeof *rig);
    rig->context = asz_test_open_gpu(NULL);
    asz_assert_ok(asz_context_budgets(rig->context, &rig->budgets));
    asz_assert_ok(asz_stream_open(asz_context_gpu(rig->context), &rig->stream));
    return 0;
}

static int close_bench(void **state) {
    bench *rig = *state;
    asz_stream_close(rig->stream);
    assert_int_equal(rig->budgets.device.used, 0);
    asz_context_close(rig->context);
    free(rig);
    return asz_test_reset_knobs(state);
}

static int open_old_card(void **state) {
    asz_test_set_knob("SIMGPU_ARCH", 52);
    return open_bench(state);
}

static int64_t extent_of(const trial *t, asz_strides strides) {
    return (t->batch - 1) * strides.batch + (t->transform.length - 1) * strides.element + 1;
}

/* Copies `count` complex numbers between doubles on the host and the trial's precision on the device. */
static void move(const bench *rig, const trial *t, asz_copy_direction way, double *host,
                 const asz_memory *device) {
    const bool narrow = t->transform.precision == ASZ_SINGLE_PRECISION, up = way == ASZ_UPLOAD;
    const int64_t reals = device->bytes / (narrow ? 4 : 8);
    float *floats = calloc((size_t)reals, sizeof *floats);
    for (int64_t i = 0; i < reals && up; i++)
        floats[i] = (float)host[i];
    void *near = narrow ? (void *)floats : host;
    const asz_copy copy = {up ? device->data : near, up ? near : device->data, device->bytes, 1, 0, 0};
    asz_assert_ok(asz_stream_copy(rig->stream, way, copy));
    asz_assert_ok(asz_stream_wait(rig->stream));
    for (int64_t i = 0; i < reals && narrow; i++)
        host[i] = floats[i];
    free(floats);
}

/* What lies between the output's elements must still be what it was. */
static void compare(const trial *t, double *input, double *before, const double *found) {
    const fftw_iodim64 axis = {t->transform.length, t->input.element, t->output.element};
    const fftw_iodim64 batch = {t->batch, t->input.batch, t->output.batch};
    fftw_plan plan = fftw_plan_guru64_dft(1, &axis, 1, &batch, (fftw_complex *)input, (fftw_complex *)before,
                                          t->transform.inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    const double epsilon = t->transform.precision == ASZ_SINGLE_PRECISION ? 0x1p-24 : 0x1p-53;
    const double allowed = 24 * epsilon * sqrt((double)t->transform.length);
    for (int64_t i = 0; i < 2 * extent_of(t, t->output); i++)
        if (!(fabs(found[i] - before[i]) <= allowed))
            fail_msg("length %ld, seed %lu: number %ld is %g, not %g", (long)t->transform.length,
                     (unsigned long)t->bias.seed, (long)i / 2, found[i], before[i]);
}

static double *random_array(uint64_t *seed, int64_t count) {
    double *values = calloc((size_t)count, 2 * sizeof *values);
    for (int64_t i = 0; i < 2 * count; i++)
        values[i] = (float)(2 * random_fraction(seed) - 1);
    return values;
}

static asz_recipe check(bench *rig, trial t) {
    const asz_strides packed = {1, t.transform.length};
    t.batch = t.batch != 0 ? t.batch : 3;
    t.input = t.input.element != 0 ? t.input : packed;
    t.output = t.output.element != 0 ? t.output : packed;
    const int64_t in_count = extent_of(&t, t.input), out_count = extent_of(&t, t.output);
    const int64_t bytes = asz_complex_bytes(t.transform.precision);
    const asz_gpu_steps steps = asz_gpu_strided_steps(t.transform.precision, t.input);
    asz_gpu *gpu = asz_context_gpu(rig->context);
    asz_gpu_fft *plan = NULL;
    asz_memory in, out, scratch;
    asz_assert_ok(asz_gpu_fft_open(rig->context, &rig->budgets.device, t.transform, &steps, t.bias, &plan));
    asz_assert_ok(asz_device_alloc(gpu, &rig->budgets.device, in_count * bytes, &in));
    asz_assert_ok(asz_device_alloc(gpu, &rig->budgets.device, out_count * bytes, &out));
    asz_assert_ok(asz_device_alloc(gpu, &rig->budgets.device, 2 * asz_gpu_fft_frame_bytes(plan), &scratch));

    uint64_t seed = (uint64_t)t.transform.length;
    double *input = random_array(&seed, in_count), *before = random_array(&seed, out_count);
    double *found = random_array(&seed, out_count);
    move(rig, &t, ASZ_UPLOAD, input, &in);
    move(rig, &t, ASZ_UPLOAD, before, &out);
    const asz_strided_args args = {{in.data, in_count}, {out.data, out_count}, t.input.element,
                                   t.input.batch,       t.output.element,      t.output.batch};
    asz_assert_ok(
        asz_gpu_fft_run(plan, rig->stream, (asz_gpu_fft_work){t.batch, 1, &args, sizeof args, &scratch}));
    move(rig, &t, ASZ_DOWNLOAD, found, &out);
    compare(&t, input, before, found);

    const asz_recipe recipe = *asz_gpu_fft_recipe(plan);
    free(input);
    free(before);
    free(found);
    asz_device_free(gpu, &in);
    asz_device_free(gpu, &out);
    asz_device_free(gpu, &scratch);
    asz_gpu_fft_close(plan);
    return recipe;
}

static void transforms_in_registers(void **state) {
    static const int lengths[] = {1, 2, 8, 15, 31};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        assert_int_equal(
            check(*state, (trial){{.length = lengths[i]}, .batch = 130}).passes[0].tile.stage_count, 1);
}

static void transforms_in_one_block(void **state) {
    static const int lengths[] = {33, 100, 1024, 3000, 4096};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        assert_int_equal(check(*state, (trial){{.length = lengths[i]}, .batch = 11}).pass_count, 1);
}

static int wide_stages_of(const asz_tile *tile) {
    int count = 0;
    for (int i = 0; i < tile->stage_count; i++)
        count += tile->stages[i].pairs > 0;
    return count;
}

static void takes_middling_primes_in_wide_stages(void **state) {
    const asz_recipe one = check(*state, (trial){{.length = 740}, .bias.levels = 1});
    const asz_recipe two = check(*state, (trial){{.length = INT64_C(41) * 43}, .bias.levels = 1});
    assert_int_equal(wide_stages_of(&one.passes[0].tile), 1);
    assert_int_equal(wide_stages_of(&two.passes[0].tile), 2);
}

static void chirps_within_a_tile(void **state) {
    assert_true(check(*state, (trial){{.length = 263}}).passes[0].convolves);
    assert_true(
        check(*state, (trial){{.length = 5242, .inverse = true}, .bias.levels = 1}).passes[0].convolves);
    const asz_recipe both =
        check(*state, (trial){{.length = INT64_C(263) * 269}, .bias.levels = 2, .batch = 1});
    assert_true(both.passes[0].convolves && both.passes[1].convolves);
}

static void passes_through_two_and_three_levels(void **state) {
    for (int levels = 2; levels <= ASZ_MOST_LEVELS; levels++) {
        assert_int_equal(check(*state, (trial){{.length = 30030}, .bias.levels = levels}).pass_count, levels);
        const trial prime = {{.length = 10007, .inverse = levels == 2}, .bias = {levels, true, 0}};
        assert_int_equal(check(*state, prime).pass_count, 2 * levels - 1);
    }
}

static void keeps_its_accuracy_at_a_long_prime(void **state) {
    check(*state, (trial){{.length = 65537}, .batch = 1});
    check(*state, (trial){{.length = 65537, .precision = ASZ_DOUBLE_PRECISION}, .batch = 1});
}

static void agrees_on_random_recipes_and_strides(void **state) {
    for (uint64_t seed = 1; seed <= (asz_test_gpu_is_simulated() ? 16 : 48); seed++) {
        uint64_t dice = seed;
        trial t = {.bias = {.levels = (int)random_between(&dice, 1, 3), .seed = seed}};
        t.transform =
            (asz_transform){1, seed % 2 ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION, seed % 3 == 0};
        for (int level = 0; level < t.bias.levels; level++)
            t.transform.length *=
                random_length(&dice, 2, t.bias.levels == 1 ? 2000 : 300 / t.bias.levels / t.bias.levels);
        t.bias.whole_chirp = t.bias.levels > 1 && seed % 4 == 0;
        t.batch = random_between(&dice, 1, 9);
        const int64_t gap = random_between(&dice, 1, 3);
        const asz_strides rows = {gap, gap * t.transform.length + 5}, columns = {t.batch + gap, 1};
        t.input = random_bits(&dice) % 2 ? rows : columns;
        t.output = random_bits(&dice) % 2 ? rows : columns;
        check(*state, t);
    }
}

static void fits_an_old_cards_shared_memory(void **state) {
    asz_test_need_simulation();
    assert_true(check(*state, (trial){{.length = 8192}, .batch = 1}).pass_count > 1);
    check(*state, (trial){{.length = 5242, .precision = ASZ_DOUBLE_PRECISION}, .batch = 1});
}

static void refuses_what_it_cannot_do(void **state) {
    bench *rig = *state;
    const asz_gpu_steps steps = asz_gpu_strided_steps(ASZ_SINGLE_PRECISION, (asz_strides){1, 1});
    asz_budget small = {.place = "device", .limit = ASZ_MIB};
    asz_gpu_fft *plan = NULL;
    const asz_recipe_bias none = {0};
    asz_assert_fails(
        asz_gpu_fft_open(rig->context, &small, (asz_transform){.length = 0}, &steps, none, &plan),
        ASZ_BAD_ARGUMENT, "length of 0");
    asz_assert_fails(
        asz_gpu_fft_open(rig->context, &small, (asz_transform){.length = 1000003}, &steps, none, &plan),
        ASZ_NO_MEMORY, "budget");
    assert_null(plan);
    assert_int_equal(small.used, 0);
}

int main(void) {
#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)
    const struct CMUnitTest tests[] = {
        ON_BENCH(transforms_in_registers),
        ON_BENCH(transforms_in_one_block),
        ON_BENCH(takes_middling_primes_in_wide_stages),
        ON_BENCH(chirps_within_a_tile),
        ON_BENCH(passes_through_two_and_three_levels),
        ON_BENCH(keeps_its_accuracy_at_a_long_prime),
        ON_BENCH(agrees_on_random_recipes_and_strides),
        cmocka_unit_test_setup_teardown(fits_an_old_cards_shared_memory, open_old_card, close_bench),
        ON_BENCH(refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
