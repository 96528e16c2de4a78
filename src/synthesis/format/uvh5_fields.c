/* Phase centres: a catalogue of groups, a catalogue of JSON texts, or before those a few keys in the header.
 */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/decimal.h"
#include "synthesis/format/uvh5.h"

enum { WORD_BYTES = 32, JSON_BYTES = 1 << 16, MOST_FIELDS = 1 << 20 };

static asz_status set_frame(asz_vis_field *field, const char *frame, double epoch) {
    if (!field->phased)
        field->ra = field->dec = 0;
    else if (strncasecmp_l(frame, "fk", 2, asz_c_locale()) == 0)
        field->equinox = epoch > 0 ? epoch : frame[2] == '4' ? 1950 : 2000;
    else if (frame[0] != '\0' && strcasecmp_l(frame, "icrs", asz_c_locale()) != 0 &&
             strcasecmp_l(frame, "gcrs", asz_c_locale()) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "a phase centre is in the frame '%s', not in ICRS, FK5 or FK4", frame);
    return ASZ_OK;
}

static bool follows_the_sky(const char *type) {
    return strcmp(type, "sidereal") == 0 || strcmp(type, "ephem") == 0 || strcmp(type, "phased") == 0;
}

typedef struct {
    const char *name, *type, *frame, *ra, *dec, *epoch;
} key_names;

static const key_names in_catalogue = {"cat_name", "cat_type", "cat_frame",
                                       "cat_lon",  "cat_lat",  "cat_epoch"};
static const key_names in_header = {"object_name",     "phase_type",       "phase_center_frame",
                                    "phase_center_ra", "phase_center_dec", "phase_center_epoch"};

static asz_status read_keys(hid_t group, const key_names *keys, asz_vis_field *field) {
    char type[WORD_BYTES], frame[WORD_BYTES];
    asz_uvh5_text(group, keys->name, field->name, sizeof field->name);
    asz_uvh5_text(group, keys->type, type, sizeof type);
    asz_uvh5_text(group, keys->frame, frame, sizeof frame);
    field->phased = follows_the_sky(type);
    field->ra = asz_uvh5_number(group, keys->ra, NAN);
    field->dec = asz_uvh5_number(group, keys->dec, NAN);
    return set_frame(field, frame, asz_uvh5_number(group, keys->epoch, 0));
}

/* The texts are flat, and come from one writer. Of a list this gives the first value. */
static void json_word(const char *json, const char *key, char word[WORD_BYTES]) {
    (void)snprintf(word, WORD_BYTES, "\"%s\":", key);
    const char *value = strstr(json, word);
    value = value != NULL ? value + strlen(word) : "";
    value += strspn(value, " [\"");
    (void)snprintf(word, WORD_BYTES, "%.*s", (int)strcspn(value, "\",]}"), value);
}

static double json_number(const char *json, const char *key) {
    char word[WORD_BYTES], *end = NULL;
    json_word(json, key, word);
    const double number = asz_decimal_strtod(word, &end);
    return end != word ? number : NAN;
}

static asz_status read_json(hid_t catalogue, const char *name, asz_vis_field *field, int *number) {
    char json[JSON_BYTES], type[WORD_BYTES], frame[WORD_BYTES];
    asz_uvh5_text(catalogue, name, json, sizeof json);
    json_word(json, in_catalogue.type, type);
    json_word(json, in_catalogue.frame, frame);
    if (type[0] == '\0')
        return ASZ_FAIL(ASZ_BAD_INPUT, "its phase centre '%s' is damaged", name);
    (void)snprintf(field->name, sizeof field->name, "%.71s", name);
    field->phased = follows_the_sky(type);
    field->ra = json_number(json, in_catalogue.ra);
    field->dec = json_number(json, in_catalogue.dec);
    *number = asz_vis_whole(json_number(json, "cat_id"));
    return set_frame(field, frame, json_number(json, in_catalogue.epoch));
}

/* They are listed as text, with 10 before 2, and are kept in the order of their numbers. */
static asz_status add_entry(asz_uvh5 *self, hid_t catalogue, int index) {
    char name[256] = "";
    ASZ_HDF5_READ(H5Lget_name_by_idx(catalogue, ".", H5_INDEX_NAME, H5_ITER_INC, (hsize_t)index, name,
                                     sizeof name, H5P_DEFAULT));
    asz_vis_field field = {0};
    int number = (int)strtol(name, NULL, 10);
    ASZ_HDF5_LOCAL group = H5Gopen2(catalogue, name, H5P_DEFAULT);
    ASZ_TRY(group >= 0 ? read_keys(group, &in_catalogue, &field)
                       : read_json(catalogue, name, &field, &number));
    for (; index > 0 && self->field_numbers[index - 1] > number; index--) {
        self->field_numbers[index] = self->field_numbers[index - 1];
        self->file.fields[index] = self->file.fields[index - 1];
    }
    self->field_numbers[index] = number;
    self->file.fields[index] = field;
    return ASZ_OK;
}

asz_status asz_uvh5_read_fields(asz_uvh5 *self) {
    ASZ_HDF5_LOCAL catalogue = H5Gopen2(self->header, "phase_center_catalog", H5P_DEFAULT);
    H5G_info_t facts = {.nlinks = 1};
    if (catalogue >= 0)
        ASZ_HDF5_READ(H5Gget_info(catalogue, &facts));
    if (facts.nlinks < 1 || facts.nlinks > MOST_FIELDS ||
        (catalogue < 0 && !asz_uvh5_has(self->header, in_header.type)))
        return ASZ_FAIL(ASZ_BAD_INPUT, "its phase_center_catalog is missing or damaged");
    self->file.fields = calloc(facts.nlinks, sizeof *self->file.fields);
    self->field_numbers = calloc(facts.nlinks, sizeof *self->field_numbers);
    if (self->file.fields == NULL || self->field_numbers == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for its phase centres");
    self->file.field_count = (int)facts.nlinks;
    if (catalogue < 0)
        return read_keys(self->header, &in_header, self->file.fields);
    for (int i = 0; i < self->file.field_count; i++)
        ASZ_TRY(add_entry(self, catalogue, i));
    return ASZ_OK;
}
