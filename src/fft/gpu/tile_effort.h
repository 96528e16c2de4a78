/* Counts of what a thread does in a task, for the model of a tile's cost. */
#ifndef ASZ_FFT_GPU_TILE_EFFORT_H
#define ASZ_FFT_GPU_TILE_EFFORT_H

#include "fft/gpu/tile.h"

typedef struct {
    double operations;
    double shared, scattered; /* accesses; and of those, the ones whose lanes go to random places */
    double cached;
    double read_lines, written_lines; /* that the warp touches beyond the fewest possible */
    double flat_points, exit_bins;
    double uneven_bins; /* of the exit, each of whose places must be found anew */
} asz_effort;

/* The stage after the last is the exit. */
asz_effort asz_effort_of(const asz_planner *planner, const asz_pass *pass, int stage);

/* How one end of a pass goes through device memory. */
typedef struct {
    double point_bytes;
    int warp_run;  /* points that neighbouring threads take in a row */
    int block_run; /* points in a row that the block takes at about the same time */
    bool is_aligned;
} asz_traffic;

asz_traffic asz_reads_of(const asz_planner *planner, const asz_pass *pass);
asz_traffic asz_writes_of(const asz_planner *planner, const asz_pass *pass);

/* A filter reads a point for each tap, unless slots share them, and packing reads its mirror too. */
double asz_reads_for_point(const asz_planner *planner, const asz_pass *pass);

static inline int asz_filter_taps(const asz_planner *planner, const asz_pass *pass) {
    return pass->loads ? planner->steps->taps : 0;
}

enum { ASZ_LINE_BYTES = 128, ASZ_SECTOR_BYTES = 32 };

#endif
