/* What stays on the device, and how large the windows are through which the rest streams. */
#ifndef ASZ_IMAGE_GPU_PLACEMENT_H
#define ASZ_IMAGE_GPU_PLACEMENT_H

#include <stdbool.h>
#include <stdint.h>

enum { ASZ_PART_ALIGNMENT = 256 };

/* The bytes that just work, and those beyond which more is no use. */
typedef struct {
    int64_t least, ample;
} asz_need;

/* A plan's sizes in bytes, each the largest over its layers. All are multiples of ASZ_PART_ALIGNMENT. */
typedef struct {
    int64_t index, lists, aterms, grid;
    asz_need chunk_samples, chunk_lists, chunk_aterms; /* of a subgrid, and of a layer */
    int64_t layers, layer, band;
    int reach;    /* the bands that a subgrid may touch */
    int64_t head; /* the first `reach` - 1 places, on which subgrids from the far edge wrap round */
    asz_need half, pixels, scratch;
    int64_t half_band, bands; /* one band of the half-transformed plane, and how many it has */
    int planes;

    /* Pixels are less precise than the arithmetic. The parts that windows of bands give cancel each other, so
     * they cannot then be added up there. */
    bool coarse_pixels;
} asz_image_sizes;

typedef enum { ASZ_GRID_UNDECIDED, ASZ_GRID_ON_DEVICE, ASZ_GRID_ON_HOST } asz_grid_home;

/* What a call touches, and where its arrays are. */
typedef struct {
    bool samples, grid, image;
    bool host_samples, host_image;
    asz_grid_home home; /* of a grid that exists */
} asz_image_use;

/* Bands pass through `slots` windows in groups. A subgrid touches the head and at most `span` groups. */
typedef struct {
    bool whole; /* each group is a layer */
    int slots, span;
    int64_t slot, head;
} asz_tile_ring;

typedef struct {
    bool keeps_lists, keeps_aterms, keeps_grid;
    int64_t kept; /* those but the grid, and the index */

    asz_tile_ring ring; /* with no bytes if the call works in a kept grid */
    int64_t chunk;      /* each of two windows for subgrids' samples, lists and A-terms; 0 if none travel */
    int64_t half, pixels, scratch;
    bool half_on_host;      /* otherwise the second pass is repeated for each window of bands */
    bool groups_share_half; /* a window has bands of several groups, and therefore of all planes */
    int64_t work;           /* all of the windows */

    int64_t total; /* more than the budget only if that is below the least that works */
} asz_placement;

asz_placement asz_place_imager(const asz_image_sizes *sizes, asz_image_use use, int64_t budget);

/* With which every call works. */
int64_t asz_least_device_bytes(const asz_image_sizes *sizes);

#endif
