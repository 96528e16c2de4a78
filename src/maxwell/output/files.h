/* Paths, folders, and files that are written from start to end. */
#ifndef ASZ_MAXWELL_OUTPUT_FILES_H
#define ASZ_MAXWELL_OUTPUT_FILES_H

#include "base/output.h"
#include "base/paths.h"
#include "base/text.h"

__attribute__((format(printf, 2, 3))) asz_status asz_mx_path(char path[PATH_MAX], const char *format, ...);

/* Makes the folders above a file, as far as they are missing. */
asz_status asz_mx_make_folders_for(const char *path);

enum { ASZ_MX_MOST_FILES = 6 };

/* A few files that take their names together, without waiting for the disk. Zeroed but for the first two. */
typedef struct {
    bool absent; /* on a rank that only helps rank 0 to find their values */
    asz_paths paths;
    asz_outputs *outputs;
    int64_t sizes[ASZ_MX_MOST_FILES];
} asz_mx_files;

asz_status asz_mx_files_open(asz_mx_files *files);
asz_status asz_mx_files_add(asz_mx_files *files, int file, const void *data, int64_t bytes);

/* Closes the text, and adds it. */
asz_status asz_mx_files_add_text(asz_mx_files *files, int file, asz_text *text);

/* Names them if `status` is ASZ_OK, and otherwise removes them and returns that. */
asz_status asz_mx_files_close(asz_mx_files *files, asz_status status);

/* Closes the text, and makes it the whole of FOLDER/NAME. */
asz_status asz_mx_write_text(const char *folder, const char *name, asz_text *text);

#endif
