/* HDF5 only finds each chunk its place and keeps the index. Callers' threads compress and write side by side.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "spec/format/fbh5.h"
#include "spec/hdf5/bitshuffle.h"
#include "spec/hdf5/keys.h"
#include "spec/hdf5/spool.h"

/* Counted as the index lies in the file. In memory it takes seven times as much. */
#define INDEX_CACHE_BYTES (32 * ASZ_KIB)

struct asz_fbh5_writer {
    asz_fbh5_shape chunk;
    pthread_mutex_t lock; /* for what follows; taken before HDF5's */
    hid_t driver, file, dataset;
    hsize_t extent[ASZ_HDF5_RANK];
    asz_spool spool;
};

/* After one failure every call gives it again, and HDF5 is only asked to close the file. */
static asz_status settle(asz_fbh5_writer *self, asz_status status) {
    if (status != ASZ_OK)
        asz_set_message("%s: cannot write: %s", asz_outputs_path(self->spool.outputs, self->spool.file),
                        asz_error_message());
    asz_failure_keep(&self->spool.failure, status);
    return asz_failure_keep(&self->spool.failure, asz_spool_drain(&self->spool));
}

static asz_status create_file(asz_fbh5_writer *self) {
    ASZ_HDF5_WRITE(self->driver = asz_spool_register());
    ASZ_HDF5_LOCAL access = H5Pcreate(H5P_FILE_ACCESS);
    ASZ_HDF5_WRITE(asz_spool_attach(&self->spool, self->driver, access));
    /* Whatever the library's release, the file is of a format that every reader knows. */
    ASZ_HDF5_WRITE(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    ASZ_HDF5_WRITE(H5Pget_mdc_config(access, &cache));
    cache.initial_size = cache.min_size = cache.max_size = INDEX_CACHE_BYTES;
    ASZ_HDF5_WRITE(H5Pset_mdc_config(access, &cache));
    const char *path = asz_outputs_path(self->spool.outputs, self->spool.file);
    ASZ_HDF5_WRITE(self->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    return ASZ_OK;
}

/* The filter is only named, so no plugin is loaded for it. If the program has one already, that puts the
 * first options in front of those that it is given. */
static asz_status name_filter(hid_t creation) {
    static const unsigned options[ASZ_BITSHUFFLE_OPTIONS] = {[ASZ_BITSHUFFLE_MINOR] = 3,
                                                             [ASZ_BITSHUFFLE_ELEMENT_BYTES] = sizeof(float),
                                                             [ASZ_BITSHUFFLE_COMPRESSOR] =
                                                                 ASZ_BITSHUFFLE_LZ4};
    unsigned plugins = 0;
    ASZ_HDF5_WRITE(H5PLget_loading_state(&plugins));
    ASZ_HDF5_WRITE(H5PLset_loading_state(0));
    const size_t first = H5Zfilter_avail(ASZ_BITSHUFFLE_FILTER) > 0 ? ASZ_BITSHUFFLE_BLOCK : 0;
    const asz_status status = asz_hdf5_check(H5Pset_filter(creation, ASZ_BITSHUFFLE_FILTER, H5Z_FLAG_OPTIONAL,
                                                           ASZ_BITSHUFFLE_OPTIONS - first, options + first),
                                             ASZ_IO_ERROR);
    (void)H5PLset_loading_state(plugins);
    return status;
}

static asz_status create_dataset(asz_fbh5_writer *self, const asz_filterbank_header *header) {
    ASZ_TRY(create_file(self));
    const hsize_t limits[] = {H5S_UNLIMITED, self->extent[ASZ_HDF5_PLANE], self->extent[ASZ_HDF5_CHANNEL]};
    const hsize_t chunk[] = {(hsize_t)self->chunk.rows, 1, (hsize_t)self->chunk.channels};
    ASZ_HDF5_LOCAL space = H5Screate_simple(ASZ_HDF5_RANK, self->extent, limits);
    ASZ_HDF5_LOCAL creation = H5Pcreate(H5P_DATASET_CREATE);
    ASZ_HDF5_WRITE(H5Pset_chunk(creation, ASZ_HDF5_RANK, chunk));
    ASZ_HDF5_WRITE(H5Pset_obj_track_times(creation, false));
    ASZ_TRY(name_filter(creation));
    ASZ_HDF5_LOCAL access = H5Pcreate(H5P_DATASET_ACCESS);
    ASZ_HDF5_WRITE(H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
    ASZ_HDF5_WRITE(self->dataset =
                       H5Dcreate2(self->file, "data", H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, access));
    return asz_fbh5_put_keys(self->file, self->dataset, header);
}

asz_status asz_fbh5_create(asz_outputs *outputs, int64_t file, const asz_filterbank_header *header,
                           asz_fbh5_shape chunk, asz_fbh5_writer **writer) {
    *writer = NULL;
    if (chunk.rows < 1 || chunk.channels < 1 || asz_fbh5_scratch_bytes(chunk) > UINT32_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "HDF5 has no chunks of %" PRId64 " rows of %" PRId64 " channels",
                        chunk.rows, chunk.channels);
    asz_fbh5_writer *self = *writer = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an .h5 file");
    *self = (asz_fbh5_writer){.chunk = chunk,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .driver = H5I_INVALID_HID,
                              .file = H5I_INVALID_HID,
                              .dataset = H5I_INVALID_HID,
                              .extent = {0, (hsize_t)header->planes, (hsize_t)header->channels},
                              .spool = {.outputs = outputs, .file = file}};
    asz_hdf5_enter();
    const asz_status status = create_dataset(self, header);
    asz_hdf5_leave();
    return settle(self, status);
}

int64_t asz_fbh5_scratch_bytes(asz_fbh5_shape chunk) {
    return asz_bitshuffle_bound(asz_size_mul(chunk.rows, chunk.channels));
}

/* The dataset only grows: to shrink it HDF5 would have to run the filter. */
static asz_status reach(asz_fbh5_writer *self, hsize_t rows) {
    if (rows > self->extent[ASZ_HDF5_TIME]) {
        self->extent[ASZ_HDF5_TIME] = rows;
        ASZ_HDF5_WRITE(H5Dset_extent(self->dataset, self->extent));
    }
    return ASZ_OK;
}

static asz_status enter_in_index(asz_fbh5_writer *self, const hsize_t *corner, const void *packed,
                                 int64_t bytes) {
    ASZ_TRY(reach(self, corner[ASZ_HDF5_TIME] + 1));
    self->spool.payload = packed;
    self->spool.payload_offset = -1;
    const herr_t result = H5Dwrite_chunk(self->dataset, H5P_DEFAULT, 0, corner, (size_t)bytes, packed);
    self->spool.payload = NULL;
    return asz_hdf5_check(result, ASZ_IO_ERROR);
}

static asz_status find_place(asz_fbh5_writer *self, const hsize_t *corner, const void *packed,
                             int64_t bytes) {
    ASZ_TRY(asz_failure_raise(&self->spool.failure));
    asz_hdf5_enter();
    const asz_status status = enter_in_index(self, corner, packed, bytes);
    asz_hdf5_leave();
    return settle(self, status);
}

asz_status asz_fbh5_pack(asz_fbh5_shape chunk, const float *values, void *scratch, int64_t *bytes) {
    const asz_bit_planes *kernels = NULL;
    ASZ_TRY(asz_bit_planes_choose(&kernels));
    *bytes = asz_bitshuffle_pack(kernels, values, chunk.rows * chunk.channels, scratch);
    return ASZ_OK;
}

asz_status asz_fbh5_allot(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const void *scratch, int64_t bytes, int64_t *offset) {
    const hsize_t corner[] = {(hsize_t)row, (hsize_t)plane, (hsize_t)channel};
    pthread_mutex_lock(&writer->lock);
    const asz_status status = find_place(writer, corner, scratch, bytes);
    *offset = writer->spool.payload_offset;
    pthread_mutex_unlock(&writer->lock);
    return status;
}

asz_status asz_fbh5_write(asz_fbh5_writer *writer, int64_t row, int plane, int64_t channel,
                          const float *values, void *scratch) {
    int64_t bytes = 0, offset = 0;
    ASZ_TRY(asz_fbh5_pack(writer->chunk, values, scratch, &bytes));
    asz_status status = asz_fbh5_allot(writer, row, plane, channel, scratch, bytes, &offset);
    if (status != ASZ_OK || offset < 0)
        return status;
    status = asz_outputs_write(writer->spool.outputs, writer->spool.file, offset, scratch, bytes);
    if (status != ASZ_OK) {
        pthread_mutex_lock(&writer->lock);
        asz_failure_keep(&writer->spool.failure, status);
        pthread_mutex_unlock(&writer->lock);
    }
    return status;
}

static asz_status close_file(asz_fbh5_writer *self, hsize_t rows) {
    if (rows < self->extent[ASZ_HDF5_TIME])
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a chunk starts after the last row");
    ASZ_TRY(reach(self, rows));
    const hid_t dataset = self->dataset, file = self->file;
    self->dataset = H5I_INVALID_HID;
    ASZ_HDF5_WRITE(H5Dclose(dataset));
    self->file = H5I_INVALID_HID;
    ASZ_HDF5_WRITE(H5Fclose(file));
    return ASZ_OK;
}

asz_status asz_fbh5_finish(asz_fbh5_writer *writer, int64_t rows) {
    ASZ_TRY(asz_failure_raise(&writer->spool.failure));
    asz_hdf5_enter();
    const asz_status status = close_file(writer, (hsize_t)rows);
    asz_hdf5_leave();
    ASZ_TRY(settle(writer, status));
    return asz_spool_seal(&writer->spool);
}

void asz_fbh5_close(asz_fbh5_writer *writer) {
    if (writer == NULL)
        return;
    asz_hdf5_enter();
    asz_hdf5_release(&writer->dataset);
    asz_hdf5_release(&writer->file);
    asz_hdf5_release(&writer->driver);
    asz_hdf5_leave();
    asz_spool_discard(&writer->spool);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}
