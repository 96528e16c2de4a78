/* Gathers a stream's rows into the context's output buffers, between the two callbacks.
 *
 * The stream takes all antennas' channels as one antenna's, which gives its rows h_pwrbuf's layout. */
#ifndef ASZ_RAWSPEC_DUMPS_H
#define ASZ_RAWSPEC_DUMPS_H

#include <pthread.h>

#include "anysize/spec.h"
#include "base/budget.h"
#include "rawspec.h"

/* Zeroed at first. */
typedef struct {
    rawspec_context *ctx;
    asz_memory powers[MAX_OUTPUTS], sums[MAX_OUTPUTS];
    double *weights; /* one for each antenna, or null */
    bool inverse;    /* the direction of the buffer in hand */
    pthread_mutex_t callback_lock;
} asz_rawspec_dumps;

/* Sets Nds, h_pwrbuf, h_pwrbuf_size and h_icsbuf, which the close clears, even after a failure. */
asz_status asz_rawspec_dumps_open(asz_rawspec_dumps *dumps, rawspec_context *ctx, asz_budget *budget);
void asz_rawspec_dumps_close(asz_rawspec_dumps *dumps);

/* A sink's function. */
asz_status asz_rawspec_dumps_take(void *dumps, const asz_spec_rows *rows);

#endif
