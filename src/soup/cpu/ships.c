#include "soup/cpu/ships.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "soup/cpu/window.h"

enum { CLEARANCE = ASZ_LIFE_CLEARANCE, PAIRS_PER_WORK = 16 };

static asz_life_ship moved(asz_life_ship ship, int64_t epochs) {
    ship.box.x += (int)(epochs * ship.dx);
    ship.box.y += (int)(epochs * ship.dy);
    return ship;
}

/* The cells within the clearance of a box, in the window that starts there. */
static void read_around(const asz_tiling *plane, asz_life_box box, asz_window *cells) {
    const asz_life_box near = asz_life_widened(box, CLEARANCE);
    const asz_frame frame = asz_frame_at(plane, near.x, near.y);
    const uint32_t columns = ~0U >> (ASZ_WINDOW - near.width);
    asz_frame_read(plane, &frame, plane->present, cells);
    for (int y = 0; y < ASZ_WINDOW; y++)
        cells->rows[y] &= columns & -(uint32_t)(y < near.height);
}

static asz_window window_of(const asz_lifted_ship *ship) {
    asz_window cells = {0};
    memcpy(cells.rows, ship->rows, sizeof ship->rows);
    return cells;
}

/* Puts a ship on the plane or takes it off. */
static void flip(asz_tiling *plane, const asz_lifted_ship *ship) {
    const asz_life_box box = moved(ship->flight, plane->epoch).box;
    asz_tiling_wake_box(plane, asz_life_widened(box, ASZ_EPOCH));
    if (plane->overflowed || plane->failure != ASZ_OK)
        return;
    const asz_frame frame = asz_frame_at(plane, box.x, box.y);
    const asz_window cells = window_of(ship);
    asz_frame_flip(plane, &frame, plane->present, &cells, asz_life_box_of(0, 0, box.width, box.height));
}

/* Widens the ship's box until nothing else is within its clearance. False if it gets too large. */
static bool isolate(const asz_tiling *plane, asz_lifted_ship *ship) {
    asz_life_box *box = &ship->flight.box;
    asz_window cells;
    for (;;) {
        read_around(plane, *box, &cells);
        const asz_life_box found = plane->kernels->bounds(&cells);
        if (found.width == 0 || found.width > ASZ_LARGEST_SHIP || found.height > ASZ_LARGEST_SHIP)
            return false;
        if (found.width == box->width && found.height == box->height)
            break;
        *box = asz_life_box_of(box->x - CLEARANCE + found.x, box->y - CLEARANCE + found.y, found.width,
                               found.height);
    }
    for (int y = 0; y < ASZ_LARGEST_SHIP; y++)
        ship->rows[y] = cells.rows[CLEARANCE + y] >> CLEARANCE;
    return true;
}

/* Whether isolated cells are the same after an epoch, but elsewhere. */
static bool find_velocity(const asz_tiling *plane, asz_lifted_ship *ship) {
    asz_tile *trial = &plane->tiles[ASZ_SPARE_TILE];
    const int first_row = 2 * ASZ_EPOCH;
    trial->layers[0] = (asz_window){0};
    for (int y = 0; y < ASZ_LARGEST_SHIP; y++)
        trial->layers[0].rows[first_row + y] = ship->rows[y] << ASZ_EPOCH;
    plane->kernels->advance(&(asz_epoch_work){plane->rule, plane->tiles, 0, &(uint32_t){ASZ_SPARE_TILE}, 1,
                                              &(asz_changes){0}, (uint32_t[ASZ_FIRST_TILE]){0}, 0,
                                              (int64_t[ASZ_EPOCH]){0}},
                            ASZ_ALSO_COUNT);
    const asz_life_box later = plane->kernels->bounds(&trial->layers[1]);
    if (later.height != ship->flight.box.height)
        return false;
    for (int y = 0; y < later.height; y++)
        if (trial->layers[1].rows[later.y + y] >> later.x != ship->rows[y])
            return false;
    memcpy(ship->counts, trial->counts, sizeof ship->counts);
    ship->flight.dx = later.x - ASZ_EPOCH;
    ship->flight.dy = later.y - first_row;
    return ship->flight.dx != 0 || ship->flight.dy != 0;
}

static bool all_stay_clear_of(const asz_fleet *fleet, const asz_tiling *plane, asz_life_ship other) {
    for (int i = fleet->count - 1; i >= 0; i--)
        if (!asz_life_never_meet(moved(fleet->ships[i].flight, plane->epoch), other))
            return false;
    return true;
}

static bool find_newborn(const asz_tiling *plane, const asz_tile *tile, asz_life_box *cell) {
    for (int y = 0; y < ASZ_TILE; y++) {
        const uint32_t newborn = tile->layers[plane->present].rows[ASZ_EPOCH + y] &
                                 ~tile->layers[1 - plane->present].rows[ASZ_EPOCH + y];
        if (newborn != 0) {
            *cell =
                asz_life_box_of(ASZ_TILE * tile->x + __builtin_ctz(newborn), ASZ_TILE * tile->y + y, 1, 1);
            return true;
        }
    }
    return false;
}

static void count_in(asz_fleet *fleet, const asz_lifted_ship *ship, int64_t times) {
    for (int generation = 0; generation < ASZ_EPOCH; generation++)
        fleet->populations[generation] += times * ship->counts[generation];
}

/* A ship that stays within a tile changes it, but not its population. */
int64_t asz_fleet_lift(asz_fleet *fleet, asz_tiling *plane) {
    int64_t work = 0;
    for (uint32_t i = 0; i < plane->advanced_count && fleet->count < ASZ_MOST_LIFTED_SHIPS; i++) {
        const asz_tile *tile = &plane->tiles[plane->advanced[i]];
        if (plane->changes[i].columns[1] == 0 || !plane->kernels->keeps_population(tile))
            continue;
        asz_lifted_ship *ship = &fleet->ships[fleet->count];
        if (!find_newborn(plane, tile, &ship->flight.box) || !isolate(plane, ship) ||
            !find_velocity(plane, ship))
            continue;
        work += fleet->count / PAIRS_PER_WORK;
        if (!all_stay_clear_of(fleet, plane, ship->flight))
            continue;
        ship->flight = moved(ship->flight, -(int64_t)plane->epoch);
        fleet->safe_until = ship->safe_until = 0;
        fleet->count++;
        count_in(fleet, ship, 1);
        flip(plane, ship);
    }
    return work;
}

/* The empty cells between two boxes, or less than none. */
static int64_t gap_between(asz_life_box a, asz_life_box b) {
    return asz_max(asz_max(a.x - (b.x + b.width), b.x - (a.x + a.width)),
                   asz_max(a.y - (b.y + b.height), b.y - (a.y + a.height)));
}

/* How many empty cells are sure to lie around a box, or -1 if its clearance has a cell. */
static int64_t room_around(const asz_tiling *plane, asz_life_box box, int64_t *work) {
    const int64_t gap = gap_between(box, plane->box);
    if (gap >= CLEARANCE)
        return gap;
    ++*work;
    const int margin = (ASZ_WINDOW - (int)asz_max(box.width, box.height)) / 2;
    const asz_frame frame = asz_frame_at(plane, box.x - margin, box.y - margin);
    if (asz_frame_is_bare(&frame))
        return margin + ASZ_FRAME_MARGIN;
    asz_window near;
    asz_frame_read(plane, &frame, plane->present, &near);
    if (plane->kernels->bounds(&near).width == 0)
        return margin;
    read_around(plane, box, &near);
    return plane->kernels->bounds(&near).width == 0 ? CLEARANCE : -1;
}

/* The plane's cells spread by one a generation at most. */
static bool has_company(const asz_tiling *plane, asz_lifted_ship *ship, int64_t *work) {
    if (ship->safe_until > plane->epoch)
        return false;
    const int64_t room = room_around(plane, moved(ship->flight, plane->epoch).box, work),
                  closing = ASZ_EPOCH + asz_max(abs(ship->flight.dx), abs(ship->flight.dy));
    ship->safe_until = plane->epoch + 1 + (uint32_t)(asz_max(room - CLEARANCE, 0) / closing);
    return room < 0;
}

int64_t asz_fleet_land(asz_fleet *fleet, asz_tiling *plane, bool all) {
    if (fleet->safe_until > plane->epoch && !all)
        return 0;
    int64_t work = fleet->count / PAIRS_PER_WORK;
    fleet->safe_until = UINT32_MAX;
    for (int i = fleet->count - 1; i >= 0; i--) {
        asz_lifted_ship *ship = &fleet->ships[i];
        if (all || has_company(plane, ship, &work)) {
            flip(plane, ship);
            count_in(fleet, ship, -1);
            *ship = fleet->ships[--fleet->count];
        } else {
            fleet->safe_until = (uint32_t)asz_min(fleet->safe_until, ship->safe_until);
        }
    }
    return work;
}

bool asz_fleet_has_left(const asz_fleet *fleet, const asz_tiling *plane) {
    return plane->box.width == 0 || all_stay_clear_of(fleet, plane, (asz_life_ship){plane->box, 0, 0});
}

asz_status asz_fleet_cells(const asz_fleet *fleet, const asz_tiling *plane, asz_pattern *cells) {
    for (int i = 0; i < fleet->count; i++) {
        const asz_life_box box = moved(fleet->ships[i].flight, plane->epoch).box;
        const asz_window own = window_of(&fleet->ships[i]);
        ASZ_TRY(asz_window_cells(&own, box.x - ASZ_TILING_ORIGIN, box.y - ASZ_TILING_ORIGIN, cells));
    }
    return ASZ_OK;
}
