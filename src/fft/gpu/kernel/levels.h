/* Where a pass lies in a long transform.
 *
 * The TOTAL points are an array with an axis for each level, and a pass transforms along one: SIZE points,
 * INNER apart. Between passes the array is in scratch memory, its rows padded to SCRATCH_ROW_PITCH, and every
 * point is multiplied by a twist, the twiddle between levels. A transform of one level is a single pass. */
#ifndef ASZ_FFT_GPU_KERNEL_LEVELS_H
#define ASZ_FFT_GPU_KERNEL_LEVELS_H

#include "fft/gpu/kernel/tile.h"

#define TRANSFORMS (TOTAL / SIZE)
#define TILES ((TRANSFORMS + COLUMNS - 1) / COLUMNS)
#define SCRATCH_ROW LEVEL_SIZE(LEVELS - 1)
#define SCRATCH_FRAME ((int64_t)TOTAL / SCRATCH_ROW * SCRATCH_ROW_PITCH)
#define SCRATCH_STRIDE (INNER == 1 ? 1 : INNER / SCRATCH_ROW * SCRATCH_ROW_PITCH)

/* Between points so far apart in a transform. Places within a frame fit 32 bits: TOTAL is below 2^30, and the
 * padding adds at most a quarter. */
ASZ_INLINE int scratch_distance(int points) {
    return points * SCRATCH_STRIDE;
}

/* Of a transform's first point, within a frame. A pass that ends on the last level counts its transforms by
 * their lowest bin, whose digits are those of the row, reversed. */
ASZ_INLINE int scratch_place(int transform) {
    if (INNER > 1) {
        const int point = transform / INNER * SIZE * INNER + transform % INNER;
        return point / SCRATCH_ROW * SCRATCH_ROW_PITCH + point % SCRATCH_ROW;
    }
    if (!STORES || LEVELS < 3)
        return transform * SCRATCH_ROW_PITCH;
    return (transform % LEVEL_SIZE(0) * LEVEL_SIZE(1) + transform / LEVEL_SIZE(0)) * SCRATCH_ROW_PITCH;
}

/* exp(-2 pi i exponent / TWIST_ORDER), from two short tables. */
ASZ_INLINE asz_complex twist_root(const workshop *shop, int exponent) {
    const unsigned turn = (unsigned)exponent % (unsigned)TWIST_ORDER;
    return asz_mul(ASZ_AT(shop->roots, TWIST_AT + (int)(turn % TWIST_FINE)),
                   ASZ_AT(shop->roots, TWIST_AT + TWIST_FINE + (int)(turn / TWIST_FINE)));
}

/* The twist of a transform's bin has the exponent slope * bin + offset. On the way down it joins this level
 * to the later ones, and on a convolution's way back to the level before. */
ASZ_INLINE int twist_slope(int transform) {
    return RETURNS ? transform / INNER % SIZE_BEFORE * INNER : transform % INNER;
}

ASZ_INLINE int twist_offset(int transform) {
    return RETURNS ? transform / INNER % SIZE_BEFORE * (transform % INNER) : 0;
}

#endif
