/* One job of bench/doors/jobs.py through the C interface. It prints its seconds on stderr.
 * Usage: bench_door FEATURE DEVICE ARGUMENT... */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anysize/fft.h"
#include "anysize/image.h"
#include "anysize/maxwell.h"
#include "anysize/soup.h"
#include "anysize/spec.h"
#include "anysize/synthesis.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"

enum { LEAST_CALLS = 3 };
static const double least_seconds = 0.05;

typedef struct {
    asz_context *context;
    char **words;
    float *input, *output;
    double *uvw;
} job;

static int64_t count(const job *self, int index) {
    return strtoll(self->words[index], NULL, 10);
}

static asz_status spec(job *self) {
    const asz_spec_product product = {count(self, 1), count(self, 2), ASZ_SPEC_POWER};
    asz_spec_recording *recording = NULL;
    ASZ_TRY(asz_spec_recording_open(self->words[0], NULL, &recording));
    const asz_status status = asz_spec_write_files(self->context, recording, &(asz_spec_request){&product, 1},
                                                   &(asz_spec_file_options){.folder = "."}, NULL);
    asz_spec_recording_close(recording);
    return status;
}

static asz_status image(job *self) {
    const asz_synthesis_options options = {
        .selection = {.paths = (const char *[]){self->words[0]}, .path_count = 1},
        .name = "sky",
        .width = count(self, 1),
        .cell = strtod(self->words[2], NULL),
        .clean = {.iterations = count(self, 3), .major_gain = strtod(self->words[4], NULL)}};
    return asz_synthesise(self->context, &options, NULL, NULL);
}

static asz_status maxwell(job *self) {
    return asz_maxwell_run(self->context, &(asz_maxwell_input){self->words[0]}, NULL, NULL, NULL);
}

static asz_status soup(job *self) {
    return asz_soup_run(self->context, &(asz_soup_search){.seed = self->words[0], .soups = count(self, 1)},
                        NULL, NULL, NULL);
}

static asz_status make_arrays(job *self, int64_t input_reals, int64_t output_reals) {
    self->input = malloc((size_t)input_reals * sizeof(float));
    self->output = malloc((size_t)output_reals * sizeof(float));
    if (self->input == NULL || self->output == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the arrays");
    for (int64_t i = 0; i < input_reals; i++)
        self->input[i] = 1;
    return ASZ_OK;
}

static asz_status prepare_fft(job *self) {
    const int64_t reals = 2 * count(self, 0) * count(self, 1);
    return make_arrays(self, reals, reals);
}

static asz_status fft(job *self) {
    const asz_fft_options options = {
        .rank = 2, .shape = (int64_t[]){count(self, 0), count(self, 1)}, .axis_count = 1};
    return asz_fft(self->context, &options, self->input, self->output, NULL);
}

static asz_status prepare_gridder(job *self) {
    const size_t numbers = (size_t)(3 * count(self, 1) + count(self, 2));
    self->uvw = malloc(numbers * sizeof(double));
    FILE *file = fopen(self->words[0], "rb");
    const bool read =
        file != NULL && self->uvw != NULL && fread(self->uvw, sizeof(double), numbers, file) == numbers;
    if (file != NULL)
        (void)fclose(file);
    return read ? make_arrays(self, 2 * count(self, 1) * count(self, 2), count(self, 3) * count(self, 3))
                : ASZ_FAIL(ASZ_IO_ERROR, "cannot read %s", self->words[0]);
}

static asz_status gridder(job *self) {
    const int64_t rows = count(self, 1), side = count(self, 3);
    const asz_imager_options options = {
        rows, count(self, 2), self->uvw, self->uvw + 3 * rows, side, side, strtod(self->words[4], NULL)};
    asz_imager *imager = NULL;
    ASZ_TRY(asz_imager_open(self->context, &options, &imager));
    const asz_status status =
        asz_imager_dirty(imager, &(asz_samples){self->input}, &(asz_image){self->output}, NULL);
    asz_imager_close(imager);
    return status;
}

/* What has a `prepare` is called many times in a program, so its first call is not timed. */
typedef struct {
    const char *name;
    asz_status (*run)(job *self), (*prepare)(job *self);
} feature;

static const feature features[] = {
    {"spec", spec}, {"image", image},          {"maxwell", maxwell},
    {"soup", soup}, {"fft", fft, prepare_fft}, {"gridder", gridder, prepare_gridder}};

static asz_status measure(const feature *chosen, asz_device_kind device, job *self, double *seconds) {
    double start = asz_clock_seconds();
    ASZ_TRY(asz_context_open(&(asz_context_options){device}, &self->context));
    if (chosen->prepare != NULL)
        ASZ_TRY(chosen->prepare(self));
    ASZ_TRY(chosen->run(self));
    *seconds = chosen->prepare == NULL ? asz_clock_seconds() - start : INFINITY;
    const double end = asz_clock_seconds() + least_seconds;
    for (int call = 0; chosen->prepare != NULL && (call < LEAST_CALLS || start < end); call++) {
        start = asz_clock_seconds();
        ASZ_TRY(chosen->run(self));
        *seconds = fmin(*seconds, asz_clock_seconds() - start);
    }
    return ASZ_OK;
}

int main(int argc, char **argv) {
    const feature *chosen = NULL;
    for (int i = 0; i < ASZ_COUNT_OF(features) && argc > 3; i++)
        chosen = strcmp(argv[1], features[i].name) == 0 ? &features[i] : chosen;
    if (chosen == NULL)
        return 2;
    const asz_device_kind device = strcmp(argv[2], "auto") == 0
                                       ? ASZ_DEVICE_AUTO
                                       : (strcmp(argv[2], "gpu") == 0 ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU);
    job self = {.words = argv + 3};
    double seconds = 0;
    const asz_status status = measure(chosen, device, &self, &seconds);
    if (status == ASZ_OK)
        (void)fprintf(stderr, "%g\n", seconds);
    else
        (void)fprintf(stderr, "%s\n", asz_error_message());
    asz_context_close(self.context);
    free(self.input);
    free(self.output);
    free(self.uvw);
    return status != ASZ_OK;
}
