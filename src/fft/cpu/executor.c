/* Host arrays: a problem's sweeps, shared out among the threads. */
#include "fft/executor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum {
    WORKER_BYTES = 96 << 10, /* of data that is worth a thread, as long as no plan tells more */
    ITEM_BYTES = 256 << 10,
    ITEMS_FOR_A_WORKER = 4,
    SWEEPS_IN_A_LINE = 2, /* for each of which its sharers meet */
    SLAB_BYTES = 8 << 20, /* a larger one has left the caches before its next sweep */
    SMALL_SLAB_BYTES = 32 << 10,
};

static const double WORKER_SECONDS = 15e-6; /* of work that is worth a thread */

/* One parallel loop. It has one sweep, or several that each slab of the arrays goes through in turn. */
typedef struct {
    const asz_lines *sweeps;
    int sweep_count;
    int64_t units, item_units, items; /* a unit is a slab, or else a group of lines */
    int workers;
    bool shared; /* all workers are on one line at a time */
    int64_t worker_bytes;
} phase;

typedef struct {
    asz_executor executor;
    asz_memory memory;
    asz_pool *pool;
    int64_t middle_bytes;
    int64_t middle_slab_bytes; /* if not 0, each worker has a middle array of its own, for one item */
    int sweep_count, phase_count;
    phase *phases;
    asz_lines sweeps[];
} cpu_executor;

typedef struct {
    const cpu_executor *self;
    const asz_operands *operands;
    const phase *phase;
    char *middle, *scratch;
} phase_run;

static asz_status run_lines(const phase_run *run, const asz_lines *lines, int64_t first, int64_t end,
                            const asz_cpu_crew *crew) {
    const asz_operands *operands = run->operands;
    char *const arrays[] = {[ASZ_INPUT_ARRAY] = (char *)operands->input,
                            [ASZ_OUTPUT_ARRAY] = operands->output,
                            [ASZ_MIDDLE_ARRAY] = run->middle,
                            [ASZ_NO_ARRAY] = NULL};
    asz_lines_run work = {lines, {lines->sides[ASZ_READING].port, lines->sides[ASZ_WRITING].port}};
    work.ports[ASZ_READING].data = arrays[lines->sweep.from];
    work.ports[ASZ_READING].args = operands->load_args;
    work.ports[ASZ_WRITING].data = arrays[lines->sweep.to];
    work.ports[ASZ_WRITING].args = operands->store_args;
    if (asz_lines_are_long(lines))
        return asz_run_long_lines(&work, first, end, crew);
    (asz_lines_are_short(lines) ? asz_run_short_lines : asz_run_packed_lines)(&work, first, end,
                                                                              crew->scratch);
    return ASZ_OK;
}

/* Groups start afresh with each turn of the first loop. */
static int64_t lines_in_turn(const asz_lines *lines) {
    return lines->flattened ? lines->sweep.lines : lines->sweep.loops[0].count;
}

static int64_t first_line_of(const phase *part, const asz_lines *lines, int64_t unit) {
    if (unit == 0 || unit == part->units)
        return unit == 0 ? 0 : lines->sweep.lines;
    if (part->sweep_count > 1)
        return lines->sweep.lines / part->units * unit;
    const int64_t turn = lines_in_turn(lines), groups = asz_ceil_div(turn, lines->group);
    return unit / groups * turn + unit % groups * lines->group;
}

/* Items that run at once lie far apart, so that workers seldom share a cache line, or fault on one page. */
static int64_t spread(const phase *part, int64_t item) {
    if (part->workers == 1)
        return item;
    const int64_t range = item % part->workers;
    return range * (part->items / part->workers) + asz_min(range, part->items % part->workers) +
           item / part->workers;
}

static asz_status run_item(void *shared, int64_t item, int worker) {
    phase_run run = *(const phase_run *)shared;
    const phase *part = run.phase;
    const int64_t first = spread(part, item) * part->item_units,
                  end = asz_min(first + part->item_units, part->units);
    const asz_cpu_crew alone = {NULL, 1, run.scratch + worker * part->worker_bytes};
    /* Only the item's own slabs are reached from there. */
    run.middle =
        (char *)((intptr_t)run.middle + (worker * part->item_units - first) * run.self->middle_slab_bytes);
    for (const asz_lines *lines = part->sweeps; lines < part->sweeps + part->sweep_count; lines++)
        ASZ_TRY(run_lines(&run, lines, first_line_of(part, lines, first), first_line_of(part, lines, end),
                          &alone));
    return ASZ_OK;
}

static asz_status run(asz_executor *executor, const asz_operands *operands) {
    const cpu_executor *self = (cpu_executor *)executor;
    ASZ_TRY(asz_pool_check(self->pool));
    phase_run work = {self, operands, self->phases, operands->scratch,
                      (char *)operands->scratch + self->middle_bytes};
    for (; work.phase < self->phases + self->phase_count; work.phase++) {
        const phase *part = work.phase;
        if (part->shared)
            ASZ_TRY(run_lines(&work, part->sweeps, 0, part->sweeps->sweep.lines,
                              &(asz_cpu_crew){self->pool, part->workers, work.scratch}));
        else if (part->items == 1)
            ASZ_TRY(run_item(&work, 0, 0));
        else
            ASZ_TRY(asz_parallel_for(self->pool, part->items, part->workers, run_item, &work));
    }
    return ASZ_OK;
}

static void close_executor(asz_executor *executor) {
    cpu_executor *self = (cpu_executor *)executor;
    for (int i = 0; i < self->sweep_count; i++)
        asz_lines_close(&self->sweeps[i]);
    asz_memory memory = self->memory;
    asz_host_free(&memory);
}

static int64_t bytes_of(const asz_sweep *sweep) {
    const int bytes =
        asz_complex_bytes(sweep->transform.precision) / (sweep->sides == ASZ_COMPLEX_TO_COMPLEX ? 1 : 2);
    return asz_size_mul(asz_size_mul(sweep->lines, sweep->transform.length), bytes);
}

static int workers_for(int64_t bytes, int threads) {
    return (int)asz_clamp(bytes / WORKER_BYTES, 1, threads);
}

static int workers_for_seconds(double seconds, int threads) {
    return (int)fmax(1, fmin(seconds / WORKER_SECONDS, threads));
}

/* How many slabs two sweeps in turn can be cut into, so that each slab of the second reads only what the same
 * slab of the first wrote. That holds where their outermost loops have the same span in the array between. */
static int64_t common_slabs(const asz_sweep *earlier, const asz_sweep *later) {
    const asz_dimension *writes = &earlier->loops[earlier->loop_count - 1];
    const asz_dimension *reads = &later->loops[later->loop_count - 1];
    const int64_t slabs = asz_gcd(writes->count, reads->count);
    return slabs > 1 && writes->count / slabs * writes->to == reads->count / slabs * reads->from ? slabs : 1;
}

/* Takes as many sweeps as gain from it. */
static phase next_phase(const asz_lines *sweeps, int left, int threads) {
    const int64_t bytes = bytes_of(&sweeps->sweep), workers = workers_for(bytes, threads);
    phase part = {sweeps, 1, 0};
    for (; part.sweep_count < left; part.sweep_count++) {
        const int64_t slabs = asz_gcd(
            part.units, common_slabs(&sweeps[part.sweep_count - 1].sweep, &sweeps[part.sweep_count].sweep));
        const bool even = slabs % workers == 0 || slabs >= ITEMS_FOR_A_WORKER * workers;
        if (slabs == 1 || !even || bytes / slabs > SLAB_BYTES)
            break;
        part.units = slabs;
    }
    if (part.sweep_count == 1)
        part.units =
            sweeps->sweep.lines / lines_in_turn(sweeps) * asz_ceil_div(lines_in_turn(sweeps), sweeps->group);
    return part;
}

static int64_t scratch_of(const phase *part) {
    return part->shared ? asz_lines_scratch_bytes(part->sweeps, part->workers)
                        : asz_size_mul(part->workers, part->worker_bytes);
}

static void cut_items(phase *part, int64_t bytes) {
    const int64_t unit_bytes = asz_max(bytes / part->units, 1);
    const int64_t fair = part->workers == 1 ? part->units : part->units / part->workers / ITEMS_FOR_A_WORKER;
    int64_t most = (part->sweep_count > 1 ? SMALL_SLAB_BYTES : ITEM_BYTES) / unit_bytes;
    /* Neighbouring columns share cache lines and pages, which are better kept to one core. */
    if (part->sweep_count == 1)
        most = asz_max(most, asz_min(ITEMS_FOR_A_WORKER, SLAB_BYTES / unit_bytes));
    part->item_units = asz_max(1, asz_min(most, fair));
    if (part->sweep_count > 1 && part->item_units > ASZ_MOST_LANES)
        part->item_units -= part->item_units % ASZ_MOST_LANES;
    part->items = asz_ceil_div(part->units, part->item_units);
}

/* Takes fewer workers if their scratch would not fit in `room`. */
static void employ(phase *part, int threads, int64_t room) {
    const asz_lines *lines = part->sweeps;
    const int64_t bytes = bytes_of(&lines->sweep);
    double seconds = 0;
    for (int i = 0; i < part->sweep_count; i++) {
        part->worker_bytes = asz_max(part->worker_bytes, asz_lines_scratch_bytes(&lines[i], 1));
        seconds += (double)lines[i].sweep.lines * lines[i].fft->shape.seconds;
    }
    part->worker_bytes = asz_round_up(part->worker_bytes, ASZ_SCRATCH_ALIGNMENT);
    const int wanted = workers_for_seconds(seconds, threads);
    part->workers = (int)asz_clamp(room / part->worker_bytes, 1, asz_min(wanted, part->units));
    cut_items(part, bytes);
    if (part->sweep_count > 1 || !asz_lines_are_long(lines))
        return;
    int sharers = workers_for_seconds(lines->fft->shape.seconds / SWEEPS_IN_A_LINE, threads);
    while (sharers > 1 && asz_lines_scratch_bytes(lines, sharers) > room)
        sharers--;
    part->shared = asz_cpu_fft_gains_from_sharers(lines->fft, lines->sweep.lines, sharers, part->workers);
    if (part->shared)
        part->workers = sharers;
}

static int64_t plan_phases(cpu_executor *self, int64_t middle_bytes, int64_t room) {
    const int threads = asz_pool_threads(self->pool);
    int64_t most = 0;
    for (int done = 0; done < self->sweep_count;) {
        phase *part = &self->phases[self->phase_count++];
        *part = next_phase(&self->sweeps[done], self->sweep_count - done, threads);
        done += part->sweep_count;
        if (part->sweep_count == self->sweep_count && middle_bytes > 0) {
            const asz_dimension *outer = &part->sweeps->sweep.loops[part->sweeps->sweep.loop_count - 1];
            const int64_t span =
                outer->count * outer->to * part->sweeps->sides[ASZ_WRITING].port.element_bytes;
            self->middle_slab_bytes = span == middle_bytes ? middle_bytes / part->units : 0;
        }
        if (self->middle_slab_bytes > 0) {
            const int64_t own = asz_max(self->middle_slab_bytes, SMALL_SLAB_BYTES);
            employ(part, (int)asz_clamp(room / 4 / own, 1, threads), room / 2);
            middle_bytes = part->workers * part->item_units * self->middle_slab_bytes;
        } else {
            employ(part, threads, room - middle_bytes);
        }
        most = asz_max(most, scratch_of(part));
    }
    self->middle_bytes = asz_round_up(middle_bytes, ASZ_SCRATCH_ALIGNMENT);
    return asz_size_add(self->middle_bytes, most);
}

/* Bluestein's tables are made by a run of their own. */
static asz_status prepare(const cpu_executor *self, const phase *part, asz_cpu_fft *fft, asz_budget *budget) {
    if (fft->shape.method != ASZ_CPU_BLUESTEIN)
        return ASZ_OK;
    asz_memory scratch;
    ASZ_TRY(
        asz_host_alloc(budget, asz_cpu_fft_scratch_bytes(fft, part->shared ? part->workers : 1), &scratch));
    const asz_status status =
        asz_cpu_fft_prepare(fft, &(asz_cpu_crew){self->pool, part->shared ? part->workers : 1, scratch.data});
    asz_host_free(&scratch);
    return status;
}

static asz_status make(cpu_executor *self, const asz_problem *problem, asz_budget *budget) {
    asz_isa isa;
    ASZ_TRY(asz_isa_choose(&isa));
    while (self->sweep_count < problem->axis_count) {
        asz_lines *lines = &self->sweeps[self->sweep_count];
        asz_sweep_of(problem, self->sweep_count++, &lines->sweep);
        /* Such a line can be transformed in pieces. */
        if (lines->sweep.transform.length > ASZ_CPU_LONGEST)
            return ASZ_FAIL(ASZ_NO_MEMORY, "the CPU cannot hold a line of %" PRId64 " points",
                            lines->sweep.transform.length);
        ASZ_TRY(asz_lines_open(lines, asz_cpu_kernels_of(isa, problem->precision),
                               workers_for(bytes_of(&lines->sweep), asz_pool_threads(self->pool)), budget));
    }
    self->executor.scratch_bytes = plan_phases(self, asz_middle_bytes(problem), budget->limit - budget->used);
    ASZ_TRY(asz_budget_charge(budget, self->executor.scratch_bytes));
    asz_budget_refund(budget, self->executor.scratch_bytes);
    for (const phase *part = self->phases; part < self->phases + self->phase_count; part++)
        for (int i = 0; i < part->sweep_count; i++)
            ASZ_TRY(prepare(self, part, part->sweeps[i].fft, budget));
    return ASZ_OK;
}

asz_status asz_cpu_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                 asz_executor **executor) {
    *executor = NULL;
    const size_t bytes =
        sizeof(cpu_executor) + (size_t)problem->axis_count * (sizeof(asz_lines) + sizeof(phase));
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&budgets->host, (int64_t)bytes, &memory));
    cpu_executor *self = memset(memory.data, 0, bytes);
    self->executor = (asz_executor){.engine = ASZ_ENGINE_CPU, .run = run, .close = close_executor};
    self->memory = memory;
    self->pool = asz_context_pool(context);
    self->phases = (phase *)&self->sweeps[problem->axis_count];
    const asz_status status = make(self, problem, &budgets->host);
    if (status == ASZ_OK)
        *executor = &self->executor;
    else
        close_executor(&self->executor);
    return status;
}
