/* Cells, by their numbers, in sets that can be joined. A set is known by its lowest cell. */
#ifndef ASZ_SOUP_NAME_SETS_H
#define ASZ_SOUP_NAME_SETS_H

#include "base/list.h"
#include "base/sizes.h"

typedef struct {
    int32_t *items; /* for each cell a lower one of its set, or itself */
    int64_t count, capacity;
    int64_t distinct;
} asz_sets;

/* Each of so many cells is then alone. */
static inline asz_status asz_sets_reset(asz_sets *sets, int64_t count) {
    if (count > INT32_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a cluster of %lld cells is too large to name", (long long)count);
    ASZ_TRY(ASZ_RESERVE(*sets, count));
    sets->count = sets->distinct = count;
    for (int32_t cell = 0; cell < count; cell++)
        sets->items[cell] = cell;
    return ASZ_OK;
}

static inline int32_t asz_sets_find(asz_sets *sets, int32_t cell) {
    while (sets->items[cell] != cell)
        cell = sets->items[cell] = sets->items[sets->items[cell]];
    return cell;
}

static inline void asz_sets_join(asz_sets *sets, int32_t first, int32_t second) {
    const int32_t a = asz_sets_find(sets, first), b = asz_sets_find(sets, second);
    sets->items[asz_max(a, b)] = (int32_t)asz_min(a, b);
    sets->distinct -= a != b;
}

static inline asz_status asz_sets_copy(asz_sets *sets, const asz_sets *original) {
    ASZ_TRY(asz_sets_reset(sets, original->count));
    for (int64_t cell = 0; cell < original->count; cell++)
        sets->items[cell] = original->items[cell];
    sets->distinct = original->distinct;
    return ASZ_OK;
}

#endif
