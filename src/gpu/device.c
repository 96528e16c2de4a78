#include "gpu/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "gpu/disposal.h"
#include "gpu/state.h"

static asz_status judge(int index, asz_cu_result result) {
    if (result == ASZ_CUDA_SUCCESS)
        return ASZ_OK;
    return ASZ_FAIL(ASZ_NO_DEVICE, "GPU %d cannot be opened: %s (error %u); check nvidia-smi", index,
                    asz_driver_explain(result), result);
}

static asz_status read_limits(int index, asz_gpu *gpu) {
    asz_gpu_limits *limits = &gpu->limits;
    int major = 0;
    int minor = 0;
    int cache_bytes = 0;
    const struct {
        unsigned attribute;
        int *value;
    } queries[] = {
        {ASZ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {ASZ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {ASZ_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &cache_bytes},
        {ASZ_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &limits->multiprocessors},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &limits->threads_per_block},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &limits->threads_per_multiprocessor},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &limits->blocks_per_multiprocessor},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &limits->registers_per_multiprocessor},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &limits->shared_bytes_per_block},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
         &limits->shared_bytes_per_multiprocessor},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &gpu->blocks_per_grid},
        {ASZ_CU_DEVICE_ATTRIBUTE_MAX_PITCH, &gpu->largest_pitch},
        {ASZ_CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, &gpu->registers_host_memory},
    };
    for (int i = 0; i < ASZ_COUNT_OF(queries); i++)
        ASZ_TRY(
            judge(index, asz_cuda.cuDeviceGetAttribute(queries[i].value, queries[i].attribute, gpu->device)));
    limits->architecture = 10 * major + minor;
    limits->cache_bytes = cache_bytes;
    /* A card with nothing to opt in to may answer zero. */
    limits->shared_bytes_per_block = (int)asz_max(limits->shared_bytes_per_block, ASZ_CU_PLAIN_SHARED_BYTES);
    return ASZ_OK;
}

asz_status asz_gpu_identify(int index, asz_gpu *gpu) {
    ASZ_TRY(asz_driver_open());
    if (index < 0 || index >= asz_driver_gpus())
        return ASZ_FAIL(ASZ_NO_DEVICE, "there is no GPU %d: the driver sees %d, numbered from 0", index,
                        asz_driver_gpus());
    size_t bytes = 0;
    ASZ_TRY(judge(index, asz_cuda.cuDeviceGet(&gpu->device, index)));
    ASZ_TRY(judge(index, asz_cuda.cuDeviceGetName(gpu->name, sizeof gpu->name, gpu->device)));
    ASZ_TRY(judge(index, asz_cuda.cuDeviceTotalMem_v2(&bytes, gpu->device)));
    gpu->memory_bytes = (int64_t)bytes;
    ASZ_TRY(read_limits(index, gpu));
    return asz_compiler_find(asz_driver_version(), gpu->limits.architecture, &gpu->compiler);
}

asz_status asz_gpu_check_accesses(asz_gpu *gpu) {
    if (gpu->report != NULL)
        return ASZ_OK;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuMemAllocHost_v2, (void **)&gpu->report, sizeof *gpu->report));
    *gpu->report = (asz_report){0};
    return ASZ_OK;
}

static asz_status start(int index, asz_gpu *gpu) {
    ASZ_TRY(asz_gpu_identify(index, gpu));
    ASZ_TRY(judge(index, asz_cuda.cuDevicePrimaryCtxRetain(&gpu->context, gpu->device)));
    const char *check = getenv("ANYSIZE_CHECK");
    if (check == NULL || check[0] == '\0' || strcmp(check, "0") == 0)
        return ASZ_OK;
    return asz_gpu_check_accesses(gpu);
}

asz_status asz_gpu_open(int index, asz_gpu **gpu) {
    *gpu = NULL;
    asz_gpu *opened = malloc(sizeof *opened);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to open a GPU");
    *opened = (asz_gpu){.index = index, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < ASZ_NOTES; i++)
        opened->notes[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    const asz_status status = start(index, opened);
    if (status == ASZ_OK)
        *gpu = opened;
    else
        asz_gpu_close(opened);
    return status;
}

void asz_gpu_close(asz_gpu *gpu) {
    if (gpu == NULL)
        return;
    asz_gpu_free_leftovers(gpu);
    /* A capture has refused the last wait, so these stay with the driver. */
    for (asz_leftover *leftover = gpu->leftovers, *next = NULL; leftover != NULL; leftover = next) {
        next = leftover->next;
        free(leftover);
    }
    for (int i = 0; i < ASZ_NOTES; i++)
        asz_mark_close(gpu, &gpu->notes[i].mark);
    asz_stream_close(gpu->allocator_stream);
    if (gpu->report != NULL)
        ASZ_GPU_TIDY(gpu, cuMemFreeHost, gpu->report);
    /* After a fault too, since nothing else gives a dead context's memory back. */
    if (gpu->context != NULL && asz_driver_reach_now() == ASZ_DRIVER_IN_REACH)
        (void)asz_cuda.cuDevicePrimaryCtxRelease_v2(gpu->device);
    free(gpu);
}

const asz_gpu_limits *asz_gpu_limits_of(const asz_gpu *gpu) {
    return &gpu->limits;
}

const char *asz_gpu_name(const asz_gpu *gpu) {
    return gpu->name;
}

int64_t asz_gpu_memory_bytes(const asz_gpu *gpu) {
    return gpu->memory_bytes;
}

asz_status asz_gpu_identity_of(const asz_gpu *gpu, asz_gpu_identity *identity) {
    if (asz_cuda.cuDeviceGetUuid_v2 == NULL)
        return ASZ_OK;
    return judge(gpu->index, asz_cuda.cuDeviceGetUuid_v2((struct CUuuid_st *)identity->bytes, gpu->device));
}

asz_status asz_gpu_free_memory(asz_gpu *gpu, int64_t *bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuMemGetInfo_v2, &free_bytes, &total_bytes));
    *bytes = (int64_t)free_bytes;
    return ASZ_OK;
}
