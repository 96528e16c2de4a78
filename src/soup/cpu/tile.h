/* The CPU's tiles, and the kernels that work on them. */
#ifndef ASZ_SOUP_CPU_TILE_H
#define ASZ_SOUP_CPU_TILE_H

#include <string.h>

#include "soup/math/paths.h"
#include "soup/math/rule.h"

/* A tile's window has a margin as wide as an epoch is long. */
enum { ASZ_EPOCH = 4, ASZ_TILE = 24, ASZ_WINDOW = ASZ_TILE + 2 * ASZ_EPOCH };

/* Bit x of a row is column x. */
typedef struct ASZ_ALIGNED(64) {
    uint32_t rows[ASZ_WINDOW];
} asz_window;

/* A tile and its neighbours, in reading order. */
enum { ASZ_ITSELF = 4, ASZ_AROUND = 9 };

/* The first two take turns as the present. */
enum { ASZ_MARKS = 2, ASZ_LAYERS };

/* The first tiles are not on the plane. In one, cells can be tried alone. The other is always empty, and
 * stands for each tile that is not there. */
enum { ASZ_SPARE_TILE, ASZ_NO_TILE, ASZ_FIRST_TILE };

/* The first and last ASZ_EPOCH columns of a tile. */
enum { ASZ_WEST_EDGE = (1 << ASZ_EPOCH) - 1, ASZ_EAST_EDGE = ASZ_WEST_EDGE << (ASZ_TILE - ASZ_EPOCH) };

/* A bit for each column of a layer that has changed: in its first ASZ_EPOCH rows, in any, and in its last. */
typedef struct {
    uint32_t columns[3];
} asz_changes;

typedef uint32_t asz_edge_rows __attribute__((vector_size(ASZ_EPOCH * sizeof(uint32_t))));

/* From the rows of a layer, in which the cells that changed are set. */
static inline asz_changes asz_changes_in(const uint32_t *rows) {
    asz_edge_rows north, south = {0}, any = {0};
    memcpy(&north, rows + ASZ_EPOCH, sizeof north);
#pragma GCC unroll 8
    for (int row = ASZ_EPOCH; row <= ASZ_TILE; row += ASZ_EPOCH) {
        memcpy(&south, rows + row, sizeof south);
        any |= south;
    }
    const asz_edge_rows two =
        __builtin_shufflevector(north, any, 0, 4, 1, 5) | __builtin_shufflevector(north, any, 2, 6, 3, 7);
    south |= __builtin_shufflevector(south, south, 2, 3, 0, 1);
    const asz_edge_rows all =
        __builtin_shufflevector(two, south, 0, 1, 4, 5) | __builtin_shufflevector(two, south, 2, 3, 5, 4);
    return (asz_changes){{all[0], all[1], all[2]}};
}

/* The columns whose changes are in the window of this one of the tiles around. */
static inline uint32_t asz_columns_seen_by(int neighbour) {
    const uint32_t columns[] = {ASZ_WEST_EDGE, ~0U, ASZ_EAST_EDGE};
    return columns[neighbour % 3];
}

static inline bool asz_changes_reach(asz_changes changes, int neighbour) {
    return (changes.columns[neighbour / 3] & asz_columns_seen_by(neighbour)) != 0;
}

typedef struct {
    uint32_t around[ASZ_AROUND];
    uint32_t offsets[ASZ_AROUND];  /* of the same, in bytes, which spares the kernel a product */
    asz_changes unseen;            /* those that would reach a tile that is not there */
    int32_t x, y;                  /* in tiles */
    uint32_t next_in_bucket;       /* of the plane's hash table */
    uint16_t counts[ASZ_EPOCH];    /* of its cells before each generation, when they were last counted */
    asz_window layers[ASZ_LAYERS]; /* its cells start at row ASZ_EPOCH and bit 0, and the rest is empty */
} asz_tile;

typedef enum { ASZ_JUST_ADVANCE, ASZ_ALSO_COUNT, ASZ_ALSO_MARK } asz_epoch_kind;

typedef struct {
    asz_life_rule rule;
    asz_tile *tiles;
    int present;
    const uint32_t *awake;
    int64_t count;
    asz_changes *changes; /* of each */
    uint32_t *woken_for, next_epoch;
    int64_t *populations; /* each changes by what the tiles' counts do */
} asz_epoch_work;

/* Tiles are listed so many at a time. Their list and its changes need room for some more, and a list that is
 * only advanced ends with ASZ_NO_TILE up to a multiple of 4. */
enum { ASZ_TILES_IN_A_SCAN = 64, ASZ_LIST_SLACK = 8 };

typedef struct {
    /* Lists the tiles that were woken for an epoch, of the first so many, and returns their number. */
    uint32_t (*list)(const uint32_t *woken_for, uint32_t count, uint32_t epoch, uint32_t *awake);
    /* Writes the other layer of each tile that is awake, and wakes the tiles that its changes reach. Those
     * that are not there are woken as ASZ_NO_TILE, and the spare one for no reason. Returns whether any
     * changed. */
    bool (*advance)(const asz_epoch_work *work, asz_epoch_kind kind);
    /* The window that starts so far into the first of nine tiles, 8 to 31 cells each way. */
    void (*read)(const asz_tile *tiles, const uint32_t *around, int layer, int x, int y, asz_window *window);
    /* Keeps the marks that are joined to the cell (x, y) by steps of up to 2 cells each way. */
    void (*flood)(asz_window *marks, int x, int y);
    /* Without width if the window is empty. */
    asz_life_box (*bounds)(const asz_window *window);
    /* Whether the first two layers have as many cells. */
    bool (*keeps_population)(const asz_tile *tile);
} asz_tile_kernels;

#endif
