#include "spec/raw/feed.h"

#include "base/sizes.h"
#include "spec/job.h"
#include "spec/raw/recording.h"

#define LONGEST_HEAD_START 0.25 /* seconds, if rows are awaited */
#define AT_ONCE 1e-9            /* a deadline that has passed */

/* Lets a pipe overwrite all that neither the scan nor the job, from block `needed` on, will read. */
static void release(const asz_raw_feed *feed, int64_t needed) {
    const asz_spec_recording *recording = feed->recording;
    if (recording->supply.pipe == NULL || recording->scanned)
        return;
    const asz_raw_block block = asz_raw_index_from(&recording->index, needed);
    const int64_t scanned = asz_raw_scan_window(recording->scanner).first;
    asz_raw_ring_release(&recording->supply.pipe->ring,
                         block.file != NULL ? asz_min(block.offset, scanned) : scanned);
}

static bool has_room(const asz_spec_recording *recording) {
    const asz_raw_pipe *pipe = recording->supply.pipe;
    const asz_range window = asz_raw_scan_window(recording->scanner);
    return pipe == NULL || window.first + window.count <= pipe->ring.released + pipe->ring.capacity;
}

/* Scans until the index has `blocks`, the deadline passes, or a pipe's ring is full of blocks from `needed`
 * on. */
static asz_status scan_to(asz_raw_feed *feed, int64_t needed, int64_t blocks, double deadline) {
    asz_spec_recording *recording = feed->recording;
    asz_raw_wait wait = {feed->pool, feed->hooks->observer, deadline, false};
    release(feed, needed);
    while (!recording->scanned && recording->index.blocks < blocks &&
           (recording->index.blocks <= needed || has_room(recording))) {
        const asz_status status = asz_raw_scan_on(recording, &wait);
        if (wait.expired)
            break;
        feed->failed = status != ASZ_OK && status != ASZ_INTERRUPTED;
        ASZ_TRY(status);
        ASZ_TRY(asz_raw_pass_headers(recording, feed->hooks, &feed->headers));
        release(feed, needed);
    }
    return ASZ_OK;
}

/* Beyond what the scan needs, there is room for what comes in while a chunk is reduced. */
static asz_status start_pipe(const asz_spec_recording *recording, asz_context *context,
                             const asz_spec_request *request) {
    asz_budgets budgets;
    ASZ_TRY(asz_context_budgets(context, &budgets));
    const int64_t stride = recording->first.stride;
    int64_t chunk = asz_spec_chunk_bytes(context);
    for (int i = 0; i < request->product_count; i++)
        chunk = asz_max(chunk,
                        asz_size_mul(request->products[i].length / asz_raw_new_samples(recording), stride));
    const int64_t least = asz_raw_scan_window(recording->scanner).count;
    const int64_t wanted = asz_size_add(least + stride, chunk);
    return asz_raw_pipe_start(recording->supply.pipe, asz_clamp(budgets.host.limit / 4, least, wanted));
}

asz_status asz_raw_feed_start(asz_raw_feed *feed, asz_context *context, const asz_spec_request *request) {
    const asz_spec_recording *recording = feed->recording;
    ASZ_TRY(asz_raw_pass_headers(recording, feed->hooks, &feed->headers));
    if (recording->supply.pipe != NULL)
        ASZ_TRY(start_pipe(recording, context, request));
    const int64_t first = recording->range.first / asz_raw_new_samples(recording);
    const int64_t blocks = asz_spec_chunk_bytes(context) / recording->first.data_bytes + 2;
    return scan_to(feed, first, first + blocks,
                   feed->hooks->patient ? 0 : asz_clock_seconds() + LONGEST_HEAD_START);
}

void asz_raw_feed_stop(asz_raw_feed *feed) {
    if (feed->recording->supply.pipe != NULL)
        asz_raw_pipe_stop(feed->recording->supply.pipe);
}

asz_status asz_raw_feed_await(asz_raw_feed *feed, asz_spec_demand *demand) {
    const asz_spec_recording *recording = feed->recording;
    const asz_range wanted = asz_raw_blocks_of(recording, demand->samples);
    ASZ_TRY(scan_to(feed, wanted.first, wanted.first + 1, feed->hooks->patient ? 0 : demand->deadline));
    ASZ_TRY(scan_to(feed, wanted.first, wanted.first + 2 * wanted.count + 1, AT_ONCE));
    const int64_t ready = asz_raw_samples_before(recording, recording->index.blocks) - demand->samples.first;
    demand->samples.count = asz_min(demand->samples.count, ready);
    demand->ended = recording->scanned && ready == 0;
    return ASZ_OK;
}
