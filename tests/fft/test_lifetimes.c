/* Programs that open the library with dlopen, fill the cache from eight threads, and end in each awkward way.
 * All must end with status 0. The argument says how many to run.
 *
 * https://github.com/iclementine/cufft_examples and https://github.com/pyFFTW/pyFFTW/issues/19 */
#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "anysize/fft.h"
#include "anysize/kernel.h"
#include "support/child.h"

enum {
    THREADS = 8,
    LENGTH = 107,
    BINS = LENGTH / 2 + 1,
    MOST_ROWS = 4,
    SKIPPED = 77,
    SECONDS_BEFORE_A_HANG = 120
};

/* A sanitizer's malloc may stay locked in a forked child, so under one the threads only take the cache's lock
 * while the program forks. Otherwise they go on planning, evicting and running. */
#if defined(__SANITIZE_ADDRESS__) || ASZ_TEST_UNDER_TSAN
#define FORKS_BESIDE_MALLOC 0
#elif defined(__has_feature)
#define FORKS_BESIDE_MALLOC !__has_feature(address_sanitizer)
#else
#define FORKS_BESIDE_MALLOC 1
#endif

typedef enum { EXIT, CLOSE_ALL, CLOSE_LIBRARY, CLOSE_IN_EXIT_HANDLER, FORK, ENDINGS } ending;

#define FUNCTIONS(X)                                                                                         \
    X(asz_error_message)                                                                                     \
    X(asz_context_open)                                                                                      \
    X(asz_context_close)                                                                                     \
    X(asz_fft)                                                                                               \
    X(asz_fft_cache_limit)                                                                                   \
    X(asz_fft_cache_clear)                                                                                   \
    X(asz_fft_cache_stats_of)                                                                                \
    X(asz_buffer_open)                                                                                       \
    X(asz_buffer_close)                                                                                      \
    X(asz_copy_to_device)                                                                                    \
    X(asz_copy_to_host)                                                                                      \
    X(asz_wait)

#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

static struct { FUNCTIONS(DECLARE) } api;

static char folder[PATH_MAX];
static void *core, *fft;
static asz_context *gpu, *cpu;
static asz_buffer buffers[THREADS];
static atomic_bool keep_going;
static atomic_int threads_done;

static void need(bool holds, const char *what) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s: %s\n", what,
                  api.asz_error_message != NULL ? api.asz_error_message() : dlerror());
    _Exit(1);
}

#define MUST(function, ...) need(api.function(__VA_ARGS__) == ASZ_OK, #function)

/* By its place, so that the build folder may be moved. */
static void *open_library(const char *name) {
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/../lib/libanysize-%s.so", folder, name);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    need(library != NULL, path);
    return library;
}

static void bind(const char *name, void *pointer) {
    void *symbol = dlsym(fft, name);
    need(symbol != NULL, name);
    memcpy(pointer, &symbol, sizeof symbol);
}

#define BIND(name) bind(#name, &api.name);

/* Of rows of ones, in place. A second transform on the device is left queued. */
static void transform(int rows, const asz_buffer *buffer) {
    void *own_stream = (void *)2;
    const asz_fft_options options = {
        2, (int64_t[]){rows, LENGTH}, 1, .kind = ASZ_RFFT, .in_place = true, .on_device = buffer != NULL};
    float values[MOST_ROWS][2 * BINS];
    for (int i = 0; i < MOST_ROWS * 2 * BINS; i++)
        values[i / (2 * BINS)][i % (2 * BINS)] = 1;
    if (buffer != NULL) {
        MUST(asz_copy_to_device, gpu, own_stream, buffer->data, values, sizeof values);
        MUST(asz_fft, gpu, &options, buffer->data, buffer->data, &(asz_fft_call){own_stream});
        MUST(asz_copy_to_host, gpu, own_stream, values, buffer->data, sizeof values);
        MUST(asz_wait, gpu, own_stream);
        MUST(asz_fft, gpu, &options, buffer->data, buffer->data, &(asz_fft_call){own_stream});
    } else {
        MUST(asz_fft, cpu, &options, values, values, NULL);
    }
    need(fabsf(values[rows - 1][0] - LENGTH) < 1e-3F && fabsf(values[rows - 1][2]) < 1e-3F,
         "a wrong spectrum");
}

static void *fill_caches(void *buffer) {
    int turn = (int)((asz_buffer *)buffer - buffers);
    transform(1 + turn % MOST_ROWS, buffer);
    transform(1 + turn % MOST_ROWS, NULL);
    atomic_fetch_add(&threads_done, 1);
    while (atomic_load(&keep_going)) {
        if (FORKS_BESIDE_MALLOC)
            transform(1 + ++turn % MOST_ROWS, NULL);
        for (int i = 0; i < 100; i++)
            (void)api.asz_fft_cache_stats_of(cpu);
        sched_yield();
    }
    return NULL;
}

static void close_contexts(void) {
    api.asz_fft_cache_clear(cpu);
    api.asz_context_close(cpu);
    for (int i = 0; i < THREADS; i++)
        api.asz_buffer_close(gpu, &buffers[i]);
    api.asz_context_close(gpu);
}

static void close_libraries(void) {
    need(dlclose(fft) == 0 && dlclose(core) == 0, "dlclose");
}

static void fork_and_go_on(void) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_BEFORE_A_HANG);
        for (int rows = 1; rows <= MOST_ROWS; rows++)
            transform(rows, NULL);
        close_contexts();
        _Exit(0); /* the driver's own exit handlers are not ours to test */
    }
    int status = -1;
    need(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the forked child failed");
}

static void open_contexts(void) {
    core = open_library("core");
    fft = open_library("fft");
    FUNCTIONS(BIND)
    if (api.asz_context_open(&(asz_context_options){ASZ_DEVICE_GPU, .threads = 2}, &gpu) == ASZ_NO_DEVICE) {
        printf("skipped: %s\n", api.asz_error_message());
        (void)fflush(stdout);
        _Exit(SKIPPED);
    }
    MUST(asz_context_open, &(asz_context_options){ASZ_DEVICE_CPU, .threads = 1}, &cpu);
    MUST(asz_fft_cache_limit, gpu, MOST_ROWS - 1, INT64_MAX);
    MUST(asz_fft_cache_limit, cpu, MOST_ROWS - 1, INT64_MAX);
    for (int i = 0; i < THREADS; i++)
        MUST(asz_buffer_open, gpu, (int64_t)MOST_ROWS * BINS, sizeof(asz_complex64), &buffers[i]);
}

static void live_and_end(ending how) {
    alarm(SECONDS_BEFORE_A_HANG);
    /* Like a static object's destructor, it runs after the handlers of whatever is opened later. */
    if (how == CLOSE_IN_EXIT_HANDLER)
        need(atexit(close_contexts) == 0, "atexit");
    open_contexts();
    atomic_store(&keep_going, how == FORK);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        need(pthread_create(&threads[i], NULL, fill_caches, &buffers[i]) == 0, "pthread_create");
    while (how == FORK && atomic_load(&threads_done) < THREADS)
        usleep(200);
    if (how == FORK)
        fork_and_go_on();
    atomic_store(&keep_going, false);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    need(api.asz_fft_cache_stats_of(gpu).plans == MOST_ROWS - 1, "the cache is not full");
    if (how == CLOSE_ALL)
        close_contexts();
    if (how == CLOSE_ALL || how == CLOSE_LIBRARY)
        close_libraries();
    exit(0);
}

/* 0, 1 or SKIPPED. */
static int await_one(void) {
    int status = -1;
    if (wait(&status) > 0 && WIFEXITED(status) && (status == 0 || WEXITSTATUS(status) == SKIPPED))
        return WEXITSTATUS(status);
    (void)fprintf(stderr, "a program ended with the wait status %#x\n", (unsigned)status);
    return 1;
}

static void start_one(long number) {
    const pid_t child = fork();
    need(child >= 0, "fork");
    if (child == 0)
        live_and_end((ending)(number % ENDINGS));
}

int main(int argc, char **argv) {
    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : ASZ_TEST_UNDER_TSAN ? 100 : 2 * ENDINGS;
    need(count > 0 && readlink("/proc/self/exe", folder, sizeof folder - 1) > 0,
         "usage: test_fft_lifetimes [COUNT]");
    *strrchr(folder, '/') = '\0';
    char cache[2 * PATH_MAX];
    (void)snprintf(cache, sizeof cache, "%s/../kernel-cache", folder);
    setenv("ANYSIZE_CACHE_DIR", cache, 0);

    /* The first runs alone, and compiles the kernels. Each of the others holds a context's worth of the GPU.
     */
    start_one(0);
    const int first = await_one();
    if (first != 0)
        return first;
    const long cores = sysconf(_SC_NPROCESSORS_ONLN), at_once = cores < THREADS ? cores : THREADS;
    long failures = 0;
    for (long i = 1; i < count + at_once; i++) {
        if (i > at_once)
            failures += await_one() != 0;
        if (i < count)
            start_one(i);
    }
    printf("%ld of %ld programs ended with status 0\n", count - failures, count);
    return failures > 0;
}
