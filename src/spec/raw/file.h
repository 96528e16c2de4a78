/* Reading one file of a recording. Every failure names the file. */
#ifndef ASZ_SPEC_RAW_FILE_H
#define ASZ_SPEC_RAW_FILE_H

#include <sys/types.h>
#include <sys/uio.h>

#include "anysize/anysize.h"

typedef struct {
    const char *path;
    int64_t bytes;
    dev_t device;
    ino_t inode;
} asz_raw_file;

/* Fails unless `path` is a regular file. It must outlive `file`. */
asz_status asz_raw_file_look(const char *path, asz_raw_file *file);

/* Fails if the name has passed to another file since. The caller closes the descriptor. */
asz_status asz_raw_file_open(const asz_raw_file *file, int *descriptor);

/* Fill all that they are given, or fail. The parts are used up. */
asz_status asz_raw_file_read(const asz_raw_file *file, int descriptor, int64_t offset, void *to,
                             int64_t bytes);
asz_status asz_raw_file_scatter(const asz_raw_file *file, int descriptor, int64_t offset, struct iovec *parts,
                                int count);

#endif
