/* A window has a row in each lane of a few vectors. This is compiled once for each instruction set. */
#include "dialect/isa.h"
#include "dialect/shuffle.h"
#include "soup/cpu/tile.h"
#include "soup/math/step.h"

enum { VECTORS = ASZ_WINDOW / ASZ_LANES, COLUMNS = (1 << ASZ_TILE) - 1 };

enum { TOGETHER = ASZ_LANES / 4 };

/* What each lane takes from two vectors in a row. */
#define SAME(lane, half) (lane)
#define BEFORE_SECOND(lane, half) ((lane) + ASZ_LANES - 1)
#define AFTER_FIRST(lane, half) ((lane) + 1)

typedef struct {
    asz_bits at[VECTORS];
} rows;

/* Each lane has a stack of neighbouring rows, one in each vector, so that only its ends need another lane. */
typedef rows stacks;

/* The cheap shuffles keep a row in its group of lanes. Its rank counts the rows of that group before it. */
#define GROUP_START(place) ((place) % ASZ_LANES / ASZ_GROUP * ASZ_GROUP)
#define RANK_OF(row) ((row) / ASZ_LANES * ASZ_GROUP + (row) % ASZ_GROUP)
#define ROW_OF(rank) ((rank) / ASZ_GROUP * ASZ_LANES + (rank) % ASZ_GROUP)
#define TOP_ROW(lane) (GROUP_START(lane) + ROW_OF((lane) % ASZ_GROUP * VECTORS))
#define LANE_OF(row) (GROUP_START(row) + RANK_OF((row) % ASZ_WINDOW) / VECTORS)
#define STACK_ABOVE(lane, half) LANE_OF(TOP_ROW(lane) + ASZ_WINDOW - VECTORS)
#define STACK_BELOW(lane, half) LANE_OF(TOP_ROW(lane) + VECTORS)

ASZ_INLINE asz_bits load(const void *window, int first_row) {
    return asz_load_words((const char *)window + (int64_t)first_row * 4, 4);
}

ASZ_INLINE void store(asz_window *window, int vector, asz_bits words) {
    memcpy(window->rows + (int64_t)vector * ASZ_LANES, &words, sizeof words);
}

/* All ones in the lanes of a vector that hold the rows from `first` up to `end`. */
ASZ_INLINE asz_bits among(int vector, int first, int end) {
    const asz_ints row = (asz_ints){ASZ_EACH_LANE(SAME, 0, 0)} + vector * ASZ_LANES;
    return (asz_bits)((row >= first) & (row < end));
}

ASZ_INLINE stacks stacked(rows window) {
    ASZ_UNROLL
    for (int round = 0; round < __builtin_ctz(VECTORS); round++) {
        const rows last = window;
        ASZ_UNROLL
        for (int64_t i = 0; i < VECTORS / 2; i++) {
            window.at[i] = ASZ_SHUFFLE(last.at[2 * i], last.at[2 * i + 1], ASZ_PICK_UNZIP_IN_GROUPS, 0);
            window.at[VECTORS / 2 + i] =
                ASZ_SHUFFLE(last.at[2 * i], last.at[2 * i + 1], ASZ_PICK_UNZIP_IN_GROUPS, 1);
        }
    }
    return window;
}

ASZ_INLINE rows unstacked(stacks window) {
    ASZ_UNROLL
    for (int round = 0; round < __builtin_ctz(VECTORS); round++) {
        const stacks last = window;
        ASZ_UNROLL
        for (int64_t i = 0; i < VECTORS / 2; i++) {
            window.at[2 * i] = ASZ_SHUFFLE(last.at[i], last.at[VECTORS / 2 + i], ASZ_PICK_ZIP_IN_GROUPS, 0);
            window.at[2 * i + 1] =
                ASZ_SHUFFLE(last.at[i], last.at[VECTORS / 2 + i], ASZ_PICK_ZIP_IN_GROUPS, 1);
        }
    }
    return window;
}

/* The tile's own cells, as they are stored, after the drift of so many generations. */
ASZ_INLINE rows own_cells(stacks window, int generations) {
    rows plain = unstacked(window);
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        plain.at[i] =
            plain.at[i] >> (ASZ_EPOCH + generations) & among(i, ASZ_EPOCH, ASZ_EPOCH + ASZ_TILE) & COLUMNS;
    return plain;
}

/* A tile's cells with the margins that the tiles above and below give. `column` is in a tile's `offsets`. */
ASZ_INLINE asz_bits tall_column(const char *layers, const uint32_t *column, int vector) {
    const int first = vector * ASZ_LANES;
    asz_bits words = load(layers + column[3], first);
    /* A short vector takes nothing more from a neighbour than that tile's empty margin. */
    const bool fits = ASZ_LANES <= 2 * ASZ_EPOCH;
    if (vector == 0)
        words |= load(layers + column[0], first + ASZ_TILE) & among(vector, 0, fits ? ASZ_WINDOW : ASZ_EPOCH);
    if (vector == VECTORS - 1)
        words |= load(layers + column[6], first - ASZ_TILE) &
                 among(vector, fits ? 0 : ASZ_WINDOW - ASZ_EPOCH, ASZ_WINDOW);
    return words;
}

ASZ_INLINE rows gather(const char *layers, const uint32_t *offsets) {
    rows window;
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        window.at[i] = tall_column(layers, offsets, i) >> (ASZ_TILE - ASZ_EPOCH) |
                       tall_column(layers, offsets + 1, i) << ASZ_EPOCH |
                       tall_column(layers, offsets + 2, i) << (ASZ_TILE + ASZ_EPOCH);
    return window;
}

/* The first row and the last take each other as neighbours, which spoils only the margins. */
ASZ_INLINE stacks next_generation(asz_life_rule rule, stacks window) {
    asz_life_sum sums[VECTORS + 2];
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        sums[i + 1] = asz_life_sum_along(window.at[i]);
    const asz_life_sum top = sums[1], bottom = sums[VECTORS];
    sums[0] = (asz_life_sum){ASZ_SHUFFLE(bottom.ones, bottom.ones, STACK_ABOVE, 0),
                             ASZ_SHUFFLE(bottom.twos, bottom.twos, STACK_ABOVE, 0)};
    sums[VECTORS + 1] = (asz_life_sum){ASZ_SHUFFLE(top.ones, top.ones, STACK_BELOW, 0),
                                       ASZ_SHUFFLE(top.twos, top.twos, STACK_BELOW, 0)};
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i += 2)
        asz_life_next_two(rule, sums + i, window.at + i);
    return window;
}

ASZ_INLINE int population_of(const asz_window *layer) {
    int population = 0;
    ASZ_UNROLL
    for (int row = ASZ_EPOCH; row < ASZ_EPOCH + ASZ_TILE; row += 2) {
        uint64_t two;
        memcpy(&two, layer->rows + row, sizeof two);
        population += __builtin_popcountll(two);
    }
    return population;
}

ASZ_INLINE void record(const asz_epoch_work *work, asz_epoch_kind kind, asz_tile *tile, int generation,
                       rows cells) {
    asz_window copy, *marks = &tile->layers[ASZ_MARKS];
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        if (kind == ASZ_ALSO_MARK)
            store(marks, i, load(marks, i * ASZ_LANES) | cells.at[i]);
        else
            store(&copy, i, cells.at[i]);
    if (kind == ASZ_ALSO_COUNT) {
        const int population = population_of(&copy);
        work->populations[generation] += population - tile->counts[generation];
        tile->counts[generation] = (uint16_t)population;
    }
}

ASZ_INLINE asz_changes put_away(const asz_epoch_work *work, asz_tile *tile, rows after) {
    asz_window changed;
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++) {
        store(&changed, i, after.at[i] ^ load(&tile->layers[work->present], i * ASZ_LANES));
        store(&tile->layers[1 - work->present], i, after.at[i]);
    }
    return asz_changes_in(changed.rows);
}

/* Several tiles hide each other's latency. */
ASZ_INLINE void advance_together(const asz_epoch_work *work, asz_life_rule rule, asz_epoch_kind kind,
                                 int64_t first, int count) {
    asz_tile *tiles[TOGETHER];
    stacks windows[TOGETHER];
    ASZ_UNROLL
    for (int i = 0; i < count; i++) {
        tiles[i] = &work->tiles[work->awake[first + i]];
        windows[i] = stacked(gather((const char *)&work->tiles->layers[work->present], tiles[i]->offsets));
    }
    ASZ_UNROLL
    for (int generation = 0; generation < ASZ_EPOCH; generation++) {
        ASZ_UNROLL
        for (int i = 0; i < count; i++) {
            if (kind != ASZ_JUST_ADVANCE)
                record(work, kind, tiles[i], generation, own_cells(windows[i], generation));
            windows[i] = next_generation(rule, windows[i]);
        }
    }
    ASZ_UNROLL
    for (int i = 0; i < count; i++)
        work->changes[first + i] = put_away(work, tiles[i], own_cells(windows[i], ASZ_EPOCH));
}

ASZ_INLINE void advance_all(asz_epoch_work work, asz_life_rule rule, asz_epoch_kind kind, int together) {
    const int half = together / 2;
    int64_t first = 0;
    for (; first + half < work.count; first += together)
        advance_together(&work, rule, kind, first, together);
    if (half > 0 && first < work.count)
        advance_together(&work, rule, kind, first, half);
}

ASZ_INLINE void advance_in_rule(const asz_epoch_work *work, asz_life_rule rule, asz_epoch_kind kind) {
    if (kind == ASZ_JUST_ADVANCE)
        advance_all(*work, rule, ASZ_JUST_ADVANCE, TOGETHER);
    else
        advance_all(*work, rule, kind, 1);
}

/* No branch for a neighbour could be foretold, so there is none. */
ASZ_INLINE bool wake_around(asz_epoch_work work) {
    uint32_t changed = 0;
    for (int64_t k = 0; k < work.count; k++) {
        const asz_changes changes = work.changes[k];
        uint32_t around[ASZ_AROUND];
        memcpy(around, work.tiles[work.awake[k]].around, sizeof around);
        ASZ_UNROLL
        for (int i = 0; i < ASZ_AROUND; i++)
            work.woken_for[around[i] & -(uint32_t)asz_changes_reach(changes, i)] = work.next_epoch;
        changed |= changes.columns[1];
    }
    return changed != 0;
}

static bool advance(const asz_epoch_work *work, asz_epoch_kind kind) {
    if (asz_life_is_conway(work->rule))
        advance_in_rule(work, (asz_life_rule){ASZ_CONWAY_BORN, ASZ_CONWAY_SURVIVES}, kind);
    else
        advance_in_rule(work, work->rule, kind);
    return wake_around(*work);
}

static uint32_t list(const uint32_t *woken_for, uint32_t count, uint32_t epoch, uint32_t *awake) {
    uint32_t found = 0;
    for (uint32_t first = 0; first < count; first += ASZ_TILES_IN_A_SCAN) {
        uint64_t asleep = first == 0 ? (1 << ASZ_FIRST_TILE) - 1 : 0;
        ASZ_UNROLL
        for (int i = 0; i < ASZ_TILES_IN_A_SCAN; i += ASZ_LANES)
            asleep |= (uint64_t)asz_nonzero_lanes(asz_load_words(woken_for + first + i, 4) ^ epoch) << i;
        /* In runs of a fixed length, so that the loop's end is foreseen. */
        uint32_t *run = awake + found;
        found += (uint32_t)__builtin_popcountll(~asleep);
        for (uint64_t left = ~asleep; left != 0; run += ASZ_LIST_SLACK) {
            ASZ_UNROLL
            for (int i = 0; i < ASZ_LIST_SLACK; i++, left &= left - 1)
                run[i] = first + (uint32_t)__builtin_ctzll(left | UINT64_C(1) << 63);
        }
    }
    ASZ_UNROLL
    for (int i = 1; i < TOGETHER; i++)
        awake[found + i - 1] = ASZ_NO_TILE;
    return found;
}

static void read_window(const asz_tile *tiles, const uint32_t *around, int layer, int x, int y,
                        asz_window *window) {
    rows sum = {0};
    ASZ_UNROLL
    for (int band = 0; band < 3; band++) {
        const int first = band * ASZ_TILE - y, end = first + ASZ_TILE;
        ASZ_UNROLL
        for (int i = 0; i < VECTORS; i++) {
            /* A vector that has none of the band's rows still loads from within the tile. */
            const int wanted = ASZ_EPOCH + i * ASZ_LANES - first;
            const int row = wanted < -ASZ_LANES ? -ASZ_LANES : (wanted > ASZ_WINDOW ? ASZ_WINDOW : wanted);
            const uint32_t *three = around + (int64_t)3 * band;
            const asz_bits left = load(&tiles[three[0]].layers[layer], row),
                           middle = load(&tiles[three[1]].layers[layer], row),
                           right = load(&tiles[three[2]].layers[layer], row);
            const asz_bits low = left | middle << ASZ_TILE, high = middle >> 8 | right << 16;
            sum.at[i] |= (low >> x | high << (ASZ_WINDOW - x)) & among(i, first, end);
        }
    }
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        store(window, i, sum.at[i]);
}

ASZ_INLINE rows widened(rows cells) {
    const asz_bits none = {0};
    rows near;
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++) {
        const asz_bits above = i > 0 ? cells.at[i - 1] : none,
                       below = i + 1 < VECTORS ? cells.at[i + 1] : none;
        const asz_bits tall = cells.at[i] | ASZ_SHUFFLE(above, cells.at[i], BEFORE_SECOND, 0) |
                              ASZ_SHUFFLE(cells.at[i], below, AFTER_FIRST, 0);
        near.at[i] = tall | tall << 1 | tall >> 1;
    }
    return near;
}

static void flood(asz_window *marks, int x, int y) {
    rows cluster;
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        cluster.at[i] = among(i, y, y + 1) & 1U << x;
    for (bool grew = true; grew;) {
        const rows near = widened(widened(cluster));
        asz_bits gain = {0};
        ASZ_UNROLL
        for (int i = 0; i < VECTORS; i++) {
            const asz_bits joined = near.at[i] & load(marks, i * ASZ_LANES);
            gain |= joined & ~cluster.at[i];
            cluster.at[i] = joined;
        }
        grew = asz_nonzero_lanes(gain) != 0;
    }
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++)
        store(marks, i, cluster.at[i]);
}

static asz_life_box bounds(const asz_window *window) {
    asz_bits all = {0};
    uint32_t used_rows = 0, used_columns = 0;
    ASZ_UNROLL
    for (int i = 0; i < VECTORS; i++) {
        all |= load(window, i * ASZ_LANES);
        used_rows |= asz_nonzero_lanes(load(window, i * ASZ_LANES)) << i * ASZ_LANES;
    }
    if (used_rows == 0)
        return asz_life_box_of(0, 0, 0, 0);
    for (int lane = 0; lane < ASZ_LANES; lane++)
        used_columns |= all[lane];
    const int x = __builtin_ctz(used_columns), y = __builtin_ctz(used_rows);
    return asz_life_box_of(x, y, ASZ_WINDOW - __builtin_clz(used_columns) - x,
                           ASZ_WINDOW - __builtin_clz(used_rows) - y);
}

static bool keeps_population(const asz_tile *tile) {
    return population_of(&tile->layers[0]) == population_of(&tile->layers[1]);
}

extern const asz_tile_kernels ASZ_VARIANT_NAME(asz_life_kernels);
const asz_tile_kernels ASZ_VARIANT_NAME(asz_life_kernels) = {list,  advance, read_window,
                                                             flood, bounds,  keeps_population};
