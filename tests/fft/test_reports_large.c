/* Reported faults at sizes that need a large card. The data is made and checked on the device. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fft/pattern_kernel.h"
#include "fft/place.h"

extern const asz_header fft_pattern_headers[];

static const asz_kernel_source pattern_source = {
    "pattern", "#include \"fft/pattern_kernel.h\"", {fft_pattern_headers}, PATTERN_THREADS};

/* A forward transform with the default strides, and its arrays. */
typedef struct {
    fft_place *place;
    asz_fft_options options;
    void *arrays[2];
    int64_t *misfit;
    bool peak_at_zero;
} scene;

static int64_t bytes_of(const asz_fft_options *options, fft_side side) {
    const fft_layout layout = fft_layout_of(options, side);
    return layout.count * layout.bytes;
}

/* Only the smallest cases run on the simulated GPU, to test the test. */
static scene scene_for(fft_place *place, asz_fft_options options, int64_t scratch_bytes) {
    const int64_t in = bytes_of(&options, FFT_INPUT),
                  out = options.in_place ? 0 : bytes_of(&options, FFT_OUTPUT);
    fft_need_device_memory(place, in + out + scratch_bytes);
    if (place->simulated && in > ASZ_MIB) {
        print_message("skipped: it needs a real GPU\n");
        skip();
    }
    scene made = {place, fft_here(place, options), {fft_buffer(place, NULL, in)}};
    made.arrays[FFT_OUTPUT] = options.in_place ? made.arrays[FFT_INPUT] : fft_buffer(place, NULL, out);
    made.misfit = fft_buffer(place, &(int64_t){-1}, sizeof(int64_t));
    return made;
}

/* Checks if anything is `allowed`, and otherwise writes. */
static void launch(const scene *s, fft_side side, int pattern, double height, double allowed) {
    const fft_layout layout = fft_layout_of(&s->options, side);
    const int64_t reals = layout.count * layout.reals;
    pattern_args args = {{s->arrays[side], s->options.double_precision ? 0 : reals},
                         {s->arrays[side], s->options.double_precision ? reals : 0},
                         {s->misfit, allowed > 0},
                         .count = layout.count,
                         .height = height,
                         .allowed = allowed,
                         .rank = layout.rank,
                         .reals = layout.reals,
                         .pattern = pattern};
    for (int i = 0; i < layout.rank; i++) {
        const int64_t length = s->options.shape[i];
        args.axes[i] = (pattern_axis){layout.shape[i], fft_transforms_axis(&s->options, i) ? length : 0,
                                      s->peak_at_zero ? 0 : length - 1 - length / (17 + i)};
    }
    asz_kernel *kernel = NULL;
    asz_assert_ok(asz_kernel_open(s->place->stream->gpu, &pattern_source, &kernel));
    const int64_t blocks = asz_ceil_div(layout.count, (int64_t)PATTERN_THREADS * PATTERN_PER_THREAD);
    asz_assert_ok(asz_launch(kernel, s->place->stream, blocks, &args, sizeof args));
    asz_kernel_close(kernel);
}

static void fill(const scene *s, fft_side side, int pattern) {
    launch(s, side, pattern, 1, 0);
}

/* The worst of billions of elements is several times further off than most. */
static void expect(const scene *s, fft_side side, int pattern, double height) {
    launch(s, side, pattern, height, 8 * height * fft_tolerance(&s->options));
    int64_t misfit = 0;
    fft_get(s->place, &misfit, s->misfit, sizeof misfit);
    if (misfit >= 0)
        fail_msg("%s: element %" PRId64 " of the %s is not that of pattern %d",
                 fft_describe(&s->options).text, misfit, side == FFT_INPUT ? "round trip" : "spectrum",
                 pattern);
}

static void transform_to(const scene *s, fft_side side) {
    asz_fft_options options = s->options;
    if (side == FFT_INPUT)
        options.kind = options.kind == ASZ_RFFT ? ASZ_IRFFT : ASZ_IFFT;
    if (!options.in_place)
        fill(s, side, PATTERN_NAN);
    asz_assert_ok(fft_queue(s->place, &options, s->arrays[!side], s->arrays[side], (asz_fft_call){0}));
}

/* On anysize's engine, and on whichever is the fastest. */
static void check_impulse_and_round_trip(scene s) {
    for (int round = 0; round < 2; round++, s.options.engine = ASZ_ENGINE_FASTEST) {
        fill(&s, FFT_INPUT, PATTERN_IMPULSE);
        transform_to(&s, FFT_OUTPUT);
        expect(&s, FFT_OUTPUT, PATTERN_WAVE, 1);
        fill(&s, FFT_INPUT, PATTERN_NOISE);
        transform_to(&s, FFT_OUTPUT);
        transform_to(&s, FFT_INPUT);
        expect(&s, FFT_INPUT, PATTERN_NOISE, 1);
        asz_fft_cache_clear(s.place->context);
    }
}

static void check_ones(scene s) {
    s.peak_at_zero = true;
    fill(&s, FFT_INPUT, PATTERN_WAVE);
    transform_to(&s, FFT_OUTPUT);
    expect(&s, FFT_OUTPUT, PATTERN_IMPULSE, (double)fft_points_of(&s.options));
}

static void check_two_runs(scene s) {
    const int64_t bytes = bytes_of(&s.options, FFT_OUTPUT);
    char *results = fft_allocate(2, (size_t)bytes);
    fill(&s, FFT_INPUT, PATTERN_NOISE);
    for (int run = 0; run < 2; run++) {
        transform_to(&s, FFT_OUTPUT);
        fft_get(s.place, results + run * bytes, s.arrays[FFT_OUTPUT], bytes);
    }
    assert_true(memcmp(results, results + bytes, (size_t)bytes) == 0);
    free(results);
}

static void passes_its_own_checks_when_small_and_notices_a_wrong_value(void **state) {
    const scene s = scene_for(*state, (asz_fft_options){3, (int64_t[]){9, 20, 20}, 2, .kind = ASZ_RFFT}, 0);
    check_impulse_and_round_trip(s);
    fft_put(s.place, (float *)s.arrays[FFT_INPUT] + 3599, &(float){NAN}, sizeof(float));
    launch(&s, FFT_INPUT, PATTERN_NOISE, 1, 1e-3);
    int64_t misfit = 0;
    fft_get(s.place, &misfit, s.misfit, sizeof misfit);
    assert_int_equal(misfit, 3599);

    const scene wide = scene_for(*state, (asz_fft_options){1, (int64_t[]){17}, .double_precision = true}, 0);
    check_ones(wide);
    check_two_runs(wide);
}

/* https://github.com/jax-ml/jax/issues/18453 */
static void scales_the_inverse_of_more_than_two_billion_elements(void **state) {
    check_impulse_and_round_trip(
        scene_for(*state, (asz_fft_options){4, (int64_t[]){3, 900, 900, 900}, 3}, 18 * ASZ_GIB));
}

/* https://github.com/openxla/xla/issues/45009 */
static void scales_the_real_inverse_of_more_than_two_billion_elements(void **state) {
    const scene s = scene_for(*state, (asz_fft_options){3, (int64_t[]){1292, 1292, 1292}, .kind = ASZ_RFFT},
                              18 * ASZ_GIB);
    check_impulse_and_round_trip(s);
    check_ones(s);
}

/* https://github.com/cupy/cupy/issues/4406 */
static void transforms_two_to_the_31_points(void **state) {
    const int64_t length = INT64_C(1) << 31;
    check_impulse_and_round_trip(
        scene_for(*state, (asz_fft_options){1, &length, .kind = ASZ_RFFT}, 18 * ASZ_GIB));
    fft_free_buffers(*state);
    check_impulse_and_round_trip(scene_for(*state, (asz_fft_options){1, &length}, 18 * ASZ_GIB));
}

static void transforms_a_batch_of_more_than_two_to_the_32_elements(void **state) {
    check_impulse_and_round_trip(
        scene_for(*state, (asz_fft_options){2, (int64_t[]){4300000, 1000}, 1, .in_place = true}, 0));
}

static const int64_t long_and_awkward = (1 << 28) + 1;

/* https://github.com/jax-ml/jax/issues/9591 */
static void transforms_a_long_awkward_length_in_double(void **state) {
    const scene s =
        scene_for(*state, (asz_fft_options){1, &long_and_awkward, .double_precision = true}, 32 * ASZ_GIB);
    check_ones(s);
    check_impulse_and_round_trip(s);
}

static void says_so_if_that_length_does_not_fit(void **state) {
    fft_need_gpu(*state);
    asz_context *small = asz_test_open_gpu(&(asz_context_options){.memory = ASZ_GIB});
    asz_fft_options options = {1, &long_and_awkward, .double_precision = true, .on_device = true};
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(small, &options, &plan), ASZ_NO_MEMORY, "");
    options.shape = (int64_t[]){17};
    fft_assert_right(small, &options);
    asz_context_close(small);
}

/* https://github.com/pytorch/pytorch/issues/58724 */
static void gives_the_same_twice_on_a_large_awkward_image(void **state) {
    const scene s = scene_for(*state, (asz_fft_options){2, (int64_t[]){5999, 5999}}, ASZ_GIB);
    check_two_runs(s);
    check_impulse_and_round_trip(s);
}

int main(int count, char **arguments) {
    fft_read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        FFT_TEST(passes_its_own_checks_when_small_and_notices_a_wrong_value),
        FFT_TEST(says_so_if_that_length_does_not_fit),
        FFT_TEST(gives_the_same_twice_on_a_large_awkward_image),
        FFT_TEST(scales_the_inverse_of_more_than_two_billion_elements),
        FFT_TEST(scales_the_real_inverse_of_more_than_two_billion_elements),
        FFT_TEST(transforms_a_batch_of_more_than_two_to_the_32_elements),
        FFT_TEST(transforms_a_long_awkward_length_in_double),
        FFT_TEST(transforms_two_to_the_31_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
