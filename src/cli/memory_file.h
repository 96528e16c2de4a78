/* A stream into memory. Not open_memstream, which drops what it has no memory for, and reports no error. */
#ifndef ASZ_CLI_MEMORY_FILE_H
#define ASZ_CLI_MEMORY_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* It must not move while it is open. */
typedef struct {
    FILE *stream; /* null if there was no memory to open it */
    char *bytes;
    size_t size;
} asz_cli_memory_file;

bool asz_cli_memory_file_open(asz_cli_memory_file *file);

/* All that was written, with a zero after its `size` bytes, or null if any of it was lost. */
const char *asz_cli_memory_file_read(asz_cli_memory_file *file);

void asz_cli_memory_file_clear(asz_cli_memory_file *file);
void asz_cli_memory_file_close(asz_cli_memory_file *file);

#endif
