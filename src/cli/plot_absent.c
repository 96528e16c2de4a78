/* anysize plot, in a build without cairo. */
#include "cli.h"

int asz_cli_plot(int argc, char **argv) {
    (void)argc, (void)argv;
    return ASZ_CLI_FAIL("plot needs cairo, which this build lacks; install libcairo2-dev and build again");
}
