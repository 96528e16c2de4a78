/* The calls of rawspec.h. */
#include <stdlib.h>

#include "base/error.h"
#include "rawspec/report.h"
#include "rawspec/spectrometer.h"

static void restore_cancellation(const int *state) {
    pthread_setcancelstate(*state, NULL);
}

/* Recorders end by cancelling their threads, and one that died in here would leave locks held. */
#define DEFER_CANCELLATION()                                                                                 \
    __attribute__((cleanup(restore_cancellation))) int cancel_state_ = 0;                                    \
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_)

static int refuse(const char *message) {
    asz_rawspec_say(NULL, message);
    return 1;
}

/* The buffer is complete only when the callback has returned. */
static bool would_wait_for_itself(const rawspec_context *ctx) {
    return asz_rawspec_is_in_callback(ctx) &&
           refuse("a context cannot be waited for, fed, reset or cleaned up from its own callback");
}

const char *get_librawspec_version(void) {
    return ASZ_RAWSPEC_VERSION;
}

const char *get_cufft_version(void) {
    return "none";
}

int rawspec_initialize(rawspec_context *ctx) {
    DEFER_CANCELLATION();
    asz_rawspec_spectrometer *self = ctx->gpu_ctx = calloc(1, sizeof *self);
    if (self == NULL)
        return refuse("no memory for a context");
    const int failed = asz_rawspec_report(asz_rawspec_open(self, ctx));
    if (failed)
        rawspec_cleanup(ctx);
    return failed;
}

void rawspec_cleanup(rawspec_context *ctx) {
    DEFER_CANCELLATION();
    if (ctx->gpu_ctx == NULL || would_wait_for_itself(ctx))
        return;
    asz_rawspec_close(ctx->gpu_ctx);
    free(ctx->gpu_ctx);
    ctx->gpu_ctx = NULL;
}

int rawspec_wait_for_completion(rawspec_context *ctx) {
    DEFER_CANCELLATION();
    asz_rawspec_spectrometer *self = ctx->gpu_ctx;
    if (self == NULL)
        return refuse("the context is not initialised");
    if (would_wait_for_itself(ctx))
        return 1;
    asz_worker_wait(&self->worker);
    return self->failed;
}

unsigned int rawspec_check_for_completion(rawspec_context *ctx) {
    asz_rawspec_spectrometer *self = ctx->gpu_ctx;
    return self != NULL && asz_worker_is_busy(&self->worker) ? 0 : ctx->No;
}

static int8_t signed_nibble(int bits) {
    return (int8_t)((bits ^ 8) - 8);
}

static void expand_nibbles(int8_t *restrict to, const uint8_t *restrict from, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++) {
        to[2 * i] = signed_nibble(from[i] >> 4);
        to[2 * i + 1] = signed_nibble(from[i] & 15);
    }
}

static int64_t wrapped(off_t first, size_t step, unsigned size) {
    return (first % size + size + (int64_t)(step % size)) % size;
}

typedef enum { AS_THEY_ARE, EXPANDED, ZEROS } filling;

static asz_status fill_place(asz_rawspec_spectrometer *self, int64_t place, const void *block, bool pinned,
                             filling kind) {
    if (kind == EXPANDED) {
        if (self->expanded.data == NULL)
            ASZ_TRY(asz_host_alloc(&self->budgets.host, self->block_bytes, &self->expanded));
        expand_nibbles(self->expanded.data, block, self->block_bytes / 2);
        return asz_spec_stream_put(self->stream, place, self->expanded.data);
    }
    return (pinned ? asz_spec_stream_put_pinned : asz_spec_stream_put)(self->stream, place, block);
}

static int fill(rawspec_context *ctx, off_t from, off_t to, size_t count, filling kind) {
    DEFER_CANCELLATION();
    int failed = rawspec_wait_for_completion(ctx);
    asz_rawspec_spectrometer *self = ctx->gpu_ctx;
    for (size_t i = 0; i < count && !failed; i++) {
        bool pinned = false;
        const char *block =
            kind == ZEROS ? NULL
                          : asz_rawspec_ring_block(&self->ring, wrapped(from, i, ctx->Nb_host), &pinned);
        if (block == NULL && kind != ZEROS)
            return refuse("a block of h_blkbufs is null");
        failed = asz_rawspec_note(self, fill_place(self, wrapped(to, i, ctx->Nb), block, pinned, kind));
    }
    return failed;
}

int rawspec_copy_blocks_to_gpu(rawspec_context *ctx, off_t from, off_t to, size_t count) {
    return fill(ctx, from, to, count, AS_THEY_ARE);
}

/* A 4-bit stream unpacks the numbers itself, at the scale of 8-bit ones. */
int rawspec_copy_blocks_to_gpu_expanding_complex4(rawspec_context *ctx, off_t from, off_t to, size_t count) {
    if (ctx->Nbps != 4 && ctx->Nbps != 8)
        return refuse("blocks of 4-bit numbers need an Nbps of 4 or 8");
    return fill(ctx, from, to, count, ctx->Nbps == 8 ? EXPANDED : AS_THEY_ARE);
}

int rawspec_zero_blocks_to_gpu(rawspec_context *ctx, off_t to, size_t count) {
    return fill(ctx, 0, to, count, ZEROS);
}

int rawspec_start_processing(rawspec_context *ctx, int direction) {
    if (rawspec_wait_for_completion(ctx) != 0)
        return 1;
    asz_rawspec_spectrometer *self = ctx->gpu_ctx;
    self->dumps.inverse = direction <= 0;
    asz_worker_start(&self->worker);
    return 0;
}

int rawspec_copy_blocks_to_gpu_and_start_processing(rawspec_context *ctx, size_t count, char expand,
                                                    int direction) {
    const int failed = expand ? rawspec_copy_blocks_to_gpu_expanding_complex4(ctx, 0, 0, count)
                              : rawspec_copy_blocks_to_gpu(ctx, 0, 0, count);
    return failed ? failed : rawspec_start_processing(ctx, direction);
}

int rawspec_reset_integration(rawspec_context *ctx) {
    DEFER_CANCELLATION();
    if (rawspec_wait_for_completion(ctx) != 0)
        return 1;
    asz_rawspec_spectrometer *self = ctx->gpu_ctx;
    return asz_rawspec_note(self, asz_spec_stream_restart(self->stream));
}
