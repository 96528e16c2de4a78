#include "spec/raw/reduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "spec/job.h"
#include "spec/raw/reader.h"
#include "spec/raw/recording.h"

asz_status asz_raw_check_lengths(const char *stem, int64_t samples, const asz_spec_request *request) {
    int too_long = 0;
    for (int i = 0; i < request->product_count; i++) {
        const asz_spec_product *product = &request->products[i];
        if (asz_spec_rows_in(product, samples) > 0)
            continue;
        if (too_long++ == 0)
            asz_set_message("%s: the recording has %" PRId64 " samples", stem, samples);
        const double frames = (double)product->summed + (asz_spec_settled(*product).taps - 1);
        asz_set_message("%s, %s a row of product %d needs %.0f (%" PRId64 " x %.0f)", asz_error_message(),
                        too_long == 1 ? "but" : "and", i, (double)product->length * frames, product->length,
                        frames);
    }
    return too_long == 0 ? ASZ_OK : ASZ_BAD_ARGUMENT;
}

asz_status asz_raw_plan(const asz_spec_info *info, const asz_spec_request *request, asz_spec_plan *plan) {
    const asz_status status = asz_spec_plan_make(&info->input, request, info->samples, plan);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s: %s", info->stem, asz_error_message());
    return plan->samples > 0 ? ASZ_OK : asz_raw_check_lengths(info->stem, info->samples, request);
}

static asz_status pass_run_headers(const asz_raw_run *run, char *buffer, const asz_raw_run_hooks *hooks) {
    int descriptor = -1;
    ASZ_TRY(asz_raw_file_open(run->file, &descriptor));
    asz_status status = ASZ_OK;
    for (int64_t i = 0; i < run->count && status == ASZ_OK; i++) {
        status = asz_raw_file_read(run->file, descriptor, run->offset + i * run->stride, buffer,
                                   run->header_bytes);
        if (status == ASZ_OK)
            status = hooks->take_header(hooks->user, buffer, run->header_bytes);
    }
    (void)close(descriptor);
    return status;
}

static asz_status pass_headers(const asz_raw_index *index, const asz_raw_run_hooks *hooks) {
    char *buffer = malloc((size_t)ASZ_MOST_CARDS * ASZ_CARD_BYTES);
    asz_status status = buffer != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory to copy the headers");
    for (int64_t i = 0; i < index->run_count && status == ASZ_OK; i++)
        status = pass_run_headers(&index->runs[i], buffer, hooks);
    free(buffer);
    return status;
}

asz_status asz_raw_reduce(asz_context *context, const asz_spec_recording *recording,
                          const asz_spec_request *request, const asz_raw_run_hooks *hooks, int64_t *samples) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    *samples = info->samples;
    if (hooks->take_header != NULL)
        ASZ_TRY(pass_headers(&recording->index, hooks));
    asz_spec_source source;
    ASZ_TRY(asz_raw_source_open(recording, &source));
    const asz_status status =
        asz_spec_run(context, &info->input, request, &source, info->samples, hooks->outlet, hooks->observer);
    asz_raw_source_close(&source);
    /* A failure to read or write has named its file already. */
    if (status != ASZ_OK && status != ASZ_IO_ERROR)
        return ASZ_FAIL(status, "%s: %s", info->stem, asz_error_message());
    return status == ASZ_OK ? asz_raw_check_growth(recording) : status;
}

asz_status asz_spec_reduce(asz_context *context, const asz_spec_recording *recording,
                           const asz_spec_request *request, asz_spec_sink sink,
                           const asz_observer *observer) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    asz_spec_plan plan;
    const asz_status status = asz_raw_plan(info, request, &plan);
    asz_spec_plan_free(&plan);
    ASZ_TRY(status);
    int64_t samples = 0;
    ASZ_TRY(asz_raw_reduce(context, recording, request, &(asz_raw_run_hooks){{sink}, .observer = observer},
                           &samples));
    return asz_raw_check_lengths(info->stem, samples, request);
}
