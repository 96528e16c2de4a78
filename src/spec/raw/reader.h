/* A recording as a job's source. It keeps a few files open, however many there are. */
#ifndef ASZ_SPEC_RAW_READER_H
#define ASZ_SPEC_RAW_READER_H

#include "spec/raw/feed.h"

/* A stream needs its `feed`, which must outlive the source. Otherwise it is null, and so may `pool` be. */
asz_status asz_raw_source_open(const asz_spec_recording *recording, asz_raw_feed *feed, const asz_pool *pool,
                               asz_spec_source *source);
void asz_raw_source_close(asz_spec_source *source);

#endif
