#include "soup/name/partition.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ISLANDS = ASZ_PARTITION_MOST_ISLANDS, MOST_TRIES = 1 << 20, SHORT_PERIOD = 3, SHORT_GROUPS = 4 };
enum { UNTRIED, STANDS, FALLS };

/* Bit i of a group is island i. */
typedef struct {
    asz_life_rule rule;
    const asz_islands *islands;
    int count;
    int32_t names[MOST_ISLANDS];
    uint8_t *verdicts; /* for each group */
} search;

static bool has_birth(const search *at, uint32_t group, const asz_strait *strait) {
    int neighbours = 0;
    for (int shore = 0, island = 0; shore < strait->count; shore++) {
        while (at->names[island] != strait->shores[shore])
            island++;
        neighbours += (int)(group >> island & 1);
    }
    return at->rule.born >> neighbours & 1;
}

static bool stands(search *at, uint32_t group) {
    if (at->verdicts[group] == UNTRIED) {
        bool falls = group == 0;
        for (int64_t i = 0; i < at->islands->straits.count && !falls; i++)
            falls = has_birth(at, group, &at->islands->straits.items[i]);
        at->verdicts[group] = falls ? FALLS : STANDS;
    }
    return at->verdicts[group] == STANDS;
}

/* Counts in base `group_count`, with a digit for each island but the last, which stays in the first group. */
static bool try_partitions(search *at, int group_count, uint32_t *groups) {
    int digits[MOST_ISLANDS] = {0};
    memset(groups, 0, MOST_ISLANDS * sizeof *groups);
    groups[0] = (1U << at->count) - 1;
    for (int island = 0; island < at->count - 1;) {
        groups[digits[island]] ^= 1U << island;
        digits[island] = (digits[island] + 1) % group_count;
        groups[digits[island]] ^= 1U << island;
        if (digits[island] == 0) {
            island++;
            continue;
        }
        island = 0;
        int standing = 0;
        while (standing < group_count && stands(at, groups[standing]))
            standing++;
        if (standing == group_count)
            return true;
    }
    return false;
}

static bool within_limit(int group_count, int island_count) {
    int64_t tries = 1;
    for (int island = 0; island < island_count; island++)
        tries = asz_size_mul(tries, group_count);
    return tries <= MOST_TRIES;
}

static bool find_groups(search *at, const asz_orbit *orbit, uint32_t *groups) {
    const bool is_short = orbit->period <= SHORT_PERIOD && orbit->dx == 0 && orbit->dy == 0;
    const int64_t most = is_short ? asz_min(at->count, SHORT_GROUPS) : at->count;
    for (int count = 2; count <= most && within_limit(count, at->count); count++)
        if (try_partitions(at, count, groups))
            return true;
    return false;
}

asz_status asz_partition_find(asz_life_rule rule, const asz_islands *islands, const asz_orbit *orbit,
                              asz_sets *groups) {
    ASZ_TRY(asz_sets_copy(groups, &islands->sets));
    search at = {.rule = rule, .islands = islands};
    uint32_t members[MOST_ISLANDS];
    bool found = false;
    if (groups->distinct <= MOST_ISLANDS) {
        for (int32_t cell = 0; cell < groups->count; cell++)
            if (asz_sets_find(groups, cell) == cell)
                at.names[at.count++] = cell;
        at.verdicts = calloc((size_t)1 << at.count, 1);
        if (at.verdicts == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to split a cluster of %d islands", at.count);
        found = find_groups(&at, orbit, members);
        free(at.verdicts);
    }
    for (int32_t cell = 1; !found && cell < groups->count; cell++)
        asz_sets_join(groups, 0, cell);
    for (int group = 0; found && group < MOST_ISLANDS; group++)
        for (uint32_t rest = members[group]; rest != 0; rest &= rest - 1)
            asz_sets_join(groups, at.names[__builtin_ctz(members[group])], at.names[__builtin_ctz(rest)]);
    return ASZ_OK;
}
