/* The spectrometer as steps of the FFT: unpacking and filtering on the way in, detection and summing on the
 * way out. BITS, FLOATING, FILTERED, TAPS, PLANES, STOKES and VOLTAGES are defined before this file, and
 * STREAMS counts the polarisations. */
#ifndef ASZ_SPEC_GPU_KERNEL_STEPS_H
#define ASZ_SPEC_GPU_KERNEL_STEPS_H

#include "spec/gpu/kernel/filter.h"
#include "spec/math/detect.h"

typedef asz_spectra_args step_args;

typedef struct {
    int64_t first_sample; /* in the window */
    int64_t to_presence;  /* from there */
    int64_t first_sum;    /* negative for a sequence that only pads its line */
    int frames;
    int frames_in_line; /* from its first on; a chunk has fewer than 2^31 */
} step_sequence;

typedef struct {
    float sums[PLANES];
    asz_complex first_polarisation;
} step_state;

ASZ_INLINE step_sequence step_begin(const step_args *args, int64_t sequence) {
    const int64_t line = sequence / args->line_sequences, in_line = sequence % args->line_sequences;
    const int64_t part = in_line % args->parts, row = in_line / args->parts;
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
    found.frames_in_line = (int)(args->frames - first);
    if (FILTERED && row >= args->rows)
        found.first_sum = -1;
    return found;
}

ASZ_INLINE int step_frames(const step_sequence *sequence) {
    return sequence->frames;
}

ASZ_INLINE void step_load_together(const step_args *args, const step_sequence *sequence, int frame,
                                   int stream, int index, asz_complex *values) {
    const column at = {sequence->first_sample + frame * (args->parts * LENGTH), sequence->to_presence, index,
                       stream};
    if (FILTERED)
        filter_column(args, at, sequence->frames_in_line - frame * (int)args->parts, values);
    else
        values[0] = sample_of(args, at, 0);
}

ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *sequence, int frame, int stream,
                                 int index) {
    asz_complex values[TOGETHER];
    step_load_together(args, sequence, frame, stream, index, values);
    return values[0];
}

ASZ_INLINE void write_value(const step_args *args, const step_sequence *sequence, int plane, int bin,
                            float value) {
    asz_float_span sums = args->sums;
    ASZ_ADVANCE(sums, float, sequence->first_sum + plane * args->channels * LENGTH, LENGTH % 4 == 0 ? 16 : 4);
    ASZ_AT(sums, asz_shifted_bin(bin, LENGTH)) = args->scale * value;
}

ASZ_INLINE asz_complex step_finish(const step_args *args, const step_sequence *sequence, int bin,
                                   asz_complex value) {
    return value;
}

ASZ_INLINE void step_store(const step_args *args, const step_sequence *sequence, step_state *state, int frame,
                           int stream, int bin, asz_complex value) {
#if VOLTAGES
    write_value(args, sequence, 2 * stream, bin, value.re);
    write_value(args, sequence, 2 * stream + 1, bin, value.im);
#elif PLANES == 1
    state->sums[0] = asz_add_power(state->sums[0], value);
#else
    if (stream == 1)
        asz_add_cross_powers(state->sums, state->first_polarisation, value);
    state->first_polarisation = value;
#endif
}

ASZ_INLINE void step_end(const step_args *args, const step_sequence *sequence, const step_state *state,
                         int bin) {
    if (VOLTAGES || (FILTERED && sequence->first_sum < 0))
        return;
    ASZ_UNROLL
    for (int plane = 0; plane < PLANES; plane++)
        write_value(args, sequence, plane, bin,
                    PLANES == 1 ? state->sums[0] : asz_cross_plane(state->sums, plane, STOKES, args->sense));
}

#endif
