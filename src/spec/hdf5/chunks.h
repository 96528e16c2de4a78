/* Undoing a dataset's filters ourselves. That needs no plugin and no lock, and unlike HDF5 it checks that a
 * chunk has the size that it should. */
#ifndef ASZ_SPEC_HDF5_CHUNKS_H
#define ASZ_SPEC_HDF5_CHUNKS_H

#include "spec/hdf5/bitshuffle.h"
#include "spec/hdf5/library.h"

enum { ASZ_MOST_FILTERS = 3 };

typedef struct {
    int64_t elements; /* in a chunk */
    int element_bytes;
    bool known; /* otherwise there is no filter or HDF5 has them all, and reading is left to it */
    int filter_count;
    H5Z_filter_t filters[ASZ_MOST_FILTERS];
    asz_bitshuffle_format bitshuffle;
} asz_chunk_format;

/* Under HDF5's lock. Fills in what follows the sizes, and fails if neither we nor HDF5 have a filter. */
asz_status asz_chunk_format_read(hid_t creation, asz_chunk_format *format);

/* `*data` is from malloc, and is replaced by the elements. `skipped` has a bit for each filter that this
 * chunk did not go through. */
asz_status asz_chunk_decode(const asz_chunk_format *format, uint32_t skipped, int64_t bytes, char **data);

#endif
