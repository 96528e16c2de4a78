/* Questions to the page cache and to the disk. */
#ifndef ASZ_SPEC_RAW_DISK_H
#define ASZ_SPEC_RAW_DISK_H

#include "spec/raw/file.h"

/* CANNOT_TELL is the answer of some file systems. Asking may bring the page in. */
typedef enum { ASZ_RAW_CACHED, ASZ_RAW_COLD, ASZ_RAW_CANNOT_TELL } asz_raw_residence;

asz_raw_residence asz_raw_residence_of(int descriptor, int64_t offset);

enum { ASZ_RAW_TRIAL_BYTES = 4 << 20 };

/* Whether the file is cold at `offset`, and direct reads from there on are faster than pages can be added to
 * the cache. `buffer` is on a whole page, and has ASZ_RAW_TRIAL_BYTES. */
bool asz_raw_outruns_cache(const asz_raw_file *file, int64_t offset, void *buffer);

#endif
