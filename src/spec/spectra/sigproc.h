/* Reading SIGPROC files: a header of keys and values, then values packed as [row][plane][channel]. */
#ifndef ASZ_SPEC_SPECTRA_SIGPROC_H
#define ASZ_SPEC_SPECTRA_SIGPROC_H

#include <stdio.h>

#include "anysize/filterbank.h"
#include "spec/raw/file.h"

typedef struct {
    asz_raw_file file;
    int descriptor;
    int64_t header_bytes;
    int64_t channels, planes;
    int bits;
    bool is_signed;
} asz_sigproc;

/* Fills in all of `sigproc` but its file and descriptor. A failure's message does not name the file. */
asz_status asz_sigproc_parse(FILE *stream, asz_filterbank_header *header, asz_sigproc *sigproc);

/* The box lies within the file, and is not empty. */
asz_status asz_sigproc_read(const asz_sigproc *sigproc, const asz_filterbank_box *box, float *values);

#endif
