#include "maxwell/matter/polyhedron.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The lattice's products fit 64 bits. A point within SLACK of its steps from the surface is on it. */
enum { LATTICE_BITS = 30, SLACK = 2, MOST_BIN_BITS = 11, MEMBERS_FOR_EACH_TRIANGLE = 64 };

static const double lattice_end = (1 << LATTICE_BITS) - 1;

static int32_t within_lattice(double place) {
    return (int32_t)(place > 0 ? (place < lattice_end ? place + 0.5 : lattice_end) : 0);
}

static int32_t on_lattice(const asz_mx_polyhedron *self, int which, double position) {
    return within_lattice((position - self->low[1 + which]) * self->scales[which]);
}

static int bin_of(const asz_mx_polyhedron *self, double place) {
    return within_lattice(place) >> (LATTICE_BITS - self->bin_bits);
}

static void measure(asz_mx_polyhedron *self) {
    const asz_mx_mesh *mesh = &self->mesh;
    for (int axis = 0; axis < 3; axis++) {
        self->low[axis] = INFINITY;
        self->high[axis] = -INFINITY;
        for (int64_t i = 0; i < mesh->corners.count; i++) {
            self->low[axis] = fmin(self->low[axis], mesh->vertices.items[mesh->corners.items[i]].at[axis]);
            self->high[axis] = fmax(self->high[axis], mesh->vertices.items[mesh->corners.items[i]].at[axis]);
        }
    }
    for (int which = 0; which < 2; which++)
        self->scales[which] = lattice_end / (self->high[1 + which] - self->low[1 + which]);
}

static asz_status cut_into_triangles(asz_mx_polyhedron *self) {
    for (int f = 0; f < self->mesh.faces.count; f++) {
        const asz_mx_face *face = &self->mesh.faces.items[f];
        for (int corner = 1; corner + 1 < face->count; corner++) {
            asz_mx_triangle triangle = {.face = f, .corner = corner};
            for (int i = 0; i < 3; i++) {
                const double *at = asz_mx_corner_at(&self->mesh, face, i == 0 ? 0 : corner + i - 1);
                triangle.x[i] = at[0];
                for (int which = 0; which < 2; which++)
                    triangle.across[i][which] = on_lattice(self, which, at[1 + which]);
            }
            ASZ_APPEND(self->triangles, triangle);
        }
    }
    return ASZ_OK;
}

/* The bins of one row that the triangle touches; none if the first is past the last. */
static void find_bins(const asz_mx_polyhedron *self, const asz_mx_triangle *triangle, int row, int *first,
                      int *last) {
    const double side = 1 << (LATTICE_BITS - self->bin_bits);
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const int32_t *a = triangle->across[i], *b = triangle->across[(i + 1) % 3];
        const double ends[2] = {fmax(row * side - 2 * SLACK, fmin(a[1], b[1])),
                                fmin((row + 1) * side + 2 * SLACK, fmax(a[1], b[1]))};
        for (int end = 0; end < 2 && ends[0] <= ends[1]; end++) {
            const double along = a[1] == b[1] ? end : (ends[end] - a[1]) / (b[1] - a[1]);
            low = fmin(low, a[0] + along * (b[0] - a[0]));
            high = fmax(high, a[0] + along * (b[0] - a[0]));
        }
    }
    *first = low <= high ? bin_of(self, low - 2 * SLACK) : 1;
    *last = low <= high ? bin_of(self, high + 2 * SLACK) : 0;
}

/* Counts each bin's members while there is no array for them, and gives up past `most`. Otherwise fills each
 * bin from its end. */
static int64_t sort_into_bins(asz_mx_polyhedron *self, int64_t most) {
    int64_t total = 0;
    for (int t = 0; t < self->triangles.count && total <= most; t++) {
        const asz_mx_triangle *triangle = &self->triangles.items[t];
        const int64_t a = triangle->across[0][1], b = triangle->across[1][1], c = triangle->across[2][1];
        const int last_row = bin_of(self, (double)asz_max(a, asz_max(b, c)) + 2 * SLACK);
        for (int row = bin_of(self, (double)asz_min(a, asz_min(b, c)) - 2 * SLACK); row <= last_row; row++) {
            int first, last;
            find_bins(self, triangle, row, &first, &last);
            int64_t *starts = self->starts + (row << self->bin_bits);
            for (int bin = first; bin <= last; bin++, total++)
                if (self->members == NULL)
                    starts[bin]++;
                else
                    self->members[--starts[bin]] = t;
        }
    }
    return total;
}

/* A few bins for each triangle, or fewer if long triangles would fill too many. */
static asz_status make_bins(asz_mx_polyhedron *self) {
    self->bin_bits = (int)fmin(MOST_BIN_BITS, 2 + log2((double)self->triangles.count) / 2);
    const size_t room = ((size_t)1 << 2 * self->bin_bits) + 1;
    self->starts = calloc(room, sizeof *self->starts);
    if (self->starts == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    const int64_t most = MEMBERS_FOR_EACH_TRIANGLE * self->triangles.count;
    int64_t total;
    while ((total = sort_into_bins(self, most)) > most) {
        memset(self->starts, 0, room * sizeof *self->starts);
        self->bin_bits--;
    }
    for (int bin = 0; bin < 1 << 2 * self->bin_bits; bin++)
        self->starts[bin + 1] += self->starts[bin];
    self->members = calloc((size_t)total + 1, sizeof *self->members);
    if (self->members == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    sort_into_bins(self, most);
    return ASZ_OK;
}

asz_status asz_mx_polyhedron_open(const char *path, asz_mx_swap swap, asz_mx_polyhedron *self) {
    *self = (asz_mx_polyhedron){0};
    ASZ_TRY(asz_mx_mesh_read(path, &self->mesh));
    for (int64_t i = 0; i < self->mesh.vertices.count; i++)
        ASZ_MX_SWAP(swap, self->mesh.vertices.items[i].at);
    measure(self);
    ASZ_TRY(cut_into_triangles(self));
    return make_bins(self);
}

void asz_mx_polyhedron_close(asz_mx_polyhedron *self) {
    asz_mx_mesh_free(&self->mesh);
    free(self->triangles.items);
    free(self->starts);
    free(self->members);
}

/* Which side of an edge a line is on, as if it were moved a little along y, and far less along z. */
static int side_of(const int32_t a[2], const int32_t b[2], const int32_t line[2], int64_t *area) {
    *area = (int64_t)(b[0] - a[0]) * (line[1] - a[1]) - (int64_t)(b[1] - a[1]) * (line[0] - a[0]);
    const int64_t decider = *area != 0 ? *area : (a[1] != b[1] ? a[1] - b[1] : b[0] - a[0]);
    return (decider > 0) - (decider < 0);
}

static bool crosses(const asz_mx_triangle *triangle, const int32_t line[2], asz_mx_crossing *crossing) {
    int64_t areas[3];
    const int turn = side_of(triangle->across[1], triangle->across[2], line, &areas[0]);
    if (turn == 0 || side_of(triangle->across[2], triangle->across[0], line, &areas[1]) != turn ||
        side_of(triangle->across[0], triangle->across[1], line, &areas[2]) != turn)
        return false;
    const double *x = triangle->x;
    const double rise = (double)areas[1] * (x[1] - x[0]) + (double)areas[2] * (x[2] - x[0]);
    *crossing = (asz_mx_crossing){x[0] + rise / (double)(areas[0] + areas[1] + areas[2]), turn};
    return true;
}

/* Pieces of an oriented mesh may overlap, and their union is inside. */
static bool is_inside(const asz_mx_polyhedron *self, int turns) {
    return self->mesh.oriented ? turns != 0 : turns % 2 != 0;
}

static const int64_t *find_line(const asz_mx_polyhedron *self, double y, double z, int32_t line[2]) {
    line[0] = on_lattice(self, 0, y);
    line[1] = on_lattice(self, 1, z);
    return &self->starts[(bin_of(self, line[1]) << self->bin_bits) + bin_of(self, line[0])];
}

static int compare_crossings(const void *first, const void *second) {
    const asz_mx_crossing *a = first, *b = second;
    return (a->x > b->x) - (a->x < b->x);
}

asz_status asz_mx_polyhedron_cross(const asz_mx_polyhedron *self, double y, double z,
                                   asz_mx_crossings *ends) {
    ends->count = 0;
    if (y < self->low[1] || y > self->high[1] || z < self->low[2] || z > self->high[2])
        return ASZ_OK;
    int32_t line[2];
    const int64_t *bin = find_line(self, y, z, line);
    asz_mx_crossing crossing;
    for (int64_t i = bin[0]; i < bin[1]; i++)
        if (crosses(&self->triangles.items[self->members[i]], line, &crossing))
            ASZ_APPEND(*ends, crossing);
    if (ends->count == 0)
        return ASZ_OK;
    qsort(ends->items, (size_t)ends->count, sizeof *ends->items, compare_crossings);
    int64_t kept = 0;
    for (int i = 0, turns = 0; i < ends->count; i++) {
        turns += ends->items[i].turn;
        if (is_inside(self, turns) != (kept % 2 != 0))
            ends->items[kept++] = ends->items[i];
    }
    ends->count = kept;
    return ASZ_OK;
}

bool asz_mx_polyhedron_holds(const asz_mx_polyhedron *self, const double point[3]) {
    double slack = 0;
    for (int axis = 0; axis < 3; axis++)
        slack = fmax(slack, SLACK * (self->high[axis] - self->low[axis]) / lattice_end);
    for (int axis = 0; axis < 3; axis++)
        if (point[axis] < self->low[axis] - slack || point[axis] > self->high[axis] + slack)
            return false;
    int32_t line[2];
    const int64_t *bin = find_line(self, point[1], point[2], line);
    int turns = 0;
    asz_mx_crossing crossing;
    for (int64_t i = bin[0]; i < bin[1]; i++)
        if (crosses(&self->triangles.items[self->members[i]], line, &crossing) && crossing.x < point[0])
            turns += crossing.turn;
    bool holds = is_inside(self, turns);
    for (int64_t i = bin[0]; i < bin[1] && !holds; i++)
        holds = asz_mx_triangle_touches(&self->mesh, &self->triangles.items[self->members[i]], point, slack);
    return holds;
}
