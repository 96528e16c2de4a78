#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "cli.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *about;
    bool shares; /* its work among ranks */
} subcommands[] = {
    {"spec", asz_cli_spec, "reduce GUPPI RAW voltages to filterbank spectra", true},
    {"image", asz_cli_image, "make cleaned images of the sky from visibilities, or predict them", true},
    {"maxwell", asz_cli_maxwell, "advance electromagnetic fields in time, from an input of Octopus", true},
    {"soup", asz_cli_soup, "count the objects that random soups leave in Conway's Life", true},
    {"info", asz_cli_info, "describe a RAW recording, spectra, visibilities, a FITS image or a haul"},
    {"plot", asz_cli_plot, "draw a .fil or .h5 file, a FITS image, a Maxwell table or a haul"},
    {"devices", asz_cli_devices, "show the CPU and GPUs that were found, and what is missing", true},
};

enum { SUBCOMMANDS = sizeof subcommands / sizeof subcommands[0] };

static void print_help(void) {
    printf("Usage: anysize COMMAND [OPTION]...\n\nCommands:\n");
    for (int i = 0; i < SUBCOMMANDS; i++)
        printf("  %-9s %s\n", subcommands[i].name, subcommands[i].about);
    printf("\n`anysize COMMAND --help` lists a command's options, and `anysize --version` the version.\n");
}

static int dispatch(int argc, char **argv) {
    if (strcmp(program_invocation_short_name, "rawspec") == 0)
        return asz_cli_rawspec(argc, argv);
    if (argc < 2)
        return ASZ_CLI_MISUSE("a command is needed; `anysize --help` lists them");
    for (int i = 0; i < SUBCOMMANDS; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].shares || asz_cli_leads() ? subcommands[i].run(argc - 1, argv + 1)
                                                            : ASZ_EXIT_OK;
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help();
    else if (strcmp(argv[1], "--version") == 0)
        asz_cli_print_version();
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
