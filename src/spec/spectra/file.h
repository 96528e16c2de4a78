/* A file of spectra, in either format. */
#ifndef ASZ_SPEC_SPECTRA_FILE_H
#define ASZ_SPEC_SPECTRA_FILE_H

#include "spec/format/fbh5.h"
#include "spec/spectra/sigproc.h"

struct asz_filterbank_file {
    char *path;
    asz_filterbank_info info;
    asz_fbh5_shape chunk; /* what is decoded as a whole: one value in a SIGPROC file */
    asz_fbh5_reader *fbh5;
    asz_sigproc sigproc;
    FILE *stream; /* owns the SIGPROC file's descriptor */
};

/* Fails unless the box lies within the file and holds a value. */
asz_status asz_filterbank_check_box(const asz_filterbank_file *file, const asz_filterbank_box *box);

#endif
