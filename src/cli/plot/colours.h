/* Values as colours, and the bar that explains them. */
#ifndef ASZ_CLI_PLOT_COLOURS_H
#define ASZ_CLI_PLOT_COLOURS_H

#include "axes.h"

/* Values past an end take its colour, and NaN is grey. */
typedef struct {
    double low, high;
    bool diverging; /* blue through white to red, rather than viridis */
} asz_colour_scale;

/* Puts the bulk of the values in the darker part, or in the middle if the scale diverges, so that whatever
 * stands out is bright. Up to half of them may be spikes. It spoils `values`. */
asz_colour_scale asz_colour_scale_fit(float *values, size_t count, bool diverging);

asz_colour asz_colour_of(const asz_colour_scale *scale, double value);

/* The bar is a panel whose upward axis goes from the scale's low end to its high end. */
void asz_colour_bar(asz_canvas *canvas, const asz_panel *bar, const asz_colour_scale *scale);

#endif
