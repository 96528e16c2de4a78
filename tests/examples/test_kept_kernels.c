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

#include "gpu/compile.h"
#include "support/gpu.h"

enum { ARCHITECTURE = 75, MOST_OPTIONS = 32 };

static bool compiles(const asz_nvrtc_functions *nvrtc, const char *folder) {
    char path[PATH_MAX], defines[1024] = "";
    (void)snprintf(path, sizeof path, "%s/defines", folder);
    FILE *file = fopen(path, "re");
    if (file == NULL || fgets(defines, sizeof defines, file) == NULL || fclose(file) != 0)
        abort();
    (void)snprintf(path, sizeof path, "-I%s", folder);
    const char *options[MOST_OPTIONS] = {path, "--gpu-architecture=sm_75", "-default-device"};
    int count = 3;
    for (char *word = strtok(defines, " \n"); word != NULL && count < MOST_OPTIONS;
         word = strtok(NULL, " \n"))
        options[count++] = word;

    asz_nvrtc_program program = NULL;
    if (nvrtc->nvrtcCreateProgram(&program, "#define SIMGPU_EXPORT(name)\n#include <kernel.c>\n", "kept", 0,
                                  NULL, NULL) != 0)
        abort();
    const bool compiled = nvrtc->nvrtcCompileProgram(program, count, options) == 0;
    size_t bytes = 0;
    char *log = nvrtc->nvrtcGetProgramLogSize(program, &bytes) == 0 ? malloc(bytes) : NULL;
    if (!compiled && log != NULL && nvrtc->nvrtcGetProgramLog(program, log) == 0)
        printf("%s:\n%s", folder, log);
    free(log);
    (void)nvrtc->nvrtcDestroyProgram(&program);
    return compiled;
}

static bool all_compile(const asz_nvrtc_functions *nvrtc, const char *kept) {
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s/kernel-*/kernel.so", kept);
    glob_t found = {0};
    bool right = glob(pattern, 0, NULL, &found) == 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        right = compiles(nvrtc, found.gl_pathv[i]) && right;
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
        failures += !all_compile(&compiler.nvrtc, argv[i]);
    return failures > 0;
}
