#include "spec/gpu/window.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum {
    MOST_READERS = 16, /* enough to fill the bus from the page cache */
    BUFFERS = 2,       /* of a reader */
    LARGEST_PIECE = 2 << 20,
    SMALLEST_PIECE = 4096,
};

typedef struct {
    asz_event *uploaded[BUFFERS];
    int turn;
} reader;

struct asz_spec_windows {
    asz_gpu *gpu;
    asz_pool *pool;
    const asz_spec_plan *plan;
    asz_stream *uploads;
    asz_memory windows[2], pinned;
    asz_event *released[2], *filled;
    int present;
    int64_t present_start;
    int64_t line_bytes, piece_bytes;
    int reader_count;
    reader readers[MOST_READERS];
};

asz_status asz_spec_windows_open(asz_context *context, const asz_spec_plan *plan,
                                 asz_spec_windows **windows) {
    asz_spec_windows *self = *windows = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the GPU's input");
    self->gpu = asz_context_gpu(context);
    self->pool = asz_context_pool(context);
    self->plan = plan;
    self->reader_count = (int)asz_min(MOST_READERS, asz_pool_threads(self->pool));
    ASZ_TRY(asz_stream_open(self->gpu, &self->uploads));
    for (int i = 0; i < self->reader_count * BUFFERS; i++)
        ASZ_TRY(asz_event_open(self->gpu, &self->readers[i / BUFFERS].uploaded[i % BUFFERS]));
    for (int i = 0; i < 2; i++)
        ASZ_TRY(asz_event_open(self->gpu, &self->released[i]));
    return asz_event_open(self->gpu, &self->filled);
}

void asz_spec_windows_close(asz_spec_windows *windows) {
    if (windows == NULL)
        return;
    asz_stream_close(windows->uploads);
    asz_spec_windows_free(windows);
    for (int i = 0; i < windows->reader_count * BUFFERS; i++)
        asz_event_close(windows->readers[i / BUFFERS].uploaded[i % BUFFERS]);
    for (int i = 0; i < 2; i++)
        asz_event_close(windows->released[i]);
    asz_event_close(windows->filled);
    free(windows);
}

static int64_t lines_of(const asz_spec_plan *plan) {
    return asz_spec_presence_line(&plan->cut) + asz_spec_has_presence_line(&plan->input);
}

asz_status asz_spec_windows_allocate(asz_spec_windows *windows, asz_budgets *budgets) {
    const asz_spec_plan *plan = windows->plan;
    windows->line_bytes = asz_spec_bytes(&plan->input, plan->cut.window_samples);
    const int64_t bytes = asz_size_mul(windows->line_bytes, lines_of(plan));
    for (int i = 0; i < 2; i++)
        ASZ_TRY(asz_device_alloc(windows->gpu, &budgets->device, bytes, &windows->windows[i]));

    const int64_t buffers = (int64_t)windows->reader_count * BUFFERS;
    const int64_t share = asz_min(bytes, plan->cut.scratch_allowed) / buffers;
    windows->piece_bytes = asz_round_up(asz_clamp(share, 1, LARGEST_PIECE), SMALLEST_PIECE);
    return asz_pinned_alloc(windows->gpu, &budgets->host, buffers * windows->piece_bytes, &windows->pinned);
}

void asz_spec_windows_free(asz_spec_windows *windows) {
    for (int i = 0; i < 2; i++)
        asz_device_free(windows->gpu, &windows->windows[i]);
    asz_pinned_free(windows->gpu, &windows->pinned);
}

static char *address_of(const asz_spec_windows *windows, int64_t line, int64_t sample) {
    return (char *)windows->windows[windows->present].data + line * windows->line_bytes +
           asz_spec_bytes(&windows->plan->input, sample - windows->present_start);
}

asz_status asz_spec_windows_turn(asz_spec_windows *windows, const asz_spec_chunk *chunk, asz_stream *user) {
    const int64_t kept_bytes = asz_spec_bytes(&windows->plan->input, chunk->start - chunk->window_start);
    const char *kept = kept_bytes > 0 ? address_of(windows, 0, chunk->window_start) : NULL;
    ASZ_TRY(asz_event_record(windows->released[windows->present], user));
    windows->present ^= 1;
    windows->present_start = chunk->window_start;
    ASZ_TRY(asz_stream_follow(windows->uploads, windows->released[windows->present]));
    const asz_copy copy = {.to = address_of(windows, 0, chunk->window_start),
                           .from = kept,
                           .row_bytes = kept_bytes,
                           .rows = lines_of(windows->plan),
                           .to_pitch = windows->line_bytes,
                           .from_pitch = windows->line_bytes};
    return kept != NULL ? asz_stream_copy(windows->uploads, ASZ_WITHIN_DEVICE, copy) : ASZ_OK;
}

static asz_status take_buffer(asz_spec_windows *windows, int worker, char **buffer) {
    reader *own = &windows->readers[worker];
    own->turn = (own->turn + 1) % BUFFERS;
    *buffer = (char *)windows->pinned.data + (worker * BUFFERS + own->turn) * windows->piece_bytes;
    return asz_event_wait(own->uploaded[own->turn]);
}

static asz_status queue_upload(const asz_spec_windows *windows, const void *from, int64_t pitch,
                               asz_range lines, asz_range samples) {
    const asz_copy copy = {.to = address_of(windows, lines.first, samples.first),
                           .from = from,
                           .row_bytes = asz_spec_bytes(&windows->plan->input, samples.count),
                           .rows = lines.count,
                           .to_pitch = windows->line_bytes,
                           .from_pitch = pitch};
    return asz_stream_copy(windows->uploads, ASZ_UPLOAD, copy);
}

static asz_status upload(asz_spec_windows *windows, int worker, const char *buffer, asz_range lines,
                         asz_range samples) {
    const reader *own = &windows->readers[worker];
    ASZ_TRY(
        queue_upload(windows, buffer, asz_spec_bytes(&windows->plan->input, samples.count), lines, samples));
    return asz_event_record(own->uploaded[own->turn], windows->uploads);
}

typedef struct {
    asz_spec_windows *windows;
    const asz_spec_source *source;
    asz_spec_pieces pieces;
} loading;

static asz_status load_piece(void *shared, int64_t item, int worker) {
    const loading *work = shared;
    const asz_spec_plan *plan = work->windows->plan;
    const asz_spec_piece piece = asz_spec_piece_at(&work->pieces, item);
    const int64_t bytes = asz_spec_bytes(&plan->input, piece.samples.count);
    if (bytes == 0)
        return ASZ_OK;
    char *buffer = NULL;
    bool lost = false;
    ASZ_TRY(take_buffer(work->windows, worker, &buffer));
    ASZ_TRY(work->source->read(work->source->self, &piece, buffer, bytes, &lost));
    if (lost)
        memset(buffer, 0, (size_t)(bytes * piece.channels.count));
    ASZ_TRY(
        upload(work->windows, worker, buffer, (asz_range){piece.line, piece.channels.count}, piece.samples));
    if (piece.line > 0 || !asz_spec_has_presence_line(&plan->input))
        return ASZ_OK;
    ASZ_TRY(take_buffer(work->windows, worker, &buffer));
    memset(buffer, !lost, (size_t)bytes);
    return upload(work->windows, worker, buffer, (asz_range){asz_spec_presence_line(&plan->cut), 1},
                  piece.samples);
}

static asz_status load_pinned(asz_spec_windows *windows, const asz_spec_chunk *chunk,
                              const asz_spec_source *source, asz_range samples) {
    const asz_spec_pieces pieces =
        asz_spec_cut_pieces(source, &windows->plan->input, chunk->group, samples, windows->windows[0].bytes);
    asz_status status = ASZ_OK;
    for (int64_t i = 0; i < pieces.count && status == ASZ_OK; i++) {
        const asz_spec_piece piece = asz_spec_piece_at(&pieces, i);
        int64_t pitch = 0;
        const void *from = source->locate(source->self, &piece, &pitch);
        status =
            queue_upload(windows, from, pitch, (asz_range){piece.line, piece.channels.count}, piece.samples);
    }
    const asz_status waited = asz_stream_wait(windows->uploads);
    return status != ASZ_OK ? status : waited;
}

asz_status asz_spec_windows_load(asz_spec_windows *windows, const asz_spec_chunk *chunk,
                                 const asz_spec_source *source, asz_range samples) {
    if (source->locate != NULL && !asz_spec_has_presence_line(&windows->plan->input))
        return load_pinned(windows, chunk, source, samples);
    loading work = {
        windows, source,
        asz_spec_cut_pieces(source, &windows->plan->input, chunk->group, samples, windows->piece_bytes)};
    return asz_parallel_for(windows->pool, work.pieces.count, windows->reader_count, load_piece, &work);
}

asz_status asz_spec_windows_use(asz_spec_windows *windows, asz_stream *user, const asz_memory **window) {
    *window = &windows->windows[windows->present];
    ASZ_TRY(asz_event_record(windows->filled, windows->uploads));
    return asz_stream_follow(user, windows->filled);
}
