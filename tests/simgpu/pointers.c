/* What the driver tells of a pointer. */
#include "base/sizes.h"
#include "simgpu.h"

/* Memory from a pool is reported in ranges of this size, as mapped memory may be on hardware. */
enum { POOLED_RANGE_BYTES = 4096 };

static void answer(unsigned attribute, const simgpu_region *region, asz_cu_address address, void *to) {
    const bool on_device = region->kind == SIMGPU_DEVICE || region->kind == SIMGPU_VARIABLE;
    const int64_t offset = (int64_t)(address - (uintptr_t)region->memory.data);
    const int64_t skipped = region->pooled ? offset - offset % POOLED_RANGE_BYTES : 0;
    const int64_t rest = (int64_t)region->memory.bytes - skipped;
    switch (attribute) {
    case ASZ_CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)to = on_device ? ASZ_CU_MEMORYTYPE_DEVICE : rest > 0 ? ASZ_CU_MEMORYTYPE_HOST : 0;
        break;
    case ASZ_CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)to = region->managed;
        break;
    case ASZ_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)to = region->device;
        break;
    case ASZ_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        *(bool *)to = on_device && !region->pooled && !region->managed;
        break;
    case ASZ_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(asz_cu_address *)to = (uintptr_t)region->memory.data + (uintptr_t)skipped;
        break;
    case ASZ_CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)to = (size_t)(region->pooled ? asz_min(rest, POOLED_RANGE_BYTES) : rest);
        break;
    default:
        simgpu_die("pointer attribute %u is not simulated", attribute);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's prototype
asz_cu_result cuPointerGetAttributes(unsigned count, unsigned *attributes, void **answers,
                                     asz_cu_address address) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    static const simgpu_region unknown = {.kind = SIMGPU_REGISTERED, .device = -2};
    const simgpu_region *region = simgpu_find_region((void *)(uintptr_t)address);
    for (unsigned i = 0; i < count; i++)
        answer(attributes[i], region != NULL ? region : &unknown, address, answers[i]);
    return 0;
}
