/* The inside of an open recording. One of files does not change; a stream's one job goes on with its scan. */
#ifndef ASZ_SPEC_RAW_RECORDING_H
#define ASZ_SPEC_RAW_RECORDING_H

#include <stdatomic.h>

#include "spec/raw/index.h"
#include "spec/raw/scan.h"
#include "spec/raw/supply.h"

struct asz_spec_recording {
    asz_spec_open_options options; /* whose stem is not kept alive */
    char *stem;
    asz_raw_supply supply;
    asz_raw_scanner *scanner;
    asz_raw_header first;
    char first_cards[ASZ_MOST_CARDS * ASZ_CARD_BYTES]; /* that header's text, through END */
    asz_raw_labels labels;
    asz_raw_index index;
    asz_range range;   /* the samples asked for, which may go past the end */
    bool scanned;      /* the index is finished */
    bool cut_off;      /* the range ended the scan, and what lies behind it does not matter */
    bool direct;       /* keep it out of the page cache */
    atomic_bool taken; /* a stream has had its job */
    asz_spec_info info;
};

/* Takes a step of a scan that has not finished. A stream's blocks are placed in time as soon as they can be.
 */
asz_status asz_raw_scan_on(asz_spec_recording *self, asz_raw_wait *wait);

static inline int64_t asz_raw_new_samples(const asz_spec_recording *recording) {
    return recording->first.input.block_samples - recording->first.input.overlap;
}

/* Between the numbers of blocks in the index, and samples as a job counts them, from the range's start. */
asz_range asz_raw_blocks_of(const asz_spec_recording *recording, asz_range samples);
int64_t asz_raw_samples_before(const asz_spec_recording *recording, int64_t block);

#endif
