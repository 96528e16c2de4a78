#include "gpu/pointers.h"

#include <inttypes.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/sizes.h"
#include "gpu/state.h"

/* All zero for memory that the driver does not know. */
typedef struct {
    unsigned type, managed;
    int gpu_index;
    asz_cu_address start;
    size_t bytes;
} facts;

static asz_status look_up(asz_gpu *gpu, uintptr_t address, facts *found) {
    unsigned attributes[] = {ASZ_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, ASZ_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                             ASZ_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                             ASZ_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, ASZ_CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&found->type, &found->managed, &found->gpu_index, &found->start, &found->bytes};
    *found = (facts){0};
    return ASZ_GPU_CALL(gpu, cuPointerGetAttributes, ASZ_COUNT_OF(attributes), attributes, answers, address);
}

static bool is_within_reach(const facts *found) {
    return found->type == ASZ_CU_MEMORYTYPE_DEVICE || found->managed;
}

static bool host_can_read(const void *data) {
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1, &(struct iovec){(void *)data, 1}, 1, 0) ==
           1;
}

/* Only cuMemAlloc's range is the whole allocation, and only its memory can be shared in the old way. An array
 * in a pool or in mapped memory may span several ranges, so there the last byte decides. */
static asz_status overruns(const asz_borrowed *borrowed, uintptr_t first, uintptr_t last, bool *overrun) {
    asz_gpu *gpu = borrowed->stream.gpu;
    unsigned attribute = ASZ_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, plain = 0;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuPointerGetAttributes, 1, &attribute, (void *[]){&plain}, first));
    facts end;
    ASZ_TRY(look_up(gpu, last, &end));
    *overrun = plain || (!borrowed->capturing && !is_within_reach(&end));
    return ASZ_OK;
}

asz_status asz_check_on_device(const asz_borrowed *borrowed, const char *name, const void *first_byte,
                               int64_t bytes) {
    asz_gpu *gpu = borrowed->stream.gpu;
    const uintptr_t first = (uintptr_t)first_byte;
    facts found;
    ASZ_TRY(look_up(gpu, first, &found));
    if (!is_within_reach(&found)) {
        /* What a graph allocates for itself need not exist before it runs. */
        if (borrowed->capturing && !host_can_read(first_byte))
            return ASZ_OK;
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the %s is not in device memory: its lowest address, %p, is the host's or is not "
                        "allocated",
                        name, first_byte);
    }
    if (!found.managed && found.gpu_index != gpu->index)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is on another device: GPU %d, while the context has GPU %d",
                        name, found.gpu_index, gpu->index);
    const int64_t room = (int64_t)(found.start + found.bytes - first);
    bool overrun = false;
    if (found.bytes > 0 && bytes > room)
        ASZ_TRY(overruns(borrowed, first, first + (uintptr_t)bytes - 1, &overrun));
    if (overrun)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the %s runs past the end of its allocation: it spans %" PRId64 " bytes, and %" PRId64
                        " are left",
                        name, bytes, room);
    return ASZ_OK;
}

asz_status asz_check_on_host(asz_gpu *gpu, const char *name, const void *data) {
    facts found;
    if (!asz_gpu_takes_work(gpu) || look_up(gpu, (uintptr_t)data, &found) != ASZ_OK ||
        found.type != ASZ_CU_MEMORYTYPE_DEVICE || found.managed)
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is in device memory, on GPU %d, but on_device is not set", name,
                    found.gpu_index);
}
