/* The parts of anysize image. */
#ifndef ASZ_CLI_IMAGE_H
#define ASZ_CLI_IMAGE_H

#include "anysize/synthesis.h"
#include "cli.h"

/* Zeroed at first. */
typedef struct {
    asz_cli_session session;
    asz_synthesis_options job;
    bool predict, dry_run, log_time, fits_no_beam;
    const char *out;
    asz_cli_integers fields, windows;
    asz_cli_reals scales;
    char *command_line;
} asz_cli_image_options;

/* As asz_cli_parse. The options are to be freed whatever the result. */
bool asz_cli_image_parse(int argc, char **argv, asz_cli_image_options *options, int *exit_status);
void asz_cli_image_options_free(asz_cli_image_options *options);

/* WSClean's options that have no effect here, or are refused. */
extern const asz_cli_option asz_cli_image_other_options[];

/* What is said of one job. Zeroed at first, but for `options`. */
typedef struct {
    asz_cli_image_options *options;
    bool on_terminal;
    asz_synthesis_progress latest;
    int64_t components_said;
} asz_cli_image_log;

asz_synthesis_observer asz_cli_image_observer(asz_cli_image_log *log);
void asz_cli_image_summarise(const asz_cli_image_log *log, const asz_synthesis_summary *summary);

#endif
