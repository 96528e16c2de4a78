#include <stdio.h>
#include <string.h>

#include "base/machine.h"
#include "gpu/cache.h"
#include "gpu/state.h"

asz_status asz_survey_machine(asz_machine_survey *survey) {
    const asz_status status = asz_driver_open();
    *survey = (asz_machine_survey){.threads = asz_usable_cores(),
                                   .free_memory = asz_free_host_memory(""),
                                   .driver_version = asz_driver_version(),
                                   .gpus = asz_driver_gpus()};
    asz_cache cache = {0};
    asz_cache_locate(&cache);
    memcpy(survey->kernel_cache, cache.folder, sizeof survey->kernel_cache);
    return status;
}

asz_status asz_survey_gpu(int index, asz_gpu_survey *survey) {
    asz_gpu gpu = {0};
    const asz_status status = asz_gpu_identify(index, &gpu);
    *survey = (asz_gpu_survey){.architecture = gpu.limits.architecture,
                               .multiprocessors = gpu.limits.multiprocessors,
                               .memory = gpu.memory_bytes,
                               .compiler_version = gpu.compiler.version};
    memcpy(survey->name, gpu.name, sizeof survey->name);
    if (status == ASZ_OK)
        (void)snprintf(survey->compiler_path, sizeof survey->compiler_path, "%s", gpu.compiler.path);
    return status;
}
