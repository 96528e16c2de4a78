/* Catches what librawspec prints. */
#ifndef ASZ_TESTS_RAWSPEC_STDERR_H
#define ASZ_TESTS_RAWSPEC_STDERR_H

#include <string.h>

#include "support/scratch.h"

static FILE *real_stderr;
static char printed[4096];

static inline void catch_stderr(void) {
    real_stderr = stderr;
    memset(printed, 0, sizeof printed);
    stderr = fmemopen(printed, sizeof printed - 1, "w");
    assert_non_null(stderr);
}

/* Ends the catching. There must have been one line with these words or, if they are null, none. */
static inline void assert_printed(const char *words) {
    (void)fclose(stderr);
    stderr = real_stderr;
    if (words == NULL ? *printed != '\0'
                      : strstr(printed, words) == NULL || strchr(printed, '\n') != strchr(printed, '\0') - 1)
        fail_msg("wanted '%s', and got '%s'", words != NULL ? words : "", printed);
}

#endif
