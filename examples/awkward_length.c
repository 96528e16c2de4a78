/* Transforms 8-bit samples at lengths 5240 = 40 x 131 and 5242 = 2 x 2621, converting them as they are
 * loaded. cuFFT's callbacks are documented only for lengths without such primes, and CUDA 11.4 refuses both.
 */
#include <complex.h>
#include <math.h>

#include "anysize/fft.h"
#include "anysize/kernel.h"
#include "example.h"

enum { ROWS = 4, CHECKED_EVERY = 101 };

ASZ_FFT_STEP(
    from_bytes, float,
    {
        const int8_t *samples;
        int64_t length;
    },
    {
        const int8_t *sample = args.samples + 2 * (batch * args.length + index);
        re = (float)sample[0] / 128;
        im = (float)sample[1] / 128;
    });

static void transform(asz_context *context, int64_t length, const int8_t *samples, float complex *spectra) {
    asz_buffer input, output;
    MUST(asz_buffer_open(context, ROWS * length, 2 * sizeof *samples, &input));
    MUST(asz_buffer_open(context, ROWS * length, sizeof *spectra, &output));
    const asz_fft_options rows = {.rank = 2,
                                  .shape = (int64_t[]){ROWS, length},
                                  .axis_count = 1,
                                  .on_device = true,
                                  .load = &from_bytes,
                                  .no_input = true};
    const from_bytes_args args = {.samples = input.data, .length = length};
    MUST(asz_copy_to_device(context, NULL, input.data, samples, input.bytes));
    MUST(asz_fft(context, &rows, NULL, output.data, &(asz_fft_call){.load_args = &args}));
    MUST(asz_copy_to_host(context, NULL, spectra, output.data, output.bytes));
    MUST(asz_wait(context, NULL));
    asz_buffer_close(context, &input);
    asz_buffer_close(context, &output);
}

static double complex bin_by_definition(const int8_t *row, int64_t length, int64_t bin) {
    double complex sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += (row[2 * i] + I * row[2 * i + 1]) *
               cexp(-2 * M_PI * I * (double)(i * bin % length) / (double)length);
    return sum / 128;
}

static bool is_right(asz_context *context, int64_t length) {
    int8_t *samples = zeros(ROWS * length, 2 * sizeof *samples);
    float complex *spectra = zeros(ROWS * length, sizeof *spectra);
    for (int64_t i = 0; i < ROWS * length * 2; i++)
        samples[i] = (int8_t)(i * i % 65537 % 256 - 128);
    transform(context, length, samples, spectra);

    double errors = 0, power = 0;
    for (int64_t i = 0; i < ROWS * length; i += CHECKED_EVERY) {
        const double complex wanted = bin_by_definition(samples + 2 * (i - i % length), length, i % length);
        errors += pow(cabs(spectra[i] - wanted), 2);
        power += pow(cabs(wanted), 2);
    }
    const double error = sqrt(errors / power);
    const bool right = error < 2e-6;
    printf("length %" PRId64 ": %s, with a relative error of %.1e\n", length, right ? "right" : "WRONG",
           error);
    free(samples);
    free(spectra);
    return right;
}

int main(void) {
    asz_context *context = NULL;
    MUST(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &context));
    const bool right = is_right(context, 5240) && is_right(context, 5242);
    asz_context_close(context);
    return !right;
}
