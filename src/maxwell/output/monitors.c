#include "maxwell/output/monitors.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "maxwell/output/dump.h"
#include "maxwell/output/names.h"
#include "maxwell/output/numbers.h"
#include "maxwell/output/pieces.h"
#include "maxwell/output/stencil.h"

typedef struct {
    const asz_mx_solver *solver;
    const asz_mx_monitor *monitor;
    int index;
    const char *folder;
    asz_memory values;
} report;

static double frequency_of(const asz_mx_monitor *monitor, int index) {
    const double share = monitor->frequencies > 1 ? (double)index / (monitor->frequencies - 1) : 0;
    return monitor->first_frequency + share * (monitor->last_frequency - monitor->first_frequency);
}

static void end_title(const report *self, asz_text *text) {
    const asz_mx_monitor *monitor = self->monitor;
    if (monitor->kind != ASZ_MX_FLUX_OUT_OF_BOX) {
        const asz_mx_axis *axis = &self->solver->scene->axes[monitor->normal];
        asz_text_add(text, " the plane %c = %s", 'x' + monitor->normal,
                     asz_mx_numeral_of(asz_mx_position(axis, monitor->box.first[monitor->normal])).text);
    }
    asz_text_add(text, ", up to step %" PRId64 ", in atomic units\n",
                 asz_mx_engine_step(self->solver->engine));
}

static void begin_flux(const report *self, asz_text *text) {
    const asz_mx_monitor *monitor = self->monitor;
    const int width = ASZ_MX_SERIES_WIDTH;
    asz_text_add(text, ASZ_MX_SPECTRUM_MARK "%s: %s flux %s", monitor->name,
                 monitor->scattered ? "scattered" : "total",
                 monitor->kind == ASZ_MX_FLUX_OUT_OF_BOX ? "out of a box" : "through");
    end_title(self, text);
    asz_text_add(text, "# flux: the energy that has passed, for each unit of the angular frequency omega\n"
                       "# incident: the same of the incident waves, for each unit of area\n"
                       "# ratio: flux / incident, which is an area, or 0 where nothing is incident\n");
    asz_text_add(text, "#%*s%*s%*s%*s\n", width - 1, "omega", width, "flux", width, "incident", width,
                 "ratio");
}

static asz_status write_flux(report *self) {
    const int count = self->monitor->frequencies;
    ASZ_TRY(asz_mx_make_room(self->solver, (asz_mx_box){.end = {count, 1, 1}}, 2, &self->values));
    double *flux = self->values.data, *incident = flux + count;
    ASZ_TRY(asz_mx_spectra_flux(self->solver->spectra, self->index, flux, incident));
    if (!asz_mx_solver_leads(self->solver))
        return ASZ_OK;
    asz_text text;
    asz_text_open(&text);
    begin_flux(self, &text);
    for (int i = 0; i < count; i++) {
        const double row[] = {frequency_of(self->monitor, i), flux[i], incident[i],
                              incident[i] != 0 ? flux[i] / incident[i] : 0};
        char line[sizeof row / sizeof *row * (ASZ_MX_SERIES_WIDTH + 1)], *end = line;
        for (int column = 0; column < ASZ_COUNT_OF(row); column++)
            end = asz_mx_put_series_number(end, row[column]);
        asz_text_add(&text, "%.*s\n", (int)(end - line), line);
    }
    return asz_mx_write_text(self->folder, self->monitor->name, &text);
}

static asz_status read_transforms(void *user, asz_mx_box box, double *values) {
    const report *self = user;
    const asz_mx_box plane = self->monitor->box;
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        for (int z = box.first[2]; z < box.end[2]; z++)
            for (int y = box.first[1]; y < box.end[1]; y++) {
                const int64_t place =
                    c * asz_mx_volume(plane) + asz_mx_dense_place(plane, box.first[0], y, z);
                values = mempcpy(values, (double *)self->values.data + 2 * place,
                                 2 * sizeof(double) * asz_mx_side(box, 0));
            }
    return ASZ_OK;
}

static asz_status fill_planes(report *self, int frequency, asz_mx_files *files) {
    const asz_mx_monitor *monitor = self->monitor;
    ASZ_TRY(asz_mx_solver_transform(self->solver, self->index, frequency, self->values.data));
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        ASZ_TRY(asz_paths_add(
            &files->paths, "%s/%s/%s%s.%04d", self->folder, monitor->name,
            asz_mx_dump_name(c < ASZ_MX_MAGNETIC ? ASZ_MX_ELECTRIC_FIELD : ASZ_MX_MAGNETIC_FIELD),
            asz_mx_component_suffix(3, c % 3), frequency));
    ASZ_TRY(asz_mx_files_open(files));
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++) {
        asz_text text;
        asz_text_open(&text);
        asz_text_add(&text, ASZ_MX_SPECTRUM_MARK "%s/%s: Fourier transform of the %s %c%c on", monitor->name,
                     asz_path_name(files->paths.paths[c]), monitor->scattered ? "scattered" : "total",
                     c < ASZ_MX_MAGNETIC ? 'E' : 'B', 'x' + c % 3);
        end_title(self, &text);
        asz_text_add(&text, "# omega = %s\n", asz_mx_numeral_of(frequency_of(monitor, frequency)).text);
        ASZ_TRY(asz_mx_files_add_text(files, c, &text));
    }
    const asz_mx_source source = {self->solver, monitor->name,   ASZ_MX_COMPONENTS,
                                  true,         read_transforms, self};
    return asz_mx_add_text(&source, monitor->box, true, monitor->normal, files);
}

static asz_status write_planes(report *self) {
    ASZ_TRY(
        asz_mx_make_room(self->solver, self->monitor->box, 2 * (int64_t)ASZ_MX_COMPONENTS, &self->values));
    for (int frequency = 0; frequency < self->monitor->frequencies; frequency++) {
        asz_mx_files files = {!asz_mx_solver_leads(self->solver)};
        ASZ_TRY(asz_mx_files_close(&files, fill_planes(self, frequency, &files)));
    }
    return ASZ_OK;
}

asz_status asz_mx_write_monitor(const asz_mx_solver *solver, int monitor, const char *spectra_folder) {
    report self = {.solver = solver,
                   .monitor = &solver->scene->monitors[monitor],
                   .index = monitor,
                   .folder = spectra_folder};
    const asz_status status =
        self.monitor->kind == ASZ_MX_FIELDS_ON_PLANE ? write_planes(&self) : write_flux(&self);
    asz_host_free(&self.values);
    return status;
}
