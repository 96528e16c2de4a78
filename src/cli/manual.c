/* The option tables, as manual pages. */
#include <errno.h>
#include <string.h>

#include "subcommands.h"

static const char *const variables[][2] = {
    {"ANYSIZE_CACHE_DIR", "where compiled kernels are kept [anysize under $XDG_CACHE_HOME or ~/.cache]"},
    {"ANYSIZE_CHECK", "1 checks every access of every GPU kernel"},
    {"ANYSIZE_CUDA_LIBRARIES", "folders, with colons between, in which NVRTC and cuFFT are looked for first"},
    {"ANYSIZE_ISA", "baseline, avx2 or avx512: the instruction set of the CPU's kernels [the widest]"},
    {"ANYSIZE_MPI", "0 has each process of mpirun or srun run a job of its own"},
    {"CUDA_HOME, CUDA_PATH", "a CUDA toolkit, for NVRTC and cuFFT off the loader's path [/usr/local/cuda]"},
    {0}};

/* Between two pieces of markup, `text` with what roff would change or obey made plain. */
static void put(FILE *to, const char *before, const char *text, const char *after) {
    (void)fputs(before, to);
    for (const char *at = text; *at != '\0'; at++) {
        const char *const plain = *at == '-'    ? "\\-"
                                  : *at == '\\' ? "\\e"
                                  : *at == '\'' ? "\\(aq"
                                  : *at == '`'  ? "\\(ga"
                                  : *at == '~'  ? "\\(ti"
                                                : (const char[]){*at, '\0'};
        if (*at == '.' && (at == text || at[-1] == '\n'))
            (void)fputs("\\&", to);
        (void)fputs(plain, to);
    }
    (void)fputs(after, to);
}

static void put_synopsis(FILE *to, const asz_cli_syntax *syntax, const asz_cli_option *options, int count) {
    (void)options, (void)count;
    put(to, "\\fBanysize ", syntax->name, "\\fR [\\fIOPTION\\fR]...");
    put(to, " \\fI", syntax->operands, "\\fR\n");
}

static void put_option(FILE *to, const asz_cli_option *option, bool by_words) {
    (void)fputs(".TP\n", to);
    if (option->letter != 0)
        (void)fprintf(to, "\\fB\\-%c\\fR, ", option->letter);
    put(to, by_words ? "\\fB\\-" : "\\fB\\-\\-", option->name, "\\fR");
    if (option->value != NULL)
        put(to, " \\fI", option->value, "\\fR");
    put(to, "\n", option->help, "\n");
}

static void put_names(FILE *to, const asz_cli_option *options, int count, const asz_cli_option_kind *kind) {
    int listed = 0;
    for (const asz_cli_option *option = options; option < options + count; option++) {
        if (option->read != kind->read)
            continue;
        if (listed++ == 0)
            put(to, ".PP\n", kind->heading, "\n");
        put(to, "\\fB\\-", option->name, "\\fR\n");
    }
}

static void put_description(FILE *to, const asz_cli_syntax *syntax, const asz_cli_option *options,
                            int count) {
    put(to, "", syntax->about, "\n.SS Options\nTheir defaults are in brackets.\n");
    for (const asz_cli_option *option = options; option < options + count; option++)
        if (asz_cli_is_described(option))
            put_option(to, option, syntax->by_words);
    for (const asz_cli_option_kind *kind = asz_cli_listed_kinds; kind->heading != NULL; kind++)
        put_names(to, options, count, kind);
}

static void put_subcommand(FILE *to, const asz_cli_subcommand *subcommand) {
    put(to, ".SH NAME\nanysize\\-", subcommand->name, " \\- ");
    put(to, "", subcommand->about, "\n.SH SYNOPSIS\n");
    asz_cli_describe(subcommand, false, put_synopsis, to);
    if (subcommand->mode != NULL) {
        (void)fputs(".br\n", to);
        asz_cli_describe(subcommand, true, put_synopsis, to);
    }
    (void)fputs(".SH DESCRIPTION\n", to);
    asz_cli_describe(subcommand, false, put_description, to);
    if (subcommand->mode != NULL) {
        put(to, ".SH WITH ", subcommand->mode, "\n");
        asz_cli_describe(subcommand, true, put_description, to);
    }
    put(to,
        ".SH SEE ALSO\n\\fBanysize\\fR(1) has the exit status and the environment.\nThe guide is \\fIdocs/",
        subcommand->guide, "\\fR, in the source and under \\fIshare/doc/anysize\\fR.\n");
}

static void put_overview(FILE *to) {
    (void)fputs(".SH NAME\nanysize \\- GPU science at whatever size you bring\n"
                ".SH SYNOPSIS\n\\fBanysize\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n"
                ".SH DESCRIPTION\nEach tool runs on the CPU or on an NVIDIA GPU, alone or under mpirun.\n"
                "Results go to files and stdout, and messages to stderr.\n"
                "An output takes its name only when it is whole.\n.SH COMMANDS\n",
                to);
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL; each++) {
        put(to, ".TP\n\\fBanysize\\-", each->name, "\\fR(1)\n");
        put(to, "", each->about, "\n");
    }
    (void)fputs(".SH OPTIONS\n", to);
    for (const asz_cli_option *option = asz_cli_own_options; option->name != NULL; option++)
        put_option(to, option, false);
    (void)fputs(".SH EXIT STATUS\n0 on success, 1 on failure and 2 on misuse.\n.SH ENVIRONMENT\n", to);
    for (int i = 0; variables[i][0] != NULL; i++) {
        put(to, ".TP\n\\fB", variables[i][0], "\\fR\n");
        put(to, "", variables[i][1], "\n");
    }
}

/* The overview, if `subcommand` is null. */
static int write_page(const char *folder, const asz_cli_subcommand *subcommand) {
    const char *dash = subcommand != NULL ? "-" : "", *name = subcommand != NULL ? subcommand->name : "";
    char path[ASZ_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/anysize%s%s.1", folder, dash, name) >= (int)sizeof path)
        return ASZ_CLI_FAIL("the folder's name is too long");
    FILE *to = fopen(path, "we");
    if (to == NULL)
        return ASZ_CLI_FAIL("cannot create %s: %s", path, strerror(errno));
    (void)fprintf(to, ".TH anysize%s%s 1 \"\" \"anysize %s\"\n.nh\n.ad l\n", dash, name, asz_version());
    if (subcommand != NULL)
        put_subcommand(to, subcommand);
    else
        put_overview(to);
    const bool failed = ferror(to) != 0;
    return fclose(to) != 0 || failed ? ASZ_CLI_FAIL("cannot write %s: %s", path, strerror(errno))
                                     : ASZ_EXIT_OK;
}

int asz_cli_write_manual(const char *folder) {
    int status = write_page(folder, NULL);
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL && status == ASZ_EXIT_OK;
         each++)
        status = write_page(folder, each);
    return status;
}
