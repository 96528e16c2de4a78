/* The butterfly of a prime too large for a thread's registers, as a matrix product out of shared memory.
 *
 * With points and bins both taken in the order of the powers of a primitive root, the matrix entry for the
 * i-th point and m-th bin depends on i + m alone. A run of points and a run of bins then need only a short
 * run of entries, which stays in registers. */
#ifndef ASZ_FFT_GPU_KERNEL_WIDE_STAGE_H
#define ASZ_FFT_GPU_KERNEL_WIDE_STAGE_H

#include "fft/gpu/kernel/tile.h"

/* values[2 m] gathers the cosine terms of pair m, values[2 m + 1] its sine terms, and the last one bin 0. */
ASZ_INLINE void add_wide_points(const workshop *shop, int stage, const task *mine, int first, int count,
                                asz_complex *values) {
    const int entries = ENTRIES_AT(stage) + first + mine->slice * PAIRS(stage);
    ASZ_UNROLL
    for (int i = 0; i < WIDE_RUN; i++) {
        if (i >= count)
            continue;
        const int offset = ASZ_AT(shop->orders, ORDERS_AT(stage) + first + i) * AXIS_PITCH(stage);
        const asz_complex point = ASZ_AT(shop->tile, mine->place + offset);
        const asz_complex mirror =
            ASZ_AT(shop->tile, mine->place + RADIX(stage) * AXIS_PITCH(stage) - offset);
        const asz_complex sum = asz_add(point, mirror), difference = asz_sub(point, mirror);
        values[POINTS(stage) - 1] = asz_add(values[POINTS(stage) - 1], sum);
        ASZ_UNROLL
        for (int m = 0; m < PAIRS(stage); m++) {
            const asz_complex entry = ASZ_AT(shop->roots, entries + i + m);
            values[m + m] = asz_scale_add(entry.re, sum, values[m + m]);
            values[m + m + 1] = asz_scale_add(entry.im, difference, values[m + m + 1]);
        }
    }
}

ASZ_INLINE void wide_butterfly(const workshop *shop, int stage, const task *mine, asz_complex *values) {
    const asz_complex first = ASZ_AT(shop->tile, mine->place);
    ASZ_UNROLL
    for (int point = 0; point < POINTS(stage); point++)
        values[point] = point % 2 == 0 ? first : asz_make(0, 0);

    const int half = RADIX(stage) / 2, in_whole_runs = half - half % WIDE_RUN;
    ASZ_NO_UNROLL
    for (int i = 0; i < in_whole_runs; i += WIDE_RUN)
        add_wide_points(shop, stage, mine, i, WIDE_RUN, values);
    add_wide_points(shop, stage, mine, in_whole_runs, half % WIDE_RUN, values);

    ASZ_UNROLL
    for (int m = 0; m < PAIRS(stage); m++) {
        const asz_complex cosines = values[m + m], sines = asz_times_minus_i(values[m + m + 1]);
        values[m + m] = asz_sub(cosines, sines);
        values[m + m + 1] = asz_add(cosines, sines);
    }
}

/* False for the padding of a wide butterfly's last slice, and for all but one copy of its bin 0. */
ASZ_INLINE bool point_exists(int stage, const task *mine, int point) {
    if (!IS_WIDE(stage))
        return true;
    if (point == POINTS(stage) - 1)
        return mine->slice == 0;
    const int pairs_left = RADIX(stage) / 2 - point / 2;
    return (SLICES(stage) - 1) * PAIRS(stage) < pairs_left || mine->slice * PAIRS(stage) < pairs_left;
}

/* Which of the butterfly's bins a thread's point is. */
ASZ_INLINE int digit_of(const workshop *shop, int stage, const task *mine, int point) {
    if (!IS_WIDE(stage))
        return point;
    if (point == POINTS(stage) - 1)
        return 0;
    const int power = ASZ_AT(shop->orders, ORDERS_AT(stage) + mine->slice * PAIRS(stage) + point / 2);
    return point % 2 == 0 ? power : RADIX(stage) - power;
}

#endif
