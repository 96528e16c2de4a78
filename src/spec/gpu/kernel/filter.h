/* The polyphase filter, at one index of TOGETHER neighbouring frames. They share the coefficients and all but
 * one of their samples each, so that a load and its unpacking serve several sums. */
#ifndef ASZ_SPEC_GPU_KERNEL_FILTER_H
#define ASZ_SPEC_GPU_KERNEL_FILTER_H

#include "dialect/bytes.h"
#include "spec/gpu/kernel/samples.h"

#define TAPS_AT_ONCE 8
#define SAMPLES_AT_ONCE (TAPS_AT_ONCE + TOGETHER - 1)

/* Some of the taps, from a multiple of TAPS_AT_ONCE on. */
typedef struct {
    int first, count;
    int frames; /* that exist, of those that are filtered together */
    uint32_t pairs[TAPS_AT_ONCE / 2];
} taps;

/* Samples that only absent frames need may lie beyond the window. */
ASZ_INLINE bool is_needed(const taps *some, int sample) {
    return sample < some->count ||
           (sample < some->count + TOGETHER - 1 && sample - some->count + 1 < some->frames);
}

#if BITS == 8
/* Bytes need no unpacking: one instruction adds two taps, exactly. */
typedef struct {
    int re, im;
} filter_sum;

ASZ_INLINE void add_products(const asz_spectra_args *args, column at, const taps *some, filter_sum *sums) {
    uint32_t words[SAMPLES_AT_ONCE + 1] = {0};
    int place = 0;
    ASZ_UNROLL
    for (int sample = 0; sample < SAMPLES_AT_ONCE; sample++)
        if (is_needed(some, sample))
            words[sample] = word_of(args, at, some->first + sample, &place);
    ASZ_UNROLL
    for (int frame = 0; frame < TOGETHER; frame++) {
        ASZ_UNROLL
        for (int tap = 0; tap < TAPS_AT_ONCE; tap += 2) {
            if (tap >= some->count)
                break;
            const uint32_t bytes = asz_zip_bytes(words[frame + tap], words[frame + tap + 1], place);
            sums[frame].re = asz_add_byte_products(sums[frame].re, some->pairs[tap / 2], bytes, 0);
            sums[frame].im = asz_add_byte_products(sums[frame].im, some->pairs[tap / 2], bytes, 1);
        }
    }
}
#else
typedef asz_complex filter_sum;

ASZ_INLINE void add_products(const asz_spectra_args *args, column at, const taps *some, filter_sum *sums) {
    ASZ_UNROLL
    for (int sample = 0; sample < SAMPLES_AT_ONCE; sample++) {
        const asz_complex value =
            is_needed(some, sample) ? sample_of(args, at, some->first + sample) : asz_make(0, 0);
        ASZ_UNROLL
        for (int frame = 0; frame < TOGETHER; frame++) {
            const int tap = sample - frame;
            if (tap >= 0 && tap < some->count)
                sums[frame] = asz_scale_add(asz_signed_field(some->pairs[tap / 2], 16 * (tap % 2), 16), value,
                                            sums[frame]);
        }
    }
}
#endif

ASZ_INLINE void add_taps(const asz_spectra_args *args, column at, taps some, filter_sum *sums) {
    asz_word_span filter = args->filter;
    ASZ_ADVANCE(filter, const uint32_t, ASZ_FILTER_WORDS(TAPS) * (int64_t)at.index + some.first / 2,
                TAPS > 4 ? 16 : 4 * ASZ_FILTER_WORDS(TAPS));
    ASZ_UNROLL
    for (int pair = 0; pair < TAPS_AT_ONCE / 2; pair++)
        if (2 * pair < some.count)
            some.pairs[pair] = ASZ_AT(filter, pair);
    add_products(args, at, &some, sums);
}

ASZ_INLINE void filter_column(const asz_spectra_args *args, column at, int frames, asz_complex *values) {
    filter_sum sums[TOGETHER] = {0};
    taps some = {0, TAPS_AT_ONCE, frames, {0}};
    ASZ_NO_UNROLL
    for (; some.first + TAPS_AT_ONCE <= TAPS; some.first += TAPS_AT_ONCE)
        add_taps(args, at, some, sums);
    some.count = TAPS % TAPS_AT_ONCE;
    if (some.count > 0)
        add_taps(args, at, some, sums);
    ASZ_UNROLL
    for (int frame = 0; frame < TOGETHER; frame++)
        values[frame] = asz_scale(FLOATING ? ASZ_SPEC_FLOAT_GAIN : 1,
                                  asz_make((float)sums[frame].re, (float)sums[frame].im));
}

#endif
