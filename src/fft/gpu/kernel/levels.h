/* Where a pass lies in a long transform.
 *
 * The TOTAL points are an array with an axis for each level, and a pass transforms along one: SIZE points,
 * INNER apart. Between passes the array is in scratch memory, its rows padded to SCRATCH_ROW_PITCH, and every
 * point is multiplied by a twist, the twiddle between levels. A transform of one level is a single pass.
 *
 * Sequences that are neighbours in memory go in a BUNDLE, and are neighbours in scratch memory too. WHOLE_INT
 * holds any place within a bundle's frames. */
#ifndef ASZ_FFT_GPU_KERNEL_LEVELS_H
#define ASZ_FFT_GPU_KERNEL_LEVELS_H

#include "fft/gpu/kernel/tile.h"

#define TRANSFORMS ((WHOLE_INT)TOTAL / SIZE)
#define SCRATCH_ROW LEVEL_SIZE(LEVELS - 1)
#define SCRATCH_FRAME ((int64_t)TOTAL / SCRATCH_ROW * SCRATCH_ROW_PITCH)
#define SCRATCH_STRIDE (INNER == 1 ? 1 : (WHOLE_INT)INNER / SCRATCH_ROW * SCRATCH_ROW_PITCH)

/* Unpacking needs bins k and LENGTH - k together. The two halves of a tile then take transforms that mirror
 * each other, from either side of the middle of these. */
#define MIRRORS (UNPACKS && LEVELS > 1)
#define MIRROR_SUM (LENGTH % TRANSFORMS)
#define LEADING_COLUMNS (MIRRORS ? COLUMNS / 2 : COLUMNS)

/* A bundle's columns are each transform of each of its sequences. */
#define BUNDLE_COLUMNS (BUNDLE * (MIRRORS ? (TRANSFORMS + 2 - MIRROR_SUM % 2) / 2 : TRANSFORMS))
#define TILES ((BUNDLE_COLUMNS + LEADING_COLUMNS - 1) / LEADING_COLUMNS)

ASZ_INLINE WHOLE_INT transform_of(WHOLE_INT column, bool mirrored) {
    const WHOLE_INT number = (WHOLE_INT)((WHOLE_UNSIGNED)column / BUNDLE);
    if (!MIRRORS)
        return number;
    if (!mirrored)
        return (MIRROR_SUM + 1) / 2 + number;
    return MIRROR_SUM / 2 - number + (number > MIRROR_SUM / 2 ? TRANSFORMS : 0);
}

/* Between points so far apart in a transform. */
ASZ_INLINE WHOLE_INT scratch_distance(int points) {
    return (WHOLE_INT)points * SCRATCH_STRIDE * BUNDLE;
}

/* Of a transform's first point, within a frame. A pass that ends on the last level counts its transforms by
 * their lowest bin, whose digits are those of the row, reversed. */
ASZ_INLINE WHOLE_INT scratch_place(WHOLE_INT transform) {
    if (INNER > 1) {
        const WHOLE_INT point = transform / INNER * SIZE * INNER + transform % INNER;
        return point / SCRATCH_ROW * SCRATCH_ROW_PITCH + point % SCRATCH_ROW;
    }
    if (!STORES || LEVELS < 3)
        return transform * SCRATCH_ROW_PITCH;
    return (transform % LEVEL_SIZE(0) * LEVEL_SIZE(1) + transform / LEVEL_SIZE(0)) * SCRATCH_ROW_PITCH;
}

/* From two short tables: one of the first `fine` powers, then one of every `fine`-th. */
ASZ_INLINE asz_complex root_from_tables(const workshop *shop, int start, int fine, WHOLE_UNSIGNED power) {
    return asz_mul(ASZ_AT(shop->roots, start + (int)(power % (unsigned)fine)),
                   ASZ_AT(shop->roots, start + fine + (int)(power / (unsigned)fine)));
}

/* exp(-2 pi i exponent / TWIST_ORDER) */
ASZ_INLINE asz_complex twist_root(const workshop *shop, WHOLE_INT exponent) {
    return root_from_tables(shop, TWIST_AT, TWIST_FINE, (WHOLE_UNSIGNED)exponent % TWIST_ORDER);
}

/* The twist of a transform's bin has the exponent slope * bin + offset. On the way down it joins this level
 * to the later ones, and on a convolution's way back to the level before. */
ASZ_INLINE WHOLE_INT twist_slope(WHOLE_INT transform) {
    return RETURNS ? transform / INNER % SIZE_BEFORE * INNER : transform % INNER;
}

ASZ_INLINE WHOLE_INT twist_offset(WHOLE_INT transform) {
    return RETURNS ? transform / INNER % SIZE_BEFORE * (transform % INNER) : 0;
}

#endif
