/* Which executor runs a request. */
#include "base/error.h"
#include "fft/cufft/executor.h"
#include "fft/pieces/executor.h"
#include "fft/request.h"

static asz_executor_opener *opener_on_device(asz_fft_engine engine) {
    if (engine == ASZ_ENGINE_CUFFT)
        return asz_cufft_executor_open;
    return engine == ASZ_ENGINE_FASTEST ? asz_fastest_executor_open : asz_gpu_executor_open;
}

/* Where the choice is ours, the CPU also takes what the GPU has too little memory for. */
static asz_status open_for_host(asz_context *context, const asz_request *request, asz_budgets *budgets,
                                asz_executor **executor) {
    const asz_problem *problem = &request->problem;
    const int threads = asz_pool_threads(asz_context_pool(context));
    const bool chosen = request->engine != ASZ_ENGINE_FASTEST || asz_context_insists_on_gpu(context);
    if (chosen ? request->engine != ASZ_ENGINE_CPU : asz_gpu_pays(problem, threads, budgets->device.limit)) {
        const asz_status status =
            asz_pieces_executor_open(context, problem, opener_on_device(request->engine), budgets, executor);
        if (chosen || status != ASZ_NO_MEMORY)
            return status;
    }
    return asz_host_executor_open(context, problem, budgets, executor);
}

asz_status asz_choose_executor(asz_context *context, const asz_request *request, asz_budgets *budgets,
                               asz_executor **executor) {
    if (request->on_device)
        return opener_on_device(request->engine)(context, &request->problem, budgets, executor);
    return open_for_host(context, request, budgets, executor);
}
