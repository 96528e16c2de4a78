/* A picture in memory, PNG or SVG, measured in pixels from its top left corner. As in cairo, a failure is
 * kept, makes later drawing do nothing, and is reported at the end. */
#ifndef ASZ_CLI_PLOT_CANVAS_H
#define ASZ_CLI_PLOT_CANVAS_H

#include <cairo.h>
#include <stdbool.h>
#include <stdint.h>

#include "../memory_file.h"

typedef struct {
    int width, height;
    double em;   /* the size of plain text, by which all spacing goes */
    double hair; /* a thin line's width, in whole pixels */
    cairo_t *pen;
    bool svg, out_of_memory;
    asz_cli_memory_file file; /* whole once it is encoded */
} asz_canvas;

typedef struct {
    double left, top, width, height;
} asz_rectangle;

/* 0xRRGGBB */
typedef uint32_t asz_colour;
enum { ASZ_INK = 0x1a1a1a, ASZ_FAINT_INK = 0x5f6368, ASZ_GRID = 0xe6e6e6, ASZ_PAPER = 0xffffff };

/* The canvas must not move while it is open. */
void asz_canvas_open(asz_canvas *canvas, int width, int height, bool svg);

/* Ends the drawing. Returns null, or the cause of any failure since the canvas was opened. */
const char *asz_canvas_encode(asz_canvas *canvas);

void asz_canvas_close(asz_canvas *canvas);

void asz_canvas_colour(asz_canvas *canvas, asz_colour colour);
void asz_canvas_fill(asz_canvas *canvas, asz_rectangle area, asz_colour colour);

/* Fills an area of whole pixels with the colours that `colour_at` gives for places within it. */
void asz_canvas_paint(asz_canvas *canvas, asz_rectangle area,
                      asz_colour (*colour_at)(const void *user, int x, int y), const void *user);

/* Zero in any field gives plain, dark, level text that starts at its place and is centred on it in height. */
typedef struct {
    double scale;
    double anchor; /* 0.5 centres the text on its place, and 1 ends it there */
    double room;   /* longer text is cut short with an ellipsis */
    bool bold, faint, upright;
} asz_text_style;

/* `text` may hold any bytes. Both return its length in pixels. */
double asz_canvas_text(asz_canvas *canvas, double x, double y, asz_text_style style, const char *text);
double asz_canvas_measure(asz_canvas *canvas, asz_text_style style, const char *text);

#endif
