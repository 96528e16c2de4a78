#include "subcommands.h"

const asz_cli_subcommand asz_cli_subcommands[] = {
    {"spec", asz_cli_spec, "reduce GUPPI RAW voltages to filterbank spectra", "spec.md", true, "--simulate"},
    {"image", asz_cli_image, "make cleaned images of the sky from visibilities, or predict them", "image.md",
     true},
    {"maxwell", asz_cli_maxwell, "advance electromagnetic fields in time, from an input of Octopus",
     "maxwell.md", true},
    {"soup", asz_cli_soup, "count the objects that random soups leave in Conway's Life", "soup.md", true},
    {"info", asz_cli_info, "describe a RAW recording, spectra, visibilities, a FITS image or a haul",
     "info-and-plot.md"},
    {"plot", asz_cli_plot, "draw a .fil or .h5 file, a FITS image, a Maxwell table or a haul",
     "info-and-plot.md"},
    {"devices", asz_cli_devices, "show the CPU and GPUs that were found, and what is missing", "install.md",
     true},
    {0}};

const asz_cli_option asz_cli_own_options[] = {{0, "completion", .help = "print the completion for bash"},
                                              {0, "manual", "FOLDER", .help = "write the manual pages there"},
                                              {'h', "help", .help = "list the commands"},
                                              {0, "version", .help = "print the version"},
                                              {0}};

/* An option table points at its subcommand's variables, so it exists only while that runs. */
void asz_cli_describe(const asz_cli_subcommand *subcommand, bool in_mode, asz_cli_describer *describe,
                      FILE *to) {
    char *arguments[] = {(char *)subcommand->name, "--help", in_mode ? (char *)subcommand->mode : NULL, NULL};
    asz_cli_divert_help(describe, to);
    (void)subcommand->run(in_mode ? 3 : 2, arguments);
    asz_cli_divert_help(NULL, NULL);
}
