/* The load steps, for each kind of sample in a window. Part of steps.c. */
#ifndef ASZ_SPEC_CPU_LOADS_H
#define ASZ_SPEC_CPU_LOADS_H

#include "dialect/shuffle.h"
#include "spec/cpu/steps.h"
#include "spec/cpu/window.h"
#include "spec/math/unpack.h"

enum { PREFETCH_BYTES = 512, PREFETCH_ROWS = 16, CACHED_FRAME_BYTES = 128 << 10 };

/* Neighbouring samples, one in each lane. Only 16 bits with two polarisations need a second word. */
ASZ_INLINE asz_real load_words(const uint8_t *from, int word, int sample_bytes) {
    if (sample_bytes <= 4)
        return (asz_real)asz_load_words(from, sample_bytes);
    asz_real words[2] = {asz_load(from), asz_load(from + sizeof(asz_real))};
    asz_unzip(&words[0], &words[1]);
    return words[word];
}

ASZ_INLINE asz_complex unpack_value(asz_bits word, int place, int bits) {
    if (bits > 2)
        return asz_unpack(word, place, bits);
    return asz_scale(asz_signed_field(word, 8 * place, 2), asz_unpack(word, 2 * place, 2));
}

/* Each of the word's polarisations goes to its own stream. */
ASZ_INLINE void unpack_word(asz_real packed, int word, int bits, int polarisations, asz_complex *to,
                            int64_t pitch) {
    const int places = bits == 16 ? 1 : polarisations;
    ASZ_UNROLL
    for (int place = 0; place < places; place++) {
        const asz_complex z = unpack_value((asz_bits)packed, place, bits);
        to[(word + place) * pitch].re = z.re;
        to[(word + place) * pitch].im = z.im;
    }
}

/* Transposing the samples while they are packed takes a quarter of the shuffles, or fewer. */
ASZ_INLINE void load_batched(const asz_spec_work *work, const asz_cpu_tile *tile, int bits,
                             int polarisations) {
    const int sample_bytes = asz_spec_value_bytes(bits) * polarisations;
    const int64_t count = tile->count, pitch = tile->pitch;
    asz_complex *points = tile->points;
    for (int64_t first = 0; first < count; first += ASZ_LANES) {
        ASZ_UNROLL
        for (int word = 0; word < (sample_bytes + 3) / 4; word++) {
            asz_real packed[ASZ_LANES];
            ASZ_UNROLL
            for (int lane = 0; lane < ASZ_LANES; lane++) {
                const uint8_t *from = work->from[lane] + first * sample_bytes;
                packed[lane] = load_words(from, word, sample_bytes);
                asz_prefetch(from, PREFETCH_BYTES + ASZ_CACHE_LINE_BYTES * word);
            }
            asz_transpose(packed);
            ASZ_UNROLL
            for (int j = 0; j < ASZ_LANES; j++)
                unpack_word(packed[j], word, bits, polarisations, &points[first + j], pitch);
        }
    }
}

ASZ_INLINE void load_columns(const asz_spec_work *work, const asz_cpu_tile *tile, int bits,
                             int polarisations) {
    const int sample_bytes = asz_spec_value_bytes(bits) * polarisations;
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
        for (int word = 0; word < (sample_bytes + 3) / 4; word++)
            unpack_word(load_words(from, word, sample_bytes), word, bits, polarisations, &points[row], pitch);
    }
}

#define EACH_SAMPLE(X) X(2) X(4) X(8) X(16)
#define DEFINE_LOAD(kind, bits, polarisations)                                                               \
    static void kind##_##bits##_##polarisations(const void *self, const asz_cpu_tile *tile) {                \
        kind(self, tile, bits, polarisations);                                                               \
    }
#define DEFINE_LOADS(bits)                                                                                   \
    DEFINE_LOAD(load_batched, bits, 1)                                                                       \
    DEFINE_LOAD(load_batched, bits, 2)                                                                       \
    DEFINE_LOAD(load_columns, bits, 1)                                                                       \
    DEFINE_LOAD(load_columns, bits, 2)
#define LIST_LOADS(bits)                                                                                     \
    {{load_batched_##bits##_1, load_columns_##bits##_1}, {load_batched_##bits##_2, load_columns_##bits##_2}},
EACH_SAMPLE(DEFINE_LOADS)

#endif
