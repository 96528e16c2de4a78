#include "gpu/memory.h"

#include "base/sizes.h"
#include "gpu/state.h"

/* From this size on, pinning our own huge pages is faster than letting the driver allocate. */
enum { REGISTERED_BYTES = 2 << 20 };

static asz_status explain_refusal(asz_status status, const char *kind, int64_t bytes) {
    if (status != ASZ_NO_MEMORY)
        return status;
    return ASZ_FAIL(status, "the driver cannot give %.1f MiB of %s memory", (double)bytes / (double)ASZ_MIB,
                    kind);
}

static bool is_registered(const asz_gpu *gpu, int64_t bytes) {
    return bytes >= REGISTERED_BYTES && gpu->registers_host_memory;
}

static void forget(asz_memory *memory) {
    asz_budget_refund(memory->budget, memory->bytes);
    *memory = (asz_memory){0};
}

asz_status asz_device_alloc(asz_gpu *gpu, asz_budget *budget, int64_t bytes, asz_memory *memory) {
    *memory = (asz_memory){0};
    if (bytes == 0)
        return ASZ_OK;
    ASZ_TRY(asz_budget_charge(budget, bytes));
    asz_cu_address address = 0;
    const asz_status status = ASZ_GPU_CALL(gpu, cuMemAlloc_v2, &address, (size_t)bytes);
    *memory = (asz_memory){(void *)(uintptr_t)address, bytes, budget};
    if (status != ASZ_OK)
        forget(memory);
    return explain_refusal(status, "device", bytes);
}

void asz_device_free(asz_gpu *gpu, asz_memory *memory) {
    if (memory->data == NULL)
        return;
    asz_gpu_finish_all(gpu);
    ASZ_GPU_TIDY(gpu, cuMemFree_v2, (uintptr_t)memory->data);
    forget(memory);
}

static asz_status alloc_from_driver(asz_gpu *gpu, asz_budget *budget, int64_t bytes, asz_memory *memory) {
    ASZ_TRY(asz_budget_charge(budget, bytes));
    *memory = (asz_memory){NULL, bytes, budget};
    const asz_status status = ASZ_GPU_CALL(gpu, cuMemAllocHost_v2, &memory->data, (size_t)bytes);
    if (status != ASZ_OK)
        forget(memory);
    return explain_refusal(status, "pinned", bytes);
}

static asz_status alloc_and_register(asz_gpu *gpu, asz_budget *budget, int64_t bytes, asz_memory *memory) {
    ASZ_TRY(asz_host_alloc(budget, bytes, memory));
    const asz_status status = ASZ_GPU_CALL(gpu, cuMemHostRegister_v2, memory->data, (size_t)bytes, 0);
    if (status != ASZ_OK)
        asz_host_free(memory);
    return explain_refusal(status, "pinned", bytes);
}

asz_status asz_pinned_alloc(asz_gpu *gpu, asz_budget *budget, int64_t bytes, asz_memory *memory) {
    *memory = (asz_memory){0};
    if (bytes == 0)
        return ASZ_OK;
    return is_registered(gpu, bytes) ? alloc_and_register(gpu, budget, bytes, memory)
                                     : alloc_from_driver(gpu, budget, bytes, memory);
}

void asz_pinned_free(asz_gpu *gpu, asz_memory *memory) {
    if (memory->data == NULL)
        return;
    asz_gpu_finish_all(gpu);
    if (!is_registered(gpu, memory->bytes)) {
        ASZ_GPU_TIDY(gpu, cuMemFreeHost, memory->data);
        forget(memory);
    } else if (asz_driver_reach_now() == ASZ_DRIVER_EXITING) {
        forget(memory); /* nothing can wait for a copy that may still write to it */
    } else {
        ASZ_GPU_TIDY(gpu, cuMemHostUnregister, memory->data);
        asz_host_free(memory);
    }
}
