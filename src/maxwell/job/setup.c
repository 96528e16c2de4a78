#include "maxwell/job/setup.h"

#include <stdlib.h>

#include "base/observer.h"

asz_status asz_mx_prepare(asz_context *context, const asz_maxwell_input *input,
                          const asz_maxwell_observer *observer, asz_maxwell **self) {
    *self = NULL;
    ASZ_MX_NEED(context);
    ASZ_MX_NEED(input);
    asz_maxwell *made = *self = calloc(1, sizeof *made);
    if (made == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the solver");
    if (observer != NULL)
        made->observer = *observer;
    made->warnings = (asz_observer){.warning = made->observer.warning, .user = made->observer.user};
    const asz_inp_source source = {.path = input->path != NULL ? input->path : "inp",
                                   .text = input->text,
                                   .overrides = input->overrides,
                                   .observer = &made->warnings,
                                   .pool = asz_context_pool(context)};
    if (asz_context_ranks(context) != NULL && asz_inp_is_piped(&source))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a pipe, and ranks need a file that each can read", source.path);
    ASZ_TRY(asz_mx_scene_open(&source, &made->scene));
    ASZ_TRY(asz_mx_solver_plan(context, &made->scene, asz_mx_best_swap(&made->scene), &made->solver));
    ASZ_TRY(asz_mx_spectra_check(&made->solver.plan));
    ASZ_TRY(asz_mx_fingerprint_take(&made->scene, &made->solver.plan, &made->fingerprint));
    asz_mx_fingerprint leading = made->fingerprint;
    ASZ_TRY(asz_ranks_broadcast(asz_context_ranks(context), &leading, sizeof leading, 0));
    const char *difference = asz_mx_fingerprint_difference(&leading, &made->fingerprint);
    return difference == NULL ? ASZ_OK
                              : ASZ_FAIL(ASZ_BAD_INPUT, "rank 0 has read an input with %s", difference);
}

void asz_maxwell_close(asz_maxwell *solver) {
    if (solver == NULL)
        return;
    asz_mx_quantities_close(solver->quantities);
    asz_mx_solver_close(&solver->solver);
    asz_mx_scene_close(&solver->scene);
    free(solver);
}

asz_maxwell_box asz_mx_public_box(asz_mx_box box) {
    return (asz_maxwell_box){{box.first[0], box.first[1], box.first[2]},
                             {box.end[0], box.end[1], box.end[2]}};
}

void asz_mx_warn_of_idle_probes(const asz_maxwell *self) {
    if (self->scene.probes_given && self->scene.series == 0)
        asz_warn(&self->warnings,
                 "nothing is written at the points of %%MaxwellFieldsCoordinate: add a field, "
                 "such as maxwell_total_e_field, to MaxwellTDOutput");
}

asz_maxwell_facts asz_mx_facts_of(const asz_mx_solver *solver) {
    const asz_mx_scene *scene = solver->scene;
    asz_maxwell_facts facts = {.inner = asz_mx_public_box(scene->inner),
                               .time_step = solver->plan.time_step,
                               .largest_stable_step = solver->plan.largest_stable_step,
                               .steps = solver->plan.steps,
                               .single_precision = scene->single,
                               .probes = scene->probes.count,
                               .monitors = scene->monitor_count,
                               .device = solver->on_gpu ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU,
                               .device_reason = solver->device_reason,
                               .slabs = asz_mx_engine_slabs(solver->engine),
                               .field_bytes = asz_mx_engine_bytes(solver->engine)};
    for (int axis = 0; axis < 3; axis++) {
        facts.points[axis] = scene->axes[axis].points;
        facts.origin[axis] = asz_mx_position(&scene->axes[axis], 0);
        facts.spacing[axis] = scene->axes[axis].spacing;
    }
    return facts;
}

static asz_status preview(asz_context *context, const asz_maxwell_input *input,
                          const asz_maxwell_observer *observer, asz_maxwell_facts *facts) {
    ASZ_MX_NEED(facts);
    asz_maxwell *self = NULL;
    asz_status status = asz_mx_prepare(context, input, observer, &self);
    if (status == ASZ_OK)
        status = asz_mx_solver_add_parts(&self->solver, self->solver.plan.steps, &self->warnings);
    if (status == ASZ_OK)
        status = asz_mx_engine_check_room(self->solver.engine);
    if (status == ASZ_OK) {
        asz_mx_warn_of_idle_probes(self);
        *facts = asz_mx_facts_of(&self->solver);
        facts->slabs = 0;
    }
    asz_maxwell_close(self);
    return status;
}

asz_status asz_maxwell_preview(asz_context *context, const asz_maxwell_input *input,
                               const asz_maxwell_observer *observer, asz_maxwell_facts *facts) {
    return ASZ_TOGETHER(asz_context_ranks(context), preview(context, input, observer, facts));
}
