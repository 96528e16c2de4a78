/* Arrays of eight times the budget: 2 GiB on a real GPU, and a model of that on the simulated one. Their
 * transforms are known without a reference of their size, and every bin is checked. */
#include <complex.h>
#include <stdlib.h>

#include "fft/pieces_trial.h"
#include "support/random.h"

typedef struct scene scene;
typedef double complex formula(const scene *self, int64_t row, int64_t column);

struct scene {
    int64_t side;
    float complex *data;
    formula *value;
    fft_value *factors[2]; /* along the rows and the columns */
    double *errors;        /* for each row, squared */
};

static double complex product(const scene *self, int64_t row, int64_t column) {
    const fft_value a = self->factors[0][row], b = self->factors[1][column];
    return ((double)a.re + I * (double)a.im) * ((double)b.re + I * (double)b.im);
}

static double complex chirp(const scene *self, int64_t row, int64_t column) {
    const int64_t n = row * self->side + column, length = self->side * self->side;
    return cexp(I * M_PI * (double)(n * n % (2 * length)) / (double)length);
}

/* Gauss's sum, for an even length. */
static double complex spectrum_of_chirp(const scene *self, int64_t row, int64_t column) {
    return (double)self->side * (M_SQRT1_2 + I * M_SQRT1_2) * conj(chirp(self, row, column));
}

static asz_status fill_row(void *shared, int64_t row, int worker) {
    (void)worker;
    const scene *self = shared;
    for (int64_t column = 0; column < self->side; column++)
        self->data[row * self->side + column] = (float complex)self->value(self, row, column);
    return ASZ_OK;
}

static double power_of(double complex value) {
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

static asz_status compare_row(void *shared, int64_t row, int worker) {
    (void)worker;
    const scene *self = shared;
    for (int64_t column = 0; column < self->side; column++) {
        const double complex expected = self->value(self, row, column);
        self->errors[2 * row] += power_of(self->data[row * self->side + column] - expected);
        self->errors[2 * row + 1] += power_of(expected);
    }
    return ASZ_OK;
}

static int64_t side_of_square(void) {
    return asz_test_gpu_is_simulated() ? 256 : 16384;
}

static void assert_transform(const asz_fft_options *options, scene input, scene output) {
    const int64_t side = input.side = output.side = side_of_square();
    asz_context *context = asz_test_open_gpu(&(asz_context_options){.memory = side * side});
    asz_pool *pool = asz_context_pool(context);
    input.data = fft_allocate(side * side, sizeof *input.data);
    output.data = options->in_place ? input.data : fft_allocate(side * side, sizeof *output.data);
    output.errors = fft_allocate(2 * side, sizeof *output.errors);
    asz_assert_ok(asz_parallel_for(pool, side, asz_pool_threads(pool), fill_row, &input));
    asz_assert_ok(asz_fft(context, options, input.data, output.data, NULL));
    asz_assert_ok(asz_parallel_for(pool, side, asz_pool_threads(pool), compare_row, &output));
    double error = 0, power = 0;
    for (int64_t row = 0; row < side; row++)
        error += output.errors[2 * row], power += output.errors[2 * row + 1];
    print_message("relative error %.2g\n", sqrt(error / power));
    assert_true(sqrt(error / power) < fft_tolerance(options));
    if (!options->in_place)
        free(output.data);
    free(input.data);
    free(output.errors);
    asz_context_close(context);
}

static void a_2d_transform_of_eight_times_the_budget_is_right(void **state) {
    (void)state;
    const int64_t side = side_of_square();
    scene input = {.value = product}, output = {.value = product};
    uint64_t dice = 1;
    for (int i = 0; i < 2; i++) {
        input.factors[i] = fft_allocate(side, sizeof(fft_value));
        for (int64_t j = 0; j < side; j++)
            input.factors[i][j] = (fft_value){random_fraction(&dice) - 0.5, random_fraction(&dice) - 0.5};
        output.factors[i] = fft_reference(&(asz_fft_options){SHAPED(side)}, input.factors[i]);
    }
    assert_transform(&(asz_fft_options){SHAPED(side, side)}, input, output);
    for (int i = 0; i < 2; i++) {
        free(input.factors[i]);
        free(output.factors[i]);
    }
}

static void a_line_of_eight_times_the_budget_is_right(void **state) {
    (void)state;
    const int64_t length = side_of_square() * side_of_square();
    for (int in_place = 0; in_place < 2; in_place++)
        assert_transform(&(asz_fft_options){SHAPED(length), .in_place = in_place}, (scene){.value = chirp},
                         (scene){.value = spectrum_of_chirp});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_2d_transform_of_eight_times_the_budget_is_right),
        cmocka_unit_test(a_line_of_eight_times_the_budget_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
