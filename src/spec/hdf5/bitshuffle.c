#include "spec/hdf5/bitshuffle.h"

#include <inttypes.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/kernels.h"

enum {
    WORD_BYTES = 4,
    SIZE_BYTES = 4,
    TOTAL_BYTES = 8,
    HEADER_BYTES = TOTAL_BYTES + SIZE_BYTES,
    BLOCK_BYTES = 8192, /* the filter's automatic size */
    BLOCK_FLOATS = BLOCK_BYTES / WORD_BYTES,
    LZ4_HASTE = 4, /* gives up sooner on the low planes, which are noise; more would miss the high ones */
};

#define DECLARE_KERNELS(isa) extern const asz_bit_planes asz_bit_planes_bytes_##isa;
#define LIST_KERNELS(isa) &asz_bit_planes_bytes_##isa,
ASZ_EACH_ISA(DECLARE_KERNELS)

asz_status asz_bit_planes_choose(const asz_bit_planes **kernels) {
    static const asz_bit_planes *const table[ASZ_ISA_COUNT] = {ASZ_EACH_ISA(LIST_KERNELS)};
    asz_isa isa;
    ASZ_TRY(asz_isa_choose(&isa));
    *kernels = table[isa];
    return ASZ_OK;
}

static void put_size(char *to, int bytes, int64_t size) {
    for (int i = 0; i < bytes; i++)
        to[i] = (char)(size >> 8 * (bytes - 1 - i));
}

static uint64_t size_at(const char *from, int bytes) {
    uint64_t size = 0;
    for (int i = 0; i < bytes; i++)
        size = size << 8 | (uint8_t)from[i];
    return size;
}

int64_t asz_bitshuffle_bound(int64_t count) {
    const int64_t blocks = asz_ceil_div(count, BLOCK_FLOATS);
    return asz_size_add(HEADER_BYTES, asz_size_mul(blocks, SIZE_BYTES + LZ4_COMPRESSBOUND(BLOCK_BYTES)));
}

int64_t asz_bitshuffle_pack(const asz_bit_planes *kernels, const float *values, int64_t count, void *packed) {
    _Alignas(ASZ_CACHE_LINE_BYTES) uint8_t planes[BLOCK_BYTES];
    char *to = packed;
    put_size(to, TOTAL_BYTES, count * WORD_BYTES);
    put_size(to + TOTAL_BYTES, SIZE_BYTES, BLOCK_BYTES);
    to += HEADER_BYTES;
    const int64_t in_blocks = count - count % 8;
    for (int64_t done = 0; done < in_blocks; done += BLOCK_FLOATS) {
        const int floats = (int)asz_min(BLOCK_FLOATS, in_blocks - done);
        kernels->split(values + done, floats, planes);
        /* It cannot fail with this much room. */
        const int bytes = LZ4_compress_fast((const char *)planes, to + SIZE_BYTES, floats * WORD_BYTES,
                                            LZ4_COMPRESSBOUND(BLOCK_BYTES), LZ4_HASTE);
        put_size(to, SIZE_BYTES, bytes);
        to += SIZE_BYTES + bytes;
    }
    memcpy(to, values + in_blocks, (size_t)(count % 8) * WORD_BYTES);
    return to + count % 8 * WORD_BYTES - (char *)packed;
}

typedef struct {
    const asz_bitshuffle_format *format;
    const char *from, *end;
    int64_t block;
    char *planes, *words; /* of one block */
} unpacking;

static asz_status fail_as_short(void) {
    return ASZ_FAIL(ASZ_BAD_INPUT, "it ends too soon");
}

static asz_status take_header(unpacking *self, int64_t plain_bytes) {
    if (self->end - self->from < HEADER_BYTES)
        return fail_as_short();
    const uint64_t total = size_at(self->from, TOTAL_BYTES);
    if (total != (uint64_t)plain_bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT, "it claims %" PRIu64 " bytes, not %" PRId64, total, plain_bytes);
    self->block = (int64_t)size_at(self->from + TOTAL_BYTES, SIZE_BYTES) / self->format->element_bytes;
    self->from += HEADER_BYTES;
    return ASZ_OK;
}

static asz_status take_planes(unpacking *self, int64_t bytes, const char **planes) {
    int64_t stored = bytes;
    if (self->format->lz4) {
        if (self->end - self->from < SIZE_BYTES)
            return fail_as_short();
        stored = (int64_t)size_at(self->from, SIZE_BYTES);
        self->from += SIZE_BYTES;
    }
    if (stored > self->end - self->from)
        return fail_as_short();
    *planes = self->format->lz4 ? self->planes : self->from;
    if (self->format->lz4 &&
        (asz_max(stored, bytes) > LZ4_MAX_INPUT_SIZE ||
         LZ4_decompress_safe(self->from, self->planes, (int)stored, (int)bytes) != bytes))
        return ASZ_FAIL(ASZ_BAD_INPUT, "LZ4 cannot decompress it");
    self->from += stored;
    return ASZ_OK;
}

/* Elements of another size than a word's are put together from pieces of a word or less. */
static void join_elements(const unpacking *self, const char *planes, int64_t count, char *elements) {
    const int size = self->format->element_bytes;
    for (int first = 0; first < size; first += WORD_BYTES) {
        const int piece = (int)asz_min(WORD_BYTES, size - first);
        self->format->kernels->join((const uint8_t *)planes + first * count, 8 * piece, count,
                                    size == WORD_BYTES ? elements : self->words);
        for (int byte = 0; byte < piece && size != WORD_BYTES; byte++)
            for (int64_t i = 0; i < count; i++)
                elements[i * size + first + byte] = self->words[i * WORD_BYTES + byte];
    }
}

static asz_status take_blocks(unpacking *self, int64_t count, char *elements) {
    const int size = self->format->element_bytes;
    const int64_t in_blocks = count - count % 8, rest = count % 8 * size;
    for (int64_t done = 0; done < in_blocks; done += self->block) {
        const int64_t length = asz_min(self->block, in_blocks - done);
        const char *planes = NULL;
        ASZ_TRY(take_planes(self, length * size, &planes));
        join_elements(self, planes, length, elements + done * size);
    }
    if (self->end - self->from != rest)
        return self->end - self->from < rest ? fail_as_short() : ASZ_FAIL(ASZ_BAD_INPUT, "it is too long");
    memcpy(elements + in_blocks * size, self->from, (size_t)rest);
    return ASZ_OK;
}

asz_status asz_bitshuffle_unpack(const asz_bitshuffle_format *format, const void *packed, int64_t bytes,
                                 int64_t count, void *elements) {
    unpacking self = {format, packed, (const char *)packed + bytes, format->block};
    if (format->lz4)
        ASZ_TRY(take_header(&self, count * format->element_bytes));
    if (self.block == 0)
        self.block = BLOCK_BYTES / format->element_bytes;
    if (self.block % 8 != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "its blocks of %" PRId64 " values are no multiple of 8", self.block);
    const int64_t longest = asz_min(self.block, count);
    char *work = malloc((size_t)(longest * (WORD_BYTES + format->element_bytes)));
    if (work == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to decompress it");
    self.words = work;
    self.planes = work + longest * WORD_BYTES;
    const asz_status status = take_blocks(&self, count, elements);
    free(work);
    return status;
}
