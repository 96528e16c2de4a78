/* Finding NVRTC and compiling with it. Neither needs a driver or a device. */
#ifndef ASZ_GPU_COMPILE_H
#define ASZ_GPU_COMPILE_H

#include "gpu/kernel.h"
#include "gpu/nvidia.h"

typedef struct {
    asz_nvrtc_functions nvrtc;
    const char *path;
    int version;     /* 12040 for 12.4 */
    int target;      /* the architecture that it compiles for */
    bool writes_ptx; /* since the GPU is newer than it is; otherwise it writes a cubin */
} asz_compiler;

enum { ASZ_ANY_DRIVER = 0 };

/* Looks where asz_toolkit_search does for an NVRTC whose output the driver and the architecture can run.
 * ASZ_NO_DEVICE if there is none. Nothing needs closing. */
asz_status asz_compiler_find(int driver_version, int architecture, asz_compiler *compiler);

typedef struct {
    char *data; /* from malloc */
    size_t size;
} asz_bytes;

/* The caller frees `image` and, unless it passes null for it, `log`, whatever the status. The log holds the
 * warnings, and ptxas's figures for registers and stack. `checked` is what ANYSIZE_CHECK=1 asks for. */
asz_status asz_compile(const asz_compiler *compiler, const asz_kernel_source *source, bool checked,
                       asz_bytes *image, asz_bytes *log);

/* Of a kernel or a constant, which is what `kind` says. */
asz_status asz_compile_check_name(const char *kind, const char *name);

/* Sets the thread's message to the log's first error: its file and line, its cause and the source line. */
void asz_compile_explain(const char *log);

/* Everything that the image depends on, as a key for the cache. The caller frees it, whatever the status. */
asz_status asz_compile_key(const asz_compiler *compiler, const asz_kernel_source *source, bool checked,
                           asz_bytes *key);

#endif
