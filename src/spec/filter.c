#include "spec/filter.h"

#include <complex.h>
#include <math.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/math/unpack.h"

enum { INDICES_IN_AN_ITEM = 4096 };

typedef struct {
    const asz_spec_product *product;
    asz_spec_filter filter;
    _Atomic uint64_t sum_of_squares; /* under 2^30 for each of 2^34 coefficients */
} filling;

/* `cosine` is that of an angle that goes from -pi to pi across the window. */
static double window_at(asz_spec_taper window, double cosine) {
    switch (window) {
    case ASZ_SPEC_HANN:
        return 0.5 + 0.5 * cosine;
    case ASZ_SPEC_HAMMING:
        return 0.54 + 0.46 * cosine;
    case ASZ_SPEC_BLACKMAN:
        return 0.42 + 0.5 * cosine + 0.08 * (2 * cosine * cosine - 1);
    default:
        return 1;
    }
}

/* From one tap to the next the sinc's sine changes sign and the window's angle turns by a fixed step, which
 * saves their functions for all taps but the first. */
static asz_status fill_item(void *shared, int64_t item, int worker) {
    (void)worker;
    filling *work = shared;
    const asz_spec_product *product = work->product;
    const double length = (double)product->length, centre = (product->taps * length - 1) / 2;
    const double complex step = cexp(I * M_PI * length / centre);
    uint64_t squares = 0;
    const int64_t first = item * INDICES_IN_AN_ITEM;
    for (int64_t index = first; index < asz_min(first + INDICES_IN_AN_ITEM, product->length); index++) {
        const double offset = (double)index - centre;
        double complex turn = cexp(I * M_PI * offset / centre);
        /* The tap nearest the centre gives the sine, since the sinc divides by little there. */
        const double nearest = round(-offset / length);
        double sine = sin(M_PI * (offset + nearest * length) / length) * (fmod(nearest, 2) == 0 ? 1 : -1);
        for (int tap = 0; tap < product->taps; tap++, sine = -sine, turn *= step) {
            const double angle = M_PI * (offset + tap * length) / length;
            const double sinc = product->taps == 1 || angle == 0 ? 1 : sine / angle;
            const long value = lrint(INT16_MAX * sinc * window_at(product->window, creal(turn)));
            work->filter.values[tap * work->filter.tap_pitch + index * work->filter.index_pitch +
                                tap / 2 * work->filter.pair_gap] = (int16_t)value;
            squares += (uint64_t)(value * value);
        }
    }
    work->sum_of_squares += squares;
    return ASZ_OK;
}

asz_status asz_spec_filter_fill(const asz_spec_product *product, asz_pool *pool, asz_spec_filter filter,
                                double *power_scale) {
    filling work = {product, filter};
    ASZ_TRY(asz_parallel_for(pool, asz_ceil_div(product->length, INDICES_IN_AN_ITEM), asz_pool_threads(pool),
                             fill_item, &work));
    *power_scale = (double)product->length / (double)work.sum_of_squares;
    return ASZ_OK;
}

float asz_spec_row_scale(const asz_spec_input *input, const asz_spec_product *product, double power_scale) {
    if (!input->floating)
        power_scale *= asz_spec_power_scale(input->bits);
    else if (asz_spec_is_filtered(product))
        power_scale /= (double)ASZ_SPEC_FLOAT_GAIN * ASZ_SPEC_FLOAT_GAIN;
    return (float)(product->mode == ASZ_SPEC_VOLTAGES ? sqrt(power_scale) : power_scale);
}
