/* An engine with all the parts of a scene, read in the user's terms. The engine and the parts have the axes
 * of `stored`, and all that is declared here has the input's. */
#ifndef ASZ_MAXWELL_JOB_SOLVER_H
#define ASZ_MAXWELL_JOB_SOLVER_H

#include "maxwell/matter/poles.h"
#include "maxwell/sources/sources.h"
#include "maxwell/spectra/spectra.h"

typedef struct {
    asz_context *context;
    const asz_mx_scene *scene;
    asz_mx_scene stored;
    asz_mx_plan plan; /* of `stored` */
    bool on_gpu;
    const char *device_reason;
    asz_mx_engine *engine;
    asz_mx_bodies *bodies;
    asz_mx_media *media;
    asz_mx_waves *waves;
    asz_mx_poles *poles;
    asz_mx_currents *currents;
    asz_mx_spectra *spectra;
    int64_t first_energy, first_probe;             /* in a record, or -1 */
    double (*probe_permeabilities)[ASZ_MX_TENSOR]; /* zero in the vacuum */
} asz_mx_solver;

/* A solver opens in two parts, the second of which is told how many steps will come. The field is zero at
 * first. The solver must not move. One that did not open may be closed. */
asz_status asz_mx_solver_plan(asz_context *context, const asz_mx_scene *scene, asz_mx_swap swap,
                              asz_mx_solver *solver);
asz_status asz_mx_solver_assemble(asz_mx_solver *solver, int64_t steps, const asz_observer *observer);
void asz_mx_solver_close(asz_mx_solver *solver);

/* All of assembling but the engine's start. It starts a deferred GPU only if that pays for so many steps. */
asz_status asz_mx_solver_add_parts(asz_mx_solver *solver, int64_t steps, const asz_observer *observer);

asz_status asz_mx_solver_set_initial_fields(asz_mx_solver *solver);

static inline bool asz_mx_solver_leads(const asz_mx_solver *solver) {
    return asz_ranks_leads(asz_mx_engine_ranks(solver->engine));
}

asz_mx_box asz_mx_solver_own_part(const asz_mx_solver *solver, asz_mx_box box);

/* Has each rank read its own part of the box, unless that is empty, and gives all of them the whole. */
typedef asz_status asz_mx_reader(void *user, asz_mx_box box, double *values);

asz_status asz_mx_collect(const asz_mx_solver *solver, asz_mx_box box, int components, asz_mx_reader *read,
                          void *user, double *values);

/* In place, between a vector over a box of the input's axes and one of the stored axes, either way. */
asz_status asz_mx_swap_vector(const asz_mx_solver *solver, asz_mx_box box, bool magnetic, double *values);

/* The total E and B in atomic units, as a dense array [component][z][y][x]. Only its own planes can be read.
 */
asz_status asz_mx_solver_read(const asz_mx_solver *solver, asz_mx_box box, double *fields);

/* From two arrays of three components. A null one stays as it is. */
asz_status asz_mx_solver_write(asz_mx_solver *solver, asz_mx_box box, const double *const halves[2]);

/* E and B at the scene's probes, as [probe][component], from a step's record. */
void asz_mx_solver_probes(const asz_mx_solver *solver, int64_t step, const double *record, double *fields);

void asz_mx_solver_energies(const asz_mx_solver *solver, const double *record,
                            double energies[ASZ_MX_ENERGIES]);

/* The relative permittivity (half 0) or permeability (half 1). In the vacuum, and far from its own planes, it
 * is false, and writes nothing.
 */
bool asz_mx_solver_tensor(const asz_mx_solver *solver, int half, const int point[3],
                          double tensor[ASZ_MX_TENSOR]);

/* As the functions of bodies, poles and spectra that they stand for. */
asz_mx_box asz_mx_solver_body_box(const asz_mx_solver *solver, int medium);
bool asz_mx_solver_body_holds(const asz_mx_solver *solver, int medium, const int point[3]);
double asz_mx_solver_body_weight(const asz_mx_solver *solver, int medium, const int point[3]);
asz_status asz_mx_solver_add_pole_current(const asz_mx_solver *solver, asz_mx_box box, double *current);
asz_status asz_mx_solver_transform(const asz_mx_solver *solver, int monitor, int frequency, double *fields);

/* J at a medium's current points, as [point][component], from a step's record. */
void asz_mx_solver_pole_currents(const asz_mx_solver *solver, int medium, const double *record,
                                 double *currents);

/* The field in the engine's units, which has the incident waves only within the total box. Writing spoils the
 * array. */
asz_status asz_mx_stored_read(const asz_mx_solver *solver, asz_mx_box box, double *field);
asz_status asz_mx_stored_write(asz_mx_solver *solver, asz_mx_box box, double *field);
void asz_mx_stored_probe(const asz_mx_solver *solver, const double *record, int64_t probe,
                         double field[ASZ_MX_COMPONENTS]);
asz_mx_box asz_mx_stored_total_box(const asz_mx_solver *solver);

#endif
