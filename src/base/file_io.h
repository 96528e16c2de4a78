/* pread and pwrite that go on after a signal or a short transfer. */
#ifndef ASZ_BASE_FILE_IO_H
#define ASZ_BASE_FILE_IO_H

#include <stdbool.h>
#include <stdint.h>

/* The bytes that were read, which are fewer only if the file ends, or -1 with errno set. */
int64_t asz_read_at(int descriptor, int64_t offset, void *data, int64_t bytes);

/* False, with errno set, unless all were written. */
bool asz_write_at(int descriptor, int64_t offset, const void *data, int64_t bytes);

#endif
