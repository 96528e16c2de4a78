/* The way out of a pass whose bins are left in the tile: because they are out of order, because a stage's
 * threads would write too short runs of them, or because they must be unpacked. */
#ifndef ASZ_FFT_GPU_KERNEL_EXIT_H
#define ASZ_FFT_GPU_KERNEL_EXIT_H

#include "fft/gpu/kernel/bins.h"
#include "fft/gpu/kernel/packing.h"

enum { BINS_AT_ONCE = UNPACKS ? 4 : 8 };

#define EXIT_WIDTH (MIRRORS ? WIDTH / 2 : WIDTH)

ASZ_INLINE port exit_port(const assignment *work) {
    const unsigned thread = (unsigned)asz_thread();
    const bool across = STORES_ACROSS || EXIT_WIDTH == 1;
    port end = port_of(work, (int)(across ? thread % EXIT_WIDTH : thread / EXIT_TEAM));
    end.lowest = (int)(across ? thread / EXIT_WIDTH : thread % EXIT_TEAM);
    end.exists = end.exists && (EXIT_WIDTH * EXIT_TEAM == ASZ_THREADS || thread < EXIT_WIDTH * EXIT_TEAM);
    return end;
}

/* A bin on its way out, and the one that mirrors it. */
typedef struct {
    port end;
    int point; /* of the port's */
    asz_complex value, mirror;
} traveller;

/* Of a bin and its mirror, only one travels. Bin LENGTH mirrors bin 0. */
ASZ_INLINE bool leads_its_mirror(const assignment *work, const port *end, int point) {
    const int bin = bin_of(work, end, point);
    if (!MIRRORS)
        return (point + 1) * BIN_STEP <= EXIT_BINS || bin < EXIT_BINS;
    const bool mirrors_itself = (2 * end->transform - MIRROR_SUM) % TRANSFORMS == 0;
    return is_inside(end, bin, point * BIN_STEP, BIN_STEP, WHOLE_CHIRPS ? LENGTH + 1 : TOTAL) &&
           (!mirrors_itself || whole_index(end, bin) <= LENGTH / 2);
}

ASZ_INLINE traveller traveller_of(const assignment *work, const writers *ends, int frame, int point) {
    traveller one;
    one.end = FLAT_EXIT ? flat_port(work, point, EXIT_BINS, EXIT_TURNS) : ends->ports[0];
    one.point = FLAT_EXIT ? 0 : point;
    one.end.exists = point < EXIT_POINTS && has_frame(&one.end, frame) &&
                     (FLAT_EXIT || (UNPACKS ? leads_its_mirror(work, &one.end, point)
                                            : bin_exists(work, &one.end, point)));
    one.value = one.mirror = asz_make(0, 0);
    return one;
}

ASZ_INLINE asz_complex bin_in_tile(const assignment *work, int slot, int first, int offset) {
    return ASZ_AT(work->shop.tile, slot * SLOT_PITCH + place_of_bin(&work->shop, first, offset));
}

ASZ_INLINE void finish_with_mirror(const assignment *work, traveller *one) {
    const int offset = one->point * BIN_STEP, bin = one->end.lowest + offset, slot = one->end.mine.slot;
    const WHOLE_INT whole = whole_index(&one->end, bin);
    const bool is_zero = offset == 0 && whole == 0;
    const int other_first =
        is_zero ? 0 : (int)((WHOLE_UNSIGNED)(LENGTH - one->end.transform) / TRANSFORMS) - one->end.lowest;
    one->value = one->mirror = true_bin(work, other_first - offset, is_zero ? 0 : LENGTH - whole,
                                        bin_in_tile(work, slot + MIRRORS * EXIT_WIDTH, other_first, -offset));
    if (!WHOLE_CHIRPS || whole < LENGTH)
        one->value = true_bin(work, bin, whole, bin_in_tile(work, slot, one->end.lowest, offset));
    unpack_bins(&work->shop, whole, &one->value, &one->mirror);
    one->value = step_finish(&work->args->step, &one->end.sequence, whole, one->value);
    if (LENGTH % 2 == 1 || whole != LENGTH / 2)
        one->mirror = step_finish(&work->args->step, &one->end.sequence, LENGTH - whole, one->mirror);
}

ASZ_INLINE void write_mirror(const assignment *work, const traveller *one, step_state *state) {
    const WHOLE_INT whole = whole_index(&one->end, bin_of(work, &one->end, one->point));
    if (LENGTH % 2 == 1 || whole != LENGTH / 2)
        step_store(&work->args->step, &one->end.sequence, state, 0, 0, LENGTH - whole, one->mirror);
}

ASZ_INLINE void exit_some(const assignment *work, writers *ends, int frame, int stream, int first) {
    traveller some[BINS_AT_ONCE];
    ASZ_UNROLL
    for (int i = 0; i < BINS_AT_ONCE; i++) {
        traveller *one = &some[i];
        *one = traveller_of(work, ends, frame, first + i);
        if (one->end.exists && UNPACKS)
            finish_with_mirror(work, one);
        else if (one->end.exists)
            one->value =
                finish_bin(work, ends, &one->end, one->point,
                           bin_in_tile(work, one->end.mine.slot, one->end.lowest, one->point * BIN_STEP));
    }
    ASZ_UNROLL
    for (int i = 0; i < BINS_AT_ONCE; i++) {
        if (!some[i].end.exists)
            continue;
        step_state *state = &ends->states[0][first + i];
        write_bin(work, &some[i].end, frame, stream, some[i].point, some[i].value, state);
        if (UNPACKS)
            write_mirror(work, &some[i], state);
    }
}

ASZ_INLINE void run_exit(const assignment *work, writers *ends, int frame, int stream) {
    ASZ_UNROLL
    for (int first = 0; first < EXIT_POINTS; first += BINS_AT_ONCE)
        exit_some(work, ends, frame, stream, first);
}

#endif
