/* Faults that users have reported of other GPU FFTs. Those that need a large card are in
 * test_reports_large.c, and those about caches and lifetimes are with the cache's tests. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fft/place.h"

static void is_right_on_each_engine(const fft_place *place, asz_fft_options options) {
    options = fft_here(place, options);
    do
        fft_assert_right(place->context, &options);
    while (fft_next_engine(place, &options));
}

static void assert_values(const fft_value *found, const fft_value *expected, int64_t count, double allowed) {
    const double error = fft_relative_error(found, expected, count);
    if (error > allowed)
        fail_msg("the error is %g, and %g is allowed", error, allowed);
}

/* https://github.com/pytorch/pytorch/issues/58724 */
static void gives_the_same_from_a_cached_plan(void **state) {
    const fft_place *place = *state;
    asz_fft_options options = fft_here(place, (asz_fft_options){2, (int64_t[]){5999, 4}});
    do {
        fft_trial first, second;
        fft_trial_open(&first, place->context, &options, 1, 0);
        fft_trial_open(&second, place->context, &options, 1, 0);
        asz_assert_ok(fft_trial_run(&first, NULL));
        const int64_t hits = asz_fft_cache_stats_of(place->context).hits;
        asz_assert_ok(fft_trial_run(&second, NULL));
        assert_int_equal(asz_fft_cache_stats_of(place->context).hits, hits + 1);
        assert_true(fft_trial_error(&second) <= fft_tolerance(&options));
        assert_values(second.output.values, first.output.values, first.output.layout.count, 0);
        fft_trial_close(&first);
        fft_trial_close(&second);
    } while (fft_next_engine(place, &options));
}

/* https://github.com/vincefn/pyvkfft/issues/18. A trial fails if its input changes. */
static void keeps_the_input_of_an_inverse_real_transform(void **state) {
    const fft_place *place = *state;
    static const fft_value spectrum[] = {{6}, {-2}, {-4}, {0}}, image[] = {{0}, {1}, {2}, {3}};
    asz_fft_options options = fft_here(place, (asz_fft_options){2, (int64_t[]){2, 2}, .kind = ASZ_IRFFT});
    do {
        fft_trial trial;
        fft_trial_open(&trial, place->context, &options, 1, 0);
        memcpy(trial.input.values, spectrum, sizeof spectrum);
        asz_assert_ok(fft_trial_run(&trial, NULL));
        assert_values(trial.output.values, image, 4, fft_tolerance(&options));
        fft_trial_close(&trial);
    } while (fft_next_engine(place, &options));
}

/* https://github.com/pytorch/pytorch/issues/154496 */
static void ignores_an_imaginary_part_at_zero_frequency(void **state) {
    const fft_place *place = *state;
    for (int64_t length = 8192; length <= (place->simulated ? 8192 : 16384); length *= 2) {
        asz_fft_options options =
            fft_here(place, (asz_fft_options){1, &length, .kind = ASZ_IRFFT, .norm = ASZ_NORM_FORWARD});
        do {
            fft_trial trial;
            fft_trial_open(&trial, place->context, &options, 1, 0);
            memset(trial.input.values, 0, (size_t)trial.input.layout.count * sizeof(fft_value));
            trial.input.values[0] = (fft_value){1, 100};
            trial.input.values[length / 2] = (fft_value){0, -50};
            asz_assert_ok(fft_trial_run(&trial, NULL));
            for (int64_t i = 0; i < length; i++)
                assert_values(&trial.output.values[i], &(fft_value){1}, 1, fft_tolerance(&options));
            fft_trial_close(&trial);
        } while (fft_next_engine(place, &options));
    }
}

/* https://github.com/cupy/cupy/issues/1934 */
static void reads_an_array_in_fortrans_order(void **state) {
    is_right_on_each_engine(*state,
                            (asz_fft_options){3, (int64_t[]){3, 4, 5}, 1, (int[]){2}, (int64_t[]){1, 3, 12}});
}

/* https://github.com/DTolm/VkFFT/issues/101 */
static void transforms_the_columns_of_padded_rows(void **state) {
    const fft_place *place = *state;
    const int64_t shape[] = {4096, place->full ? 1024 : 9}, strides[] = {shape[1] + 4, 1};
    is_right_on_each_engine(
        place, (asz_fft_options){2, shape, 1, (int[]){0}, strides, strides, .double_precision = true});
}

/* https://github.com/DTolm/VkFFT/issues/58 and /59 */
static void is_right_at_lengths_with_elevens_and_thirteens(void **state) {
    const fft_place *place = *state;
    static const int64_t lengths[] = {3146, 9009, 3718, 4394, 7623, 10647};
    for (int i = 0; i < (place->simulated && !place->full ? 2 : ASZ_COUNT_OF(lengths)); i++)
        is_right_on_each_engine(place, (asz_fft_options){1, &lengths[i], .double_precision = true});
}

/* https://github.com/DTolm/VkFFT/issues/49, /57 and /44 */
static void is_right_on_images_with_middling_primes(void **state) {
    const fft_place *place = *state;
    const bool whole = place->full || !place->simulated;
    const int64_t shape[] = {whole ? 512 : 8, 510};
    is_right_on_each_engine(place, (asz_fft_options){2, shape, .kind = ASZ_IRFFT, .in_place = true});
    if (whole) {
        is_right_on_each_engine(place, (asz_fft_options){2, (int64_t[]){606, 606}, .kind = ASZ_IFFT});
        is_right_on_each_engine(place, (asz_fft_options){2, (int64_t[]){1208, 1208}});
        is_right_on_each_engine(place, (asz_fft_options){2, (int64_t[]){1515, 1515}, .kind = ASZ_IFFT});
    }
}

static double error_at(const fft_place *place, int64_t length, bool double_precision) {
    const asz_fft_options options =
        fft_here(place, (asz_fft_options){1, &length, .double_precision = double_precision});
    double error = 0;
    asz_assert_ok(fft_measure(place->context, &options, 1, 0, &error));
    assert_true(error <= fft_tolerance(&options));
    return error;
}

/* https://github.com/fjarri/reikna/issues/51 */
static void is_nearly_as_accurate_at_a_long_prime_as_at_a_power_of_two(void **state) {
    const fft_place *place = *state;
    static const int64_t pairs[][2] = {{65537, 1 << 16}, {1000003, 1 << 20}};
    const int cases = place->full ? 4 : (place->simulated ? 1 : 2);
    for (int i = 0; i < cases; i++) {
        const int64_t *pair = pairs[i / 2];
        const double ratio = error_at(place, pair[0], i % 2 == 1) / error_at(place, pair[1], i % 2 == 1);
        print_message("%ld in %s: ratio %.2f\n", (long)pair[0], i % 2 == 1 ? "double" : "single", ratio);
        assert_true(ratio <= 3);
    }
}

ASZ_FFT_STEP(
    from_bytes, float,
    {
        const int8_t *samples;
        int64_t length;
    },
    {
        const int64_t at = 2 * (batch * args.length + index);
        re = args.samples[at];
        im = args.samples[at + 1];
    });

/* https://github.com/UCBerkeleySETI/rawspec, "cufftXtSetCallback returns cufft_rc = CUFFT_NOT_SUPPORTED" */
static void converts_bytes_on_loading_at_any_length(void **state) {
    fft_place *place = *state;
    static const int64_t lengths[] = {5240, 5242, 2620, 2621};
    for (int i = 0; i < (place->simulated && !place->full ? 2 : ASZ_COUNT_OF(lengths)); i++) {
        const int64_t shape[] = {3, lengths[i]}, count = shape[0] * shape[1];
        const asz_fft_options options =
            fft_here(place, (asz_fft_options){2, shape, 1, .load = &from_bytes, .no_input = true});
        fft_trial trial;
        fft_trial_open(&trial, place->context, &options, 1, 0);
        int8_t *samples = fft_allocate(count, 2);
        for (int64_t j = 0; j < count; j++) {
            fft_value *value = &trial.input.values[j];
            *value = (fft_value){roundl(180 * value->re), roundl(180 * value->im)};
            samples[2 * j] = (int8_t)value->re;
            samples[2 * j + 1] = (int8_t)value->im;
        }
        const from_bytes_args args = {fft_buffer(place, samples, 2 * count), lengths[i]};
        asz_assert_ok(fft_trial_run(&trial, &(asz_fft_call){.load_args = &args}));
        assert_true(fft_trial_error(&trial) <= fft_tolerance(&options));
        free(samples);
        fft_trial_close(&trial);
    }
}

int main(int count, char **arguments) {
    fft_read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        FFT_TEST(gives_the_same_from_a_cached_plan),
        FFT_TEST(keeps_the_input_of_an_inverse_real_transform),
        FFT_TEST(ignores_an_imaginary_part_at_zero_frequency),
        FFT_TEST(reads_an_array_in_fortrans_order),
        FFT_TEST(transforms_the_columns_of_padded_rows),
        FFT_TEST(is_right_at_lengths_with_elevens_and_thirteens),
        FFT_TEST(is_right_on_images_with_middling_primes),
        FFT_TEST(is_nearly_as_accurate_at_a_long_prime_as_at_a_power_of_two),
        FFT_TEST(converts_bytes_on_loading_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
