/* Putting the parts together. */
#include "maxwell/job/solver.h"

#include <stdlib.h>

#include "base/observer.h"
#include "base/sizes.h"
#include "maxwell/job/watch.h"

asz_status asz_mx_solver_plan(asz_context *context, const asz_mx_scene *scene, asz_mx_swap swap,
                              asz_mx_solver *solver) {
    *solver = (asz_mx_solver){.context = context, .scene = scene, .first_energy = -1, .first_probe = -1};
    ASZ_TRY(asz_mx_scene_swap(scene, swap, &solver->stored));
    return asz_mx_plan_make(&solver->stored, &solver->plan);
}

/* A rough model of a run. Rates are of points times stages, for each second, on an H100 and its host. */
static double seconds_saved(const asz_mx_plan *plan, int64_t steps, int threads, int ranks) {
    const double core_rate = 1.3e8, memory_rate = 8e8, gpu_rate = 2e10, least_gpu_stage_seconds = 8e-6;
    const double points_for_a_thread = 4096;
    const double points = (double)asz_mx_volume(plan->scene->whole) / ranks,
                 stages = (double)steps * plan->stage_count;
    const double on_cpu =
        points / fmin(core_rate * fmax(1, fmin(threads, points / points_for_a_thread)), memory_rate);
    return stages * (on_cpu - fmax(points / gpu_rate, least_gpu_stage_seconds));
}

static asz_status choose_device(asz_mx_solver *solver, int64_t steps) {
    asz_context *context = solver->context;
    if (asz_context_insists_on_gpu(context))
        ASZ_TRY(asz_context_need_gpu(context, &(asz_gpu *){NULL}));
    asz_ranks *ranks = asz_context_ranks(context);
    double saved = seconds_saved(&solver->plan, steps, asz_pool_threads(asz_context_pool(context)),
                                 asz_ranks_count(ranks));
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_MOST_DOUBLES, &saved, 1, ASZ_EVERY_RANK));
    context = solver->context = asz_context_for_job(context, saved);
    solver->on_gpu = asz_context_gpu(context) != NULL;
    solver->device_reason = asz_context_describe(context);
    return ASZ_OK;
}

static asz_status add_matter_and_sources(asz_mx_solver *self) {
    ASZ_TRY(asz_mx_media_open(self->engine, self->bodies, &self->media));
    ASZ_TRY(asz_mx_waves_open(self->engine, self->bodies, &self->waves));
    ASZ_TRY(asz_mx_poles_open(self->engine, self->bodies, self->waves, &self->poles));
    ASZ_TRY(asz_mx_currents_open(self->engine, &self->currents));
    ASZ_TRY(asz_mx_uniform_open(self->engine));
    return asz_mx_mask_open(self->engine);
}

/* Only a probe's own rank knows the medium there. */
static asz_status add_probes(asz_mx_solver *self) {
    const asz_mx_points probes = self->scene->probes;
    ASZ_TRY(asz_mx_probes_open(self->engine, self->stored.probes, &self->first_probe));
    if ((self->probe_permeabilities = calloc((size_t)probes.count, sizeof *self->probe_permeabilities)) ==
        NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the probes");
    for (int64_t i = 0; i < probes.count; i++)
        (void)asz_mx_solver_tensor(self, 1, probes.points[i], self->probe_permeabilities[i]);
    return asz_ranks_reduce(asz_mx_engine_ranks(self->engine), ASZ_ANY_BITS, self->probe_permeabilities,
                            probes.count * (int64_t)sizeof *self->probe_permeabilities, ASZ_EVERY_RANK);
}

static asz_status add_measurements(asz_mx_solver *self) {
    ASZ_TRY(asz_mx_energy_open(self->engine, asz_mx_is_watched, &self->first_energy));
    if (self->scene->probes.count > 0)
        ASZ_TRY(add_probes(self));
    return asz_mx_spectra_open(self->engine, self->media, self->waves, &self->spectra);
}

/* The input's reader does so for the shapes whose size it knows. */
static void warn_of_stray_meshes(const asz_mx_solver *self, const asz_observer *observer) {
    for (int m = 0; m < self->scene->medium_count; m++) {
        const asz_mx_medium *medium = &self->scene->media[m];
        if (medium->shape.kind == ASZ_MX_POLYHEDRON && asz_mx_volume(asz_mx_body_box(self->bodies, m)) == 0)
            asz_warn(observer, "the medium '%s' lies outside the box; the vertices of %s count in bohr",
                     medium->name, medium->shape.path);
    }
}

asz_status asz_mx_solver_add_parts(asz_mx_solver *solver, int64_t steps, const asz_observer *observer) {
    ASZ_TRY(choose_device(solver, steps));
    ASZ_TRY(asz_mx_engine_open(solver->context, &solver->plan, solver->on_gpu, observer, &solver->engine));
    ASZ_TRY(asz_mx_bodies_open(solver->context, &solver->stored, &solver->bodies));
    warn_of_stray_meshes(solver, observer);
    ASZ_TRY(add_matter_and_sources(solver));
    return add_measurements(solver);
}

asz_status asz_mx_solver_assemble(asz_mx_solver *solver, int64_t steps, const asz_observer *observer) {
    ASZ_TRY(asz_mx_solver_add_parts(solver, steps, observer));
    return asz_mx_engine_start(solver->engine);
}

void asz_mx_solver_close(asz_mx_solver *solver) {
    asz_mx_engine_close(solver->engine);
    free(solver->probe_permeabilities);
    if (solver->bodies != NULL)
        asz_mx_bodies_close(solver->bodies);
    *solver = (asz_mx_solver){0};
}
