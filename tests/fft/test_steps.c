/* Load and store steps against doing the same before and after a plain transform. */
#include <inttypes.h>
#include <stdlib.h>

#include "fft/place.h"
#include "support/random.h"

/* Multiplies each element by a factor of its own, so that a wrong index or batch shows. */
#define MULTIPLYING_STEPS(precision, real)                                                                   \
    ASZ_FFT_STEP(                                                                                            \
        load_##precision, real,                                                                              \
        {                                                                                                    \
            const asz_complex128 *factors;                                                                   \
            const asz_complex128 *values;                                                                    \
            int64_t points;                                                                                  \
        },                                                                                                   \
        {                                                                                                    \
            const int64_t at = batch * args.points + index;                                                  \
            const double x = args.values != 0 ? args.values[at].re : re;                                     \
            const double y = args.values != 0 ? args.values[at].im : im;                                     \
            re = (real)(x * args.factors[at].re - y * args.factors[at].im);                                  \
            im = (real)(x * args.factors[at].im + y * args.factors[at].re);                                  \
        });                                                                                                  \
    ASZ_FFT_STEP(                                                                                            \
        store_##precision, real,                                                                             \
        {                                                                                                    \
            const asz_complex128 *factors;                                                                   \
            asz_complex128 *sums;                                                                            \
            int64_t points;                                                                                  \
        },                                                                                                   \
        {                                                                                                    \
            const int64_t at = batch * args.points + index;                                                  \
            const double x = re, y = im;                                                                     \
            re = (real)(x * args.factors[at].re - y * args.factors[at].im);                                  \
            im = (real)(x * args.factors[at].im + y * args.factors[at].re);                                  \
            args.sums[at].re += re;                                                                          \
            args.sums[at].im += im;                                                                          \
        })

MULTIPLYING_STEPS(single, float);
MULTIPLYING_STEPS(double, double);

/* One side's tables, in which the steps find an element by its batch and index. */
typedef struct {
    const asz_fft_options *options;
    fft_layout layout;
    int64_t points, bytes;
    asz_complex128 *factors, *values;
} tables;

static tables tables_for(const asz_fft_options *options, fft_side side) {
    tables made = {options, fft_layout_of(options, side)};
    made.points = fft_position_of(options, &made.layout, made.layout.count - 1).index + 1;
    made.bytes = made.layout.count * (int64_t)sizeof(asz_complex128);
    made.factors = fft_allocate(made.layout.count, sizeof(asz_complex128));
    made.values = fft_allocate(made.layout.count, sizeof(asz_complex128));
    uint64_t dice = side;
    for (int64_t i = 0; i < made.layout.count; i++)
        made.factors[i] = (asz_complex128){0.5 + random_fraction(&dice), random_fraction(&dice) - 0.5};
    return made;
}

static int64_t entry_of(const tables *side, int64_t number) {
    const fft_position position = fft_position_of(side->options, &side->layout, number);
    return position.batch * side->points + position.index;
}

static void multiply(const tables *side, fft_value *values) {
    for (int64_t i = 0; i < side->layout.count; i++) {
        const asz_complex128 by = side->factors[entry_of(side, i)];
        const fft_value was = values[i];
        values[i] = (fft_value){was.re * by.re - was.im * by.im, was.re * by.im + was.im * by.re};
    }
}

static void drop_imaginary_parts_if_real(const tables *side, fft_value *values) {
    for (int64_t i = 0; i < side->layout.count && side->layout.reals == 1; i++)
        values[i].im = 0;
}

static void assert_output(const fft_trial *trial, const fft_value *expected, const char *what) {
    const double error = fft_relative_error(trial->output.values, expected, trial->output.layout.count);
    if (error > fft_tolerance(trial->options))
        fail_msg("%s: %s has an error of %g", fft_describe(trial->options).text, what, error);
}

static void run_with_tables(fft_place *place, fft_trial *trial, const tables *in, const tables *out) {
    for (int64_t i = 0; i < in->layout.count; i++)
        in->values[entry_of(in, i)] =
            (asz_complex128){(double)trial->input.values[i].re, (double)trial->input.values[i].im};
    const load_single_args load = {fft_buffer(place, in->factors, in->bytes),
                                   trial->options->no_input ? fft_buffer(place, in->values, in->bytes) : NULL,
                                   in->points};
    const store_single_args store = {fft_buffer(place, out->factors, out->bytes),
                                     fft_buffer(place, out->values, out->bytes), out->points};
    if (fft_trial_run(trial, &(asz_fft_call){.load_args = &load, .store_args = &store}) != ASZ_OK)
        fail_msg("%s: %s", fft_describe(trial->options).text, asz_error_message());
    fft_get(place, out->values, store.sums, out->bytes);
    fft_free_buffers(place);
}

enum { LOAD = 1, STORE = 2, BOTH = LOAD | STORE };

/* The store step's sums start at zero, so an element that it sees twice, or never, is wrong in them. */
static void check(fft_place *place, asz_fft_options options, int steps) {
    options = fft_here(place, options);
    options.load = steps & LOAD ? (options.double_precision ? &load_double : &load_single) : NULL;
    options.store = steps & STORE ? (options.double_precision ? &store_double : &store_single) : NULL;
    const tables in = tables_for(&options, FFT_INPUT), out = tables_for(&options, FFT_OUTPUT);
    fft_trial trial;
    fft_trial_open(&trial, place->context, &options, 1, 0);
    run_with_tables(place, &trial, &in, &out);

    if (steps & LOAD)
        multiply(&in, trial.input.values);
    drop_imaginary_parts_if_real(&in, trial.input.values);
    fft_value *expected = fft_reference(&options, trial.input.values);
    if (steps & STORE)
        multiply(&out, expected);
    if (steps & STORE) {
        fft_trial summed = trial;
        summed.output.values = fft_allocate(out.layout.count, sizeof(fft_value));
        for (int64_t i = 0; i < out.layout.count; i++)
            summed.output.values[i] =
                (fft_value){out.values[entry_of(&out, i)].re, out.values[entry_of(&out, i)].im};
        assert_output(&summed, expected, "what the store step saw");
        free(summed.output.values);
    }
    drop_imaginary_parts_if_real(&out, expected);
    if (!options.no_output)
        assert_output(&trial, expected, "the output");
    free(expected);
    free(in.factors), free(in.values), free(out.factors), free(out.values);
    fft_trial_close(&trial);
}

static void run_in_every_kind_of_transform(void **state) {
    const fft_place *place = *state;
    for (asz_fft_kind kind = ASZ_FFT; kind <= ASZ_IHFFT; kind++)
        for (int odd = 0; odd < 2; odd++)
            if (!place->simulated || place->full || odd == (kind >= ASZ_HFFT))
                check(*state,
                      (asz_fft_options){2, (int64_t[]){7, 44 + odd}, 1, .kind = kind, .norm = kind % 3},
                      BOTH);
}

static void count_axes_in_the_arrays_order(void **state) {
    const int64_t shape[] = {3, 6, 2, 5};
    check(*state, (asz_fft_options){4, shape, 2, (int[]){3, 1}, .kind = ASZ_RFFT, .double_precision = true},
          BOTH);
    check(
        *state,
        (asz_fft_options){4, shape, 2, (int[]){3, 0}, .kind = ASZ_IRFFT, .no_input = true, .no_output = true},
        BOTH);
}

static void run_at_awkward_and_long_lengths(void **state) {
    fft_place *place = *state;
    check(place, (asz_fft_options){2, (int64_t[]){5, 1}, 1}, BOTH);
    check(place, (asz_fft_options){2, (int64_t[]){3, 263}, 1, .kind = ASZ_RFFT, .no_output = true}, BOTH);
    check(place, (asz_fft_options){2, (int64_t[]){2, 60000}, 1, .kind = ASZ_IRFFT}, BOTH);
    if (place->simulated && !place->full)
        return;
    check(place, (asz_fft_options){1, (int64_t[]){20011}, .double_precision = true, .no_input = true}, BOTH);
    check(place, (asz_fft_options){2, (int64_t[]){65536, 2}, 1, (int[]){0}, .kind = ASZ_RFFT}, BOTH);
    check(place, (asz_fft_options){1, (int64_t[]){131074}, .kind = ASZ_HFFT, .no_output = true}, BOTH);
    if (place->full)
        check(place, (asz_fft_options){1, (int64_t[]){1000003}, .kind = ASZ_IFFT, .in_place = true}, BOTH);
}

static void run_with_random_options(void **state) {
    const fft_place *place = *state;
    const uint64_t count = place->on_device ? (place->full ? 8 : 2) : (place->full ? 10000 : 300);
    for (uint64_t seed = 101; seed < 101 + count; seed++) {
        fft_case drawn;
        fft_random_case(&drawn, seed, 2000);
        const int steps = 1 + (int)(seed % 3);
        drawn.options.no_input = !drawn.options.in_place && (steps & LOAD) && seed % 5 < 2;
        drawn.options.no_output = !drawn.options.in_place && (steps & STORE) && seed % 7 < 3;
        check(*state, drawn.options, steps);
    }
}

int main(int count, char **arguments) {
    fft_read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        FFT_TEST(run_in_every_kind_of_transform),
        FFT_TEST(count_axes_in_the_arrays_order),
        FFT_TEST(run_at_awkward_and_long_lengths),
        FFT_TEST(run_with_random_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
