/* Host arrays: running a problem's sweeps. */
#include "fft/executor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/phases.h"

typedef struct {
    asz_executor executor;
    asz_memory memory;
    asz_pool *pool;
    asz_schedule schedule;
    int sweep_count;
    asz_lines sweeps[];
} cpu_executor;

typedef struct {
    const cpu_executor *self;
    const asz_operands *operands;
    const asz_phase *phase;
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

static asz_status run_item(void *shared, int64_t item, int worker) {
    const phase_run *common = shared;
    const asz_phase *phase = common->phase;
    const int64_t start = asz_first_unit_of(phase, item),
                  stop = asz_min(start + phase->item_units, phase->units);
    const asz_cpu_crew alone = {NULL, 1, common->scratch + worker * phase->worker_bytes};
    phase_run run = *common;
    for (int64_t first = start; first < stop; first += phase->cached_units) {
        const int64_t end = asz_min(first + phase->cached_units, stop);
        /* These slabs then fall in the worker's own middle array. */
        const int64_t shift = (worker * phase->cached_units - first) * run.self->schedule.middle_slab_bytes;
        run.middle = (char *)((intptr_t)common->middle + shift);
        for (const asz_lines *lines = phase->sweeps; lines < phase->sweeps + phase->sweep_count; lines++)
            ASZ_TRY(run_lines(&run, lines, asz_first_line_of(phase, lines, first),
                              asz_first_line_of(phase, lines, end), &alone));
    }
    return ASZ_OK;
}

static asz_status run(asz_executor *executor, const asz_operands *operands) {
    const cpu_executor *self = (cpu_executor *)executor;
    ASZ_TRY(asz_pool_check(self->pool));
    phase_run work = {self, operands, self->schedule.phases, operands->scratch,
                      (char *)operands->scratch + self->schedule.middle_bytes};
    for (; work.phase < self->schedule.phases + self->schedule.count; work.phase++) {
        const asz_phase *phase = work.phase;
        if (phase->shared)
            ASZ_TRY(run_lines(&work, phase->sweeps, 0, phase->sweeps->sweep.lines,
                              &(asz_cpu_crew){self->pool, phase->workers, work.scratch}));
        else if (phase->items == 1)
            ASZ_TRY(run_item(&work, 0, 0));
        else
            ASZ_TRY(asz_parallel_for(self->pool, phase->items, phase->workers, run_item, &work));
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

/* Bluestein's tables are made by a run of their own. */
static asz_status prepare(const cpu_executor *self, const asz_phase *phase, asz_cpu_fft *fft,
                          asz_budget *budget) {
    if (fft->shape.method != ASZ_CPU_BLUESTEIN)
        return ASZ_OK;
    asz_memory scratch;
    ASZ_TRY(
        asz_host_alloc(budget, asz_cpu_fft_scratch_bytes(fft, phase->shared ? phase->workers : 1), &scratch));
    const asz_status status = asz_cpu_fft_prepare(
        fft, &(asz_cpu_crew){self->pool, phase->shared ? phase->workers : 1, scratch.data});
    asz_host_free(&scratch);
    return status;
}

static asz_status make(cpu_executor *self, const asz_problem *problem, asz_budget *budget) {
    const int threads = asz_pool_threads(self->pool);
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
                               asz_likely_workers(&lines->sweep, threads), budget));
    }
    asz_schedule *schedule = &self->schedule;
    schedule->middle_bytes = asz_middle_bytes(problem);
    asz_schedule_sweeps(schedule, self->sweeps, self->sweep_count, threads, asz_budget_left(budget));
    self->executor.scratch_bytes = schedule->scratch_bytes;
    ASZ_TRY(asz_budget_check(budget, self->executor.scratch_bytes));
    for (const asz_phase *phase = schedule->phases; phase < schedule->phases + schedule->count; phase++)
        for (int i = 0; i < phase->sweep_count; i++)
            ASZ_TRY(prepare(self, phase, phase->sweeps[i].fft, budget));
    return ASZ_OK;
}

asz_status asz_cpu_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                 asz_executor **executor) {
    *executor = NULL;
    const size_t bytes =
        sizeof(cpu_executor) + (size_t)problem->axis_count * (sizeof(asz_lines) + sizeof(asz_phase));
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&budgets->host, (int64_t)bytes, &memory));
    cpu_executor *self = memset(memory.data, 0, bytes);
    self->executor = (asz_executor){.engine = ASZ_ENGINE_CPU, .run = run, .close = close_executor};
    self->memory = memory;
    self->pool = asz_context_pool(context);
    self->schedule.phases = (asz_phase *)&self->sweeps[problem->axis_count];
    const asz_status status = make(self, problem, &budgets->host);
    if (status == ASZ_OK)
        *executor = &self->executor;
    else
        close_executor(&self->executor);
    return status;
}
