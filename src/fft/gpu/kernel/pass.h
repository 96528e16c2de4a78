/* The kernel of every pass. The planner's constants and the caller's steps come before this file; see
 * fft/gpu/plan.h for the steps and fft/gpu/prelude.c for the constants. */
#ifndef ASZ_FFT_GPU_KERNEL_PASS_H
#define ASZ_FFT_GPU_KERNEL_PASS_H

#include "fft/gpu/kernel/entry.h"
#include "fft/gpu/kernel/exit.h"
#include "fft/gpu/kernel/filter_stage.h"

ASZ_INLINE void prepare_writers(const assignment *work, writers *ends) {
    const port first = EXITS ? exit_port(work) : stage_port(work, FINAL_STAGE, STORES_ACROSS);
    ASZ_UNROLL
    for (int round = 0; round < WRITERS; round++) {
        ends->ports[round] =
            with_twist(work, EXITS ? first : in_round(work, first, FINAL_STAGE, round, STORES_ACROSS));
        ASZ_UNROLL
        for (int point = 0; point < WRITER_POINTS; point++) {
            const step_state zero = {0};
            ends->states[round][point] = zero;
        }
    }
}

ASZ_INLINE void run_final_stage(const assignment *work, writers *ends, int frame, int stream) {
    ASZ_UNROLL
    for (int round = 0; round < WRITERS; round++) {
        const port *end = &ends->ports[round];
        if (!has_frame(end, frame))
            continue;
        asz_complex values[MOST_POINTS];
        if (STAGES == 1) {
            read_points(work, end, frame, stream, values);
            butterfly(0, values);
        } else if (CONVOLVES) {
            transform_back_from_tile(&work->shop, 0, &end->mine, values);
        } else {
            transform_from_tile(&work->shop, LAST_STAGE, &end->mine, values);
        }
        ASZ_UNROLL
        for (int point = 0; point < POINTS(FINAL_STAGE); point++)
            if (bin_exists(work, end, point))
                values[point] = finish_bin(work, ends, end, point, values[point]);
        ASZ_UNROLL
        for (int point = 0; point < POINTS(FINAL_STAGE); point++)
            if (bin_exists(work, end, point))
                write_bin(work, end, frame, stream, point, values[point], &ends->states[round][point]);
    }
}

ASZ_INLINE void transform_frame(const assignment *work, const port *reader, writers *ends, int frame,
                                int stream) {
#if FLAT_ENTRY
    enter_flat(work);
#elif TILE_POINTS > 0
    run_first_stage(work, reader, frame, stream);
#endif
#define RUN_STAGE(stage) run_inner_stage(&work->shop, stage, false);
    FOR_EACH_INNER_STAGE(RUN_STAGE)
#if CONVOLVES
    run_filter_stage(work);
#define RUN_STAGE_BACK(stage) run_inner_stage(&work->shop, stage, true);
    FOR_EACH_STAGE_BACK(RUN_STAGE_BACK)
#endif
    if (ONE_FRAME) /* so late that they take no registers during the stages */
        prepare_writers(work, ends);
#if EXITS
    run_exit(work, ends, frame, stream);
#else
    run_final_stage(work, ends, frame, stream);
#endif
}

ASZ_INLINE void end_sequences(const assignment *work, const writers *ends) {
    ASZ_UNROLL
    for (int round = 0; round < WRITERS; round++) {
        const port *end = &ends->ports[round];
        ASZ_UNROLL
        for (int point = 0; point < WRITER_POINTS; point++)
            if (end->exists && bin_exists(work, end, point))
                step_end(&work->args->step, &end->sequence, &ends->states[round][point],
                         whole_index(end, bin_of(work, end, point)));
    }
}

ASZ_KERNEL(asz_fft_pass, kernel_args) {
    assignment work;
    writers ends;
    work.args = &args;
    work.shop.roots = args.pass.roots;
    work.shop.orders = args.pass.orders;
    ASZ_USE_SHARED(work.shop.tile, asz_complex, 0, TILE_POINTS);
    ASZ_USE_SHARED(ends.twist_steps, asz_complex, TILE_POINTS * sizeof(asz_complex), TWIST_STEPS);
    assign(&work, asz_block());
    const port reader = stage_port(&work, 0, LOADS_ACROSS);
    if (!STORES)
        prepare_twists(&work, &ends);
#if ONE_FRAME
    transform_frame(&work, &reader, &ends, 0, 0);
#else
    prepare_writers(&work, &ends);
    /* Without barriers a thread has one task and can stop by itself, which leaves no branch between streams.
     */
    if (TILE_POINTS == 0 && !ONE_SEQUENCE)
        work.end_frame = ends.ports[0].exists ? step_frames(&ends.ports[0].sequence) : 0;
    ASZ_NO_UNROLL
    for (int frame = work.first_frame; frame < work.end_frame; frame++) {
        STREAM_LOOP
        for (int stream = 0; stream < STREAMS; stream++)
            transform_frame(&work, &reader, &ends, frame, stream);
    }
    if (STORES)
        end_sequences(&work, &ends);
#endif
}

#endif
