/* Opening an imager on the right device, and what it tells of itself. */
#include "image/imager.h"

#include <stdlib.h>

#include "base/error.h"
#include "gpu/context.h"
#include "image/pays.h"
#include "image/state.h"

static asz_status open_driver(asz_imager *imager, const asz_image_problem *problem,
                              const asz_image_method *wish) {
    asz_context *context = imager->context;
    asz_image_machine machine =
        imager->gpu != NULL ? asz_image_gpu_machine(context, problem) : asz_image_cpu_machine(context);
    machine.ranks = imager->commons != NULL ? imager->commons->ranks : NULL;
    asz_image_driver *driver = NULL;
    asz_status status =
        asz_image_plan_open(asz_context_pool(context), problem, &machine, wish, &imager->plan);
    imager->plan.commons = imager->commons;
    if (status == ASZ_OK)
        status =
            (imager->gpu != NULL ? asz_image_gpu_open : asz_image_cpu_open)(context, &imager->plan, &driver);
    if (status != ASZ_OK) {
        asz_image_plan_close(&imager->plan);
        return status;
    }
    imager->driver = driver;
    imager->grid_on_device = driver->grid_on_device;
    return ASZ_OK;
}

/* Where the choice is ours, the CPU also takes what is past the GPU's limits or its memory. */
static asz_status choose_driver(asz_imager *imager, asz_device_kind device, const asz_image_problem *problem,
                                const asz_image_method *wish) {
    asz_context *context = imager->context;
    if (device == ASZ_DEVICE_GPU || (device == ASZ_DEVICE_AUTO && asz_context_insists_on_gpu(context))) {
        ASZ_TRY(asz_context_need_gpu(context, &imager->gpu));
        return open_driver(imager, problem, wish);
    }
    asz_gpu *gpu = asz_context_gpu(context);
    if (device == ASZ_DEVICE_AUTO && gpu != NULL && asz_gpu_takes_work(gpu) &&
        asz_image_gpu_pays(problem, asz_pool_threads(asz_context_pool(context)))) {
        imager->gpu = gpu;
        const asz_status status = open_driver(imager, problem, wish);
        if (status != ASZ_BAD_ARGUMENT && status != ASZ_NO_MEMORY)
            return status;
        *imager = (asz_imager){.context = context, .commons = imager->commons};
    }
    return open_driver(imager, problem, wish);
}

asz_status asz_imager_open_sharing(asz_context *context, const asz_imager_options *options,
                                   const asz_image_method *wish, asz_image_commons *commons,
                                   asz_imager **imager) {
    if (imager == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the imager is null");
    *imager = NULL;
    if (context == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context is null");
    asz_image_problem problem;
    ASZ_TRY(asz_image_problem_from(options, &problem));
    ASZ_TRY(asz_pool_check(asz_context_pool(context)));
    asz_imager *opened = calloc(1, sizeof *opened);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an imager");
    opened->context = context;
    opened->commons = commons;
    const asz_status status = choose_driver(opened, options->device, &problem, wish);
    if (status == ASZ_OK)
        *imager = opened;
    else
        free(opened);
    return status;
}

asz_status asz_imager_open(asz_context *context, const asz_imager_options *options, asz_imager **imager) {
    return asz_imager_open_sharing(context, options, NULL, NULL, imager);
}

asz_status asz_imager_open_wishing(asz_context *context, const asz_imager_options *options,
                                   const asz_image_method *wish, asz_imager **imager) {
    return asz_imager_open_sharing(context, options, wish, NULL, imager);
}

asz_status asz_imager_prepare(asz_imager *imager, bool for_dirty, bool for_predict) {
    asz_image_driver *driver = imager->driver;
    return driver->prepare != NULL ? driver->prepare(driver, (bool[]){for_predict, for_dirty}) : ASZ_OK;
}

asz_footprint asz_imager_footprint(const asz_imager *imager) {
    const asz_budgets *budgets = imager->driver->budgets;
    return (asz_footprint){imager->plan.host.used + budgets->host.used, budgets->device.used};
}

void asz_imager_close(asz_imager *imager) {
    /* A fork during a call leaves the child's copy halfway through it, and not safe to take apart. */
    if (imager == NULL || atomic_load(&imager->turn) != 0)
        return;
    imager->driver->close(imager->driver);
    asz_image_plan_close(&imager->plan);
    free(imager);
}

const asz_image_plan *asz_imager_plan_of(const asz_imager *imager) {
    return &imager->plan;
}

/* `column` is 0 for u and l, and 1 for v and m. */
static int axis_of(const asz_image_plan *plan, int column) {
    return plan->problem.column[ASZ_Y] == column ? ASZ_Y : ASZ_X;
}

asz_imager_summary asz_imager_summary_of(const asz_imager *imager) {
    if (imager == NULL)
        return (asz_imager_summary){0};
    const asz_image_plan *plan = &imager->plan;
    return (asz_imager_summary){.gridded = plan->lists.gridded,
                                .masked = plan->lists.masked,
                                .non_finite = plan->lists.non_finite,
                                .dropped_off_grid = plan->lists.dropped_off_grid,
                                .aliased = plan->lists.aliased,
                                .planes = plan->problem.planes,
                                .nodes = plan->method.nodes,
                                .subgrids = plan->lists.subgrid_count,
                                .layers = plan->lists.layer_count,
                                .grid_width = plan->method.grid[axis_of(plan, 0)],
                                .grid_height = plan->method.grid[axis_of(plan, 1)],
                                .grid_bytes = plan->tiling.tile_count * asz_image_tile_bytes(plan),
                                .device = imager->gpu != NULL ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU,
                                .grid_on_device = imager->grid_on_device};
}

static void write_directions(const asz_image_plan *plan, int axis, double sign, double *cosines) {
    for (int i = 0; cosines != NULL && i < plan->method.nodes; i++)
        cosines[i] = sign * (plan->problem.centre[axis] +
                             plan->tables.node_offset[axis][i] * plan->problem.pixel[axis]);
}

void asz_imager_directions(const asz_imager *imager, double *l, double *m) {
    if (imager == NULL)
        return;
    write_directions(&imager->plan, axis_of(&imager->plan, 0), -1, l);
    write_directions(&imager->plan, axis_of(&imager->plan, 1), 1, m);
}
