/* The kernel of every pass. The planner's constants and the caller's steps come before this file; see
 * fft/gpu/plan.h for the steps and fft/gpu/prelude.c for the constants. */
#ifndef ASZ_FFT_GPU_KERNEL_PASS_H
#define ASZ_FFT_GPU_KERNEL_PASS_H

#include "fft/gpu/kernel/ends.h"
#include "fft/gpu/kernel/stages.h"

typedef struct {
    const kernel_args *args;
    assignment work;
    workshop shop;
    asz_complex_span twist_steps;
    port reader; /* taken `in_round` as each comes */
    port writers[ROUNDS(FINAL_STAGE)];
    step_state states[ROUNDS(FINAL_STAGE)][POINTS(FINAL_STAGE)];
} thread_state;

ASZ_INLINE assignment assignment_of(const kernel_args *args, int64_t block) {
    assignment work = {block * WIDTH, 0, 0, args->pass.frames};
    if (LEVELS > 1) {
        work.transform = (int)(block % TILES) * COLUMNS;
        work.sequence = block / TILES / (STORES ? 1 : args->pass.frames) * TOGETHER;
    }
    if (!STORES) {
        work.first_frame = (int)(block / TILES % args->pass.frames);
        /* Blocks that run at the same time then find a filter's samples and coefficients in the cache. */
        if (LOADS && FILTERS) {
            work.first_frame = (int)(block % args->pass.frames);
            work.transform = (int)(block / args->pass.frames % TILES) * COLUMNS;
        }
        work.end_frame = work.first_frame + 1;
    }
    if (ONE_SEQUENCE) {
        const step_sequence only = step_begin(&args->step, args->pass.first_sequence + work.sequence);
        work.end_frame = step_frames(&only) < work.end_frame ? step_frames(&only) : work.end_frame;
    }
    return work;
}

ASZ_INLINE void prepare_twists(thread_state *self) {
    ASZ_UNROLL
    for (int round = 0; round < ROUNDS(FINAL_STAGE); round++) {
        port *writer = &self->writers[round];
        writer->twist = twist_root(&self->shop, twist_slope(writer->transform) * writer->lowest +
                                                    twist_offset(writer->transform));
    }
    for (int i = asz_thread(); i < RADIX(FINAL_STAGE) * WIDTH; i += ASZ_THREADS)
        ASZ_AT(self->twist_steps, i) = twist_root(
            &self->shop, twist_slope(self->work.transform + i % COLUMNS) * (i / WIDTH) * FINAL_BIN_STEP);
    if (STAGES == 1)
        asz_barrier();
}

/* Small butterflies go several rounds at a time, so that many loads are in flight. */
#define ROUNDS_AT_ONCE (MOST_POINTS / (TOGETHER * RADIX(0)))

ASZ_INLINE void run_first_rounds(const thread_state *self, int first, int frame, int stream) {
    port readers[ROUNDS_AT_ONCE];
    /* Unless they are set on every path, the compiler keeps their registers through the whole frame. */
    asz_complex values[ROUNDS_AT_ONCE][TOGETHER * RADIX(0)] = {0};
    ASZ_UNROLL
    for (int i = 0; i < ROUNDS_AT_ONCE; i++)
        readers[i] = in_round(self->reader, 0, first + i, LOADS_ACROSS);
    /* Asked once for all rounds, since no load moves past a branch. */
    const bool works = has_frame(&self->reader, frame);
    if (works) {
        ASZ_UNROLL
        for (int i = 0; i < ROUNDS_AT_ONCE; i++)
            if (readers[i].exists)
                read_points(self->args, &self->work, &readers[i], frame, stream, values[i]);
        ASZ_UNROLL
        for (int i = 0; i < ROUNDS_AT_ONCE; i++)
            if (readers[i].exists)
                transform_layers(&self->shop, &readers[i].mine, values[i]);
    }
    /* Only now must the previous frame have left the tile, so its stragglers overlap with the loads. */
    if (first == 0)
        asz_barrier();
    ASZ_UNROLL
    for (int i = 0; i < ROUNDS_AT_ONCE; i++)
        if (works && readers[i].exists)
            scatter_layers(&self->shop, readers[i].mine, values[i]);
}

ASZ_INLINE void run_first_stage(const thread_state *self, int frame, int stream) {
#if CONVOLVES /* whose code is long enough to keep a first run waiting */
    ASZ_NO_UNROLL
#else
    ASZ_UNROLL
#endif
    for (int first = 0; first < ROUNDS(0); first += ROUNDS_AT_ONCE)
        run_first_rounds(self, first, frame, stream);
    asz_barrier();
}

/* The last stage, the product with the filter, and the first stage of the way back, without leaving
 * registers. The way back is a forward transform of the conjugate. */
ASZ_INLINE void run_filter_stage(const thread_state *self) {
    ASZ_NO_UNROLL
    for (int round = 0; round < ROUNDS(LAST_STAGE); round++) {
        const task mine = task_of(LAST_STAGE, round, STORES_ACROSS);
        const int row = TILE_CHIRPS ? 0 : self->work.transform + mine.slot;
        if (!mine.exists || row >= TRANSFORMS)
            continue;
        asz_complex values[MOST_POINTS];
        transform_from_tile(&self->shop, LAST_STAGE, &mine, values);
        ASZ_UNROLL
        for (int point = 0; point < POINTS(LAST_STAGE); point++) {
            const int bin = mine.low_bin + point * EARLIER(LAST_STAGE);
            values[point] =
                asz_conj(asz_mul(values[point], ASZ_AT(self->args->pass.filter, row * TILE_LENGTH + bin)));
        }
        butterfly(LAST_STAGE, values);
        scatter(&self->shop, LAST_STAGE, &mine, values);
    }
    asz_barrier();
}

ASZ_INLINE void run_final_stage(thread_state *self, int frame, int stream) {
    ASZ_UNROLL
    for (int round = 0; round < ROUNDS(FINAL_STAGE); round++) {
        const port *writer = &self->writers[round];
        if (!has_frame(writer, frame))
            continue;
        asz_complex values[MOST_POINTS];
        if (STAGES == 1) {
            read_points(self->args, &self->work, writer, frame, stream, values);
            butterfly(0, values);
        } else if (CONVOLVES) {
            transform_back_from_tile(&self->shop, 0, &writer->mine, values);
        } else {
            transform_from_tile(&self->shop, LAST_STAGE, &writer->mine, values);
        }
        finish_bins(self->args, &self->shop, self->twist_steps, writer, values);
        write_bins(self->args, &self->work, &self->shop, writer, frame, stream, values, self->states[round]);
    }
}

ASZ_INLINE void transform_frame(thread_state *self, int frame, int stream) {
    if (STAGES > 1)
        run_first_stage(self, frame, stream);
#define RUN_STAGE(stage) run_inner_stage(&self->shop, stage, false);
    FOR_EACH_INNER_STAGE(RUN_STAGE)
    if (CONVOLVES) {
        run_filter_stage(self);
#define RUN_STAGE_BACK(stage) run_inner_stage(&self->shop, LAST_STAGE - (stage), true);
        FOR_EACH_INNER_STAGE(RUN_STAGE_BACK)
    }
    run_final_stage(self, frame, stream);
}

ASZ_INLINE void end_sequences(const thread_state *self) {
    ASZ_UNROLL
    for (int round = 0; round < ROUNDS(FINAL_STAGE); round++) {
        const port *writer = &self->writers[round];
        ASZ_UNROLL
        for (int point = 0; point < POINTS(FINAL_STAGE); point++)
            if (writer->exists && bin_exists(writer, point))
                step_end(&self->args->step, &writer->sequence, &self->states[round][point],
                         whole_index(writer, bin_of(&self->shop, writer, point)));
    }
}

ASZ_KERNEL(asz_fft_pass, kernel_args) {
    thread_state self;
    self.args = &args;
    self.work = assignment_of(&args, asz_block());
    self.shop.roots = args.pass.roots;
    self.shop.orders = args.pass.orders;
    ASZ_USE_SHARED(self.shop.tile, asz_complex, 0, TILE_POINTS);
    ASZ_USE_SHARED(self.twist_steps, asz_complex, TILE_POINTS * sizeof(asz_complex), TWIST_STEPS);
    self.reader = port_of(&args, &self.work, 0, LOADS_ACROSS);
    const port writer = port_of(&args, &self.work, FINAL_STAGE, STORES_ACROSS);
    ASZ_UNROLL
    for (int round = 0; round < ROUNDS(FINAL_STAGE); round++) {
        self.writers[round] = in_round(writer, FINAL_STAGE, round, STORES_ACROSS);
        ASZ_UNROLL
        for (int point = 0; point < POINTS(FINAL_STAGE); point++) {
            const step_state zero = {0};
            self.states[round][point] = zero;
        }
    }
    if (!STORES)
        prepare_twists(&self);
    /* Without barriers a thread has one task and can stop by itself, which leaves no branch between streams.
     */
    if (STAGES == 1 && !ONE_SEQUENCE)
        self.work.end_frame = self.writers[0].exists ? step_frames(&self.writers[0].sequence) : 0;

    ASZ_NO_UNROLL
    for (int frame = self.work.first_frame; frame < self.work.end_frame; frame++) {
        STREAM_LOOP
        for (int stream = 0; stream < STREAMS; stream++)
            transform_frame(&self, frame, stream);
    }
    if (STORES)
        end_sequences(&self);
}

#endif
