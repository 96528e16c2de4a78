#include "spec/raw/reduce.h"
#include "spec/choice.h"

#include <inttypes.h>

#include "base/error.h"
#include "spec/format/filterbank.h"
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
    const int64_t samples = info->samples == ASZ_SPEC_UNKNOWN ? ASZ_SPEC_ENDLESS : info->samples;
    const asz_status status = asz_spec_plan_make(&info->input, request, samples, plan);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s: %s", info->stem, asz_error_message());
    return plan->samples > 0 ? ASZ_OK : asz_raw_check_lengths(info->stem, samples, request);
}

asz_status asz_spec_describe(const asz_spec_info *info, const asz_spec_request *request, int product,
                             asz_filterbank_header *header, int64_t *rows) {
    asz_spec_plan plan;
    const asz_status status = asz_raw_plan(info, request, &plan);
    const asz_range channels = plan.selected.channels;
    asz_spec_plan_free(&plan);
    ASZ_TRY(status);
    if (product < 0 || product >= request->product_count)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the request has no product %d", product);
    *rows = ASZ_SPEC_UNKNOWN;
    if (info->samples != ASZ_SPEC_UNKNOWN) {
        ASZ_TRY(asz_raw_check_lengths(info->stem, info->samples, request));
        *rows = asz_spec_rows_in(&request->products[product], info->samples);
    }
    return asz_filterbank_describe(info, &request->products[product], channels, header);
}

static int64_t length_of(const asz_spec_recording *recording) {
    return recording->scanned ? asz_raw_samples_before(recording, recording->index.blocks) : ASZ_SPEC_UNKNOWN;
}

/* With the length as far as it is known by now. */
static asz_status check_request(const asz_spec_recording *recording, const asz_spec_request *request) {
    asz_spec_info info = recording->info;
    info.samples = length_of(recording);
    asz_spec_plan plan;
    const asz_status status = asz_raw_plan(&info, request, &plan);
    asz_spec_plan_free(&plan);
    return status;
}

static asz_status run(asz_context *context, const asz_spec_recording *recording,
                      const asz_spec_request *request, const asz_raw_run_hooks *hooks, asz_raw_feed *feed) {
    ASZ_TRY(check_request(recording, request));
    asz_spec_source source;
    ASZ_TRY(asz_raw_source_open(recording, feed, asz_context_pool(context), &source));
    const asz_status status = asz_spec_run(context, &recording->info.input, request, &source,
                                           recording->scanned ? length_of(recording) : ASZ_SPEC_ENDLESS,
                                           hooks->outlet, hooks->observer);
    asz_raw_source_close(&source);
    /* A failure to read or write has named its file already, and so has a stream's scan. */
    if (status != ASZ_OK && status != ASZ_IO_ERROR && (feed == NULL || !feed->failed))
        return ASZ_FAIL(status, "%s: %s", recording->stem, asz_error_message());
    return status;
}

static asz_status run_stream(asz_context *context, asz_spec_recording *recording,
                             const asz_spec_request *request, const asz_raw_run_hooks *hooks) {
    if (atomic_exchange(&recording->taken, true))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: a stream serves one job, and has had it", recording->stem);
    context = asz_spec_choose_device(context, &recording->info.input, request, ASZ_SPEC_UNKNOWN);
    asz_raw_feed feed = {recording, hooks, asz_context_pool(context)};
    asz_status status = asz_raw_feed_start(&feed, context, request);
    if (status == ASZ_OK)
        status = run(context, recording, request, hooks, &feed);
    asz_raw_feed_stop(&feed);
    return status == ASZ_OK ? check_request(recording, request) : status;
}

asz_status asz_raw_reduce(asz_context *context, const asz_spec_recording *recording,
                          const asz_spec_request *request, const asz_raw_run_hooks *hooks, int64_t *samples) {
    if (asz_raw_supply_is_stream(&recording->supply))
        ASZ_TRY(run_stream(context, (asz_spec_recording *)recording, request, hooks));
    else {
        ASZ_TRY(asz_raw_pass_headers(recording, hooks, &(asz_raw_header_cursor){0}));
        asz_spec_recording part = *recording;
        if (hooks->samples.count > 0)
            part.range = (asz_range){part.range.first + hooks->samples.first, hooks->samples.count};
        context = asz_spec_choose_device(context, &part.info.input, request, length_of(&part));
        ASZ_TRY(run(context, &part, request, hooks, NULL));
    }
    *samples = length_of(recording);
    return recording->cut_off ? ASZ_OK : asz_raw_supply_check_growth(&recording->supply);
}

asz_status asz_spec_reduce(asz_context *context, const asz_spec_recording *recording,
                           const asz_spec_request *request, asz_spec_sink sink,
                           const asz_observer *observer) {
    ASZ_TRY(check_request(recording, request));
    int64_t samples = 0;
    ASZ_TRY(asz_raw_reduce(context, recording, request, &(asz_raw_run_hooks){{sink}, .observer = observer},
                           &samples));
    return asz_raw_check_lengths(recording->stem, samples, request);
}
