/* A surface is closed if each edge belongs to an even number of faces. */
#include <inttypes.h>
#include <stdlib.h>

#include "maxwell/matter/mesh.h"

typedef struct {
    asz_mx_vertex vertex;
    int index;
} numbered_vertex;

typedef struct {
    int low, high; /* its vertices */
    int face, direction;
} edge;

static int compare_places(const void *first, const void *second) {
    const double *a = ((const numbered_vertex *)first)->vertex.at,
                 *b = ((const numbered_vertex *)second)->vertex.at;
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

static int compare_edges(const void *first, const void *second) {
    const edge *a = first, *b = second;
    return a->low != b->low ? a->low - b->low : a->high - b->high;
}

/* Gives all vertices at one place the index of one of them. */
static void weld(const asz_mx_mesh *mesh, numbered_vertex *sorted, int *welded) {
    for (int i = 0; i < mesh->vertices.count; i++)
        sorted[i] = (numbered_vertex){mesh->vertices.items[i], i};
    qsort(sorted, (size_t)mesh->vertices.count, sizeof *sorted, compare_places);
    for (int i = 0; i < mesh->vertices.count; i++)
        welded[sorted[i].index] = i > 0 && compare_places(&sorted[i], &sorted[i - 1]) == 0
                                      ? welded[sorted[i - 1].index]
                                      : sorted[i].index;
}

static int list_edges(const asz_mx_mesh *mesh, const int *welded, edge *edges) {
    int count = 0;
    for (int f = 0; f < mesh->faces.count; f++) {
        const asz_mx_face *face = &mesh->faces.items[f];
        for (int i = 0; i < face->count; i++) {
            const int from = welded[asz_mx_corner_of(mesh, face, i)],
                      to = welded[asz_mx_corner_of(mesh, face, i + 1)];
            if (from != to)
                edges[count++] = from < to ? (edge){from, to, f, 1} : (edge){to, from, f, -1};
        }
    }
    qsort(edges, (size_t)count, sizeof *edges, compare_edges);
    return count;
}

static asz_status pair_edges(const char *path, const edge *edges, int count, asz_mx_mesh *mesh) {
    mesh->oriented = true;
    for (int first = 0, end = 0; first < count; first = end) {
        int balance = 0;
        for (; end < count && compare_edges(&edges[first], &edges[end]) == 0; end++)
            balance += edges[end].direction;
        if (balance % 2 != 0)
            return ASZ_FAIL(ASZ_BAD_INPUT,
                            "%s:%" PRId64
                            ": the surface is not closed, so it has no inside: this face's edge between "
                            "vertices %d and %d belongs to %d face%s",
                            path, mesh->faces.items[edges[first].face].line, edges[first].low,
                            edges[first].high, end - first, end - first == 1 ? "" : "s");
        mesh->oriented &= balance == 0;
    }
    return ASZ_OK;
}

static asz_status check_depth(const char *path, const asz_mx_mesh *mesh) {
    const asz_mx_face *first = &mesh->faces.items[0];
    for (int axis = 0; axis < 3; axis++) {
        bool varies = false;
        for (int64_t i = 0; i < mesh->corners.count && !varies; i++)
            varies = mesh->vertices.items[mesh->corners.items[i]].at[axis] !=
                     asz_mx_corner_at(mesh, first, 0)[axis];
        if (!varies)
            return ASZ_FAIL(ASZ_BAD_INPUT,
                            "%s:%" PRId64 ": all faces have the same %c, so the surface has no inside", path,
                            first->line, 'x' + axis);
    }
    return ASZ_OK;
}

asz_status asz_mx_mesh_check(const char *path, asz_mx_mesh *mesh) {
    ASZ_TRY(check_depth(path, mesh));
    numbered_vertex *sorted = calloc((size_t)mesh->vertices.count, sizeof *sorted);
    int *welded = calloc((size_t)mesh->vertices.count, sizeof *welded);
    edge *edges = calloc((size_t)mesh->corners.count, sizeof *edges);
    asz_status status = sorted != NULL && welded != NULL && edges != NULL ? ASZ_OK : ASZ_MX_OUT_OF_MEMORY();
    if (status == ASZ_OK) {
        weld(mesh, sorted, welded);
        status = pair_edges(path, edges, list_edges(mesh, welded, edges), mesh);
    }
    free(sorted);
    free(welded);
    free(edges);
    return status;
}
