/* What the examples share: they end at the first failure, and with status 77 if there is no GPU. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "anysize/anysize.h"

enum { MISUSED = 2, SKIPPED = 77 };

static inline void stop_unless_ok(asz_status status, const char *(*message)(void)) {
    if (status == ASZ_OK)
        return;
    (void)fprintf(stderr, "%s: %s\n", status == ASZ_NO_DEVICE ? "skipped, as it needs a GPU" : "failed",
                  message());
    exit(status == ASZ_NO_DEVICE ? SKIPPED : EXIT_FAILURE);
}

#define MUST(call) stop_unless_ok(call, asz_error_message)

static inline void *zeros(int64_t count, size_t element_bytes) {
    void *memory = calloc((size_t)count, element_bytes);
    if (memory == NULL) {
        perror("failed");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* The program's one argument, if it has any. */
static inline int64_t size_argument(int argc, char **argv, const char *name, int64_t least,
                                    int64_t otherwise) {
    char *rest = "";
    const int64_t size = argc > 1 ? strtoll(argv[1], &rest, 10) : otherwise;
    if (argc > 2 || *rest != '\0' || size < least || size > INT32_MAX) {
        (void)fprintf(stderr, "Usage: %s [%s], from %" PRId64 " to %d\n", argv[0], name, least, INT32_MAX);
        exit(MISUSED);
    }
    return size;
}

#endif
