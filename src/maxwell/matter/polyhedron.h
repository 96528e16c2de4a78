/* Where lines along x cross a mesh. Each face is a fan of triangles, whose parts outside a concave face
 * cancel. Across x the corners lie on a lattice of integers, so that a line through an edge or a vertex
 * crosses just the triangles that one beside it would. */
#ifndef ASZ_MAXWELL_MATTER_POLYHEDRON_H
#define ASZ_MAXWELL_MATTER_POLYHEDRON_H

#include "maxwell/matter/mesh.h"
#include "maxwell/scene/swap.h"

typedef struct {
    double x;
    int turn; /* 1 or -1, by the side of the surface that it comes from */
} asz_mx_crossing;

typedef ASZ_LIST(asz_mx_crossing) asz_mx_crossings;

typedef struct {
    int32_t across[3][2]; /* each corner's y and z on the lattice */
    double x[3];
    int face, corner; /* its corners are the face's first, this one and the next */
} asz_mx_triangle;

typedef struct {
    asz_mx_mesh mesh;
    double low[3], high[3];
    double scales[2]; /* of the lattice */
    ASZ_LIST(asz_mx_triangle) triangles;
    int bin_bits;    /* the lattice has 2^bin_bits bins each way */
    int64_t *starts; /* of each bin's members, and their end */
    int *members;    /* the triangles that touch a bin */
} asz_mx_polyhedron;

/* It is to be closed even if this fails. A zeroed one may be closed too. */
asz_status asz_mx_polyhedron_open(const char *path, asz_mx_swap swap, asz_mx_polyhedron *self);
void asz_mx_polyhedron_close(asz_mx_polyhedron *self);

/* Replaces the list with the ends of the line's stretches inside, in order. */
asz_status asz_mx_polyhedron_cross(const asz_mx_polyhedron *self, double y, double z, asz_mx_crossings *ends);

/* Inside, or on the surface. */
bool asz_mx_polyhedron_holds(const asz_mx_polyhedron *self, const double point[3]);

/* Whether a point is within `slack` of a triangle's plane, and there on the triangle's face. */
bool asz_mx_triangle_touches(const asz_mx_mesh *mesh, const asz_mx_triangle *triangle, const double point[3],
                             double slack);

#endif
