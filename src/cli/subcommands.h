/* The table of subcommands, and what describes them for a manual or a shell. */
#ifndef ASZ_CLI_SUBCOMMANDS_H
#define ASZ_CLI_SUBCOMMANDS_H

#include "cli.h"

typedef struct {
    const char *name; /* null ends the table */
    int (*run)(int argc, char **argv);
    const char *about;
    const char *guide; /* its page in docs/ */
    bool shares;       /* its work among ranks */
    const char *mode;  /* an option that gives it another syntax, or null */
} asz_cli_subcommand;

extern const asz_cli_subcommand asz_cli_subcommands[];

/* What may stand in place of a subcommand. It has no readers. */
extern const asz_cli_option asz_cli_own_options[];

/* Gives `describe` the subcommand's syntax, or its mode's, in place of running it. */
void asz_cli_describe(const asz_cli_subcommand *subcommand, bool in_mode, asz_cli_describer *describe,
                      FILE *to);

/* Writes anysize.1, and anysize-NAME.1 for each subcommand. The result is an exit status. */
int asz_cli_write_manual(const char *folder);

/* For bash. */
void asz_cli_print_completion(void);

#endif
