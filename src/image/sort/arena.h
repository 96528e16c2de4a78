/* Memory for arrays whose length is not known until they are finished. Only the last one can grow. */
#ifndef ASZ_IMAGE_SORT_ARENA_H
#define ASZ_IMAGE_SORT_ARENA_H

#include "base/budget.h"

/* A zeroed one is empty. */
typedef struct {
    asz_memory block; /* which starts with the asz_memory of the block before it */
    char *array, *end;
} asz_arena;

/* Moves the last array's `used` bytes to a new block, with room for at least `more` after them. */
asz_status asz_arena_grow(asz_arena *arena, asz_budget *budget, int64_t used, int64_t more);

static inline int64_t asz_arena_room(const asz_arena *arena) {
    return (int64_t)((uintptr_t)arena->end - (uintptr_t)arena->array);
}

/* Ends the last array, which then stays where it is. */
static inline void asz_arena_finish(asz_arena *arena, int64_t bytes) {
    arena->array += bytes;
}

void asz_arena_free(asz_arena *arena);

#endif
