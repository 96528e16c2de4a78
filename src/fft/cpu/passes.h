/* The passes of a lane plan. Part of kernels.c. */
#ifndef ASZ_FFT_CPU_PASSES_H
#define ASZ_FFT_CPU_PASSES_H

#include "base/sizes.h"
#include "fft/cpu/kernels.h"
#include "fft/math/butterflies.h"

ASZ_INLINE asz_complex splat_pair(const asz_scalar *pairs, int64_t index) {
    return asz_make(asz_splat(pairs[2 * index]), asz_splat(pairs[2 * index + 1]));
}

ASZ_INLINE asz_complex times_pair(asz_complex z, const asz_scalar *pairs, int64_t index) {
    return asz_mul(z, splat_pair(pairs, index));
}

typedef void (*pass_kernel)(const asz_lane_pass *pass, asz_complex *points, int64_t blocks);

#define DEFINE_PASS(name, n, twiddled)                                                                       \
    static void name(const asz_lane_pass *pass, asz_complex *points, int64_t blocks) {                       \
        const int64_t stride = (twiddled) ? pass->stride : 1;                                                \
        for (; blocks > 0; blocks--, points += ((n)-1) * stride) {                                           \
            const asz_scalar *twiddles = pass->twiddles;                                                     \
            for (int64_t j = 0; j < stride; j++, points++) {                                                 \
                asz_complex values[n];                                                                       \
                ASZ_UNROLL                                                                                   \
                for (int k = 0; k < (n); k++)                                                                \
                    values[k] = asz_make(points[k * stride].re, points[k * stride].im);                      \
                asz_dft_##n(values);                                                                         \
                ASZ_UNROLL                                                                                   \
                for (int k = 0; k < (n); k++)                                                                \
                    put(&points[k * stride], (twiddled) && k > 0                                             \
                                                 ? times_pair(values[k], twiddles, j * ((n)-1) + k - 1)      \
                                                 : values[k]);                                               \
            }                                                                                                \
        }                                                                                                    \
    }

/* Compilers copy a whole structure in narrow pieces. */
ASZ_INLINE void put(asz_complex *to, asz_complex z) {
    to->re = z.re;
    to->im = z.im;
}

#define DEFINE_LAST_PASS(n, operations) DEFINE_PASS(last_pass_##n, n, false)
#define DEFINE_FUSED_PASS(n, operations) DEFINE_PASS(fused_pass_##n, n, true)
ASZ_FUSED_RADICES(DEFINE_FUSED_PASS)
ASZ_FUSED_RADICES(DEFINE_LAST_PASS)
ASZ_OTHER_RADICES(DEFINE_LAST_PASS)

#define LIST_LAST_PASS(n, operations) [n] = last_pass_##n,
#define LIST_FUSED_PASS(n, operations) [n] = fused_pass_##n,
static const pass_kernel fused_passes[ASZ_LARGEST_BUTTERFLY + 1] = {ASZ_FUSED_RADICES(LIST_FUSED_PASS)};
static const pass_kernel last_passes[ASZ_LARGEST_BUTTERFLY + 1] = {ASZ_FUSED_RADICES(LIST_LAST_PASS)
                                                                       ASZ_OTHER_RADICES(LIST_LAST_PASS)};

static void transform(const asz_lane_plan *plan, void *points, int64_t count, void *work);

/* The inverse transform of the convolution is a forward one, read backwards through `scatter`. */
// NOLINTNEXTLINE(misc-no-recursion): each level at least halves the largest prime
static void rader_butterfly(const asz_lane_pass *pass, asz_complex *points, asz_complex *work) {
    const asz_rader rader = pass->rader;
    const int64_t prime = pass->radix, stride = pass->stride, length = rader.convolution->length;
    const int32_t *place = rader.convolution->place;
    asz_complex *spectrum = work, *product = rader.in_place ? points + 1 : work + length;
    for (int64_t q = 0; q < prime - 1; q++)
        put(&spectrum[q], points[rader.gather[q] * stride]);
    for (int64_t q = prime - 1; q < length; q++)
        put(&spectrum[q], asz_make(asz_splat(0), asz_splat(0)));
    transform(rader.convolution, spectrum, 1, work + length);

    for (int64_t k = 0; k < length; k++)
        put(&product[k], times_pair(spectrum[place[k]], rader.filter, k));
    put(&product[0], asz_add(product[0], points[0]));
    put(&points[0], asz_add(points[0], spectrum[0]));
    transform(rader.convolution, product, 1, rader.in_place ? work : product + length);
    for (int64_t k = 1; k < prime && !rader.in_place; k++)
        put(&points[k * stride], product[rader.scatter[k]]);
}

/* Bin b gets the sum over j of parts[j] x one part of root j + b. */
ASZ_INLINE void sum_products(const asz_complex *parts, int64_t count, const asz_scalar *roots,
                             asz_complex *bins) {
    ASZ_UNROLL
    for (int64_t b = 0; b < ASZ_PRODUCT_BINS; b++)
        bins[b] = asz_scale(asz_splat(roots[2 * b]), asz_make(parts->re, parts->im));
    for (int64_t j = 1; j < count; j++) {
        /* Loading the roots again is cheaper than the registers in which a compiler would keep them. */
        roots = asz_hidden(roots + 2);
        ASZ_UNROLL
        for (int64_t b = 0; b < ASZ_PRODUCT_BINS; b++)
            bins[b] = asz_scale_add(asz_splat(roots[2 * b]), asz_make(parts[j].re, parts[j].im), bins[b]);
    }
}

/* Opposite points share their cosines, and so do opposite bins. */
static void product_butterfly(const asz_lane_pass *pass, asz_complex *points, asz_complex *work) {
    const int64_t prime = pass->radix, stride = pass->stride, half = prime / 2;
    const int32_t *powers = pass->product.powers;
    const asz_scalar *roots = pass->product.roots;
    const asz_complex first = asz_make(points->re, points->im);
    asz_complex total = first, *sums = work, *differences = work + half;
    for (int64_t j = 0; j < half; j++) {
        const asz_complex *a = &points[powers[j] * stride], *b = &points[(prime - powers[j]) * stride];
        put(&sums[j], asz_add(*a, *b));
        put(&differences[j], asz_make(b->im - a->im, a->re - b->re));
        total = asz_add(total, sums[j]);
    }
    put(points, total);
    for (int64_t k = 0; k < half; k += ASZ_PRODUCT_BINS) {
        asz_complex even[ASZ_PRODUCT_BINS], odd[ASZ_PRODUCT_BINS];
        sum_products(sums, half, roots + 2 * k, even);
        sum_products(differences, half, roots + 2 * k + 1, odd);
        ASZ_UNROLL
        for (int b = 0; b < ASZ_PRODUCT_BINS; b++) {
            const asz_complex middle = asz_add(even[b], first);
            put(&points[powers[k + b] * stride], asz_add(middle, odd[b]));
            put(&points[(prime - powers[k + b]) * stride], asz_sub(middle, odd[b]));
        }
    }
}

/* For a prime with no butterfly. */
// NOLINTNEXTLINE(misc-no-recursion)
static void prime_pass(const asz_lane_pass *pass, asz_complex *points, int64_t blocks, asz_complex *work) {
    const int64_t radix = pass->radix, stride = pass->stride;
    for (; blocks > 0; blocks--, points += (radix - 1) * stride)
        for (int64_t j = 0; j < stride; j++, points++) {
            if (pass->rader.convolution != NULL)
                rader_butterfly(pass, points, work);
            else
                product_butterfly(pass, points, work);
            for (int64_t k = 1; k < radix && j > 0; k++)
                put(&points[k * stride],
                    times_pair(points[k * stride], pass->twiddles, j * (radix - 1) + k - 1));
        }
}

// NOLINTNEXTLINE(misc-no-recursion)
static inline void run_pass(const asz_lane_pass *pass, asz_complex *points, int64_t blocks,
                            asz_complex *work) {
    const pass_kernel *kernels = pass->stride == 1 ? last_passes : fused_passes;
    if (pass->radix <= ASZ_LARGEST_BUTTERFLY && kernels[pass->radix] != NULL)
        kernels[pass->radix](pass, points, blocks);
    else
        prime_pass(pass, points, blocks, work);
}

/* Depth first, so that each block stays in the smallest cache that holds it. `last` does the last pass. */
#define DEFINE_RUN_PASSES(name, helper_type, work_of, last)                                                  \
    static void name(const asz_lane_pass *pass, asz_complex *points, int64_t blocks, helper_type helper) {   \
        for (;; blocks *= pass->radix, pass++) {                                                             \
            for (; blocks > pass->cached_blocks; blocks -= pass->cached_blocks) {                            \
                name(pass, points, pass->cached_blocks, helper);                                             \
                points += pass->cached_blocks * pass->radix * pass->stride;                                  \
            }                                                                                                \
            if (pass->stride == 1)                                                                           \
                break;                                                                                       \
            run_pass(pass, points, blocks, work_of);                                                         \
        }                                                                                                    \
        last(pass, points, blocks, helper);                                                                  \
    }

// NOLINTNEXTLINE(misc-no-recursion)
DEFINE_RUN_PASSES(run_passes, asz_complex *, helper, run_pass)

// NOLINTNEXTLINE(misc-no-recursion)
static void transform(const asz_lane_plan *plan, void *points, int64_t count, void *work) {
    if (plan->pass_count > 0)
        run_passes(plan->passes, points, count, work);
}

#define NO_PASS(pass, points, blocks, work)
// NOLINTNEXTLINE(misc-no-recursion)
DEFINE_RUN_PASSES(run_twiddled_passes, asz_complex *, helper, NO_PASS)

static void transform_but_last_pass(const asz_lane_plan *plan, void *points, int64_t count, void *work) {
    run_twiddled_passes(plan->passes, points, count, work);
}

#endif
