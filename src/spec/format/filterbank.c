#include "spec/format/filterbank.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/sizes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are written as they lie in memory");

enum {
    LONGEST_TEXT = 79, /* old readers keep a string and its terminator in 80 bytes */
    RAWSPEC_MACHINE = 20,
    FILTERBANK_DATA = 1,
};

int asz_filterbank_telescope(const char *name) {
    static const struct {
        const char *name;
        int32_t id;
    } known[] = {{"FAKE", 0},    {"ARECIBO", 1}, {"OOTY", 2},       {"NANCAY", 3},     {"PARKES", 4},
                 {"JODRELL", 5}, {"GBT", 6},     {"GMRT", 7},       {"EFFELSBERG", 8}, {"ATA", 9},
                 {"140FT", 9},   {"SRT", 10},    {"LEUSCHNER", 11}, {"MEERKAT", 64}};
    for (int i = 0; i < ASZ_COUNT_OF(known); i++)
        if (strcasecmp_l(name, known[i].name, asz_c_locale()) == 0)
            return known[i].id;
    return -1;
}

/* 12.5 becomes 123000.0. Rounding comes first, so that 30 minutes never turn into 29 and 59.999 seconds. */
static double packed_angle(double angle) {
    const double seconds = round(fabs(angle) * 3600e9) / 1e9, minutes = floor(seconds / 60);
    return copysign(10000 * floor(minutes / 60) + 100 * fmod(minutes, 60) + (seconds - 60 * minutes), angle);
}

double asz_filterbank_unpack_angle(double packed) {
    const double size = fabs(packed);
    return copysign(floor(size / 10000) + fmod(floor(size / 100), 100) / 60 + fmod(size, 100) / 3600, packed);
}

asz_filterbank_header asz_filterbank_unknown(void) {
    return (asz_filterbank_header){.machine = -1,
                                   .telescope = -1,
                                   .data_type = FILTERBANK_DATA,
                                   .beams = 1,
                                   .beam = -1,
                                   .reference_beam = -1,
                                   .planes = 1,
                                   .right_ascension = NAN,
                                   .declination = NAN,
                                   .azimuth = NAN,
                                   .zenith_angle = NAN,
                                   .first_frequency = NAN,
                                   .channel_width = NAN,
                                   .start_mjd = NAN,
                                   .row_time = NAN};
}

static void put(asz_filterbank *self, const void *data, size_t bytes) {
    memcpy(self->header + self->header_bytes, data, bytes);
    self->header_bytes += (int64_t)bytes;
}

/* blimpy opens no file whose header has a byte outside ASCII, so each unprintable one is spelled out, as in
 * \xe9. PRESTO and SIGPROC refuse an empty text. */
void asz_filterbank_take_text(const char *text, char to[ASZ_FILTERBANK_TEXT_BYTES]) {
    size_t length = 0;
    for (text = *text != '\0' ? text : "Unknown"; *text != '\0'; text++) {
        const unsigned char byte = (unsigned char)*text;
        char spelled[sizeof "\\xff"];
        const size_t bytes =
            (size_t)snprintf(spelled, sizeof spelled, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
        if (length + bytes > LONGEST_TEXT)
            break;
        memcpy(to + length, spelled, bytes);
        length += bytes;
    }
    to[length] = '\0';
}

static void put_string(asz_filterbank *self, const char *text) {
    const int32_t length = (int32_t)strlen(text);
    put(self, &length, sizeof length);
    put(self, text, (size_t)length);
}

static void put_integer(asz_filterbank *self, const char *key, int32_t value) {
    put_string(self, key);
    put(self, &value, sizeof value);
}

static void put_real(asz_filterbank *self, const char *key, double value) {
    put_string(self, key);
    put(self, &value, sizeof value);
}

static void put_text(asz_filterbank *self, const char *key, const char *value) {
    put_string(self, key);
    put_string(self, value);
}

/* Readers keep the last value of a key, so blank ones before it only take up room. */
static void put_padding(asz_filterbank *self, int64_t bytes) {
    const int64_t longest = ASZ_FILTERBANK_LEAST_PADDING - 1 + LONGEST_TEXT;
    while (bytes > 0) {
        const int64_t entry =
            bytes <= longest ? bytes : asz_min(longest, bytes - ASZ_FILTERBANK_LEAST_PADDING);
        char blanks[ASZ_FILTERBANK_TEXT_BYTES] = "";
        memset(blanks, ' ', (size_t)(entry - ASZ_FILTERBANK_LEAST_PADDING + 1));
        put_text(self, "rawdatafile", blanks);
        bytes -= entry;
    }
}

asz_status asz_filterbank_describe(const asz_spec_info *info, const asz_spec_product *product,
                                   asz_range channels, asz_filterbank_header *header) {
    const int64_t length = product->length, zero_bin = length / 2;
    if (length * channels.count > INT32_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s: %" PRId64 " channels at length %" PRId64
                        " pass the 2^31 - 1 that a .fil row can hold; select fewer channels",
                        info->stem, channels.count, length);
    const double width = info->bandwidth / (double)info->input.channels;
    const double from_centre =
        (double)channels.first - (double)(info->input.channels - 1) / 2 - (double)zero_bin / (double)length;
    const double frame_time = info->sample_time * (double)length;
    const double filter_delay = frame_time * (asz_spec_settled(*product).taps - 1) / 2;
    *header = (asz_filterbank_header){.machine = RAWSPEC_MACHINE,
                                      .telescope = asz_filterbank_telescope(info->telescope),
                                      .data_type = FILTERBANK_DATA,
                                      .beams = 1,
                                      .beam = info->beam,
                                      .reference_beam = info->reference_beam,
                                      .bits = 32,
                                      .planes = asz_spec_planes(&info->input, product),
                                      .channels = length * channels.count,
                                      .length = length,
                                      .right_ascension = info->right_ascension,
                                      .declination = info->declination,
                                      .first_frequency = info->frequency + width * from_centre,
                                      .channel_width = width / (double)length,
                                      .start_mjd = info->start_mjd + filter_delay / 86400,
                                      .row_time = frame_time * (double)product->summed};
    asz_filterbank_take_text(info->source, header->source);
    asz_filterbank_take_text(asz_path_name(info->first_file), header->raw_file);
    return ASZ_OK;
}

/* The keys are rawspec's, in its order: blimpy and PRESTO stop at one that they do not know. */
void asz_filterbank_encode_padded(const asz_filterbank_header *header, int64_t padding,
                                  asz_filterbank *filterbank) {
    *filterbank = (asz_filterbank){0};
    put_string(filterbank, "HEADER_START");
    put_integer(filterbank, "machine_id", header->machine);
    put_integer(filterbank, "telescope_id", header->telescope);
    put_real(filterbank, "src_raj", packed_angle(header->right_ascension));
    put_real(filterbank, "src_dej", packed_angle(header->declination));
    put_real(filterbank, "az_start", header->azimuth);
    put_real(filterbank, "za_start", header->zenith_angle);
    put_integer(filterbank, "data_type", header->data_type);
    put_real(filterbank, "fch1", header->first_frequency);
    put_real(filterbank, "foff", header->channel_width);
    put_integer(filterbank, "nchans", (int32_t)header->channels);
    put_integer(filterbank, "nbeams", header->beams);
    put_integer(filterbank, "ibeam", header->beam);
    put_integer(filterbank, "nbits", header->bits);
    put_real(filterbank, "tstart", header->start_mjd);
    put_real(filterbank, "tsamp", header->row_time);
    put_integer(filterbank, "nifs", header->planes);
    put_text(filterbank, "source_name", header->source);
    put_padding(filterbank, padding);
    put_text(filterbank, "rawdatafile", header->raw_file);
    put_string(filterbank, "HEADER_END");
}

void asz_filterbank_encode(const asz_filterbank_header *header, asz_filterbank *filterbank) {
    asz_filterbank_encode_padded(header, 0, filterbank);
}
