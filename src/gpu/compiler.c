/* The search for an NVRTC. */
#include <dlfcn.h>

#include "base/error.h"
#include "gpu/compile.h"
#include "gpu/toolkit.h"

enum { NEWEST_KNOWN_MAJOR = 13, MOST_ARCHITECTURES = 256 };

typedef struct {
    int newest_major, architecture;
    int too_new_major; /* of an NVRTC that was found, but has dropped the architecture */
    asz_compiler *found;
} search;

/* The newest architecture that NVRTC knows, up to the one wanted; 0 if there is none. */
static int best_target(const asz_nvrtc_functions *nvrtc, int architecture) {
    int known[MOST_ARCHITECTURES] = {0};
    int count = 0;
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(known) != 0)
        return 0;
    int best = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > best)
            best = known[i];
    return best;
}

static bool try_library(search *wanted, const char *folder, int major, asz_compiler *compiler) {
    /* Every NVRTC from 11.2 to 11.8 goes by the first of those numbers. */
    void *library = asz_toolkit_open(folder, "libnvrtc", major, major == ASZ_OLDEST_TOOLKIT ? 2 : -1);
    int minor = 0;
    Dl_info file;
    if (library == NULL || asz_nvrtc_bind(library, &compiler->nvrtc) != NULL ||
        compiler->nvrtc.nvrtcVersion(&major, &minor) != 0 ||
        dladdr(dlsym(library, "nvrtcVersion"), &file) == 0)
        return false;
    compiler->target = best_target(&compiler->nvrtc, wanted->architecture);
    if (compiler->target == 0) {
        wanted->too_new_major = major;
        return false;
    }
    compiler->path = file.dli_fname;
    compiler->version = 1000 * major + 10 * minor;
    compiler->writes_ptx = compiler->target != wanted->architecture;
    /* NVRTC opens this by its bare name, which the loader cannot find in a folder off its path. */
    if (folder[0] != '\0')
        (void)asz_toolkit_open(folder, "libnvrtc-builtins", major, minor);
    return true;
}

static bool try_folder(void *user, const char *folder) {
    search *wanted = user;
    for (int major = wanted->newest_major; major >= ASZ_OLDEST_TOOLKIT; major--)
        if (try_library(wanted, folder, major, wanted->found))
            return true;
    return false;
}

asz_status asz_compiler_find(int driver_version, int architecture, asz_compiler *compiler) {
    search wanted = {.newest_major =
                         driver_version == ASZ_ANY_DRIVER ? NEWEST_KNOWN_MAJOR : driver_version / 1000,
                     .architecture = architecture,
                     .found = compiler};
    *compiler = (asz_compiler){0};
    if (asz_toolkit_search(try_folder, &wanted))
        return ASZ_OK;
    if (wanted.too_new_major != 0)
        return ASZ_FAIL(
            ASZ_NO_DEVICE,
            "NVRTC %d no longer compiles for sm_%d; install an older CUDA toolkit and set CUDA_HOME "
            "to it, or with pip take anysize[cuda12]",
            wanted.too_new_major, architecture);
    return ASZ_FAIL(
        ASZ_NO_DEVICE,
        "no NVRTC (libnvrtc) of CUDA %d or older, as the driver needs; install that CUDA toolkit or "
        "its nvrtc package, and set CUDA_HOME if it is not in /usr/local/cuda; or with pip take "
        "anysize[cuda12]",
        wanted.newest_major);
}
