/* Between the stored field and the total E and B. */
#include <string.h>

#include "base/sizes.h"
#include "maxwell/job/solver.h"
#include "maxwell/sources/sources.h"

enum { PORTION_POINTS = 1 << 17, POINTS_FOR_AN_ITEM = 4096 };

typedef struct {
    const asz_mx_solver *solver;
    double time;
    asz_mx_box total;                /* where the stored field has the incident waves */
    double units[ASZ_MX_COMPONENTS]; /* what is stored for each unit of E and of B in the vacuum */
} translator;

static translator translator_at(const asz_mx_solver *solver, int64_t step) {
    translator self = {solver, asz_mx_time_of(&solver->plan, step), asz_mx_stored_total_box(solver)};
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        self.units[c] = asz_mx_stored_unit(c) / (c < ASZ_MX_MAGNETIC ? 1 : ASZ_MX_MU_0);
    return self;
}

static void multiply(const double tensor[ASZ_MX_TENSOR], double vector[3]) {
    const double x = vector[0], y = vector[1], z = vector[2];
    vector[0] = tensor[0] * x + tensor[5] * y + tensor[4] * z;
    vector[1] = tensor[5] * x + tensor[1] * y + tensor[3] * z;
    vector[2] = tensor[4] * x + tensor[3] * y + tensor[2] * z;
}

static void divide(const double tensor[ASZ_MX_TENSOR], double vector[3]) {
    double cofactors[ASZ_MX_TENSOR];
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        cofactors[i] = tensor[j] * tensor[k] - tensor[3 + i] * tensor[3 + i];
        cofactors[3 + i] = tensor[3 + j] * tensor[3 + k] - tensor[i] * tensor[3 + i];
    }
    const double determinant = tensor[0] * cofactors[0] + tensor[5] * cofactors[5] + tensor[4] * cofactors[4];
    multiply(cofactors, vector);
    for (int i = 0; i < 3; i++)
        vector[i] /= determinant;
}

static void add_missing_waves(const translator *self, const int point[3], double factor, double *field) {
    if (asz_mx_holds(&self->total, point[0], point[1], point[2]))
        return;
    const asz_mx_scene *scene = self->solver->scene;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = asz_mx_position(&scene->axes[axis], point[axis]);
    asz_mx_waves_add_at(scene, position, self->time, factor, field);
}

/* The permeability is zero in the vacuum. */
static void find_induction(const translator *self, const int point[3],
                           const double permeability[ASZ_MX_TENSOR], double field[ASZ_MX_COMPONENTS]) {
    add_missing_waves(self, point, 1, field);
    if (permeability[0] != 0)
        multiply(permeability, field + ASZ_MX_MAGNETIC);
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        field[c] /= self->units[c];
}

static void from_stored(const translator *self, const int point[3], double field[ASZ_MX_COMPONENTS]) {
    double permeability[ASZ_MX_TENSOR] = {0};
    (void)asz_mx_solver_tensor(self->solver, 1, point, permeability);
    find_induction(self, point, permeability, field);
}

static void to_stored(const translator *self, const int point[3], double field[ASZ_MX_COMPONENTS]) {
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        field[c] *= self->units[c];
    double permeability[ASZ_MX_TENSOR];
    if (asz_mx_solver_tensor(self->solver, 1, point, permeability))
        divide(permeability, field + ASZ_MX_MAGNETIC);
    add_missing_waves(self, point, -1, field);
}

/* A half that has no source stays as it is in the target. */
typedef struct {
    translator translator;
    void (*convert)(const translator *self, const int point[3], double field[ASZ_MX_COMPONENTS]);
    asz_mx_box box;
    const double *sources[2];
    int64_t source_pitch; /* between components */
    double *target;
} conversion;

static asz_status convert_points(void *shared, int64_t item, int worker) {
    (void)worker;
    const conversion *self = shared;
    const asz_mx_box box = self->box;
    const int64_t count = asz_mx_volume(box), first = item * POINTS_FOR_AN_ITEM;
    int point[3];
    for (int64_t axis = 0, rest = first; axis < 3; axis++) {
        const int side = box.end[axis] - box.first[axis];
        point[axis] = box.first[axis] + (int)(rest % side);
        rest /= side;
    }
    for (int64_t i = first; i < asz_min(first + POINTS_FOR_AN_ITEM, count); i++) {
        double field[ASZ_MX_COMPONENTS] = {0};
        for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
            if (self->sources[c / 3] != NULL)
                field[c] = self->sources[c / 3][c % 3 * self->source_pitch + i];
        self->convert(&self->translator, point, field);
        for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
            if (self->sources[c / 3] != NULL)
                self->target[c * count + i] = field[c];
        for (int axis = 0; axis < 3 && ++point[axis] == box.end[axis]; axis++)
            point[axis] = box.first[axis];
    }
    return ASZ_OK;
}

static asz_status convert(const asz_mx_solver *solver, conversion work) {
    asz_pool *pool = asz_context_pool(solver->context);
    work.translator = translator_at(solver, asz_mx_engine_step(solver->engine));
    return asz_parallel_for_all(pool, asz_ceil_div(asz_mx_volume(work.box), POINTS_FOR_AN_ITEM),
                                asz_pool_threads(pool), convert_points, &work);
}

static conversion in_place(asz_mx_box box, double *fields) {
    const int64_t count = asz_mx_volume(box);
    return (conversion){.box = box,
                        .sources = {fields, fields + ASZ_MX_MAGNETIC * count},
                        .source_pitch = count,
                        .target = fields};
}

asz_status asz_mx_solver_read(const asz_mx_solver *solver, asz_mx_box box, double *fields) {
    ASZ_TRY(asz_mx_stored_read(solver, box, fields));
    conversion work = in_place(box, fields);
    work.convert = from_stored;
    return convert(solver, work);
}

static asz_status store(asz_mx_solver *solver, conversion work) {
    if (work.sources[0] == NULL || work.sources[1] == NULL)
        ASZ_TRY(asz_mx_stored_read(solver, work.box, work.target));
    work.convert = to_stored;
    ASZ_TRY(convert(solver, work));
    return asz_mx_stored_write(solver, work.box, work.target);
}

static asz_status allocate_portion(const asz_mx_solver *solver, asz_mx_box box, asz_memory *memory) {
    const int64_t points = asz_clamp(asz_mx_volume(box), 1, PORTION_POINTS);
    return asz_host_alloc(asz_mx_engine_host(solver->engine),
                          points * ASZ_MX_COMPONENTS * (int64_t)sizeof(double), memory);
}

asz_status asz_mx_solver_write(asz_mx_solver *solver, asz_mx_box box, const double *const halves[2]) {
    asz_memory buffer;
    ASZ_TRY(allocate_portion(solver, box, &buffer));
    conversion work = {
        .sources = {halves[0], halves[1]}, .source_pitch = asz_mx_volume(box), .target = buffer.data};
    asz_status status = ASZ_OK;
    while (status == ASZ_OK && asz_mx_next_portion(box, PORTION_POINTS, &work.box)) {
        status = store(solver, work);
        for (int half = 0; half < 2; half++)
            if (halves[half] != NULL)
                work.sources[half] += asz_mx_volume(work.box);
    }
    asz_host_free(&buffer);
    return status;
}

/* Where only the scattered field is stored, it stays zero, so the incident waves replace the initial field.
 */
static asz_status store_initial_fields(asz_mx_solver *solver, asz_mx_initial *initial, double *buffer) {
    const asz_mx_box total = asz_mx_solver_own_part(solver, translator_at(solver, 0).total);
    for (asz_mx_box box = {0}; asz_mx_next_portion(total, PORTION_POINTS, &box);) {
        ASZ_TRY(asz_pool_check(asz_context_pool(solver->context)));
        memset(buffer, 0, (size_t)asz_mx_volume(box) * ASZ_MX_COMPONENTS * sizeof(double));
        ASZ_TRY(asz_mx_initial_add(initial, box, buffer));
        ASZ_TRY(store(solver, in_place(box, buffer)));
    }
    return ASZ_OK;
}

asz_status asz_mx_solver_set_initial_fields(asz_mx_solver *solver) {
    if (solver->scene->initial_field_count == 0 && solver->scene->uniform_field_count == 0)
        return ASZ_OK;
    asz_mx_initial *initial = NULL;
    ASZ_TRY(asz_mx_initial_open(solver->engine, solver->scene, &initial));
    asz_memory buffer = {0};
    asz_status status = allocate_portion(solver, solver->scene->whole, &buffer);
    if (status == ASZ_OK)
        status = store_initial_fields(solver, initial, buffer.data);
    asz_host_free(&buffer);
    asz_mx_initial_close(initial);
    return status;
}

void asz_mx_solver_probes(const asz_mx_solver *solver, int64_t step, const double *record, double *fields) {
    const translator self = translator_at(solver, step);
    const asz_mx_points probes = solver->scene->probes;
    for (int64_t i = 0; i < probes.count; i++, fields += ASZ_MX_COMPONENTS) {
        asz_mx_stored_probe(solver, record, i, fields);
        find_induction(&self, probes.points[i], solver->probe_permeabilities[i], fields);
    }
}

void asz_mx_solver_energies(const asz_mx_solver *solver, const double *record,
                            double energies[ASZ_MX_ENERGIES]) {
    const asz_mx_axis *axes = solver->scene->axes;
    const double cell = axes[0].spacing * axes[1].spacing * axes[2].spacing;
    for (int i = 0; i < ASZ_MX_ENERGIES; i++)
        energies[i] = solver->scene->energy_series ? cell * record[solver->first_energy + i] : NAN;
}
