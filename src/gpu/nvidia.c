#include "gpu/nvidia.h"

#include <dlfcn.h>
#include <string.h>

#include "base/sizes.h"
#include "gpu/cufft_library.h"

typedef struct {
    const char *name;
    void *pointer;
} binding;

#define BINDING(name, ...) {#name, &functions->name},

static const char *bind_all(void *library, const binding *bindings, int count) {
    for (int i = 0; i < count; i++) {
        void *symbol = dlsym(library, bindings[i].name);
        if (symbol == NULL)
            return bindings[i].name;
        memcpy(bindings[i].pointer, &symbol, sizeof symbol);
    }
    return NULL;
}

const char *asz_cuda_bind(void *library, asz_cuda_functions *functions) {
    const binding needed[] = {ASZ_CUDA_FUNCTIONS(BINDING)};
    const binding later[] = {ASZ_CUDA_LATER_FUNCTIONS(BINDING) ASZ_CUDA_SUPERSEDED_FUNCTIONS(BINDING)};
    for (int i = 0; i < ASZ_COUNT_OF(later); i++)
        (void)bind_all(library, &later[i], 1);
    return bind_all(library, needed, ASZ_COUNT_OF(needed));
}

const char *asz_nvrtc_bind(void *library, asz_nvrtc_functions *functions) {
    const binding needed[] = {ASZ_NVRTC_FUNCTIONS(BINDING)};
    return bind_all(library, needed, ASZ_COUNT_OF(needed));
}

const char *asz_cufft_bind(void *library, asz_cufft_functions *functions) {
    const binding needed[] = {ASZ_CUFFT_FUNCTIONS(BINDING)};
    return bind_all(library, needed, ASZ_COUNT_OF(needed));
}
