#include "fft/cpu/phases.h"

#include <math.h>

#include "base/sizes.h"

enum {
    WORKER_BYTES = 96 << 10, /* of data that is worth a thread */
    ITEM_BYTES = 256 << 10,
    ITEMS_FOR_A_WORKER = 4,
    SWEEPS_IN_A_LINE = 2, /* for each of which its sharers meet */
    SLAB_BYTES = 8 << 20, /* a larger one has left the caches before its next sweep */
    CACHED_BYTES = 16 << 10,
};

static const double WORKER_SECONDS = 15e-6; /* of work that is worth a thread */

static int64_t bytes_of(const asz_sweep *sweep) {
    const int bytes =
        asz_complex_bytes(sweep->transform.precision) / (sweep->sides == ASZ_COMPLEX_TO_COMPLEX ? 1 : 2);
    return asz_size_mul(asz_size_mul(sweep->lines, sweep->transform.length), bytes);
}

int asz_likely_workers(const asz_sweep *sweep, int threads) {
    return (int)asz_clamp(bytes_of(sweep) / WORKER_BYTES, 1, threads);
}

static int workers_for_seconds(double seconds, int threads) {
    return (int)fmax(1, fmin(seconds / WORKER_SECONDS, threads));
}

/* Groups start afresh with each turn of the first loop. */
static int64_t lines_in_turn(const asz_lines *lines) {
    return lines->flattened ? lines->sweep.lines : lines->sweep.loops[0].count;
}

int64_t asz_first_line_of(const asz_phase *phase, const asz_lines *lines, int64_t unit) {
    if (unit == 0 || unit == phase->units)
        return unit == 0 ? 0 : lines->sweep.lines;
    if (phase->sweep_count > 1)
        return lines->sweep.lines / phase->units * unit;
    const int64_t turn = lines_in_turn(lines), groups = asz_ceil_div(turn, lines->group);
    return unit / groups * turn + unit % groups * lines->group;
}

/* Items that run at once lie far apart, so that workers seldom share a cache line, or fault on one page. */
int64_t asz_first_unit_of(const asz_phase *phase, int64_t item) {
    if (phase->workers == 1)
        return item * phase->item_units;
    const int64_t range = item % phase->workers;
    const int64_t start =
        range * (phase->items / phase->workers) + asz_min(range, phase->items % phase->workers);
    return (start + item / phase->workers) * phase->item_units;
}

/* How many slabs two sweeps in turn can be cut into, so that each slab of the second reads only what the same
 * slab of the first wrote. That holds where their outermost loops have the same span in the array between. */
static int64_t common_slabs(const asz_sweep *earlier, const asz_sweep *later) {
    const asz_dimension *writes = &earlier->loops[earlier->loop_count - 1];
    const asz_dimension *reads = &later->loops[later->loop_count - 1];
    const int64_t slabs = asz_gcd(writes->count, reads->count);
    return slabs > 1 && writes->count / slabs * writes->to == reads->count / slabs * reads->from ? slabs : 1;
}

/* The fewest slabs whose lines leave few lanes idle in any of the sweeps. */
static int64_t slabs_to_fill_lanes(const asz_phase *phase) {
    int64_t slabs = 1;
    for (const asz_lines *lines = phase->sweeps; lines < phase->sweeps + phase->sweep_count; lines++) {
        const int64_t each = lines->sweep.lines / phase->units, lanes = lines->fft->shape.lanes;
        while (asz_lines_are_short(lines) && slabs * each < ITEMS_FOR_A_WORKER * lanes &&
               slabs * each % lanes != 0)
            slabs *= 2;
    }
    return slabs;
}

/* Takes as many sweeps as gain from it. */
static asz_phase next_phase(const asz_lines *sweeps, int left, int threads) {
    const int64_t bytes = bytes_of(&sweeps->sweep), workers = asz_likely_workers(&sweeps->sweep, threads);
    asz_phase phase = {sweeps, 1, 0};
    for (int last = 1; last < left; last++) {
        const asz_phase longer = {
            sweeps, last + 1,
            asz_gcd(phase.units, common_slabs(&sweeps[last - 1].sweep, &sweeps[last].sweep))};
        const int64_t items = longer.units / slabs_to_fill_lanes(&longer);
        if (items < 2 || bytes / items > SLAB_BYTES ||
            (items % workers != 0 && items < ITEMS_FOR_A_WORKER * workers))
            break;
        phase = longer;
    }
    const int64_t turn = lines_in_turn(sweeps);
    if (phase.sweep_count == 1)
        phase.units = sweeps->sweep.lines / turn * asz_ceil_div(turn, sweeps->group);
    return phase;
}

static void cut_items(asz_phase *phase, int threads) {
    const int64_t unit_bytes = asz_max(bytes_of(&phase->sweeps->sweep) / phase->units, 1);
    const int64_t fair = threads == 1 ? phase->units : phase->units / threads / ITEMS_FOR_A_WORKER;
    /* Neighbouring columns share cache lines and pages, which are better kept to one core. */
    const int64_t most =
        asz_max(ITEM_BYTES / unit_bytes, asz_min(ITEMS_FOR_A_WORKER, SLAB_BYTES / unit_bytes));
    phase->cached_units = phase->item_units = asz_max(1, asz_min(most, fair));
    if (phase->sweep_count > 1) {
        const int64_t least = slabs_to_fill_lanes(phase);
        phase->cached_units = asz_max(1, asz_min(CACHED_BYTES / unit_bytes, fair) / least) * least;
        phase->item_units = asz_max(1, phase->item_units / phase->cached_units) * phase->cached_units;
    }
    phase->items = asz_ceil_div(phase->units, phase->item_units);
}

static void consider_sharing(asz_phase *phase, int threads, int64_t room) {
    const asz_lines *lines = phase->sweeps;
    int sharers = workers_for_seconds(lines->fft->shape.seconds / SWEEPS_IN_A_LINE, threads);
    while (sharers > 1 && asz_lines_scratch_bytes(lines, sharers) > room)
        sharers--;
    phase->shared = asz_cpu_fft_gains_from_sharers(lines->fft, lines->sweep.lines, sharers, phase->workers);
    if (phase->shared)
        phase->workers = sharers;
}

/* Takes fewer workers if their scratch, with `slab_bytes` for each cached unit, would pass `room`. */
static void employ(asz_phase *phase, int threads, int64_t slab_bytes, int64_t room) {
    double seconds = 0;
    for (const asz_lines *lines = phase->sweeps; lines < phase->sweeps + phase->sweep_count; lines++) {
        phase->worker_bytes = asz_max(phase->worker_bytes, asz_lines_scratch_bytes(lines, 1));
        seconds += (double)lines->sweep.lines * lines->fft->shape.seconds;
    }
    phase->worker_bytes = asz_round_up(phase->worker_bytes, ASZ_SCRATCH_ALIGNMENT);
    const int wanted = workers_for_seconds(seconds, threads);
    cut_items(phase, wanted);
    const int64_t fitting = room / (phase->worker_bytes + phase->cached_units * slab_bytes);
    phase->workers = (int)asz_clamp(fitting, 1, asz_min(wanted, phase->items));
    if (phase->sweep_count == 1 && asz_lines_are_long(phase->sweeps))
        consider_sharing(phase, threads, room);
}

/* 0 unless each slab is one stretch of the middle array. */
static int64_t middle_slab_bytes(const asz_phase *phase, int64_t middle_bytes) {
    const asz_lines *first = phase->sweeps;
    const asz_dimension *outer = &first->sweep.loops[first->sweep.loop_count - 1];
    const int64_t span = outer->count * outer->to * first->sides[ASZ_WRITING].port.element_bytes;
    return span == middle_bytes ? middle_bytes / phase->units : 0;
}

void asz_schedule_sweeps(asz_schedule *schedule, const asz_lines *sweeps, int count, int threads,
                         int64_t room) {
    int64_t most = 0;
    for (int done = 0; done < count;) {
        asz_phase *phase = &schedule->phases[schedule->count++];
        *phase = next_phase(&sweeps[done], count - done, threads);
        done += phase->sweep_count;
        if (phase->sweep_count == count && schedule->middle_bytes > 0)
            schedule->middle_slab_bytes = middle_slab_bytes(phase, schedule->middle_bytes);
        const int64_t slab_bytes = schedule->middle_slab_bytes;
        const int64_t taken = slab_bytes > 0 ? 0 : asz_min(schedule->middle_bytes, room);
        employ(phase, threads, slab_bytes, room - taken - ASZ_SCRATCH_ALIGNMENT);
        if (slab_bytes > 0)
            schedule->middle_bytes = phase->workers * phase->cached_units * slab_bytes;
        most = asz_max(most, phase->shared ? asz_lines_scratch_bytes(phase->sweeps, phase->workers)
                                           : asz_size_mul(phase->workers, phase->worker_bytes));
    }
    schedule->middle_bytes = asz_round_up(schedule->middle_bytes, ASZ_SCRATCH_ALIGNMENT);
    schedule->scratch_bytes = asz_size_add(schedule->middle_bytes, most);
}
