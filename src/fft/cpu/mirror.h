/* Between a real line's spectrum and that of its neighbours taken as pairs. Part of kernels.c. */
#ifndef ASZ_FFT_CPU_MIRROR_H
#define ASZ_FFT_CPU_MIRROR_H

#include "dialect/partial.h"
#include "fft/cpu/passes.h"

/* Bins k and half - k. Both directions have this form, and only their twiddles differ. */
ASZ_INLINE void mirror_pair(asz_complex *low, asz_complex *high, asz_complex twiddle) {
    const asz_complex even = asz_make(low->re + high->re, low->im - high->im);
    const asz_complex odd = asz_mul(asz_make(low->re - high->re, low->im + high->im), twiddle);
    put(low, asz_add(even, odd));
    put(high, asz_make(even.re - odd.re, odd.im - even.im));
}

ASZ_INLINE void mirror_ends(asz_complex *first, asz_complex *last, bool to_real) {
    const asz_real a = first->re, b = to_real ? last->re : first->im;
    if (to_real) {
        put(first, asz_make(a + b, a - b));
    } else {
        put(first, asz_make(2 * (a + b), asz_splat(0)));
        put(last, asz_make(2 * (a - b), asz_splat(0)));
    }
}

static void mirror_tiles(const asz_mirror *mirror, const asz_tiles *tiles, int64_t count) {
    const asz_scalar *twiddles = mirror->fine;
    const int32_t *place = tiles->place;
    const int64_t half = mirror->half;
    for (asz_complex *tile = tiles->points; count > 0; count--, tile += tiles->pitch) {
        mirror_ends(&tile[0], &tile[half], mirror->to_real);
        for (int64_t k = 1; 2 * k <= half; k++)
            mirror_pair(&tile[place[k]], &tile[place[half - k]], splat_pair(twiddles, k - 1));
    }
}

ASZ_INLINE void mirror_line_ends(const asz_mirror *mirror, const asz_scalar *from, asz_scalar *to) {
    asz_complex first = splat_pair(from, 0), last = splat_pair(from, mirror->to_real ? mirror->half : 0);
    mirror_ends(&first, &last, mirror->to_real);
    to[0] = first.re[0];
    to[1] = first.im[0];
    if (!mirror->to_real) {
        to[2 * mirror->half] = last.re[0];
        to[2 * mirror->half + 1] = last.im[0];
    }
}

static void mirror_line(const asz_mirror *mirror, int64_t run, const void *source, void *target) {
    const asz_scalar *from = source;
    asz_scalar *to = target;
    const asz_complex *fine = mirror->fine, coarse = splat_pair(mirror->coarse, run);
    const int64_t half = mirror->half, end = asz_min(half / 2, (run + 1) * ASZ_MIRROR_RUN) + 1;
    if (run == 0)
        mirror_line_ends(mirror, from, to);
    for (int64_t k = 1 + run * ASZ_MIRROR_RUN; k < end; k += ASZ_LANES, fine++) {
        const asz_complex twiddle = run == 0 ? asz_make(fine->re, fine->im) : asz_mul(*fine, coarse);
        const int64_t opposite = half - k - (ASZ_LANES - 1);
        if (opposite >= k) {
            asz_complex low = asz_load_mixed_pairs(from + 2 * k, ASZ_LANES, false);
            asz_complex high = asz_load_mixed_pairs(from + 2 * opposite, ASZ_LANES, true);
            mirror_pair(&low, &high, twiddle);
            asz_store_mixed_pairs(to + 2 * k, low, false);
            asz_store_mixed_pairs(to + 2 * opposite, high, true);
            continue;
        }
        /* The two ends meet within one vector. */
        asz_scalar twiddles[2 * ASZ_LANES];
        asz_store_mixed_pairs(twiddles, twiddle, false);
        for (int64_t j = k; j < end; j++) {
            asz_complex low = splat_pair(from, j), high = splat_pair(from, half - j);
            mirror_pair(&low, &high, splat_pair(twiddles, j - k));
            to[2 * j] = low.re[0];
            to[2 * j + 1] = low.im[0];
            to[2 * (half - j)] = high.re[0];
            to[2 * (half - j) + 1] = high.im[0];
        }
    }
}

#endif
