#include "gpu/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"

#define INSTALL_DRIVER "install NVIDIA's driver, version 460 or later (in a container, pass the GPU in)"

asz_cuda_functions asz_cuda;

static int version, gpus;
static asz_failure opening;
static _Atomic asz_driver_reach reach;

static void note_fork(void) {
    atomic_store(&reach, ASZ_DRIVER_FORKED);
}

static void note_exit(void) {
    atomic_store(&reach, ASZ_DRIVER_EXITING);
}

const char *asz_driver_explain(asz_cu_result result) {
    const char *text = NULL;
    return asz_cuda.cuGetErrorString(result, &text) == ASZ_CUDA_SUCCESS && text != NULL ? text
                                                                                        : "unknown error";
}

static asz_status explain_start(asz_cu_result result) {
    switch (result) {
    case ASZ_CUDA_SUCCESS:
        return ASZ_OK;
    case ASZ_CUDA_ERROR_NO_DEVICE:
        return ASZ_FAIL(ASZ_NO_DEVICE,
                        "NVIDIA's driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    case ASZ_CUDA_ERROR_STUB_LIBRARY:
        return ASZ_FAIL(ASZ_NO_DEVICE, "libcuda.so.1 is the toolkit's stub, not a driver; take its stubs "
                                       "folder out of LD_LIBRARY_PATH");
    case ASZ_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return ASZ_FAIL(ASZ_NO_DEVICE, "NVIDIA's library and kernel module are of different versions; reboot "
                                       "if the driver was just upgraded");
    case ASZ_CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return ASZ_FAIL(ASZ_NO_DEVICE, "this GPU cannot use CUDA's forward compatibility package; remove "
                                       "cuda-compat or upgrade the driver");
    default:
        return ASZ_FAIL(ASZ_NO_DEVICE, "NVIDIA's driver does not start: %s (error %u); check nvidia-smi",
                        asz_driver_explain(result), result);
    }
}

static asz_status start(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library == NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "no NVIDIA driver (%s); to use a GPU, " INSTALL_DRIVER, dlerror());
    const char *missing = asz_cuda_bind(library, &asz_cuda);
    if (missing != NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "NVIDIA's driver is too old (it lacks %s); " INSTALL_DRIVER, missing);
    if (pthread_atfork(NULL, NULL, note_fork) != 0)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a fork handler");
    ASZ_TRY(explain_start(asz_cuda.cuDriverGetVersion(&version)));
    ASZ_TRY(explain_start(asz_cuda.cuInit(0)));
    /* Exit handlers run newest first, so ours runs before the driver's own take it apart. */
    if (atexit(note_exit) != 0)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an exit handler");
    ASZ_TRY(explain_start(asz_cuda.cuDeviceGetCount(&gpus)));
    return gpus > 0 ? ASZ_OK : explain_start(ASZ_CUDA_ERROR_NO_DEVICE);
}

static void start_and_keep(void) {
    asz_failure_keep(&opening, start());
}

asz_status asz_driver_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ASZ_TRY(asz_driver_check_reach());
    pthread_once(&once, start_and_keep);
    return asz_failure_raise(&opening);
}

int asz_driver_version(void) {
    return version;
}

int asz_driver_gpus(void) {
    return gpus;
}

asz_driver_reach asz_driver_reach_now(void) {
    return atomic_load(&reach);
}

asz_status asz_driver_check_reach(void) {
    switch (asz_driver_reach_now()) {
    case ASZ_DRIVER_FORKED:
        return ASZ_FAIL(ASZ_NO_DEVICE,
                        "a process that was forked after CUDA started cannot use the GPU; fork "
                        "first, or start a new program");
    case ASZ_DRIVER_EXITING:
        return ASZ_FAIL(ASZ_NO_DEVICE, "the GPU cannot be used while the process exits");
    default:
        return ASZ_OK;
    }
}
