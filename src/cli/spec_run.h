/* One run of anysize spec, over all its stems. */
#ifndef ASZ_CLI_SPEC_RUN_H
#define ASZ_CLI_SPEC_RUN_H

#include "memory_file.h"
#include "spec_options.h"
#include "written_files.h"

typedef struct {
    asz_cli_spec_options options;
    asz_cli_written_files written;
    bool narrates;              /* stdout gets rawspec's lines, and not the files' names */
    int64_t *rows, *total_rows; /* of each product: from the latest stem, and from all */
    bool failed;

    asz_ranks *team;              /* that shares the stem in hand */
    const asz_observer *observer; /* which sums the progress of all teams */
    asz_cli_memory_file news;     /* for the other teams, of the files that it writes */
} asz_cli_spec_run;

/* Leaves the stem's rows in `rows`, and returns an exit status. */
int asz_cli_spec_reduce_stem(asz_cli_spec_run *run, const char *name);

void asz_cli_spec_note_file(void *run, const char *path);

/* Reduces the first few of the stems at once, each on a team of the ranks, and tells how many they were. A
 * failure is one of the ranks, after which nothing more can be done. */
asz_status asz_cli_spec_reduce_round(asz_cli_spec_run *run, const char *const *names, int count, int *done);

/* Of its files, or -1 for a pipe. */
int64_t asz_cli_stem_bytes(const char *name);

#endif
