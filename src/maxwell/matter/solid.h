/* A shape of any kind, in space. */
#ifndef ASZ_MAXWELL_MATTER_SOLID_H
#define ASZ_MAXWELL_MATTER_SOLID_H

#include "maxwell/matter/polyhedron.h"
#include "maxwell/scene/scene.h"

typedef struct {
    const asz_mx_shape *shape;
    double low[3], high[3];
    ASZ_LIST(double) levels[3]; /* where it starts, ends or has a face across each axis, in order */
    asz_mx_polyhedron polyhedron;
} asz_mx_solid;

/* It is to be closed even if this fails. A zeroed one may be closed too. */
asz_status asz_mx_solid_open(const asz_mx_shape *shape, asz_mx_solid *self);
void asz_mx_solid_close(asz_mx_solid *self);

/* Replaces the list with the ends of the stretches of a line along x that are inside, in order. */
asz_status asz_mx_solid_cross(const asz_mx_solid *self, double y, double z, asz_mx_crossings *ends);

/* Inside, or on the surface. */
bool asz_mx_solid_holds(const asz_mx_solid *self, const double point[3]);

/* For qsort. */
int asz_mx_compare_numbers(const void *first, const void *second);

#endif
