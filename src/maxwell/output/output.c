#include "maxwell/output/output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"
#include "maxwell/output/dump.h"
#include "maxwell/output/earlier.h"
#include "maxwell/output/monitors.h"
#include "maxwell/output/names.h"
#include "maxwell/output/series.h"
#include "maxwell/output/setup.h"

struct asz_mx_output {
    const asz_mx_solver *solver;
    asz_mx_quantities *quantities;
    asz_mx_series series;
    int64_t stopped_at, spectra_at; /* the last steps whose files are written */
    char system_folder[PATH_MAX];
};

static int64_t present_step(const asz_mx_output *self) {
    return asz_mx_engine_step(self->solver->engine);
}

/* Before the first step, even if the run's only files come at its end. */
static asz_status check_folder(const asz_mx_output *self) {
    char path[PATH_MAX];
    ASZ_TRY(asz_mx_path(path, "%s/", self->system_folder));
    ASZ_TRY(asz_mx_make_folders_for(path));
    if (faccessat(AT_FDCWD, self->system_folder, W_OK | X_OK, AT_EACCESS) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write in this folder: %m", self->system_folder);
    return ASZ_OK;
}

static asz_status set_results_aside(const asz_mx_output *self, const char *folder) {
    const asz_mx_scene *scene = self->solver->scene;
    for (int medium = 0; medium < scene->medium_count; medium++) {
        char path[PATH_MAX];
        ASZ_TRY(asz_mx_path(path, "%s/%s", folder, scene->media[medium].name));
        ASZ_TRY(asz_mx_set_results_aside(path));
    }
    return asz_mx_set_results_aside(self->system_folder);
}

static asz_status prepare_folders(asz_mx_output *self, const char *folder) {
    const bool restarts = present_step(self) > 0;
    ASZ_TRY(check_folder(self));
    if (!restarts)
        ASZ_TRY(set_results_aside(self, folder));
    ASZ_TRY(asz_mx_series_open(&self->series, folder));
    ASZ_TRY(asz_mx_write_parser_log(self->solver, folder));
    for (int medium = 0; medium < self->solver->scene->medium_count; medium++)
        ASZ_TRY(asz_mx_write_medium(self->solver, medium, folder));
    return restarts ? asz_mx_drop_dumps_after(self->system_folder, present_step(self)) : ASZ_OK;
}

static asz_status begin(asz_mx_output *self, const char *folder) {
    ASZ_TRY(asz_mx_path(self->system_folder, "%s/%s", folder, self->solver->scene->name));
    ASZ_TRY(asz_mx_solver_leads(self->solver) ? prepare_folders(self, folder)
                                              : asz_mx_series_open(&self->series, folder));
    /* The earlier run may have been interrupted while it wrote this step's files. */
    return present_step(self) > 0 ? asz_mx_output_at_stop(self) : ASZ_OK;
}

asz_status asz_mx_output_open(const asz_mx_solver *solver, asz_mx_quantities *quantities, const char *folder,
                              asz_mx_output **output) {
    asz_mx_output *self = malloc(sizeof *self);
    *output = NULL;
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the outputs");
    *self = (asz_mx_output){.solver = solver,
                            .quantities = quantities,
                            .series = {.solver = solver, .quantities = quantities},
                            .stopped_at = -1,
                            .spectra_at = -1};
    const asz_status status = begin(self, folder);
    if (status == ASZ_OK)
        *output = self;
    else
        asz_mx_output_close(self);
    return status;
}

void asz_mx_output_close(asz_mx_output *output) {
    if (output == NULL)
        return;
    asz_mx_series_close(&output->series);
    free(output);
}

static asz_status take_record(void *user, int64_t step, const double *record) {
    return asz_mx_series_record(user, step, record);
}

asz_mx_recorder asz_mx_output_recorder(asz_mx_output *output) {
    return (asz_mx_recorder){take_record, &output->series};
}

int64_t asz_mx_output_next_stop(const asz_mx_output *output) {
    const asz_mx_scene *scene = output->solver->scene;
    const int64_t after = present_step(output) + 1;
    int64_t next = asz_mx_series_needs_stops(&output->series) ? after : INT64_MAX;
    for (int i = 0; i < scene->dump_count; i++)
        next = asz_min(next, asz_round_up(after, scene->dumps[i].interval));
    return next;
}

typedef struct {
    const asz_mx_output *output;
    asz_mx_quantity quantity;
} reading;

static asz_status read_quantity(void *user, asz_mx_box box, double *values) {
    const reading *self = user;
    ASZ_TRY(asz_pool_check(asz_context_pool(self->output->solver->context)));
    return asz_mx_quantity_read(self->output->quantities, self->quantity, box, values);
}

static asz_status write_dump(const asz_mx_output *self, const asz_mx_dump *dump) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_mx_path(folder, "%s/output_iter/td.%07" PRId64, self->system_folder, present_step(self)));
    const asz_mx_source source = {.solver = self->solver,
                                  .name = asz_mx_dump_name(dump->quantity),
                                  .components = asz_mx_components_of(dump->quantity),
                                  .read = read_quantity,
                                  .user = &(reading){self, dump->quantity}};
    return asz_mx_dump_write(&source, dump->formats, folder);
}

asz_status asz_mx_output_at_stop(asz_mx_output *output) {
    const asz_mx_scene *scene = output->solver->scene;
    const int64_t step = present_step(output);
    if (step == output->stopped_at)
        return ASZ_OK;
    ASZ_TRY(asz_mx_series_at_stop(&output->series));
    for (int i = 0; i < scene->dump_count; i++)
        if (step % scene->dumps[i].interval == 0)
            ASZ_TRY(write_dump(output, &scene->dumps[i]));
    output->stopped_at = step;
    return ASZ_OK;
}

asz_status asz_mx_output_flush(asz_mx_output *output) {
    ASZ_TRY(asz_mx_series_flush(&output->series, true));
    if (output->spectra_at == present_step(output))
        return ASZ_OK;
    char folder[PATH_MAX];
    ASZ_TRY(asz_mx_path(folder, "%s/spectra", output->system_folder));
    for (int monitor = 0; monitor < output->solver->scene->monitor_count; monitor++)
        ASZ_TRY(asz_mx_write_monitor(output->solver, monitor, folder));
    output->spectra_at = present_step(output);
    return ASZ_OK;
}
