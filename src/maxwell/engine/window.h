/* The z planes that a device holds. Those of its core are its to advance, and a margin on each side stands in
 * for the rest of the grid, for as long as the stencil has not reached through it. */
#ifndef ASZ_MAXWELL_ENGINE_WINDOW_H
#define ASZ_MAXWELL_ENGINE_WINDOW_H

#include "maxwell/scene/scene.h"

typedef struct {
    int first, end;
} asz_mx_planes;

/* A window that passes an end of a periodic axis goes on at the other, and so has two pieces. It never holds
 * a plane twice. */
typedef struct {
    asz_mx_planes core;
    int margin;
    int points; /* of the axis */
    bool wraps;
} asz_mx_window;

enum { ASZ_MX_PIECES = 2 };

asz_mx_window asz_mx_window_around(const asz_mx_axis *axis, asz_mx_planes core, int margin);

/* The planes of a piece that lie within `reach` of the core. They may be none. */
asz_mx_planes asz_mx_window_piece(const asz_mx_window *window, int piece, int reach);

/* The same for the whole margin, but only those of the box. */
asz_mx_planes asz_mx_window_share(const asz_mx_window *window, int piece, asz_mx_box box);

/* Or as a box. */
asz_mx_box asz_mx_window_box(const asz_mx_window *window, int piece, asz_mx_box box);

/* An array over the box keeps the planes that the window holds one after another. This is the place of a
 * piece's plane there, less its index. */
int asz_mx_window_shift(const asz_mx_window *window, int piece, asz_mx_box box);

/* The planes of such an array, the plane at one of its places, and the place of a plane, or else -1. */
int asz_mx_window_count(const asz_mx_window *window, asz_mx_box box);
int asz_mx_window_plane(const asz_mx_window *window, asz_mx_box box, int place);
int asz_mx_window_place(const asz_mx_window *window, asz_mx_box box, int z);

#endif
