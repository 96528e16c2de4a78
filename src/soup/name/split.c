#include "soup/name/split.h"

#include <stdlib.h>

#include "soup/name/apgcode.h"
#include "soup/name/board.h"
#include "soup/name/envelope.h"
#include "soup/name/partition.h"

typedef struct {
    asz_pattern cells; /* in reading order */
    bool is_one_piece; /* its envelope is known to be */
} part;

typedef struct {
    asz_life_rule rule;
    struct {
        part *items;
        int64_t count, capacity;
    } waiting;
    part now;
    asz_orbit orbit;
    asz_islands islands;
    asz_sets groups;
    asz_board phase, turned, least;
    asz_pattern scratch;
} splitter;

static asz_status keep_least_orientation(splitter *at) {
    for (int orientation = 0; orientation < ASZ_ORIENTATIONS; orientation++) {
        ASZ_TRY(asz_board_cells(&at->phase, &at->scratch));
        for (int64_t i = 0; i < at->scratch.count; i++)
            at->scratch.cells[i] = asz_cell_oriented(at->scratch.cells[i], at->phase.box, orientation);
        ASZ_TRY(asz_board_load(&at->turned, &at->scratch));
        if (at->least.words.count == 0 || asz_board_compare(&at->turned, &at->least) < 0)
            ASZ_TRY(asz_board_copy(&at->least, &at->turned));
    }
    return ASZ_OK;
}

/* Puts the part in the first of its shapes that have the fewest cells. */
static asz_status make_canonical(splitter *at) {
    ASZ_TRY(asz_board_load(&at->phase, &at->now.cells));
    int64_t fewest = INT64_MAX;
    for (int64_t generation = 0; generation < at->orbit.period; generation++) {
        ASZ_TRY(asz_board_step(&at->phase, at->rule));
        ASZ_TRY(asz_board_cells(&at->phase, &at->scratch));
        if (at->scratch.count < fewest) {
            fewest = at->scratch.count;
            at->least.words.count = 0;
        }
        if (at->scratch.count == fewest)
            ASZ_TRY(keep_least_orientation(at));
    }
    return asz_board_cells(&at->least, &at->now.cells);
}

static asz_status group_islands(splitter *at) {
    ASZ_TRY(asz_islands_find(at->rule, &at->now.cells, at->orbit.period, &at->islands));
    ASZ_TRY(asz_islands_apart(&at->islands, &at->groups));
    if (at->groups.distinct > 1)
        return ASZ_OK;
    asz_islands_merge(at->rule, &at->islands);
    if (asz_islands_stand_alone(at->rule, &at->islands))
        return asz_sets_copy(&at->groups, &at->islands.sets);
    /* Several partitions may be valid. This choice alone depends on the order of the cells. */
    if (at->islands.sets.distinct <= ASZ_PARTITION_MOST_ISLANDS) {
        ASZ_TRY(make_canonical(at));
        ASZ_TRY(asz_islands_find(at->rule, &at->now.cells, at->orbit.period, &at->islands));
        asz_islands_merge(at->rule, &at->islands);
    }
    return asz_partition_find(at->rule, &at->islands, &at->orbit, &at->groups);
}

/* It uses up the groups, whose cells come to hold the numbers of their parts. */
static asz_status queue_groups(splitter *at, bool are_pieces) {
    const int64_t first = at->waiting.count;
    ASZ_TRY(ASZ_RESERVE(at->waiting, first + at->groups.distinct));
    int32_t *links = at->groups.items;
    for (int32_t i = 0; i < at->now.cells.count; i++) {
        if (links[i] == i) {
            links[i] = (int32_t)(at->waiting.count - first);
            at->waiting.items[at->waiting.count++] = (part){.is_one_piece = are_pieces};
        } else {
            links[i] = links[links[i]];
        }
        const asz_cell cell = at->now.cells.cells[i];
        ASZ_TRY(asz_pattern_add(&at->waiting.items[first + links[i]].cells, cell.x, cell.y));
    }
    return ASZ_OK;
}

/* Either names the part in hand, or cuts it into smaller ones. */
static asz_status split_once(splitter *at, asz_object_sink sink, void *user) {
    const asz_pattern *cells = &at->now.cells;
    ASZ_TRY(asz_orbit_find(at->rule, cells, ASZ_SPLIT_GENERATIONS, ASZ_SPLIT_WORK, &at->orbit));
    if (at->orbit.period == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a cluster of %lld cells does not repeat, and has no name",
                        (long long)cells->count);
    /* A ship's envelope depends on the phase that it starts in. Its islands make the same cut, and more. */
    if (!at->now.is_one_piece && at->orbit.dx == 0 && at->orbit.dy == 0) {
        ASZ_TRY(asz_envelope_cut(at->rule, cells, at->orbit.period, &at->groups));
        if (at->groups.distinct > 1)
            return queue_groups(at, true);
    }
    ASZ_TRY(group_islands(at));
    if (at->groups.distinct > 1)
        return queue_groups(at, false);
    char code[ASZ_APGCODE_BYTES];
    ASZ_TRY(asz_apgcode_encode(at->rule, cells, &at->orbit, code));
    return sink(user, code);
}

static asz_status split_all(splitter *at, const asz_pattern *cluster, asz_object_sink sink, void *user) {
    ASZ_TRY(asz_board_load(&at->phase, cluster));
    ASZ_TRY(asz_board_cells(&at->phase, &at->now.cells));
    ASZ_TRY(split_once(at, sink, user));
    while (at->waiting.count > 0) {
        asz_pattern_free(&at->now.cells);
        at->now = at->waiting.items[--at->waiting.count];
        ASZ_TRY(split_once(at, sink, user));
    }
    return ASZ_OK;
}

asz_status asz_cluster_split(asz_life_rule rule, const asz_pattern *cluster, asz_object_sink sink,
                             void *user) {
    if (cluster->count == 0)
        return ASZ_OK;
    splitter at = {.rule = rule};
    const asz_status status = split_all(&at, cluster, sink, user);
    for (int64_t i = 0; i < at.waiting.count; i++)
        asz_pattern_free(&at.waiting.items[i].cells);
    free(at.waiting.items);
    asz_pattern_free(&at.now.cells);
    asz_islands_free(&at.islands);
    free(at.groups.items);
    asz_board_free(&at.phase);
    asz_board_free(&at.turned);
    asz_board_free(&at.least);
    asz_pattern_free(&at.scratch);
    return status;
}
