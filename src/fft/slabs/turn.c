#include "fft/slabs/turn.h"

#include <string.h>

#include "base/sizes.h"

/* Blocks pass in rounds, through parcels that stay in the caches and take little beside a slab. */
enum { ROUND_BYTES = 8 << 20, LEAST_PARCEL_BYTES = 128 << 10, SHARE_OF_SLAB = 16 };

typedef struct {
    asz_turner *turner;
    asz_block_finder *find;
    const void *user;
    int from;
    asz_stream *stream;
    int64_t parcel_bytes, done;
    int side; /* that is being copied */
} turning;

asz_status asz_turner_open(asz_ranks *ranks, asz_pool *pool, asz_gpu *gpu, asz_budgets *budgets,
                           asz_turner *turner) {
    *turner = (asz_turner){ranks, pool, budgets, gpu};
    return gpu != NULL ? asz_ferry_open(gpu, ranks, &budgets->host, &turner->ferry) : ASZ_OK;
}

static void free_parcels(asz_turner *self) {
    if (self->gpu != NULL)
        asz_device_free(self->gpu, &self->parcels);
    else
        asz_host_free(&self->parcels);
}

void asz_turner_close(asz_turner *turner) {
    free_parcels(turner);
    asz_ferry_close(&turner->ferry);
}

static bool is_dense(asz_slab_block block) {
    return block.rows == 1 || block.pitch == block.row_bytes;
}

static int64_t bytes_now(const turning *self, asz_slab_block block) {
    return asz_clamp(block.rows * block.row_bytes - self->done, 0, self->parcel_bytes);
}

/* A dense block is its own parcel. What stays on this rank is sent from where it is received. */
static char *parcel_of(const turning *self, int side, int peer) {
    const asz_ranks *ranks = self->turner->ranks;
    if (peer == asz_ranks_own(ranks))
        side = is_dense(self->find(self->user, self->from, peer)) ? self->from : !self->from;
    const asz_slab_block block = self->find(self->user, side, peer);
    return is_dense(block) ? block.data + self->done
                           : (char *)self->turner->parcels.data + (2 * peer + side) * self->parcel_bytes;
}

static asz_status copy(const turning *self, asz_copy rows) {
    if (self->stream != NULL)
        return asz_stream_copy(self->stream, ASZ_WITHIN_DEVICE, rows);
    for (int64_t row = 0; row < rows.rows; row++)
        memcpy((char *)rows.to + row * rows.to_pitch, (const char *)rows.from + row * rows.from_pitch,
               (size_t)rows.row_bytes);
    return ASZ_OK;
}

static asz_status copy_parcel(void *shared, int64_t peer, int worker) {
    (void)worker;
    const turning *self = shared;
    const asz_slab_block block = self->find(self->user, self->side, (int)peer);
    const int64_t end = self->done + bytes_now(self, block);
    for (int64_t at = self->done; at < end;) {
        const int64_t first = at % block.row_bytes, bytes = asz_min(block.row_bytes - first, end - at);
        const int64_t rows = bytes == block.row_bytes ? (end - at) / bytes : 1;
        char *place = block.data + at / block.row_bytes * block.pitch + first;
        char *packed = parcel_of(self, self->side, (int)peer) + (at - self->done);
        if (place != packed)
            ASZ_TRY(copy(self, self->side == self->from
                                   ? (asz_copy){packed, place, bytes, rows, bytes, block.pitch}
                                   : (asz_copy){place, packed, bytes, rows, block.pitch, bytes}));
        at += rows * bytes;
    }
    return ASZ_OK;
}

static asz_status copy_parcels(turning *self, int side) {
    asz_pool *pool = self->turner->pool;
    self->side = side;
    return asz_parallel_for_all(pool, asz_ranks_count(self->turner->ranks),
                                self->stream != NULL ? 1 : asz_pool_threads(pool), copy_parcel, self);
}

static asz_status run_round(turning *self) {
    asz_turner *turner = self->turner;
    const int own = asz_ranks_own(turner->ranks), count = asz_ranks_count(turner->ranks);
    ASZ_TRY(copy_parcels(self, self->from));
    asz_swap swap = {0};
    for (int shift = 1; shift < count; shift++) {
        const int to = (own + shift) % count, from = (own + count - shift) % count;
        const int64_t sent = bytes_now(self, self->find(self->user, self->from, to)),
                      received = bytes_now(self, self->find(self->user, !self->from, from));
        if (received > 0)
            asz_swap_receive(&swap, from, parcel_of(self, !self->from, from), received);
        if (sent > 0)
            asz_swap_send(&swap, to, parcel_of(self, self->from, to), sent);
    }
    ASZ_TRY(self->stream != NULL ? asz_ferry_cross(&turner->ferry, &swap, self->stream,
                                                   asz_ferry_load(&turner->ferry, self->stream))
                                 : asz_swap_run(turner->ranks, &swap));
    return copy_parcels(self, !self->from);
}

static asz_status make_room(asz_turner *self, int64_t bytes) {
    if (bytes <= self->parcels.bytes)
        return ASZ_OK;
    free_parcels(self);
    return self->gpu != NULL ? asz_device_alloc(self->gpu, &self->budgets->device, bytes, &self->parcels)
                             : asz_host_alloc(&self->budgets->host, bytes, &self->parcels);
}

asz_status asz_turn_slabs(asz_turner *turner, asz_block_finder *find, const void *user, int from,
                          asz_stream *stream) {
    const int count = asz_ranks_count(turner->ranks);
    int64_t largest = 0;
    for (int peer = 0; peer < count; peer++) {
        const asz_slab_block block = find(user, from, peer);
        largest = asz_max(largest, block.rows * block.row_bytes);
    }
    ASZ_TRY(asz_ranks_vote(turner->ranks, &largest, 1));
    /* A device's copies are dear to start, and no cache helps them. */
    const int64_t usual = asz_max(stream != NULL ? largest / SHARE_OF_SLAB : 0, ROUND_BYTES / count);
    turning self = {turner, find, user, from, stream, asz_min(asz_max(usual, LEAST_PARCEL_BYTES), largest)};
    ASZ_TRY(make_room(turner, 2 * self.parcel_bytes * count));
    for (; self.done < largest; self.done += self.parcel_bytes)
        ASZ_TRY(run_round(&self));
    return ASZ_OK;
}
