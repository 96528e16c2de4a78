/* Real lines of odd length. Part of kernels.c.
 *
 * Half of a real butterfly's bins are conjugates of the others, so only half of the blocks after it are
 * transformed, and the first of those is real again. From complex to real is Hartley's transform of the bins'
 * re + im, which is re - im of that same transform of real numbers. */
#ifndef ASZ_FFT_CPU_REALS_H
#define ASZ_FFT_CPU_REALS_H

#include "dialect/partial.h"
#include "fft/cpu/passes.h"

/* The compiler drops the work for the unused bins. */
#define DEFINE_REAL_PASS(n)                                                                                  \
    static void real_pass_##n(const asz_lane_pass *pass, asz_complex *points) {                              \
        const int64_t stride = pass->stride;                                                                 \
        const asz_scalar *twiddles = pass->twiddles;                                                         \
        for (int64_t j = 0; j < stride; j++, points++) {                                                     \
            asz_complex values[n];                                                                           \
            ASZ_UNROLL                                                                                       \
            for (int k = 0; k < (n); k++)                                                                    \
                values[k] = asz_make(points[k * stride].re, asz_splat(0));                                   \
            asz_dft_##n(values);                                                                             \
            points->re = values[0].re;                                                                       \
            ASZ_UNROLL                                                                                       \
            for (int k = 1; k <= (n) / 2; k++)                                                               \
                put(&points[k * stride], times_pair(values[k], twiddles, j *((n)-1) + k - 1));               \
        }                                                                                                    \
    }
ASZ_REAL_RADICES(DEFINE_REAL_PASS)

static void transform_reals(const asz_lane_plan *plan, void *tile, bool hartley, void *work) {
#define LIST_REAL_PASS(n) [n] = real_pass_##n,
    static void (*const kernels[])(const asz_lane_pass *, asz_complex *) = {ASZ_REAL_RADICES(LIST_REAL_PASS)};
    asz_complex *points = tile;
    const asz_lane_pass *pass = plan->passes;
    for (; pass < plan->passes + plan->real_passes; pass++) {
        kernels[pass->radix](pass, points);
        run_passes(pass + 1, points + pass->stride, pass->radix / 2, work);
    }
    for (int64_t j = 0; j < pass->radix * pass->stride; j++)
        points[j].im = asz_splat(0);
    if (plan->pass_count > 0)
        run_passes(pass, points, 1, work);
    points->im = asz_splat(0);

    const asz_twin *twins = plan->twins, *end = twins + (hartley ? plan->length / 2 : plan->low_twins);
    for (; twins < end; twins++) {
        const asz_complex z = asz_make(points[twins->made].re, points[twins->made].im);
        if (hartley) {
            points[twins->made].re = z.re - z.im;
            points[twins->left_out].re = z.re + z.im;
        } else {
            put(&points[twins->left_out], asz_conj(z));
        }
    }
}

static void spread_bins(void *tile, int64_t length) {
    asz_complex *points = tile;
    for (int64_t k = 1; 2 * k < length; k++) {
        points[length - k].re = points[k].re - points[k].im;
        points[k].re += points[k].im;
    }
}

ASZ_INLINE void fold_vector(const asz_scalar *from, asz_scalar *to, asz_fold fold, bool backwards) {
    asz_complex z = asz_load_mixed_pairs(from, ASZ_LANES, backwards);
    if (backwards)
        z = asz_conj(z);
    if (fold == ASZ_FOLD_BINS)
        asz_store_mixed_pairs(to, z, false);
    else
        asz_store(to, asz_unmix(fold == ASZ_FOLD_SUMS ? z.re + z.im : z.re - z.im));
}

/* The last vector overlaps the one before. */
ASZ_INLINE void fold_run(const asz_scalar *from, asz_scalar *to, int64_t count, asz_fold fold,
                         bool backwards) {
    const int64_t width = fold == ASZ_FOLD_BINS ? 2 : 1;
    for (int64_t next = 0; next < count && count >= ASZ_LANES; next += ASZ_LANES) {
        const int64_t i = asz_min(next, count - ASZ_LANES);
        fold_vector(from + 2 * (backwards ? count - ASZ_LANES - i : i), to + width * i, fold, backwards);
    }
    for (int64_t i = 0; i < count && count < ASZ_LANES; i++) {
        const asz_scalar *bin = from + 2 * (backwards ? count - 1 - i : i), im = backwards ? -bin[1] : bin[1];
        to[width * i] = fold == ASZ_FOLD_BINS ? bin[0] : fold == ASZ_FOLD_SUMS ? bin[0] + im : bin[0] - im;
        if (fold == ASZ_FOLD_BINS)
            to[2 * i + 1] = im;
    }
}

ASZ_INLINE void fold_one_way(const void *bins, void *to, int64_t count, asz_fold fold, bool backwards) {
    if (fold == ASZ_FOLD_BINS)
        fold_run(bins, to, count, ASZ_FOLD_BINS, backwards);
    else if (fold == ASZ_FOLD_SUMS)
        fold_run(bins, to, count, ASZ_FOLD_SUMS, backwards);
    else
        fold_run(bins, to, count, ASZ_FOLD_DIFFERENCES, backwards);
}

static void fold_bins(const void *bins, void *to, int64_t count, asz_fold fold, bool backwards) {
    if (backwards)
        fold_one_way(bins, to, count, fold, true);
    else
        fold_one_way(bins, to, count, fold, false);
}

#endif
