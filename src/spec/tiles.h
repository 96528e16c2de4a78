/* Finished rows, cut into tiles of the shape that their writer likes. */
#ifndef ASZ_SPEC_TILES_H
#define ASZ_SPEC_TILES_H

#include "spec/driver.h"

/* Of one antenna. It is smaller than its tiling at the ends of the rows and of the channels. */
typedef struct {
    int product;     /* its number in the request */
    int64_t antenna; /* or ASZ_SPEC_ANTENNA_SUM */
    asz_range rows, planes;
    asz_range channels; /* fine ones, counted from the first selected */
    asz_spec_view view; /* a line of channels for each row and plane */
    void *scratch;      /* the courier's own */
} asz_spec_tile;

/* What the budget allows a product: the values in a tile, and in a band of whole tiles of all antennas. */
typedef struct {
    int64_t tile_values, band_values;
} asz_spec_room;

/* For the plan's present cut. Half of a product's share of the memory is for its held band, and half for its
 * couriers. */
int64_t asz_spec_spare_values(const asz_spec_plan *plan, int64_t host_limit);
asz_spec_room asz_spec_room_of(const asz_spec_plan *plan, int64_t host_limit);

/* Of the tile's file, among those of the antennas that get rows and then of their sum. */
static inline int64_t asz_spec_place_of(const asz_spec_plan *plan, const asz_spec_tile *tile) {
    return tile->antenna == ASZ_SPEC_ANTENNA_SUM ? plan->own_rows.count
                                                 : tile->antenna - plan->own_rows.first;
}

/* A writer inside the library. `product` counts the plan's products. */
typedef struct {
    /* For the plan's present cut, which may yet shrink. Its `couriers` is the most that would help. */
    asz_spec_tiling (*choose)(void *user, const asz_spec_plan *plan, int product, asz_spec_room room);
    /* Once the cut stands. May be null. */
    asz_status (*begin)(void *user, const asz_spec_plan *plan, int product);
    asz_status (*take)(void *user, const asz_spec_tile *tile);
    void *user;
    bool in_order; /* one tile of a product at a time: by row, then antenna, then plane, then channel */
    /* For a tiling that is placed: where a tile's lines are to go, `*pitch` values apart. It is then taken.
     */
    float *(*place)(void *user, const asz_spec_tile *tile, int64_t *pitch);
} asz_spec_tiler;

/* Tiles that lie in a slot as they lie in a .fil: whole rows, or else a run within one plane of one row. */
asz_spec_tiling asz_spec_flat_tiling(const asz_spec_plan *plan, int product, int64_t tile_values);

/* The rows in a slot. */
typedef struct {
    asz_spec_group group;
    asz_range rows;
    bool last; /* of the group */
} asz_spec_parcel;

/* The tiles that a parcel touches. A band is those that have the same rows. */
typedef struct {
    const asz_spec_plan *plan;
    int product;
    asz_spec_parcel parcel;
    bool in_order;
    asz_range own_antennas;
    int64_t antennas, layers, columns; /* of a band */
    int64_t first_row;                 /* of the first band, perhaps before the parcel's */
    int64_t count;
    int64_t first_late; /* tiles from here on wait for all before, whose place in the held band they take */
} asz_spec_grid;

asz_spec_grid asz_spec_grid_of(const asz_spec_plan *plan, int product, asz_spec_parcel parcel, bool in_order);

/* What a parcel has of one tile. */
typedef struct {
    asz_spec_tile tile;   /* with its rows so far, and without its values */
    asz_spec_patch patch; /* the last of those rows, or all of them, in the slot */
    bool finishes;        /* no later parcel adds to the tile */
    bool is_held;         /* the tile spans parcels */
    int64_t held_at;      /* where it then starts in the held band */
} asz_spec_part;

asz_spec_part asz_spec_part_at(const asz_spec_grid *grid, int64_t index);

/* Of the band that holds whole tiles between parcels. */
int64_t asz_spec_held_values(const asz_spec_plan *plan, int product);

/* Adds the fetched patch to its tile in the held band, and gives the view of that tile. */
asz_spec_view asz_spec_hold(const asz_spec_grid *grid, const asz_spec_part *part, asz_spec_view fetched,
                            float *held);

#endif
