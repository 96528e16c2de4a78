/* How a problem's sweeps are shared out among the threads, and where they keep their scratch. */
#ifndef ASZ_FFT_CPU_PHASES_H
#define ASZ_FFT_CPU_PHASES_H

#include "fft/cpu/lines.h"

/* One parallel loop. It has one sweep, or several that each slab of the arrays goes through while it is
 * cached. */
typedef struct {
    const asz_lines *sweeps;
    int sweep_count;
    int64_t units, item_units, items; /* a unit is a slab, or else a group of lines */
    int64_t cached_units;             /* of an item, that go through all of the sweeps together */
    int workers;
    bool shared; /* all workers are on one line at a time */
    int64_t worker_bytes;
} asz_phase;

/* The middle array comes first in the scratch. */
typedef struct {
    asz_phase *phases; /* with room for one for each sweep */
    int count;
    int64_t middle_bytes, scratch_bytes;
    int64_t middle_slab_bytes; /* if not 0, each worker has a middle array of its own, for its cached units */
} asz_schedule;

/* How many threads the sweep is worth, as far as can be told without a plan. */
int asz_likely_workers(const asz_sweep *sweep, int threads);

/* `middle_bytes` is that of the whole array at first. The scratch passes `room` only if one worker's does. */
void asz_schedule_sweeps(asz_schedule *schedule, const asz_lines *sweeps, int count, int threads,
                         int64_t room);

/* The first of the item's units. */
int64_t asz_first_unit_of(const asz_phase *phase, int64_t item);

/* Of one of the phase's sweeps. The unit may be the one after the last. */
int64_t asz_first_line_of(const asz_phase *phase, const asz_lines *lines, int64_t unit);

#endif
