/* What the engine and its parts hold, in the input's axes. */
#include <string.h>

#include "base/sizes.h"
#include "maxwell/job/solver.h"

/* A dense array [component][z][y][x][part] of one vector, or of E and then B or H. */
typedef struct {
    asz_mx_box box;
    int components, parts;
    bool magnetic; /* the first vector */
} array;

static void swap_component(asz_mx_swap swap, array shape, bool magnetic, const double *from, double *to) {
    const asz_mx_box box = asz_mx_swapped_box(swap, shape.box);
    const int64_t row = (int64_t)asz_mx_side(shape.box, 0) * shape.parts;
    int64_t strides[3] = {shape.parts, row, row * asz_mx_side(shape.box, 1)};
    ASZ_MX_SWAP(swap, strides);
    for (int z = 0; z < asz_mx_side(box, 2); z++)
        for (int y = 0; y < asz_mx_side(box, 1); y++)
            for (int x = 0; x < asz_mx_side(box, 0); x++)
                for (int part = 0; part < shape.parts; part++) {
                    const double value = from[x * strides[0] + y * strides[1] + z * strides[2] + part];
                    *to++ = magnetic ? asz_mx_mirrored(swap, value) : value;
                }
}

/* In place. It is then an array over the swapped box. */
static asz_status swap_array(const asz_mx_solver *solver, array shape, double *values) {
    const asz_mx_swap swap = solver->stored.swap;
    const int64_t count = asz_mx_volume(shape.box) * shape.parts;
    if (!asz_mx_swaps(swap) || count == 0)
        return ASZ_OK;
    const int64_t bytes = asz_size_mul(count, 3 * sizeof(double));
    asz_memory vector;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(solver->engine), bytes, &vector));
    for (int first = 0; first < shape.components; first += 3, values += 3 * count) {
        const double *from = memcpy(vector.data, values, (size_t)bytes);
        for (int c = 0; c < 3; c++)
            swap_component(swap, shape, shape.magnetic || first == ASZ_MX_MAGNETIC, from + c * count,
                           values + asz_mx_swapped(swap, c) * count);
    }
    asz_host_free(&vector);
    return ASZ_OK;
}

asz_status asz_mx_swap_vector(const asz_mx_solver *solver, asz_mx_box box, bool magnetic, double *values) {
    return swap_array(solver, (array){box, 3, 1, magnetic}, values);
}

static asz_mx_box swapped(const asz_mx_solver *solver, asz_mx_box box) {
    return asz_mx_swapped_box(solver->stored.swap, box);
}

typedef struct {
    int at[3];
} stored_point;

static stored_point stored_point_of(const asz_mx_solver *solver, const int point[3]) {
    stored_point stored;
    for (int axis = 0; axis < 3; axis++)
        stored.at[axis] = point[asz_mx_swapped(solver->stored.swap, axis)];
    return stored;
}

asz_status asz_mx_stored_read(const asz_mx_solver *solver, asz_mx_box box, double *field) {
    box = swapped(solver, box);
    ASZ_TRY(asz_mx_sheet_read(solver->engine, asz_mx_engine_field(solver->engine), box, field));
    return swap_array(solver, (array){box, ASZ_MX_COMPONENTS, 1}, field);
}

asz_status asz_mx_stored_write(asz_mx_solver *solver, asz_mx_box box, double *field) {
    ASZ_TRY(swap_array(solver, (array){box, ASZ_MX_COMPONENTS, 1}, field));
    return asz_mx_sheet_write(solver->engine, asz_mx_engine_field(solver->engine), swapped(solver, box),
                              field);
}

void asz_mx_stored_probe(const asz_mx_solver *solver, const double *record, int64_t probe,
                         double field[ASZ_MX_COMPONENTS]) {
    const asz_mx_swap swap = solver->stored.swap;
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++) {
        const double value =
            record[solver->first_probe + probe * ASZ_MX_COMPONENTS + asz_mx_swapped(swap, c)];
        field[c] = c < ASZ_MX_MAGNETIC ? value : asz_mx_mirrored(swap, value);
    }
}

asz_mx_box asz_mx_stored_total_box(const asz_mx_solver *solver) {
    return solver->waves != NULL ? swapped(solver, asz_mx_waves_total_box(solver->waves))
                                 : solver->scene->whole;
}

bool asz_mx_solver_tensor(const asz_mx_solver *solver, int half, const int point[3],
                          double tensor[ASZ_MX_TENSOR]) {
    if (solver->media == NULL)
        return false;
    const stored_point p = stored_point_of(solver, point);
    const double *stored = asz_mx_media_tensor(solver->media, half, p.at[0], p.at[1], p.at[2]);
    for (int i = 0; stored != NULL && i < ASZ_MX_TENSOR; i++)
        tensor[i] = stored[asz_mx_swapped(solver->stored.swap, i)];
    return stored != NULL;
}

asz_mx_box asz_mx_solver_body_box(const asz_mx_solver *solver, int medium) {
    return swapped(solver, asz_mx_body_box(solver->bodies, medium));
}

bool asz_mx_solver_body_holds(const asz_mx_solver *solver, int medium, const int point[3]) {
    const stored_point stored = stored_point_of(solver, point);
    return asz_mx_body_holds(solver->bodies, medium, stored.at);
}

double asz_mx_solver_body_weight(const asz_mx_solver *solver, int medium, const int point[3]) {
    const stored_point stored = stored_point_of(solver, point);
    return asz_mx_body_weight(solver->bodies, medium, stored.at);
}

asz_status asz_mx_solver_add_pole_current(const asz_mx_solver *solver, asz_mx_box box, double *current) {
    if (solver->poles == NULL)
        return ASZ_OK;
    ASZ_TRY(swap_array(solver, (array){box, 3, 1}, current));
    ASZ_TRY(asz_mx_poles_add_current(solver->poles, swapped(solver, box), current));
    return swap_array(solver, (array){swapped(solver, box), 3, 1}, current);
}

void asz_mx_solver_pole_currents(const asz_mx_solver *solver, int medium, const double *record,
                                 double *currents) {
    record += asz_mx_poles_first_value(solver->poles, medium);
    for (int64_t i = 0; i < solver->scene->media[medium].current_points.count; i++)
        for (int c = 0; c < 3; c++)
            currents[3 * i + c] = record[3 * i + asz_mx_swapped(solver->stored.swap, c)];
}

asz_status asz_mx_solver_transform(const asz_mx_solver *solver, int monitor, int frequency, double *fields) {
    ASZ_TRY(asz_mx_spectra_fields(solver->spectra, monitor, frequency, fields));
    return swap_array(solver, (array){solver->stored.monitors[monitor].box, ASZ_MX_COMPONENTS, 2}, fields);
}
