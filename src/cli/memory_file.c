#include "memory_file.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

static ssize_t append(void *user, const char *data, size_t size) {
    asz_cli_memory_file *file = user;
    char *grown = realloc(file->bytes, file->size + size + 1);
    if (grown == NULL)
        return 0;
    memcpy(grown + file->size, data, size);
    file->bytes = grown;
    file->size += size;
    grown[file->size] = '\0';
    return (ssize_t)size;
}

bool asz_cli_memory_file_open(asz_cli_memory_file *file) {
    *file = (asz_cli_memory_file){fopencookie(file, "w", (cookie_io_functions_t){.write = append})};
    return file->stream != NULL;
}

const char *asz_cli_memory_file_read(asz_cli_memory_file *file) {
    if (file->stream == NULL || fflush(file->stream) != 0 || ferror(file->stream))
        return NULL;
    return file->size > 0 ? file->bytes : "";
}

void asz_cli_memory_file_clear(asz_cli_memory_file *file) {
    __fpurge(file->stream);
    clearerr(file->stream);
    file->size = 0;
}

void asz_cli_memory_file_close(asz_cli_memory_file *file) {
    if (file->stream != NULL)
        (void)fclose(file->stream);
    free(file->bytes);
    *file = (asz_cli_memory_file){0};
}
