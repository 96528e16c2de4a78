/* A problem on device arrays, sweep by sweep. Scratch memory holds the middle array, then the engine's
 * frames. */
#include "fft/executor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/gpu/lines.h"

/* The frames take half as much as a sweep's lines, within these bounds; with less the gaps between launches
 * would show. A whole chirp, whose frames are twice as long, gets twice that. */
#define LEAST_SCRATCH_BYTES (32 * ASZ_MIB)
#define MOST_SCRATCH_BYTES (500 * ASZ_MIB)

typedef struct {
    asz_executor executor;
    int64_t middle_bytes;
    int sweep_count;
    struct {
        asz_gpu_lines *lines;
        asz_array from, to;
    } sweeps[];
} gpu_executor;

static asz_status run(asz_executor *executor, const asz_operands *operands) {
    const gpu_executor *self = (gpu_executor *)executor;
    void *const arrays[] = {[ASZ_INPUT_ARRAY] = (void *)operands->input,
                            [ASZ_OUTPUT_ARRAY] = operands->output,
                            [ASZ_MIDDLE_ARRAY] = operands->scratch,
                            [ASZ_NO_ARRAY] = NULL};
    asz_operands own = *operands;
    own.scratch = (void *)((uintptr_t)operands->scratch + (uintptr_t)self->middle_bytes);
    for (int i = 0; i < self->sweep_count; i++) {
        own.input = arrays[self->sweeps[i].from];
        own.output = arrays[self->sweeps[i].to];
        ASZ_TRY(asz_gpu_lines_run(self->sweeps[i].lines, &own, executor->scratch_bytes - self->middle_bytes));
    }
    return ASZ_OK;
}

static void close_executor(asz_executor *executor) {
    gpu_executor *self = (gpu_executor *)executor;
    for (int i = 0; i < self->sweep_count; i++)
        asz_gpu_lines_close(self->sweeps[i].lines);
    free(self);
}

static asz_status open_sweeps(asz_context *context, const asz_problem *problem, asz_budget *budget,
                              gpu_executor *self) {
    /* Before anything is compiled, so that a refusal is quick. */
    for (int i = 0; i < self->sweep_count; i++)
        ASZ_TRY(asz_check_fft_length(problem->dimensions[i].count, ASZ_GPU_LONGEST));
    ASZ_TRY(asz_budget_check(budget, self->middle_bytes));
    for (int i = 0; i < self->sweep_count; i++) {
        asz_sweep sweep;
        asz_sweep_of(problem, i, &sweep);
        self->sweeps[i].from = sweep.from;
        self->sweeps[i].to = sweep.to;
        ASZ_TRY(asz_gpu_lines_open(context, budget, &sweep, (asz_recipe_bias){0}, &self->sweeps[i].lines));
    }
    return ASZ_OK;
}

static int64_t bytes_for_frames(const asz_gpu_lines *lines, int64_t room) {
    const asz_gpu_fft *fft = asz_gpu_lines_fft(lines);
    const int together = asz_gpu_fft_together(fft);
    const int64_t bundle_scratch = asz_size_mul(asz_gpu_fft_frame_bytes(fft), together);
    if (bundle_scratch == 0)
        return 0;
    const asz_recipe *recipe = asz_gpu_fft_recipe(fft);
    const int64_t count = asz_gpu_lines_count(lines);
    const int64_t bytes =
        asz_size_mul(recipe->transform.length * asz_complex_bytes(recipe->transform.precision), count);
    const int64_t wanted =
        asz_clamp(bytes / 2, LEAST_SCRATCH_BYTES, MOST_SCRATCH_BYTES) * (1 + asz_whole_chirps(recipe));
    return bundle_scratch *
           asz_clamp(asz_min(wanted, room) / bundle_scratch, 1, asz_ceil_div(count, together));
}

static asz_status size_scratch(asz_budget *budget, gpu_executor *self) {
    const int64_t room = asz_budget_left(budget) - self->middle_bytes;
    int64_t bytes = 0;
    for (int i = 0; i < self->sweep_count; i++)
        bytes = asz_max(bytes, bytes_for_frames(self->sweeps[i].lines, room));
    self->executor.scratch_bytes = asz_size_add(self->middle_bytes, bytes);
    return asz_budget_check(budget, self->executor.scratch_bytes);
}

asz_status asz_gpu_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                 asz_executor **executor) {
    *executor = NULL;
    gpu_executor *self = calloc(1, sizeof *self + (size_t)problem->axis_count * sizeof *self->sweeps);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT plan");
    self->executor = (asz_executor){.engine = ASZ_ENGINE_GPU, .run = run, .close = close_executor};
    self->middle_bytes = asz_round_up(asz_middle_bytes(problem), ASZ_SCRATCH_ALIGNMENT);
    self->sweep_count = problem->axis_count;
    asz_status status = open_sweeps(context, problem, &budgets->device, self);
    if (status == ASZ_OK)
        status = size_scratch(&budgets->device, self);
    if (status == ASZ_OK)
        *executor = &self->executor;
    else
        close_executor(&self->executor);
    return status;
}
