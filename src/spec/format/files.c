/* A recording's reduction to files: their names, and the order of work that keeps them safe. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "gpu/context.h"
#include "spec/format/filterbank.h"
#include "spec/raw/recording.h"
#include "spec/raw/reduce.h"

/* A product's files are its antennas' own, then their sum's. One that gets no rows has none. */
typedef struct {
    asz_filterbank filterbank;
    int64_t first_file, file_count;
} product_files;

typedef struct {
    const asz_spec_recording *recording;
    asz_spec_file_options options;
    asz_spec_plan plan;
    product_files *products;
    char *base;
    asz_paths names; /* the header file is the last */
    asz_outputs *outputs;
    int64_t header_bytes, samples;
} file_job;

static asz_status choose_base(file_job *job) {
    const char *stem = job->recording->info.stem, *folder = job->options.folder;
    if (folder == NULL || *folder == '\0')
        return asz_path_format(&job->base, "%s", stem);
    return asz_path_format(&job->base, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                           asz_path_name(stem));
}

static asz_status name_product(file_job *job, int product) {
    const asz_range own = job->plan.own_rows;
    const int64_t number = (int64_t)job->options.first_index + product;
    for (int64_t antenna = own.first; antenna < own.first + own.count; antenna++)
        ASZ_TRY(job->plan.input.antennas == 1
                    ? asz_paths_add(&job->names, "%s.rawspec.%04" PRId64 ".fil", job->base, number)
                    : asz_paths_add(&job->names, "%s-ant%03" PRId64 ".rawspec.%04" PRId64 ".fil", job->base,
                                    antenna, number));
    if (job->plan.weights != NULL)
        return asz_paths_add(&job->names, "%s-ics.rawspec.%04" PRId64 ".fil", job->base, number);
    return ASZ_OK;
}

/* The job is to be freed whatever the result. */
static asz_status prepare(const asz_spec_recording *recording, const asz_spec_request *request,
                          const asz_spec_file_options *options, file_job *job) {
    const asz_spec_info *info = &recording->info;
    *job = (file_job){.recording = recording, .options = options ? *options : (asz_spec_file_options){0}};
    if (job->options.first_index < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the number of the first file, %d, is negative",
                        options->first_index);
    ASZ_TRY(asz_raw_plan(info, request, &job->plan));
    ASZ_TRY(choose_base(job));
    job->products = calloc((size_t)request->product_count, sizeof *job->products);
    if (job->products == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of products");
    for (int product = 0; product < job->plan.product_count; product++) {
        const int i = job->plan.numbers[product];
        product_files *files = &job->products[i];
        asz_filterbank_header header;
        ASZ_TRY(asz_filterbank_describe(info, &request->products[i], job->plan.selected.channels, &header));
        asz_filterbank_encode(&header, &files->filterbank);
        files->first_file = job->names.count;
        ASZ_TRY(name_product(job, i));
        files->file_count = job->names.count - files->first_file;
    }
    if (job->options.headers)
        ASZ_TRY(asz_paths_add(&job->names, "%s.rawspec.headers", job->base));
    for (int64_t i = 0; i < job->names.count; i++)
        ASZ_TRY(asz_output_check(job->names.paths[i]));
    return ASZ_OK;
}

/* Tells of the files if all went well, and frees the job. */
static asz_status conclude(file_job *job, asz_status status) {
    asz_outputs_close(job->outputs);
    for (int64_t i = 0; i < job->names.count && status == ASZ_OK && job->options.each_file != NULL; i++)
        job->options.each_file(job->options.user, job->names.paths[i]);
    asz_paths_free(&job->names);
    free(job->base);
    free(job->products);
    asz_spec_plan_free(&job->plan);
    return status;
}

static asz_status take_rows(void *user, const asz_spec_rows *rows) {
    const file_job *job = user;
    const product_files *files = &job->products[rows->product];
    const asz_range own = job->plan.own_rows;
    const int64_t place = rows->antenna == ASZ_SPEC_ANTENNA_SUM ? own.count : rows->antenna - own.first;
    return asz_filterbank_write(&files->filterbank, rows, job->outputs, files->first_file + place);
}

static asz_status take_raw_header(void *user, const char *cards, int64_t bytes) {
    file_job *job = user;
    job->header_bytes += bytes;
    return asz_outputs_write(job->outputs, job->names.count - 1, job->header_bytes - bytes, cards, bytes);
}

/* They come last, so that no reader takes what a killed run leaves for a filterbank file. */
static asz_status write_filterbank_headers(const file_job *job) {
    for (int product = 0; product < job->plan.product_count; product++) {
        const product_files *files = &job->products[job->plan.numbers[product]];
        for (int64_t i = 0; i < files->file_count; i++)
            ASZ_TRY(asz_outputs_write(job->outputs, files->first_file + i, 0, files->filterbank.header,
                                      files->filterbank.header_bytes));
    }
    return ASZ_OK;
}

static asz_status write_files(file_job *job, asz_context *context, const asz_spec_request *request,
                              const asz_observer *observer) {
    ASZ_TRY(asz_outputs_open(job->names.paths, job->names.count, !job->options.skip_sync,
                             asz_context_pool(context), &job->outputs));
    const asz_raw_run_hooks hooks = {
        {{take_rows, job}}, job->options.headers ? take_raw_header : NULL, job, observer};
    ASZ_TRY(asz_raw_reduce(context, job->recording, request, &hooks, &job->samples));
    ASZ_TRY(write_filterbank_headers(job));
    return asz_outputs_commit(job->outputs);
}

asz_status asz_spec_check_files(const asz_spec_recording *recording, const asz_spec_request *request,
                                const asz_spec_file_options *options) {
    file_job job;
    return conclude(&job, prepare(recording, request, options, &job));
}

asz_status asz_spec_write_files(asz_context *context, const asz_spec_recording *recording,
                                const asz_spec_request *request, const asz_spec_file_options *options,
                                const asz_observer *observer) {
    file_job job;
    asz_status status = prepare(recording, request, options, &job);
    if (status == ASZ_OK)
        status = write_files(&job, context, request, observer);
    ASZ_TRY(conclude(&job, status));
    return asz_raw_check_lengths(recording->info.stem, job.samples, request);
}

asz_status asz_spec_write_descriptor(asz_context *context, const asz_spec_recording *recording,
                                     const asz_spec_request *request, int descriptor,
                                     const asz_spec_file_options *options, const asz_observer *observer) {
    (void)context, (void)recording, (void)request, (void)descriptor, (void)options, (void)observer;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "writing to a descriptor is not supported");
}
