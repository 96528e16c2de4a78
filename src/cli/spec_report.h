/* What anysize spec says beside its results: under -z, and when it is called as rawspec. */
#ifndef ASZ_CLI_SPEC_REPORT_H
#define ASZ_CLI_SPEC_REPORT_H

#include "anysize/spec.h"

/* On stderr. */
void asz_cli_spec_describe(const asz_spec_info *info, const asz_spec_request *request);

/* On stdout, in the words that scripts written for rawspec look for. */
void asz_cli_rawspec_version(void);
void asz_cli_rawspec_hdf5(void);
void asz_cli_rawspec_format(bool hdf5);
void asz_cli_rawspec_stem(const char *name);
void asz_cli_rawspec_files(const char *name, const asz_spec_info *info); /* null if it did not open */
void asz_cli_rawspec_rows(const int64_t *rows, int products);

#endif
