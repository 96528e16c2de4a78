#include "maxwell/job/watch.h"

#include <inttypes.h>

#include "maxwell/job/growth.h"

enum { USUAL_INTERVAL = 64, PORTION_POINTS = 1 << 16 };

bool asz_mx_is_watched(const asz_mx_plan *plan, int64_t step) {
    const asz_mx_scene *scene = plan->scene;
    bool watched =
        scene->energy_series || step % USUAL_INTERVAL == 0 || step == plan->steps || asz_mx_may_grow(scene);
    for (int i = 0; i < scene->dump_count; i++)
        watched |= step % scene->dumps[i].interval == 0;
    return watched;
}

static asz_status fail_at(int64_t step) {
    return ASZ_FAIL(ASZ_BAD_INPUT,
                    "the fields are not finite at step %" PRId64
                    ": a source or an initial field is too large, or the fields grew without bound",
                    step);
}

asz_status asz_mx_watch_record(const asz_mx_solver *solver, int64_t step, const double *record) {
    return !asz_mx_is_watched(&solver->plan, step) || isfinite(asz_mx_watched_energy(solver, record))
               ? ASZ_OK
               : fail_at(step);
}

static asz_status scan(asz_mx_engine *engine, asz_mx_box whole, double *values) {
    for (asz_mx_box portion = {0}; asz_mx_next_portion(whole, PORTION_POINTS, &portion);) {
        ASZ_TRY(asz_mx_sheet_read(engine, asz_mx_engine_field(engine), portion, values));
        for (int64_t i = 0, count = ASZ_MX_COMPONENTS * asz_mx_volume(portion); i < count; i++)
            if (!isfinite(values[i]))
                return fail_at(asz_mx_engine_step(engine));
    }
    return ASZ_OK;
}

asz_status asz_mx_watch_field(const asz_mx_solver *solver) {
    if (asz_mx_is_watched(&solver->plan, asz_mx_engine_step(solver->engine)))
        return ASZ_OK;
    asz_memory values;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(solver->engine),
                           (int64_t)sizeof(double) * ASZ_MX_COMPONENTS * PORTION_POINTS, &values));
    const asz_status status =
        scan(solver->engine, asz_mx_own_part(solver->engine, solver->stored.whole), values.data);
    asz_host_free(&values);
    return status;
}
