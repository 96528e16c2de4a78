/* A block's tile: WIDTH transforms, each in a slot of shared memory, and who works on what.
 *
 * The stages decimate in frequency and work in place, so one barrier parts them. A slot is an array with one
 * axis for each stage; a stage transforms along its axis, and so turns one digit of the index into one digit
 * of the bin. Threads take a stage's butterflies in the order of the bin's finished digits, so the last stage
 * yields neighbouring bins in neighbouring threads.
 *
 * The stages from ROW_STAGE on may make a cyclic convolution of each of the slot's ROWS: there and back, with
 * a filter between. Bluestein's has one row. Rader's does the transforms of a PRIME length that the earlier
 * stages leave; a row then has its points and bins in the order of the powers of a primitive root, and after
 * them number 0. */
#ifndef ASZ_FFT_GPU_KERNEL_TILE_H
#define ASZ_FFT_GPU_KERNEL_TILE_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

#define LAST_STAGE (STAGES - 1)
#define BUTTERFLIES(stage) (EARLIER(stage) * LATER(stage))
#define ROWS EARLIER(ROW_STAGE)
#define PLACE_OF_ZERO (RADIX(ROW_STAGE) * AXIS_PITCH(ROW_STAGE))

/* The radix of a wide stage is a prime too large for a thread. Each of SLICES threads then finds PAIRS pairs
 * of a butterfly's bins, and bin 0. POINTS counts a thread's values in either kind of stage. */
#define IS_WIDE(stage) (PAIRS(stage) > 0)

/* The slots are TOGETHER layers of COLUMNS. In the first stage one thread serves a column's slots. */
#define COLUMNS (WIDTH / TOGETHER)
#define STAGE_WIDTH(stage) ((stage) == 0 ? COLUMNS : WIDTH)

/* A thread keeps to one slot, where it is one of a TEAM that does the stage's butterflies in ROUNDS. */
#define THREADS_IN_SLICE(stage) (STAGE_WIDTH(stage) * TEAM(stage))

/* What every stage works with. */
typedef struct {
    asz_complex_span tile, roots;
    asz_int_span orders;
} workshop;

/* One thread's work in one round of a stage. */
typedef struct {
    bool exists;
    int slot, slice;
    int low_bin; /* the digits that earlier stages finished */
    int tail;    /* the digits of the index that later stages will take */
    int place;   /* in shared memory, of the butterfly's first point */
} task;

/* Within a slot, of the digits that the stages before `end` have finished. */
ASZ_INLINE int place_of_low_bin(int end, unsigned low_bin) {
    int place = 0;
    ASZ_UNROLL
    for (int axis = 0; axis < STAGES; axis++) {
        const unsigned digits = low_bin / (unsigned)EARLIER(axis);
        if (axis < end)
            place += (int)(axis == end - 1 ? digits : digits % (unsigned)RADIX(axis)) * AXIS_PITCH(axis);
    }
    return place;
}

/* Likewise, of those that the stages from `first` on have yet to take. Axes are padded against bank
 * conflicts.
 */
ASZ_INLINE int place_of_tail(const workshop *shop, int first, unsigned tail) {
    const bool has_prime = PRIME > 0 && first <= ROW_STAGE;
    int place = has_prime ? ASZ_AT(shop->orders, PLACES_AT + (int)(tail % (PRIME + !PRIME))) : (int)tail;
    ASZ_UNROLL
    for (int axis = 0; axis < STAGES; axis++) {
        const unsigned digits = tail / (unsigned)LATER(axis);
        if (axis >= first && !has_prime)
            place += (int)digits * AXIS_PADDING(axis);
        else if (axis >= first && axis < ROW_STAGE)
            place += (int)(axis == first ? digits : digits % (unsigned)RADIX(axis)) * AXIS_PITCH(axis);
    }
    return place;
}

/* Likewise, of bin `first` + `offset` after all stages. A convolution leaves its results where its points
 * were. Offsets that leave the low digits alone let a thread's bins share that part of the work. */
ASZ_INLINE int place_of_bin(const workshop *shop, int first, int offset) {
    const int high_stage = CONVOLVES ? ROW_STAGE : LAST_STAGE, unit = EARLIER(high_stage);
    const int apart = offset % unit == 0 ? offset : 0;
    const unsigned bin = (unsigned)(first + (offset - apart));
    return place_of_low_bin(high_stage, bin % (unsigned)unit) +
           place_of_tail(shop, high_stage, (unsigned)((int)(bin / (unsigned)unit) + apart / unit));
}

/* Going `across`, neighbouring threads take neighbouring slots. */
ASZ_INLINE task task_of(const workshop *shop, int stage, int round, bool across) {
    const unsigned thread = (unsigned)asz_thread(), team = TEAM(stage), in_slice = THREADS_IN_SLICE(stage);
    const unsigned slice = IS_WIDE(stage) ? thread / in_slice : 0, lane = thread - slice * in_slice;
    const unsigned width = STAGE_WIDTH(stage);
    const unsigned rank = width == 1 ? lane : across ? lane / width : lane % team;
    const unsigned butterfly = (unsigned)round * team + rank, butterflies = BUTTERFLIES(stage);
    const unsigned employed = in_slice * SLICES(stage);
    task mine;
    mine.exists = (employed == ASZ_THREADS || thread < employed) &&
                  (team * ROUNDS(stage) == butterflies || (unsigned)(round + 1) * team <= butterflies ||
                   butterfly < butterflies);
    mine.slice = (int)slice;
    mine.slot = (int)(width == 1 ? 0 : across ? lane % width : lane / team);
    mine.low_bin = (int)(LATER(stage) == 1 && stage > 0 ? butterfly : butterfly % (unsigned)EARLIER(stage));
    mine.tail = (int)(LATER(stage) == 1 ? 0 : butterfly / (unsigned)EARLIER(stage));
    mine.place = mine.slot * SLOT_PITCH + place_of_low_bin(stage, (unsigned)mine.low_bin) +
                 place_of_tail(shop, stage + 1, (unsigned)mine.tail);
    return mine;
}

#endif
