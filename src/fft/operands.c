#include "fft/operands.h"

#include <inttypes.h>

#include "base/error.h"
#include "fft/layout.h"
#include "gpu/pointers.h"

static asz_status check_memory(const asz_run *run, const char *name, const void *data, asz_extent extent,
                               int alignment) {
    const uintptr_t address = (uintptr_t)data, first = address + (uintptr_t)extent.low;
    if (data == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is null", name);
    if ((address & (uintptr_t)(alignment - 1)) != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s, at %p, is not aligned to %d bytes", name, data, alignment);
    if (first > address || address + (uintptr_t)extent.high < address)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s's strides lead from %p to outside the address space", name,
                        data);
    if (run->borrowed != NULL)
        return asz_check_on_device(run->borrowed, name, (const void *)first, extent.high - extent.low);
    return run->gpu != NULL ? asz_check_on_host(run->gpu, name, data) : ASZ_OK;
}

/* A GPU moves a complex number whole, while on the host it is two reals, as in C and NumPy. */
static asz_status check_array(const asz_run *run, const char *name, const void *data, asz_extent extent,
                              int element_bytes) {
    if (extent.high == 0)
        return data == NULL ? ASZ_OK
                            : ASZ_FAIL(ASZ_BAD_ARGUMENT, "with no_%s the %s must be null", name, name);
    const int real_bytes = asz_complex_bytes(run->request->problem.precision) / 2;
    return check_memory(run, name, data, extent, run->borrowed != NULL ? element_bytes : real_bytes);
}

static asz_status check_args(const asz_fft_step *step, const void *args, const char *name) {
    if (step != NULL && step->args_bytes > 0 && args == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s step takes arguments, and %s_args is null", name, name);
    return ASZ_OK;
}

asz_status asz_check_operands(const asz_run *run) {
    const asz_request *request = run->request;
    const asz_problem *problem = &request->problem;
    ASZ_TRY(check_args(problem->load, run->call.load_args, "load"));
    ASZ_TRY(check_args(problem->store, run->call.store_args, "store"));
    ASZ_TRY(check_array(run, "input", run->input, request->input,
                        asz_input_bytes(problem->sides, problem->precision)));
    ASZ_TRY(check_array(run, "output", run->output, request->output,
                        asz_output_bytes(problem->sides, problem->precision)));
    if (problem->in_place && run->input != run->output)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "in place, the output must be the input, but %p is not %p",
                        run->output, run->input);
    if (!problem->in_place && run->input != NULL && run->output != NULL &&
        !asz_arrays_are_apart(request, run->input, run->output))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the input and the output overlap, and in_place is not set");
    return ASZ_OK;
}

static bool meets(const void *scratch, int64_t bytes, const void *array, asz_extent extent) {
    const int64_t start = (int64_t)((uintptr_t)scratch - (uintptr_t)array);
    return array != NULL && start < extent.high && start > extent.low - bytes;
}

asz_status asz_check_scratch(const asz_run *run, int64_t bytes) {
    const asz_fft_call *call = &run->call;
    if (call->scratch_bytes < bytes)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the plan needs %" PRId64 " bytes of scratch, and the call brings %" PRId64, bytes,
                        call->scratch_bytes);
    ASZ_TRY(check_memory(run, "scratch", call->scratch, (asz_extent){0, bytes}, ASZ_SCRATCH_ALIGNMENT));
    if (meets(call->scratch, bytes, run->input, run->request->input) ||
        meets(call->scratch, bytes, run->output, run->request->output))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the scratch overlaps the input or the output");
    return ASZ_OK;
}
