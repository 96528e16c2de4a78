/* Where a recording's bytes come from: files that are whole, files that still grow, or a pipe. */
#ifndef ASZ_SPEC_RAW_SUPPLY_H
#define ASZ_SPEC_RAW_SUPPLY_H

#include "spec/raw/pipe.h"
#include "spec/raw/sequence.h"
#include "spec/raw/watch.h"

/* Zeroed at first. */
typedef struct {
    asz_raw_sequence sequence;
    asz_raw_file *first, *last; /* of those found so far */
    bool in_memory;             /* the files have no disk behind them */
    asz_raw_pipe *pipe;         /* or null */
    asz_raw_watch *watch;       /* of the last file, if the files are followed */
    double idle_seconds, last_growth;
    bool warned_of_pause;
} asz_raw_supply;

/* `name` and `follow` are as for asz_spec_recording_open_with. Close it even after a failure. */
asz_status asz_raw_supply_open(const char *name, double follow, const asz_observer *observer,
                               asz_raw_supply *supply);
void asz_raw_supply_close(asz_raw_supply *supply);

static inline bool asz_raw_supply_is_stream(const asz_raw_supply *supply) {
    return supply->pipe != NULL || supply->watch != NULL;
}

/* Waits until the file has `bytes` or is complete. A complete file's `next` is final. */
asz_status asz_raw_supply_reach(asz_raw_supply *supply, asz_raw_file *file, int64_t bytes,
                                asz_raw_wait *wait);

/* Measures a followed file again, and naps unless it has grown or is complete. */
asz_status asz_raw_supply_nap(asz_raw_supply *supply, asz_raw_file *file, asz_raw_wait *wait);

/* Fails if anything was written after it was taken for the whole, as while files are recorded or copied. */
asz_status asz_raw_supply_check_growth(const asz_raw_supply *supply);

#endif
