/* Swaps between ranks of messages that lie in device memory. MPI takes them from there if it can, and
 * otherwise they pass through pinned memory, on a stream of their own. */
#ifndef ASZ_GPU_FERRY_H
#define ASZ_GPU_FERRY_H

#include "gpu/memory.h"
#include "ranks/ranks.h"

typedef struct {
    asz_ranks *ranks;
    asz_budget *host;
    asz_stream *own_stream;
    asz_event *loaded, *landed;
    asz_memory staging;
} asz_ferry;

/* Close it even after a failure. One that is zeroed may be closed too. */
asz_status asz_ferry_open(asz_gpu *gpu, asz_ranks *ranks, asz_budget *host, asz_ferry *ferry);
void asz_ferry_close(asz_ferry *ferry);

/* The next crossing waits for the stream's work so far, and overlaps what is queued from now on. */
asz_status asz_ferry_load(asz_ferry *ferry, asz_stream *stream);

/* Ends the swap, and passes on an earlier failure. The stream's later work sees what has come. */
asz_status asz_ferry_cross(asz_ferry *ferry, asz_swap *swap, asz_stream *stream, asz_status status);

#endif
