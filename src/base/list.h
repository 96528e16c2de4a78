/* Arrays that grow. They are for bookkeeping, and are charged to no budget. */
#ifndef ASZ_BASE_LIST_H
#define ASZ_BASE_LIST_H

#include <stddef.h>

#include "base/error.h"

/* Zeroed at first. Its owner frees `items`. */
#define ASZ_LIST(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        int64_t count, capacity;                                                                             \
    }

/* `items` is the address of a pointer of any type. */
asz_status asz_list_grow(void *items, int64_t *capacity, int64_t count, size_t item_bytes);

static inline asz_status asz_list_reserve(void *items, int64_t *capacity, int64_t count, size_t item_bytes) {
    return *capacity > 0 && count <= *capacity ? ASZ_OK : asz_list_grow(items, capacity, count, item_bytes);
}

/* Makes room for `count` in all, and keeps what is there. Afterwards `items` is not null, even for a count of
 * 0. A failure changes nothing. */
#define ASZ_RESERVE_ARRAY(items, capacity, count)                                                            \
    asz_list_reserve((void *)&(items), &(capacity), count, sizeof *(items))
#define ASZ_RESERVE(list, count) ASZ_RESERVE_ARRAY((list).items, (list).capacity, count)

/* Returns from the function if there is no room. */
#define ASZ_APPEND(list, ...)                                                                                \
    do {                                                                                                     \
        ASZ_TRY(ASZ_RESERVE(list, (list).count + 1));                                                        \
        (list).items[(list).count++] = __VA_ARGS__;                                                          \
    } while (0)

#endif
