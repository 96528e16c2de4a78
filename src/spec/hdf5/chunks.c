#include "spec/hdf5/chunks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

typedef struct {
    H5Z_filter_t id;
    unsigned options[ASZ_BITSHUFFLE_OPTIONS];
    char name[32];
} filter;

static asz_status get_filter(hid_t creation, int index, filter *self) {
    *self = (filter){0};
    size_t count = ASZ_BITSHUFFLE_OPTIONS;
    ASZ_HDF5_READ(self->id = H5Pget_filter2(creation, (unsigned)index, NULL, &count, self->options,
                                            sizeof self->name, self->name, NULL));
    return ASZ_OK;
}

/* Only the last filter may change a chunk's size. */
static bool can_undo(const asz_chunk_format *format, const filter *self, bool last) {
    if (self->id == H5Z_FILTER_SHUFFLE)
        return self->options[0] == (unsigned)format->element_bytes;
    if (self->id != ASZ_BITSHUFFLE_FILTER)
        return self->id == H5Z_FILTER_DEFLATE && last;
    const unsigned compressor = self->options[ASZ_BITSHUFFLE_COMPRESSOR];
    return self->options[ASZ_BITSHUFFLE_ELEMENT_BYTES] == (unsigned)format->element_bytes &&
           (compressor == ASZ_BITSHUFFLE_PLAIN || (compressor == ASZ_BITSHUFFLE_LZ4 && last));
}

static asz_status check_that_hdf5_can(hid_t creation, int count) {
    for (int i = 0; i < count; i++) {
        filter self;
        ASZ_TRY(get_filter(creation, i, &self));
        if (H5Zfilter_avail(self.id) <= 0)
            return ASZ_FAIL(
                ASZ_BAD_INPUT,
                "the data needs HDF5's filter %d (%s); set HDF5_PLUGIN_PATH to a folder with its plugin",
                self.id, self.name[0] != '\0' ? self.name : "unnamed");
    }
    return ASZ_OK;
}

asz_status asz_chunk_format_read(hid_t creation, asz_chunk_format *format) {
    const int count = H5Pget_nfilters(creation);
    ASZ_HDF5_READ(count);
    format->known = count > 0 && count <= ASZ_MOST_FILTERS;
    for (int i = 0; i < count && format->known; i++) {
        filter self;
        ASZ_TRY(get_filter(creation, i, &self));
        format->known = can_undo(format, &self, i == count - 1);
        format->filters[format->filter_count++] = self.id;
        if (self.id != ASZ_BITSHUFFLE_FILTER)
            continue;
        format->known &= format->bitshuffle.kernels == NULL;
        format->bitshuffle =
            (asz_bitshuffle_format){.element_bytes = format->element_bytes,
                                    .block = self.options[ASZ_BITSHUFFLE_BLOCK],
                                    .lz4 = self.options[ASZ_BITSHUFFLE_COMPRESSOR] == ASZ_BITSHUFFLE_LZ4};
        ASZ_TRY(asz_bit_planes_choose(&format->bitshuffle.kernels));
    }
    return format->known ? ASZ_OK : check_that_hdf5_can(creation, count);
}

static asz_status check_size(const asz_chunk_format *format, int64_t bytes) {
    const int64_t expected = format->elements * format->element_bytes;
    return bytes == expected
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_INPUT, "it has %" PRId64 " bytes, not %" PRId64, bytes, expected);
}

static asz_status undo(const asz_chunk_format *format, H5Z_filter_t id, const char *from, int64_t bytes,
                       char *to) {
    const int size = format->element_bytes;
    if (id == ASZ_BITSHUFFLE_FILTER)
        return asz_bitshuffle_unpack(&format->bitshuffle, from, bytes, format->elements, to);
    if (id == H5Z_FILTER_DEFLATE) {
        uLongf made = (uLongf)(format->elements * size);
        const int result = uncompress((Bytef *)to, &made, (const Bytef *)from, (uLong)bytes);
        return result == Z_OK ? check_size(format, (int64_t)made)
                              : ASZ_FAIL(ASZ_BAD_INPUT, "gzip cannot decompress it (%s)", zError(result));
    }
    ASZ_TRY(check_size(format, bytes));
    for (int byte = 0; byte < size; byte++)
        for (int64_t i = 0; i < format->elements; i++)
            to[i * size + byte] = from[byte * format->elements + i];
    return ASZ_OK;
}

asz_status asz_chunk_decode(const asz_chunk_format *format, uint32_t skipped, int64_t bytes, char **data) {
    const int64_t plain_bytes = format->elements * format->element_bytes;
    for (int i = format->filter_count - 1; i >= 0; i--) {
        if ((skipped >> i & 1) != 0)
            continue;
        char *undone = malloc((size_t)plain_bytes);
        if (undone == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for its %" PRId64 " bytes", plain_bytes);
        const asz_status status = undo(format, format->filters[i], *data, bytes, undone);
        free(*data);
        *data = undone;
        bytes = plain_bytes;
        ASZ_TRY(status);
    }
    return check_size(format, bytes);
}
