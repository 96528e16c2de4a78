/* What a block works on, and where a thread at either end of a pass stands in that work. */
#ifndef ASZ_FFT_GPU_KERNEL_PORTS_H
#define ASZ_FFT_GPU_KERNEL_PORTS_H

#include "fft/gpu/kernel/levels.h"

typedef struct {
    asz_pass_args pass;
    step_args step;
} kernel_args;

/* A block takes WIDTH sequences of a single pass, or else COLUMNS columns of TOGETHER bundles: in all their
 * frames if the pass stores, and otherwise in one. */
#define ONE_SEQUENCE (LEVELS > 1 ? TOGETHER * BUNDLE == 1 : WIDTH == 1)
#define WARP 32
#define WARPS (ASZ_THREADS / WARP)
#define FRAMES(args) (ONE_FRAME ? 1 : (args)->pass.frames)

typedef struct {
    const kernel_args *args;
    workshop shop;
    int64_t sequence; /* the first, counted within the launch */
    int sequences;    /* from there on, as far as the block has room for them */
    WHOLE_INT column; /* the first */
    int first_frame, end_frame;
} assignment;

/* Blocks that run at about the same time find what they share in the cache. A whole chirp's tables serve
 * every bundle, so each BAND of tiles goes through them all; a filter's samples and coefficients serve every
 * frame. */
ASZ_INLINE void assign(assignment *work, int64_t block) {
    const kernel_args *args = work->args;
    const int64_t frames = STORES ? 1 : FRAMES(args);
    int64_t tile = block % BAND, frame = block / BAND % frames, bundle = block / BAND / frames;
    const bool filters = LOADS && FILTERS;
    if (filters && !STORES) {
        frame = block % frames;
        tile = block / frames % BAND;
    }
    if (BAND < TILES) {
        const int64_t bundles = (args->pass.sequences + BUNDLE - 1) / BUNDLE;
        tile += bundle / bundles * BAND;
        bundle %= bundles;
    }
    work->sequence = LEVELS == 1 ? block * WIDTH : bundle * TOGETHER * BUNDLE;
    const int64_t left = args->pass.sequences - work->sequence;
    work->sequences = left < (int64_t)WIDTH * BUNDLE ? (int)left : WIDTH * BUNDLE;
    work->column = LEVELS == 1 ? 0 : (WHOLE_INT)tile * LEADING_COLUMNS;
    work->first_frame = (int)frame;
    work->end_frame = STORES ? FRAMES(args) : work->first_frame + 1;
    if (ONE_SEQUENCE && !ONE_FRAME) {
        const step_sequence only = step_begin(&args->step, args->pass.first_sequence + work->sequence);
        work->end_frame = step_frames(&only) < work->end_frame ? step_frames(&only) : work->end_frame;
    }
}

/* A task of the first or final stage, with its place in the work. */
typedef struct {
    task mine;
    step_sequence sequence;
    bool exists; /* rather than lying beyond the tile or the work */
    WHOLE_INT transform;
    int in_bundle;
    int lowest;        /* index or bin of the task's first point */
    asz_complex twist; /* of the lowest bin */
} port;

ASZ_INLINE int layer_of(int slot) {
    return TOGETHER == 1 ? 0 : slot / COLUMNS;
}

ASZ_INLINE WHOLE_INT column_of(const assignment *work, int slot) {
    return work->column + (TOGETHER == 1 && !MIRRORS ? slot : slot % LEADING_COLUMNS);
}

/* It has a slot, but no task until it is taken `in_round`. */
ASZ_INLINE port port_of(const assignment *work, int slot) {
    const kernel_args *args = work->args;
    const WHOLE_INT column = column_of(work, slot);
    port end;
    end.mine.slot = slot;
    end.transform = LEVELS == 1 ? 0 : transform_of(column, slot >= LEADING_COLUMNS);
    end.in_bundle = (int)((WHOLE_UNSIGNED)column % BUNDLE);
    const int sequence = layer_of(slot) + (LEVELS == 1 ? (int)column * TOGETHER : end.in_bundle);
    end.exists = (LEVELS == 1 || BUNDLE_COLUMNS % (BAND * LEADING_COLUMNS) == 0 || column < BUNDLE_COLUMNS) &&
                 (ONE_SEQUENCE || sequence < work->sequences);
    end.sequence = step_begin(&args->step, args->pass.first_sequence + work->sequence + sequence);
    end.lowest = 0;
    end.twist = asz_make(1, 0);
    return end;
}

ASZ_INLINE port stage_port(const assignment *work, int stage, bool across) {
    return port_of(work, task_of(&work->shop, stage, 0, across).slot);
}

ASZ_INLINE port in_round(const assignment *work, port end, int stage, int round, bool across) {
    end.mine = task_of(&work->shop, stage, round, across);
    end.exists = end.exists && end.mine.exists && round < ROUNDS(stage);
    end.lowest = stage == 0 ? end.mine.tail : end.mine.low_bin;
    return end;
}

/* Where a team is too small to write a long run, threads go through the slots together. This is a thread's
 * port for its `point`-th element of slots of `count`. Either a warp takes a slot in `turns`, or with none
 * the tile is one array, which wastes no lanes but takes more arithmetic. */
ASZ_INLINE port flat_port(const assignment *work, int point, unsigned count, int turns) {
    const unsigned thread = (unsigned)asz_thread(), element = (unsigned)point * ASZ_THREADS + thread;
    const unsigned first_slot = turns > 0 ? (unsigned)(point / turns) * WARPS : 0;
    const unsigned first_bin = turns > 0 ? (unsigned)(point % turns) * WARP : 0;
    const unsigned slot = turns > 0 ? first_slot + (WARPS > 1 ? thread / WARP : 0) : element / count;
    port end = port_of(work, (int)slot);
    end.lowest = (int)(turns > 0 ? first_bin + thread % WARP : element % count);
    end.exists = end.exists && (first_bin + WARP <= count || turns == 0 || end.lowest < (int)count);
    return end;
}

/* The loop over frames ends by itself where a block, or a thread without barriers, has one sequence. */
ASZ_INLINE bool has_frame(const port *end, int frame) {
    return end->exists && (ONE_SEQUENCE || TILE_POINTS == 0 || frame < step_frames(&end->sequence));
}

/* From the task's first point on. */
ASZ_INLINE asz_complex_span scratch_of(const assignment *work, const port *end, int frame, int stream) {
    const int64_t array =
        ((work->sequence + layer_of(end->mine.slot)) * FRAMES(work->args) + frame) * STREAMS + stream;
    const WHOLE_INT place = scratch_place(end->transform) * BUNDLE + end->in_bundle;
    asz_complex_span scratch = work->args->pass.scratch;
    ASZ_ADVANCE(scratch, asz_complex, array * SCRATCH_FRAME + (place + scratch_distance(end->lowest)),
                sizeof(asz_complex));
    return scratch;
}

/* Of a point or bin of this pass, in the whole transform. Only for a pass that loads or stores. */
ASZ_INLINE WHOLE_INT whole_index(const port *end, int index) {
    return end->transform + index * TRANSFORMS;
}

/* Whether an index is within this pass's transforms, and below `limit` in the whole one. It lies among the
 * `run` from `least`, which are constants and so settle most cases at compile time. */
ASZ_INLINE bool is_inside(const port *end, int index, int least, int run, WHOLE_INT limit) {
    return (least + run <= SIZE || (least < SIZE && index < SIZE)) &&
           (limit == TOTAL || (least + run) * TRANSFORMS <= limit ||
            (least * TRANSFORMS < limit && whole_index(end, index) < limit));
}

/* Either the tile is longer than this pass's transforms, or all the levels are longer than the whole one. */
#define TILE_CHIRPS (TILE_LENGTH > SIZE && PRIME == 0)
#define WHOLE_CHIRPS (TOTAL > LENGTH)

ASZ_INLINE asz_complex chirp_at(const assignment *work, int index, WHOLE_INT whole) {
    return TILE_CHIRPS ? ASZ_AT(work->shop.roots, CHIRP_AT + index) : ASZ_AT(work->args->pass.chirp, whole);
}

#endif
