/* The transverse and longitudinal parts of E (half 0) and B (half 1). */
#ifndef ASZ_MAXWELL_OUTPUT_HELMHOLTZ_H
#define ASZ_MAXWELL_OUTPUT_HELMHOLTZ_H

#include "maxwell/output/poisson.h"

typedef struct {
    int half;
    bool transverse;
} asz_mx_helmholtz_part;

/* Zeroed at first, but for the solver. It keeps the last part's potentials, for as long as they hold. Its
 * arrays have the stored axes, and this rank's planes with the stencil's reach around them. */
typedef struct {
    const asz_mx_solver *solver;
    asz_mx_poisson poisson;
    asz_mx_window window;
    asz_mx_box own;
    asz_memory field, potentials, piece;
    asz_memory weights; /* [probe][axis]: what a density adds there to its potential's derivative */
    bool is_open, has_potentials;
    asz_mx_helmholtz_part part;
    int64_t step;
} asz_mx_helmholtz;

/* Takes all the memory that it needs. The calls below do that too, if it has not been done. */
asz_status asz_mx_helmholtz_open(asz_mx_helmholtz *helmholtz);
void asz_mx_helmholtz_close(asz_mx_helmholtz *helmholtz);

/* The points at which the parts are not set to zero. */
asz_mx_box asz_mx_helmholtz_box(const asz_mx_scene *scene);

/* With all ranks. The vector potential is that of the transverse B. */
asz_status asz_mx_helmholtz_solve(asz_mx_helmholtz *helmholtz, asz_mx_helmholtz_part part);

/* These then write three components, within this rank's planes. The first is wrong outside that box. */
asz_status asz_mx_helmholtz_read(const asz_mx_helmholtz *helmholtz, asz_mx_box box, double *values);
asz_status asz_mx_vector_potential_read(const asz_mx_helmholtz *helmholtz, asz_mx_box box, double *values);

/* At the scene's probes, as [probe][component]. */
asz_status asz_mx_helmholtz_probe(asz_mx_helmholtz *helmholtz, asz_mx_helmholtz_part part, double *values);

#endif
