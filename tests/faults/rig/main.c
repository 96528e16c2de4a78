/* Arranges the faults, runs the command, and reports what it left behind. */
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

enum { DESCRIPTORS_COUNTED = 256 };

static int64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text != NULL ? strtoll(text, NULL, 10) : 0;
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_COUNTED; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static int simulators_count(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    const int *count = driver != NULL ? dlsym(driver, name) : NULL;
    return count != NULL ? *count : 0;
}

static void write_report(const char *path, int leaked_descriptors) {
    const int report = creat(path, 0666);
    if (report < 0)
        abort();
    (void)dprintf(report, "{");
    rig_report_heap(report);
    rig_report_calls(report);
    (void)dprintf(report,
                  "\"driver_calls\": %d, \"driver_failures\": %d, \"leaked_contexts\": %d, "
                  "\"leaked_descriptors\": %d, \"decimal_point\": \"%s\"}\n",
                  simulators_count("simgpu_calls_counted"), simulators_count("simgpu_failures_injected"),
                  simulators_count("simgpu_contexts_retained"), leaked_descriptors,
                  localeconv()->decimal_point);
    (void)close(report);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's */
int __real_main(int argc, char **argv), __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv) {
    static char buffer[BUFSIZ]; /* or the C library would allocate one, and keep it */
    (void)setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (number_in("RIG_SETLOCALE") != 0)
        (void)setlocale(LC_NUMERIC, "");
    const char *allocation = getenv("RIG_ALLOCATION"), *report = getenv("RIG_REPORT");
    rig_refuse_allocation(number_in("RIG_ALLOCATION"), allocation != NULL && strchr(allocation, '+') != NULL);
    rig_signal_at_moment(number_in("RIG_MOMENT"), (int)number_in("RIG_SIGNAL"));
    const int descriptors = open_descriptors();
    const int status = __real_main(argc, argv);
    if (report != NULL)
        write_report(report, open_descriptors() - descriptors);
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */
