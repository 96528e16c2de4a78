/* The spectrometer's load and store steps, and the rest of what is compiled for each instruction set. */
#ifndef ASZ_SPEC_CPU_STEPS_H
#define ASZ_SPEC_CPU_STEPS_H

#include "anysize/spec.h"
#include "fft/cpu/engine.h"

/* Sums in single precision. With `errors`, what each addition loses is kept and added to the next (Kahan). */
typedef struct {
    float *values, *errors;
    bool fresh; /* they hold nothing yet */
} asz_spec_sums;

typedef struct asz_spec_taps asz_spec_taps;

/* Filters `to->count` vectors of neighbouring samples. The first has the coefficients at `index`. */
typedef void (*asz_spec_filter_run)(const asz_spec_taps *taps, const uint8_t *from, int64_t index,
                                    const asz_cpu_tile *to);

struct asz_spec_taps {
    int count, polarisations;
    int64_t length, sample_bytes;
    /* [pair of taps][index], with the earlier tap in the low half. Each row ends with its own start again, so
     * that a vector may run from one frame into the next. */
    const uint32_t *pairs;
    int64_t pair_pitch;
    asz_spec_filter_run run;
};

/* The steps' `self`. Sums are vectors in the order of the engine's points: [plane][row or tile][point]. */
typedef struct {
    const uint8_t *from[ASZ_MOST_LANES]; /* each lane's frames if batched; otherwise the frame */
    int64_t length;
    const asz_spec_taps *taps;
    int64_t rows, frames; /* in a tile: rows, and frames of each. Both are 1 unless batched. */
    asz_spec_sums sums;
    int64_t plane_pitch; /* in floats */
} asz_spec_work;

/* How sums become the values of a row. */
typedef struct {
    asz_spec_mode mode;
    int planes;
    float scale, sense;
    int64_t length;
    const asz_cpu_fft_shape *shape;
    const int32_t *shown; /* batched: the point for each place in a row */
    int64_t plane_pitch;  /* of the sums */
    int64_t to_plane_pitch, to_row_pitch;
} asz_spec_finish;

typedef struct {
    asz_cpu_step batched, columns;
    asz_spec_filter_run filter;
} asz_spec_loads;

enum { ASZ_SPEC_FORMATS = 6, ASZ_SPEC_LARGEST_RADIX = 16 };

typedef struct {
    /* By integers of 2, 4, 8 and 16 bits and floats of 16 and 32, and by polarisations. */
    asz_spec_loads loads[ASZ_SPEC_FORMATS][2];
    asz_cpu_step filter_batched, filter_row;
    /* By the radix of the last pass that it takes over, or 1 for none, and by polarisations. Most are null.
     */
    asz_cpu_step add_power[ASZ_SPEC_LARGEST_RADIX + 1][2];
    asz_cpu_step add_cross_powers, keep_voltages[2];

    /* Writes `rows` rows of each lane whose place in `to` is not null. */
    void (*finish_lanes)(const asz_spec_finish *finish, const float *sums, int64_t rows, float *const *to);

    /* Writes the bins of the engine's output rows from `first` to `end`. */
    void (*finish_columns)(const asz_spec_finish *finish, const float *sums, int64_t first, int64_t end,
                           float *to);

    /* Adds `parts` arrays, `pitch` apart, of `count` floats rounded up to whole vectors. The first part may
     * be the total itself. */
    void (*merge)(asz_spec_sums total, const float *from, int64_t parts, int64_t pitch, int64_t count);
} asz_spec_steps;

#endif
