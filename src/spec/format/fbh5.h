/* FBH5: spectra in HDF5, as one dataset [row][plane][channel] in chunks that bitshuffle and LZ4 compress. In
 * a build without HDF5 every call fails as asz_spec_hdf5_version does. */
#ifndef ASZ_SPEC_FORMAT_FBH5_H
#define ASZ_SPEC_FORMAT_FBH5_H

#include "anysize/filterbank.h"
#include "base/output.h"

/* Of one plane. */
typedef struct {
    int64_t rows, channels;
} asz_fbh5_shape;

typedef struct asz_fbh5_writer asz_fbh5_writer;

/* The most memory that an open writer takes, nearly all of it within HDF5. */
enum { ASZ_FBH5_WRITER_BYTES = 1 << 20 };

/* Writes into one of `outputs`. Close the writer even after a failure, and before the outputs. */
asz_status asz_fbh5_create(asz_outputs *outputs, int64_t file, const asz_filterbank_header *header,
                           asz_fbh5_shape chunk, asz_fbh5_writer **writer);

int64_t asz_fbh5_scratch_bytes(asz_fbh5_shape chunk);

/* Compresses and writes the whole chunk, [row][channel], that starts at the given place. Chunks may come in
 * any order, and from several threads at once, each with its own scratch. */
asz_status asz_fbh5_write(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const float *values, void *scratch);

/* The same in steps, of which the first may be another process's, and the caller writes. The offset is
 * negative if HDF5 has taken the scratch's bytes itself. */
asz_status asz_fbh5_pack(asz_fbh5_shape chunk, const float *values, void *scratch, int64_t *bytes);
asz_status asz_fbh5_allot(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const void *scratch, int64_t bytes, int64_t *offset);

/* Sets the number of rows, within which every chunk must start. Only now does the file become readable. */
asz_status asz_fbh5_finish(asz_fbh5_writer *writer, int64_t rows);

/* Null is allowed. */
void asz_fbh5_close(asz_fbh5_writer *writer);

typedef struct asz_fbh5_reader asz_fbh5_reader;

/* `chunk` gets the shape in which the file is best read. */
asz_status asz_fbh5_reader_open(const char *path, asz_filterbank_header *header, int64_t *rows,
                                asz_fbh5_shape *chunk, asz_fbh5_reader **reader);

/* Gives [row][channel] of a box that lies within the file. Safe from several threads at once. */
asz_status asz_fbh5_read(asz_fbh5_reader *reader, const asz_filterbank_box *box, float *values);

/* Null is allowed. */
void asz_fbh5_reader_close(asz_fbh5_reader *reader);

#endif
