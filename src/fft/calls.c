/* The public calls. */
#include <stdlib.h>

#include "base/error.h"
#include "fft/request.h"
#include "gpu/memory.h"

struct asz_fft_plan {
    asz_context *context;
    asz_fft_step load, store;
    asz_budgets budgets;
    asz_executor *executor;
    asz_request request;
};

static asz_status prepare(asz_fft_plan *plan, const asz_fft_options *options) {
    ASZ_TRY(asz_request_of(options, &plan->request));
    ASZ_TRY(asz_context_budgets(plan->context, &plan->budgets));
    asz_problem *problem = &plan->request.problem;
    if (problem->load != NULL)
        plan->load = *problem->load, problem->load = &plan->load;
    if (problem->store != NULL)
        plan->store = *problem->store, problem->store = &plan->store;
    return asz_choose_executor(plan->context, &plan->request, &plan->budgets, &plan->executor);
}

asz_status asz_fft_open(asz_context *context, const asz_fft_options *options, asz_fft_plan **plan) {
    *plan = calloc(1, sizeof **plan);
    if (*plan == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    (*plan)->context = context;
    const asz_status status = prepare(*plan, options);
    if (status != ASZ_OK) {
        free(*plan);
        *plan = NULL;
    }
    return status;
}

void asz_fft_close(asz_fft_plan *plan) {
    if (plan != NULL)
        asz_executor_close(plan->executor);
    free(plan);
}

asz_status asz_fft_run(asz_fft_plan *plan, const void *input, void *output, const asz_fft_call *call) {
    const asz_fft_call given = call != NULL ? *call : (asz_fft_call){0};
    asz_stream stream = {asz_context_gpu(plan->context), given.stream};
    asz_memory scratch = {0};
    const int64_t bytes = plan->executor->scratch_bytes;
    if (given.scratch == NULL && bytes > 0)
        ASZ_TRY(plan->request.on_device ? asz_device_alloc(stream.gpu, &plan->budgets.device, bytes, &scratch)
                                        : asz_host_alloc(&plan->budgets.host, bytes, &scratch));
    const asz_operands operands = {
        input,   output,          given.scratch != NULL ? given.scratch : scratch.data,
        &stream, given.load_args, given.store_args};
    const asz_status status = plan->executor->run(plan->executor, &operands);
    if (plan->request.on_device)
        asz_device_free(stream.gpu, &scratch);
    else
        asz_host_free(&scratch);
    return status;
}

asz_status asz_fft(asz_context *context, const asz_fft_options *options, const void *input, void *output,
                   const asz_fft_call *call) {
    asz_fft_plan *plan;
    ASZ_TRY(asz_fft_open(context, options, &plan));
    const asz_status status = asz_fft_run(plan, input, output, call);
    asz_fft_close(plan);
    return status;
}

int64_t asz_fft_scratch_bytes(const asz_fft_plan *plan) {
    return plan->executor->scratch_bytes;
}

asz_fft_engine asz_fft_engine_of(const asz_fft_plan *plan) {
    return plan->executor->engine;
}
