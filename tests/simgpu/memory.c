#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "running.h"
#include "simgpu.h"

enum { DEVICE_ALIGNMENT = 256 };

static simgpu_region *regions;
static int64_t device_bytes_used;
static int openers;
static struct sigaction programs_handler;

simgpu_region *simgpu_add_region(simgpu_kind kind, simgpu_fenced memory) {
    simgpu_region *region = simgpu_new(sizeof *region);
    *region =
        (simgpu_region){.next = regions, .kind = kind, .memory = memory, .device = simgpu_current_device()};
    regions = region;
    return region;
}

void simgpu_remove_region(simgpu_region *region) {
    if (region->queued_copies > 0)
        simgpu_die("a buffer of %zu bytes was freed while a copy was queued on it", region->memory.bytes);
    if (region->kind == SIMGPU_DEVICE) {
        simgpu_unfence(&region->memory, "a device buffer");
        device_bytes_used -= (int64_t)region->memory.bytes;
    } else if (region->kind == SIMGPU_PINNED) {
        free(region->memory.data);
    }
    simgpu_region **link = &regions;
    while (*link != region)
        link = &(*link)->next;
    *link = region->next;
    free(region);
}

simgpu_region *simgpu_find_region(const void *address) {
    for (simgpu_region *region = regions; region != NULL; region = region->next)
        if ((uintptr_t)address - (uintptr_t)region->memory.data < region->memory.bytes)
            return region;
    return NULL;
}

static void allow_all(bool allowed) {
    for (const simgpu_region *region = regions; region != NULL; region = region->next)
        if (region->kind == SIMGPU_DEVICE && !region->managed)
            simgpu_allow(&region->memory, allowed);
}

static void report_stray_access(int signal, siginfo_t *facts, void *context) {
    (void)signal, (void)context;
    simgpu_die("%p cannot be touched; if a kernel did it, it was thread %u of block %u (try ANYSIZE_CHECK=1)",
               facts->si_addr, simgpu_thread.x, simgpu_block.x);
}

/* A test framework's own handler would jump out of the kernel, and leave its stream busy for ever. */
void simgpu_open_memory(void) {
    if (openers++ > 0)
        return;
    allow_all(true);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report_stray_access, .sa_flags = SA_SIGINFO},
              &programs_handler);
}

void simgpu_close_memory(void) {
    if (--openers > 0)
        return;
    sigaction(SIGSEGV, &programs_handler, NULL);
    allow_all(false);
}

int simgpu_drop_memory(void) {
    int count = 0;
    for (; regions != NULL; count++)
        simgpu_remove_region(regions);
    return count;
}

static asz_cu_result release(simgpu_kind kind, const void *address) {
    simgpu_region *region = simgpu_find_region(address);
    if (region == NULL || region->kind != kind || region->memory.data != address)
        simgpu_die("%p was freed, but is not the start of a buffer of that kind", address);
    simgpu_remove_region(region);
    return 0;
}

asz_cu_result cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    *total_bytes = (size_t)simgpu_memory_bytes();
    *free_bytes = (size_t)asz_max(simgpu_memory_bytes() - device_bytes_used, 0);
    return 0;
}

static asz_cu_result allocate(asz_cu_address *address, size_t bytes) {
    if (bytes == 0)
        return SIMGPU_INVALID_VALUE;
    const int64_t room = simgpu_knob("SIMGPU_ALLOCATABLE", simgpu_memory_bytes()) - device_bytes_used;
    simgpu_fenced memory;
    if (bytes > (size_t)asz_max(room, 0) || !simgpu_fence(bytes, DEVICE_ALIGNMENT, &memory))
        return ASZ_CUDA_ERROR_OUT_OF_MEMORY;
    simgpu_allow(&memory, openers > 0);
    simgpu_add_region(SIMGPU_DEVICE, memory);
    device_bytes_used += (int64_t)bytes;
    *address = (uintptr_t)memory.data;
    return 0;
}

asz_cu_result cuMemAlloc_v2(asz_cu_address *address, size_t bytes) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    return allocate(address, bytes);
}

asz_cu_result cuMemAllocAsync(asz_cu_address *address, size_t bytes, asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (*simgpu_capture_of(stream) != NULL)
        simgpu_die("a graph's own allocations are not simulated");
    const asz_cu_result result = allocate(address, bytes);
    if (result == 0)
        regions->pooled = true;
    return result;
}

asz_cu_result cuMemAllocManaged(asz_cu_address *address, size_t bytes, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    (void)flags;
    const asz_cu_result result = allocate(address, bytes);
    if (result == 0) {
        regions->managed = true;
        simgpu_allow(&regions->memory, true);
    }
    return result;
}

asz_cu_result cuMemFree_v2(asz_cu_address address) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    return release(SIMGPU_DEVICE, (void *)(uintptr_t)address);
}

asz_cu_result cuMemAllocHost_v2(void **data, size_t bytes) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (bytes == 0)
        return SIMGPU_INVALID_VALUE;
    if (posix_memalign(data, DEVICE_ALIGNMENT, bytes) != 0)
        return ASZ_CUDA_ERROR_OUT_OF_MEMORY;
    memset(*data, 0xff, bytes);
    simgpu_add_region(SIMGPU_PINNED, (simgpu_fenced){.data = *data, .bytes = bytes});
    return 0;
}

asz_cu_result cuMemFreeHost(void *data) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    return release(SIMGPU_PINNED, data);
}

asz_cu_result cuMemHostRegister_v2(void *data, size_t bytes, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (bytes == 0 || flags != 0 || simgpu_find_region(data) != NULL)
        return SIMGPU_INVALID_VALUE;
    simgpu_add_region(SIMGPU_REGISTERED, (simgpu_fenced){.data = data, .bytes = bytes});
    return 0;
}

asz_cu_result cuMemHostUnregister(void *data) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    return release(SIMGPU_REGISTERED, data);
}
