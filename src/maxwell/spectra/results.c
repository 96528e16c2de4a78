/* Fluxes and fields, from a face's sums and from the samples that are yet to join them. */
#include <string.h>

#include "base/error.h"
#include "maxwell/spectra/state.h"

typedef struct {
    asz_mx_engine *engine;
    const asz_mx_transforms *transforms;
    asz_mx_box all;   /* of the face */
    asz_mx_face face; /* in its own planes */
    int64_t values;   /* in one sample */
    asz_memory memory;
    double *batch, *sums; /* [slot][z][channel][y][x], and the same with real and imaginary for the slot */
} reader;

static int64_t samples_taken(const asz_mx_engine *engine, const asz_mx_transforms *transforms) {
    return asz_mx_engine_step(engine) / transforms->stride + 1;
}

/* Its memory is to be freed even if this fails. */
static asz_status open_reader(const asz_mx_spectra *spectra, int monitor, int face, reader *self) {
    *self = (reader){spectra->engine, &spectra->monitors[monitor], spectra->monitors[monitor].faces[face].box,
                     spectra->monitors[monitor].faces[face]};
    self->face.box = asz_mx_own_part(self->engine, self->all);
    const asz_mx_box row = asz_mx_face_rows(&self->face, 0, 1);
    self->values = asz_mx_volume(row);
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(self->engine),
                           self->values * (ASZ_MX_BATCH + 2) * (int64_t)sizeof(double), &self->memory));
    self->batch = self->memory.data;
    self->sums = self->batch + ASZ_MX_BATCH * self->values;
    return asz_mx_sheet_read(self->engine, self->face.samples, row, self->batch);
}

static asz_status read_frequency(const reader *self, int frequency) {
    const asz_mx_sampling *sampling = &self->transforms->sampling;
    const int64_t samples = samples_taken(self->engine, self->transforms);
    ASZ_TRY(asz_mx_sheet_read(self->engine, self->face.sums, asz_mx_face_rows(&self->face, frequency, 1),
                              self->sums));
    for (int64_t sample = samples - samples % ASZ_MX_BATCH; sample < samples; sample++) {
        const double phase = asz_mx_sample_phase(sampling, frequency, sample);
        const double weight = asz_mx_sample_weight(sampling, sample);
        const double real = weight * cos(phase), imaginary = weight * sin(phase);
        const double *values = self->batch + sample % ASZ_MX_BATCH * self->values;
        for (int64_t i = 0; i < self->values; i++) {
            self->sums[i] += real * values[i];
            self->sums[self->values + i] += imaginary * values[i];
        }
    }
    return ASZ_OK;
}

/* `part` is 0 for the real one, and 1 for the imaginary one. */
static double transform_at(const reader *self, int part, int channel, const int point[3]) {
    const asz_mx_box box = self->face.box;
    const int64_t plane = (int64_t)(point[2] - box.first[2]) * self->face.channels + channel;
    const int64_t row = plane * asz_mx_side(box, 1) + point[1] - box.first[1];
    return self->sums[part * self->values + row * asz_mx_side(box, 0) + point[0] - box.first[0]];
}

static void point_of(asz_mx_box box, int64_t index, int point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const int side = box.end[axis] - box.first[axis];
        point[axis] = box.first[axis] + (int)(index % side);
        index /= side;
    }
}

/* What an end takes from the weight of a point so far from it. Gregory's rule is of fourth order; the
 * trapezoidal one serves short sides, and is exact about a mirror. */
static double end_correction(const asz_mx_axis *axis, int end, int side, int distance) {
    static const double gregory[] = {-5.0 / 8, 1.0 / 6, -1.0 / 24};
    const bool on_mirror = asz_mx_is_mirrored(axis) && (end == 0 || end == axis->points - 1);
    if (on_mirror || side < 3)
        return distance == 0 ? -0.5 : 0;
    return distance < 3 ? gregory[distance] : 0;
}

static double length_at(const asz_mx_scene *scene, asz_mx_box box, int axis, int index) {
    const asz_mx_axis *along = &scene->axes[axis];
    const int first = box.first[axis], last = box.end[axis] - 1, side = asz_mx_side(box, axis);
    if (asz_mx_goes_round(scene, box, axis))
        return along->spacing;
    return along->spacing * (1 + end_correction(along, first, side, index - first) +
                             end_correction(along, last, side, last - index));
}

static double flux_through(const reader *self) {
    const asz_mx_scene *scene = asz_mx_engine_plan(self->engine)->scene;
    const asz_mx_face *face = &self->face;
    const int first = asz_mx_across(face->normal, 0), second = asz_mx_across(face->normal, 1);
    double sum = 0;
    for (int64_t i = 0; i < asz_mx_volume(face->box); i++) {
        int point[3];
        point_of(face->box, i, point);
        const double area = length_at(scene, self->all, first, point[first]) *
                            length_at(scene, self->all, second, point[second]);
        for (int part = 0; part < 2; part++)
            sum += area * (transform_at(self, part, 0, point) * transform_at(self, part, 3, point) -
                           transform_at(self, part, 1, point) * transform_at(self, part, 2, point));
    }
    return face->direction * sum / (M_PI * asz_mx_stored_unit(0) * asz_mx_stored_unit(ASZ_MX_MAGNETIC));
}

static asz_status add_flux(const asz_mx_spectra *spectra, int monitor, int face, double *flux) {
    reader self;
    asz_status status = open_reader(spectra, monitor, face, &self);
    for (int frequency = 0; status == ASZ_OK && frequency < self.transforms->monitor->frequencies;
         frequency++) {
        status = read_frequency(&self, frequency);
        flux[frequency] += status == ASZ_OK ? flux_through(&self) : 0;
    }
    asz_host_free(&self.memory);
    return status;
}

asz_status asz_mx_spectra_flux(asz_mx_spectra *spectra, int monitor, double *flux, double *incident) {
    const asz_mx_transforms *transforms = &spectra->monitors[monitor];
    memset(flux, 0, (size_t)transforms->monitor->frequencies * sizeof *flux);
    for (int face = 0; face < transforms->face_count; face++)
        ASZ_TRY(add_flux(spectra, monitor, face, flux));
    ASZ_TRY(asz_ranks_reduce(asz_mx_engine_ranks(spectra->engine), ASZ_SUM_DOUBLES, flux,
                             transforms->monitor->frequencies, ASZ_EVERY_RANK));
    return asz_mx_incident_spectrum(spectra->engine, transforms, samples_taken(spectra->engine, transforms),
                                    incident);
}

static void fields_at(const reader *self, const asz_mx_media *media, int part, const int point[3],
                      double fields[ASZ_MX_COMPONENTS]) {
    static const int places[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};
    static const double vacuum[ASZ_MX_TENSOR] = {1, 1, 1};
    const double *permeability = asz_mx_media_tensor(media, 1, point[0], point[1], point[2]);
    if (permeability == NULL)
        permeability = vacuum;
    for (int i = 0; i < 3; i++) {
        double induction = 0;
        for (int j = 0; j < 3; j++)
            induction += permeability[places[i][j]] * transform_at(self, part, ASZ_MX_MAGNETIC + j, point);
        fields[i] = transform_at(self, part, i, point) / asz_mx_stored_unit(i);
        fields[ASZ_MX_MAGNETIC + i] = ASZ_MX_MU_0 * induction / asz_mx_stored_unit(ASZ_MX_MAGNETIC);
    }
}

asz_status asz_mx_spectra_fields(asz_mx_spectra *spectra, int monitor, int frequency, double *fields) {
    reader self;
    asz_status status = open_reader(spectra, monitor, 0, &self);
    if (status == ASZ_OK)
        status = read_frequency(&self, frequency);
    const int64_t points = asz_mx_volume(self.all),
                  bytes = 2 * points * ASZ_MX_COMPONENTS * (int64_t)sizeof(double);
    const int64_t first =
        2 * asz_mx_dense_place(self.all, self.all.first[0], self.all.first[1], self.face.box.first[2]);
    memset(fields, 0, (size_t)bytes);
    for (int64_t i = 0; status == ASZ_OK && i < 2 * asz_mx_volume(self.face.box); i++) {
        int point[3];
        double values[ASZ_MX_COMPONENTS];
        point_of(self.face.box, i / 2, point);
        fields_at(&self, spectra->media, (int)(i % 2), point, values);
        for (int c = 0; c < ASZ_MX_COMPONENTS; c++)
            fields[2 * points * c + first + i] = values[c];
    }
    asz_host_free(&self.memory);
    ASZ_TRY(status);
    return asz_ranks_reduce(asz_mx_engine_ranks(spectra->engine), ASZ_ANY_BITS, fields, bytes,
                            ASZ_EVERY_RANK);
}
