#include "fft/cufft/executor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cufft/passes.h"

typedef struct {
    asz_executor base;
    asz_cufft_plan *plan;
    asz_cufft_pass pass;
    asz_precision precision;
    bool inverse;
    int64_t copy_bytes; /* of the input, at the start of the scratch; 0 unless the output is real */
} cufft_executor;

static asz_status run(asz_executor *base, const asz_operands *operands) {
    const cufft_executor *self = (cufft_executor *)base;
    asz_stream *stream = operands->stream;
    char *scratch = operands->scratch;
    if (!asz_cufft_takes_arrays(self->precision, operands))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "cuFFT needs real arrays too aligned to %d bytes; the default engine does not",
                        asz_complex_bytes(self->precision));
    if (self->copy_bytes > 0) {
        ASZ_TRY(asz_cufft_pass_run(&self->pass, stream, operands->input, scratch));
        return asz_cufft_run(self->plan, stream, scratch, operands->output, scratch + self->copy_bytes, true);
    }
    ASZ_TRY(asz_cufft_run(self->plan, stream, operands->input, operands->output, scratch, self->inverse));
    return asz_cufft_pass_run(&self->pass, stream, operands->output, NULL);
}

static void close_executor(asz_executor *base) {
    cufft_executor *self = (cufft_executor *)base;
    asz_cufft_close(self->plan);
    asz_kernel_close(self->pass.kernel);
    free(self);
}

static asz_status prepare(cufft_executor *self, asz_gpu *gpu, const asz_problem *problem,
                          asz_budget *budget) {
    asz_cufft_nest nest;
    asz_cufft_layout layout;
    ASZ_TRY(asz_cufft_lay_out(problem, &nest, &layout));
    ASZ_TRY(asz_cufft_open(gpu, budget, &layout, &self->plan));
    ASZ_TRY(asz_cufft_pass_open(gpu, problem, &nest, &self->pass));
    self->copy_bytes =
        asz_round_up(asz_size_mul(self->pass.walk.packed.count, asz_complex_bytes(problem->precision)),
                     ASZ_SCRATCH_ALIGNMENT);
    self->base.scratch_bytes = asz_size_add(self->copy_bytes, asz_cufft_scratch_bytes(self->plan));
    /* cuFFT cannot make do with less. */
    return asz_budget_check(budget, self->base.scratch_bytes);
}

asz_status asz_cufft_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                   asz_executor **executor) {
    *executor = NULL;
    cufft_executor *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    *self = (cufft_executor){{.engine = ASZ_ENGINE_CUFFT, .run = run, .close = close_executor},
                             .precision = problem->precision,
                             .inverse = problem->inverse};
    const asz_status status = prepare(self, asz_context_gpu(context), problem, &budgets->device);
    if (status == ASZ_OK)
        *executor = &self->base;
    else
        close_executor(&self->base);
    return status;
}
