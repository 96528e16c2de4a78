/* The files that this run has written, so that one input's results never replace another's. */
#ifndef ASZ_CLI_WRITTEN_FILES_H
#define ASZ_CLI_WRITTEN_FILES_H

#include <stdbool.h>

/* Zeroed at first. */
typedef struct {
    void *tree;
    const char *clash; /* set by a look-up that finds its file */
    bool incomplete;   /* memory ran out, so the run must stop */
    bool silent;
} asz_cli_written_files;

/* The second also prints the file's name, unless `silent` is set. */
void asz_cli_written_files_note(asz_cli_written_files *written, const char *path);
void asz_cli_written_files_add(asz_cli_written_files *written, const char *path);

/* Finds a file however its path is spelt. */
void asz_cli_written_files_look_up(void *written, const char *path);

void asz_cli_written_files_free(asz_cli_written_files *written);

#endif
