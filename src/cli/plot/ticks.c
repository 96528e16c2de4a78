#include "ticks.h"

#include <math.h>
#include <stdio.h>

/* Of a step: a tick that rounding puts just past an end still counts. */
#define SLACK 1e-6

static void label(double value, double largest, int exponent, char text[ASZ_TICK_LABEL_BYTES]) {
    if (value == 0 && (largest >= 1e6 || largest < 1e-4))
        (void)snprintf(text, ASZ_TICK_LABEL_BYTES, "0");
    else if (largest >= 1e6 || largest < 1e-4)
        (void)snprintf(text, ASZ_TICK_LABEL_BYTES, "%.*e", (int)fmax(floor(log10(fabs(value))) - exponent, 0),
                       value);
    else
        (void)snprintf(text, ASZ_TICK_LABEL_BYTES, "%.*f", exponent < 0 ? -exponent : 0, value);
}

void asz_ticks_choose(double from, double to, double least_step, asz_ticks *ticks) {
    const double low = fmin(from, to), high = fmax(from, to), largest = fmax(fabs(low), fabs(high));
    least_step = fmax(least_step, fmax((high - low) / (ASZ_MOST_TICKS - 2), largest * 1e-15));
    ticks->count = 0;
    ticks->step = INFINITY;
    if (!isnormal(least_step))
        return;
    int exponent = (int)floor(log10(least_step));
    const double digits = least_step / pow(10, exponent) * (1 - SLACK);
    exponent += digits > 5;
    ticks->step = pow(10, exponent) * (digits > 5 || digits <= 1 ? 1 : digits <= 2 ? 2 : 5);
    const double first = ceil(low / ticks->step - SLACK), last = floor(high / ticks->step + SLACK);
    for (; ticks->count < ASZ_MOST_TICKS && first + ticks->count <= last; ticks->count++) {
        const double value = (first + ticks->count) * ticks->step;
        ticks->values[ticks->count] = value;
        label(value, largest, exponent, ticks->labels[ticks->count]);
    }
}
