#include "gpu/kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "gpu/cache.h"
#include "gpu/state.h"

struct asz_kernel {
    asz_gpu *gpu;
    char name[ASZ_NAME_BYTES];
    int threads, shared_bytes;
    size_t args_bytes; /* 0 if it is not known */
    asz_cu_module module;
    asz_cu_function function;
    int registers; /* of one thread */
};

static asz_status check_shape(const asz_gpu_limits *limits, const asz_kernel_source *source) {
    if (source->threads < 1 || source->threads > limits->threads_per_block)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "kernel %s wants %d threads in a block, and the GPU allows 1 to %d",
                        source->name, source->threads, limits->threads_per_block);
    if (source->shared_bytes < 0 || source->shared_bytes > limits->shared_bytes_per_block)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "kernel %s wants %d bytes of shared memory, and the GPU allows %d",
                        source->name, source->shared_bytes, limits->shared_bytes_per_block);
    return ASZ_OK;
}

static asz_status load_image(asz_kernel *kernel, asz_bytes image) {
    asz_cu_module module = NULL;
    ASZ_TRY(ASZ_GPU_CALL(kernel->gpu, cuModuleLoadData, &module, image.data));
    kernel->module = module;
    return ASZ_OK;
}

static asz_status load_or_compile(asz_kernel *kernel, const asz_kernel_source *source, asz_bytes key) {
    asz_gpu *gpu = kernel->gpu;
    asz_cache cache;
    asz_cache_locate(&cache);
    asz_bytes image;
    if (asz_cache_load(&cache, key, &image)) {
        const asz_status loaded = load_image(kernel, image);
        free(image.data);
        if (loaded != ASZ_DEVICE_ERROR)
            return loaded;
        ASZ_TRY(asz_gpu_refusal(gpu));
    }
    asz_status status = asz_compile(&gpu->compiler, source, gpu->report != NULL, &image, NULL);
    if (status == ASZ_OK) {
        asz_cache_store(&cache, key, image);
        status = load_image(kernel, image);
    }
    free(image.data);
    return status;
}

/* Tells a checked kernel where to report. Under unified addressing it can write to pinned memory. */
static asz_status connect_report(const asz_kernel *kernel) {
    asz_gpu *gpu = kernel->gpu;
    asz_cu_address variable = 0;
    size_t bytes = 0;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuModuleGetGlobal_v2, &variable, &bytes, kernel->module, "asz_report_to"));
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuMemcpyHtoDAsync_v2, variable, &gpu->report, sizeof(void *), NULL));
    return ASZ_GPU_WAIT(gpu, cuStreamSynchronize, NULL);
}

/* Drivers before CUDA 12.4 cannot tell, so a caller's own kernel has a variable of the same size. */
static asz_status measure_args(asz_kernel *kernel) {
    asz_gpu *gpu = kernel->gpu;
    size_t offset = 0, bytes = 0;
    if (asz_cuda.cuFuncGetParamInfo != NULL)
        return ASZ_GPU_CALL(gpu, cuFuncGetParamInfo, kernel->function, 1, &offset, &kernel->args_bytes);
    asz_cu_address unused = 0;
    if (ASZ_GPU_CALL(gpu, cuModuleGetGlobal_v2, &unused, &bytes, kernel->module, "asz_args_size") == ASZ_OK)
        kernel->args_bytes = bytes;
    return ASZ_OK;
}

static asz_status find_function(asz_kernel *kernel, int carved_bytes) {
    asz_gpu *gpu = kernel->gpu;
    ASZ_TRY(ASZ_GPU_CALL(gpu, cuModuleGetFunction, &kernel->function, kernel->module, kernel->name));
    if (kernel->shared_bytes > ASZ_CU_PLAIN_SHARED_BYTES)
        ASZ_TRY(ASZ_GPU_CALL(gpu, cuFuncSetAttribute, kernel->function,
                             ASZ_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->shared_bytes));
    if (carved_bytes > 0)
        ASZ_TRY(ASZ_GPU_CALL(gpu, cuFuncSetAttribute, kernel->function,
                             ASZ_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                             100 * carved_bytes / gpu->limits.shared_bytes_per_multiprocessor));
    ASZ_TRY(measure_args(kernel));
    return ASZ_GPU_CALL(gpu, cuFuncGetAttribute, &kernel->registers, ASZ_CU_FUNC_ATTRIBUTE_NUM_REGS,
                        kernel->function);
}

static asz_status prepare(asz_kernel *kernel, const asz_kernel_source *source) {
    const bool checked = kernel->gpu->report != NULL;
    asz_bytes key;
    asz_status status = asz_compile_key(&kernel->gpu->compiler, source, checked, &key);
    if (status == ASZ_OK)
        status = load_or_compile(kernel, source, key);
    free(key.data);
    ASZ_TRY(status);
    ASZ_TRY(find_function(kernel, source->carved_bytes));
    return checked ? connect_report(kernel) : ASZ_OK;
}

asz_status asz_kernel_open(asz_gpu *gpu, const asz_kernel_source *source, asz_kernel **kernel) {
    *kernel = NULL;
    ASZ_TRY(asz_gpu_refusal(gpu));
    ASZ_TRY(check_shape(&gpu->limits, source));
    asz_kernel *opened = malloc(sizeof *opened);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for kernel %s", source->name);
    *opened = (asz_kernel){.gpu = gpu, .threads = source->threads, .shared_bytes = source->shared_bytes};
    (void)snprintf(opened->name, sizeof opened->name, "%s", source->name);
    const asz_status status = prepare(opened, source);
    if (status == ASZ_OK)
        *kernel = opened;
    else
        asz_kernel_close(opened);
    return status;
}

static void unload(asz_gpu *gpu, const asz_leftover *module) {
    ASZ_GPU_TIDY(gpu, cuModuleUnload, module->handle);
}

void asz_kernel_close(asz_kernel *kernel) {
    if (kernel == NULL)
        return;
    if (kernel->module != NULL)
        asz_gpu_dispose(kernel->gpu, (asz_leftover){.destroy = unload, .handle = kernel->module});
    free(kernel);
}

static asz_status launch_grid(const asz_kernel *kernel, const asz_stream *stream, int64_t first_block,
                              int64_t blocks, int64_t items, const void *args) {
    void *parameters[] = {&first_block, (void *)args, &items};
    const asz_status status = ASZ_GPU_CALL(kernel->gpu, cuLaunchKernel, kernel->function, (unsigned)blocks, 1,
                                           1, (unsigned)kernel->threads, 1, 1, (unsigned)kernel->shared_bytes,
                                           stream->handle, parameters, NULL);
    if (status == ASZ_OK || atomic_load(&kernel->gpu->stopped))
        return status;
    return ASZ_FAIL(status, "kernel %s (%d threads of %d registers, %d bytes of shared memory): %s",
                    kernel->name, kernel->threads, kernel->registers, kernel->shared_bytes,
                    asz_error_message());
}

static asz_status launch(asz_kernel *kernel, asz_stream *stream, int64_t blocks, int64_t items,
                         const void *args, size_t size) {
    ASZ_TRY(asz_gpu_refusal(kernel->gpu));
    if (kernel->args_bytes != 0 && size != kernel->args_bytes)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "kernel %s takes %zu bytes of arguments, and was given %zu",
                        kernel->name, kernel->args_bytes, size);
    for (int64_t first = 0; first < blocks;) {
        const int64_t grid = asz_min(blocks - first, kernel->gpu->blocks_per_grid);
        asz_gpu_note_launch(stream, kernel->name);
        ASZ_TRY(launch_grid(kernel, stream, first, grid, items, args));
        first += grid;
    }
    return ASZ_OK;
}

asz_status asz_launch(asz_kernel *kernel, asz_stream *stream, int64_t blocks, const void *args, size_t size) {
    if (blocks < 0 || blocks == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "kernel %s cannot run %" PRId64 " blocks", kernel->name, blocks);
    return launch(kernel, stream, blocks, asz_size_mul(blocks, kernel->threads), args, size);
}

asz_status asz_kernel_run(asz_kernel *kernel, void *stream, int64_t items, const void *args, size_t bytes) {
    if (kernel == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the kernel to run is null");
    if (args == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the arguments of kernel %s are null", kernel->name);
    if (items < 0 || asz_round_up(items, kernel->threads) == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "kernel %s cannot run %" PRId64 " items", kernel->name, items);
    return launch(kernel, &(asz_stream){kernel->gpu, stream}, asz_ceil_div(items, kernel->threads), items,
                  args, bytes);
}
