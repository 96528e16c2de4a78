#include <stdlib.h>

#include "base/sizes.h"
#include "maxwell/sources/field_file.h"
#include "maxwell/sources/ray.h"
#include "maxwell/sources/sources.h"
#include "maxwell/sources/tiles.h"
#include "maxwell/sources/uniform.h"

struct asz_mx_initial {
    asz_context *context;
    const asz_mx_scene *scene;
    double uniform[ASZ_MX_COMPONENTS];
    double *fields;     /* that are being added to */
    asz_mx_box own;     /* of this rank, in the input's axes */
    asz_memory files[]; /* for each row; empty if it names none */
};

typedef double tile_fields[ASZ_MX_COMPONENTS][ASZ_MX_TILE];

static asz_status add_formula(const asz_mx_tile *tile, const asz_mx_initial_field *field, int row,
                              tile_fields sums) {
    double values[ASZ_MX_TILE];
    ASZ_TRY(asz_mx_tile_values(tile, field->formula,
                               (asz_mx_label){"the formula", "UserDefinedInitialMaxwellStates", row}, 0,
                               values));
    for (int i = 0; i < tile->count; i++)
        sums[field->component][i] += values[i];
    return ASZ_OK;
}

static void add_file(const asz_mx_initial *self, const asz_mx_tile *tile, int row, tile_fields sums) {
    const double *values = (const double *)self->files[row].data +
                           asz_mx_dense_place(self->own, tile->first[0], tile->first[1], tile->first[2]);
    for (int i = 0; i < tile->count; i++)
        sums[self->scene->initial_fields[row].component][i] += values[i];
}

static asz_status add_wave(const asz_mx_tile *tile, const asz_mx_ray *ray, tile_fields sums) {
    double profile[2] = {0}, latest = NAN, units[ASZ_MX_COMPONENTS];
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        units[c] = 1 / asz_mx_vacuum_unit(c);
    for (int i = 0; i < tile->count; i++) {
        const double u = asz_mx_ray_u(
            ray, (double[]){tile->coordinates[0][i], tile->coordinates[1][i], tile->coordinates[2][i]}, 0);
        if (u != latest)
            asz_mx_ray_profile(ray, latest = u, profile);
        if (!isfinite(profile[0]))
            return asz_mx_ray_fail_at(ray, u);
        for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
            sums[c][i] += units[c] * (ray->weights[c][0] * profile[0] + ray->weights[c][1] * profile[1]);
    }
    return ASZ_OK;
}

static asz_status add_waves(const asz_mx_scene *scene, const asz_mx_tile *tile, tile_fields sums) {
    for (int row = 0; row < scene->wave_count; row++) {
        const asz_mx_ray ray = asz_mx_ray_of(scene, row);
        ASZ_TRY(add_wave(tile, &ray, sums));
    }
    return ASZ_OK;
}

/* Its E is given, and B = n x E / c. */
static asz_status add_plane_wave(const asz_mx_tile *tile, const asz_mx_initial_field *field,
                                 tile_fields sums) {
    const asz_mx_label label = {"a formula", "MaxwellIncidentWaves", -1};
    double k[3][ASZ_MX_TILE], electric[3][ASZ_MX_TILE];
    for (int c = 0; c < 3; c++) {
        ASZ_TRY(asz_mx_tile_values(tile, field->wave_vector[c], label, 0, k[c]));
        ASZ_TRY(asz_mx_tile_values(tile, field->electric[c], label, 0, electric[c]));
    }
    for (int i = 0; i < tile->count; i++) {
        const double frequency = ASZ_MX_LIGHT * hypot(k[0][i], hypot(k[1][i], k[2][i]));
        if (frequency == 0)
            return ASZ_FAIL(ASZ_BAD_INPUT, "the wave vector of a plane_wave_parser is zero at (%g, %g, %g)",
                            tile->coordinates[0][i], tile->coordinates[1][i], tile->coordinates[2][i]);
        for (int c = 0; c < 3; c++) {
            const int a = asz_mx_across(c, 0), b = asz_mx_across(c, 1);
            sums[c][i] += electric[c][i];
            sums[ASZ_MX_MAGNETIC + c][i] += (k[a][i] * electric[b][i] - k[b][i] * electric[a][i]) / frequency;
        }
    }
    return ASZ_OK;
}

static asz_status add_row(const asz_mx_initial *self, const asz_mx_tile *tile, int row, tile_fields sums) {
    const asz_mx_initial_field *field = &self->scene->initial_fields[row];
    if (field->kind == ASZ_MX_FROM_FORMULA)
        return add_formula(tile, field, row, sums);
    if (field->kind == ASZ_MX_FROM_WAVES)
        return add_waves(self->scene, tile, sums);
    if (field->kind == ASZ_MX_FROM_PLANE_WAVE)
        return add_plane_wave(tile, field, sums);
    add_file(self, tile, row, sums);
    return ASZ_OK;
}

static asz_status add_tile(void *user, const asz_mx_tile *tile) {
    const asz_mx_initial *self = user;
    tile_fields sums;
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        for (int i = 0; i < tile->count; i++)
            sums[c][i] = self->uniform[c];
    for (int row = 0; row < self->scene->initial_field_count; row++)
        ASZ_TRY(add_row(self, tile, row, sums));
    for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
        for (int i = 0; i < tile->count; i++)
            self->fields[c * tile->volume + tile->offset + i] += sums[c][i];
    return ASZ_OK;
}

asz_status asz_mx_initial_add(asz_mx_initial *initial, asz_mx_box box, double *fields) {
    initial->fields = fields;
    return asz_mx_each_tile(initial->context, initial->scene, box, (asz_mx_visitor){add_tile, initial});
}

static asz_status prepare(asz_mx_engine *engine, asz_mx_initial *self) {
    const asz_mx_scene *scene = self->scene;
    for (int row = 0; row < scene->initial_field_count; row++) {
        const asz_mx_initial_field *field = &scene->initial_fields[row];
        if (field->kind != ASZ_MX_FROM_FILE)
            continue;
        ASZ_TRY(asz_host_alloc(asz_mx_engine_host(engine),
                               asz_size_mul(asz_mx_volume(self->own), sizeof(double)), &self->files[row]));
        ASZ_TRY(asz_mx_field_file_read(field->path, scene, field->component % 3, self->own,
                                       self->files[row].data));
    }
    return asz_mx_uniform_at(scene, 0, self->uniform);
}

asz_status asz_mx_initial_open(asz_mx_engine *engine, const asz_mx_scene *scene, asz_mx_initial **initial) {
    asz_mx_initial *self = calloc(1, sizeof *self + sizeof(asz_memory) * (size_t)scene->initial_field_count);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the initial fields");
    self->context = asz_mx_engine_device(engine)->context;
    self->scene = scene;
    const asz_mx_scene *stored = asz_mx_engine_plan(engine)->scene;
    self->own = asz_mx_swapped_box(stored->swap, asz_mx_own_part(engine, stored->whole));
    const asz_status status = prepare(engine, self);
    if (status == ASZ_OK)
        *initial = self;
    else
        asz_mx_initial_close(self);
    return status;
}

void asz_mx_initial_close(asz_mx_initial *initial) {
    for (int row = 0; initial != NULL && row < initial->scene->initial_field_count; row++)
        asz_host_free(&initial->files[row]);
    free(initial);
}
