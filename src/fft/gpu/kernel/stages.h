/* The parts of a stage: butterfly, twiddles and moves through shared memory. */
#ifndef ASZ_FFT_GPU_KERNEL_STAGES_H
#define ASZ_FFT_GPU_KERNEL_STAGES_H

#include "fft/gpu/kernel/wide_stage.h"
#include "fft/math/butterflies.h"

ASZ_INLINE void butterfly(int stage, asz_complex *values) {
#define BUTTERFLY_IF_NEEDED(radix)                                                                           \
    if (RADIX(stage) == (radix))                                                                             \
        asz_dft_##radix(values);
    FOR_EACH_BUTTERFLY(BUTTERFLY_IF_NEEDED)
}

/* The table has a row for each digit below SPLIT, then one for each multiple of SPLIT. Making the rest by a
 * product keeps a long stage's table within the L1 cache. */
ASZ_INLINE asz_complex twiddle_of(const workshop *shop, int stage, int tail, int digit) {
    const int column = TWIDDLES_AT(stage) + tail;
    if (SPLIT(stage) == RADIX(stage) || digit < SPLIT(stage))
        return ASZ_AT(shop->roots, column + digit * LATER(stage));
    const asz_complex coarse =
        ASZ_AT(shop->roots, column + (SPLIT(stage) + digit / SPLIT(stage)) * LATER(stage));
    if (digit % SPLIT(stage) == 0)
        return coarse;
    return asz_mul(coarse, ASZ_AT(shop->roots, column + digit % SPLIT(stage) * LATER(stage)));
}

ASZ_INLINE void twiddle(const workshop *shop, int stage, const task *mine, asz_complex *values) {
    const int bin_zero = IS_WIDE(stage) ? POINTS(stage) - 1 : 0;
    ASZ_UNROLL
    for (int point = 0; point < POINTS(stage); point++)
        if (point != bin_zero && LATER(stage) > 1)
            values[point] = asz_mul(values[point],
                                    twiddle_of(shop, stage, mine->tail, digit_of(shop, stage, mine, point)));
}

/* Adding this zero can be left out. */
#define NOTHING asz_make(-(asz_scalar)0, -(asz_scalar)0)

/* A convolution's row may be padded. The padding is neither read on the way there nor written on the way
 * back.
 */
ASZ_INLINE bool is_padding(int stage, const task *mine, int point) {
    const int live = PRIME > 0 ? PRIME - 1 : SIZE, least = point * LATER(stage);
    return CONVOLVES && stage == ROW_STAGE && least + LATER(stage) > live &&
           (least >= live || least + mine->tail >= live);
}

ASZ_INLINE void gather(const workshop *shop, int stage, const task *mine, bool back, asz_complex *values) {
    ASZ_UNROLL
    for (int point = 0; point < POINTS(stage); point++)
        values[point] = !back && is_padding(stage, mine, point)
                            ? NOTHING
                            : ASZ_AT(shop->tile, mine->place + point * AXIS_PITCH(stage));
}

ASZ_INLINE void scatter(const workshop *shop, int stage, const task *mine, bool back,
                        const asz_complex *values) {
    ASZ_UNROLL
    for (int point = 0; point < POINTS(stage); point++)
        if (point_exists(stage, mine, point) && !(back && is_padding(stage, mine, point)))
            ASZ_AT(shop->tile, mine->place + digit_of(shop, stage, mine, point) * AXIS_PITCH(stage)) =
                values[point];
}

/* The first stage, on [layer][point] of a column. */
ASZ_INLINE void transform_layers(const workshop *shop, const task *mine, asz_complex *values) {
    ASZ_UNROLL
    for (int layer = 0; layer < TOGETHER; layer++, values += RADIX(0)) {
        butterfly(0, values);
        twiddle(shop, 0, mine, values);
    }
}

ASZ_INLINE void scatter_layers(const workshop *shop, task mine, const asz_complex *values) {
    ASZ_UNROLL
    for (int layer = 0; layer < TOGETHER; layer++, values += RADIX(0), mine.place += COLUMNS * SLOT_PITCH)
        scatter(shop, 0, &mine, false, values);
}

ASZ_INLINE void transform_from_tile(const workshop *shop, int stage, const task *mine, asz_complex *values) {
    if (IS_WIDE(stage)) {
        wide_butterfly(shop, stage, mine, values);
    } else {
        gather(shop, stage, mine, false, values);
        butterfly(stage, values);
    }
}

/* The transposed stage. These, run last to first, transform the tile from digit-reversed to natural order. */
ASZ_INLINE void transform_back_from_tile(const workshop *shop, int stage, const task *mine,
                                         asz_complex *values) {
    gather(shop, stage, mine, true, values);
    twiddle(shop, stage, mine, values);
    butterfly(stage, values);
}

ASZ_INLINE void run_inner_stage(const workshop *shop, int stage, bool back) {
    ASZ_NO_UNROLL
    for (int round = 0; round < ROUNDS(stage); round++) {
        const task mine = task_of(shop, stage, round, STORES_ACROSS);
        asz_complex values[MOST_POINTS] = {0};
        if (mine.exists && back) {
            transform_back_from_tile(shop, stage, &mine, values);
        } else if (mine.exists) {
            transform_from_tile(shop, stage, &mine, values);
            twiddle(shop, stage, &mine, values);
        }
        if (IS_WIDE(stage))
            asz_barrier(); /* the butterfly's other slices read the same points */
        if (mine.exists)
            scatter(shop, stage, &mine, back, values);
    }
    asz_barrier();
}

#endif
