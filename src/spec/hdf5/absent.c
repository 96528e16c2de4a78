/* A build without HDF5. */
#include "anysize/spec.h"
#include "base/error.h"
#include "spec/format/fbh5.h"

static asz_status fail(void) {
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "this build has no HDF5; install libhdf5-dev and liblz4-dev (or hdf5-devel "
                    "and lz4-devel), and build again");
}

asz_status asz_spec_hdf5_version(const char **version) {
    if (version != NULL)
        *version = "none";
    return fail();
}

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wunused-parameter"

asz_status asz_fbh5_create(asz_outputs *outputs, int64_t file, const asz_filterbank_header *header,
                           asz_fbh5_shape chunk, asz_fbh5_writer **writer) {
    *writer = NULL;
    return fail();
}

int64_t asz_fbh5_scratch_bytes(asz_fbh5_shape chunk) {
    return 0;
}

asz_status asz_fbh5_write(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const float *values, void *scratch) {
    return fail();
}

asz_status asz_fbh5_pack(asz_fbh5_shape chunk, const float *values, void *scratch, int64_t *bytes) {
    return fail();
}

asz_status asz_fbh5_allot(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const void *scratch, int64_t bytes, int64_t *offset) {
    return fail();
}

asz_status asz_fbh5_finish(asz_fbh5_writer *writer, int64_t rows) {
    return fail();
}

void asz_fbh5_close(asz_fbh5_writer *writer) {}

asz_status asz_fbh5_reader_open(const char *path, asz_filterbank_header *header, int64_t *rows,
                                asz_fbh5_shape *chunk, asz_fbh5_reader **reader) {
    *reader = NULL;
    const asz_status status = fail();
    return ASZ_FAIL(status, "%s: %s", path, asz_error_message());
}

asz_status asz_fbh5_read(asz_fbh5_reader *reader, const asz_filterbank_box *box, float *values) {
    return fail();
}

void asz_fbh5_reader_close(asz_fbh5_reader *reader) {}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
