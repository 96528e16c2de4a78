#include "spec/hdf5/keys.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "anysize/spec.h"
#include "base/sizes.h"
#include "spec/format/filterbank.h"
#include "spec/hdf5/attributes.h"

typedef struct {
    const char *name;
    enum { INTEGER, COUNT, REAL, ANGLE, TEXT } type; /* a count is 64 bits wide in the header only */
    int offset;
    enum { USUAL, NEEDED, UNLESS_UNKNOWN } presence;
} key;

#define FIELD(name) offsetof(asz_filterbank_header, name)
static const key keys[] = {
    {"machine_id", INTEGER, FIELD(machine)},
    {"telescope_id", INTEGER, FIELD(telescope)},
    {"src_raj", ANGLE, FIELD(right_ascension)},
    {"src_dej", ANGLE, FIELD(declination)},
    {"az_start", REAL, FIELD(azimuth)},
    {"za_start", REAL, FIELD(zenith_angle)},
    {"data_type", INTEGER, FIELD(data_type)},
    {"fch1", REAL, FIELD(first_frequency), NEEDED},
    {"foff", REAL, FIELD(channel_width), NEEDED},
    {"nchans", COUNT, FIELD(channels)},
    {"nfpc", COUNT, FIELD(length), UNLESS_UNKNOWN},
    {"nbeams", INTEGER, FIELD(beams)},
    {"ibeam", INTEGER, FIELD(beam)},
    {"refbeam", INTEGER, FIELD(reference_beam), UNLESS_UNKNOWN},
    {"nbits", INTEGER, FIELD(bits)},
    {"tstart", REAL, FIELD(start_mjd)},
    {"tsamp", REAL, FIELD(row_time), NEEDED},
    {"nifs", INTEGER, FIELD(planes)},
    {"source_name", TEXT, FIELD(source)},
    {"rawdatafile", TEXT, FIELD(raw_file)},
};

static asz_status put_key(hid_t dataset, const key *self, const void *field) {
    if (self->type == TEXT)
        return asz_hdf5_put_text(dataset, self->name, field);
    if (self->type == REAL || self->type == ANGLE)
        return asz_hdf5_put(dataset, self->name, H5T_NATIVE_DOUBLE, field);
    const int value = self->type == COUNT ? (int)*(const int64_t *)field : *(const int *)field;
    if (self->presence == UNLESS_UNKNOWN && value == (self->type == COUNT ? 0 : -1))
        return ASZ_OK;
    return asz_hdf5_put(dataset, self->name, H5T_NATIVE_INT, &value);
}

/* blimpy's h5diag fails without the versions of rawspec, its library and cuFFT. */
asz_status asz_fbh5_put_keys(hid_t file, hid_t dataset, const asz_filterbank_header *header) {
    char program[ASZ_FILTERBANK_TEXT_BYTES];
    (void)snprintf(program, sizeof program, "anysize %s", asz_version());
    const char *library = NULL;
    ASZ_TRY(asz_spec_hdf5_version(&library));
    const char *const texts[][2] = {{"CLASS", "FILTERBANK"},      {"VERSION", "2.0"},
                                    {"VERSION_RAWSPEC", program}, {"VERSION_LIBRAWSPEC", program},
                                    {"VERSION_CUFFT", "none"},    {"VERSION_HDF5", library},
                                    {"BITSHUFFLE", "ENABLED"}};
    for (int i = 0; i < ASZ_COUNT_OF(texts); i++)
        ASZ_TRY(asz_hdf5_put_text(file, texts[i][0], texts[i][1]));
    for (int i = 0; i < ASZ_COUNT_OF(keys); i++)
        ASZ_TRY(put_key(dataset, &keys[i], (const char *)header + keys[i].offset));
    static const char *const labels[ASZ_HDF5_RANK] = {"time", "feed_id", "frequency"};
    return asz_hdf5_put_labels(dataset, "DIMENSION_LABELS", labels);
}

asz_status asz_fbh5_check_class(hid_t file) {
    asz_hdf5_value class;
    ASZ_TRY(asz_hdf5_get(file, "CLASS", &class));
    if (strcmp(class.text, "FILTERBANK") != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "this HDF5 file is no filterbank: it has no attribute CLASS of FILTERBANK");
    return ASZ_OK;
}

/* Such as -0:10:58.8 or 17h10m03.98s, read alike in every locale. */
static bool parse_angle(const char *text, double *angle) {
    double parts[3] = {0};
    text += strspn(text, " ");
    const char *at = text + (*text == '-' || *text == '+');
    int count = 0;
    for (; count < ASZ_COUNT_OF(parts) && *at >= '0' && *at <= '9'; count++, at += strspn(at, ": hdms")) {
        double divisor = 1;
        for (bool fraction = false; (*at >= '0' && *at <= '9') || (*at == '.' && !fraction); at++) {
            divisor *= fraction ? 10 : 1;
            fraction |= *at == '.';
            parts[count] = *at == '.' ? parts[count] : 10 * parts[count] + (*at - '0');
        }
        parts[count] /= divisor;
    }
    *angle = (*text == '-' ? -1 : 1) * (parts[0] + parts[1] / 60 + parts[2] / 3600);
    return count > 0 && *at == '\0';
}

static asz_status take_number(const key *self, double number, void *field) {
    if (self->type == REAL || self->type == ANGLE)
        *(double *)field = number;
    else if (number != floor(number) || fabs(number) > INT32_MAX)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %g, which is no 32-bit integer", self->name, number);
    else if (self->type == COUNT)
        *(int64_t *)field = (int64_t)number;
    else
        *(int *)field = (int)number;
    return ASZ_OK;
}

static asz_status get_key(hid_t dataset, const key *self, void *field) {
    asz_hdf5_value value;
    ASZ_TRY(asz_hdf5_get(dataset, self->name, &value));
    if (value.kind == ASZ_HDF5_ABSENT)
        return self->presence == NEEDED ? ASZ_FAIL(ASZ_BAD_INPUT, "the header has no %s", self->name)
                                        : ASZ_OK;
    if (value.kind == ASZ_HDF5_NUMBER && self->type != TEXT)
        return take_number(self, value.number, field);
    if (value.kind == ASZ_HDF5_TEXT && self->type == TEXT) {
        memcpy(field, value.text, sizeof value.text);
        return ASZ_OK;
    }
    if (value.kind == ASZ_HDF5_TEXT && self->type == ANGLE && parse_angle(value.text, field))
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_INPUT, "%s is not one %s", self->name, self->type == TEXT ? "text" : "number");
}

asz_status asz_fbh5_get_keys(hid_t dataset, asz_filterbank_header *header) {
    for (int i = 0; i < ASZ_COUNT_OF(keys); i++)
        ASZ_TRY(get_key(dataset, &keys[i], (char *)header + keys[i].offset));
    /* Some converters copy SIGPROC's 123000.0 for 12.5, which shows in a position that no decimal one can be.
     */
    if (fabs(header->right_ascension) > 360 || fabs(header->declination) > 90) {
        header->right_ascension = asz_filterbank_unpack_angle(header->right_ascension);
        header->declination = asz_filterbank_unpack_angle(header->declination);
    }
    return ASZ_OK;
}
