/* What the subcommands share: option tables, messages, and a context that answers Ctrl-C. */
#ifndef ASZ_CLI_CLI_H
#define ASZ_CLI_CLI_H

#include <stdio.h>

#include "anysize/ranks.h"

enum { ASZ_EXIT_OK = 0, ASZ_EXIT_FAILURE = 1, ASZ_EXIT_MISUSE = 2 };

/* The subcommands. argv[0] is the subcommand's name, and the result is the exit status. */
int asz_cli_devices(int argc, char **argv);
int asz_cli_image(int argc, char **argv);
int asz_cli_info(int argc, char **argv);
int asz_cli_maxwell(int argc, char **argv);
int asz_cli_plot(int argc, char **argv);
int asz_cli_soup(int argc, char **argv);
int asz_cli_spec(int argc, char **argv);
int asz_cli_spec_simulate(int argc, char **argv);

/* anysize spec, for a program that was called as rawspec. */
int asz_cli_rawspec(int argc, char **argv);

/* Options */

/* Stores an option's value and returns null, or returns what it needs instead of `text`. */
typedef const char *asz_cli_reader(const char *text, void *target);

/* What a reader returns if the value is not to blame. */
extern const char asz_cli_needs_memory[];

typedef struct {
    char letter;          /* or 0 */
    const char *name;     /* null ends a table */
    const char *value;    /* as the help shows it; null if the option takes none */
    asz_cli_reader *read; /* null refuses the option, for lack of what `help` names */
    void *target;
    const char *help;     /* null hides the option */
    const char *extended; /* a value that one more follows */
} asz_cli_option;

/* Zeroed at first, and the subcommand's to free. */
typedef struct {
    int count;
    int64_t *values;
} asz_cli_integers;

typedef struct {
    int count;
    double *values;
} asz_cli_reals;

/* Integers may have C's prefixes, and lists have commas. */
asz_cli_reader asz_cli_read_nothing;    /* for an option that has no effect */
asz_cli_reader asz_cli_read_flag;       /* bool */
asz_cli_reader asz_cli_read_text;       /* const char * */
asz_cli_reader asz_cli_read_integer;    /* int64_t */
asz_cli_reader asz_cli_read_count;      /* int64_t, from 0 */
asz_cli_reader asz_cli_read_positive;   /* int64_t, from 1 */
asz_cli_reader asz_cli_read_index;      /* int, from 0 */
asz_cli_reader asz_cli_read_quantity;   /* int, from 1 */
asz_cli_reader asz_cli_read_one_or_two; /* int */
asz_cli_reader asz_cli_read_size;       /* int64_t, from 512M or 1.5G */
asz_cli_reader asz_cli_read_nonzero;    /* double */
asz_cli_reader asz_cli_read_from_zero;  /* double */
asz_cli_reader asz_cli_read_above_zero; /* double */
asz_cli_reader asz_cli_read_device;     /* asz_context_options */
asz_cli_reader asz_cli_read_integers;   /* asz_cli_integers */
asz_cli_reader asz_cli_read_reals;      /* asz_cli_reals */

/* Whether two names stand for one recording, as many of `*.raw` do. */
bool asz_cli_same_stem(const char *a, const char *b);

/* One run of a tool. Zeroed at first; the options that every tool takes fill in its first three fields. */
typedef struct {
    asz_context_options options;
    bool quiet, progress;
    bool verbose;      /* the device is named even if it was asked for */
    bool needs_no_gpu; /* so --device has no effect, and the help leaves it out */
    bool expects_gpu;  /* so that taking one is no news */
    const char *named_device;
    asz_context *context;
} asz_cli_session;

typedef struct {
    const char *name;
    const char *operands; /* as the help shows them */
    const char *about;
    const asz_cli_option *options; /* may be null */
    asz_cli_session *session;      /* null if the subcommand does not take the tools' common options */
    bool stands_in; /* for the program `name`: the help goes to stderr, and the caller prints the version */
    /* As in WSClean, a name has one dash or two, is never cut short, and may lack its inner dashes. An option
     * takes an argument for each word of its `value`, and its reader gets them with spaces between. */
    bool by_words;
    const asz_cli_option *more_options; /* may be null */
} asz_cli_syntax;

/* Reads the options, wherever they stand, and leaves the `*operands` other arguments from argv[1] on. False
 * if the subcommand is to end with `*exit_status`, as after --help or misuse. */
bool asz_cli_parse(const asz_cli_syntax *syntax, int argc, char **argv, int *operands, int *exit_status);

void asz_cli_print_version(void);

/* `options` has the syntax's own, and the common ones that it takes. */
typedef void asz_cli_describer(FILE *to, const asz_cli_syntax *syntax, const asz_cli_option *options,
                               int count);

/* From now on --help calls this, or with null prints the help again. */
void asz_cli_divert_help(asz_cli_describer *describe, FILE *to);

bool asz_cli_is_described(const asz_cli_option *option);

/* The options that are only named, under a heading. A null one ends the list. */
typedef struct {
    asz_cli_reader *read;
    const char *heading;
} asz_cli_option_kind;

extern const asz_cli_option_kind asz_cli_listed_kinds[];

/* Messages: one line each, on stderr */

__attribute__((format(printf, 1, 2))) void asz_cli_say(const char *format, ...);
const char *asz_cli_last_message(void);
extern FILE *asz_cli_messages; /* stderr, but on the ranks that are silent */

#define ASZ_CLI_FAIL(...) (asz_cli_say(__VA_ARGS__), ASZ_EXIT_FAILURE)
#define ASZ_CLI_MISUSE(...) (asz_cli_say(__VA_ARGS__), ASZ_EXIT_MISUSE)

/* The exit status for a library call's result. A failure's message is printed. */
int asz_cli_report(asz_status status);

/* The same, of whether the output can be written and is none of the inputs, where - is stdin. */
int asz_cli_check_output(const char *const *inputs, int count, const char *output);

/* Prints warnings, names the device, and draws a progress bar if stderr is a terminal or the user asks. Take
 * a new one for each job. */
asz_observer asz_cli_observer(asz_cli_session *session);
void asz_cli_erase_progress(void);

/* For a job with progress of its own: its warnings, whether to draw, and a line that replaces the last. */
void asz_cli_warn(void *user, const char *message);
bool asz_cli_shows_progress(const asz_cli_session *session);
__attribute__((format(printf, 1, 2))) void asz_cli_draw_progress(const char *format, ...);

/* Prints the name of a finished file on stdout. */
void asz_cli_print_file(const char *path);

/* Ranks. Without mpirun there is one, and the pointer is null. */

/* The first and the last thing that main does. They take and return exit statuses. */
int asz_cli_join_ranks(int argc, char **argv);
int asz_cli_leave_ranks(int exit_status);

asz_ranks *asz_cli_ranks(void);
bool asz_cli_leads(void);

/* asz_ranks_end for an exit status, whose message has been said. Another rank's is said here. */
int asz_cli_agree(asz_ranks *ranks, int exit_status);

/* For a rank that another's failure has stopped. It fails in silence, and asz_cli_agree then tells why. */
int asz_cli_await_cause(void);

/* The other ranks' stdout and messages are held. In the second, which all call, rank 0 prints what those that
 * say so have held since the last of these. */
void asz_cli_drop_held_output(void);
asz_status asz_cli_print_held_output(bool own);

/* Jobs */

asz_status asz_cli_open_context(asz_cli_session *session);

/* Opens the session's context on first use. Until asz_cli_end_job, Ctrl-C interrupts the context, so that
 * the job can remove its unfinished files; at any other time it ends the process at once. */
asz_status asz_cli_begin_job(asz_cli_session *session);

/* It speaks only of a change. asz_cli_begin_job makes it, unless the job has yet to choose or start the
 * device. */
void asz_cli_name_device(asz_cli_session *session);

bool asz_cli_was_signalled(void);

/* Returns asz_cli_report(status). If a signal came meanwhile, the process ends by that signal. */
int asz_cli_end_job(asz_status status);

#endif
