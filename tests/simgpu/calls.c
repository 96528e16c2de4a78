/* What every call of the stand-in driver goes through. */
#include <execinfo.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "simgpu.h"

enum { TRACED_FRAMES = 12 };

pthread_mutex_t simgpu_lock = PTHREAD_MUTEX_INITIALIZER;
asz_cu_result simgpu_fault;
_Thread_local int simgpu_contexts_pushed;
int simgpu_calls_counted, simgpu_failures_injected;
bool simgpu_leaks_are_excused;

static _Atomic pid_t process;
static atomic_bool torn_down;
static asz_cu_result launch_fault;

void simgpu_die(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "simgpu: %s\n", message);
    abort();
}

void *simgpu_new(size_t bytes) {
    void *object = calloc(1, bytes);
    if (object == NULL)
        simgpu_die("out of host memory");
    return object;
}

int64_t simgpu_knob(const char *variable, int64_t otherwise) {
    const char *text = getenv(variable);
    if (text == NULL)
        return otherwise;
    char *end = NULL;
    const int64_t value = strtoll(text, &end, 10);
    if (end == text || *end != '\0')
        simgpu_die("%s must be a whole number, not '%s'", variable, text);
    return value;
}

static void tear_down(void) {
    atomic_store(&torn_down, true);
}

void simgpu_start_process(void) {
    if (atomic_exchange(&process, getpid()) == 0 && atexit(tear_down) != 0)
        simgpu_die("out of host memory");
}

static bool is_needed_to_tidy_up(const char *function) {
    static const char *const verbs[] = {"PushCurrent", "Synchronize", "Free",   "Destroy",
                                        "Unload",      "Unregister",  "Release"};
    for (size_t i = 0; i < sizeof verbs / sizeof verbs[0]; i++)
        if (strstr(function, verbs[i]) != NULL)
            return true;
    return false;
}

/* SIMGPU_TRACE=PATH gets each call that is counted: its name, a line for each frame, and an empty line. */
static void trace(const char *function) {
    const char *path = getenv("SIMGPU_TRACE");
    if (path == NULL)
        return;
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        simgpu_die("cannot open %s", path);
    void *frames[TRACED_FRAMES];
    (void)dprintf(file, "%s\n", function);
    backtrace_symbols_fd(frames, backtrace(frames, TRACED_FRAMES), file);
    (void)dprintf(file, "\n");
    (void)close(file);
}

/* SIMGPU_FAIL=FUNCTION:N:ERROR. The count starts again whenever the variable changes. */
static asz_cu_result injected_failure(const char *function) {
    static char counted_for[128];
    const char *wish = getenv("SIMGPU_FAIL");
    if (wish == NULL)
        wish = "";
    if (strcmp(wish, counted_for) != 0) {
        (void)snprintf(counted_for, sizeof counted_for, "%s", wish);
        simgpu_calls_counted = simgpu_failures_injected = 0;
        simgpu_leaks_are_excused = false;
    }
    const size_t name_length = strcspn(wish, ":");
    if (wish[name_length] == '\0')
        return 0;
    if (wish[0] != '*' && (strncmp(wish, function, name_length) != 0 || function[name_length] != '\0'))
        return 0;
    trace(function);
    char *rest = NULL;
    if (++simgpu_calls_counted != strtoll(wish + name_length + 1, &rest, 10) || *rest != ':')
        return 0;
    simgpu_failures_injected++;
    simgpu_leaks_are_excused = is_needed_to_tidy_up(function);
    return (asz_cu_result)strtoul(rest + 1, NULL, 10);
}

static bool is_permanent(asz_cu_result result) {
    return result == ASZ_CUDA_ERROR_ILLEGAL_ADDRESS || result == ASZ_CUDA_ERROR_LAUNCH_FAILED;
}

asz_cu_result simgpu_begin_call(const char *function, simgpu_need need) {
    if (atomic_load(&process) != 0 && atomic_load(&process) != getpid())
        simgpu_die("%s was called in a forked child", function);
    if (atomic_load(&torn_down))
        simgpu_die("%s was called after the driver's exit handler", function);
    if (need != SIMGPU_ANYWHERE && simgpu_contexts_pushed == 0)
        simgpu_die("%s was called with no current context", function);
    pthread_mutex_lock(&simgpu_lock);
    if (need != SIMGPU_ANYWHERE && simgpu_fault != 0)
        return simgpu_fault;
    const asz_cu_result refusal = simgpu_refusal_of(function);
    if (refusal != 0)
        return refusal;
    const asz_cu_result failure = injected_failure(function);
    if (is_permanent(failure) && need == SIMGPU_LAUNCHING) {
        launch_fault = failure;
        return 0;
    }
    if (is_permanent(failure) && need == SIMGPU_IN_CONTEXT)
        simgpu_fault = failure;
    return failure;
}

void simgpu_end_call(const asz_cu_result *begun) {
    (void)begun;
    if (simgpu_fault != 0)
        simgpu_wait_until_idle();
    pthread_mutex_unlock(&simgpu_lock);
}

asz_cu_result simgpu_take_launch_fault(void) {
    const asz_cu_result fault = launch_fault;
    launch_fault = 0;
    return fault;
}
