/* Round numbers along an axis, and their labels. */
#ifndef ASZ_CLI_PLOT_TICKS_H
#define ASZ_CLI_PLOT_TICKS_H

enum { ASZ_MOST_TICKS = 64, ASZ_TICK_LABEL_BYTES = 40 };

typedef struct {
    int count;
    double step;
    double values[ASZ_MOST_TICKS];
    char labels[ASZ_MOST_TICKS][ASZ_TICK_LABEL_BYTES];
} asz_ticks;

/* The multiples, between two ends in either order, of the smallest step from `least_step` up that is 1, 2 or
 * 5 times a power of ten. Labels are whole values, not offsets, with the digits that tell them apart. */
void asz_ticks_choose(double from, double to, double least_step, asz_ticks *ticks);

#endif
