/* anysize plot, in a build without cairo. */
#include <string.h>

#include "cli.h"

int asz_cli_plot(int argc, char **argv) {
    const asz_cli_syntax syntax = {
        "plot", "FILE", "plot needs cairo, which this build lacks; install libcairo2-dev and build again"};
    if (argc != 2 || strcmp(argv[1], "--help") != 0)
        return ASZ_CLI_FAIL("%s", syntax.about);
    int operands = 0, status = ASZ_EXIT_OK;
    (void)asz_cli_parse(&syntax, argc, argv, &operands, &status);
    return status;
}
