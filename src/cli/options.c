/* A subcommand's option table, turned into its parser and its help. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "option_words.h"

enum {
    MOST_OPTIONS = 256,
    HELP_COLUMNS = 100,
    OPERAND = 1,           /* getopt's code for an argument that is no option */
    FIRST_LONG_CODE = 256, /* a long option's code is this plus its place in the table */
};

typedef struct {
    asz_cli_option options[MOST_OPTIONS];
    int count;
    struct option names[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
    int letter_count;
    bool help, version;
} parser;

const asz_cli_option_kind asz_cli_listed_kinds[] = {{asz_cli_read_nothing, "Accepted, with no effect:"},
                                                    {NULL, "Refused, since they would change the results:"},
                                                    {0}};

static struct {
    asz_cli_describer *describe;
    FILE *to;
} diverted;

void asz_cli_divert_help(asz_cli_describer *describe, FILE *to) {
    diverted.describe = describe;
    diverted.to = to;
}

bool asz_cli_is_described(const asz_cli_option *option) {
    return option->help != NULL && option->read != NULL;
}

static void add_options(parser *self, const asz_cli_option *table) {
    for (; table != NULL && table->name != NULL && self->count < MOST_OPTIONS; table++) {
        const int argument = table->value != NULL ? required_argument : no_argument;
        self->names[self->count] =
            (struct option){table->name, argument, NULL, FIRST_LONG_CODE + self->count};
        self->options[self->count++] = *table;
        if (table->letter != 0)
            self->letters[self->letter_count++] = table->letter;
        if (table->letter != 0 && table->value != NULL)
            self->letters[self->letter_count++] = ':';
    }
}

static void add_tool_options(parser *self, asz_cli_session *session) {
    const asz_cli_option options[] = {
        {0, "device", "D", asz_cli_read_device, &session->options,
         session->needs_no_gpu ? NULL : "auto, cpu, gpu or gpu:N [auto]"},
        {0, "threads", "N", asz_cli_read_quantity, &session->options.threads, "threads to use [one a core]"},
        {0, "memory", "SIZE", asz_cli_read_size, &session->options.memory,
         "memory to use, such as 512M or 8G [most of what is free]"},
        {0, "quiet", NULL, asz_cli_read_flag, &session->quiet, "print only warnings and errors on stderr"},
        {0, "progress", NULL, asz_cli_read_flag, &session->progress,
         "print progress even to a log, or through mpirun"},
        {0}};
    add_options(self, options);
}

static void add_general_options(parser *self) {
    const asz_cli_option options[] = {{'h', "help", NULL, asz_cli_read_flag, &self->help, "print this help"},
                                      {strchr(self->letters, 'v') == NULL ? 'v' : 0, "version", NULL,
                                       asz_cli_read_flag, &self->version, "print the version"},
                                      {0}};
    add_options(self, options);
}

static const char *before_name(const asz_cli_syntax *syntax) {
    return syntax->stands_in ? "" : "anysize ";
}

static void print_option(FILE *to, const asz_cli_option *option, bool by_words) {
    const int column = by_words ? 33 : 27;
    int width = by_words              ? fprintf(to, "  ")
                : option->letter != 0 ? fprintf(to, "  -%c, -", option->letter)
                                      : fprintf(to, "      -");
    width += fprintf(to, "-%s %s", option->name, option->value != NULL ? option->value : "");
    (void)fprintf(to, "%*s %s\n", width < column ? column - width : 0, "", option->help);
}

/* A paragraph of the options that have this reader, if any has. */
static void print_names(FILE *to, const parser *self, asz_cli_reader *read, const char *heading) {
    int width = 0;
    for (const asz_cli_option *option = self->options; option < self->options + self->count; option++) {
        if (option->read != read)
            continue;
        if (width == 0)
            (void)fprintf(to, "\n%s", heading);
        if (width == 0 || width + (int)strlen(option->name) > HELP_COLUMNS)
            width = fprintf(to, "\n ");
        width += fprintf(to, " -%s", option->name);
    }
    (void)fputs(width > 0 ? "\n" : "", to);
}

static void print_help(const parser *self, const asz_cli_syntax *syntax) {
    FILE *to = syntax->stands_in ? asz_cli_messages : stdout;
    (void)fprintf(to, "Usage: %s%s [OPTION]... %s\n%s\n\nOptions, with their defaults in brackets:\n",
                  before_name(syntax), syntax->name, syntax->operands, syntax->about);
    for (const asz_cli_option *option = self->options; option < self->options + self->count; option++)
        if (asz_cli_is_described(option))
            print_option(to, option, syntax->by_words);
    for (const asz_cli_option_kind *kind = asz_cli_listed_kinds; kind->heading != NULL; kind++)
        print_names(to, self, kind->read, kind->heading);
}

void asz_cli_print_version(void) {
    printf("anysize %s\n", asz_version());
}

static const asz_cli_option *option_with_code(const parser *self, int code) {
    for (int i = 0; i < self->count && code != 0; i++)
        if (code == FIRST_LONG_CODE + i || code == self->options[i].letter)
            return &self->options[i];
    return NULL;
}

static int refuse_option(const parser *self, const asz_cli_syntax *syntax, const char *argument) {
    const asz_cli_option *known = option_with_code(self, optopt);
    if (known != NULL)
        return ASZ_CLI_MISUSE("%s %s", argument, known->value != NULL ? "needs a value" : "takes no value");
    const char letter[] = {'-', (char)optopt, '\0'};
    return ASZ_CLI_MISUSE("%s is not one of the options that `%s%s --help` lists",
                          optopt != 0 ? letter : argument, before_name(syntax), syntax->name);
}

static int take_option(const asz_cli_option *option, int code) {
    const char *needed = option->read(optarg, option->target);
    if (needed == NULL)
        return ASZ_EXIT_OK;
    if (needed == asz_cli_needs_memory)
        return ASZ_CLI_FAIL("no memory for the value of --%s", option->name);
    if (code < FIRST_LONG_CODE)
        return ASZ_CLI_MISUSE("-%c needs %s, not '%s'", code, needed, optarg);
    return ASZ_CLI_MISUSE("--%s needs %s, not '%s'", option->name, needed, optarg);
}

static int parse_with_getopt(const parser *self, const asz_cli_syntax *syntax, int argc, char **argv,
                             int *operands) {
    optind = 0; /* which makes getopt start afresh */
    for (int code; (code = getopt_long(argc, argv, self->letters, self->names, NULL)) != -1;) {
        const asz_cli_option *option = option_with_code(self, code);
        int status = ASZ_EXIT_OK;
        if (code == OPERAND)
            argv[++*operands] = optarg;
        else
            status =
                option != NULL ? take_option(option, code) : refuse_option(self, syntax, argv[optind - 1]);
        if (status != ASZ_EXIT_OK)
            return status;
    }
    while (optind < argc)
        argv[++*operands] = argv[optind++];
    return ASZ_EXIT_OK;
}

bool asz_cli_parse(const asz_cli_syntax *syntax, int argc, char **argv, int *operands, int *exit_status) {
    parser self = {.letters = "-:", .letter_count = 2}; /* operands come in order, and getopt is silent */
    add_options(&self, syntax->options);
    add_options(&self, syntax->more_options);
    if (syntax->session != NULL)
        add_tool_options(&self, syntax->session);
    add_general_options(&self);

    *operands = 0;
    const asz_cli_vocabulary words = {syntax->name, self.options, self.count};
    *exit_status = syntax->by_words ? asz_cli_parse_words(&words, argv, operands)
                                    : parse_with_getopt(&self, syntax, argc, argv, operands);
    if (*exit_status != ASZ_EXIT_OK)
        return false;
    if (self.help && diverted.describe != NULL)
        diverted.describe(diverted.to, syntax, self.options, self.count);
    else if (self.help)
        print_help(&self, syntax);
    else if (self.version && !syntax->stands_in)
        asz_cli_print_version();
    return !self.help && !self.version;
}
