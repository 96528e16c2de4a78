/* A problem as a list of sweeps, each of which transforms all lines along one axis. */
#ifndef ASZ_FFT_SWEEPS_H
#define ASZ_FFT_SWEEPS_H

#include "fft/problem.h"

/* The middle array is complex, and lies in scratch memory. It is needed where neither of the caller's arrays
 * may or can hold the work between sweeps. */
typedef enum { ASZ_INPUT_ARRAY, ASZ_OUTPUT_ARRAY, ASZ_MIDDLE_ARRAY, ASZ_NO_ARRAY } asz_array;

/* From complex to real, the imaginary parts of bin 0 and of an even length's last bin are ignored. A sweep
 * may be in place as a problem is. */
typedef struct {
    asz_sides sides;
    asz_transform transform;
    asz_array from, to;
    double scale;
    const asz_fft_step *load, *store;
    asz_dimension axis;
    int64_t lines;
    int loop_count;
    asz_dimension loops[ASZ_MOST_DIMENSIONS]; /* over the lines, the shortest stride first; at least one */
} asz_sweep;

/* A problem has a sweep for each of its axes. */
void asz_sweep_of(const asz_problem *problem, int number, asz_sweep *sweep);

/* 0 if the sweeps need no middle array. */
int64_t asz_middle_bytes(const asz_problem *problem);

/* Sorts by the length of the strides, drops those of one element and joins those that continue each other.
 * Returns how many are left, which is at least one if there is room for one. */
int asz_join_loops(asz_dimension *loops, int count);

#endif
