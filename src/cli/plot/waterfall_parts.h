/* What the parts of the waterfall figure share. */
#ifndef ASZ_CLI_PLOT_WATERFALL_PARTS_H
#define ASZ_CLI_PLOT_WATERFALL_PARTS_H

#include <math.h>

#include "axes.h"
#include "waterfall.h"

typedef struct {
    const asz_waterfall *figure;
    bool decibels;
    bool two_sided; /* values go negative, so a dip counts as much as a peak */
    asz_panel waterfall, spectrum;
} asz_waterfall_view;

static inline double asz_ruler_at(asz_ruler ruler, double index) {
    return ruler.start + ruler.step * index;
}

/* In dB a zero, as of a lost block, is minus infinity. */
static inline double asz_waterfall_level(const asz_waterfall_view *view, double value) {
    return view->decibels ? 10 * log10(value) : value;
}

/* Of the two ends of a range, the one to show. */
static inline float asz_waterfall_extreme(const asz_waterfall_view *view, asz_overview_cell range) {
    return view->two_sided && -range.lowest > range.highest ? range.lowest : range.highest;
}

asz_axis asz_spectrum_axis(const asz_waterfall_view *view);
void asz_spectrum_draw(asz_canvas *canvas, const asz_waterfall_view *view);

#endif
