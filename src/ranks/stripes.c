#include "ranks/stripes.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

/* What a rank receives in one round stays in the caches until it is added. */
enum { ROUND_FLOATS = 1 << 20 };

typedef struct {
    float *values;
    int64_t count;
} stretch;

static stretch stripe_of(const asz_ranks *ranks, stretch whole, int rank) {
    const int64_t first = asz_part_start(whole.count, asz_ranks_count(ranks), rank);
    return (stretch){whole.values + first,
                     asz_part_start(whole.count, asz_ranks_count(ranks), rank + 1) - first};
}

static void add_message(asz_swap *swap, int peer, bool sends, stretch part) {
    asz_swap_add(swap, peer, sends, part.values, part.count * (int64_t)sizeof(float));
}

static void add(float *restrict sums, const float *restrict terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

/* The last round's sums go to rank 0 while the next terms cross. */
static asz_status run_round(asz_ranks *ranks, stretch summed, stretch next, float *terms) {
    const int own = asz_ranks_own(ranks), count = asz_ranks_count(ranks);
    const stretch kept = stripe_of(ranks, next, own);
    asz_swap swap = {0};
    for (int shift = 1; shift < count; shift++) {
        const int peer = (own + shift) % count;
        add_message(&swap, peer, true, stripe_of(ranks, next, peer));
        add_message(&swap, peer, false, (stretch){terms + (shift - 1) * kept.count, kept.count});
        if (own == 0 || peer == 0)
            add_message(&swap, peer, peer == 0, stripe_of(ranks, summed, own + peer));
    }
    ASZ_TRY(asz_swap_run(ranks, &swap));
    for (int i = 0; i < count - 1; i++)
        add(kept.values, terms + i * kept.count, kept.count);
    return ASZ_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): they are written through the stretches
asz_status asz_ranks_add_up(asz_ranks *ranks, float *values, int64_t count) {
    if (asz_ranks_count(ranks) == 1)
        return ASZ_OK;
    float *terms = calloc((size_t)(asz_min(count, ROUND_FLOATS) + asz_ranks_count(ranks)), sizeof *terms);
    if (terms == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to add the ranks' arrays");
    asz_status status = ASZ_OK;
    stretch next = {values, 0};
    do {
        const stretch summed = next;
        count -= summed.count;
        next = (stretch){summed.values + summed.count, asz_min(count, ROUND_FLOATS)};
        status = run_round(ranks, summed, next, terms);
    } while (status == ASZ_OK && next.count > 0);
    free(terms);
    return status;
}
