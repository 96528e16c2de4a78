/* A block's tile: WIDTH transforms of TILE_LENGTH points, each in a slot of shared memory, and who works on what.
 *
 * The stages decimate in frequency and work in place, so one barrier parts them. A slot is an array with one
 * axis for each stage; a stage transforms along its axis, and so turns one digit of the index into one digit
 * of the bin. Threads take a stage's butterflies in the order of the bin's finished digits, so the last stage
 * yields neighbouring bins in neighbouring threads. */
#ifndef ASZ_FFT_GPU_KERNEL_TILE_H
#define ASZ_FFT_GPU_KERNEL_TILE_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

#define LAST_STAGE (STAGES - 1)
#define BUTTERFLIES(stage) (TILE_LENGTH / RADIX(stage))

/* The radix of a wide stage is a prime too large for a thread. Each of SLICES threads then finds PAIRS pairs
 * of a butterfly's bins, and bin 0. POINTS counts a thread's values in either kind of stage. */
#define IS_WIDE(stage) (PAIRS(stage) > 0)
#define BUTTERFLIES_AT_ONCE(stage) (ASZ_THREADS / SLICES(stage))
#define ROUNDS(stage) ((WIDTH * BUTTERFLIES(stage) + BUTTERFLIES_AT_ONCE(stage) - 1) / BUTTERFLIES_AT_ONCE(stage))

/* Between neighbours along a stage's axis. The first axis is padded against bank conflicts. */
#define AXIS_PITCH(stage) ((stage) == 0 ? ROW_PITCH : LATER(stage))

/* One thread's work in one round of a stage. */
typedef struct {
    bool exists;
    int slot, slice;
    int low_bin; /* the digits that earlier stages finished */
    int tail;    /* the digits of the index that later stages will take */
    int place;   /* in shared memory, of the butterfly's first point */
} task;

/* Going `across`, neighbouring threads take neighbouring slots. */
ASZ_INLINE task task_of(int stage, int round, bool across) {
    const unsigned thread = (unsigned)asz_thread(), at_once = BUTTERFLIES_AT_ONCE(stage);
    const unsigned butterflies = BUTTERFLIES(stage), in_tile = WIDTH * butterflies;
    const unsigned slice = IS_WIDE(stage) ? thread / at_once : 0;
    const unsigned number = (unsigned)round * at_once + thread - slice * at_once;
    const unsigned butterfly = WIDTH == 1 ? number : across ? number / WIDTH : number % butterflies;
    task mine;
    mine.exists = slice < (unsigned)SLICES(stage) && ((unsigned)(round + 1) * at_once <= in_tile || number < in_tile);
    mine.slice = (int)slice;
    mine.slot = (int)(WIDTH == 1 ? 0 : across ? number % WIDTH : number / butterflies);
    mine.low_bin = (int)(LATER(stage) == 1 && stage > 0 ? butterfly : butterfly % (unsigned)EARLIER(stage));
    mine.tail = (int)(LATER(stage) == 1 ? 0 : butterfly / (unsigned)EARLIER(stage));
    mine.place = mine.slot * SLOT_PITCH + mine.tail;
    ASZ_UNROLL
    for (int axis = 0; axis < STAGES; axis++) {
        const unsigned digits = (unsigned)mine.low_bin / (unsigned)EARLIER(axis);
        if (axis < stage)
            mine.place += (int)(axis == stage - 1 ? digits : digits % (unsigned)RADIX(axis)) * AXIS_PITCH(axis);
    }
    return mine;
}

/* What every stage works with. */
typedef struct {
    asz_complex_span tile, roots;
    asz_int_span orders;
} workshop;

#endif
