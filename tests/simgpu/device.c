/* The device, by default with an H100's limits, and its primary context. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "simgpu.h"

struct CUctx_st {
    int references;
};

enum { MOST_DEVICES = 16, MOST_PUSHED = 16 };

static struct CUctx_st primaries[MOST_DEVICES];
int simgpu_contexts_retained;
static _Thread_local asz_cu_context pushed[MOST_PUSHED];

int simgpu_current_device(void) {
    return (int)(pushed[simgpu_contexts_pushed - 1] - primaries);
}

int simgpu_architecture(void) {
    return (int)simgpu_knob("SIMGPU_ARCH", 90);
}

int64_t simgpu_memory_bytes(void) {
    return simgpu_knob("SIMGPU_MEMORY", INT64_C(80) << 30);
}

int simgpu_attribute(unsigned attribute) {
    const simgpu_card *card = simgpu_card_of(simgpu_architecture());
    switch (attribute) {
    case ASZ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return simgpu_architecture() / 10;
    case ASZ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return simgpu_architecture() % 10;
    case ASZ_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return (int)simgpu_knob("SIMGPU_MULTIPROCESSORS", 132);
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
        return (int)simgpu_knob("SIMGPU_GRID", INT_MAX);
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        return (int)simgpu_knob("SIMGPU_PITCH", INT_MAX);
    case ASZ_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return (int)simgpu_knob("SIMGPU_CACHE", 50 << 20);
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return 1024;
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
        return 65536;
    case ASZ_CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
        return 1;
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return card->threads;
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
        return card->blocks;
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return card->shared_kib_per_block << 10;
    case ASZ_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        return card->shared_kib_per_multiprocessor << 10;
    default:
        simgpu_die("device attribute %u is not simulated", attribute);
    }
}

/* The card that has a device's number, or -1. As in the driver, the list ends at its first bad entry. */
static int card_of(int device) {
    const int64_t cards = simgpu_knob("SIMGPU_DEVICES", 1);
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    long card = device;
    for (int i = 0; list != NULL && i <= device; i++) {
        char *end = NULL;
        card = strtol(list, &end, 10);
        if (end == list || card >= cards)
            return -1;
        list = end + (*end == ',');
    }
    return card >= 0 && card < cards ? (int)card : -1;
}

asz_cu_result cuInit(unsigned flags) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    simgpu_start_process();
    /* Kernels link to nothing, and find this library's symbols and libm's in the global scope. */
    if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == NULL)
        simgpu_die("%s", dlerror());
    if (flags != 0)
        return SIMGPU_INVALID_VALUE;
    return card_of(0) >= 0 ? 0 : ASZ_CUDA_ERROR_NO_DEVICE;
}

asz_cu_result cuDriverGetVersion(int *version) {
    *version = (int)simgpu_knob("SIMGPU_DRIVER", 13000);
    return 0;
}

asz_cu_result cuGetErrorString(asz_cu_result result, const char **text) {
    *text = result == ASZ_CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "simulated error";
    return 0;
}

asz_cu_result cuDeviceGetCount(int *count) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    for (*count = 0; card_of(*count) >= 0;)
        ++*count;
    return 0;
}

/* All devices share one memory and one fault. */
asz_cu_result cuDeviceGet(int *device, int index) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    *device = index;
    return index >= 0 && card_of(index) >= 0 ? 0 : SIMGPU_INVALID_VALUE;
}

asz_cu_result cuDeviceGetName(char *name, int bytes, int device) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    (void)snprintf(name, (size_t)bytes, "Simulated GPU %c", 'A' + card_of(device));
    return 0;
}

asz_cu_result cuDeviceGetUuid_v2(struct CUuuid_st *identity, int device) {
    enum { BYTES = 16 };
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    (void)snprintf(memset(identity, 0, BYTES), BYTES, "card %c", 'A' + card_of(device));
    return 0;
}

asz_cu_result cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    (void)device;
    *value = simgpu_attribute(attribute);
    return 0;
}

asz_cu_result cuDeviceTotalMem_v2(size_t *bytes, int device) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    (void)device;
    *bytes = (size_t)simgpu_memory_bytes();
    return 0;
}

asz_cu_result cuDevicePrimaryCtxRetain(asz_cu_context *context, int device) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    if (device >= MOST_DEVICES)
        simgpu_die("only %d devices are simulated", MOST_DEVICES);
    *context = &primaries[device];
    (*context)->references++;
    simgpu_contexts_retained++;
    return 0;
}

asz_cu_result cuDevicePrimaryCtxRelease_v2(int device) {
    /* An injected failure is ignored, so that every test can start from a fresh context. */
    __attribute__((cleanup(simgpu_end_call), unused)) const asz_cu_result begun =
        simgpu_begin_call(__func__, SIMGPU_ANYWHERE);
    if (primaries[device].references-- == 0 || simgpu_contexts_pushed != 0)
        simgpu_die("the primary context was released without a reference, or while current");
    if (--simgpu_contexts_retained > 0)
        return 0;
    const int streams = simgpu_drop_streams();
    const int modules = simgpu_drop_modules();
    const int buffers = simgpu_drop_memory();
    if (streams + modules + buffers > 0 && simgpu_fault == 0 && !simgpu_leaks_are_excused)
        simgpu_die("leaked %d streams or events, %d modules and %d buffers", streams, modules, buffers);
    simgpu_fault = 0;
    return 0;
}

asz_cu_result cuCtxPushCurrent_v2(asz_cu_context context) {
    SIMGPU_CALL(SIMGPU_ANYWHERE);
    if (context == NULL || context->references == 0)
        simgpu_die("a context was used after its last release");
    if (simgpu_contexts_pushed == MOST_PUSHED)
        simgpu_die("too many contexts were pushed");
    pushed[simgpu_contexts_pushed++] = context;
    return 0;
}

asz_cu_result cuCtxPopCurrent_v2(asz_cu_context *context) {
    if (simgpu_contexts_pushed-- == 0)
        simgpu_die("there is no context to pop");
    *context = pushed[simgpu_contexts_pushed];
    return 0;
}
