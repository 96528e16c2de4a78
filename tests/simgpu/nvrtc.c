/* The stand-in for NVRTC. It compiles a kernel's text as C with the compiler and the sanitizers that built
 * it, in a folder of its own. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/sizes.h"
#include "gpu/nvidia.h"
#include "host_compiler.h"
#include "image.h"
#include "nvrtc_log.h"

#define DECLARE(name, ...) asz_cu_result name(__VA_ARGS__);
ASZ_NVRTC_FUNCTIONS(DECLARE)

enum { PROGRAM_CREATION_FAILURE = 2, INVALID_OPTION = 5, COMPILATION_ERROR = 6 };

static const int known_architectures[] = {52, 60, 61, 70, 75, 80, 86, 89, 90};

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier): NVIDIA's name
    char folder[PATH_MAX / 2], name[NAME_MAX];
    simgpu_image head;
};

static void path_of(asz_nvrtc_program program, const char *name, char path[PATH_MAX]) {
    (void)snprintf(path, PATH_MAX, "%s/%s", program->folder, name);
}

static bool write_file(asz_nvrtc_program program, const char *name, const char *text, const char *ending) {
    char path[PATH_MAX];
    path_of(program, name, path);
    asz_path_make_private_folders(path);
    FILE *file = fopen(path, "we");
    if (file == NULL)
        return false;
    const bool written = fprintf(file, "%s\n%s\n", text, ending) >= 0;
    return fclose(file) == 0 && written;
}

static size_t size_of_file(asz_nvrtc_program program, const char *name) {
    char path[PATH_MAX];
    path_of(program, name, path);
    struct stat facts;
    return stat(path, &facts) == 0 ? (size_t)facts.st_size : 0;
}

static asz_cu_result read_file(asz_nvrtc_program program, const char *name, char *data) {
    const size_t bytes = size_of_file(program, name);
    char path[PATH_MAX];
    path_of(program, name, path);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return bytes == 0 ? 0 : COMPILATION_ERROR;
    const bool whole = read(file, data, bytes) == (ssize_t)bytes;
    close(file);
    return whole ? 0 : COMPILATION_ERROR;
}

asz_cu_result nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return 0;
}

asz_cu_result nvrtcGetNumSupportedArchs(int *count) {
    *count = ASZ_COUNT_OF(known_architectures);
    return 0;
}

asz_cu_result nvrtcGetSupportedArchs(int *architectures) {
    memcpy(architectures, known_architectures, sizeof known_architectures);
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

asz_cu_result nvrtcDestroyProgram(asz_nvrtc_program *program) {
    if (getenv("SIMGPU_KEEP") == NULL)
        (void)nftw((*program)->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*program);
    *program = NULL;
    return 0;
}

asz_cu_result nvrtcCreateProgram(asz_nvrtc_program *program, const char *text, const char *name,
                                 int header_count, const char *const *header_texts,
                                 const char *const *header_names) {
    asz_nvrtc_program made = calloc(1, sizeof *made);
    if (made == NULL)
        return PROGRAM_CREATION_FAILURE;
    (void)snprintf(made->name, sizeof made->name, "%s", name);
    const char *keep = getenv("SIMGPU_KEEP");
    (void)snprintf(made->folder, sizeof made->folder, "%s/kernel-XXXXXX",
                   keep != NULL ? keep : SIMGPU_SCRATCH);
    bool written =
        mkdtemp(made->folder) != NULL && write_file(made, "kernel.c", text, "SIMGPU_EXPORT(ASZ_KERNEL_NAME)");
    for (int i = 0; written && i < header_count; i++)
        written = write_file(made, header_names[i], header_texts[i], "");
    if (!written)
        nvrtcDestroyProgram(&made);
    *program = made;
    return written ? 0 : PROGRAM_CREATION_FAILURE;
}

static bool run_in_folder(asz_nvrtc_program program, const char **arguments) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, program->folder);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = -1;
    while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static bool take_target(const char *option, const char *prefix, simgpu_image *head) {
    if (strncmp(option, prefix, strlen(prefix)) != 0)
        return false;
    head->architecture = (int32_t)strtol(option + strlen(prefix), NULL, 10);
    return true;
}

/* The definitions go into a file, so that a folder that is kept holds all that its kernel needs. */
static bool take_options(asz_nvrtc_program program, int count, const char *const *options) {
    char defines[1024] = "";
    for (int i = 0; i < count; i++) {
        if (strncmp(options[i], "-D", 2) == 0)
            (void)snprintf(defines + strlen(defines), sizeof defines - strlen(defines), "%s ", options[i]);
        else if (take_target(options[i], "--gpu-architecture=compute_", &program->head))
            program->head.is_ptx = true;
        else
            (void)take_target(options[i], "--gpu-architecture=sm_", &program->head);
    }
    char target[32];
    (void)snprintf(target, sizeof target, "-D__CUDA_ARCH__=%d0", program->head.architecture);
    return program->head.architecture <= known_architectures[ASZ_COUNT_OF(known_architectures) - 1] &&
           write_file(program, "defines", defines, "") && write_file(program, "target", target, "");
}

static const char *fma_option(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma"))
        return "-mfma";
#endif
    return NULL;
}

asz_cu_result nvrtcCompileProgram(asz_nvrtc_program program, int option_count, const char *const *options) {
    const char *arguments[] = {SIMGPU_COMMAND, "-I.",       "@defines",   "@target", "kernel.c",
                               "-o",           "kernel.so", fma_option(), NULL};
    if (!take_options(program, option_count, options))
        return INVALID_OPTION;
    if (!run_in_folder(program, arguments)) {
        simgpu_rewrite_log(program->folder, program->name);
        return COMPILATION_ERROR;
    }
    program->head.magic = SIMGPU_MAGIC;
    program->head.library_bytes = size_of_file(program, "kernel.so");
    return 0;
}

asz_cu_result nvrtcGetProgramLogSize(asz_nvrtc_program program, size_t *bytes) {
    *bytes = size_of_file(program, "log") + 1;
    return 0;
}

asz_cu_result nvrtcGetProgramLog(asz_nvrtc_program program, char *log) {
    log[size_of_file(program, "log")] = '\0';
    return read_file(program, "log", log);
}

asz_cu_result nvrtcGetPTXSize(asz_nvrtc_program program, size_t *bytes) {
    *bytes = sizeof program->head + program->head.library_bytes;
    return 0;
}

asz_cu_result nvrtcGetPTX(asz_nvrtc_program program, char *ptx) {
    memcpy(ptx, &program->head, sizeof program->head);
    return read_file(program, "kernel.so", ptx + sizeof program->head);
}

asz_cu_result nvrtcGetCUBINSize(asz_nvrtc_program program, size_t *bytes) {
    return program->head.is_ptx ? INVALID_OPTION : nvrtcGetPTXSize(program, bytes);
}

asz_cu_result nvrtcGetCUBIN(asz_nvrtc_program program, char *cubin) {
    return program->head.is_ptx ? INVALID_OPTION : nvrtcGetPTX(program, cubin);
}
