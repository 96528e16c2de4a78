/* The walk through a recording's headers, which decides what damage can be forgiven. It is the same for files
 * and for streams. */
#ifndef ASZ_SPEC_RAW_SCAN_H
#define ASZ_SPEC_RAW_SCAN_H

#include "spec/plan.h"
#include "spec/raw/wait.h"

typedef struct asz_raw_scanner asz_raw_scanner;

/* Close it even after a failure. Null may be closed. */
asz_status asz_raw_scan_open(asz_spec_recording *recording, asz_raw_scanner **opened);
void asz_raw_scan_close(asz_raw_scanner *self);

/* Adds the next whole block to the recording's index, or goes on to the next file, or ends. The first block
 * also gives the recording its `first` and `labels`. */
asz_status asz_raw_scan_step(asz_raw_scanner *self, asz_raw_wait *wait);
bool asz_raw_scan_has_ended(const asz_raw_scanner *self);

/* For a scan that goes no further than the block just added: checks that block without waiting for more. */
asz_status asz_raw_scan_stop(asz_raw_scanner *self);

/* The bytes of the present file that the next step may read, unless its header is far longer than the last.
 */
asz_range asz_raw_scan_window(const asz_raw_scanner *self);

#endif
