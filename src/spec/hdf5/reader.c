#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sizes.h"
#include "spec/format/fbh5.h"
#include "spec/format/filterbank.h"
#include "spec/hdf5/attributes.h"
#include "spec/hdf5/chunks.h"
#include "spec/hdf5/keys.h"

/* More than gzip or LZ4 make of zeros. Past it the shape is damaged, and would be read as endless absent
 * chunks. */
enum { MOST_VALUES_IN_A_BYTE = 2048 };

struct asz_fbh5_reader {
    hid_t file, dataset, type;
    bool holds_floats;
    hsize_t file_bytes;
    int64_t extent[ASZ_HDF5_RANK], chunk[ASZ_HDF5_RANK];
    asz_chunk_format format;
    char path[];
};

static asz_status open_dataset(asz_fbh5_reader *self) {
    if (access(self->path, R_OK) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot read: %m");
    self->file = H5Fopen(self->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (asz_hdf5_check(self->file, ASZ_BAD_INPUT) != ASZ_OK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "cannot open: %s", asz_error_message());
    ASZ_HDF5_READ(H5Fget_filesize(self->file, &self->file_bytes));
    ASZ_TRY(asz_fbh5_check_class(self->file));
    if (H5Lexists(self->file, "data", H5P_DEFAULT) == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "there is no dataset named data");
    /* Without a cache HDF5 reads a plain chunk in place, whatever size the index gives it. */
    ASZ_HDF5_LOCAL uncached = H5Pcreate(H5P_DATASET_ACCESS);
    ASZ_HDF5_READ(H5Pset_chunk_cache(uncached, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
    ASZ_HDF5_READ(self->dataset = H5Dopen2(self->file, "data", uncached));
    ASZ_HDF5_READ(self->type = H5Dget_type(self->dataset));
    if (!asz_hdf5_is_number(self->type))
        return ASZ_FAIL(ASZ_BAD_INPUT, "the data are neither integers nor floats of 32 or 64 bits");
    self->holds_floats = H5Tequal(self->type, H5T_NATIVE_FLOAT) > 0;
    self->format.element_bytes = (int)H5Tget_size(self->type);
    return ASZ_OK;
}

/* Returns the number of elements. */
static int64_t take_shape(const hsize_t *from, int64_t *shape) {
    int64_t elements = 1;
    for (int axis = 0; axis < ASZ_HDF5_RANK; axis++) {
        shape[axis] = from[axis] < ASZ_TOO_LARGE ? (int64_t)from[axis] : ASZ_TOO_LARGE;
        elements = asz_size_mul(elements, shape[axis]);
    }
    return elements;
}

static asz_status read_extent(asz_fbh5_reader *self) {
    ASZ_HDF5_LOCAL space = H5Dget_space(self->dataset);
    const int rank = H5Sget_simple_extent_ndims(space);
    if (rank != ASZ_HDF5_RANK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the data have %d dimensions, not time, plane and channel", rank);
    hsize_t extent[ASZ_HDF5_RANK];
    ASZ_HDF5_READ(H5Sget_simple_extent_dims(space, extent, NULL));
    const int64_t values = take_shape(extent, self->extent);
    const int64_t planes = self->extent[ASZ_HDF5_PLANE], channels = self->extent[ASZ_HDF5_CHANNEL];
    if (values / MOST_VALUES_IN_A_BYTE > (int64_t)self->file_bytes || asz_min(planes, channels) < 1 ||
        asz_max(planes, channels) > INT32_MAX)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "no filterbank of %" PRId64 " bytes has %" PRId64 " rows of %" PRId64
                        " planes of %" PRId64 " channels",
                        (int64_t)self->file_bytes, self->extent[ASZ_HDF5_TIME], planes, channels);
    return ASZ_OK;
}

static asz_status read_layout(asz_fbh5_reader *self) {
    ASZ_HDF5_LOCAL creation = H5Dget_create_plist(self->dataset);
    ASZ_HDF5_READ(creation);
    hsize_t chunk[ASZ_HDF5_RANK] = {1, 1, 1};
    const bool chunked = H5Pget_layout(creation) == H5D_CHUNKED;
    if (chunked && H5Pget_chunk(creation, ASZ_HDF5_RANK, chunk) != ASZ_HDF5_RANK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the chunks have other dimensions than the data");
    self->format.elements = take_shape(chunk, self->chunk);
    if (self->format.elements < 1 ||
        asz_size_mul(self->format.elements, self->format.element_bytes) > UINT32_MAX)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the chunks are empty, or larger than 4 GiB");
    if (!chunked)
        return ASZ_OK;
    ASZ_TRY(asz_chunk_format_read(creation, &self->format));
    /* Chunks at the edges may then be unfiltered without saying so. */
    unsigned options = 0;
    ASZ_HDF5_READ(H5Pget_chunk_opts(creation, &options));
    self->format.known &= options == 0;
    return ASZ_OK;
}

/* Programs that cut a band out of a file have left its old nchans, so the dataset's own shape counts. */
static asz_status read_header(asz_fbh5_reader *self, asz_filterbank_header *header) {
    ASZ_TRY(open_dataset(self));
    ASZ_TRY(read_extent(self));
    ASZ_TRY(read_layout(self));
    *header = asz_filterbank_unknown();
    ASZ_TRY(asz_fbh5_get_keys(self->dataset, header));
    header->bits = 8 * self->format.element_bytes;
    header->planes = (int)self->extent[ASZ_HDF5_PLANE];
    header->channels = self->extent[ASZ_HDF5_CHANNEL];
    header->length = asz_max(header->length, 0);
    return ASZ_OK;
}

asz_status asz_fbh5_reader_open(const char *path, asz_filterbank_header *header, int64_t *rows,
                                asz_fbh5_shape *chunk, asz_fbh5_reader **reader) {
    *reader = NULL;
    asz_fbh5_reader *self = malloc(sizeof *self + strlen(path) + 1);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to read it", path);
    *self = (asz_fbh5_reader){H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID};
    memcpy(self->path, path, strlen(path) + 1);
    asz_hdf5_enter();
    const asz_status status = read_header(self, header);
    asz_hdf5_leave();
    if (status != ASZ_OK) {
        asz_fbh5_reader_close(self);
        return ASZ_FAIL(status, "%s: %s", path, asz_error_message());
    }
    *rows = self->extent[ASZ_HDF5_TIME];
    *chunk = (asz_fbh5_shape){self->chunk[ASZ_HDF5_TIME],
                              asz_min(self->chunk[ASZ_HDF5_CHANNEL], header->channels)};
    *reader = self;
    return ASZ_OK;
}

/* Where a box's values go. */
typedef struct {
    float *values;
    int64_t pitch;
} target;

static asz_status select_and_read(const asz_fbh5_reader *self, const asz_filterbank_box *box, target to) {
    const hsize_t corner[] = {(hsize_t)box->first_row, (hsize_t)box->plane, (hsize_t)box->first_channel};
    const hsize_t counts[] = {(hsize_t)box->row_count, 1, (hsize_t)box->channel_count};
    const hsize_t origin[ASZ_HDF5_RANK] = {0}, room[] = {counts[ASZ_HDF5_TIME], 1, (hsize_t)to.pitch};
    ASZ_HDF5_LOCAL in_file = H5Dget_space(self->dataset);
    ASZ_HDF5_LOCAL in_memory = H5Screate_simple(ASZ_HDF5_RANK, room, NULL);
    ASZ_HDF5_READ(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner, NULL, counts, NULL));
    ASZ_HDF5_READ(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, origin, NULL, counts, NULL));
    ASZ_HDF5_READ(H5Dread(self->dataset, H5T_NATIVE_FLOAT, in_memory, in_file, H5P_DEFAULT, to.values));
    return ASZ_OK;
}

/* Where there is no chunk and no fill value, HDF5 leaves the memory alone. */
static asz_status read_through_hdf5(const asz_fbh5_reader *self, const asz_filterbank_box *box, target to) {
    for (int64_t row = 0; row < box->row_count; row++)
        memset(to.values + row * to.pitch, 0, (size_t)box->channel_count * sizeof(float));
    asz_hdf5_enter();
    const asz_status status = select_and_read(self, box, to);
    asz_hdf5_leave();
    return status;
}

typedef struct {
    hsize_t corner[ASZ_HDF5_RANK];
    char *data; /* null if the index does not give the chunk */
    hsize_t bytes;
    uint32_t skipped;
} stored_chunk;

static asz_status fetch(const asz_fbh5_reader *self, stored_chunk *chunk) {
    if (H5Dget_chunk_storage_size(self->dataset, chunk->corner, &chunk->bytes) < 0 || chunk->bytes == 0)
        return ASZ_OK;
    if (chunk->bytes > self->file_bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT, "it claims more bytes than the file has");
    size_t room = chunk->bytes;
    chunk->data = malloc(room);
    if (chunk->data == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for its %zu bytes", room);
#if H5_VERSION_GE(2, 0, 0)
    ASZ_HDF5_READ(
        H5Dread_chunk2(self->dataset, H5P_DEFAULT, chunk->corner, &chunk->skipped, chunk->data, &room));
#else
    ASZ_HDF5_READ(H5Dread_chunk(self->dataset, H5P_DEFAULT, chunk->corner, &chunk->skipped, chunk->data));
#endif
    return ASZ_OK;
}

static asz_status convert(const asz_fbh5_reader *self, char **data) {
    const int64_t count = self->format.elements;
    char *roomy = realloc(*data, (size_t)(count * asz_max(self->format.element_bytes, sizeof(float))));
    if (roomy == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for its %" PRId64 " values", count);
    *data = roomy;
    asz_hdf5_enter();
    const asz_status status = asz_hdf5_check(
        H5Tconvert(self->type, H5T_NATIVE_FLOAT, (size_t)count, roomy, NULL, H5P_DEFAULT), ASZ_BAD_INPUT);
    asz_hdf5_leave();
    return status;
}

/* The box lies within one chunk. HDF5 knows what stands for a chunk that was never written, and tells that
 * from a damaged index. */
static asz_status read_piece(const asz_fbh5_reader *self, const asz_filterbank_box *box, stored_chunk *chunk,
                             target to) {
    const int64_t first[] = {box->first_row, box->plane, box->first_channel};
    int64_t start = 0;
    for (int axis = 0; axis < ASZ_HDF5_RANK; axis++) {
        chunk->corner[axis] = (hsize_t)(first[axis] - first[axis] % self->chunk[axis]);
        start = start * self->chunk[axis] + first[axis] % self->chunk[axis];
    }
    asz_hdf5_enter();
    const asz_status status = fetch(self, chunk);
    asz_hdf5_leave();
    ASZ_TRY(status);
    if (chunk->data == NULL)
        return read_through_hdf5(self, box, to);
    ASZ_TRY(asz_chunk_decode(&self->format, chunk->skipped, (int64_t)chunk->bytes, &chunk->data));
    if (!self->holds_floats)
        ASZ_TRY(convert(self, &chunk->data));
    const int64_t pitch = self->chunk[ASZ_HDF5_PLANE] * self->chunk[ASZ_HDF5_CHANNEL];
    for (int64_t row = 0; row < box->row_count; row++)
        memcpy(to.values + row * to.pitch, (const float *)chunk->data + start + row * pitch,
               (size_t)box->channel_count * sizeof(float));
    return ASZ_OK;
}

/* How much of the stretch from `first` up to `end` lies in the chunk in which it starts. */
static int64_t within_chunk(int64_t first, int64_t end, int64_t chunk) {
    return asz_min(end - first, chunk - first % chunk);
}

static asz_status read_chunks(const asz_fbh5_reader *self, const asz_filterbank_box *box, target to) {
    const int64_t end_row = box->first_row + box->row_count,
                  end_channel = box->first_channel + box->channel_count;
    asz_filterbank_box piece = *box;
    for (; piece.first_row < end_row; piece.first_row += piece.row_count) {
        piece.row_count = within_chunk(piece.first_row, end_row, self->chunk[ASZ_HDF5_TIME]);
        for (piece.first_channel = box->first_channel; piece.first_channel < end_channel;
             piece.first_channel += piece.channel_count) {
            piece.channel_count =
                within_chunk(piece.first_channel, end_channel, self->chunk[ASZ_HDF5_CHANNEL]);
            const int64_t at =
                (piece.first_row - box->first_row) * to.pitch + piece.first_channel - box->first_channel;
            stored_chunk chunk = {0};
            const asz_status status = read_piece(self, &piece, &chunk, (target){to.values + at, to.pitch});
            free(chunk.data);
            if (status != ASZ_OK)
                return ASZ_FAIL(status, "the chunk at row %" PRId64 ", channel %" PRId64 ": %s",
                                (int64_t)chunk.corner[ASZ_HDF5_TIME], (int64_t)chunk.corner[ASZ_HDF5_CHANNEL],
                                asz_error_message());
        }
    }
    return ASZ_OK;
}

asz_status asz_fbh5_read(asz_fbh5_reader *reader, const asz_filterbank_box *box, float *values) {
    if (box->row_count == 0 || box->channel_count == 0)
        return ASZ_OK;
    target to = {.pitch = box->channel_count};
    to.values = values;
    const asz_status status =
        reader->format.known ? read_chunks(reader, box, to) : read_through_hdf5(reader, box, to);
    return status == ASZ_OK ? ASZ_OK
                            : ASZ_FAIL(status, "%s: cannot read %s%s", reader->path,
                                       reader->format.known ? "" : "the data: ", asz_error_message());
}

void asz_fbh5_reader_close(asz_fbh5_reader *reader) {
    if (reader == NULL)
        return;
    asz_hdf5_enter();
    asz_hdf5_release(&reader->type);
    asz_hdf5_release(&reader->dataset);
    asz_hdf5_release(&reader->file);
    asz_hdf5_leave();
    free(reader);
}
