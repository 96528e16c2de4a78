/* The two ends of a pass: points come from the load step or scratch memory, and bins go to the store step or
 * scratch memory. Bluestein's chirps and an inverse's conjugations are applied here. */
#ifndef ASZ_FFT_GPU_KERNEL_ENDS_H
#define ASZ_FFT_GPU_KERNEL_ENDS_H

#include "dialect/streaming.h"
#include "fft/gpu/kernel/levels.h"
#include "fft/gpu/kernel/wide_stage.h"

/* A convolution leaves the tile by the first stage's transpose. */
#define FINAL_STAGE (CONVOLVES ? 0 : LAST_STAGE)
#define FINAL_BIN_STEP BUTTERFLIES(FINAL_STAGE)

/* Either the tile is longer than this pass's transforms, or all the levels are longer than the whole one. */
#define TILE_CHIRPS (TILE_LENGTH > SIZE)
#define WHOLE_CHIRPS (TOTAL > LENGTH)

typedef struct {
    asz_pass_args pass;
    step_args step;
} kernel_args;

/* A block takes WIDTH sequences of a single pass, or else COLUMNS transforms of TOGETHER sequences: in all
 * their frames if the pass stores, and otherwise in one. */
#define ONE_SEQUENCE (LEVELS > 1 ? TOGETHER == 1 : WIDTH == 1)
typedef struct {
    int64_t sequence; /* the first, counted within the launch */
    int transform;    /* the first */
    int first_frame, end_frame;
} assignment;

/* A task of the first or final stage, with its place in the work. */
typedef struct {
    task mine;
    step_sequence sequence;
    bool exists; /* rather than lying beyond the tile or the work */
    int transform;
    int lowest;        /* index or bin of the task's first point */
    asz_complex twist; /* of the lowest bin */
} port;

ASZ_INLINE int layer_of(const task *mine) {
    return TOGETHER == 1 ? 0 : mine->slot / COLUMNS;
}

/* It has a slot, but no task until it is taken `in_round`. */
ASZ_INLINE port port_of(const kernel_args *args, const assignment *work, int stage, bool across) {
    port end;
    end.mine = task_of(stage, 0, across);
    const int column = TOGETHER == 1 ? end.mine.slot : end.mine.slot % COLUMNS;
    end.transform = LEVELS == 1 ? 0 : work->transform + column;
    const int64_t sequence = work->sequence + layer_of(&end.mine) + (LEVELS == 1 ? column * TOGETHER : 0);
    end.exists = (LEVELS == 1 || TRANSFORMS % COLUMNS == 0 || end.transform < TRANSFORMS) &&
                 (ONE_SEQUENCE || sequence < args->pass.sequences);
    end.sequence = step_begin(&args->step, args->pass.first_sequence + sequence);
    end.lowest = 0;
    end.twist = asz_make(1, 0);
    return end;
}

ASZ_INLINE port in_round(port end, int stage, int round, bool across) {
    end.mine = task_of(stage, round, across);
    end.exists = end.exists && end.mine.exists && round < ROUNDS(stage);
    end.lowest = stage == 0 ? end.mine.tail : end.mine.low_bin;
    return end;
}

/* The loop over frames ends by itself where a block, or a thread without barriers, has one sequence. */
ASZ_INLINE bool has_frame(const port *end, int frame) {
    return end->exists && (ONE_SEQUENCE || STAGES == 1 || frame < step_frames(&end->sequence));
}

/* From the task's first point on. */
ASZ_INLINE asz_complex_span scratch_of(const kernel_args *args, const assignment *work, const port *end,
                                       int frame, int stream) {
    const int64_t array =
        ((work->sequence + layer_of(&end->mine)) * args->pass.frames + frame) * STREAMS + stream;
    asz_complex_span scratch = args->pass.scratch;
    ASZ_ADVANCE(scratch, asz_complex,
                array * SCRATCH_FRAME + (scratch_place(end->transform) + scratch_distance(end->lowest)),
                sizeof(asz_complex));
    return scratch;
}

/* Of a point or bin of this pass, in the whole transform. Only for a pass that loads or stores. */
ASZ_INLINE int whole_index(const port *end, int index) {
    return end->transform + index * TRANSFORMS;
}

/* False in the padding of a chirp. `index` lies among the `run` from `least`, which are constants and so
 * settle most cases at compile time. */
ASZ_INLINE bool is_inside(const port *end, int index, int least, int run, bool at_whole_end) {
    if (TILE_CHIRPS)
        return least + run <= SIZE || (least < SIZE && index < SIZE);
    if (WHOLE_CHIRPS && at_whole_end)
        return (least + run) * TRANSFORMS <= LENGTH ||
               (least * TRANSFORMS < LENGTH && whole_index(end, index) < LENGTH);
    return true;
}

ASZ_INLINE asz_complex chirp_at(const kernel_args *args, const port *end, int index) {
    return ASZ_AT(args->pass.chirp, TILE_CHIRPS ? index : whole_index(end, index));
}

/* One point of each of the column's slots. */
ASZ_INLINE void read_point(const kernel_args *args, const assignment *work, const port *end, int frame,
                           int stream, int least, asz_complex *layers) {
#if TOGETHER > 1
    step_load_together(&args->step, &end->sequence, frame, stream, whole_index(end, end->lowest + least),
                       layers);
#else
    if (LOADS) {
        layers[0] =
            step_load(&args->step, &end->sequence, frame, stream, whole_index(end, end->lowest + least));
    } else {
        const asz_complex_span scratch = scratch_of(args, work, end, frame, stream);
        layers[0] = ASZ_AT(scratch, scratch_distance(least));
    }
#endif
}

/* `values` is [layer][point]. */
ASZ_INLINE void read_points(const kernel_args *args, const assignment *work, const port *end, int frame,
                            int stream, asz_complex *values) {
    ASZ_UNROLL
    for (int point = 0; point < RADIX(0); point++) {
        const int least = point * LATER(0), index = end->lowest + least;
        asz_complex layers[TOGETHER];
        ASZ_UNROLL
        for (int layer = 0; layer < TOGETHER; layer++)
            layers[layer] = asz_make(-(asz_scalar)0, -(asz_scalar)0); /* adding this zero can be left out */
        if (is_inside(end, index, least, LATER(0), LOADS)) {
            read_point(args, work, end, frame, stream, least, layers);
            ASZ_UNROLL
            for (int layer = 0; layer < TOGETHER; layer++) {
                if (LOADS && INVERSE)
                    layers[layer] = asz_conj(layers[layer]);
                if (TILE_CHIRPS || (WHOLE_CHIRPS && LOADS))
                    layers[layer] = asz_mul(layers[layer], chirp_at(args, end, index));
            }
        }
        ASZ_UNROLL
        for (int layer = 0; layer < TOGETHER; layer++)
            values[layer * RADIX(0) + point] = layers[layer];
    }
}

ASZ_INLINE bool bin_exists(const port *end, int point) {
    const int least = point * FINAL_BIN_STEP;
    return point_exists(FINAL_STAGE, &end->mine, point) &&
           is_inside(end, end->lowest + least, least, FINAL_BIN_STEP, STORES);
}

ASZ_INLINE int bin_of(const workshop *shop, const port *end, int point) {
    return end->lowest + digit_of(shop, FINAL_STAGE, &end->mine, point) * FINAL_BIN_STEP;
}

/* `twist_steps` has the twist from the lowest bin to each other, for every slot. */
ASZ_INLINE void finish_bins(const kernel_args *args, const workshop *shop, asz_complex_span twist_steps,
                            const port *end, asz_complex *values) {
    ASZ_UNROLL
    for (int point = 0; point < POINTS(FINAL_STAGE); point++) {
        if (!bin_exists(end, point))
            continue;
        asz_complex value = values[point];
        if (TILE_CHIRPS || (WHOLE_CHIRPS && STORES)) {
            value = asz_conj(value);
            if (!(STORES && IGNORES_PHASE))
                value = asz_mul(value, chirp_at(args, end, bin_of(shop, end, point)));
        }
        if (!STORES) {
            const int digit = digit_of(shop, FINAL_STAGE, &end->mine, point);
            value = asz_mul(value, asz_mul(end->twist, ASZ_AT(twist_steps, digit * WIDTH + end->mine.slot)));
        }
        values[point] = STORES && INVERSE ? asz_conj(value) : value;
    }
}

ASZ_INLINE void write_bins(const kernel_args *args, const assignment *work, const workshop *shop,
                           const port *end, int frame, int stream, const asz_complex *values,
                           step_state *states) {
    ASZ_UNROLL
    for (int point = 0; point < POINTS(FINAL_STAGE); point++) {
        if (!bin_exists(end, point))
            continue;
        const int bin = bin_of(shop, end, point);
        if (STORES) {
            step_store(&args->step, &end->sequence, &states[point], frame, stream, whole_index(end, bin),
                       values[point]);
        } else {
            const asz_complex_span scratch = scratch_of(args, work, end, frame, stream);
            asz_stream_out(&ASZ_AT(scratch, scratch_distance(bin - end->lowest)), values[point]);
        }
    }
}

#endif
