#include "spec/cpu/window.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "dialect/isa.h"

enum { PIECE_BYTES = 512 << 10, WIDENED_AT_A_TIME = 64 };

asz_status asz_spec_window_allocate(asz_spec_window *window, asz_budget *budget) {
    const asz_spec_plan *plan = window->plan;
    window->sample_bytes = (int64_t)asz_spec_value_bytes(plan->input.bits) * plan->input.polarisations;
    window->pitch = asz_size_mul(plan->cut.window_samples, window->sample_bytes);
    const int64_t bytes = asz_size_mul(window->pitch, plan->cut.antennas * plan->cut.channels);
    const bool mostly_kept = plan->cut.window_samples / 2 > plan->cut.chunk_samples;
    window->leeway = mostly_kept ? asz_min(bytes / 4, plan->cut.scratch_allowed) : 0;
    return asz_host_alloc(budget, asz_size_add(bytes, window->leeway + ASZ_MOST_LANES * window->sample_bytes),
                          &window->memory);
}

typedef struct {
    const asz_spec_window *window;
    asz_range kept;
    int64_t lines, item_lines;
} sliding;

static asz_status slide_lines(void *shared, int64_t item, int worker) {
    (void)worker;
    const sliding *slide = shared;
    const asz_spec_window *window = slide->window;
    const int64_t end = asz_min(slide->lines, (item + 1) * slide->item_lines);
    for (int64_t line = item * slide->item_lines; line < end; line++)
        memmove((uint8_t *)window->memory.data + line * window->pitch,
                asz_spec_window_at(window, line, slide->kept.first),
                (size_t)(slide->kept.count * window->sample_bytes));
    return ASZ_OK;
}

asz_status asz_spec_window_begin(asz_spec_window *window, const asz_spec_chunk *chunk) {
    const asz_range kept = {chunk->window_start, chunk->start - chunk->window_start};
    const int64_t crept =
        kept.count == 0 ? 0 : window->crept + (kept.first - window->start) * window->sample_bytes;
    if (kept.count > 0 && crept > window->leeway) {
        sliding slide = {window, kept, asz_spec_lines(chunk->group),
                         asz_ceil_div(PIECE_BYTES, kept.count * window->sample_bytes)};
        /* Lines that have crept go back over the ones before them, and so must go in order. */
        ASZ_TRY(asz_parallel_for(window->pool, asz_ceil_div(slide.lines, slide.item_lines),
                                 window->crept > 0 ? 1 : asz_pool_threads(window->pool), slide_lines,
                                 &slide));
    }
    window->crept = crept > window->leeway ? 0 : crept;
    window->start = kept.first;
    return ASZ_OK;
}

static inline void widen(uint8_t *restrict to, const uint8_t *restrict codes, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        to[2 * i] = (codes[i] & 0xF0) | ASZ_SPEC_PRESENT;
        to[2 * i + 1] = (uint8_t)(codes[i] << 4) | ASZ_SPEC_PRESENT;
    }
}

/* The packed bytes lie in the second half of the space that they come to fill. */
static void widen_two_bit_codes(uint8_t *line, int64_t packed_bytes) {
    uint8_t codes[WIDENED_AT_A_TIME];
    int64_t done = 0;
    for (; done + WIDENED_AT_A_TIME <= packed_bytes; done += WIDENED_AT_A_TIME) {
        memcpy(codes, line + packed_bytes + done, sizeof codes);
        widen(line + 2 * done, codes, WIDENED_AT_A_TIME);
    }
    memcpy(codes, line + packed_bytes + done, (size_t)(packed_bytes - done));
    widen(line + 2 * done, codes, packed_bytes - done);
}

typedef struct {
    const asz_spec_window *window;
    const asz_spec_source *source;
    asz_spec_pieces pieces;
} loading;

static asz_status load_piece(void *shared, int64_t item, int worker) {
    (void)worker;
    const loading *load = shared;
    const asz_spec_window *window = load->window;
    const asz_spec_piece piece = asz_spec_piece_at(&load->pieces, item);
    if (piece.samples.count == 0)
        return ASZ_OK;
    const int64_t bytes = piece.samples.count * window->sample_bytes;
    const int64_t packed_bytes = asz_spec_bytes(&window->plan->input, piece.samples.count);
    uint8_t *line = asz_spec_window_at(window, piece.line, piece.samples.first);
    bool lost = false;
    ASZ_TRY(
        load->source->read(load->source->self, &piece, line + bytes - packed_bytes, window->pitch, &lost));
    for (int64_t channel = 0; channel < piece.channels.count; channel++)
        if (lost)
            memset(line + channel * window->pitch, 0, (size_t)bytes);
        else if (packed_bytes < bytes)
            widen_two_bit_codes(line + channel * window->pitch, packed_bytes);
    return ASZ_OK;
}

asz_status asz_spec_window_load(const asz_spec_window *window, const asz_spec_chunk *chunk,
                                const asz_spec_source *source, asz_range samples) {
    const asz_spec_plan *plan = window->plan;
    loading load = {window, source,
                    asz_spec_cut_pieces(source, &plan->input, chunk->group, samples, PIECE_BYTES)};
    return asz_parallel_for(window->pool, load.pieces.count, asz_pool_threads(window->pool), load_piece,
                            &load);
}
