/* The simulated GPU accepts C that NVRTC rejects. This gives the real NVRTC every kernel that the simulated
 * one compiled and kept under SIMGPU_KEEP.
 *
 *     test_kept_kernels FOLDER...
 */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kept.h"
#include "support/gpu.h"

enum { ARCHITECTURE = 75 };

static bool all_compile(const asz_compiler *compiler, const char *kept) {
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s/kernel-*/kernel.so", kept);
    glob_t found = {0};
    bool right = glob(pattern, 0, NULL, &found) == 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        char *log = kept_compile(compiler, found.gl_pathv[i]);
        right = right && log != NULL;
        free(log);
    }
    printf("%s: %zu kernels, %s\n", kept, found.gl_pathc, right ? "which compile" : "FAILED");
    globfree(&found);
    return right;
}

int main(int argc, char **argv) {
    asz_compiler compiler;
    if (asz_compiler_find(ASZ_ANY_DRIVER, ARCHITECTURE, &compiler) != ASZ_OK) {
        printf("skipped: %s\n", asz_error_message());
        return ASZ_TEST_SKIPPED;
    }
    int failures = argc < 2;
    for (int i = 1; i < argc; i++)
        failures += !all_compile(&compiler, argv[i]);
    return failures > 0;
}
