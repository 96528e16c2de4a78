/* A recording's reduction to files: their names, and the order of work that keeps them safe. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "ranks/outputs.h"
#include "spec/format/filterbank.h"
#include "spec/format/writer.h"
#include "spec/team/team.h"

typedef struct {
    const asz_spec_recording *recording;
    const asz_spec_info *info;
    const asz_spec_request *request;
    asz_spec_file_options options;
    bool sequential;
    asz_spec_plan plan;
    asz_spec_writer *writers; /* by the request's numbers; one that is known to get no row has no format */
    char *base;
    asz_paths names; /* the header file is the last */
    asz_outputs *outputs;
    asz_ranks *ranks;
    int64_t header_bytes, samples;
} file_job;

static file_job job_for(const asz_spec_recording *recording, const asz_spec_request *request,
                        const asz_spec_file_options *options) {
    return (file_job){recording, asz_spec_recording_info(recording), request,
                      options != NULL ? *options : (asz_spec_file_options){0}};
}

static asz_status choose_base(file_job *job) {
    const char *stem = job->info->stem, *folder = job->options.folder;
    if (folder == NULL || *folder == '\0')
        return asz_path_format(&job->base, "%s", stem);
    return asz_path_format(&job->base, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                           asz_path_name(stem));
}

static asz_status name_product(file_job *job, int product, const asz_spec_format *format) {
    const asz_range own = job->plan.own_rows;
    const int64_t number = (int64_t)job->options.first_index + product;
    const int64_t in_file = format->joins_antennas ? own.count : 1;
    for (int64_t antenna = own.first; antenna < own.first + own.count; antenna += in_file)
        ASZ_TRY(
            in_file == job->plan.input.antennas
                ? asz_paths_add(&job->names, "%s.rawspec.%04" PRId64 ".%s", job->base, number, format->ending)
                : asz_paths_add(&job->names, "%s-ant%03" PRId64 ".rawspec.%04" PRId64 ".%s", job->base,
                                antenna, number, format->ending));
    if (job->plan.weights != NULL)
        return asz_paths_add(&job->names, "%s-ics.rawspec.%04" PRId64 ".%s", job->base, number,
                             format->ending);
    return ASZ_OK;
}

static const asz_spec_format *format_of(const file_job *job, int number) {
    if (job->request->products[number].mode == ASZ_SPEC_VOLTAGES)
        return &asz_spec_raw_format;
    return job->options.hdf5 ? &asz_spec_h5_format : &asz_spec_fil_format;
}

static asz_status open_writer(file_job *job, int number) {
    asz_spec_writer *writer = &job->writers[number];
    *writer = (asz_spec_writer){.format = format_of(job, number),
                                .recording = job->recording,
                                .options = &job->options,
                                .product = &job->request->products[number],
                                .selected = job->plan.selected,
                                .files = {job->names.count},
                                .sequential = job->sequential};
    ASZ_TRY(asz_filterbank_describe(job->info, writer->product, writer->selected.channels, &writer->header));
    ASZ_TRY(name_product(job, number, writer->format));
    writer->files.count = job->names.count - writer->files.first;
    return writer->format->open(writer);
}

static asz_status prepare(file_job *job) {
    if (job->options.first_index < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the number of the first file, %d, is negative",
                        job->options.first_index);
    ASZ_TRY(asz_raw_plan(job->info, job->request, &job->plan));
    ASZ_TRY(choose_base(job));
    job->writers = calloc((size_t)job->request->product_count, sizeof *job->writers);
    if (job->writers == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of products");
    for (int product = 0; product < job->plan.product_count; product++)
        ASZ_TRY(open_writer(job, job->plan.numbers[product]));
    if (job->options.headers)
        ASZ_TRY(asz_paths_add(&job->names, "%s.rawspec.headers", job->base));
    for (int64_t i = 0; i < job->names.count && !job->sequential; i++)
        ASZ_TRY(asz_output_check(job->names.paths[i]));
    return ASZ_OK;
}

static void announce(const file_job *job) {
    for (int64_t i = 0; i < job->names.count && job->options.each_file != NULL; i++)
        if (job->outputs == NULL || !asz_outputs_is_dropped(job->outputs, i))
            job->options.each_file(job->options.user, job->names.paths[i]);
}

static void free_job(file_job *job) {
    for (int i = 0; job->writers != NULL && i < job->request->product_count; i++)
        if (job->writers[i].state != NULL)
            job->writers[i].format->close(&job->writers[i]);
    asz_outputs_close(job->outputs);
    asz_paths_free(&job->names);
    free(job->base);
    free(job->writers);
    asz_spec_plan_free(&job->plan);
}

static asz_spec_tiling choose_tiles(void *user, const asz_spec_plan *plan, int product, asz_spec_room room) {
    const asz_spec_writer *writer = &((const file_job *)user)->writers[plan->numbers[product]];
    return writer->format->choose(writer, plan, product, room);
}

static asz_status begin_product(void *user, const asz_spec_plan *plan, int product) {
    const file_job *job = user;
    asz_spec_writer *writer = &job->writers[plan->numbers[product]];
    writer->tiling = plan->tilings[product];
    return writer->format->begin != NULL ? writer->format->begin(writer) : ASZ_OK;
}

static asz_status take_tile(void *user, const asz_spec_tile *tile) {
    const file_job *job = user;
    const asz_spec_writer *writer = &job->writers[tile->product];
    return writer->format->take(writer, asz_spec_place_of(&job->plan, tile), tile);
}

static asz_status take_raw_header(void *user, const char *cards, int64_t bytes) {
    file_job *job = user;
    job->header_bytes += bytes;
    return asz_outputs_write(job->outputs, job->names.count - 1, job->header_bytes - bytes, cards, bytes);
}

/* Only now is it known which products of a pipe got no row. */
static asz_status finish_products(const file_job *job, const asz_observer *observer) {
    bool any_rows = false;
    for (int i = 0; i < job->request->product_count; i++) {
        const asz_spec_writer *writer = &job->writers[i];
        const int64_t rows = asz_spec_rows_in(&job->request->products[i], job->samples);
        if (rows > 0)
            ASZ_TRY(writer->format->finish(writer, rows, observer));
        for (int64_t file = 0; file < writer->files.count && rows == 0; file++)
            asz_outputs_drop(job->outputs, writer->files.first + file);
        any_rows |= rows > 0;
    }
    return any_rows ? ASZ_OK : asz_raw_check_lengths(job->info->stem, job->samples, job->request);
}

static asz_status write_rows(file_job *job, asz_context *context, const asz_observer *observer) {
    const asz_spec_tiler tiler = {choose_tiles, begin_product, take_tile, job, job->sequential};
    const asz_raw_run_hooks hooks = {.patient = !job->sequential,
                                     .outlet = {.undivided = job->sequential, .tiler = &tiler},
                                     .take_header = job->options.headers ? take_raw_header : NULL,
                                     .user = job,
                                     .observer = observer};
    for (int i = 0; i < job->request->product_count; i++) {
        job->writers[i].outputs = job->outputs;
        job->writers[i].ranks = job->ranks;
    }
    if (job->ranks == NULL)
        return asz_raw_reduce(context, job->recording, job->request, &hooks, &job->samples);
    job->samples = job->info->samples;
    ASZ_TRY(asz_spec_team_reduce(
        &(asz_spec_team){context, job->recording, job->request, &job->plan, job->writers, hooks}));
    return asz_ranks_flush_outputs(job->ranks, job->outputs);
}

static asz_status run(file_job *job, asz_context *context, const asz_observer *observer) {
    ASZ_TRY(write_rows(job, context, observer));
    ASZ_TRY(finish_products(job, observer));
    if (asz_ranks_leads(job->ranks))
        ASZ_TRY(asz_outputs_commit(job->outputs));
    ASZ_TRY(asz_ranks_meet(job->ranks));
    if (!job->sequential)
        announce(job);
    for (int i = 0; i < job->request->product_count && job->options.rows != NULL; i++)
        job->options.rows[i] = asz_spec_rows_in(&job->request->products[i], job->samples);
    return asz_raw_check_lengths(job->info->stem, job->samples, job->request);
}

asz_status asz_spec_check_files(const asz_spec_recording *recording, const asz_spec_request *request,
                                const asz_spec_file_options *options) {
    file_job job = job_for(recording, request, options);
    const asz_status status = prepare(&job);
    if (status == ASZ_OK)
        announce(&job);
    free_job(&job);
    return status;
}

static asz_status write_files(file_job *job, asz_context *context, const asz_observer *observer) {
    if (job->ranks != NULL && job->info->samples == ASZ_SPEC_UNKNOWN)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: ranks cannot share a pipe, or a recording that is followed",
                        job->info->stem);
    const asz_spec_info *info = job->info;
    const double facts[] = {(double)info->samples,
                            (double)info->lost_blocks,
                            (double)info->input.antennas,
                            (double)info->input.channels,
                            info->input.bits,
                            info->input.polarisations,
                            info->frequency,
                            info->bandwidth,
                            info->start_mjd,
                            info->right_ascension,
                            info->declination,
                            info->beam};
    ASZ_TRY(asz_ranks_check_input(job->ranks, info->stem, facts, ASZ_COUNT_OF(facts)));
    ASZ_TRY(prepare(job));
    ASZ_TRY(asz_ranks_open_outputs(job->ranks, job->names.paths, job->names.count, !job->options.skip_sync,
                                   asz_context_pool(context), &job->outputs));
    return run(job, context, observer);
}

asz_status asz_spec_write_files(asz_context *context, const asz_spec_recording *recording,
                                const asz_spec_request *request, const asz_spec_file_options *options,
                                const asz_observer *observer) {
    file_job job = job_for(recording, request, options);
    job.ranks = asz_context_ranks(context);
    const asz_status status = ASZ_TOGETHER(job.ranks, write_files(&job, context, observer));
    free_job(&job);
    return status;
}

static asz_status prepare_only_file(file_job *job) {
    if (job->options.hdf5 || job->options.headers)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "HDF5 and the blocks' headers need a folder to be written in");
    if (job->request->product_count > 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "only one product can be written there, not %d; choose it with -f and -t",
                        job->request->product_count);
    job->sequential = true;
    ASZ_TRY(prepare(job));
    if (job->names.count > 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s: its antennas make %" PRId64
                        " files, and only one can be written there; select an "
                        "antenna with -a, or their sum with -i and no -S",
                        job->info->stem, job->names.count);
    return ASZ_OK;
}

asz_status asz_spec_write_descriptor(asz_context *context, const asz_spec_recording *recording,
                                     const asz_spec_request *request, int descriptor,
                                     const asz_spec_file_options *options, const asz_observer *observer) {
    file_job job = job_for(recording, request, options);
    asz_status status = prepare_only_file(&job);
    if (status == ASZ_OK)
        status =
            asz_outputs_borrow(descriptor, !job.options.skip_sync, asz_context_pool(context), &job.outputs);
    if (status == ASZ_OK)
        status = run(&job, context, observer);
    free_job(&job);
    return status;
}
