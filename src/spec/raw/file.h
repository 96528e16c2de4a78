/* Reading one file of a recording. Every failure names the file. */
#ifndef ASZ_SPEC_RAW_FILE_H
#define ASZ_SPEC_RAW_FILE_H

#include <sys/types.h>

#include "spec/raw/ring.h"

enum {
    ASZ_RAW_PAGE_BYTES = 4096,
    ASZ_RAW_SHORTEST_LEAP = 128 << 10, /* a disk reads a smaller gap sooner than it takes another request */
};

typedef struct asz_raw_file {
    const char *path;
    int64_t bytes;
    dev_t device;
    ino_t inode;
    double modified;  /* by its file system's clock */
    int64_t scanned;  /* bytes whose blocks are in the index */
    bool complete;    /* `bytes` is final */
    int64_t number;   /* within the recording */
    int64_t position; /* of its first byte, if the recording's files followed each other on whole pages */
    const asz_raw_ring *ring; /* of a pipe, which is read in place of a descriptor */
    struct asz_raw_file *next;
} asz_raw_file;

/* `count` stretches of `bytes`, `pitch` apart. */
typedef struct {
    const asz_raw_file *file;
    int64_t offset, count, bytes, pitch;
} asz_raw_lines;

static inline int64_t asz_raw_lines_end(const asz_raw_lines *lines) {
    return lines->offset + (lines->count - 1) * lines->pitch + lines->bytes;
}

/* Fails unless `path` is a regular file. It must outlive `file`. */
asz_status asz_raw_file_look(const char *path, asz_raw_file *file);

/* Fails if the name has passed to another file since. Linux reads no further than it is asked to. */
asz_status asz_raw_file_open(const asz_raw_file *file, int *descriptor);
void asz_raw_file_close(int descriptor);

/* Fill all that they are given, or fail. */
asz_status asz_raw_file_read(const asz_raw_file *file, int descriptor, int64_t offset, void *to,
                             int64_t bytes);
asz_status asz_raw_file_read_lines(const asz_raw_lines *from, int descriptor, char *to, int64_t pitch);

/* The failure of a read that gave `result`, which is not positive. */
asz_status asz_raw_file_failure(const asz_raw_file *file, ssize_t result);

/* Has the disk start on these bytes, without waiting for it. */
void asz_raw_file_advise(int descriptor, int64_t offset, int64_t bytes);

/* Takes all before `offset` out of the page cache. */
void asz_raw_file_drop(int descriptor, int64_t offset);

#endif
