/* The inside of a plan. */
#ifndef ASZ_FFT_CPU_PLAN_H
#define ASZ_FFT_CPU_PLAN_H

#include "fft/cpu/tables.h"

/* A run's shared scratch is the matrix between sweeps: for each stream, one strip for each block of W rows.
 * A strip is a tile for the sweep along the rows, with a point for each column. */
struct asz_cpu_fft {
    asz_tables tables;
    const asz_cpu_kernels *kernels;
    asz_transform transform;
    int streams, width;
    bool real; /* `down` is a plan for real points */
    asz_cpu_fft_shape shape;

    const asz_lane_plan *down, *along; /* the transforms of a column and of a row; batched, only the first */
    asz_turn turn;
    int64_t strips, strip_pitch; /* pitches are in points */
    int64_t tile_pitch;
    asz_packed_plan packed;

    /* Bluestein's method */
    asz_turn turn_back;
    asz_root_table chirp_roots;
    void *chirp;  /* points, [column tile][row that has data] */
    void *filter; /* points, [strip][column] */
};

/* The chirp at `index`, which is below the length. */
static inline asz_root asz_chirp_at(const asz_cpu_fft *fft, int64_t index) {
    return asz_root_from(&fft->chirp_roots,
                         (uint64_t)index * (uint64_t)index % (uint64_t)(2 * fft->transform.length));
}

#endif
