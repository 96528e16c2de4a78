/* The potential of a density on the whole grid, as a convolution, in the stored axes. Ranks transform their
 * own planes along x, and then turn the slabs, so that each has some kx. */
#ifndef ASZ_MAXWELL_OUTPUT_POISSON_H
#define ASZ_MAXWELL_OUTPUT_POISSON_H

#include "anysize/fft.h"
#include "fft/slabs/turn.h"
#include "maxwell/output/stencil.h"

typedef struct {
    const asz_mx_solver *solver;
    int64_t points[3], lengths[3], halves[3];
    int64_t own_planes, first_kx, own_kx;
    asz_turner turner;
    asz_budgets budgets;
    asz_fft_plan *forward[3], *backward[3];
    asz_memory kernel;
    asz_memory spectrum; /* along x alone, as [kx][z][y], in its own planes */
    asz_memory turned;   /* the same at its own kx, if there are other ranks */
    asz_memory planes;   /* one for each worker; only here is the grid padded */
} asz_mx_poisson;

/* Starts from a zeroed one. One that did not open may be closed. */
asz_status asz_mx_poisson_open(const asz_mx_solver *solver, asz_mx_poisson *poisson);
void asz_mx_poisson_close(asz_mx_poisson *poisson);

/* In place, in this rank's planes. The potential's Laplacian is minus the density. */
asz_status asz_mx_poisson_solve(asz_mx_poisson *poisson, asz_mx_parity parity, double *values);

#endif
