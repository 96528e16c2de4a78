/* The two passes between tiles and pixels, which are compiled for each instruction set and precision.
 *
 * Both give each vector lane a line of its own. A strip is as many of the image's rows as there are lanes,
 * and the half-transformed plane has a point for each strip and each column of the layer's bands. */
#ifndef ASZ_IMAGE_CPU_PLANES_KERNELS_H
#define ASZ_IMAGE_CPU_PLANES_KERNELS_H

#include "fft/cpu/kernels.h"
#include "image/screens.h"

typedef struct {
    const asz_lane_plan *fft; /* forward; its bins in reverse are those of the sign + */
    /* For each pixel, padded to whole vectors: its point before a transform toward the grid, and after one
     * toward the sky. */
    const int32_t *before, *after;
} asz_plane_axis;

/* What the screen has of one column of pixels. */
typedef struct {
    double square, turns;
} asz_screen_column;

/* One plane of one layer. */
typedef struct {
    const asz_image_plan *plan;
    const asz_cpu_kernels *engine;
    asz_plane_axis axes[2];
    asz_screen_form form;
    const void *correction; /* along x, in the working precision */
    void *half;

    bool toward_sky, add;
    const asz_layer *layer;
    const asz_image_tiling *tiling; /* that the layer counts in */
    asz_screen screen;
    asz_screen_column *columns;
    bool mirrored; /* the screen is the same on both sides of the middle column */
    bool paired;   /* it is real, so two strips share a transform */
    bool streams;  /* the half-transformed plane is too large for the caches */
    double factor;
    int64_t strips, half_pitch; /* in points, from strip to strip */
    int64_t first_item;         /* of the pass, with which `half` starts */
    char *tiles, *pixels;       /* of this plane */
} asz_plane_job;

/* `line` has room for a transform and its work. */
typedef struct {
    /* The item counts vectors of columns. */
    void (*along_y)(const asz_plane_job *job, int64_t item, void *line);
    /* The item counts strips, or pairs of them. */
    void (*along_x)(const asz_plane_job *job, int64_t item, void *line);
} asz_plane_kernels;

#endif
