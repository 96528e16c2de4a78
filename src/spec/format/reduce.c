#include "spec/format/reduce.h"

#include <inttypes.h>

#include "base/error.h"
#include "spec/format/reader.h"
#include "spec/job.h"

asz_status asz_raw_check_lengths(const asz_spec_info *info, const asz_spec_request *request) {
    int too_long = 0;
    for (int i = 0; i < request->product_count; i++) {
        const asz_spec_product *product = &request->products[i];
        if (info->samples / product->length >= product->summed)
            continue;
        if (too_long++ == 0)
            asz_set_message("%s: the recording has %" PRId64 " samples", info->stem, info->samples);
        asz_set_message("%s, %s a row of product %d needs %.0f (%" PRId64 " x %" PRId64 ")",
                        asz_error_message(), too_long == 1 ? "but" : "and", i,
                        (double)product->length * (double)product->summed, product->length, product->summed);
    }
    return too_long == 0 ? ASZ_OK : ASZ_BAD_ARGUMENT;
}

asz_status asz_raw_plan(const asz_spec_info *info, const asz_spec_request *request, asz_spec_plan *plan) {
    const asz_status status = asz_spec_plan_make(&info->input, request, info->samples, plan);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s: %s", info->stem, asz_error_message());
    return plan->samples > 0 ? ASZ_OK : asz_raw_check_lengths(info, request);
}

asz_status asz_raw_reduce(asz_context *context, const asz_spec_recording *recording,
                          const asz_spec_request *request, asz_spec_sink sink, const asz_observer *observer) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    asz_spec_source source;
    ASZ_TRY(asz_raw_source_open(recording, &source));
    const asz_status status =
        asz_spec_run(context, &info->input, request, &source, info->samples, sink, observer);
    asz_raw_source_close(&source);
    /* A failure to read or write has named its file already. */
    if (status != ASZ_OK && status != ASZ_IO_ERROR)
        return ASZ_FAIL(status, "%s: %s", info->stem, asz_error_message());
    return status;
}

asz_status asz_spec_reduce(asz_context *context, const asz_spec_recording *recording,
                           const asz_spec_request *request, asz_spec_sink sink,
                           const asz_observer *observer) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    asz_spec_plan plan;
    const asz_status status = asz_raw_plan(info, request, &plan);
    asz_spec_plan_free(&plan);
    ASZ_TRY(status);
    ASZ_TRY(asz_raw_reduce(context, recording, request, sink, observer));
    return asz_raw_check_lengths(info, request);
}
