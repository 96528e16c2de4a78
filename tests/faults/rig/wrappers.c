/* The calls of the C library that allocate or change a folder. CMakeLists.txt reads the names from this file.
 */
#include <argz.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rig.h"

static int64_t fateful_moment;
static int fateful_signal;
static _Atomic int64_t moments, threads, mapped_pages;

void rig_signal_at_moment(int64_t number, int signal) {
    fateful_moment = number;
    fateful_signal = signal;
}

void rig_report_calls(int report) {
    (void)dprintf(
        report, "\"moments\": %" PRId64 ", \"leaked_threads\": %" PRId64 ", \"leaked_pages\": %" PRId64 ", ",
        moments, threads, mapped_pages);
}

static void pass_moment(void) {
    if (++moments == fateful_moment)
        (void)raise(fateful_signal);
}

static void leave_our_call(const void *const *outer) {
    rig_caller = *outer;
}

/* Until the wrapper returns, what is allocated is its caller's. */
#define FOR_OUR_CODE                                                                                         \
    __attribute__((cleanup(leave_our_call))) const void *const outer = rig_caller;                           \
    rig_caller = outer != NULL ? outer : __builtin_return_address(0)

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the names are the linker's */
#define WRAP(type, name, parameters)                                                                         \
    type __real_##name parameters, __wrap_##name parameters;                                                 \
    type __wrap_##name parameters

#define WRAP_ALLOCATING(type, name, parameters, arguments)                                                   \
    WRAP(type, name, parameters) {                                                                           \
        FOR_OUR_CODE;                                                                                        \
        return __real_##name arguments;                                                                      \
    }

#define WRAP_CHANGING(type, name, parameters, arguments)                                                     \
    WRAP(type, name, parameters) {                                                                           \
        pass_moment();                                                                                       \
        FOR_OUR_CODE;                                                                                        \
        return __real_##name arguments;                                                                      \
    }

typedef void *block;
typedef char *string;
typedef FILE *stream;

WRAP_ALLOCATING(block, malloc, (size_t bytes), (bytes))
WRAP_ALLOCATING(block, calloc, (size_t count, size_t bytes), (count, bytes))
WRAP_ALLOCATING(block, realloc, (block old, size_t bytes), (old, bytes))
WRAP_ALLOCATING(block, reallocarray, (block old, size_t count, size_t bytes), (old, count, bytes))
WRAP_ALLOCATING(string, strdup, (const char *text), (text))
WRAP_ALLOCATING(int, vasprintf, (string * text, const char *format, va_list list), (text, format, list))
WRAP_ALLOCATING(error_t, argz_add, (string * words, size_t *bytes, const char *word), (words, bytes, word))
WRAP_ALLOCATING(block, tsearch, (const void *key, block *root, __compar_fn_t order), (key, root, order))
WRAP_ALLOCATING(block, opendir, (const char *path), (path))
WRAP_ALLOCATING(block, fdopendir, (int descriptor), (descriptor))
WRAP_ALLOCATING(stream, fopencookie, (block user, const char *mode, cookie_io_functions_t calls),
                (user, mode, calls))
WRAP_ALLOCATING(stream, fopen64, (const char *path, const char *mode), (path, mode))
WRAP_ALLOCATING(stream, fdopen, (int descriptor, const char *mode), (descriptor, mode))
WRAP_ALLOCATING(ssize_t, getline, (string * line, size_t *room, stream file), (line, room, file))
WRAP_ALLOCATING(ssize_t, __getdelim, (string * line, size_t *room, int end, stream file),
                (line, room, end, file))
WRAP_ALLOCATING(int, vfprintf, (stream file, const char *format, va_list list), (file, format, list))
WRAP_ALLOCATING(int, fputs, (const char *text, stream file), (text, file))
WRAP_ALLOCATING(int, fputc, (int letter, stream file), (letter, file))
WRAP_ALLOCATING(size_t, fwrite, (const void *data, size_t bytes, size_t count, stream file),
                (data, bytes, count, file))
WRAP_ALLOCATING(int, fclose, (stream file), (file))

WRAP_CHANGING(int, fflush, (stream file), (file))
WRAP_CHANGING(ssize_t, pwrite64, (int file, const void *data, size_t bytes, off_t at),
              (file, data, bytes, at))
WRAP_CHANGING(ssize_t, write, (int file, const void *data, size_t bytes), (file, data, bytes))
WRAP_CHANGING(int, ftruncate64, (int file, off_t bytes), (file, bytes))
WRAP_CHANGING(int, flock, (int file, int operation), (file, operation))
WRAP_CHANGING(int, fsync, (int file), (file))
WRAP_CHANGING(int, mkdir, (const char *path, mode_t mode), (path, mode))
WRAP_CHANGING(int, mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode))
WRAP_CHANGING(int, rmdir, (const char *path), (path))
WRAP_CHANGING(int, unlink, (const char *path), (path))
WRAP_CHANGING(int, unlinkat, (int folder, const char *path, int flags), (folder, path, flags))
WRAP_CHANGING(int, rename, (const char *from, const char *to), (from, to))
WRAP_CHANGING(int, renameat, (int out_of, const char *from, int into, const char *to),
              (out_of, from, into, to))

WRAP(int, open64, (const char *path, int flags, mode_t mode)) {
    if ((flags & O_ACCMODE) != O_RDONLY)
        pass_moment();
    return __real_open64(path, flags, mode);
}

WRAP(int, fprintf, (stream file, const char *format, ...)) {
    FOR_OUR_CODE;
    va_list list;
    va_start(list, format);
    const int written = __real_vfprintf(file, format, list);
    va_end(list);
    return written;
}

WRAP(int, asprintf, (string * text, const char *format, ...)) {
    FOR_OUR_CODE;
    va_list list;
    va_start(list, format);
    const int written = __real_vasprintf(text, format, list);
    va_end(list);
    return written;
}

WRAP(int, posix_memalign, (block * data, size_t alignment, size_t bytes)) {
    FOR_OUR_CODE;
    const int error = rig_refuses(rig_caller) ? ENOMEM : __real_posix_memalign(data, alignment, bytes);
    if (error == 0)
        rig_hold(*data);
    return error;
}

WRAP(block, aligned_alloc, (size_t alignment, size_t bytes)) {
    FOR_OUR_CODE;
    return rig_refuses(rig_caller) ? NULL : rig_hold(__real_aligned_alloc(alignment, bytes));
}

static int64_t pages_of(size_t bytes) {
    return ((int64_t)bytes + getpagesize() - 1) / getpagesize();
}

WRAP(block, mmap64, (block wish, size_t bytes, int rights, int flags, int file, off_t at)) {
    if (rig_refuses(__builtin_return_address(0)))
        return MAP_FAILED;
    block mapping = __real_mmap64(wish, bytes, rights, flags, file, at);
    mapped_pages += mapping != MAP_FAILED ? pages_of(bytes) : 0;
    return mapping;
}

WRAP(int, munmap, (block mapping, size_t bytes)) {
    const int result = __real_munmap(mapping, bytes);
    mapped_pages -= result == 0 ? pages_of(bytes) : 0;
    return result;
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *wishes, block (*run)(block), block argument)) {
    if (rig_refuses(__builtin_return_address(0)))
        return EAGAIN;
    const int error = __real_pthread_create(thread, wishes, run, argument);
    threads += error == 0;
    return error;
}

WRAP(int, pthread_join, (pthread_t thread, block *result)) {
    threads--;
    return __real_pthread_join(thread, result);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
