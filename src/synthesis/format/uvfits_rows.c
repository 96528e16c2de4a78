/* Reading groups, a cache's worth at a time. */
#include <inttypes.h>

#include "base/file_io.h"
#include "base/sizes.h"
#include "synthesis/format/big_endian.h"
#include "synthesis/format/uvfits.h"

/* A call of the system costs about as much as copying the gap. */
enum { BATCH_BYTES = 256 << 10, GAP_BYTES = 4 << 10 };

asz_status asz_uvfits_read_bytes(const asz_uvfits *self, int64_t offset, void *data, int64_t bytes) {
    const int64_t got = asz_read_at(self->descriptor, offset, data, bytes);
    if (got < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot read: %m");
    if (got < bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the file was truncated while it was being read");
    return ASZ_OK;
}

double asz_uvfits_word(const asz_uvfits *self, const char *word) {
    union {
        uint16_t bits16;
        uint32_t bits32;
        uint64_t bits64;
        float real32;
        double real64;
    } number;
    if (self->word_bytes == 4) {
        memcpy(&number, word, 4);
        number.bits32 = be32toh(number.bits32);
        return self->bits < 0 ? (double)number.real32 : (double)(int32_t)number.bits32;
    }
    if (self->word_bytes == 8) {
        memcpy(&number, word, 8);
        number.bits64 = be64toh(number.bits64);
        return self->bits < 0 ? number.real64 : (double)(int64_t)number.bits64;
    }
    if (self->word_bytes == 1)
        return (unsigned char)*word;
    memcpy(&number, word, 2);
    return (int16_t)be16toh(number.bits16);
}

void asz_uvfits_parameters(const asz_uvfits *self, const char *group, double values[ASZ_GROUP_ROLES]) {
    memcpy(values, self->zeros, sizeof self->zeros);
    for (const asz_group_term *term = self->terms; term < self->terms + self->term_count; term++)
        values[term->role] +=
            term->scale * asz_uvfits_word(self, group + (int64_t)term->index * self->word_bytes);
}

/* BASELINE has two encodings, which one file may mix, and the subarray in its hundredths. */
void asz_uvfits_baseline(const asz_uvfits *self, const double values[ASZ_GROUP_ROLES], int stations[2],
                         int *subarray) {
    const int code = (int)asz_max(0, asz_vis_whole(values[ASZ_GROUP_BASELINE] - 0.495));
    *subarray = asz_vis_whole(self->has[ASZ_GROUP_SUBARRAY] ? values[ASZ_GROUP_SUBARRAY] - 1
                                                            : 100 * (values[ASZ_GROUP_BASELINE] - code));
    if (self->has[ASZ_GROUP_FIRST_STATION] && self->has[ASZ_GROUP_SECOND_STATION]) {
        stations[0] = asz_vis_whole(values[ASZ_GROUP_FIRST_STATION]);
        stations[1] = asz_vis_whole(values[ASZ_GROUP_SECOND_STATION]);
    } else {
        stations[0] = code < 65536 ? code / 256 : (code - 65536) / 2048;
        stations[1] = code < 65536 ? code % 256 : (code - 65536) % 2048;
    }
}

static asz_status find_stations(const asz_uvfits *self, const double values[ASZ_GROUP_ROLES],
                                int32_t *stations) {
    int numbers[2], index;
    asz_uvfits_baseline(self, values, numbers, &index);
    const bool listed = index >= 0 && index < ASZ_MOST_SUBARRAYS && self->subarrays[index].count > 0;
    const asz_subarray *subarray = &self->subarrays[listed ? index : 0];
    for (int i = 0; i < 2; i++) {
        if (numbers[i] < subarray->lowest || numbers[i] - subarray->lowest >= subarray->count)
            return ASZ_FAIL(ASZ_BAD_INPUT, "a row has station %d, which its AN table lacks", numbers[i]);
        stations[i] = subarray->first + numbers[i] - subarray->lowest;
    }
    return ASZ_OK;
}

static asz_status find_field(const asz_uvfits *self, int number, int32_t *field) {
    const int *numbers = self->source_numbers, count = self->file.field_count;
    *field =
        numbers != NULL && number >= 1 && number <= count && numbers[number - 1] == number ? number - 1 : 0;
    while (numbers != NULL && count > 1 && numbers[*field] != number)
        if (++*field == count)
            return ASZ_FAIL(ASZ_BAD_INPUT, "a row has source %d, which its SU table lacks", number);
    return ASZ_OK;
}

static asz_status take_coordinates(const asz_uvfits *self, const double values[ASZ_GROUP_ROLES],
                                   const asz_vis_rows *rows, int64_t row) {
    for (int i = 0; i < 3 && rows->uvw != NULL; i++)
        rows->uvw[3 * row + i] = values[ASZ_GROUP_U + i] * self->metres;
    if (rows->times != NULL)
        rows->times[row] = values[ASZ_GROUP_DATE] * ASZ_DAY_SECONDS;
    if (rows->stations != NULL)
        ASZ_TRY(find_stations(self, values, rows->stations + 2 * row));
    return rows->fields != NULL
               ? find_field(self, asz_vis_whole(values[ASZ_GROUP_SOURCE]), rows->fields + row)
               : ASZ_OK;
}

/* Nearly every file is so. */
static bool is_plain(const asz_uvfits *self) {
    return self->bits == FLOAT_IMG && self->scale == 1 && self->zero == 0 && self->parts.length == 3 &&
           self->parts.stride == 4 && (self->stokes.length == 1 || self->stokes.stride == 12) &&
           (self->channels.length == 1 || self->channels.stride == 12 * self->stokes.length);
}

static void take_plain_samples(const char *from, int64_t count, asz_complex64 *values, float *weights) {
    int64_t i = 0;
    for (; i + 4 <= count; i += 4, from += 48) {
        const asz_four_floats a = asz_swap_four(from), b = asz_swap_four(from + 16),
                              c = asz_swap_four(from + 32);
        const asz_four_floats ab = __builtin_shufflevector(a, b, 2, 3, 4, 5);
        const asz_four_floats pairs[] = {__builtin_shufflevector(a, ab, 0, 1, 5, 6),
                                         __builtin_shufflevector(b, c, 2, 3, 5, 6)};
        const asz_four_floats thirds = __builtin_shufflevector(ab, c, 0, 3, 4, 7);
        memcpy(values + i, pairs, sizeof pairs);
        memcpy(weights + i, &thirds, sizeof thirds);
    }
    for (; i < count; i++, from += 12) {
        asz_swap_floats(values + i, from, 2);
        asz_swap_floats(weights + i, from + 8, 1);
    }
}

/* With a COMPLEX axis of 2, the group may have one weight and one scale for all its samples. */
static void take_any_samples(const asz_uvfits *self, const double parameters[ASZ_GROUP_ROLES],
                             const char *from, int64_t channels, asz_complex64 *values, float *weights) {
    const bool paired = self->parts.length == 2;
    const double factor = paired && self->has[ASZ_GROUP_SCALE] ? parameters[ASZ_GROUP_SCALE] : 1;
    for (int64_t c = 0; c < channels; c++)
        for (int64_t s = 0; s < self->stokes.length; s++) {
            const char *sample = from + c * self->channels.stride + s * self->stokes.stride;
            double parts[] = {0, 0, self->has[ASZ_GROUP_WEIGHT] ? parameters[ASZ_GROUP_WEIGHT] : 1};
            bool blank = false;
            for (int p = 0; p < (paired ? 2 : 3); p++) {
                const double word = asz_uvfits_word(self, sample + p * self->parts.stride);
                blank |= word == self->blank;
                parts[p] = (word * self->scale + self->zero) * factor;
            }
            *values++ = (asz_complex64){(float)parts[0], (float)parts[1]};
            *weights++ = blank ? 0 : (float)parts[2];
        }
}

asz_status asz_uvfits_span(const asz_uvfits *self, const asz_vis_rows *rows, asz_group_span *span) {
    ASZ_TRY(asz_vis_check_request(&self->file, rows));
    *span =
        (asz_group_span){self->parameter_bytes, .batch_groups = asz_max(1, BATCH_BYTES / self->group_bytes)};
    if (rows->values != NULL && rows->channels > 0) {
        span->first_byte += rows->window % self->bands.length * self->bands.stride +
                            rows->first_channel * self->channels.stride;
        span->bytes = (rows->channels - 1) * self->channels.stride +
                      (self->stokes.length - 1) * self->stokes.stride +
                      (self->parts.length - 1) * self->parts.stride + self->word_bytes;
    }
    span->sparse =
        self->group_bytes - self->parameter_bytes - span->bytes > (span->bytes > 0 ? 2L : 1L) * GAP_BYTES;
    if (span->sparse)
        span->batch_groups = 1;
    return ASZ_OK;
}

asz_group_run asz_uvfits_batch(const asz_uvfits *self, const asz_vis_rows *rows, const asz_group_span *span,
                               int64_t done) {
    const asz_uvfits_setup *setup = &self->setups[rows->window / self->bands.length];
    const int64_t row = rows->first_row + done;
    const asz_group_run *run = setup->runs;
    for (int64_t left = setup->run_count; left > 1; left -= left / 2)
        run += run[left / 2].first_row <= row ? left / 2 : 0;
    const int64_t skipped = row - run->first_row;
    return (asz_group_run){run->first_group + skipped, row,
                           asz_min(asz_min(run->count - skipped, rows->rows - done), span->batch_groups)};
}

static bool needs_parameters(const asz_uvfits *self, const asz_vis_rows *rows) {
    return rows->uvw != NULL || rows->times != NULL || rows->stations != NULL || rows->fields != NULL ||
           self->parts.length == 2;
}

/* The groups lie in the buffer as in the file, but for the gaps of a sparse span. */
static asz_status fetch(const asz_uvfits *self, const asz_group_span *span, asz_group_run batch,
                        bool parameters, char *buffer) {
    const int64_t offset = self->start + batch.first_group * self->group_bytes;
    if (!span->sparse || span->first_byte < GAP_BYTES)
        return asz_uvfits_read_bytes(self, offset, buffer,
                                     (batch.count - 1) * self->group_bytes + span->first_byte + span->bytes);
    if (parameters)
        ASZ_TRY(asz_uvfits_read_bytes(self, offset, buffer, self->parameter_bytes));
    return asz_uvfits_read_bytes(self, offset + span->first_byte, buffer + span->first_byte, span->bytes);
}

static asz_status read_batches(const asz_uvfits *self, const asz_vis_rows *rows, const asz_group_span *span,
                               char *buffer) {
    const bool parameters = needs_parameters(self, rows), plain = is_plain(self);
    const int64_t samples = rows->channels * self->stokes.length;
    double values[ASZ_GROUP_ROLES] = {0};
    for (int64_t row = 0; row < rows->rows;) {
        const asz_group_run batch = asz_uvfits_batch(self, rows, span, row);
        ASZ_TRY(fetch(self, span, batch, parameters, buffer));
        for (int64_t i = 0; i < batch.count; i++, row++) {
            const char *group = buffer + i * self->group_bytes, *from = group + span->first_byte;
            if (parameters) {
                asz_uvfits_parameters(self, group, values);
                ASZ_TRY(take_coordinates(self, values, rows, row));
            }
            if (span->bytes > 0 && plain)
                take_plain_samples(from, samples, rows->values + row * samples,
                                   rows->weights + row * samples);
            else if (span->bytes > 0)
                take_any_samples(self, values, from, rows->channels, rows->values + row * samples,
                                 rows->weights + row * samples);
        }
    }
    return ASZ_OK;
}

asz_status asz_uvfits_read(asz_vis_file *file, const asz_vis_rows *rows) {
    const asz_uvfits *self = (asz_uvfits *)file;
    asz_group_span span;
    ASZ_TRY(asz_vis_blame(file, asz_uvfits_span(self, rows, &span)));
    char *buffer = malloc((size_t)(span.batch_groups * self->group_bytes));
    const asz_status status = buffer != NULL ? read_batches(self, rows, &span, buffer)
                                             : ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read it");
    free(buffer);
    return asz_vis_blame(file, status);
}
