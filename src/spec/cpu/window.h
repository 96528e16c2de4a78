/* A chunk's packed samples in host memory. */
#ifndef ASZ_SPEC_CPU_WINDOW_H
#define ASZ_SPEC_CPU_WINDOW_H

#include "base/budget.h"
#include "base/pool.h"
#include "spec/source.h"

/* Two-bit codes have no zero, which a lost block needs. So here each complex value takes a byte, with its
 * codes on top and this bit set unless it is lost. */
enum { ASZ_SPEC_PRESENT = 1 };

static inline int asz_spec_value_bytes(int bits) {
    return bits <= 4 ? 1 : bits / 4;
}

typedef struct {
    const asz_spec_plan *plan;
    asz_pool *pool;
    asz_memory memory;
    int64_t sample_bytes, pitch;
    int64_t start; /* the sample at the start of each line */
    /* A long filter keeps most of a window. Rather than move that for each chunk, the lines creep forward
     * through memory, each over what the next is done with, until they have crept `leeway` bytes. */
    int64_t crept, leeway;
} asz_spec_window;

/* For the plan's present cut. Steps may read a vector's worth past any line's last sample. */
asz_status asz_spec_window_allocate(asz_spec_window *window, asz_budget *budget);

asz_status asz_spec_window_begin(asz_spec_window *window, const asz_spec_chunk *chunk);
asz_status asz_spec_window_load(const asz_spec_window *window, const asz_spec_chunk *chunk,
                                const asz_spec_source *source, asz_range samples);

static inline uint8_t *asz_spec_window_at(const asz_spec_window *window, int64_t line, int64_t sample) {
    return (uint8_t *)window->memory.data + window->crept + line * window->pitch +
           (sample - window->start) * window->sample_bytes;
}

#endif
