/* The step between the two halves of any transform over slabs: an array that the ranks share along one axis
 * comes to be shared along another. */
#ifndef ASZ_FFT_SLABS_TURN_H
#define ASZ_FFT_SLABS_TURN_H

#include "gpu/context.h"
#include "gpu/ferry.h"

/* Runs of bytes, each a pitch after the last. */
typedef struct {
    char *data;
    int64_t row_bytes, rows, pitch;
} asz_slab_block;

/* What this rank has of a peer's later slab (side 0), or what its own later slab has of the peer's (side 1).
 * The same bytes in the same order make up that block at the peer. */
typedef asz_slab_block asz_block_finder(const void *user, int side, int peer);

typedef struct {
    asz_ranks *ranks;
    asz_pool *pool;
    asz_budgets *budgets;
    asz_gpu *gpu; /* null for arrays on the host */
    asz_ferry ferry;
    asz_memory parcels; /* where the arrays are */
} asz_turner;

/* Close it even after a failure. The budgets must outlive it. */
asz_status asz_turner_open(asz_ranks *ranks, asz_pool *pool, asz_gpu *gpu, asz_budgets *budgets,
                           asz_turner *turner);
void asz_turner_close(asz_turner *turner);

/* From that side to the other. On a device the last copies are only queued on the stream. */
asz_status asz_turn_slabs(asz_turner *turner, asz_block_finder *find, const void *user, int from,
                          asz_stream *stream);

#endif
