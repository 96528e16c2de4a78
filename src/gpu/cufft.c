#include "gpu/cufft.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "gpu/state.h"

struct asz_cufft_plan {
    asz_gpu *gpu;
    asz_budget *budget;
    int64_t table_bytes, scratch_bytes;
    unsigned type;
    int handle;
    bool has_handle;
    pthread_mutex_t lock; /* the handle carries one run's stream and scratch until its work is queued */
};

/* Bluestein's method keeps a few complex tables of up to four times each length. The driver gives memory out
 * in pages, and cuFFT needs room for its code besides. */
enum { MOST_TABLE_BYTES_PER_POINT = 256, PAGE_BYTES = 2 << 20, CODE_BYTES = 256 << 20 };

static int64_t most_table_bytes(const asz_cufft_layout *layout) {
    int64_t bytes = PAGE_BYTES;
    for (int i = 0; i < layout->rank; i++)
        bytes = asz_size_add(bytes, asz_size_mul(layout->lengths[i], MOST_TABLE_BYTES_PER_POINT));
    return bytes;
}

static asz_cu_result make(asz_cufft_plan *plan, asz_cufft_layout layout) {
    asz_cu_result result = asz_cufft.cufftCreate(&plan->handle);
    plan->has_handle = result == ASZ_CUFFT_SUCCESS;
    if (result == ASZ_CUFFT_SUCCESS)
        result = asz_cufft.cufftSetAutoAllocation(plan->handle, 0);
    size_t scratch_bytes = 0;
    if (result == ASZ_CUFFT_SUCCESS)
        result = asz_cufft.cufftMakePlanMany64(
            plan->handle, layout.rank, layout.lengths, layout.packed ? NULL : layout.from.extents,
            layout.from.stride, layout.from.distance, layout.packed ? NULL : layout.to.extents,
            layout.to.stride, layout.to.distance, layout.type, layout.batch, &scratch_bytes);
    plan->scratch_bytes = (int64_t)scratch_bytes;
    asz_cufft_note_planning();
    return result;
}

static asz_status explain_planning(asz_cu_result result, const asz_cufft_layout *layout, int64_t free_bytes) {
    /* cuFFT calls some failed allocations internal errors. */
    const bool is_short = free_bytes < asz_size_add(most_table_bytes(layout), CODE_BYTES);
    if (result == ASZ_CUFFT_ALLOC_FAILED || (result == ASZ_CUFFT_INTERNAL_ERROR && is_short))
        return ASZ_FAIL(ASZ_NO_MEMORY, "cuFFT has too little device memory for its plan; %s is free",
                        asz_amount_of(free_bytes).text);
    if (result == ASZ_CUFFT_INVALID_SIZE || result == ASZ_CUFFT_NOT_SUPPORTED)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "cuFFT cannot do a transform of this size (its error %u)", result);
    return ASZ_FAIL(ASZ_DEVICE_ERROR, "cuFFT failed to plan (its error %u)", result);
}

/* cuFFT does not say what a plan holds, so that is taken from the free memory, which other threads change
 * too. */
static asz_status make_and_charge(asz_cufft_plan *plan, const asz_cufft_layout *layout) {
    int64_t free_before = 0, free_after = 0;
    ASZ_TRY(asz_gpu_free_memory(plan->gpu, &free_before));
    if (!asz_gpu_enter(plan->gpu))
        return asz_gpu_refusal(plan->gpu);
    const asz_cu_result result = make(plan, *layout);
    (void)asz_gpu_leave(plan->gpu, "cuFFT", ASZ_CUDA_SUCCESS);
    ASZ_TRY(asz_gpu_free_memory(plan->gpu, &free_after));
    if (result != ASZ_CUFFT_SUCCESS)
        return explain_planning(result, layout, free_before);
    const int64_t bytes = asz_clamp(free_before - free_after, 0, most_table_bytes(layout));
    ASZ_TRY(asz_budget_charge(plan->budget, bytes));
    plan->table_bytes = bytes;
    return ASZ_OK;
}

asz_status asz_cufft_open(asz_gpu *gpu, asz_budget *budget, const asz_cufft_layout *layout,
                          asz_cufft_plan **plan) {
    *plan = NULL;
    ASZ_TRY(asz_cufft_load());
    asz_cufft_plan *made = malloc(sizeof *made);
    if (made == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    *made = (asz_cufft_plan){
        .gpu = gpu, .budget = budget, .type = layout->type, .lock = PTHREAD_MUTEX_INITIALIZER};
    const asz_status status = make_and_charge(made, layout);
    if (status == ASZ_OK)
        *plan = made;
    else
        asz_cufft_close(made);
    return status;
}

static void destroy(asz_gpu *gpu, const asz_leftover *plan) {
    if (asz_cufft_is_exiting() || !asz_gpu_enter_tidy(gpu))
        return;
    (void)asz_cufft.cufftDestroy((int)(intptr_t)plan->handle);
    (void)asz_gpu_leave_tidy(gpu, ASZ_CUDA_SUCCESS);
}

void asz_cufft_close(asz_cufft_plan *plan) {
    if (plan == NULL)
        return;
    if (plan->has_handle)
        asz_gpu_dispose(plan->gpu,
                        (asz_leftover){.destroy = destroy, .handle = (void *)(intptr_t)plan->handle});
    asz_budget_refund(plan->budget, plan->table_bytes);
    free(plan);
}

int64_t asz_cufft_scratch_bytes(const asz_cufft_plan *plan) {
    return plan->scratch_bytes;
}

static asz_cu_result execute(const asz_cufft_plan *plan, void *input, void *output, int direction) {
    switch (plan->type) {
    case ASZ_CUFFT_C2C:
        return asz_cufft.cufftExecC2C(plan->handle, input, output, direction);
    case ASZ_CUFFT_R2C:
        return asz_cufft.cufftExecR2C(plan->handle, input, output);
    case ASZ_CUFFT_C2R:
        return asz_cufft.cufftExecC2R(plan->handle, input, output);
    case ASZ_CUFFT_Z2Z:
        return asz_cufft.cufftExecZ2Z(plan->handle, input, output, direction);
    case ASZ_CUFFT_D2Z:
        return asz_cufft.cufftExecD2Z(plan->handle, input, output);
    default:
        return asz_cufft.cufftExecZ2D(plan->handle, input, output);
    }
}

asz_status asz_cufft_run(asz_cufft_plan *plan, asz_stream *stream, const void *input, void *output,
                         void *scratch, bool inverse) {
    ASZ_TRY(asz_cufft_check_reach());
    if (!asz_gpu_enter(plan->gpu))
        return asz_gpu_refusal(plan->gpu);
    asz_gpu_note_launch(stream, "cuFFT");
    pthread_mutex_lock(&plan->lock);
    asz_cu_result result = asz_cufft.cufftSetStream(plan->handle, stream->handle);
    if (result == ASZ_CUFFT_SUCCESS && plan->scratch_bytes > 0)
        result = asz_cufft.cufftSetWorkArea(plan->handle, scratch);
    if (result == ASZ_CUFFT_SUCCESS)
        result = execute(plan, (void *)input, output, inverse ? ASZ_CUFFT_INVERSE : ASZ_CUFFT_FORWARD);
    pthread_mutex_unlock(&plan->lock);
    (void)asz_gpu_leave(plan->gpu, "cuFFT", ASZ_CUDA_SUCCESS);
    return result == ASZ_CUFFT_SUCCESS
               ? ASZ_OK
               : ASZ_FAIL(ASZ_DEVICE_ERROR, "cuFFT failed to run (its error %u)", result);
}
