/* A stream's scan, which its one job carries on as it needs more blocks. */
#ifndef ASZ_SPEC_RAW_FEED_H
#define ASZ_SPEC_RAW_FEED_H

#include "spec/raw/echo.h"
#include "spec/source.h"

typedef struct {
    asz_spec_recording *recording;
    const asz_raw_run_hooks *hooks;
    const asz_pool *pool;
    asz_raw_header_cursor headers;
    bool failed; /* the scan did */
} asz_raw_feed;

/* Reads about a chunk ahead, so that a stream which ends by then is planned, and so rounded, exactly like a
 * file. Stop it even after a failure. */
asz_status asz_raw_feed_start(asz_raw_feed *feed, asz_context *context, const asz_spec_request *request);
void asz_raw_feed_stop(asz_raw_feed *feed);

/* Cuts the demand to blocks that are in the index, as a source's `await` does. */
asz_status asz_raw_feed_await(asz_raw_feed *feed, asz_spec_demand *demand);

#endif
