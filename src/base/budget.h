/* A job's memory budget, and host memory that is charged to it. */
#ifndef ASZ_BASE_BUDGET_H
#define ASZ_BASE_BUDGET_H

#include <stdatomic.h>

#include "anysize/anysize.h"

/* For messages: "2.5 MiB", "640.0 GiB", or "64 bytes" where a MiB's tenths would round to nothing. */
typedef struct {
    char text[32];
} asz_amount;

asz_amount asz_amount_of(int64_t bytes);

/* Rounded up, so that it is enough when it is given back as a budget. */
asz_amount asz_amount_needed(int64_t bytes);

/* Safe across threads. */
typedef struct {
    const char *place; /* "host" or "device", for messages */
    int64_t limit;
    _Atomic int64_t used;
    const asz_allocator *allocator; /* where its device memory comes from, if not from the driver */
} asz_budget;

/* ASZ_NO_MEMORY, and no charge, if `bytes` more would pass the limit. */
asz_status asz_budget_charge(asz_budget *budget, int64_t bytes);
void asz_budget_refund(asz_budget *budget, int64_t bytes);

/* Fails as a charge would, but leaves none. */
asz_status asz_budget_check(asz_budget *budget, int64_t bytes);

static inline int64_t asz_budget_left(const asz_budget *budget) {
    return budget->limit - atomic_load(&budget->used);
}

/* Host, pinned or device memory. A zeroed one is empty, and may be freed. */
typedef struct {
    void *data;
    int64_t bytes;
    asz_budget *budget;
} asz_memory;

enum { ASZ_HUGE_PAGE_BYTES = 2 << 20 };

/* The memory is not cleared. It is aligned to 256 bytes, and if it is large, on huge pages and sharing none.
 */
asz_status asz_host_alloc(asz_budget *budget, int64_t bytes, asz_memory *memory);
void asz_host_free(asz_memory *memory);

#endif
