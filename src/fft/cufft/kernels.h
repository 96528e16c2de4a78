/* What cuFFT leaves to its caller: scaling, conjugating, and a Hermitian copy of the input that it may spoil.
 */
#ifndef ASZ_FFT_CUFFT_KERNELS_H
#define ASZ_FFT_CUFFT_KERNELS_H

#include "dialect/kernel.h"
#include "fft/cufft/arguments.h"

typedef struct {
    int64_t bin, offset;
    int64_t mirror; /* the offset at the opposite frequencies of all but the first dimension and the last */
} walk_place;

ASZ_INLINE int64_t walk_number(int64_t block, int turn) {
    return (block * ASZ_WALK_ELEMENTS_PER_THREAD + turn) * ASZ_THREADS + asz_thread();
}

ASZ_INLINE walk_place walk_to(const asz_walk *walk, int64_t number) {
    walk_place place = {0, 0, 0};
    ASZ_UNROLL
    for (int i = 0; i < ASZ_WALK_DIMENSIONS; i++) {
        if (i >= walk->dimensions)
            break;
        const bool is_last = i == walk->dimensions - 1;
        const int64_t rest = is_last ? 0 : number / walk->counts[i], at = number - rest * walk->counts[i];
        if (i == 0)
            place.bin = at;
        place.offset += at * walk->strides[i];
        place.mirror += (i == 0 || is_last || at == 0 ? at : walk->counts[i] - at) * walk->strides[i];
        number = rest;
    }
    return place;
}

ASZ_INLINE asz_complex walk_scale(const asz_walk *walk, asz_complex value) {
    return asz_make((asz_real)walk->re_factor * value.re, (asz_real)walk->im_factor * value.im);
}

/* NumPy transforms the other axes first, and then ignores the imaginary parts of the halved axis's end bins.
 * That is to keep the Hermitian part of those two planes. The last dimension is the batch. */
ASZ_KERNEL(cufft_copy_input, asz_walk) {
    asz_complex values[ASZ_WALK_ELEMENTS_PER_THREAD];
    ASZ_UNROLL
    for (int turn = 0; turn < ASZ_WALK_ELEMENTS_PER_THREAD; turn++) {
        if (walk_number(asz_block(), turn) >= args.elements)
            break;
        const walk_place place = walk_to(&args, walk_number(asz_block(), turn));
        const bool is_end = place.bin == 0 || place.bin == args.last_bin;
        values[turn] = ASZ_AT(args.array, place.offset);
        if (is_end && place.mirror == place.offset)
            values[turn].im = 0;
        else if (is_end)
            values[turn] = asz_scale_add(0.5F, asz_conj(ASZ_AT(args.array, place.mirror)),
                                         asz_scale(0.5F, values[turn]));
    }
    ASZ_UNROLL
    for (int turn = 0; turn < ASZ_WALK_ELEMENTS_PER_THREAD; turn++)
        if (walk_number(asz_block(), turn) < args.elements)
            ASZ_AT(args.packed, walk_number(asz_block(), turn)) = walk_scale(&args, values[turn]);
}

ASZ_KERNEL(cufft_scale_output, asz_walk) {
    asz_complex values[ASZ_WALK_ELEMENTS_PER_THREAD];
    int64_t offsets[ASZ_WALK_ELEMENTS_PER_THREAD];
    ASZ_UNROLL
    for (int turn = 0; turn < ASZ_WALK_ELEMENTS_PER_THREAD; turn++) {
        offsets[turn] = walk_to(&args, walk_number(asz_block(), turn)).offset;
        if (walk_number(asz_block(), turn) < args.elements)
            values[turn] = ASZ_AT(args.array, offsets[turn]);
    }
    ASZ_UNROLL
    for (int turn = 0; turn < ASZ_WALK_ELEMENTS_PER_THREAD; turn++)
        if (walk_number(asz_block(), turn) < args.elements)
            ASZ_AT(args.array, offsets[turn]) = walk_scale(&args, values[turn]);
}

#endif
