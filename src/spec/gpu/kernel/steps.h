/* The spectrometer as steps of the FFT: unpacking on the way in, detection and summing on the way out.
 * BITS, PLANES and STOKES are defined before this file, and STREAMS counts the polarisations. */
#ifndef ASZ_SPEC_GPU_KERNEL_STEPS_H
#define ASZ_SPEC_GPU_KERNEL_STEPS_H

#include "dialect/kernel.h"
#include "spec/gpu/kernel/arguments.h"
#include "spec/math/detect.h"
#include "spec/math/unpack.h"

/* A thread that does whole frames loads whole samples, which then merge into wide loads. Otherwise it loads
 * only its polarisation. */
#if BITS == 16 || (STAGES == 1 && BITS * STREAMS == 16)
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

typedef asz_spectra_args step_args;
typedef ASZ_SPAN(const packed) packed_span;

typedef struct {
    int64_t first_sample; /* in the window */
    int64_t to_presence;  /* from there */
    int64_t first_sum;
    int frames;
} step_sequence;

typedef struct {
    float sums[PLANES];
    asz_complex first_polarisation;
} step_state;

ASZ_INLINE step_sequence step_begin(const step_args *args, int64_t sequence) {
    const int64_t part = sequence % args->parts, row = sequence / args->parts % args->rows;
    const int64_t line = sequence / args->parts / args->rows;
    const int64_t row_start = row * args->summed - args->frames_before;
    const int64_t first = (row_start > 0 ? row_start : 0) + part;
    const int64_t end = args->summed < args->frames - row_start ? row_start + args->summed : args->frames;
    const int64_t antenna = line / args->channels, channel = line % args->channels;
    step_sequence found;
    found.first_sample = line * args->line_samples + args->first_sample + first * LENGTH;
    found.to_presence = (args->presence_line - line) * args->line_samples;
    found.first_sum = part * args->part_values +
                      ((antenna * args->rows + row) * PLANES * args->channels + channel) * LENGTH;
    found.frames = (int)((end - first + args->parts - 1) / args->parts);
    return found;
}

ASZ_INLINE int step_frames(const step_sequence *sequence) {
    return sequence->frames;
}

/* The word that holds a frame's `number`-th complex number, and its place there. */
ASZ_INLINE asz_bits word_of(const step_args *args, int64_t frame_start, int number, int *place) {
    const uint64_t numbers_before = (uint64_t)frame_start * STREAMS;
    packed_span window = {(const packed *)args->window, args->window_bytes / (int64_t)sizeof(packed)};
    ASZ_ADVANCE(window, const packed, (int64_t)(numbers_before / NUMBERS_PACKED), FRAME_ALIGNMENT);
    if (FRAME_BITS % 8 != 0)
        number += (int)(numbers_before % NUMBERS_PACKED);
    *place = number & (NUMBERS_PACKED - 1);
    return ASZ_AT(window, NUMBERS_PACKED == 1 ? number : number >> 1);
}

ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *sequence, int frame, int stream,
                                 int index) {
    const int64_t frame_start = sequence->first_sample + frame * (args->parts * LENGTH);
    int place = 0;
    if (BITS == 2 && word_of(args, frame_start + sequence->to_presence, index * STREAMS, &place) == 0)
        return asz_make(0, 0);
    const asz_bits word = word_of(args, frame_start, index * STREAMS + stream, &place);
    return asz_unpack(word, place, BITS);
}

ASZ_INLINE void step_store(const step_args *args, const step_sequence *sequence, step_state *state, int frame,
                           int stream, int bin, asz_complex value) {
#if PLANES == 1
    state->sums[0] = asz_add_power(state->sums[0], value);
#else
    if (stream == 1)
        asz_add_cross_powers(state->sums, state->first_polarisation, value);
    state->first_polarisation = value;
#endif
}

ASZ_INLINE void step_end(const step_args *args, const step_sequence *sequence, const step_state *state,
                         int bin) {
    ASZ_UNROLL
    for (int plane = 0; plane < PLANES; plane++) {
        asz_float_span sums = args->sums;
        ASZ_ADVANCE(sums, float, sequence->first_sum + plane * args->channels * LENGTH,
                    LENGTH % 4 == 0 ? 16 : 4);
        ASZ_AT(sums, asz_shifted_bin(bin, LENGTH)) =
            args->scale *
            (PLANES == 1 ? state->sums[0] : asz_cross_plane(state->sums, plane, STOKES, args->sense));
    }
}

#endif
