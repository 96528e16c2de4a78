/* The functions that are compiled for each instruction set and precision, and the tables that they read. */
#ifndef ASZ_FFT_CPU_KERNELS_H
#define ASZ_FFT_CPU_KERNELS_H

#include "fft/cpu/engine.h"

/* X(radix, cost in vector operations for each point). The first list also has kernels with twiddles fused in;
 * the others are only a last pass, which has none. Larger primes are a matrix product, or go through
 * Rader's method. */
// clang-format off
#define ASZ_FUSED_RADICES(X) \
    X(2, 2.0) X(3, 4.0) X(4, 4.0) X(5, 6.4) X(6, 6.0) X(7, 8.6) X(8, 6.5) X(9, 9.8) X(10, 8.4) X(11, 16.5) \
    X(12, 8.0) X(13, 20.0) X(15, 10.4) X(16, 9.0)
#define ASZ_OTHER_RADICES(X) X(14, 10.6) X(20, 10.4) X(32, 11.6)
#define ASZ_REAL_RADICES(X) X(3) X(5) X(7) X(9) X(11) X(13) X(15)
// clang-format on

enum {
    ASZ_LARGEST_PRIME_RADIX = 13,
    ASZ_LARGEST_REAL_RADIX = 15,
    ASZ_MOST_PASSES = 19,
    ASZ_FIRST_CACHE_BYTES = 16 << 10, /* the part of any first-level cache that a tile may count on */
    ASZ_MIRROR_RUN = 1024,
    ASZ_PRODUCT_BINS = 4, /* pairs of bins that a matrix product sums at a time */
};

typedef struct asz_lane_plan asz_lane_plan;

/* A transform of prime length as a cyclic convolution, of length prime - 1 or padded with zeros. */
typedef struct {
    const asz_lane_plan *convolution;
    const int32_t *gather;  /* the convolution's point q is the input's point gather[q] */
    const int32_t *scatter; /* bin k is point scatter[k] of the convolution's second transform */
    const void *filter;     /* scalar pairs */
    bool in_place; /* the second transform is done on the points after the first, and its order is kept */
} asz_rader;

/* A transform of prime length as a matrix product. With points and bins both in the order of a generator's
 * powers, entry (j, k) is the root at power j + k. */
typedef struct {
    const int32_t *powers;
    const void *roots; /* scalar pairs, padded */
} asz_product;

/* In each block of radix x stride points: `stride` butterflies, and then their twiddles. */
typedef struct {
    int64_t radix, stride;
    int64_t cached_blocks; /* that go through the later passes together */
    const void *twiddles;  /* scalar pairs, [stride][radix - 1]; null in the last pass */
    asz_rader rader;       /* one of these two, if the radix has no butterfly */
    asz_product product;
} asz_lane_pass;

/* The places of two conjugate bins of a real transform. */
typedef struct {
    int32_t made, left_out;
} asz_twin;

/* A transform in every lane: in place, by decimation in frequency, which leaves bin k at place[k]. */
struct asz_lane_plan {
    int64_t length;
    int64_t work_points;           /* of scratch */
    const int32_t *place, *bin_at; /* padded with zeros to a multiple of ASZ_MOST_LANES */
    int pass_count;
    asz_lane_pass passes[ASZ_MOST_PASSES];

    /* Only in a plan for real points */
    int real_passes;
    const asz_twin *twins;
    int64_t low_twins; /* those that leave out a bin of the lower half, which come first */
};

/* Root m is coarse[high bits] x (1 + fine[low bits]). Fine roots are near 1, so this rounds little more than
 * once. */
typedef struct {
    const asz_root *coarse, *fine;
    int low_bits;
} asz_root_table;

static inline asz_root asz_root_from(const asz_root_table *table, uint64_t m) {
    const asz_root a = table->coarse[m >> table->low_bits];
    const asz_root b = table->fine[m & ((UINT64_C(1) << table->low_bits) - 1)];
    return (asz_root){a.re + (a.re * b.re - a.im * b.im), a.im + (a.re * b.im + a.im * b.re)};
}

/* The twiddles between two sweeps: w^(k j) for row k = a W + i and column j = t W + l, with W lanes. A short
 * transform has them all in `down`. A long one has three small factors. */
typedef struct {
    int64_t blocks; /* of W rows */
    const int32_t *place;
    const void *down;       /* points: w^(k l) at [k], or w^(k j) at [t][k] */
    const void *across;     /* points: w^(i t W) at [t]; null if `down` has all */
    asz_root_table corners; /* w^(a t W W) at [a t] */
} asz_turn;

/* A matrix with one or two vectors' worth of rows, and so with that many strips. */
typedef struct {
    const asz_lane_plan *along;
    const void *twiddles; /* as all of an asz_turn's `down`, with mixed lanes */
    int64_t strips, pitch;
    bool inverse;
} asz_packed_plan;

/* What an array's elements are to a point: all of it, its real part, or half of it. The other half is then in
 * the next row, or in the next lane, which a block describes as complex elements. */
typedef enum { ASZ_COMPLEX_ELEMENTS, ASZ_REAL_ELEMENTS, ASZ_PAIRED_ROWS, ASZ_PAIRED_LANES } asz_format;

/* A rectangle of an array, with lanes for any number of tiles. It is packed along each lane, and has no use
 * for `row_bytes`, or else along each row. */
typedef struct {
    char *data;
    int64_t rows, lanes, row_bytes, lane_bytes;
    int64_t ahead; /* bytes on from the block to what will be wanted soon */
    asz_format format;
    bool along;
} asz_block;

/* Rows are read into points in order. Row k is written from point place[k], and scaled. */
typedef struct {
    void *points;
    int64_t pitch;
    const int32_t *place;
    double scale;
} asz_tiles;

/* Joins bins k and half - k of a transform of pairs into those of the real line, doubled; or parts them. */
typedef struct {
    int64_t half;
    bool to_real;
    const void
        *fine; /* twiddles from k = 1 on: scalar pairs for tiles, and one run's mixed points for a line */
    const void *coarse; /* scalar pairs: what each run of a line multiplies those by */
} asz_mirror;

static inline int64_t asz_mirror_runs(const asz_mirror *mirror) {
    return mirror->half < 2 ? 1 : (mirror->half / 2 + ASZ_MIRROR_RUN - 1) / ASZ_MIRROR_RUN;
}

/* What a bin becomes: itself, re + im, or re - im. */
typedef enum { ASZ_FOLD_BINS, ASZ_FOLD_SUMS, ASZ_FOLD_DIFFERENCES } asz_fold;

struct asz_cpu_kernels {
    asz_precision precision;
    int lanes;

    /* `count` transforms that lie end to end. */
    void (*transform)(const asz_lane_plan *plan, void *points, int64_t count, void *work);
    void (*transform_but_last_pass)(const asz_lane_plan *plan, void *points, int64_t count, void *work);

    /* Of the real parts. It leaves the lower half of the bins, or re - im of all in the real parts. */
    void (*transform_reals)(const asz_lane_plan *plan, void *points, bool hartley, void *work);

    void (*transform_packed)(const asz_packed_plan *plan, const asz_packed_line *line, void *scratch);

    /* Twiddles the transformed tile number `tile`, and transposes it in blocks `pitch` points apart. */
    void (*turn)(const asz_turn *turn, int64_t tile, const void *from, void *to, int64_t pitch);

    /* Copies square blocks that are `pitch` points apart into one array. */
    void (*gather)(void *to, const void *from, int64_t pitch, int64_t blocks);

    /* points[j] *= factors[j] */
    void (*multiply)(void *points, const void *factors, int64_t count);

    /* to[j] = conj(from[place[j]]) factors[j]. Between two forward transforms, that makes a convolution. */
    void (*filter)(void *to, const void *from, const int32_t *place, const void *factors, int64_t count);

    /* Reading leaves the last tile's spare lanes finite if the block is. */
    void (*read)(const asz_block *block, const asz_tiles *tiles);
    void (*write)(const asz_block *block, const asz_tiles *tiles);

    /* In place, with bin k at place[k]. */
    void (*mirror_tiles)(const asz_mirror *mirror, const asz_tiles *tiles, int64_t count);

    /* One run of a packed line, in place or not. */
    void (*mirror_line)(const asz_mirror *mirror, int64_t run, const void *from, void *to);

    /* From the lower half of a real line's bins, puts re + im of all in the points' real parts. */
    void (*spread_bins)(void *points, int64_t length);

    /* Packed bins into a packed array apart from them. Backwards, they are conjugated first. */
    void (*fold_bins)(const void *bins, void *to, int64_t count, asz_fold fold, bool backwards);
};

static inline int64_t asz_point_bytes(const asz_cpu_kernels *kernels) {
    return (int64_t)kernels->lanes * asz_complex_bytes(kernels->precision);
}

#endif
