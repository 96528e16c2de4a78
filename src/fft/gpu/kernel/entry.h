/* The way into a pass: points come from the load step or scratch memory, and go through the first stage. */
#ifndef ASZ_FFT_GPU_KERNEL_ENTRY_H
#define ASZ_FFT_GPU_KERNEL_ENTRY_H

#include "fft/gpu/kernel/packing.h"
#include "fft/gpu/kernel/ports.h"
#include "fft/gpu/kernel/stages.h"

/* One point of each of the column's slots. */
ASZ_INLINE void fetch_point(const assignment *work, const port *end, int frame, int stream, int least,
                            asz_complex *layers) {
    const step_args *args = &work->args->step;
    const WHOLE_INT index = whole_index(end, end->lowest + least);
#if TOGETHER > 1
    step_load_together(args, &end->sequence, frame, stream, index, layers);
#else
    if (LOADS) {
        layers[0] = step_load(args, &end->sequence, frame, stream, index);
        if (PACKS)
            layers[0] = packed_bin(&work->shop, index, layers[0],
                                   step_load(args, &end->sequence, frame, stream, LENGTH - index));
    } else {
        const asz_complex_span scratch = scratch_of(work, end, frame, stream);
        layers[0] = ASZ_AT(scratch, scratch_distance(least));
    }
#endif
}

/* The point `least` after the port's lowest, which is below `run`. An inverse works on the conjugates. */
ASZ_INLINE void read_point(const assignment *work, const port *end, int frame, int stream, int least, int run,
                           asz_complex *layers) {
    const int index = end->lowest + least;
    ASZ_UNROLL
    for (int layer = 0; layer < TOGETHER; layer++)
        layers[layer] = NOTHING;
    if (!is_inside(end, index, least, run, LOADS ? LOADED : TOTAL))
        return;
    fetch_point(work, end, frame, stream, least, layers);
    ASZ_UNROLL
    for (int layer = 0; layer < TOGETHER; layer++) {
        if (LOADS && INVERSE)
            layers[layer] = asz_conj(layers[layer]);
        if (TILE_CHIRPS || (WHOLE_CHIRPS && LOADS))
            layers[layer] = asz_mul(layers[layer], chirp_at(work, index, whole_index(end, index)));
    }
}

/* `values` is [layer][point]. */
ASZ_INLINE void read_points(const assignment *work, const port *end, int frame, int stream,
                            asz_complex *values) {
    ASZ_UNROLL
    for (int point = 0; point < RADIX(0); point++) {
        asz_complex layers[TOGETHER];
        read_point(work, end, frame, stream, point * LATER(0), LATER(0), layers);
        ASZ_UNROLL
        for (int layer = 0; layer < TOGETHER; layer++)
            values[layer * RADIX(0) + point] = layers[layer];
    }
}

/* Small butterflies go several rounds at a time, so that many loads are in flight. */
#define ROUNDS_AT_ONCE (MOST_POINTS / (TOGETHER * RADIX(0)))

ASZ_INLINE void run_first_rounds(const assignment *work, const port *reader, int first, int frame,
                                 int stream) {
    port readers[ROUNDS_AT_ONCE];
    /* Unless they are set on every path, the compiler keeps their registers through the whole frame. */
    asz_complex values[ROUNDS_AT_ONCE][TOGETHER * RADIX(0)] = {0};
    ASZ_UNROLL
    for (int i = 0; i < ROUNDS_AT_ONCE; i++)
        readers[i] = in_round(work, *reader, 0, first + i, LOADS_ACROSS);
    /* Asked once for all rounds, since no load moves past a branch. */
    const bool works = has_frame(reader, frame);
    if (works) {
        ASZ_UNROLL
        for (int i = 0; i < ROUNDS_AT_ONCE; i++)
            if (readers[i].exists)
                read_points(work, &readers[i], frame, stream, values[i]);
        ASZ_UNROLL
        for (int i = 0; i < ROUNDS_AT_ONCE; i++)
            if (readers[i].exists)
                transform_layers(&work->shop, &readers[i].mine, values[i]);
    }
    /* Only now must the previous frame have left the tile, so its stragglers overlap with the loads. */
    if (first == 0 && !ONE_FRAME)
        asz_barrier();
    ASZ_UNROLL
    for (int i = 0; i < ROUNDS_AT_ONCE; i++)
        if (works && readers[i].exists)
            scatter_layers(&work->shop, readers[i].mine, values[i]);
}

ASZ_INLINE void run_first_stage(const assignment *work, const port *reader, int frame, int stream) {
#if CONVOLVES && PRIME == 0 /* whose code is long enough to keep a first run waiting */
    ASZ_NO_UNROLL
#else
    ASZ_UNROLL
#endif
    for (int first = 0; first < ROUNDS(0); first += ROUNDS_AT_ONCE)
        run_first_rounds(work, reader, first, frame, stream);
    asz_barrier();
}

/* In place of a first stage of radix 1. No load moves past a branch, so a thread that has nothing to read
 * reads what its neighbour does. */
ASZ_INLINE void enter_flat(const assignment *work) {
    asz_complex values[ENTRY_POINTS][TOGETHER];
    ASZ_UNROLL
    for (int point = 0; point < ENTRY_POINTS; point++) {
        const port end = flat_port(work, point, ENTRY_COUNT, ENTRY_TURNS);
        port source = port_of(work, end.mine.slot < work->sequences ? end.mine.slot : work->sequences - 1);
        source.lowest = end.lowest < ENTRY_COUNT ? end.lowest : ENTRY_COUNT - 1;
        read_point(work, &source, 0, 0, 0, ENTRY_COUNT, values[point]);
    }
    ASZ_UNROLL
    for (int point = 0; point < ENTRY_POINTS; point++) {
        const port end = flat_port(work, point, ENTRY_COUNT, ENTRY_TURNS);
        const int slot_start = end.mine.slot * SLOT_PITCH;
        if (end.exists)
            ASZ_AT(work->shop.tile, slot_start + place_of_tail(&work->shop, 1, (unsigned)end.lowest)) =
                values[point][0];
        /* Each point of half a spectrum, but the first, clears one of the other half. */
        if (ENTRY_COUNT < SIZE && end.exists && end.lowest > 0)
            ASZ_AT(work->shop.tile,
                   slot_start + place_of_tail(&work->shop, 1, (unsigned)(SIZE - end.lowest))) = NOTHING;
    }
    asz_barrier();
}

#endif
