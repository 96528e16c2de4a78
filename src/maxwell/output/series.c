#include "maxwell/output/series.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "maxwell/output/headers.h"
#include "maxwell/output/names.h"

#define SECONDS_BETWEEN_SHOWINGS 0.5

/* Places among the tables. Before them are three for each quantity at the probes. */
enum { ENERGY = 3 * ASZ_MX_SERIES_QUANTITIES, FIRST_CURRENT };

static bool is_wanted(const asz_mx_series *self, int quantity) {
    return (self->solver->scene->series >> quantity & 1) != 0;
}

/* A restart has no record of its own step. A row that comes from a stop may not have been reached before it,
 * so that is written again. */
static asz_status open_table(asz_mx_series *self, int place, bool is_recorded, asz_text *header) {
    const int64_t step = asz_mx_engine_step(self->solver->engine);
    const char *written = NULL;
    if (asz_text_close(header, &written) != ASZ_OK)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the header of a series");
    const asz_status status =
        asz_mx_table_open(&self->tables[place], written, step + (is_recorded && step > 0),
                          asz_mx_engine_observer(self->solver->engine));
    free(header->written);
    return status;
}

static asz_status open_energy(asz_mx_series *self, const char *folder) {
    ASZ_TRY(asz_path_format(&self->tables[ENERGY].path, "%s/%s/td.general/" ASZ_MX_ENERGY_NAME, folder,
                            self->solver->scene->name));
    asz_text header;
    asz_text_open(&header);
    asz_mx_energy_header(&header);
    return open_table(self, ENERGY, true, &header);
}

static asz_status open_probed(asz_mx_series *self, const char *folder, int place) {
    const asz_mx_scene *scene = self->solver->scene;
    const asz_mx_quantity quantity = (asz_mx_quantity)(place / 3);
    ASZ_TRY(asz_path_format(&self->tables[place].path, "%s/%s/td.general/%s_%c", folder, scene->name,
                            asz_mx_series_name(quantity), 'x' + place % 3));
    asz_text header;
    asz_text_open(&header);
    asz_mx_points_header(scene, scene->probes, quantity % 2 == 0 ? 'E' : 'B', false, &header);
    return open_table(self, place, quantity <= ASZ_MX_MAGNETIC_FIELD, &header);
}

static asz_status open_current(asz_mx_series *self, const char *folder, int medium) {
    const asz_mx_scene *scene = self->solver->scene;
    ASZ_TRY(asz_path_format(&self->tables[FIRST_CURRENT + medium].path,
                            "%s/%s/td.general/" ASZ_MX_CURRENT_NAME, folder, scene->media[medium].name));
    asz_text header;
    asz_text_open(&header);
    asz_mx_points_header(scene, scene->media[medium].current_points, 'J', true, &header);
    return open_table(self, FIRST_CURRENT + medium, true, &header);
}

asz_status asz_mx_series_open(asz_mx_series *series, const char *folder) {
    const asz_mx_scene *scene = series->solver->scene;
    series->tables = calloc((size_t)FIRST_CURRENT + (size_t)scene->medium_count, sizeof *series->tables);
    int64_t most_points = scene->probes.count;
    for (int medium = 0; medium < scene->medium_count; medium++)
        most_points = asz_max(most_points, scene->media[medium].current_points.count);
    series->probed = calloc((size_t)most_points + 1, ASZ_MX_COMPONENTS * sizeof(double));
    if (series->tables == NULL || series->probed == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the series");
    if (!asz_mx_solver_leads(series->solver))
        return ASZ_OK;
    series->table_count = FIRST_CURRENT + scene->medium_count;
    if (scene->energy_series)
        ASZ_TRY(open_energy(series, folder));
    for (int place = 0; place < ENERGY; place++)
        if (is_wanted(series, place / 3))
            ASZ_TRY(open_probed(series, folder, place));
    for (int medium = 0; medium < scene->medium_count; medium++)
        if (scene->media[medium].pole_count > 0 && scene->media[medium].current_points.count > 0)
            ASZ_TRY(open_current(series, folder, medium));
    return ASZ_OK;
}

void asz_mx_series_close(asz_mx_series *series) {
    for (int place = 0; place < series->table_count; place++)
        asz_mx_table_close(&series->tables[place]);
    free(series->tables);
    free(series->probed);
}

static asz_status add_row(asz_mx_series *self, int place, int64_t step, const double *values, int64_t count,
                          int64_t stride) {
    return asz_mx_table_add(&self->tables[place], step, asz_mx_time_of(&self->solver->plan, step), values,
                            count, stride);
}

static asz_status add_vector(asz_mx_series *self, int quantity, int64_t step, const double *values,
                             int64_t stride) {
    for (int c = 0; c < 3 && is_wanted(self, quantity) && self->table_count > 0; c++)
        ASZ_TRY(add_row(self, 3 * quantity + c, step, values + c, self->solver->scene->probes.count, stride));
    return ASZ_OK;
}

static asz_status add_energy(asz_mx_series *self, int64_t step, const double *record) {
    double parts[ASZ_MX_ENERGIES];
    asz_mx_solver_energies(self->solver, record, parts);
    const double inner = parts[0] + parts[1];
    const double row[ASZ_MX_ENERGY_COLUMNS] = {inner, parts[0], parts[1], inner + parts[2], parts[2]};
    return add_row(self, ENERGY, step, row, ASZ_MX_ENERGY_COLUMNS, 1);
}

asz_status asz_mx_series_record(asz_mx_series *series, int64_t step, const double *record) {
    const asz_mx_solver *solver = series->solver;
    const asz_mx_scene *scene = solver->scene;
    if (series->table_count == 0)
        return ASZ_OK;
    if (scene->energy_series)
        ASZ_TRY(add_energy(series, step, record));
    if (is_wanted(series, ASZ_MX_ELECTRIC_FIELD) || is_wanted(series, ASZ_MX_MAGNETIC_FIELD))
        asz_mx_solver_probes(solver, step, record, series->probed);
    ASZ_TRY(add_vector(series, ASZ_MX_ELECTRIC_FIELD, step, series->probed, ASZ_MX_COMPONENTS));
    ASZ_TRY(
        add_vector(series, ASZ_MX_MAGNETIC_FIELD, step, series->probed + ASZ_MX_MAGNETIC, ASZ_MX_COMPONENTS));
    for (int medium = 0; medium < scene->medium_count; medium++)
        if (series->tables[FIRST_CURRENT + medium].stream != NULL) {
            asz_mx_solver_pole_currents(solver, medium, record, series->probed);
            ASZ_TRY(add_row(series, FIRST_CURRENT + medium, step, series->probed,
                            3 * scene->media[medium].current_points.count, 1));
        }
    const bool is_due = asz_clock_seconds() - series->shown_at >= SECONDS_BETWEEN_SHOWINGS;
    return is_due ? asz_mx_series_flush(series, false) : ASZ_OK;
}

bool asz_mx_series_needs_stops(const asz_mx_series *series) {
    return series->solver->scene->series >> ASZ_MX_TRANSVERSE_ELECTRIC != 0;
}

asz_status asz_mx_series_at_stop(asz_mx_series *series) {
    for (int quantity = ASZ_MX_TRANSVERSE_ELECTRIC; quantity < ASZ_MX_SERIES_QUANTITIES; quantity++)
        if (is_wanted(series, quantity)) {
            ASZ_TRY(asz_mx_quantity_probe(series->quantities, (asz_mx_quantity)quantity, series->probed));
            ASZ_TRY(
                add_vector(series, quantity, asz_mx_engine_step(series->solver->engine), series->probed, 3));
        }
    return ASZ_OK;
}

asz_status asz_mx_series_flush(asz_mx_series *series, bool durable) {
    for (int place = 0; place < series->table_count; place++)
        ASZ_TRY(asz_mx_table_flush(&series->tables[place], durable));
    series->shown_at = asz_clock_seconds();
    return ASZ_OK;
}
