#include "spec/hdf5/attributes.h"

#include <stdio.h>
#include <string.h>

#include "base/sizes.h"

static asz_status put(hid_t object, const char *name, hid_t type, hsize_t count, const void *values) {
    ASZ_HDF5_LOCAL space = count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, NULL);
    ASZ_HDF5_LOCAL attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    ASZ_HDF5_WRITE(attribute);
    ASZ_HDF5_WRITE(H5Awrite(attribute, type, values));
    return ASZ_OK;
}

asz_status asz_hdf5_put(hid_t object, const char *name, hid_t type, const void *value) {
    return put(object, name, type, 1, value);
}

static asz_status put_texts(hid_t object, const char *name, size_t length, hsize_t count,
                            const void *values) {
    ASZ_HDF5_LOCAL type = H5Tcopy(H5T_C_S1);
    ASZ_HDF5_WRITE(H5Tset_size(type, length));
    return put(object, name, type, count, values);
}

asz_status asz_hdf5_put_text(hid_t object, const char *name, const char *text) {
    return put_texts(object, name, text[0] != '\0' ? strlen(text) : 1, 1, text);
}

asz_status asz_hdf5_put_labels(hid_t object, const char *name, const char *const labels[ASZ_HDF5_RANK]) {
    return put_texts(object, name, H5T_VARIABLE, ASZ_HDF5_RANK, labels);
}

/* HDF5 converts a damaged type without looking, so only the usual ones pass. */
bool asz_hdf5_is_number(hid_t type) {
    const hid_t usual[] = {H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_STD_U8LE,  H5T_STD_I8LE,  H5T_STD_U16LE,
                           H5T_STD_I16LE,  H5T_STD_U32LE,  H5T_STD_I32LE, H5T_STD_U64LE, H5T_STD_I64LE};
    ASZ_HDF5_LOCAL little = H5Tcopy(type);
    (void)H5Tset_order(little, H5T_ORDER_LE);
    for (int i = 0; i < ASZ_COUNT_OF(usual); i++)
        if (H5Tequal(little, usual[i]) > 0)
            return true;
    return false;
}

static asz_status get_variable_text(hid_t attribute, hid_t type, asz_hdf5_value *value) {
    char *text = NULL;
    ASZ_HDF5_READ(H5Aread(attribute, type, (void *)&text));
    (void)snprintf(value->text, sizeof value->text, "%s", text != NULL ? text : "");
    (void)H5free_memory(text);
    return ASZ_OK;
}

/* HDF5 cuts the text, or takes its padding off, as it converts it. */
static asz_status get_fixed_text(hid_t attribute, hid_t type, asz_hdf5_value *value) {
    ASZ_HDF5_LOCAL wanted = H5Tcopy(type);
    ASZ_HDF5_READ(H5Tset_size(wanted, sizeof value->text));
    ASZ_HDF5_READ(H5Tset_strpad(wanted, H5T_STR_NULLTERM));
    ASZ_HDF5_READ(H5Aread(attribute, wanted, value->text));
    value->text[sizeof value->text - 1] = '\0';
    return ASZ_OK;
}

asz_status asz_hdf5_get(hid_t object, const char *name, asz_hdf5_value *value) {
    *value = (asz_hdf5_value){ASZ_HDF5_ABSENT};
    const htri_t exists = H5Aexists(object, name);
    if (exists <= 0)
        return asz_hdf5_check(exists, ASZ_BAD_INPUT);
    ASZ_HDF5_LOCAL attribute = H5Aopen(object, name, H5P_DEFAULT);
    ASZ_HDF5_READ(attribute);
    ASZ_HDF5_LOCAL type = H5Aget_type(attribute);
    ASZ_HDF5_LOCAL space = H5Aget_space(attribute);
    value->kind = ASZ_HDF5_OTHER;
    if (H5Sget_simple_extent_npoints(space) != 1)
        return ASZ_OK;
    if (H5Tget_class(type) == H5T_STRING) {
        value->kind = ASZ_HDF5_TEXT;
        return H5Tis_variable_str(type) > 0 ? get_variable_text(attribute, type, value)
                                            : get_fixed_text(attribute, type, value);
    }
    if (asz_hdf5_is_number(type)) {
        value->kind = ASZ_HDF5_NUMBER;
        ASZ_HDF5_READ(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value->number));
    }
    return ASZ_OK;
}
