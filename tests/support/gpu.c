#include "support/gpu.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/isa.h"
#include "base/sizes.h"
#include "gpu/compile.h"

void asz_test_expect(asz_status got, asz_status wanted, const char *words, const char *file, int line) {
    if (got == wanted && strstr(asz_error_message(), words) != NULL)
        return;
    print_error("wanted status %d \"%s\", got %d \"%s\"\n", wanted, words, got,
                got == ASZ_OK ? "" : asz_error_message());
    _fail(file, line);
}

static void skip_program(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(ASZ_TEST_SKIPPED);
}

void asz_test_need_isa(void) {
    asz_isa isa;
    if (asz_isa_choose(&isa) != ASZ_OK)
        skip_program(asz_error_message());
}

/* Before main, so that it holds for contexts that a test opens by itself too. */
__attribute__((constructor)) static void keep_kernels_beside_program(void) {
    char program[PATH_MAX] = "";
    char folder[PATH_MAX + 32];
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0)
        abort();
    *strrchr(program, '/') = '\0';
    (void)snprintf(folder, sizeof folder, "%s/../kernel-cache", program);
    setenv("ANYSIZE_CACHE_DIR", folder, 0);
}

asz_context *asz_test_open_gpu(const asz_context_options *options) {
    asz_context_options on_gpu = options != NULL ? *options : (asz_context_options){0};
    on_gpu.device = ASZ_DEVICE_GPU;
    asz_context *context = NULL;
    const asz_status status = asz_context_open(&on_gpu, &context);
    /* A GPU that is there but stops opening, say after a fault, is a failure. */
    static _Atomic bool has_opened;
    if (status == ASZ_NO_DEVICE && !has_opened)
        skip_program(asz_error_message());
    asz_assert_ok(status);
    has_opened = true;
    return context;
}

asz_test_place asz_test_read_place(int count, char **arguments) {
    asz_test_place place = {0};
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "cpu") == 0)
            place.on_cpu = true;
        else if (strcmp(arguments[i], "full") == 0)
            place.full = true;
        else if (strcmp(arguments[i], "gpu") != 0)
            cmocka_set_test_filter(arguments[i]);
    }
    place.full |= !place.on_cpu && !asz_test_gpu_is_simulated();
    return place;
}

asz_context *asz_test_open_place(const asz_test_place *place, int64_t memory) {
    if (!place->on_cpu)
        return asz_test_open_gpu(&(asz_context_options){.memory = memory});
    asz_context *context = NULL;
    const asz_context_options options = {.device = ASZ_DEVICE_CPU, .threads = 3, .memory = memory};
    asz_assert_ok(asz_context_open(&options, &context));
    return context;
}

uint64_t asz_test_setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

static const int *failures_injected(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    return driver != NULL ? dlsym(driver, "simgpu_failures_injected") : NULL;
}

bool asz_test_gpu_is_simulated(void) {
    return failures_injected() != NULL;
}

void asz_test_need_simulation(void) {
    if (!asz_test_gpu_is_simulated())
        skip();
}

void asz_test_set_knob(const char *knob, int64_t value) {
    char text[32];
    (void)snprintf(text, sizeof text, "%" PRId64, value);
    setenv(knob, text, 1);
}

void asz_test_fail_call(const char *function, int64_t nth, int error) {
    static int wishes; /* makes each differ from the last, which restarts the count */
    char text[128];
    (void)snprintf(text, sizeof text, "%s:%" PRId64 ":%d:%d", function, nth, error, wishes++);
    setenv("SIMGPU_FAIL", text, 1);
}

bool asz_test_call_has_failed(void) {
    const int *failures = failures_injected();
    return failures != NULL && *failures > 0;
}

static bool is_knob(const char *entry) {
    static const char prefix[] = "SIMGPU_";
    return strncmp(entry, prefix, strlen(prefix)) == 0;
}

static char *first_knobs[32];

__attribute__((constructor)) static void remember_first_knobs(void) {
    int count = 0;
    for (char **entry = environ; *entry != NULL && count < ASZ_COUNT_OF(first_knobs) - 1; entry++)
        if (is_knob(*entry))
            first_knobs[count++] = *entry;
}

int asz_test_reset_knobs(void **state) {
    (void)state;
    for (char **entry = environ; *entry != NULL;) {
        char name[64];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        entry = is_knob(name) && unsetenv(name) == 0 ? environ : entry + 1;
    }
    for (char **knob = first_knobs; *knob != NULL; knob++)
        putenv(*knob);
    return 0;
}

/* The number that ends just before `words`, in the part of the log about the kernel's own function. */
static int figure_in_log(const char *log, const char *kernel, const char *words) {
    char heading[256];
    (void)snprintf(heading, sizeof heading, "Function properties for %s\n", kernel);
    const char *part = log != NULL ? strstr(log, heading) : NULL;
    const char *end = part != NULL ? strstr(part, words) : NULL;
    if (end == NULL) {
        fail_msg("no \"%s\" in the log of %s:\n%s", words, kernel, log);
        return -1;
    }
    while (end[-1] != ' ')
        end--;
    return (int)strtol(end, NULL, 10);
}

asz_kernel_usage asz_test_compile(const asz_kernel_source *source, int architecture, bool checked) {
    asz_compiler compiler;
    if (asz_compiler_find(ASZ_ANY_DRIVER, architecture, &compiler) != ASZ_OK)
        skip_program(asz_error_message());
    if (compiler.writes_ptx)
        skip_program("the installed NVRTC is older than the architecture");
    asz_bytes image;
    asz_bytes log;
    const asz_status status = asz_compile(&compiler, source, checked, &image, &log);
    if (status != ASZ_OK && log.data != NULL)
        (void)fputs(log.data, stderr);
    asz_assert_ok(status);
    const asz_kernel_usage usage = {.registers = figure_in_log(log.data, source->name, " registers"),
                                    .stack_bytes =
                                        figure_in_log(log.data, source->name, " bytes stack frame")};
    free(image.data);
    free(log.data);
    return usage;
}
