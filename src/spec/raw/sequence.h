/* The files STEM.0000.raw, STEM.0001.raw, ... that make up a recording. */
#ifndef ASZ_SPEC_RAW_SEQUENCE_H
#define ASZ_SPEC_RAW_SEQUENCE_H

#include "base/paths.h"

/* Zeroed at first. */
typedef struct {
    char *stem;
    asz_paths files;
    char *next_file; /* which does not exist; null for a file that is part of no sequence */
} asz_raw_sequence;

/* Finds the files that `name` stands for, as asz_spec_recording_open describes. The sequence is to be freed
 * whatever the result. */
asz_status asz_raw_sequence_find(const char *name, const asz_observer *observer, asz_raw_sequence *sequence);
void asz_raw_sequence_free(asz_raw_sequence *sequence);

/* Takes in the next file, which has appeared since. */
asz_status asz_raw_sequence_extend(asz_raw_sequence *sequence);

/* Fails if files have appeared beyond the next. */
asz_status asz_raw_sequence_check_end(const asz_raw_sequence *sequence);

/* Names `count` files for a new recording. Fails if the stem has any already. */
asz_status asz_raw_sequence_name(const char *name, int64_t count, asz_raw_sequence *sequence);

#endif
