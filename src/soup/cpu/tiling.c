#include "soup/cpu/tiling.h"

#include <string.h>

#include "base/error.h"
#include "base/isa.h"
#include "base/sizes.h"
#include "soup/cpu/window.h"

#define DECLARE_KERNELS(isa) extern const asz_tile_kernels asz_life_kernels_tiles_##isa;
#define LIST_KERNELS(isa) &asz_life_kernels_tiles_##isa,
ASZ_EACH_ISA(DECLARE_KERNELS)
static const asz_tile_kernels *const kernels_by_isa[ASZ_ISA_COUNT] = {ASZ_EACH_ISA(LIST_KERNELS)};

enum {
    GROWTH = 4,
    FIRST_CAPACITY = ASZ_MOST_TILES / (GROWTH * GROWTH * GROWTH * GROWTH),
    BUCKETS_PER_TILE = 4
};

_Static_assert(FIRST_CAPACITY % ASZ_TILES_IN_A_SCAN == 0, "a scan stays within the list");

static uint32_t *bucket_of(const asz_tiling *plane, int32_t x, int32_t y) {
    const uint32_t hash = (uint32_t)x * 0x9E3779B1U + (uint32_t)y * 0xC13FA9A9U;
    return &plane->buckets[(uint64_t)hash * plane->bucket_count >> 32];
}

uint32_t asz_tiling_find(const asz_tiling *plane, int32_t x, int32_t y) {
    for (uint32_t at = *bucket_of(plane, x, y); at != 0; at = plane->tiles[at].next_in_bucket)
        if (plane->tiles[at].x == x && plane->tiles[at].y == y)
            return at;
    return ASZ_NO_TILE;
}

static void add_to_bucket(const asz_tiling *plane, uint32_t number) {
    asz_tile *tile = &plane->tiles[number];
    uint32_t *bucket = bucket_of(plane, tile->x, tile->y);
    tile->next_in_bucket = *bucket;
    *bucket = number;
}

/* The tiles stay in the array. */
static void take_all_off(asz_tiling *plane) {
    for (uint32_t i = ASZ_FIRST_TILE; i < plane->count; i++)
        *bucket_of(plane, plane->tiles[i].x, plane->tiles[i].y) = 0;
    plane->count = ASZ_FIRST_TILE;
    plane->box = asz_life_box_of(0, 0, 0, 0);
    plane->advanced_count = 0;
}

/* An array with room for more, which are zero if `cleared`. */
static void *carve(char **room, const void *old, size_t kept, size_t count, size_t item_bytes, bool cleared) {
    char *start = *room;
    *room += count * item_bytes;
    if (cleared)
        memset(start, 0, count * item_bytes);
    return kept > 0 ? memcpy(start, old, kept * item_bytes) : start;
}

/* The tiles come first, since the kernels read a little past a layer. */
static asz_status make_room(asz_tiling *plane, uint32_t capacity) {
    const size_t word = sizeof(uint32_t), buckets = (size_t)BUCKETS_PER_TILE * capacity,
                 listed = capacity + ASZ_LIST_SLACK,
                 each = sizeof(asz_tile) + sizeof(asz_changes) + (2 + BUCKETS_PER_TILE) * word;
    asz_memory memory = {0};
    ASZ_TRY(asz_host_alloc(plane->budget, (int64_t)(listed * each), &memory));
    char *room = memory.data;
    plane->tiles = carve(&room, plane->tiles, plane->count, capacity, sizeof(asz_tile), false);
    plane->woken_for = carve(&room, plane->woken_for, plane->count, capacity, word, true);
    plane->advanced = carve(&room, plane->advanced, plane->advanced_count, listed, word, false);
    plane->changes = carve(&room, plane->changes, plane->advanced_count, listed, sizeof(asz_changes), false);
    plane->buckets = carve(&room, NULL, 0, buckets, word, true);
    plane->bucket_count = (uint32_t)buckets;
    plane->capacity = capacity;
    asz_host_free(&plane->memory);
    plane->memory = memory;
    for (uint32_t i = ASZ_FIRST_TILE; i < plane->count; i++)
        add_to_bucket(plane, i);
    return ASZ_OK;
}

static inline void set_neighbour(asz_tile *tile, int which, uint32_t number) {
    tile->around[which] = number;
    tile->offsets[which] = number * sizeof *tile;
    uint32_t unseen = 0;
    for (int i = which / 3 * 3; i < which / 3 * 3 + 3; i++)
        unseen |= tile->around[i] == ASZ_NO_TILE ? asz_columns_seen_by(i) : 0;
    tile->unseen.columns[which / 3] = unseen;
}

asz_status asz_tiling_open(asz_tiling *plane, asz_life_rule rule, asz_budget *budget) {
    asz_isa isa = ASZ_ISA_BASELINE;
    ASZ_TRY(asz_isa_choose(&isa));
    plane->rule = rule;
    plane->kernels = kernels_by_isa[isa];
    plane->budget = budget;
    ASZ_TRY(make_room(plane, FIRST_CAPACITY));
    memset(plane->tiles, 0, ASZ_FIRST_TILE * sizeof(asz_tile));
    for (uint32_t number = 0; number < ASZ_FIRST_TILE; number++)
        for (int i = 0; i < ASZ_AROUND; i++)
            set_neighbour(&plane->tiles[number], i, i == ASZ_ITSELF ? number : ASZ_NO_TILE);
    plane->count = ASZ_FIRST_TILE;
    return ASZ_OK;
}

void asz_tiling_close(asz_tiling *plane) {
    asz_host_free(&plane->memory);
}

static asz_life_box box_with(asz_life_box box, const asz_tile *tile) {
    const int x = ASZ_TILE * tile->x, y = ASZ_TILE * tile->y;
    if (box.width == 0)
        return asz_life_box_of(x, y, ASZ_TILE, ASZ_TILE);
    const int left = (int)asz_min(box.x, x), top = (int)asz_min(box.y, y);
    return asz_life_box_of(left, top, (int)asz_max(box.x + box.width, x + ASZ_TILE) - left,
                           (int)asz_max(box.y + box.height, y + ASZ_TILE) - top);
}

/* Puts the next tile of the array on the plane. */
static uint32_t enter(asz_tiling *plane) {
    const uint32_t number = plane->count++;
    asz_tile *tile = &plane->tiles[number];
    add_to_bucket(plane, number);
#pragma GCC unroll 9
    for (int i = 0; i < ASZ_AROUND; i++) {
        const uint32_t other = asz_tiling_find(plane, tile->x + i % 3 - 1, tile->y + i / 3 - 1);
        set_neighbour(tile, i, other);
        set_neighbour(&plane->tiles[other], ASZ_AROUND - 1 - i, other != ASZ_NO_TILE ? number : other);
    }
    plane->box = box_with(plane->box, tile);
    return number;
}

/* Gives the spare tile if there is no room. */
static uint32_t find_or_make(asz_tiling *plane, int32_t x, int32_t y) {
    const uint32_t found = asz_tiling_find(plane, x, y);
    if (found != ASZ_NO_TILE)
        return found;
    plane->overflowed |= plane->count == ASZ_MOST_TILES;
    if (plane->count == plane->capacity && !plane->overflowed && plane->failure == ASZ_OK)
        plane->failure = make_room(plane, GROWTH * plane->capacity);
    if (plane->count == plane->capacity)
        return ASZ_SPARE_TILE;
    plane->tiles[plane->count] = (asz_tile){.x = x, .y = y};
    return enter(plane);
}

static void wake(asz_tiling *plane, uint32_t number) {
    plane->woken_for[number] = plane->epoch;
    plane->stirs = true;
}

static void wake_around(asz_tiling *plane, uint32_t number, asz_changes changes) {
    for (int i = 0; i < ASZ_AROUND; i++) {
        const asz_tile *tile = &plane->tiles[number];
        if (asz_changes_reach(changes, i) && tile->around[i] != ASZ_NO_TILE)
            wake(plane, tile->around[i]);
        else if (asz_changes_reach(changes, i))
            wake(plane, find_or_make(plane, tile->x + i % 3 - 1, tile->y + i / 3 - 1));
    }
}

void asz_tiling_wake_box(asz_tiling *plane, asz_life_box cells) {
    for (int y = cells.y / ASZ_TILE; y * ASZ_TILE < cells.y + cells.height; y++)
        for (int x = cells.x / ASZ_TILE; x * ASZ_TILE < cells.x + cells.width; x++)
            wake(plane, find_or_make(plane, x, y));
}

void asz_tiling_wake_since(asz_tiling *plane, uint32_t epoch) {
    for (uint32_t i = ASZ_FIRST_TILE; i < plane->count; i++)
        if (plane->woken_for[i] > epoch)
            wake(plane, i);
}

static void clear(asz_tiling *plane) {
    memset(plane->woken_for, 0, plane->count * sizeof *plane->woken_for);
    take_all_off(plane);
    plane->epoch = 1;
    plane->present = 0;
    plane->stirs = false;
    memset(plane->populations, 0, sizeof plane->populations);
    plane->overflowed = false;
    plane->failure = ASZ_OK;
}

void asz_tiling_load(asz_tiling *plane, const asz_pattern *pattern) {
    clear(plane);
    uint32_t left = 0, top = 0, *rows = plane->tiles[ASZ_SPARE_TILE].layers->rows; /* far from any cell */
    for (int64_t i = 0; i < pattern->count; i++) {
        const uint32_t x = (uint32_t)(pattern->cells[i].x + ASZ_TILING_ORIGIN),
                       y = (uint32_t)(pattern->cells[i].y + ASZ_TILING_ORIGIN);
        if (x - left >= ASZ_TILE || y - top >= ASZ_TILE) {
            const uint32_t number = find_or_make(plane, (int32_t)(x / ASZ_TILE), (int32_t)(y / ASZ_TILE));
            rows = plane->tiles[number].layers[plane->present].rows + ASZ_EPOCH;
            left = x - x % ASZ_TILE;
            top = y - y % ASZ_TILE;
        }
        rows[y - top] |= 1U << (x - left);
    }
    for (uint32_t i = ASZ_FIRST_TILE, end = plane->count; i < end; i++)
        wake_around(plane, i, asz_changes_in(plane->tiles[i].layers[plane->present].rows));
}

asz_status asz_tiling_cells(const asz_tiling *plane, int layer, asz_pattern *cells) {
    for (const asz_tile *tile = plane->tiles + ASZ_FIRST_TILE; tile < plane->tiles + plane->count; tile++)
        ASZ_TRY(asz_window_cells(&tile->layers[layer], ASZ_TILE * tile->x - ASZ_TILING_ORIGIN,
                                 ASZ_TILE * tile->y - ASZ_EPOCH - ASZ_TILING_ORIGIN, cells));
    return ASZ_OK;
}

static bool reaches_missing_tile(const asz_tile *tile, asz_changes changes) {
    const uint32_t *unseen = tile->unseen.columns, *changed = changes.columns;
    return ((changed[0] & unseen[0]) | (changed[1] & unseen[1]) | (changed[2] & unseen[2])) != 0;
}

void asz_tiling_advance(asz_tiling *plane, asz_epoch_kind kind) {
    const uint32_t count = plane->advanced_count =
        plane->kernels->list(plane->woken_for, plane->count, plane->epoch++, plane->advanced);
    plane->stirs = plane->kernels->advance(
        &(asz_epoch_work){plane->rule, plane->tiles, plane->present, plane->advanced, count, plane->changes,
                          plane->woken_for, plane->epoch, plane->populations},
        kind);
    plane->present = 1 - plane->present;
    for (uint32_t i = 0; i < count && plane->woken_for[ASZ_NO_TILE] == plane->epoch; i++)
        if (reaches_missing_tile(&plane->tiles[plane->advanced[i]], plane->changes[i]))
            wake_around(plane, plane->advanced[i], plane->changes[i]);
}

static bool is_empty(const asz_tiling *plane, const asz_tile *tile, int layer) {
    return plane->kernels->bounds(&tile->layers[layer]).width == 0;
}

/* The neighbours of a tile with cells stay, since an oscillator's other phases may reach into them. */
void asz_tiling_sweep(asz_tiling *plane) {
    const uint32_t end = plane->count;
    uint32_t *stays = memset(plane->advanced, 0, end * sizeof *stays);
    for (uint32_t i = ASZ_FIRST_TILE; i < end; i++) {
        const asz_tile *tile = &plane->tiles[i];
        stays[i] |= plane->woken_for[i] == plane->epoch || !is_empty(plane, tile, ASZ_MARKS);
        if (!is_empty(plane, tile, plane->present))
            for (int k = 0; k < ASZ_AROUND; k++)
                stays[tile->around[k]] = true;
    }
    take_all_off(plane);
    for (uint32_t i = ASZ_FIRST_TILE; i < end; i++) {
        const asz_tile *tile = &plane->tiles[i];
        const uint32_t woken_for = plane->woken_for[i];
        plane->woken_for[i] = 0;
        for (int generation = 0; generation < ASZ_EPOCH && !stays[i]; generation++)
            plane->populations[generation] -= tile->counts[generation];
        if (stays[i]) {
            memmove(&plane->tiles[plane->count], tile, sizeof *tile);
            plane->woken_for[enter(plane)] = woken_for;
        }
    }
}
