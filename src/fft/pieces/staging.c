#include "fft/pieces/staging.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cache.h"
#include "gpu/disposal.h"
#include "gpu/memory.h"

enum { BYTES_WORTH_A_THREAD = 256 << 10, SMALLEST_BUFFER = 256 };

struct asz_staging {
    asz_block block; /* as the cache knows it */
    asz_plan_cache *cache;
    asz_pool *pool;
    asz_ring ring;
    asz_memory pinned, device;
    asz_stream *copies, *work;
    asz_event *uploaded, *worked[2];
    asz_event *copied[2 * ASZ_RING_LANES]; /* to or from each buffer */
};

asz_ring asz_ring_for(int64_t piece_bytes, int threads, int64_t most_bytes) {
    const int64_t half = asz_min(piece_bytes, asz_min(most_bytes, ASZ_LARGEST_RING) / 2);
    const int64_t lanes = asz_clamp(half / BYTES_WORTH_A_THREAD, 1, asz_min(threads, ASZ_RING_LANES));
    const int64_t bytes = asz_min(half / lanes, ASZ_LARGEST_RING / ASZ_RING_LANES / 2);
    return (asz_ring){(int)lanes, asz_max(bytes / SMALLEST_BUFFER, 1) * SMALLEST_BUFFER};
}

/* Nothing but its own streams ever uses its memory, and they are idle or closed. */
static void free_memory(asz_staging *self, bool pinned, bool device) {
    asz_quiet stretch;
    asz_quiet_begin(&stretch);
    if (pinned)
        asz_pinned_free(self->cache->gpu, &self->pinned);
    if (device)
        asz_device_free(self->cache->gpu, &self->device);
    asz_quiet_end(&stretch);
}

static void destroy(asz_block *block) {
    asz_staging *self = (asz_staging *)block;
    asz_stream_close(self->copies);
    asz_stream_close(self->work);
    free_memory(self, true, true);
    asz_event_close(self->uploaded);
    for (int i = 0; i < ASZ_COUNT_OF(self->worked); i++)
        asz_event_close(self->worked[i]);
    for (int i = 0; i < ASZ_COUNT_OF(self->copied); i++)
        asz_event_close(self->copied[i]);
    free(self);
}

static asz_status open_streams(asz_staging *self) {
    asz_gpu *gpu = self->cache->gpu;
    ASZ_TRY(asz_stream_open(gpu, &self->copies));
    ASZ_TRY(asz_stream_open(gpu, &self->work));
    for (int i = 0; i < ASZ_COUNT_OF(self->worked); i++)
        ASZ_TRY(asz_event_open(gpu, &self->worked[i]));
    return asz_event_open(gpu, &self->uploaded);
}

static bool suits(const asz_memory *memory, int64_t least, int64_t most) {
    return memory->bytes >= least && memory->bytes <= most;
}

static asz_status meet(asz_staging *self, const asz_staging_needs *needs) {
    asz_gpu *gpu = self->cache->gpu;
    asz_budgets *budgets = &self->cache->scratch;
    self->ring = needs->ring;
    if (self->copies == NULL)
        ASZ_TRY(open_streams(self));
    for (int i = 0; i < 2 * self->ring.lanes; i++)
        if (self->copied[i] == NULL)
            ASZ_TRY(asz_event_open(gpu, &self->copied[i]));
    free_memory(self, !suits(&self->pinned, asz_ring_bytes(self->ring), needs->most_pinned_bytes),
                !suits(&self->device, needs->device_bytes, needs->most_device_bytes));
    if (self->device.data == NULL)
        ASZ_TRY(asz_device_alloc(gpu, &budgets->device, needs->device_bytes, &self->device));
    if (self->pinned.data == NULL)
        ASZ_TRY(asz_pinned_alloc(gpu, &budgets->host, asz_ring_bytes(self->ring), &self->pinned));
    self->block.memory.bytes = self->pinned.bytes + self->device.bytes;
    return ASZ_OK;
}

asz_status asz_staging_take(asz_context *context, const asz_staging_needs *needs, asz_staging **staging) {
    asz_plan_cache *cache = NULL;
    ASZ_TRY(asz_plan_cache_of(context, &cache));
    asz_staging *self = (asz_staging *)asz_scratch_take_kit(cache, destroy);
    if (self == NULL) {
        self = malloc(sizeof *self);
        if (self == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for staging buffers");
        *self = (asz_staging){{.destroy = destroy}, cache, asz_context_pool(context)};
    }
    const asz_status status = meet(self, needs);
    if (status == ASZ_OK)
        *staging = self;
    else
        destroy(&self->block);
    return status;
}

void asz_staging_give_back(asz_staging *staging, bool failed) {
    asz_plan_cache *cache = staging->cache;
    if (failed) {
        destroy(&staging->block);
        return;
    }
    asz_scratch_give_back(cache, NULL, &staging->block);
    asz_cache_sweep(cache);
}

char *asz_staging_memory(const asz_staging *staging) {
    return staging->device.data;
}

typedef struct {
    const asz_staging *staging;
    const asz_piece *piece;
    char *on_device;
    int64_t bytes, chunks;
} transfer;

/* Chunks take the ring's buffers in turn, so each lane alternates between two of its own. */
typedef struct {
    int64_t first, bytes;
    char *buffer;
    asz_event *copied;
} chunk;

static chunk chunk_at(const transfer *work, int64_t number) {
    const asz_staging *self = work->staging;
    const int64_t size = self->ring.buffer_bytes, buffer = number % (2 * (int64_t)self->ring.lanes);
    return (chunk){number * size, asz_min(size, work->bytes - number * size),
                   (char *)self->pinned.data + buffer * size, self->copied[buffer]};
}

static asz_status queue_copy(const transfer *work, asz_copy_direction direction, chunk part) {
    char *on_device = work->on_device + part.first;
    const bool up = direction == ASZ_UPLOAD;
    const asz_copy copy = {up ? on_device : part.buffer, up ? part.buffer : on_device, part.bytes, .rows = 1};
    ASZ_TRY(asz_stream_copy(work->staging->copies, direction, copy));
    return asz_event_record(part.copied, work->staging->copies);
}

static asz_status move_when_free(const transfer *work, chunk part) {
    ASZ_TRY(asz_pool_check(work->staging->pool));
    ASZ_TRY(asz_event_wait(part.copied));
    asz_piece_move(work->piece, part.first, part.bytes, part.buffer);
    return ASZ_OK;
}

static asz_status upload_lane(void *shared, int64_t lane, int worker) {
    (void)worker;
    const transfer *work = shared;
    for (int64_t number = lane; number < work->chunks; number += work->staging->ring.lanes) {
        ASZ_TRY(move_when_free(work, chunk_at(work, number)));
        ASZ_TRY(queue_copy(work, ASZ_UPLOAD, chunk_at(work, number)));
    }
    return ASZ_OK;
}

static asz_status download_lane(void *shared, int64_t lane, int worker) {
    (void)worker;
    const transfer *work = shared;
    const int lanes = work->staging->ring.lanes;
    ASZ_TRY(queue_copy(work, ASZ_DOWNLOAD, chunk_at(work, lane)));
    for (int64_t number = lane; number < work->chunks; number += lanes) {
        if (number + lanes < work->chunks)
            ASZ_TRY(queue_copy(work, ASZ_DOWNLOAD, chunk_at(work, number + lanes)));
        ASZ_TRY(move_when_free(work, chunk_at(work, number)));
    }
    return ASZ_OK;
}

asz_status asz_staging_move(asz_staging *staging, const asz_piece *piece, char *on_device) {
    transfer work = {.staging = staging, .piece = piece, .bytes = asz_piece_bytes(piece)};
    work.on_device = on_device;
    work.chunks = asz_ceil_div(work.bytes, staging->ring.buffer_bytes);
    return asz_parallel_for(staging->pool, asz_min(work.chunks, staging->ring.lanes), staging->ring.lanes,
                            piece->way == ASZ_READ ? upload_lane : download_lane, &work);
}

asz_status asz_staging_begin_work(asz_staging *staging, bool aside, asz_stream **stream) {
    *stream = aside ? staging->work : staging->copies;
    if (!aside)
        return ASZ_OK;
    ASZ_TRY(asz_event_record(staging->uploaded, staging->copies));
    return asz_stream_follow(staging->work, staging->uploaded);
}

asz_status asz_staging_end_work(asz_staging *staging, int slot) {
    return asz_event_record(staging->worked[slot], staging->work);
}

asz_status asz_staging_follow_work(asz_staging *staging, int slot) {
    return asz_stream_follow(staging->copies, staging->worked[slot]);
}
