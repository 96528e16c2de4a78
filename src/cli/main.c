#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "subcommands.h"

static void print_help(void) {
    printf("Usage: anysize COMMAND [OPTION]...\n\nCommands:\n");
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL; each++)
        printf("  %-9s %s\n", each->name, each->about);
    printf("\n`anysize COMMAND --help` lists a command's options, and `anysize --version` the version.\n");
}

static int write_manual(int argc, char **argv) {
    if (argc != 3)
        return ASZ_CLI_MISUSE("--manual needs one folder");
    return asz_cli_leads() ? asz_cli_write_manual(argv[2]) : ASZ_EXIT_OK;
}

static int dispatch(int argc, char **argv) {
    if (strcmp(program_invocation_short_name, "rawspec") == 0)
        return asz_cli_rawspec(argc, argv);
    if (argc < 2)
        return ASZ_CLI_MISUSE("a command is needed; `anysize --help` lists them");
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL; each++)
        if (strcmp(argv[1], each->name) == 0)
            return each->shares || asz_cli_leads() ? each->run(argc - 1, argv + 1) : ASZ_EXIT_OK;
    if (strcmp(argv[1], "--manual") == 0)
        return write_manual(argc, argv);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help();
    else if (strcmp(argv[1], "--version") == 0)
        asz_cli_print_version();
    else if (strcmp(argv[1], "--completion") == 0)
        asz_cli_print_completion();
    else
        return ASZ_CLI_MISUSE("there is no command '%s'; `anysize --help` lists them", argv[1]);
    return ASZ_EXIT_OK;
}

/* A job holds all its outputs open, and a large array has thousands. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int argc, char **argv) {
    /* These would kill a job in mid-write; ignored, they come back as errors. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    allow_many_files();
    asz_cli_messages = stderr;
    /* A launch can start MPI only once, and a job's script may well ask for the version first. */
    const bool only_asks = argc == 2 && (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "--help") == 0);
    if (only_asks && asz_ranks_launch().own != 0)
        return ASZ_EXIT_OK;
    int status = only_asks ? ASZ_EXIT_OK : asz_cli_join_ranks(argc, argv);
    if (status == ASZ_EXIT_OK)
        status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = ASZ_CLI_FAIL("cannot write to standard output");
    return asz_cli_leave_ranks(status);
}
