/* Attributes that hold one number or one text. All under HDF5's lock. */
#ifndef ASZ_SPEC_HDF5_ATTRIBUTES_H
#define ASZ_SPEC_HDF5_ATTRIBUTES_H

#include "anysize/filterbank.h"
#include "spec/hdf5/library.h"

/* `type` is that of the value in memory, and in the file. */
asz_status asz_hdf5_put(hid_t object, const char *name, hid_t type, const void *value);

/* Of fixed length, which is the text's. */
asz_status asz_hdf5_put_text(hid_t object, const char *name, const char *text);

/* Of variable length, one for each dimension. */
asz_status asz_hdf5_put_labels(hid_t object, const char *name, const char *const labels[ASZ_HDF5_RANK]);

typedef struct {
    enum { ASZ_HDF5_ABSENT, ASZ_HDF5_NUMBER, ASZ_HDF5_TEXT, ASZ_HDF5_OTHER } kind;
    double number;
    char text[ASZ_FILTERBANK_TEXT_BYTES]; /* cut to fit */
} asz_hdf5_value;

/* Takes numbers and texts of any type, alone or as an array of one. */
asz_status asz_hdf5_get(hid_t object, const char *name, asz_hdf5_value *value);

/* Whether `type` is an integer or a floating-point number that HDF5 can safely convert. */
bool asz_hdf5_is_number(hid_t type);

#endif
