#include "image/sort/arena.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

#define DOUBLING_LIMIT (16 * ASZ_MIB)

asz_status asz_arena_grow(asz_arena *arena, asz_budget *budget, int64_t used, int64_t more) {
    int64_t bytes = asz_max(asz_min(2 * arena->block.bytes, DOUBLING_LIMIT),
                            (int64_t)sizeof(asz_memory) + 2 * used + more);
    /* Faults on small pages would cost more than clearing a whole huge one. */
    if (bytes > ASZ_HUGE_PAGE_BYTES / 8)
        bytes = asz_round_up(bytes, ASZ_HUGE_PAGE_BYTES);
    asz_memory block;
    ASZ_TRY(asz_host_alloc(budget, bytes, &block));
    asz_memory *before = block.data;
    *before = arena->block;
    if (used > 0)
        memcpy(before + 1, arena->array, (size_t)used);
    *arena = (asz_arena){block, (char *)(before + 1), (char *)block.data + bytes};
    return ASZ_OK;
}

void asz_arena_free(asz_arena *arena) {
    while (arena->block.data != NULL) {
        const asz_memory before = *(asz_memory *)arena->block.data;
        asz_host_free(&arena->block);
        arena->block = before;
    }
    *arena = (asz_arena){0};
}
