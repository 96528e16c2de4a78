/* A whole transform between packed arrays, whose first and last passes work on the arrays themselves. Part of
 * kernels.c. */
#ifndef ASZ_FFT_CPU_PACKED_H
#define ASZ_FFT_CPU_PACKED_H

#include "fft/cpu/moves.h"

ASZ_INLINE int mixed(int lane) {
    return asz_mixed_lane(lane, ASZ_LANES, sizeof(asz_scalar));
}

/* Columns come mixed among the lanes, and rows leave so. */
ASZ_INLINE void twiddle_and_transpose(const asz_complex *values, const asz_complex *twiddles, bool from_zero,
                                      asz_complex *to) {
    asz_real re[ASZ_LANES], im[ASZ_LANES];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++) {
        const int k = mixed(i);
        const asz_complex z = i == 0 && from_zero ? values[k] : asz_mul(values[k], twiddles[k]);
        re[i] = z.re;
        im[i] = z.im;
    }
    asz_transpose(re);
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        to[mixed(i)].re = re[i];
    asz_transpose(im);
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        to[mixed(i)].im = im[i];
}

/* One tile of columns: a single butterfly, its twiddles, and a square block for each strip. The inverse
 * butterfly is the forward one on the rows in reverse order. */
#define DEFINE_HEAD(rows)                                                                                    \
    ASZ_INLINE void head_tile_##rows(const char *first, const char *others, int64_t row_bytes, int count,    \
                                     const asz_complex *twiddles, asz_complex *to, int64_t pitch) {          \
        asz_complex values[rows];                                                                            \
        ASZ_UNROLL                                                                                           \
        for (int k = 0; k < (rows); k++)                                                                     \
            values[k] = asz_load_mixed_pairs(k == 0 ? first : others + k * row_bytes, count, false);         \
        asz_dft_##rows(values);                                                                              \
        ASZ_UNROLL                                                                                           \
        for (int k = 0; k < (rows); k += ASZ_LANES, to += pitch)                                             \
            twiddle_and_transpose(values + k, twiddles + k, k == 0, to);                                     \
    }                                                                                                        \
                                                                                                             \
    static void head_##rows(const asz_packed_plan *plan, const asz_packed_line *line, asz_complex *to) {     \
        const int64_t forward = plan->along->length * element_bytes(ASZ_COMPLEX_ELEMENTS),                   \
                      pitch = plan->pitch;                                                                   \
        const int64_t row_bytes = plan->inverse ? -forward : forward;                                        \
        const int64_t others = plan->inverse ? (rows)*forward : 0;                                           \
        const char *from = line->from, *wanted = line->wanted[0];                                            \
        const asz_complex *twiddles = plan->twiddles;                                                        \
        int64_t left = plan->along->length;                                                                  \
        for (; left >= ASZ_LANES;                                                                            \
             left -= ASZ_LANES, from += sizeof *to, twiddles += (rows), to += ASZ_LANES) {                   \
            prefetch_run(wanted, (rows) * (from - line->from), (rows) * (int64_t)sizeof *to);                \
            head_tile_##rows(from, from + others, row_bytes, ASZ_LANES, twiddles, to, pitch);                \
        }                                                                                                    \
        if (left > 0)                                                                                        \
            head_tile_##rows(from, from + others, row_bytes, (int)left, twiddles, to, pitch);                \
    }

#if ASZ_LANES == 2
#define HEADS(X) X(2) X(4)
#elif ASZ_LANES == 4
#define HEADS(X) X(4) X(8)
#elif ASZ_LANES == 8
#define HEADS(X) X(8) X(16)
#else
#define HEADS(X) X(16)
#endif
HEADS(DEFINE_HEAD)

/* A last pass that writes its bins to an array. */
typedef struct asz_tail asz_tail;
typedef void (*tail_kernel)(const asz_tail *tail, const asz_complex *points, int64_t blocks);
struct asz_tail {
    tail_kernel kernel;
    asz_complex *work;
    const void *strip; /* the transform's first point */
    const int32_t *bin_at;
    char *to;
    const char *wanted;
    int64_t row_bytes;
    double scale;
};

#define DEFINE_TAIL(n, operations)                                                                           \
    static void tail_##n(const asz_tail *tail, const asz_complex *points, int64_t blocks) {                  \
        const int64_t done = points - (const asz_complex *)tail->strip, row_bytes = tail->row_bytes;         \
        const int32_t *bin_at = tail->bin_at + done;                                                         \
        const char *wanted = tail->wanted;                                                                   \
        const asz_real scale = asz_constant(tail->scale);                                                    \
        char *to = tail->to;                                                                                 \
        for (int64_t i = 0; i < blocks * (n); i += (n)) {                                                    \
            asz_complex values[n];                                                                           \
            ASZ_UNROLL                                                                                       \
            for (int k = 0; k < (n); k++)                                                                    \
                values[k] = asz_make(points[i + k].re, points[i + k].im);                                    \
            prefetch_run(wanted, (done + i) * (int64_t)sizeof *points, sizeof values);                       \
            asz_dft_##n(values);                                                                             \
            ASZ_UNROLL                                                                                       \
            for (int k = 0; k < (n); k++)                                                                    \
                asz_store_mixed_pairs(to + bin_at[i + k] * row_bytes, asz_scale(scale, values[k]), false);   \
        }                                                                                                    \
    }
ASZ_FUSED_RADICES(DEFINE_TAIL)
DEFINE_TAIL(1, 0)

ASZ_INLINE void run_tail(const asz_lane_pass *pass, const asz_complex *points, int64_t blocks,
                         const asz_tail *tail) {
    (void)pass;
    tail->kernel(tail, points, blocks);
}

// NOLINTNEXTLINE(misc-no-recursion)
DEFINE_RUN_PASSES(run_passes_to_array, const asz_tail *, helper->work, run_tail)

static void transform_packed(const asz_packed_plan *plan, const asz_packed_line *line, void *scratch) {
#define LIST_HEAD(rows) head_##rows,
#define LIST_TAIL(n, operations) [n] = tail_##n,
    static void (*const heads[])(const asz_packed_plan *, const asz_packed_line *,
                                 asz_complex *) = {HEADS(LIST_HEAD)};
    static const tail_kernel tails[ASZ_LARGEST_BUTTERFLY + 1] = {ASZ_FUSED_RADICES(LIST_TAIL)};
    const asz_lane_plan *along = plan->along;
    const int64_t last = along->passes[along->pass_count - 1].radix;
    asz_complex *strip = scratch, *work = strip + plan->strips * plan->pitch;
    heads[plan->strips - 1](plan, line, strip);
    asz_tail tail = {last <= ASZ_LARGEST_BUTTERFLY ? tails[last] : NULL, .work = work,
                     .bin_at = along->bin_at, .row_bytes = plan->strips * (int64_t)sizeof *strip,
                     .scale = line->scale};
    for (int64_t i = 0; i < plan->strips; i++, strip += plan->pitch) {
        tail.strip = strip;
        tail.to = line->to + i * (int64_t)sizeof *strip;
        tail.wanted =
            (const char *)((uintptr_t)line->wanted[1] + (uintptr_t)(i * along->length) * sizeof *strip);
        if (tail.kernel != NULL) {
            run_passes_to_array(along->passes, strip, 1, &tail);
        } else {
            run_passes(along->passes, strip, 1, work);
            tail_1(&tail, strip, along->length);
        }
    }
}

#endif
