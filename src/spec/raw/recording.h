/* The inside of an open recording, which does not change after asz_spec_recording_open. */
#ifndef ASZ_SPEC_RAW_RECORDING_H
#define ASZ_SPEC_RAW_RECORDING_H

#include "spec/raw/index.h"
#include "spec/raw/sequence.h"

struct asz_spec_recording {
    asz_raw_sequence sequence;
    asz_raw_file *files; /* one for each of the sequence */
    asz_raw_header first;
    char first_cards[ASZ_MOST_CARDS * ASZ_CARD_BYTES]; /* that header's text, through END */
    asz_raw_labels labels;
    asz_raw_index index;
    asz_spec_info info;
};

/* Reads every header of the files, and fills in `first`, `labels` and an unfinished `index`. */
asz_status asz_raw_scan(asz_spec_recording *recording, const asz_observer *observer);

/* Fails if the recording has grown since it was opened, as it does while it is recorded or copied. */
asz_status asz_raw_check_growth(const asz_spec_recording *recording);

#endif
