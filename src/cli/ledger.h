/* The files that this run has written, so that one input's results never replace another's. */
#ifndef ASZ_CLI_LEDGER_H
#define ASZ_CLI_LEDGER_H

#include <stdbool.h>

/* Zeroed at first. */
typedef struct {
    void *tree;
    const char *clash; /* set by a look-up that finds its file */
    bool incomplete;   /* memory ran out, so the run must stop */
    bool silent;
} asz_cli_ledger;

/* The second also prints the file's name, unless the ledger is silent. */
void asz_cli_ledger_note(asz_cli_ledger *ledger, const char *path);
void asz_cli_ledger_add(asz_cli_ledger *ledger, const char *path);

/* Finds a file however its path is spelt. */
void asz_cli_ledger_look_up(void *ledger, const char *path);

void asz_cli_ledger_free(asz_cli_ledger *ledger);

#endif
