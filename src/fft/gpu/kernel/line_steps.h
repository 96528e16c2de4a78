/* The steps of a sweep: each sequence is a line of an array with any strides. fft/gpu/lines.c defines the
 * constants, and the functions asz_callers_load and asz_callers_store.
 *
 * A real line of even length is PACKED: two neighbours make one point. One of odd length is transformed as a
 * complex one, of whose spectrum only the first half is stored or loaded. */
#ifndef ASZ_FFT_GPU_KERNEL_LINE_STEPS_H
#define ASZ_FFT_GPU_KERNEL_LINE_STEPS_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

typedef struct {
    asz_sweep_args lines;
    asz_dimension loops[LOOPS];
    ASZ_ALIGNED(8) asz_load_args load;
    ASZ_ALIGNED(8) asz_store_args store;
} step_args;

/* The places of a line's first element. */
typedef struct {
    int64_t from, to, batch, load_index, store_index;
} step_sequence;

#include "fft/gpu/kernel/one_frame_steps.h"

#define INPUT_STRIDE (UNIT_INPUT_STRIDE ? 1 : args->lines.axis.from)
#define OUTPUT_STRIDE (UNIT_OUTPUT_STRIDE ? 1 : args->lines.axis.to)

ASZ_INLINE step_sequence step_begin(const step_args *args, int64_t sequence) {
    step_sequence line = {args->lines.input_origin, args->lines.output_origin, 0, 0, 0};
    LINE_NUMBER rest = (LINE_NUMBER)sequence;
    ASZ_UNROLL
    for (int i = 0; i < LOOPS; i++) {
        const asz_dimension loop = args->loops[i];
        const LINE_NUMBER later = i < LOOPS - 1 ? rest / (LINE_NUMBER)loop.count : 0;
        const int64_t place = (int64_t)(rest - later * (LINE_NUMBER)loop.count);
        line.from += place * loop.from;
        line.to += place * loop.to;
        line.batch += place * loop.batch;
        line.load_index += place * loop.load_index;
        line.store_index += place * loop.store_index;
        rest = later;
    }
    return line;
}

/* Whether two reals from `place` on can be moved as one complex number. */
ASZ_INLINE bool pair_is_aligned(asz_scalar_span reals, int64_t place) {
    return ((uint64_t)reals.data / sizeof(asz_scalar) + (uint64_t)place) % 2 == 0;
}

/* The complex numbers from `place` on. */
ASZ_INLINE asz_complex_span pairs_from(asz_scalar_span reals, int64_t place) {
    ASZ_ADVANCE(reals, asz_scalar, place, sizeof(asz_complex));
    const asz_complex_span pairs = {(asz_complex *)reals.data, reals.count / 2};
    return pairs;
}

ASZ_INLINE asz_complex read_element(const step_args *args, const step_sequence *line, WHOLE_INT index) {
    const asz_complex_span input = pairs_from(args->lines.input, 0);
    return ASZ_AT(input, line->from + index * INPUT_STRIDE);
}

ASZ_INLINE asz_scalar read_real(const step_args *args, const step_sequence *line, WHOLE_INT index) {
    return ASZ_AT(args->lines.input, line->from + index * INPUT_STRIDE);
}

ASZ_INLINE asz_complex read_input(const step_args *args, const step_sequence *line, WHOLE_INT index) {
    if (!REAL_INPUT)
        return read_element(args, line, index);
    if (!PACKED)
        return asz_make(read_real(args, line, index), 0);
    if (UNIT_INPUT_STRIDE && pair_is_aligned(args->lines.input, line->from)) {
        const asz_complex_span input = pairs_from(args->lines.input, line->from);
        return ASZ_AT(input, index);
    }
    return asz_make(read_real(args, line, 2 * index), read_real(args, line, 2 * index + 1));
}

ASZ_INLINE asz_complex after_load(const step_args *args, const step_sequence *line, WHOLE_INT index,
                                  asz_scalar re, asz_scalar im) {
    return asz_callers_load(re, im,
                            line->load_index + index * (UNIT_LOAD_INDEX ? 1 : args->lines.axis.load_index),
                            line->batch, args->load);
}

ASZ_INLINE asz_complex before_store(const step_args *args, const step_sequence *line, WHOLE_INT index,
                                    asz_scalar re, asz_scalar im) {
    return asz_callers_store(
        re, im, line->store_index + index * (UNIT_STORE_INDEX ? 1 : args->lines.axis.store_index),
        line->batch, args->store);
}

/* The real part of the transform of half a spectrum is that of the whole, if the other half is added in. */
ASZ_INLINE asz_complex as_half_spectrum(WHOLE_INT index, asz_complex value) {
    if (index == 0 || (PACKED && index == LENGTH))
        return asz_make(value.re, 0);
    return PACKED ? value : asz_add(value, value);
}

ASZ_INLINE asz_complex step_load(const step_args *args, const step_sequence *line, int frame, int stream,
                                 WHOLE_INT index) {
    asz_complex value = HAS_INPUT ? read_input(args, line, index) : asz_make(0, 0);
    if (REAL_INPUT && PACKED)
        return asz_make(after_load(args, line, 2 * index, value.re, 0).re,
                        after_load(args, line, 2 * index + 1, value.im, 0).re);
    value = after_load(args, line, index, value.re, value.im);
    if (REAL_OUTPUT)
        return as_half_spectrum(index, CONJUGATES ? asz_conj(value) : value);
    return REAL_INPUT ? asz_make(value.re, 0) : value;
}

ASZ_INLINE asz_complex step_finish(const step_args *args, const step_sequence *line, WHOLE_INT bin,
                                   asz_complex value) {
    if (SCALES)
        value = asz_scale((asz_scalar)args->lines.scale, value);
    if (REAL_OUTPUT && PACKED)
        return asz_make(before_store(args, line, 2 * bin, value.re, 0).re,
                        before_store(args, line, 2 * bin + 1, value.im, 0).re);
    if (REAL_OUTPUT || (REAL_INPUT && bin == 0))
        value.im = 0;
    return before_store(args, line, bin, value.re, REAL_INPUT && CONJUGATES ? -value.im : value.im);
}

ASZ_INLINE void write_real(const step_args *args, const step_sequence *line, WHOLE_INT index,
                           asz_scalar value) {
    ASZ_AT(args->lines.output, line->to + index * OUTPUT_STRIDE) = value;
}

ASZ_INLINE void step_store(const step_args *args, const step_sequence *line, step_state *state, int frame,
                           int stream, WHOLE_INT bin, asz_complex value) {
    if (!HAS_OUTPUT)
        return;
    if (!REAL_OUTPUT) {
        const asz_complex_span output = pairs_from(args->lines.output, 0);
        ASZ_AT(output, line->to + bin * OUTPUT_STRIDE) = value;
    } else if (!PACKED) {
        write_real(args, line, bin, value.re);
    } else if (UNIT_OUTPUT_STRIDE && pair_is_aligned(args->lines.output, line->to)) {
        const asz_complex_span output = pairs_from(args->lines.output, line->to);
        ASZ_AT(output, bin) = value;
    } else {
        write_real(args, line, 2 * bin, value.re);
        write_real(args, line, 2 * bin + 1, value.im);
    }
}

#endif
