/* From time-major samples to a line for each channel. */
#ifndef ASZ_SPEC_TRANSPOSE_H
#define ASZ_SPEC_TRANSPOSE_H

#include "spec/source.h"

/* Places are counted in samples, of which a byte may hold two. */
typedef struct {
    const void *bytes;
    int64_t first; /* the place of a piece's first sample in its first channel */
    int64_t row;   /* from one time to the next */
} asz_spec_times;

/* Does what a source's `read` does. */
void asz_spec_transpose(const asz_spec_input *input, asz_spec_times from, const asz_spec_piece *piece,
                        void *to, int64_t pitch);

#endif
