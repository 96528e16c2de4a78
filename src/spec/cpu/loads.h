/* The load steps, for each kind of sample in a window. Part of steps.c. */
#ifndef ASZ_SPEC_CPU_LOADS_H
#define ASZ_SPEC_CPU_LOADS_H

#include "spec/cpu/samples.h"
#include "spec/cpu/steps.h"

enum { PREFETCH_BYTES = 512, PREFETCH_ROWS = 16, CACHED_FRAME_BYTES = 128 << 10 };

/* Transposing the samples while they are packed takes a quarter of the shuffles, or fewer. */
ASZ_INLINE void load_batched(const asz_spec_work *work, const asz_cpu_tile *tile, sample_format format) {
    const int64_t count = tile->count, pitch = tile->pitch;
    asz_complex *points = tile->points;
    for (int64_t first = 0; first < count; first += ASZ_LANES) {
        ASZ_UNROLL
        for (int word = 0; word < words_in(format); word++) {
            asz_real packed[ASZ_LANES];
            ASZ_UNROLL
            for (int lane = 0; lane < ASZ_LANES; lane++) {
                const uint8_t *from = work->from[lane] + first * bytes_in(format);
                packed[lane] = (asz_real)load_word(from, word, format);
                asz_prefetch(from, PREFETCH_BYTES + ASZ_CACHE_LINE_BYTES * word);
            }
            asz_transpose(packed);
            ASZ_UNROLL
            for (int j = 0; j < ASZ_LANES; j++)
                unpack_word((asz_bits)packed[j], word, format, &points[first + j], pitch);
        }
    }
}

ASZ_INLINE void load_columns(const asz_spec_work *work, const asz_cpu_tile *tile, sample_format format) {
    const int sample_bytes = bytes_in(format);
    const int64_t count = tile->count, pitch = tile->pitch, step = tile->step, length = work->length;
    const int64_t share = length + tile->first * count;
    const uint8_t *frame = work->from[0];
    const bool cached = length * sample_bytes <= CACHED_FRAME_BYTES;
    asz_complex *points = tile->points;
    for (int64_t row = 0, sample = tile->first; row < count; row++, sample += step) {
        const uint8_t *from = frame + (sample < length ? sample : 0) * sample_bytes;
        /* Hardware does not foresee columns. Each tile asks for its share of the next frame, in memory's own
         * order; or, if that is large, for its own later rows and for the next tiles. */
        if (cached) {
            asz_prefetch(frame, (share + row * ASZ_LANES) * sample_bytes);
        } else {
            asz_prefetch(from, PREFETCH_ROWS * step * sample_bytes);
            asz_prefetch_for_later(from, (int64_t)ASZ_CACHE_LINE_BYTES * (1 + sample_bytes / 8));
        }
        ASZ_UNROLL
        for (int word = 0; word < words_in(format); word++)
            unpack_word(load_word(from, word, format), word, format, &points[row], pitch);
        if (format.floating && sample + ASZ_LANES > length)
            clear_lanes(&points[row], pitch, format.polarisations, length - sample);
    }
}

#endif
