/* How much memory a context's jobs may take. */
#include "base/clock.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "gpu/context_state.h"

int64_t asz_context_memory_limit(const asz_context *context) {
    return context->options.memory > 0 ? context->options.memory : ASZ_TOO_LARGE;
}

/* The margin is for other programs, and for what the driver and the C library take on our behalf. */
static int64_t budget_within(const asz_context *context, int64_t free_bytes, int sharers) {
    const int64_t limit = context->options.memory;
    return limit > 0 ? asz_min(limit, free_bytes / sharers) : (free_bytes - free_bytes / 8) / sharers;
}

/* Finding out takes far longer than planning a short FFT, so one answer serves for a moment. */
static int64_t free_host_memory(void) {
    static const double LASTING_SECONDS = 0.02;
    static _Atomic int64_t bytes;
    static _Atomic double good_until;
    const double now = asz_clock_seconds();
    if (now >= good_until) {
        bytes = asz_free_host_memory("");
        good_until = now + LASTING_SECONDS;
    }
    return bytes;
}

void asz_context_host_budgets(const asz_context *context, asz_budgets *budgets) {
    *budgets = (asz_budgets){
        .host = {.place = "host", .limit = budget_within(context, free_host_memory(), context->host_sharers)},
        .device = {.place = "device"}};
}

asz_status asz_context_budgets(const asz_context *context, asz_budgets *budgets) {
    int64_t device_bytes = 0;
    ASZ_TRY(asz_context_need_device(context));
    if (context->gpu != NULL)
        ASZ_TRY(asz_gpu_free_memory(context->gpu, &device_bytes));
    device_bytes = asz_min(device_bytes, asz_budget_left(&context->buffers));
    asz_context_host_budgets(context, budgets);
    budgets->device.limit = budget_within(context, device_bytes, context->gpu_sharers);
    return ASZ_OK;
}
