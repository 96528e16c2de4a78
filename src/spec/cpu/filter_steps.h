/* The load steps of a polyphase filterbank. They filter in memory's order, where a vector's samples and
 * coefficients are both neighbours. Part of steps.c. */
#ifndef ASZ_SPEC_CPU_FILTER_STEPS_H
#define ASZ_SPEC_CPU_FILTER_STEPS_H

#include "dialect/pairs.h"
#include "spec/cpu/samples.h"
#include "spec/cpu/steps.h"

enum { FILTERED_TOGETHER = 128, NEWEST_TAP_AHEAD = 1024 };

typedef struct {
    asz_real reals[MOST_PARTS];
    asz_ints integers[MOST_PARTS]; /* for 4 and 8 bits, where no sum of taps overflows */
} tap_sums;

ASZ_INLINE void add_two_taps(tap_sums *sums, const uint8_t *first, const uint8_t *second, asz_bits pair,
                             sample_format format) {
    const int bits = format.bits;
    ASZ_UNROLL
    for (int part = 0; part < 2 * format.polarisations; part++) {
        const asz_bits a = load_word(first, word_of(part, format), format),
                       b = load_word(second, word_of(part, format), format);
        if (format.floating || bits == 2) {
            sums->reals[part] = asz_fma(
                unpack_part(a, part, format), asz_signed_field(pair, 0, 16),
                asz_fma(unpack_part(b, part, format), asz_signed_field(pair, 16, 16), sums->reals[part]));
            continue;
        }
        const int low = bits * (bits == 4 ? part ^ 1 : part) % 32;
        const asz_ints products = asz_pair_products(asz_pair_fields(a, b, low, bits), (asz_pairs)pair);
        if (bits == 16)
            sums->reals[part] += __builtin_convertvector(products, asz_real);
        else
            sums->integers[part] += products;
    }
}

ASZ_INLINE asz_real total_of(const tap_sums *sums, int part, sample_format format) {
    if (format.floating)
        return sums->reals[part] * asz_splat(ASZ_SPEC_FLOAT_GAIN);
    return format.bits == 4 || format.bits == 8 ? __builtin_convertvector(sums->integers[part], asz_real)
                                                : sums->reals[part];
}

/* An odd last tap is paired with itself and a coefficient of zero, since the next frame may not be there. */
ASZ_INLINE void filter_run(const asz_spec_taps *filter, const uint8_t *from, int64_t index,
                           const asz_cpu_tile *to, sample_format format) {
    const asz_spec_taps taps = *filter;
    const int64_t frame_bytes = taps.length * bytes_in(format), pitch = to->pitch, spacing = to->spacing;
    const int64_t advance = taps.length > ASZ_LANES ? ASZ_LANES : ASZ_LANES % (int)taps.length;
    asz_complex *point = to->points;
    for (int64_t left = to->count; left > 0;
         left--, point += spacing, from += (int64_t)ASZ_LANES * bytes_in(format)) {
        tap_sums sums = {0};
        const uint8_t *samples = from;
        const uint32_t *pair = taps.pairs + index;
        for (int pairs = taps.count / 2; pairs > 0;
             pairs--, samples += 2 * frame_bytes, pair += taps.pair_pitch)
            add_two_taps(&sums, samples, samples + frame_bytes, asz_load_words(pair, sizeof *pair), format);
        if (taps.count % 2 != 0)
            add_two_taps(&sums, samples, samples, asz_load_words(pair, sizeof *pair), format);
        asz_prefetch(from, (taps.count - 1) * frame_bytes + NEWEST_TAP_AHEAD);
        ASZ_UNROLL
        for (int part = 0; part < 2 * format.polarisations; part++)
            *part_at(point, pitch, part) = total_of(&sums, part, format);
        index += index + advance < taps.length ? advance : advance - taps.length;
    }
}

ASZ_INLINE void transpose_part(asz_complex *block, int64_t pitch, int part) {
    asz_real values[ASZ_LANES];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        values[i] = *part_at(block + i, pitch, part);
    asz_transpose(values);
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        *part_at(block + i, pitch, part) = values[i];
}

/* Each lane's frames become one row of square blocks, which are transposed while they are in the first cache.
 */
static void filter_batched(const void *self, const asz_cpu_tile *tile) {
    const asz_spec_work *work = self;
    const asz_spec_taps *taps = work->taps;
    const int64_t pitch = tile->pitch;
    for (int64_t first = 0; first < tile->count; first += FILTERED_TOGETHER) {
        asz_complex *points = (asz_complex *)tile->points + first;
        const int64_t blocks = asz_ceil_div(asz_min(FILTERED_TOGETHER, tile->count - first), ASZ_LANES);
        for (int lane = 0; lane < ASZ_LANES; lane++)
            taps->run(taps, work->from[lane] + first * taps->sample_bytes, first % taps->length,
                      &(asz_cpu_tile){points + lane, pitch, blocks, .spacing = ASZ_LANES});
        for (int part = 0; part < 2 * taps->polarisations; part++)
            for (int64_t block = 0; block < blocks; block++)
                transpose_part(points + block * ASZ_LANES, pitch, part);
    }
}

static void filter_row(const void *self, const asz_cpu_tile *tile) {
    const asz_spec_work *work = self;
    const asz_spec_taps *taps = work->taps;
    const int64_t left = taps->length - tile->first;
    asz_cpu_tile within = *tile;
    within.count = asz_min(tile->count, asz_ceil_div(left, ASZ_LANES));
    taps->run(taps, work->from[0] + tile->first * taps->sample_bytes, tile->first, &within);
    for (int64_t j = left / ASZ_LANES; j < tile->count; j++)
        clear_lanes((asz_complex *)tile->points + j * tile->spacing, tile->pitch, taps->polarisations,
                    left - j * ASZ_LANES);
}

#endif
