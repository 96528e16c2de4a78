/* The reference against a direct sum and NumPy's figures, and the harness against mistakes made on purpose.
 */
#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "fft/trial.h"
#include "support/gpu.h"

#include <cmocka.h>

/* Element `from` of the input's part in element `to` of the output, before the normalisation. */
static long double complex term(const fft_trial *trial, int64_t from, int64_t to) {
    const asz_fft_options *options = trial->options;
    const fft_value value = trial->input.values[from];
    long double turns = 0;
    bool mirrored = false;
    for (int axis = options->rank - 1; axis >= 0; axis--) {
        const int64_t j = from % trial->input.layout.shape[axis], k = to % trial->output.layout.shape[axis];
        const int64_t length = options->shape[axis];
        from /= trial->input.layout.shape[axis];
        to /= trial->output.layout.shape[axis];
        if (fft_transforms_axis(options, axis))
            turns += (long double)(j * k % length) / (long double)length;
        else if (j != k)
            return 0;
        mirrored |= axis == fft_last_axis(options) && length - j >= trial->input.layout.shape[axis] && j > 0;
    }
    const long double complex plain =
        (value.re + I * value.im) * cexpl((options->kind % 2 == 1 ? 2 : -2) * M_PIl * I * turns);
    if (fft_is_real(options, FFT_OUTPUT))
        return creall(mirrored ? plain + conjl(plain) : plain);
    return plain;
}

static void agrees_with_a_direct_sum(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        fft_case drawn;
        fft_trial trial;
        fft_random_case(&drawn, seed, 60);
        const asz_fft_options *options = &drawn.options;
        fft_trial_open(&trial, NULL, options, seed, drawn.shift);
        const long double powers[2][3] = {{0, 0.5, 1}, {1, 0.5, 0}};
        const long double divisor = powl(fft_points_of(options), powers[options->kind % 2][options->norm]);
        for (int64_t to = 0; to < trial.output.layout.count; to++) {
            long double complex sum = 0;
            for (int64_t from = 0; from < trial.input.layout.count; from++)
                sum += term(&trial, from, to) / divisor;
            trial.output.values[to] = (fft_value){creall(sum), cimagl(sum)};
        }
        if (fft_trial_error(&trial) > fft_epsilon(options) / 32)
            fail_msg("%s: %g", fft_describe(options).text, fft_trial_error(&trial));
        fft_trial_close(&trial);
    }
}

static void follows_numpy_on_input_that_is_not_hermitian(void **state) {
    (void)state;
    const fft_value input[] = {{1, 2}, {3, -4}, {5, 6}};
    const fft_value by_irfft[] = {{3}, {1}, {0}, {-3}}, by_hfft[] = {{12}, {-12}, {0}, {4}};
    for (asz_fft_kind kind = ASZ_IRFFT; kind <= ASZ_HFFT; kind++) {
        fft_value *found = fft_reference(&(asz_fft_options){1, (int64_t[]){4}, .kind = kind}, input);
        assert_true(fft_relative_error(found, kind == ASZ_IRFFT ? by_irfft : by_hfft, 4) < 1e-15);
        free(found);
    }
}

static void notices_what_a_transform_must_not_do(void **state) {
    (void)state;
    const asz_fft_options options = {1, (int64_t[]){4}, .output_strides = (int64_t[]){-2}};
    fft_trial trial;
    fft_trial_open(&trial, NULL, &options, 1, 1);
    asz_assert_ok(fft_trial_place(&trial));
    asz_assert_ok(fft_trial_collect(&trial));
    assert_true(fft_trial_error(&trial) == INFINITY);
    ((asz_complex64 *)trial.output.data)[-1].im = 0;
    asz_assert_fails(fft_trial_collect(&trial), ASZ_DEVICE_ERROR, "padding at byte -4");
    asz_assert_ok(fft_trial_place(&trial));
    ((asz_complex64 *)trial.input.data)[3].im = 0;
    asz_assert_fails(fft_trial_collect(&trial), ASZ_DEVICE_ERROR, "changed its input");
    fft_trial_close(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_direct_sum),
        cmocka_unit_test(follows_numpy_on_input_that_is_not_hermitian),
        cmocka_unit_test(notices_what_a_transform_must_not_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
