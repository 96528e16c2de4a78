/* What the fuzz targets share. They write their files into the current folder. */
#ifndef ASZ_TESTS_FUZZ_FUZZ_H
#define ASZ_TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anysize/anysize.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static inline void require(bool condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "not true: %s; the latest message is: %s\n", what, asz_error_message());
    abort();
}

#define REQUIRE(condition) require(condition, #condition)

static inline void save(const char *path, const uint8_t *data, size_t bytes) {
    /* A new file, since some file systems send one that was truncated to the disk. */
    (void)remove(path);
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

/* One thread keeps runs repeatable, and a small budget keeps them short. */
static inline asz_context *small_context(void) {
    static asz_context *context;
    const asz_context_options options = {.device = ASZ_DEVICE_CPU, .threads = 1, .memory = 16 << 20};
    if (context == NULL)
        REQUIRE(asz_context_open(&options, &context) == ASZ_OK);
    return context;
}

#endif
