#include "written_files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char path[];
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

void asz_cli_written_files_note(asz_cli_written_files *written, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    const size_t path_bytes = strlen(path) + 1;
    entry *added = malloc(sizeof *added + path_bytes), **found = NULL;
    if (added != NULL) {
        *added = (entry){status.st_dev, status.st_ino};
        memcpy(added->path, path, path_bytes);
        found = (entry **)tsearch(added, &written->tree, compare_entries);
    }
    written->incomplete |= found == NULL;
    if (found == NULL || *found != added)
        free(added);
}

void asz_cli_written_files_add(asz_cli_written_files *written, const char *path) {
    asz_cli_written_files_note(written, path);
    if (!written->silent)
        asz_cli_print_file(path);
}

void asz_cli_written_files_look_up(void *written, const char *path) {
    asz_cli_written_files *self = written;
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    const entry wanted = {status.st_dev, status.st_ino};
    entry **found = (entry **)tfind(&wanted, &self->tree, compare_entries);
    if (found != NULL)
        self->clash = (*found)->path;
}

void asz_cli_written_files_free(asz_cli_written_files *written) {
    tdestroy(written->tree, free);
    *written = (asz_cli_written_files){0};
}
