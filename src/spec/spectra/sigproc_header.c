#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/format/filterbank.h"
#include "spec/spectra/sigproc.h"

enum {
    LONGEST_TEXT = 4096, /* SIGPROC keeps to 80 bytes, but others write whole paths */
    MOST_KEYS = 1 << 22, /* a table of frequencies has one for each channel */
    ABSENT = INT32_MIN,
    TIME_SERIES = 2,
    FOLDED_PROFILES = 3,
};

/* Of a channel's width: tables are often rounded to single precision. */
#define EVEN_SPACING 0.05

typedef struct {
    FILE *stream;
    int64_t offset;
    asz_filterbank_header *header;
    int32_t channels, length;
    int8_t sign;
    struct {
        int64_t count;
        double first, latest, least_step, most_step;
    } table;
} parser;

static asz_status take(parser *self, void *to, int64_t bytes) {
    self->offset += bytes;
    if (fread(to, 1, (size_t)bytes, self->stream) == (size_t)bytes)
        return ASZ_OK;
    return ferror(self->stream) ? ASZ_FAIL(ASZ_IO_ERROR, "cannot read: %m")
                                : ASZ_FAIL(ASZ_BAD_INPUT, "the file ends before HEADER_END");
}

static asz_status take_text(parser *self, char text[ASZ_FILTERBANK_TEXT_BYTES]) {
    int32_t length = 0;
    char whole[LONGEST_TEXT];
    ASZ_TRY(take(self, &length, sizeof length));
    if (length < 0 || length > LONGEST_TEXT)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the header is damaged: the string at byte %lld claims %d bytes",
                        (long long)self->offset - 4, length);
    ASZ_TRY(take(self, whole, length));
    while (length > 0 && whole[length - 1] == ' ')
        length--;
    (void)snprintf(text, ASZ_FILTERBANK_TEXT_BYTES, "%.*s", length, whole);
    return ASZ_OK;
}

static asz_status take_table_entry(parser *self) {
    double frequency = 0;
    ASZ_TRY(take(self, &frequency, sizeof frequency));
    if (self->table.count++ == 0) {
        self->table.first = frequency;
    } else {
        self->table.least_step = fmin(self->table.least_step, frequency - self->table.latest);
        self->table.most_step = fmax(self->table.most_step, frequency - self->table.latest);
    }
    self->table.latest = frequency;
    return ASZ_OK;
}

/* The format does not say how long a value is, so an unknown key cannot be skipped. */
static asz_status take_value(parser *self, const char *key) {
    asz_filterbank_header *header = self->header;
    int64_t unused = 0;
    const struct {
        const char *key;
        void *target;
        int bytes;
    } numbers[] = {
        {"machine_id", &header->machine, 4},
        {"telescope_id", &header->telescope, 4},
        {"data_type", &header->data_type, 4},
        {"nbeams", &header->beams, 4},
        {"ibeam", &header->beam, 4},
        {"refbeam", &header->reference_beam, 4},
        {"nbits", &header->bits, 4},
        {"nifs", &header->planes, 4},
        {"nchans", &self->channels, 4},
        {"nfpc", &self->length, 4},
        {"signed", &self->sign, 1},
        {"src_raj", &header->right_ascension, 8},
        {"src_dej", &header->declination, 8},
        {"az_start", &header->azimuth, 8},
        {"za_start", &header->zenith_angle, 8},
        {"fch1", &header->first_frequency, 8},
        {"foff", &header->channel_width, 8},
        {"tstart", &header->start_mjd, 8},
        {"tsamp", &header->row_time, 8},
        {"barycentric", &unused, 4},
        {"pulsarcentric", &unused, 4},
        {"nsamples", &unused, 4}, /* often stale; the file's size counts */
        {"nbins", &unused, 4},
        {"npuls", &unused, 8},
        {"refdm", &unused, 8},
        {"period", &unused, 8},
        {"FREQUENCY_START", &unused, 0},
        {"FREQUENCY_END", &unused, 0},
    };
    if (strcmp(key, "fchannel") == 0)
        return take_table_entry(self);
    if (strcmp(key, "source_name") == 0)
        return take_text(self, header->source);
    if (strcmp(key, "rawdatafile") == 0)
        return take_text(self, header->raw_file);
    for (int i = 0; i < ASZ_COUNT_OF(numbers); i++)
        if (strcmp(key, numbers[i].key) == 0)
            return take(self, numbers[i].target, numbers[i].bytes);
    return ASZ_FAIL(ASZ_BAD_INPUT, "the header has the unknown key '%s'", key);
}

static asz_status take_keys(parser *self) {
    char key[ASZ_FILTERBANK_TEXT_BYTES], start[16];
    ASZ_TRY(take(self, start, sizeof start));
    if (start[0] == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "it is big-endian, and only little-endian SIGPROC files are read");
    for (int i = 0; i < MOST_KEYS; i++) {
        ASZ_TRY(take_text(self, key));
        if (strcmp(key, "HEADER_END") == 0)
            return ASZ_OK;
        ASZ_TRY(take_value(self, key));
    }
    return ASZ_FAIL(ASZ_BAD_INPUT, "the header has no HEADER_END within %d keys", MOST_KEYS);
}

static asz_status apply_table(parser *self) {
    if (self->table.count == 0)
        return ASZ_OK;
    const double step = (self->table.latest - self->table.first) / (double)asz_max(self->table.count - 1, 1);
    if (self->table.most_step - self->table.least_step > EVEN_SPACING * fabs(step))
        return ASZ_FAIL(ASZ_BAD_INPUT, "its table of frequencies (fchannel) is not evenly spaced");
    self->header->first_frequency = self->table.first;
    self->header->channel_width = step;
    if (self->channels == ABSENT)
        self->channels = (int32_t)self->table.count;
    return ASZ_OK;
}

static asz_status check_count(const char *key, int32_t value) {
    if (value == ABSENT)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the header has no %s", key);
    return value > 0 ? ASZ_OK : ASZ_FAIL(ASZ_BAD_INPUT, "%s is %d, and must be at least 1", key, value);
}

static asz_status check_shape(parser *self) {
    const asz_filterbank_header *header = self->header;
    if (header->data_type == FOLDED_PROFILES)
        return ASZ_FAIL(ASZ_BAD_INPUT, "data_type is 3: it holds folded profiles, not spectra");
    if (header->data_type == TIME_SERIES && self->channels == ABSENT)
        self->channels = 1;
    ASZ_TRY(check_count("nchans", self->channels));
    ASZ_TRY(check_count("nifs", header->planes));
    ASZ_TRY(check_count("nbits", header->bits));
    if (32 % header->bits != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "nbits is %d, and must be 1, 2, 4, 8, 16 or 32", header->bits);
    return ASZ_OK;
}

asz_status asz_sigproc_parse(FILE *stream, asz_filterbank_header *header, asz_sigproc *sigproc) {
    *header = asz_filterbank_unknown();
    header->bits = ABSENT;
    parser self = {.stream = stream,
                   .header = header,
                   .channels = ABSENT,
                   .table = {.least_step = INFINITY, .most_step = -INFINITY}};
    ASZ_TRY(take_keys(&self));
    ASZ_TRY(apply_table(&self));
    ASZ_TRY(check_shape(&self));
    header->channels = self.channels;
    header->length = asz_max(self.length, 0);
    header->right_ascension = asz_filterbank_unpack_angle(header->right_ascension);
    header->declination = asz_filterbank_unpack_angle(header->declination);
    sigproc->header_bytes = self.offset;
    sigproc->channels = header->channels;
    sigproc->planes = header->planes;
    sigproc->bits = header->bits;
    sigproc->is_signed = self.sign < 0; /* SIGPROC writes -1 for signed values, and 1 for unsigned */
    return ASZ_OK;
}
