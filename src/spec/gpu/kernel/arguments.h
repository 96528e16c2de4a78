/* What the host passes to the spectrometer's kernels.
 *
 * A row's frames are dealt out in turn to `parts` sequences, each of which sums few enough for single
 * precision. For a filter, neighbouring sequences have neighbouring frames, and a line's sequences are padded
 * to a multiple of those that load together. Their sums are [part][antenna][row][plane][channel][bin]. */
#ifndef ASZ_SPEC_GPU_KERNEL_ARGUMENTS_H
#define ASZ_SPEC_GPU_KERNEL_ARGUMENTS_H

#include "dialect/basics.h"

typedef ASZ_SPAN(float) asz_float_span;
typedef ASZ_SPAN(double) asz_double_span;
typedef ASZ_SPAN(const uint32_t) asz_word_span;

/* Of an index. They are padded so that wide loads fetch them. */
#define ASZ_FILTER_WORDS(taps) ((taps) <= 4 ? ((taps) + 1) / 2 : ((taps) + 7) / 8 * 4)

typedef struct {
    const void *window;
    int64_t window_bytes;
    int64_t line_samples;
    int64_t first_sample;  /* of the first frame, in a line */
    int64_t presence_line; /* see asz_spec_has_presence_line */
    int64_t frames, summed;
    int64_t frames_before; /* that the first row had in earlier chunks */
    int64_t parts, line_sequences, rows, channels, part_values;
    asz_word_span filter; /* [index][tap], two 16-bit coefficients to a word */
    asz_float_span sums;
    float scale, sense;
} asz_spectra_args;

typedef struct {
    asz_float_span sums;
    int64_t parts, part_values;
    int64_t parts_left; /* after folding */
} asz_fold_args;

typedef struct {
    asz_float_span sums, finished;
    asz_double_span carried; /* [antenna][value of a row] */
    int64_t parts, antennas, rows, finished_rows, row_values;
    int64_t continues;
} asz_finish_args;

typedef struct {
    asz_float_span finished; /* each antenna's values, then their sum */
    asz_double_span weights;
    int64_t values;
} asz_weigh_args;

#endif
