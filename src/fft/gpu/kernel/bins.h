/* What becomes of a finished bin: it goes to the store step, or with its twist to scratch memory.
 *
 * A writer is a task of the final stage, and has that stage's bins. A pass that EXITS leaves its bins in the
 * tile instead, and a writer is then one of a team that takes a slot's bins in their order. */
#ifndef ASZ_FFT_GPU_KERNEL_BINS_H
#define ASZ_FFT_GPU_KERNEL_BINS_H

#include "dialect/streaming.h"
#include "fft/gpu/kernel/ports.h"
#include "fft/gpu/kernel/wide_stage.h"

/* Bluestein's convolution ends with the first stage's transpose. */
#define FINAL_STAGE (CONVOLVES ? 0 : LAST_STAGE)
#define WRITERS (EXITS ? 1 : ROUNDS(FINAL_STAGE))
#define WRITER_POINTS (EXITS ? EXIT_POINTS : POINTS(FINAL_STAGE))
#define WRITER_IS_WIDE (!EXITS && IS_WIDE(FINAL_STAGE))
#define BIN_STEP (EXITS ? EXIT_TEAM : BUTTERFLIES(FINAL_STAGE))

typedef struct {
    port ports[WRITERS];
    step_state states[WRITERS][WRITER_POINTS];
    asz_complex_span twist_steps; /* from a writer's lowest bin to each other, for every slot */
} writers;

/* How many steps a writer's point lies after its lowest bin. */
ASZ_INLINE int steps_to(const assignment *work, const port *end, int point) {
    return WRITER_IS_WIDE ? digit_of(&work->shop, FINAL_STAGE, &end->mine, point) : point;
}

ASZ_INLINE int bin_of(const assignment *work, const port *end, int point) {
    return end->lowest + steps_to(work, end, point) * BIN_STEP;
}

ASZ_INLINE bool bin_exists(const assignment *work, const port *end, int point) {
    const WHOLE_INT limit = STORES ? STORED : TOTAL;
    if (WRITER_IS_WIDE)
        return point_exists(FINAL_STAGE, &end->mine, point) &&
               is_inside(end, bin_of(work, end, point), 0, SIZE, limit);
    return is_inside(end, bin_of(work, end, point), point * BIN_STEP, BIN_STEP, limit);
}

ASZ_INLINE void prepare_twists(const assignment *work, writers *ends) {
    for (int i = asz_thread(); i < TWIST_STEPS; i += ASZ_THREADS) {
        const WHOLE_INT slope = twist_slope(transform_of(column_of(work, i % WIDTH), false));
        ASZ_AT(ends->twist_steps, i) = twist_root(&work->shop, slope * (i / WIDTH) * BIN_STEP);
    }
    if (TILE_POINTS == 0)
        asz_barrier();
}

ASZ_INLINE port with_twist(const assignment *work, port end) {
    if (!STORES)
        end.twist =
            twist_root(&work->shop, twist_slope(end.transform) * end.lowest + twist_offset(end.transform));
    return end;
}

/* Undoes what the way in did for Bluestein's algorithm or an inverse. */
ASZ_INLINE asz_complex true_bin(const assignment *work, int bin, WHOLE_INT whole, asz_complex value) {
    if (TILE_CHIRPS || (WHOLE_CHIRPS && STORES)) {
        value = asz_conj(value);
        if (!(STORES && IGNORES_PHASE))
            value = asz_mul(value, chirp_at(work, bin, whole));
    }
    return STORES && INVERSE ? asz_conj(value) : value;
}

/* All that reads memory comes here, for several bins before any is written, so that the reads can overlap. */
ASZ_INLINE asz_complex finish_bin(const assignment *work, const writers *ends, const port *end, int point,
                                  asz_complex value) {
    const int bin = bin_of(work, end, point);
    value = true_bin(work, bin, whole_index(end, bin), value);
    if (STORES)
        return step_finish(&work->args->step, &end->sequence, whole_index(end, bin), value);
    if (!WRITER_IS_WIDE && point == 0)
        return asz_mul(value, end->twist);
    const asz_complex step = ASZ_AT(ends->twist_steps, steps_to(work, end, point) * WIDTH + end->mine.slot);
    return asz_mul(value, asz_mul(end->twist, step));
}

ASZ_INLINE void write_bin(const assignment *work, const port *end, int frame, int stream, int point,
                          asz_complex value, step_state *state) {
    const int bin = bin_of(work, end, point);
    if (STORES) {
        step_store(&work->args->step, &end->sequence, state, frame, stream, whole_index(end, bin), value);
    } else {
        const asz_complex_span scratch = scratch_of(work, end, frame, stream);
        asz_stream_out(&ASZ_AT(scratch, scratch_distance(bin - end->lowest)), value);
    }
}

#endif
