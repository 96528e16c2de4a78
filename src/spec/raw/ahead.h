/* Reading files ahead of a job: which bytes it will need, and how far ahead they may be fetched. */
#ifndef ASZ_SPEC_RAW_AHEAD_H
#define ASZ_SPEC_RAW_AHEAD_H

#include "spec/raw/fetcher.h"
#include "spec/raw/recording.h"
#include "spec/source.h"

typedef struct {
    const asz_spec_recording *recording;
    asz_raw_fetcher fetcher;
    asz_memory memory; /* the ring's; without it the job reads from the page cache */
    int64_t end_block; /* past the last that the job needs */
    /* Of the present pass through the recording. */
    asz_spec_group group;
    int64_t origin;                   /* the position in the ring of the recording's first byte */
    int64_t next_block;               /* to ask for */
    int64_t asked_end;                /* a position */
    const asz_raw_file *dropped_file; /* the page cache has lost all before this file and offset */
    int64_t dropped_offset;
} asz_raw_ahead;

/* Takes no more than half of what is left of the budget. Stop it even after a failure. */
asz_status asz_raw_ahead_start(asz_raw_ahead *self, const asz_spec_recording *recording,
                               const asz_spec_plan *plan, asz_budget *budget);

/* A zeroed one may be stopped. */
void asz_raw_ahead_stop(asz_raw_ahead *self);

/* A source's `await`, for samples whose blocks are in the index. */
asz_status asz_raw_ahead_await(asz_raw_ahead *self, asz_spec_demand *demand, asz_raw_wait *wait);

#endif
