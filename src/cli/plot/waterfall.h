/* The figure of a file of spectra: a waterfall above a spectrum. */
#ifndef ASZ_CLI_PLOT_WATERFALL_H
#define ASZ_CLI_PLOT_WATERFALL_H

#include "anysize/filterbank.h"
#include "canvas.h"

/* Channel or row i of the file reaches from start + i step to start + (i + 1) step. */
typedef struct {
    double start, step;
    bool has_unit; /* MHz or seconds; otherwise it only counts */
} asz_ruler;

typedef struct {
    const char *path;
    const asz_filterbank_header *header;
    asz_filterbank_box box;
    asz_ruler channels, rows;
    asz_overview overview;
    bool linear;      /* even if no value is negative */
    double low, high; /* the colour bar's ends, unless they are equal */
} asz_waterfall;

/* The finest overview whose every cell the eye can see on this canvas. */
void asz_waterfall_grid(const asz_canvas *canvas, int *lines, int *columns);

void asz_waterfall_draw(asz_canvas *canvas, const asz_waterfall *figure);

#endif
