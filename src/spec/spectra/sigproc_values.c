/* Places here count values from the first one, since a value may be part of a byte. */
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/spectra/sigproc.h"

enum {
    GULP_BYTES = 64 << 10,
    CHEAP_GAP_BYTES = 4 << 10, /* reading past so much costs less than another call */
};

/* With room for the parts of bytes at its ends. */
typedef uint16_t gulp[GULP_BYTES / 2 + 1];

/* The first value of a byte is in its lowest bits. Flipping the sign bit and taking its weight off reads
 * two's complement. */
static inline float part_of_byte(int byte, int place, int bits, int sign) {
    return (float)(((byte >> place * bits & ((1 << bits) - 1)) ^ sign) - sign);
}

/* `bits` is a constant where this is called, so that the loop over whole bytes becomes vectors. */
__attribute__((always_inline)) static inline void unpack_bytes(const uint8_t *restrict from, int64_t first,
                                                               int64_t count, int bits, int sign,
                                                               float *restrict to) {
    const int parts = 8 / bits;
    const int64_t end = first + count;
    for (; first < end && first % parts != 0; first++)
        *to++ = part_of_byte(from[first / parts], (int)(first % parts), bits, sign);
    for (int64_t byte = first / parts; byte < end / parts; byte++, first += parts)
        for (int place = 0; place < parts; place++)
            *to++ = part_of_byte(from[byte], place, bits, sign);
    for (; first < end; first++)
        *to++ = part_of_byte(from[first / parts], (int)(first % parts), bits, sign);
}

static void unpack(const asz_sigproc *self, const uint16_t *restrict words, int64_t first, int64_t count,
                   float *restrict to) {
    const uint8_t *bytes = (const uint8_t *)words;
    if (self->bits == 32) {
        memcpy(to, bytes + 4 * first, (size_t)count * sizeof *to);
        return;
    }
    const int sign = self->is_signed ? 1 << (self->bits - 1) : 0;
    if (self->bits == 16)
        for (int64_t i = 0; i < count; i++)
            to[i] = (float)((words[first + i] ^ sign) - sign);
    else if (self->bits == 8)
        unpack_bytes(bytes, first, count, 8, sign, to);
    else if (self->bits == 4)
        unpack_bytes(bytes, first, count, 4, sign, to);
    else if (self->bits == 2)
        unpack_bytes(bytes, first, count, 2, sign, to);
    else
        unpack_bytes(bytes, first, count, 1, sign, to);
}

/* Reads the bytes that hold these values. */
static asz_status fetch(const asz_sigproc *self, int64_t place, int64_t count, void *to) {
    const int64_t start = place * self->bits / 8, end = asz_ceil_div((place + count) * self->bits, 8);
    return asz_raw_file_read(&self->file, self->descriptor, self->header_bytes + start, to, end - start);
}

static int64_t place_in_byte(const asz_sigproc *self, int64_t place) {
    return place * self->bits % 8 / self->bits;
}

static int64_t values_in(const asz_sigproc *self, int64_t bytes) {
    return bytes * 8 / self->bits;
}

static asz_status read_run(const asz_sigproc *self, int64_t place, int64_t count, float *values) {
    if (self->bits == 32)
        return fetch(self, place, count, values);
    gulp packed;
    for (int64_t done = 0; done < count; done += values_in(self, GULP_BYTES)) {
        const int64_t some = asz_min(count - done, values_in(self, GULP_BYTES));
        ASZ_TRY(fetch(self, place + done, some, packed));
        unpack(self, packed, place_in_byte(self, place + done), some, values + done);
    }
    return ASZ_OK;
}

/* Several rows at a call, with what lies between them. */
static asz_status read_close_rows(const asz_sigproc *self, int64_t place, const asz_filterbank_box *box,
                                  float *values) {
    const int64_t pitch = self->planes * self->channels, width = box->channel_count;
    const int64_t most_rows = values_in(self, GULP_BYTES) / pitch;
    gulp packed;
    for (int64_t done = 0; done < box->row_count; done += most_rows) {
        const int64_t rows = asz_min(box->row_count - done, most_rows), start = place + done * pitch;
        ASZ_TRY(fetch(self, start, (rows - 1) * pitch + width, packed));
        const int64_t first = place_in_byte(self, start);
        for (int64_t row = 0; row < rows; row++)
            unpack(self, packed, first + row * pitch, width, values + (done + row) * width);
    }
    return ASZ_OK;
}

asz_status asz_sigproc_read(const asz_sigproc *sigproc, const asz_filterbank_box *box, float *values) {
    const int64_t pitch = sigproc->planes * sigproc->channels, width = box->channel_count;
    const int64_t place = box->first_row * pitch + box->plane * sigproc->channels + box->first_channel;
    if (width == pitch)
        return read_run(sigproc, place, box->row_count * width, values);
    if (pitch - width <= values_in(sigproc, CHEAP_GAP_BYTES) && pitch <= values_in(sigproc, GULP_BYTES))
        return read_close_rows(sigproc, place, box, values);
    for (int64_t row = 0; row < box->row_count; row++)
        ASZ_TRY(read_run(sigproc, place + row * pitch, width, values + row * width));
    return ASZ_OK;
}
