/* The context's output buffers, into which a stream's rows go between the two callbacks. */
#ifndef ASZ_RAWSPEC_DUMPS_H
#define ASZ_RAWSPEC_DUMPS_H

#include <pthread.h>

#include "rawspec.h"
#include "spec/tiles.h"

/* Zeroed at first. It must not move while it is open. */
typedef struct {
    rawspec_context *ctx;
    asz_gpu *gpu;         /* for which the buffers are pinned, or null */
    asz_spec_tiler tiler; /* for the stream */
    asz_memory powers[MAX_OUTPUTS], sums[MAX_OUTPUTS];
    bool inverse; /* the direction of the buffer in hand */
    pthread_mutex_t callback_lock;
} asz_rawspec_dumps;

/* Sets Nds and the tiler. */
void asz_rawspec_dumps_open(asz_rawspec_dumps *dumps, rawspec_context *ctx, asz_gpu *gpu);

/* Sets h_pwrbuf, h_pwrbuf_size and h_icsbuf, which the close clears, even after a failure. */
asz_status asz_rawspec_dumps_allocate(asz_rawspec_dumps *dumps, asz_budget *budget);
void asz_rawspec_dumps_close(asz_rawspec_dumps *dumps);

/* Whether this thread is in the context's callback. */
bool asz_rawspec_is_in_callback(const rawspec_context *ctx);

#endif
