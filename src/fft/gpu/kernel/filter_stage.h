/* The middle of a convolution: the last stage, the product with the filter, and the first stage of the way
 * back, without leaving registers. The way back is a forward transform too. Bluestein's is of the conjugate;
 * Rader's wants its results in reverse, which is how they come. */
#ifndef ASZ_FFT_GPU_KERNEL_FILTER_STAGE_H
#define ASZ_FFT_GPU_KERNEL_FILTER_STAGE_H

#include "fft/gpu/kernel/ports.h"
#include "fft/gpu/kernel/stages.h"

ASZ_INLINE asz_complex filtered(const assignment *work, WHOLE_INT transform, int bin, asz_complex value) {
    value = asz_mul(value, TILE_CHIRPS || PRIME > 0
                               ? ASZ_AT(work->shop.roots, FILTER_AT + bin)
                               : ASZ_AT(work->args->pass.filter, transform * TILE_LENGTH + bin));
    return PRIME > 0 ? value : asz_conj(value);
}

ASZ_INLINE void run_filter_stage(const assignment *work) {
    const workshop *shop = &work->shop;
    ASZ_NO_UNROLL
    for (int round = 0; round < ROUNDS(LAST_STAGE); round++) {
        const task mine = task_of(shop, LAST_STAGE, round, STORES_ACROSS);
        const WHOLE_INT transform = WHOLE_CHIRPS ? transform_of(column_of(work, mine.slot), false) : 0;
        if (!mine.exists || transform >= TRANSFORMS)
            continue;
        asz_complex values[MOST_POINTS];
        transform_from_tile(shop, LAST_STAGE, &mine, values);
        const asz_complex sum = values[0];
        const int lowest = (int)((unsigned)mine.low_bin / ROWS);
        ASZ_UNROLL
        for (int point = 0; point < POINTS(LAST_STAGE); point++)
            values[point] =
                filtered(work, transform, lowest + point * (EARLIER(LAST_STAGE) / ROWS), values[point]);
        /* Point 0 adds to every bin, and the sum of the others to bin 0. */
        if (PRIME > 0 && lowest == 0) {
            const asz_complex zero = ASZ_AT(shop->tile, mine.place + PLACE_OF_ZERO);
            ASZ_AT(shop->tile, mine.place + PLACE_OF_ZERO) = asz_add(zero, sum);
            values[0] = asz_add(values[0], zero);
        }
        butterfly(LAST_STAGE, values);
        scatter(shop, LAST_STAGE, &mine, true, values);
    }
    asz_barrier();
}

#endif
