/* Which executor runs a request. */
#include "base/error.h"
#include "fft/cufft/executor.h"
#include "fft/request.h"

static asz_status open_for_device(asz_context *context, const asz_request *request, asz_budgets *budgets,
                                  asz_executor **executor) {
    if (request->engine == ASZ_ENGINE_CUFFT)
        return asz_cufft_executor_open(context, &request->problem, budgets, executor);
    if (request->engine == ASZ_ENGINE_FASTEST)
        return asz_fastest_executor_open(context, &request->problem, budgets, executor);
    return asz_gpu_executor_open(context, &request->problem, budgets, executor);
}

/* Steps for host arrays are functions, which only the CPU can call. */
static bool goes_through_gpu(const asz_context *context, const asz_request *request) {
    if (request->engine != ASZ_ENGINE_FASTEST)
        return request->engine != ASZ_ENGINE_CPU;
    if (asz_context_gpu(context) == NULL || request->problem.load != NULL || request->problem.store != NULL)
        return false;
    return asz_context_insists_on_gpu(context);
}

static asz_status open_for_host(asz_context *context, const asz_request *request, asz_budgets *budgets,
                                asz_executor **executor) {
    if (goes_through_gpu(context, request))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "arrays on the host need the CPU engine");
    return asz_cpu_executor_open(context, &request->problem, budgets, executor);
}

asz_status asz_choose_executor(asz_context *context, const asz_request *request, asz_budgets *budgets,
                               asz_executor **executor) {
    return (request->on_device ? open_for_device : open_for_host)(context, request, budgets, executor);
}
