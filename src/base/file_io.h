/* Reads and writes that go on after a signal or a short transfer. */
#ifndef ASZ_BASE_FILE_IO_H
#define ASZ_BASE_FILE_IO_H

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

/* The bytes that were read, which are fewer only if the file ends, or -1 with errno set. */
int64_t asz_read_at(int descriptor, int64_t offset, void *data, int64_t bytes);

/* False, with errno set, unless all were written. */
bool asz_write_at(int descriptor, int64_t offset, const void *data, int64_t bytes);

/* As open, but a named pipe does not wait for its writer here, where it would be deaf to interrupts. */
int asz_open_to_read(const char *path);

/* Waits for some bytes until `pool`, which may be null, is interrupted. There are none only at the end. */
asz_status asz_read_some(const asz_pool *pool, int descriptor, const char *name, void *data, int64_t room,
                         int64_t *bytes);

/* All of a file or a pipe, or as much as there is room for. */
asz_status asz_read_file(const asz_pool *pool, const char *path, void *data, int64_t room, int64_t *bytes);

#endif
