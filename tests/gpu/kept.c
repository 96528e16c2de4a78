#include "kept.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFINES_BYTES = 1024, MOST_OPTIONS = 32, FIRST_VERSION_WITH_CACHE = 12090 };

static void read_defines(const char *folder, char defines[DEFINES_BYTES]) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/defines", folder);
    FILE *file = fopen(path, "re");
    if (file == NULL || fgets(defines, DEFINES_BYTES, file) == NULL || fclose(file) != 0)
        abort();
}

int kept_macro(const char *folder, const char *name) {
    char defines[DEFINES_BYTES];
    read_defines(folder, defines);
    const char *found = strstr(defines, name);
    if (found == NULL)
        abort();
    return (int)strtol(found + strlen(name) + 1, NULL, 10);
}

static char *read_log(const asz_nvrtc_functions *nvrtc, asz_nvrtc_program program) {
    size_t bytes = 0;
    char *log = nvrtc->nvrtcGetProgramLogSize(program, &bytes) == 0 ? malloc(bytes) : NULL;
    if (log == NULL || nvrtc->nvrtcGetProgramLog(program, log) != 0)
        abort();
    /* NVRTC leaves a null between ptxas's figures and its errors. */
    for (size_t i = 0; i + 1 < bytes; i++)
        if (log[i] == '\0')
            log[i] = '\n';
    return log;
}

char *kept_compile(const asz_compiler *compiler, const char *folder) {
    char include[PATH_MAX], target[64], defines[DEFINES_BYTES];
    (void)snprintf(include, sizeof include, "-I%s", folder);
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d", compiler->target);
    const char *options[MOST_OPTIONS] = {include, target, "-default-device", "--ptxas-options=-v"};
    int count = 4;
    if (compiler->version >= FIRST_VERSION_WITH_CACHE)
        options[count++] = "--no-cache";
    read_defines(folder, defines);
    for (char *word = strtok(defines, " \n"); word != NULL && count < MOST_OPTIONS;
         word = strtok(NULL, " \n"))
        options[count++] = word;

    const asz_nvrtc_functions *nvrtc = &compiler->nvrtc;
    asz_nvrtc_program program = NULL;
    if (nvrtc->nvrtcCreateProgram(&program, "#define SIMGPU_EXPORT(name)\n#include <kernel.c>\n", "kept", 0,
                                  NULL, NULL) != 0)
        abort();
    const bool compiled = nvrtc->nvrtcCompileProgram(program, count, options) == 0;
    char *log = read_log(nvrtc, program);
    (void)nvrtc->nvrtcDestroyProgram(&program);
    if (compiled)
        return log;
    printf("%s does not compile for sm_%d:\n%s", folder, compiler->target, log);
    free(log);
    return NULL;
}
