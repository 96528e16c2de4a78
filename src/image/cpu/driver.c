#include "image/driver.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "image/cpu/joint.h"
#include "image/cpu/planes.h"
#include "image/cpu/subgrids.h"
#include "image/samples.h"

typedef struct {
    asz_image_driver calls;
    asz_pool *pool;
    asz_image_plan *plan;
    asz_budgets budgets;
    asz_cpu_subgrids subgrids;

    /* Each is made by the first job that needs it. */
    asz_cpu_planes *planes;
    asz_memory one_layer, whole_grid;
    void *tiles;         /* of the present job */
    bool has_all_layers; /* in those, or else one at a time */
    asz_joint_layer joint;
} cpu_driver;

static asz_status prepare(cpu_driver *driver, const asz_image_job *job) {
    asz_image_plan *plan = driver->plan;
    if (asz_job_stops_at(job, ASZ_AT_IMAGE) && driver->planes == NULL)
        ASZ_TRY(asz_cpu_planes_open(driver->pool, plan, &driver->budgets.host, &driver->planes));
    const bool whole = asz_job_stops_at(job, ASZ_AT_GRID);
    asz_memory *memory = whole ? &driver->whole_grid : &driver->one_layer;
    /* Ranks meet at each layer, and each has most of its samples in other layers than the next. */
    const int64_t affordable = asz_budget_left(&driver->budgets.host) / asz_image_tile_bytes(plan);
    driver->has_all_layers = whole || (plan->ranks != NULL && plan->tiling.tile_count <= affordable);
    const int64_t tiles = driver->has_all_layers ? plan->tiling.tile_count : driver->subgrids.most_tiles;
    return asz_image_commons_buffer(whole ? NULL : plan->commons, ASZ_LAYER_BUFFER, &plan->host,
                                    asz_size_mul(tiles, asz_image_tile_bytes(plan)), memory, &driver->tiles);
}

static char *tiles_of(const cpu_driver *driver, const asz_layer *layer) {
    const int64_t first = layer != NULL && driver->has_all_layers ? layer->first_tile : 0;
    return (char *)driver->tiles + first * asz_image_tile_bytes(driver->plan);
}

/* Between the samples and the tiles, whichever way the job goes. */
static asz_status run_subgrids(cpu_driver *driver, const asz_image_job *job, const asz_layer *layer) {
    char *tiles = tiles_of(driver, layer);
    return job->from == ASZ_AT_SAMPLES
               ? asz_cpu_grid_layer(&driver->subgrids, layer, &job->samples, tiles)
               : asz_cpu_degrid_layer(&driver->subgrids, layer, tiles, &job->samples, job->factor, job->add);
}

static asz_status run_layer(cpu_driver *driver, const asz_image_job *job, const asz_layer *layer,
                            bool first) {
    char *tiles = tiles_of(driver, layer);
    if (job->from == ASZ_AT_IMAGE)
        ASZ_TRY(asz_cpu_planes_from_image(driver->planes, layer, job->image.pixels, tiles, 1));
    if (asz_job_stops_at(job, ASZ_AT_SAMPLES))
        ASZ_TRY(run_subgrids(driver, job, layer));
    if (job->to == ASZ_AT_IMAGE)
        return asz_cpu_planes_to_image(driver->planes, layer, tiles, job->image.pixels, job->factor,
                                       job->add || !first);
    return ASZ_OK;
}

static asz_status run_joint_layer(cpu_driver *driver, const asz_image_job *job, bool first) {
    asz_joint_layer *joint = &driver->joint;
    const bool with_subgrids = joint->own != NULL && !driver->has_all_layers;
    if (job->from == ASZ_AT_IMAGE) {
        ASZ_TRY(asz_cpu_planes_from_image(driver->planes, &joint->layer, job->image.pixels, joint->tiles, 1));
        ASZ_TRY(asz_joint_layer_hand_out(joint, tiles_of(driver, joint->own)));
        return with_subgrids ? run_subgrids(driver, job, joint->own) : ASZ_OK;
    }
    if (with_subgrids)
        ASZ_TRY(run_subgrids(driver, job, joint->own));
    ASZ_TRY(asz_joint_layer_add_up(joint, tiles_of(driver, joint->own)));
    return asz_cpu_planes_to_image(driver->planes, &joint->layer, joint->tiles, job->image.pixels,
                                   job->factor, job->add || !first);
}

static asz_status run_joint_layers(cpu_driver *driver, const asz_image_job *job) {
    ASZ_TRY(asz_joint_layer_start(driver->pool, driver->plan, &driver->joint));
    asz_cpu_planes_use_tiling(driver->planes, &driver->joint.tiling);
    for (bool first = true, found = false;; first = false) {
        ASZ_TRY(asz_joint_layer_next(&driver->joint, &found));
        if (!found)
            return first && job->to == ASZ_AT_IMAGE
                       ? asz_cpu_planes_to_image(driver->planes, NULL, NULL, job->image.pixels, 1, job->add)
                       : ASZ_OK;
        ASZ_TRY(run_joint_layer(driver, job, first));
    }
}

/* Only between samples and the image. */
static asz_status run_on_ranks(cpu_driver *driver, const asz_image_job *job) {
    const asz_image_lists *lists = &driver->plan->lists;
    if (job->from == ASZ_AT_IMAGE)
        ASZ_TRY(run_joint_layers(driver, job));
    for (int64_t layer = 0; layer < lists->layer_count && driver->has_all_layers; layer++)
        ASZ_TRY(run_subgrids(driver, job, &lists->layers[layer]));
    return job->to == ASZ_AT_IMAGE ? run_joint_layers(driver, job) : ASZ_OK;
}

static asz_status run(asz_image_driver *self, const asz_image_job *job) {
    cpu_driver *driver = (cpu_driver *)self;
    const asz_image_lists *lists = &driver->plan->lists;
    ASZ_TRY(prepare(driver, job));
    if (job->to == ASZ_AT_SAMPLES)
        ASZ_TRY(asz_clear_left_out_samples(driver->pool, driver->plan, job->add, &job->samples));
    if (driver->plan->ranks != NULL)
        return run_on_ranks(driver, job);
    if (job->to == ASZ_AT_IMAGE && lists->layer_count == 0)
        return asz_cpu_planes_to_image(driver->planes, NULL, NULL, job->image.pixels, job->factor, job->add);
    for (int64_t layer = 0; layer < lists->layer_count; layer++)
        ASZ_TRY(run_layer(driver, job, &lists->layers[layer], layer == 0));
    return ASZ_OK;
}

static asz_status set_aterms(asz_image_driver *self, const void *terms) {
    cpu_driver *driver = (cpu_driver *)self;
    return asz_cpu_tables_set_aterms(&driver->subgrids.tables, driver->pool, terms);
}

/* The samples are already where they are needed. */
static asz_status hold(asz_image_driver *self, asz_samples *samples) {
    (void)self;
    (void)samples;
    return ASZ_OK;
}

static void close_driver(asz_image_driver *self) {
    cpu_driver *driver = (cpu_driver *)self;
    asz_joint_layer_close(&driver->joint);
    asz_host_free(&driver->whole_grid);
    asz_host_free(&driver->one_layer);
    if (driver->planes != NULL)
        asz_cpu_planes_close(driver->planes);
    asz_cpu_subgrids_close(&driver->subgrids);
    free(driver);
}

asz_image_machine asz_image_cpu_machine(asz_context *context) {
    return (asz_image_machine){.workers = asz_pool_threads(asz_context_pool(context)),
                               .vector_bytes = asz_cpu_subgrid_vector_bytes(),
                               .most_nodes = {ASZ_MOST_NODES, ASZ_MOST_NODES}};
}

asz_status asz_image_cpu_open(asz_context *context, asz_image_plan *plan, asz_image_driver **driver) {
    cpu_driver *opened = calloc(1, sizeof *opened);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the CPU driver");
    opened->calls = (asz_image_driver){.set_aterms = set_aterms,
                                       .run = run,
                                       .hold = hold,
                                       .close = close_driver,
                                       .budgets = &opened->budgets};
    opened->pool = asz_context_pool(context);
    opened->plan = plan;
    asz_context_host_budgets(context, &opened->budgets);
    asz_image_commons_limit(plan->commons, &opened->budgets);
    const asz_status status =
        asz_cpu_subgrids_open(opened->pool, plan, &opened->budgets.host, &opened->subgrids);
    if (status == ASZ_OK)
        *driver = &opened->calls;
    else
        close_driver(&opened->calls);
    return status;
}
