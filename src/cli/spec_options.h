/* The command line of anysize spec, turned into the library's arguments. */
#ifndef ASZ_CLI_SPEC_OPTIONS_H
#define ASZ_CLI_SPEC_OPTIONS_H

#include "anysize/spec.h"
#include "cli.h"

typedef enum { ASZ_CLI_TO_FILES, ASZ_CLI_TO_STDOUT, ASZ_CLI_TO_UDP } asz_cli_spec_destination;

/* Zeroed at first, but for `as_rawspec`. */
typedef struct {
    bool as_rawspec;
    asz_cli_session session;
    char *const *stems;
    int stem_count;
    asz_spec_open_options input;
    asz_spec_request request;
    asz_cli_spec_destination destination;
    asz_spec_file_options files;
    asz_spec_udp_options udp;
} asz_cli_spec_options;

/* As asz_cli_parse. The options are to be freed whatever the result. */
bool asz_cli_spec_parse(int argc, char **argv, asz_cli_spec_options *options, int *exit_status);
void asz_cli_spec_options_free(asz_cli_spec_options *options);

#endif
