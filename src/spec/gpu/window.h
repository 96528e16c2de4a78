/* The chunk's samples on the device. There are two windows, so that one fills while the other is reduced. */
#ifndef ASZ_SPEC_GPU_WINDOW_H
#define ASZ_SPEC_GPU_WINDOW_H

#include "gpu/context.h"
#include "gpu/memory.h"
#include "spec/source.h"

/* No 2-bit code means zero. So a window of such samples has a further line, after those of the largest group,
 * whose bytes are zero where a block was lost. */
static inline bool asz_spec_has_presence_line(const asz_spec_input *input) {
    return input->bits == 2;
}

static inline int64_t asz_spec_presence_line(const asz_spec_cut *cut) {
    return cut->antennas * cut->channels;
}

typedef struct asz_spec_windows asz_spec_windows;

/* Close them even after a failure. */
asz_status asz_spec_windows_open(asz_context *context, const asz_spec_plan *plan, asz_spec_windows **windows);
void asz_spec_windows_close(asz_spec_windows *windows);

/* For the plan's present cut. */
asz_status asz_spec_windows_allocate(asz_spec_windows *windows, asz_budgets *budgets);
void asz_spec_windows_free(asz_spec_windows *windows);

/* Turns to the other window. `user` is the stream that has been given the last one's work. */
asz_status asz_spec_windows_turn(asz_spec_windows *windows, const asz_spec_chunk *chunk, asz_stream *user);

/* Several threads read into pinned buffers, each of which is uploaded while its thread fills another. */
asz_status asz_spec_windows_load(asz_spec_windows *windows, const asz_spec_chunk *chunk,
                                 const asz_spec_source *source, asz_range samples);

/* Gives the present window, and holds `user` back until the uploads so far are in it. */
asz_status asz_spec_windows_use(asz_spec_windows *windows, asz_stream *user, const asz_memory **window);

#endif
