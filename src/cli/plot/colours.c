#include "colours.h"

#include <math.h>
#include <stdlib.h>

enum { STOPS = 9, NO_VALUE = 0x9a9a9a };

/* Evenly spaced samples of two perceptually uniform maps: viridis, by van der Walt and Smith, and Moreland's
 * cool to warm. */
static const asz_colour maps[2][STOPS] = {
    {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
    {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426}};

/* The scale's reach from the median, in spreads. Noise passes the upper one in few cells of a picture. */
#define SPREADS_BELOW 2.0
#define SPREADS_ABOVE 9.0

static int compare(const void *a, const void *b) {
    const float first = *(const float *)a, second = *(const float *)b;
    if (isnan(first) || isnan(second))
        return !!isnan(first) - !!isnan(second);
    return (first > second) - (first < second);
}

/* Most of the picture is blank, and the rest is to stand out from that. */
static asz_colour_scale fit_sparse(double least, double most) {
    return (asz_colour_scale){least - 3 * (most - least) - 10, most};
}

asz_colour_scale asz_colour_scale_fit(float *values, size_t count, bool diverging) {
    qsort(values, count, sizeof *values, compare);
    while (count > 0 && isnan(values[count - 1]))
        count--;
    size_t blanks = 0;
    while (blanks < count && isinf(values[blanks]))
        blanks++;
    if (blanks == count)
        return (asz_colour_scale){0, 1};
    values += blanks;
    count -= blanks;
    const double least = values[0], most = values[count - 1], median = values[(count - 1) / 2];
    if (blanks > 9 * count)
        return fit_sparse(least, most);
    /* The spread is taken below the median, where spikes do not reach. Equal values have none. */
    const size_t tenth = count / 10;
    const double spread = median - values[tenth], farthest = fmax(most - median, median - least);
    const double least_reach = farthest > 0 ? farthest : fmax(fabs(median) / 100, 1);
    if (diverging) {
        const double reach = spread > 0 ? fmin(farthest, SPREADS_ABOVE / 2 * spread) : least_reach;
        return (asz_colour_scale){median - reach, median + reach, true};
    }
    if (spread == 0)
        return (asz_colour_scale){least, most > median ? most : median + least_reach};
    return (asz_colour_scale){fmax(least, median - SPREADS_BELOW * spread),
                              fmin(most, median + SPREADS_ABOVE * spread)};
}

asz_colour asz_colour_of(const asz_colour_scale *scale, double value) {
    if (isnan(value))
        return NO_VALUE;
    const double place = fmin(fmax((value - scale->low) / (scale->high - scale->low), 0), 1) * (STOPS - 1);
    const int stop = (int)fmin(place, STOPS - 2);
    const asz_colour *ends = &maps[scale->diverging][stop];
    asz_colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double from = ends[0] >> shift & 255, to = ends[1] >> shift & 255;
        colour |= (asz_colour)lround(from + (to - from) * (place - stop)) << shift;
    }
    return colour;
}

static asz_colour bar_colour(const void *user, int x, int y) {
    (void)x;
    return asz_colour_of(user, y + 0.5);
}

void asz_colour_bar(asz_canvas *canvas, const asz_panel *bar, const asz_colour_scale *scale) {
    const asz_colour_scale by_pixel = {bar->area.height, 0, scale->diverging};
    asz_canvas_paint(canvas, bar->area, bar_colour, &by_pixel);
    asz_panel_frame(canvas, bar);
    asz_panel_label_up(canvas, bar, true, asz_panel_margin(canvas, bar));
}
