#include "soup/name/islands.h"

#include <stdlib.h>
#include <string.h>

#include "soup/name/board.h"

enum { DEAD = -1 };

/* With fewer, an island alone could bear a cell only by B1, under which nothing repeats. */
enum { FEWEST_SHORES = 3 };

/* Every live cell descends from one of the first phase, so a single phase is held at a time. */
typedef struct {
    int64_t place;
    int32_t ancestor;
} heir;

typedef struct {
    heir *items; /* in reading order */
    int64_t count, capacity;
} phase;

/* A cell with those above and below it, of which one at least lives. */
typedef struct {
    int64_t place;
    int32_t ancestors[3];
} column;

typedef struct {
    asz_life_rule rule;
    asz_islands *islands;
    phase live;
    struct {
        column *items;
        int64_t count, capacity;
    } columns;
} survey;

static int compare_straits(const void *first, const void *second) {
    return memcmp(first, second, sizeof(asz_strait));
}

/* Names the shores by their present islands. False if there is only one. */
static bool update_strait(asz_sets *sets, asz_strait *strait) {
    for (int i = 0; i < strait->count; i++) {
        const int32_t island = asz_sets_find(sets, strait->shores[i]);
        int at = i;
        for (; at > 0 && strait->shores[at - 1] > island; at--)
            strait->shores[at] = strait->shores[at - 1];
        strait->shores[at] = island;
    }
    return strait->shores[0] != strait->shores[strait->count - 1];
}

static void update_straits(asz_islands *islands) {
    asz_strait *straits = islands->straits.items;
    int64_t count = 0;
    for (int64_t i = 0; i < islands->straits.count; i++)
        if (update_strait(&islands->sets, &straits[i]))
            straits[count++] = straits[i];
    if (count > 1)
        qsort(straits, (size_t)count, sizeof *straits, compare_straits);
    islands->straits.count = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || compare_straits(&straits[i], &straits[i - 1]) != 0)
            straits[islands->straits.count++] = straits[i];
}

static asz_status add_strait(asz_islands *islands, const int32_t *neighbours, int count) {
    asz_strait strait = {.count = count};
    memcpy(strait.shores, neighbours, (size_t)count * sizeof *neighbours);
    if (!update_strait(&islands->sets, &strait))
        return ASZ_OK;
    /* Most come again and again, and would take memory in step with the period. */
    if (islands->straits.count == islands->straits.capacity) {
        update_straits(islands);
        ASZ_TRY(ASZ_RESERVE(islands->straits, 2 * islands->straits.count + 1));
    }
    islands->straits.items[islands->straits.count++] = strait;
    return ASZ_OK;
}

static inline int32_t take(const heir **next, int64_t place) {
    return (*next)->place == place ? (*next)++->ancestor : DEAD;
}

static asz_status stack_columns(survey *at) {
    ASZ_TRY(ASZ_RESERVE(at->live, at->live.count + 1));
    ASZ_TRY(ASZ_RESERVE(at->columns, 3 * at->live.count + 1));
    at->live.items[at->live.count] = (heir){ASZ_PLACE_END, DEAD};
    const heir *above = at->live.items, *own = above, *below = above;
    column *next = at->columns.items;
    for (; above->place != ASZ_PLACE_END; next++) {
        next->place =
            asz_min(asz_min(above->place + ASZ_PLACE_ROW, own->place), below->place - ASZ_PLACE_ROW);
        next->ancestors[0] = take(&above, next->place - ASZ_PLACE_ROW);
        next->ancestors[1] = take(&own, next->place);
        next->ancestors[2] = take(&below, next->place + ASZ_PLACE_ROW);
    }
    next->place = ASZ_PLACE_END;
    at->columns.count = next - at->columns.items;
    return ASZ_OK;
}

/* `near` is the first column that touches the place. */
static asz_status visit(survey *at, const column *near, int64_t place) {
    int32_t nine[9];
    int count = 0;
    bool lives = false;
    for (; near->place <= place + 1; near++) {
        lives |= near->place == place && near->ancestors[1] != DEAD;
        for (int row = 0; row < 3; row++) {
            nine[count] = near->ancestors[row];
            count += near->ancestors[row] != DEAD;
        }
    }
    const bool will_live = (lives ? at->rule.survives << 1 : at->rule.born) >> count & 1;
    if (!lives && !will_live)
        return count >= FEWEST_SHORES ? add_strait(at->islands, nine, count) : ASZ_OK;
    for (int i = 1; i < count; i++)
        if (nine[i] != nine[0])
            asz_sets_join(&at->islands->sets, nine[0], nine[i]);
    if (will_live && count > 0) {
        ASZ_TRY(ASZ_RESERVE(at->live, at->live.count + 1));
        at->live.items[at->live.count++] = (heir){place, asz_sets_find(&at->islands->sets, nine[0])};
    }
    return ASZ_OK;
}

static asz_status advance(survey *at) {
    ASZ_TRY(stack_columns(at));
    at->live.count = 0;
    int64_t place = -ASZ_PLACE_END;
    for (const column *near = at->columns.items; near->place != ASZ_PLACE_END; near++)
        for (place = asz_max(place, near->place - 1); place <= near->place + 1; place++)
            ASZ_TRY(visit(at, near, place));
    return ASZ_OK;
}

static asz_status survey_period(survey *at, const asz_pattern *cluster, int64_t period) {
    ASZ_TRY(asz_sets_reset(&at->islands->sets, cluster->count));
    ASZ_TRY(ASZ_RESERVE(at->live, cluster->count));
    at->islands->straits.count = 0;
    at->live.count = cluster->count;
    for (int32_t cell = 0; cell < cluster->count; cell++)
        at->live.items[cell] = (heir){asz_place_of(cluster->cells[cell]), cell};
    for (int64_t generation = 0; generation < period; generation++)
        ASZ_TRY(advance(at));
    /* The shape is back, and so its cells are in their first order, however far it has moved. */
    for (int32_t cell = 0; cell < at->live.count; cell++)
        asz_sets_join(&at->islands->sets, cell, at->live.items[cell].ancestor);
    update_straits(at->islands);
    return ASZ_OK;
}

asz_status asz_islands_find(asz_life_rule rule, const asz_pattern *cluster, int64_t period,
                            asz_islands *islands) {
    survey at = {.rule = rule, .islands = islands};
    const asz_status status = survey_period(&at, cluster, period);
    free(at.live.items);
    free(at.columns.items);
    return status;
}

void asz_islands_free(asz_islands *islands) {
    free(islands->sets.items);
    free(islands->straits.items);
    *islands = (asz_islands){0};
}

asz_status asz_islands_apart(const asz_islands *islands, asz_sets *groups) {
    ASZ_TRY(asz_sets_copy(groups, &islands->sets));
    for (int64_t i = 0; i < islands->straits.count; i++) {
        const asz_strait *strait = &islands->straits.items[i];
        for (int shore = 1; shore < strait->count; shore++)
            asz_sets_join(groups, strait->shores[0], strait->shores[shore]);
    }
    return ASZ_OK;
}

/* Whether one of the strait's islands, alone, would bear a cell there. */
static bool has_lone_birth(asz_life_rule rule, const asz_strait *strait, int *island_count) {
    bool birth = false;
    *island_count = 0;
    for (int first = 0, end = 1; end <= strait->count; end++) {
        if (end < strait->count && strait->shores[end] == strait->shores[first])
            continue;
        birth |= rule.born >> (end - first) & 1;
        ++*island_count;
        first = end;
    }
    return birth;
}

/* A round judges all straits by the islands of its start, so that their order does not matter. */
void asz_islands_merge(asz_life_rule rule, asz_islands *islands) {
    for (int64_t before = 0; before != islands->sets.distinct; update_straits(islands)) {
        before = islands->sets.distinct;
        for (int64_t i = 0; i < islands->straits.count; i++) {
            const asz_strait *strait = &islands->straits.items[i];
            int island_count;
            if (has_lone_birth(rule, strait, &island_count) && island_count == 2)
                asz_sets_join(&islands->sets, strait->shores[0], strait->shores[strait->count - 1]);
        }
    }
}

bool asz_islands_stand_alone(asz_life_rule rule, const asz_islands *islands) {
    int island_count;
    for (int64_t i = 0; i < islands->straits.count; i++)
        if (has_lone_birth(rule, &islands->straits.items[i], &island_count))
            return false;
    return true;
}
