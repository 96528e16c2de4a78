/* A block's tile: WIDTH transforms of TILE_LENGTH points, each in a slot of shared memory, and who works on
 * what.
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

/* The slots are TOGETHER layers of COLUMNS. In the first stage one thread serves a column's slots. */
#define COLUMNS (WIDTH / TOGETHER)
#define STAGE_WIDTH(stage) ((stage) == 0 ? COLUMNS : WIDTH)

/* A thread keeps to one slot, where it is one of a TEAM that does the stage's butterflies in ROUNDS. */
#define THREADS_IN_SLICE(stage) (STAGE_WIDTH(stage) * TEAM(stage))

/* Between neighbours along a stage's axis. One axis is padded against bank conflicts: the first, or the
 * second after a stage of radix 1. */
#define AXIS_PITCH(stage) ((stage) == PADDED_AXIS ? ROW_PITCH : LATER(stage))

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
    mine.place = mine.slot * SLOT_PITCH + mine.tail;
    if (stage < PADDED_AXIS)
        mine.place += (int)(butterfly / (unsigned)LATER(PADDED_AXIS)) * (ROW_PITCH - LATER(PADDED_AXIS));
    ASZ_UNROLL
    for (int axis = 0; axis < STAGES; axis++) {
        const unsigned digits = (unsigned)mine.low_bin / (unsigned)EARLIER(axis);
        if (axis < stage)
            mine.place +=
                (int)(axis == stage - 1 ? digits : digits % (unsigned)RADIX(axis)) * AXIS_PITCH(axis);
    }
    return mine;
}

/* What every stage works with. */
typedef struct {
    asz_complex_span tile, roots;
    asz_int_span orders;
} workshop;

#endif
