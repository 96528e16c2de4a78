#include "spec/model.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

static int64_t taps_of(const asz_spec_product *product) {
    return product->taps > 1 ? product->taps : 1;
}

static bool is_filtered(const asz_spec_product *product) {
    return product->taps > 1 || product->window > ASZ_SPEC_NO_WINDOW;
}

int64_t model_frames(const asz_spec_product *product, int64_t samples) {
    const int64_t frames = samples / product->length - taps_of(product) + 1;
    return frames > 0 ? frames : 0;
}

int model_planes(const asz_spec_input *input, const asz_spec_product *product) {
    return product->mode == ASZ_SPEC_VOLTAGES ? 2 * input->polarisations : abs((int)product->mode);
}

static double finite_float(const uint8_t *bytes, int bits, int64_t index) {
    const int fraction_bits = bits == 16 ? 10 : 23, bias = bits == 16 ? 15 : 127;
    uint32_t word = 0;
    for (int byte = 0; byte < bits / 8; byte++)
        word |= (uint32_t)bytes[index * (bits / 8) + byte] << 8 * byte;
    const int exponent = (int)(word >> fraction_bits) & (2 * bias + 1);
    const double fraction = ldexp(word % (1U << fraction_bits), -fraction_bits);
    const double size = exponent == 0 ? ldexp(fraction, 1 - bias) : ldexp(1 + fraction, exponent - bias);
    return word >> (bits - 1) ? -size : size;
}

static double integer(const uint8_t *bytes, int bits, int64_t index, double least) {
    static const double two_bit_levels[] = {3.335875, 1, -1, -3.335875};
    if (bits == 2)
        return two_bit_levels[bytes[index / 4] >> (6 - 2 * (index % 4)) & 3];
    if (bits == 4) {
        const int nibble = index % 2 == 0 ? bytes[index / 2] / 16 : bytes[index / 2] % 16;
        return (nibble < 8 ? nibble : nibble - 16) / 127.0;
    }
    if (bits == 8)
        return fmax((int8_t)bytes[index] / 127.0, least);
    return fmax((int16_t)(bytes[2 * index] + 256 * bytes[2 * index + 1]) / 32767.0, least);
}

double complex model_sample(const asz_spec_input *input, const asz_spec_product *product,
                            const uint8_t *bytes, int64_t index) {
    if (input->floating)
        return finite_float(bytes, input->bits, 2 * index) +
               I * finite_float(bytes, input->bits, 2 * index + 1);
    const double least = is_filtered(product) ? -2 : -1;
    return integer(bytes, input->bits, 2 * index, least) +
           I * integer(bytes, input->bits, 2 * index + 1, least);
}

static double coefficient(const asz_spec_product *product, int64_t index) {
    if (!is_filtered(product))
        return 1;
    const double last = (double)(taps_of(product) * product->length - 1), offset = (double)index - last / 2;
    const double angle = M_PI * 2 * offset / last, x = M_PI * offset / (double)product->length;
    const double windows[] = {[ASZ_SPEC_USUAL_WINDOW] = 0.5 + 0.5 * cos(angle),
                              [ASZ_SPEC_NO_WINDOW] = 1,
                              [ASZ_SPEC_HANN] = 0.5 + 0.5 * cos(angle),
                              [ASZ_SPEC_HAMMING] = 0.54 + 0.46 * cos(angle),
                              [ASZ_SPEC_BLACKMAN] = 0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle)};
    return rint(32767 * windows[product->window] * (taps_of(product) == 1 || x == 0 ? 1 : sin(x) / x));
}

/* Scaled so that noise keeps its power. */
static double *filter_of(const asz_spec_product *product) {
    const int64_t count = taps_of(product) * product->length;
    double *filter = calloc((size_t)count, sizeof *filter), squares = 0;
    for (int64_t i = 0; i < count; i++) {
        filter[i] = coefficient(product, i);
        squares += filter[i] * filter[i];
    }
    for (int64_t i = 0; i < count; i++)
        filter[i] *= sqrt((double)product->length / squares);
    return filter;
}

/* [polarisation][frame][bin], with zeros for a second polarisation that is absent. */
static double complex *spectra_of(const asz_spec_product *product, const double complex *samples,
                                  int64_t count, int polarisations, int64_t frames) {
    const int64_t length = product->length;
    double *filter = filter_of(product);
    double complex *values = calloc((size_t)(2 * frames * length + 1), sizeof *values);
    const fftw_iodim64 axis = {length, 1, 1}, batch = {polarisations * frames, length, length};
    fftw_plan plan = fftw_plan_guru64_dft(1, &axis, 1, &batch, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int64_t pol = 0; pol < polarisations; pol++)
        for (int64_t frame = 0; frame < frames; frame++)
            for (int64_t tap = 0; tap < taps_of(product); tap++)
                for (int64_t n = 0; n < length; n++)
                    values[(pol * frames + frame) * length + n] +=
                        filter[tap * length + n] * samples[pol * count + (frame + tap) * length + n];
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    free(filter);
    return values;
}

static double plane_of(asz_spec_mode mode, int plane, double complex x, double complex y, bool descending) {
    const double xx = creal(x * conj(x)), yy = creal(y * conj(y));
    const double complex z = descending ? y * conj(x) : x * conj(y);
    const double cross[] = {xx, yy, creal(z), cimag(z)},
                 stokes[] = {xx + yy, xx - yy, 2 * creal(z), 2 * cimag(z)},
                 voltages[] = {creal(x), cimag(x), creal(y), cimag(y)};
    return (mode == ASZ_SPEC_VOLTAGES ? voltages : mode == ASZ_SPEC_CROSS ? cross : stokes)[plane];
}

void model_rows(const asz_spec_input *input, const asz_spec_product *product, const double complex *samples,
                int64_t count, double *rows, int64_t pitch) {
    const int64_t length = product->length;
    const int64_t frames = model_frames(product, count) / product->summed * product->summed;
    const int planes = model_planes(input, product);
    double complex *x = spectra_of(product, samples, count, input->polarisations, frames);
    for (int64_t i = 0; i < frames * length; i++)
        for (int plane = 0; plane < planes; plane++)
            rows[(i / length / product->summed * planes + plane) * pitch + (i + length / 2) % length] +=
                plane_of(product->mode, plane, x[i], x[frames * length + i], input->descending);
    free(x);
}
