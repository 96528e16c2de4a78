#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/trip.h"

enum { CHUNK_BYTES = 128 << 10 };

static asz_piece piece_at(const asz_trip *trip, int64_t number, asz_end end, asz_way way) {
    asz_piece piece = {way == ASZ_READ ? &trip->gather : &trip->scatter, end.view, way, end.origin};
    for (int i = 0; i < trip->loop_count; i++) {
        const asz_box_extent *loop = &trip->loops[i];
        const int64_t taken = i == 0 ? trip->taken : 1, parts = asz_ceil_div(loop->count, taken);
        const int64_t first = number % parts * taken;
        piece.origin = asz_place_after(piece.origin, way == ASZ_READ ? loop->from : loop->to, first);
        if (i == 0)
            piece.filled = asz_min(taken, loop->count - first);
        number /= parts;
    }
    return piece;
}

static asz_operands operands_of(const asz_trip *trip, const asz_site *site, int slot) {
    char *input = site->memory + slot * (trip->input_bytes + trip->output_bytes);
    return (asz_operands){.input = input,
                          .output = trip->piece.in_place ? input : input + trip->input_bytes,
                          .scratch = site->memory + asz_trip_bytes(trip)};
}

typedef struct {
    asz_piece piece;
    char *buffer;
} moving;

static asz_status move_chunk(void *shared, int64_t chunk, int worker) {
    (void)worker;
    const moving *work = shared;
    const int64_t first = chunk * CHUNK_BYTES;
    asz_piece_move(&work->piece, first, asz_min(CHUNK_BYTES, asz_piece_bytes(&work->piece) - first),
                   work->buffer + first);
    return ASZ_OK;
}

static asz_status move_on_host(asz_pool *pool, asz_piece piece, const void *buffer) {
    return asz_parallel_for(pool, asz_ceil_div(asz_piece_bytes(&piece), CHUNK_BYTES), asz_pool_threads(pool),
                            move_chunk, &(moving){piece, (char *)buffer});
}

static asz_status run_on_cpu(const asz_trip *trip, const asz_site *site, asz_end from, asz_end to) {
    const asz_operands operands = operands_of(trip, site, 0);
    for (int64_t number = 0; number < trip->pieces; number++) {
        ASZ_TRY(move_on_host(site->pool, piece_at(trip, number, from, ASZ_READ), operands.input));
        ASZ_TRY(trip->executor->run(trip->executor, &operands));
        ASZ_TRY(move_on_host(site->pool, piece_at(trip, number, to, ASZ_WRITE), operands.output));
    }
    return ASZ_OK;
}

static asz_status start(const asz_trip *trip, const asz_site *site, asz_end from, int64_t number) {
    const int slot = (int)(number % trip->slots);
    const asz_piece piece = piece_at(trip, number, from, ASZ_READ);
    asz_operands operands = operands_of(trip, site, slot);
    ASZ_TRY(asz_staging_move(site->staging, &piece, (char *)operands.input));
    ASZ_TRY(asz_staging_begin_work(site->staging, trip->slots > 1, &operands.stream));
    ASZ_TRY(trip->executor->run(trip->executor, &operands));
    return trip->slots > 1 ? asz_staging_end_work(site->staging, slot) : ASZ_OK;
}

static asz_status finish(const asz_trip *trip, const asz_site *site, asz_end to, int64_t number) {
    const int slot = (int)(number % trip->slots);
    const asz_piece piece = piece_at(trip, number, to, ASZ_WRITE);
    if (trip->slots > 1)
        ASZ_TRY(asz_staging_follow_work(site->staging, slot));
    return asz_staging_move(site->staging, &piece, operands_of(trip, site, slot).output);
}

/* With two slots, a piece is transformed while the one before it is scattered and the next is gathered. */
static asz_status run_on_gpu(const asz_trip *trip, const asz_site *site, asz_end from, asz_end to) {
    const int lag = trip->slots - 1;
    for (int64_t number = 0; number < trip->pieces + lag; number++) {
        if (number < trip->pieces)
            ASZ_TRY(start(trip, site, from, number));
        if (number >= lag)
            ASZ_TRY(finish(trip, site, to, number - lag));
    }
    return ASZ_OK;
}

asz_status asz_trip_run(const asz_trip *trip, const asz_site *site, asz_end from, asz_end to) {
    return (site->staging != NULL ? run_on_gpu : run_on_cpu)(trip, site, from, to);
}
