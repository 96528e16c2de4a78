/* What stands behind a context's gpu_ctx. */
#ifndef ASZ_RAWSPEC_SPECTROMETER_H
#define ASZ_RAWSPEC_SPECTROMETER_H

#include "gpu/context.h"
#include "rawspec/dumps.h"
#include "rawspec/ring.h"
#include "rawspec/worker.h"
#include "spec/stream.h"

/* Zeroed at first. */
typedef struct {
    rawspec_context *ctx;
    asz_context *context;
    asz_budgets budgets;     /* for the buffers below; the stream has its own */
    asz_spec_stream *stream; /* whose batch is the caller's buffer */
    asz_rawspec_ring ring;
    asz_rawspec_dumps dumps;
    asz_worker worker; /* has the stream and `failed` from a start to its completion */
    bool failed;       /* the stream has, and that was reported */
    int64_t block_bytes;
    asz_memory expanded; /* one block, once 4-bit numbers have had to become 8-bit ones */
} asz_rawspec_spectrometer;

/* Checks the caller's fields and fills in the others. Close it even after a failure. */
asz_status asz_rawspec_open(asz_rawspec_spectrometer *self, rawspec_context *ctx);
void asz_rawspec_close(asz_rawspec_spectrometer *self);

/* For the result of a call on the stream, whose failure lasts. Only the first is printed. */
int asz_rawspec_note(asz_rawspec_spectrometer *self, asz_status status);

#endif
