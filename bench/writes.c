/* The limit that writing sets: every core writes 4 MiB at a time from a buffer larger than the caches, going
 * round the files, which are then synced. Usage: bench_writes FOLDER SIZE..., with a size in bytes for each
 * file that it is to leave there. Prints seconds. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/pool.h"
#include "base/sizes.h"

enum { PIECE_BYTES = 4 << 20, PIECES = 256, MOST_FILES = 512 };

typedef struct {
    int count, descriptors[MOST_FILES];
    int64_t bytes[MOST_FILES];
    char pieces[PIECES][PIECE_BYTES];
} file_set;

static asz_status write_piece(void *shared, int64_t item, int worker) {
    (void)worker;
    const file_set *files = shared;
    const int64_t file = item % files->count, offset = item / files->count * PIECE_BYTES;
    const int64_t bytes = asz_min(PIECE_BYTES, files->bytes[file] - offset);
    if (bytes > 0 &&
        pwrite(files->descriptors[file], files->pieces[item % PIECES], (size_t)bytes, offset) != bytes)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot write: %m");
    return ASZ_OK;
}

static asz_status time_writes(const char *folder, char **sizes, file_set *files) {
    asz_pool *pool = NULL;
    ASZ_TRY(asz_pool_open(asz_usable_cores(), &pool));
    memset(files->pieces, 1, sizeof files->pieces);
    const double start = asz_clock_seconds();
    int64_t pieces = 0;
    for (int i = 0; i < files->count; i++) {
        char path[ASZ_PATH_BYTES];
        (void)snprintf(path, sizeof path, "%s/%d", folder, i);
        files->descriptors[i] = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
        if (files->descriptors[i] < 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
        files->bytes[i] = strtoll(sizes[i], NULL, 10);
        pieces = asz_max(pieces, asz_ceil_div(files->bytes[i], PIECE_BYTES));
    }
    ASZ_TRY(asz_parallel_for(pool, pieces * files->count, asz_pool_threads(pool), write_piece, files));
    for (int i = 0; i < files->count; i++)
        if (fsync(files->descriptors[i]) != 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "cannot sync: %m");
    printf("%.3f\n", asz_clock_seconds() - start);
    return ASZ_OK;
}

int main(int argc, char **argv) {
    static file_set files;
    files.count = argc - 2;
    const asz_status status =
        files.count >= 1 && files.count <= MOST_FILES
            ? time_writes(argv[1], argv + 2, &files)
            : ASZ_FAIL(ASZ_BAD_ARGUMENT, "a folder and 1 to %d sizes are needed", MOST_FILES);
    if (status != ASZ_OK)
        (void)fprintf(stderr, "bench_writes: %s\n", asz_error_message());
    return status != ASZ_OK;
}
