/* The kernel that turns a density into its potential, for any mix of open, periodic and mirrored axes. */
#ifndef ASZ_MAXWELL_OUTPUT_GREEN_H
#define ASZ_MAXWELL_OUTPUT_GREEN_H

#include "maxwell/output/stencil.h"

/* Of the transforms along an axis: its period, or enough for no image to reach it. */
int asz_mx_green_length(const asz_mx_axis *axis);

/* Its transform is real and even, and is written as [kx][kz][ky], each from 0 to half the length, but
 * kx from `first` up to `end`. The axes are the stored ones. */
asz_status asz_mx_green_spectrum(const asz_mx_solver *solver, int64_t first, int64_t end, double *spectrum);

#endif
