/* Handing a job's caller the headers of the blocks in the time range. */
#ifndef ASZ_SPEC_RAW_ECHO_H
#define ASZ_SPEC_RAW_ECHO_H

#include "spec/raw/reduce.h"

/* How far that has come. Zeroed at first. */
typedef struct {
    int64_t run, block; /* the block is counted within the run */
} asz_raw_header_cursor;

/* Goes on through all blocks that have been placed, if the hooks take headers. */
asz_status asz_raw_pass_headers(const asz_spec_recording *recording, const asz_raw_run_hooks *hooks,
                                asz_raw_header_cursor *cursor);

#endif
