/* Catches what librawspec prints. */
#ifndef ASZ_TESTS_RAWSPEC_STDERR_H
#define ASZ_TESTS_RAWSPEC_STDERR_H

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/scratch.h"

static int real_stderr, catcher;

/* By descriptor, since a library that is loaded meanwhile may keep the stream until the exit. */
static inline void catch_stderr(void) {
    real_stderr = dup(STDERR_FILENO);
    catcher = memfd_create("stderr", MFD_CLOEXEC);
    assert_true(real_stderr >= 0 && catcher >= 0 && dup2(catcher, STDERR_FILENO) >= 0);
}

/* Ends the catching, and gives what was caught. */
static inline const char *release_stderr(void) {
    static char printed[4096];
    memset(printed, 0, sizeof printed);
    assert_true(dup2(real_stderr, STDERR_FILENO) >= 0 && pread(catcher, printed, sizeof printed - 1, 0) >= 0);
    assert_true(close(real_stderr) == 0 && close(catcher) == 0);
    return printed;
}

/* Likewise. There must have been one line with these words or, if they are null, none. */
static inline void assert_printed(const char *words) {
    const char *printed = release_stderr();
    if (words == NULL ? *printed != '\0'
                      : strstr(printed, words) == NULL || strchr(printed, '\n') != strchr(printed, '\0') - 1)
        fail_msg("wanted '%s', and got '%s'", words != NULL ? words : "", printed);
}

#endif
