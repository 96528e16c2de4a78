/* anysize info: each file in turn, by its format. */
#include <stdarg.h>
#include <stdio.h>

#include "cli.h"
#include "info.h"
#include "text.h"

void asz_cli_line(asz_cli_sheet *sheet, const char *label, const char *format, ...) {
    if (sheet->facts != NULL)
        return;
    char line[ASZ_PATH_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    asz_cli_words words;
    printf("%s%-13s%s\n", sheet->follows && !sheet->started ? "\n" : "", label,
           asz_cli_printable_text(line, &words));
    sheet->started = sheet->follows = true;
}

typedef struct {
    int polarisations;
    const char *recording; /* the name of the latest */
} info_run;

static int describe(info_run *run, const char *path, asz_cli_sheet *sheet) {
    const asz_observer observer = asz_cli_observer(&(asz_cli_session){0});
    asz_file_format format = ASZ_FORMAT_UNKNOWN;
    if (asz_cli_report(asz_file_identify(path, &format)) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;
    sheet->started = false;
    switch (format) {
    case ASZ_FORMAT_GUPPI_RAW:
        if (run->recording != NULL && asz_cli_same_stem(run->recording, path))
            return ASZ_EXIT_OK;
        run->recording = path;
        return asz_cli_report(asz_cli_describe_recording(path, run->polarisations, &observer, sheet));
    case ASZ_FORMAT_SIGPROC:
    case ASZ_FORMAT_HDF5:
        return asz_cli_report(asz_cli_describe_spectra(path, &observer, sheet));
    default:
        return ASZ_CLI_FAIL("%s is %s; info reads GUPPI RAW, SIGPROC (.fil) and FBH5 (.h5)", path,
                            asz_file_format_name(format));
    }
}

int asz_cli_info(int argc, char **argv) {
    bool json = false;
    info_run run = {0};
    const asz_cli_option options[] = {
        {0, "json", NULL, asz_cli_read_flag, &json, "print a JSON object on one line for each file"},
        {0, "npol", "P", asz_cli_read_one_or_two, &run.polarisations,
         "1 or 2 polarisations, whatever NPOL says"},
        {0}};
    const asz_cli_syntax syntax = {
        "info", "FILE...", "Describes GUPPI RAW recordings (a file or a stem), .fil files and .h5 files.",
        options};
    int files = 0, status = ASZ_EXIT_OK;
    if (!asz_cli_parse(&syntax, argc, argv, &files, &status))
        return status;
    if (files == 0)
        return ASZ_CLI_MISUSE("info needs a file");
    asz_cli_sheet sheet = {0};
    for (int i = 1; i <= files; i++) {
        if (json && asz_cli_facts_begin(&sheet) != ASZ_EXIT_OK)
            return ASZ_EXIT_FAILURE;
        if (describe(&run, argv[i], &sheet) != ASZ_EXIT_OK)
            status = ASZ_EXIT_FAILURE;
        if (json && asz_cli_facts_end(&sheet) != ASZ_EXIT_OK)
            return ASZ_EXIT_FAILURE;
        (void)fflush(stdout);
    }
    return status;
}
