/* Finding and unpacking the samples in a window. See steps.h for the constants. */
#ifndef ASZ_SPEC_GPU_KERNEL_SAMPLES_H
#define ASZ_SPEC_GPU_KERNEL_SAMPLES_H

#include "dialect/kernel.h"
#include "spec/gpu/kernel/arguments.h"
#include "spec/math/unpack.h"

/* A thread that does whole frames loads whole samples, which then merge into wide loads. Otherwise it loads
 * only its polarisation. */
#if BITS == 32
typedef asz_complex packed;
#elif BITS == 16 || (STAGES == 1 && BITS * STREAMS == 16)
typedef uint32_t packed;
#elif BITS == 8 || (STAGES == 1 && BITS * STREAMS == 8)
typedef uint16_t packed;
#else
typedef uint8_t packed;
#endif
#define NUMBERS_PACKED ((int)sizeof(packed) * 4 / BITS)

/* Lines and windows start on 16 bytes, so a frame's alignment follows from its length. */
#define FRAME_BITS ((int64_t)LENGTH * STREAMS * 2 * BITS)
#define FRAME_ALIGNMENT (FRAME_BITS % 128 == 0 ? 16 : FRAME_BITS % 64 == 0 ? 8 : FRAME_BITS % 32 == 0 ? 4 : 1)

typedef ASZ_SPAN(const packed) packed_span;

/* One stream's sample `index` in a frame, and in the frames that follow it. */
typedef struct {
    int64_t frame_start; /* in the window */
    int64_t to_presence; /* from there */
    int index, stream;
} column;

/* The word that holds a column's number so many frames `later`, and its place there. */
ASZ_INLINE packed word_of(const asz_spectra_args *args, column at, int later, int *place) {
    const uint64_t numbers_before = (uint64_t)at.frame_start * STREAMS;
    const int64_t numbers_between = (int64_t)later * LENGTH * STREAMS;
    packed_span window = {(const packed *)args->window, args->window_bytes / (int64_t)sizeof(packed)};
    int number = at.index * STREAMS + at.stream;
    if (FRAME_BITS % 8 == 0) { /* the words between are then a constant of their own, which costs nothing */
        ASZ_ADVANCE(window, const packed, (int64_t)(numbers_before / NUMBERS_PACKED), FRAME_ALIGNMENT);
        ASZ_ADVANCE(window, const packed, numbers_between / NUMBERS_PACKED, FRAME_ALIGNMENT);
    } else {
        ASZ_ADVANCE(window, const packed, (int64_t)((numbers_before + numbers_between) / NUMBERS_PACKED), 1);
        number += (int)((numbers_before + numbers_between) % NUMBERS_PACKED);
    }
    *place = number & (NUMBERS_PACKED - 1);
    return ASZ_AT(window, NUMBERS_PACKED == 1 ? number : number >> 1);
}

ASZ_INLINE asz_complex sample_of(const asz_spectra_args *args, column at, int later) {
    int place = 0;
#if BITS == 2
    const column presence = {at.frame_start + at.to_presence, 0, at.index, 0};
    if (word_of(args, presence, later, &place) == 0)
        return asz_make(0, 0);
#endif
    const packed word = word_of(args, at, later, &place);
#if BITS == 32
    return word;
#elif FLOATING
    return asz_make(asz_half_field(word, 0), asz_half_field(word, 16));
#else
    return asz_unpack_complex(word, place, BITS, !FILTERED);
#endif
}

#endif
