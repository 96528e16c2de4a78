/* The public calls of a solver that goes step by step. */
#include <inttypes.h>

#include "base/sizes.h"
#include "maxwell/job/restart.h"
#include "maxwell/job/setup.h"
#include "maxwell/job/watch.h"

_Static_assert((int)ASZ_MAXWELL_SPEED_OF_LIGHT == ASZ_MX_SPEED_OF_LIGHT &&
                   ASZ_MX_SPEED_OF_LIGHT + 1 == ASZ_MX_QUANTITIES &&
                   (int)ASZ_MAXWELL_ENERGIES == ASZ_MX_ENERGIES,
               "the public header mirrors these");

/* A caller that takes the steps itself may have given no duration worth the name. */
enum { LEAST_EXPECTED_STEPS = 200 };

static asz_status set_up(asz_context *context, const asz_maxwell_input *input,
                         const asz_maxwell_observer *observer, asz_maxwell **solver) {
    ASZ_TRY(asz_mx_prepare(context, input, observer, solver));
    asz_maxwell *self = *solver;
    self->scene.energy_series = self->solver.stored.energy_series = true;
    ASZ_TRY(asz_mx_solver_assemble(&self->solver, asz_max(self->solver.plan.steps, LEAST_EXPECTED_STEPS),
                                   &self->warnings));
    ASZ_TRY(asz_mx_solver_set_initial_fields(&self->solver));
    return asz_mx_quantities_open(&self->solver, &self->quantities);
}

asz_status asz_maxwell_open(asz_context *context, const asz_maxwell_input *input,
                            const asz_maxwell_observer *observer, asz_maxwell **solver) {
    ASZ_MX_NEED(solver);
    const asz_status status =
        ASZ_TOGETHER(asz_context_ranks(context), set_up(context, input, observer, solver));
    if (status != ASZ_OK) {
        asz_maxwell_close(*solver);
        *solver = NULL;
    }
    return status;
}

static asz_status check_sound(const asz_maxwell *solver) {
    ASZ_MX_NEED(solver);
    return asz_failure_raise(&solver->failure);
}

/* Of a solver that is sound. */
#define TOGETHER(solver, call) ASZ_TOGETHER(asz_mx_engine_ranks((solver)->solver.engine), call)

/* For a call that may have changed a part of the state. */
static asz_status after_change(asz_maxwell *self, asz_status status) {
    asz_mx_quantities_forget(self->quantities);
    return asz_failure_keep(&self->failure, status);
}

static asz_status check_index(int64_t index, int64_t count, const char *noun) {
    return index >= 0 && index < count
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_ARGUMENT, "there is no %s %" PRId64 ", of %" PRId64 " that count from 0",
                          noun, index, count);
}

asz_status asz_maxwell_describe(const asz_maxwell *solver, asz_maxwell_facts *facts) {
    ASZ_MX_NEED(solver);
    ASZ_MX_NEED(facts);
    *facts = asz_mx_facts_of(&solver->solver);
    return ASZ_OK;
}

int64_t asz_maxwell_step(const asz_maxwell *solver) {
    return solver != NULL ? asz_mx_engine_step(solver->solver.engine) : -1;
}

typedef struct {
    const asz_mx_solver *solver;
    int64_t first_step;
    double *energies, *probes;
} rows;

static asz_status take_row(void *user, int64_t step, const double *record) {
    const rows *self = user;
    const int64_t row = step - self->first_step - 1;
    if (row >= 0 && self->energies != NULL)
        asz_mx_solver_energies(self->solver, record, self->energies + row * ASZ_MX_ENERGIES);
    if (row >= 0 && self->probes != NULL)
        asz_mx_solver_probes(self->solver, step, record,
                             self->probes + row * self->solver->scene->probes.count * ASZ_MX_COMPONENTS);
    return asz_mx_watch_record(self->solver, step, record);
}

asz_status asz_maxwell_advance(asz_maxwell *solver, int64_t steps, double *energies, double *probes) {
    ASZ_TRY(check_sound(solver));
    if (steps < 0 || steps > INT64_MAX - asz_maxwell_step(solver))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "cannot take %" PRId64 " steps", steps);
    if (steps == 0)
        return ASZ_OK;
    rows taken = {&solver->solver, asz_maxwell_step(solver)};
    taken.energies = energies;
    taken.probes = probes;
    const asz_status status = TOGETHER(
        solver, asz_mx_engine_advance(solver->solver.engine, steps, &((asz_mx_recorder){take_row, &taken})));
    return status == ASZ_INTERRUPTED ? status : after_change(solver, status);
}

asz_status asz_maxwell_probe_point(const asz_maxwell *solver, int64_t probe, int64_t point[3]) {
    ASZ_MX_NEED(solver);
    ASZ_MX_NEED(point);
    ASZ_TRY(check_index(probe, solver->scene.probes.count, "probe"));
    for (int axis = 0; axis < 3; axis++)
        point[axis] = solver->scene.probes.points[probe][axis];
    return ASZ_OK;
}

int asz_maxwell_components(asz_maxwell_quantity quantity) {
    return (unsigned)quantity < ASZ_MX_QUANTITIES ? asz_mx_components_of((asz_mx_quantity)quantity) : 0;
}

static asz_status read_box(const asz_maxwell *self, const asz_maxwell_box *given, asz_mx_box *box) {
    *box = self->scene.whole;
    for (int axis = 0; axis < 3 && given != NULL; axis++) {
        if (given->first[axis] < 0 || given->end[axis] < given->first[axis] ||
            given->end[axis] > box->end[axis])
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "a box from %" PRId64 " to %" PRId64
                            " along %c is not within the grid's %d points",
                            given->first[axis], given->end[axis], "xyz"[axis], box -> end[axis]);
        box->first[axis] = (int)given->first[axis];
        box->end[axis] = (int)given->end[axis];
    }
    return ASZ_OK;
}

asz_status asz_maxwell_read(asz_maxwell *solver, asz_maxwell_quantity quantity, const asz_maxwell_box *box,
                            double *values) {
    ASZ_TRY(check_sound(solver));
    ASZ_MX_NEED(values);
    ASZ_TRY(check_index((int)quantity, ASZ_MX_QUANTITIES, "quantity"));
    asz_mx_box points;
    ASZ_TRY(read_box(solver, box, &points));
    return asz_mx_volume(points) > 0
               ? TOGETHER(solver,
                          asz_mx_quantity_read(solver->quantities, (asz_mx_quantity)quantity, points, values))
               : ASZ_OK;
}

asz_status asz_maxwell_write(asz_maxwell *solver, const asz_maxwell_box *box, const double *electric,
                             const double *magnetic) {
    ASZ_TRY(check_sound(solver));
    asz_mx_box points;
    ASZ_TRY(read_box(solver, box, &points));
    const double *const halves[] = {electric, magnetic};
    for (int half = 0; half < 2; half++)
        for (int64_t i = 0; halves[half] != NULL && i < 3 * asz_mx_volume(points); i++)
            if (!isfinite(halves[half][i]))
                return ASZ_FAIL(ASZ_BAD_ARGUMENT, "value %" PRId64 " of %c is not finite", i, "EB"[half]);
    if (electric == NULL && magnetic == NULL)
        return ASZ_OK;
    return after_change(solver, TOGETHER(solver, asz_mx_solver_write(&solver->solver, points, halves)));
}

asz_status asz_maxwell_describe_monitor(const asz_maxwell *solver, int64_t index,
                                        asz_maxwell_monitor *monitor) {
    ASZ_MX_NEED(solver);
    ASZ_MX_NEED(monitor);
    ASZ_TRY(check_index(index, solver->scene.monitor_count, "monitor"));
    const asz_mx_monitor *own = &solver->scene.monitors[index];
    *monitor = (asz_maxwell_monitor){.name = own->name,
                                     .of_flux = own->kind != ASZ_MX_FIELDS_ON_PLANE,
                                     .box = asz_mx_public_box(own->box),
                                     .frequencies = own->frequencies,
                                     .first_frequency = own->first_frequency,
                                     .last_frequency = own->last_frequency};
    return ASZ_OK;
}

static asz_status check_monitor(const asz_maxwell *solver, int64_t index, bool of_flux) {
    asz_maxwell_monitor monitor;
    ASZ_TRY(check_sound(solver));
    ASZ_TRY(asz_maxwell_describe_monitor(solver, index, &monitor));
    return monitor.of_flux == of_flux ? ASZ_OK
                                      : ASZ_FAIL(ASZ_BAD_ARGUMENT, "the monitor '%s' is not one of %s",
                                                 monitor.name, of_flux ? "flux" : "fields");
}

asz_status asz_maxwell_flux(asz_maxwell *solver, int64_t monitor, double *flux, double *incident) {
    ASZ_TRY(check_monitor(solver, monitor, true));
    ASZ_MX_NEED(flux);
    ASZ_MX_NEED(incident);
    return TOGETHER(solver, asz_mx_spectra_flux(solver->solver.spectra, (int)monitor, flux, incident));
}

asz_status asz_maxwell_transform(asz_maxwell *solver, int64_t monitor, int64_t frequency, double *fields) {
    ASZ_TRY(check_monitor(solver, monitor, false));
    ASZ_MX_NEED(fields);
    ASZ_TRY(check_index(frequency, solver->scene.monitors[monitor].frequencies, "frequency"));
    return TOGETHER(solver, asz_mx_solver_transform(&solver->solver, (int)monitor, (int)frequency, fields));
}

asz_status asz_maxwell_save(asz_maxwell *solver, const char *path) {
    ASZ_TRY(check_sound(solver));
    ASZ_MX_NEED(path);
    return TOGETHER(solver, asz_mx_restart_save(solver->solver.engine, &solver->fingerprint, path));
}

asz_status asz_maxwell_load(asz_maxwell *solver, const char *path) {
    ASZ_TRY(check_sound(solver));
    ASZ_MX_NEED(path);
    asz_mx_restart restart;
    asz_status status =
        TOGETHER(solver, asz_mx_restart_open(path, &solver->fingerprint, solver->solver.context, &restart));
    if (status == ASZ_OK)
        status = after_change(solver, TOGETHER(solver, asz_mx_restart_load(&restart, solver->solver.engine)));
    asz_mx_restart_close(&restart);
    return status;
}
