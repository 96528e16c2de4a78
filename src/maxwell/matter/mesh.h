/* A closed surface of polygons, as an OFF file gives it. */
#ifndef ASZ_MAXWELL_MATTER_MESH_H
#define ASZ_MAXWELL_MATTER_MESH_H

#include "base/list.h"
#include "base/sizes.h"

#define ASZ_MX_OUT_OF_MEMORY()                                                                               \
    ASZ_FAIL(ASZ_NO_MEMORY, "there is too little memory for the shapes of the media")

/* Of the vertices, and of the corners of all faces. */
enum { ASZ_MX_MOST_CORNERS = 1 << 27 };

typedef struct {
    double at[3];
} asz_mx_vertex;

typedef struct {
    int first, count; /* of its corners */
    int64_t line;
} asz_mx_face;

typedef struct {
    ASZ_LIST(asz_mx_vertex) vertices;
    ASZ_LIST(asz_mx_face) faces;
    ASZ_LIST(int) corners; /* indices of vertices */
    bool oriented;         /* neighbouring faces turn the same way */
} asz_mx_mesh;

/* The mesh is to be freed even if this fails. */
asz_status asz_mx_mesh_read(const char *path, asz_mx_mesh *mesh);
void asz_mx_mesh_free(asz_mx_mesh *mesh);

/* Refuses a surface with a hole, and finds whether it is oriented. Vertices at one place count as one. */
asz_status asz_mx_mesh_check(const char *path, asz_mx_mesh *mesh);

/* Corners are counted round and round. */
static inline int asz_mx_corner_of(const asz_mx_mesh *mesh, const asz_mx_face *face, int corner) {
    return mesh->corners.items[face->first + corner % face->count];
}

static inline const double *asz_mx_corner_at(const asz_mx_mesh *mesh, const asz_mx_face *face, int corner) {
    return mesh->vertices.items[asz_mx_corner_of(mesh, face, corner)].at;
}

#endif
