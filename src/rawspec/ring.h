/* The blocks behind h_blkbufs, the library's own or the caller's, pinned for a GPU where its driver allows.
 */
#ifndef ASZ_RAWSPEC_RING_H
#define ASZ_RAWSPEC_RING_H

#include "gpu/memory.h"
#include "rawspec.h"

/* Zeroed at first. */
typedef struct {
    rawspec_context *ctx;
    asz_gpu *gpu;                /* or null */
    asz_memory blocks, pointers; /* of the library's own */
    asz_memory holds;            /* one for each block */
} asz_rawspec_ring;

/* Sets h_blkbufs if it is null, and then the close clears it. Close it even after a failure. */
asz_status asz_rawspec_ring_open(asz_rawspec_ring *ring, rawspec_context *ctx, asz_gpu *gpu,
                                 int64_t block_bytes, asz_budget *budget);
void asz_rawspec_ring_close(asz_rawspec_ring *ring);

/* Where to read a block. */
const char *asz_rawspec_ring_block(const asz_rawspec_ring *ring, int64_t index, bool *pinned);

#endif
