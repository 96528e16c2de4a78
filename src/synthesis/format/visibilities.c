#include "synthesis/format/visibilities.h"

#include <strings.h>

#include "base/c_locale.h"
#include "base/error.h"

asz_status asz_vis_open(const char *path, const char *column, asz_vis_file **file) {
    *file = NULL;
    asz_file_format format;
    ASZ_TRY(asz_file_identify(path, &format));
    if (format == ASZ_FORMAT_MEASUREMENT_SET)
        return asz_measurement_set_open(path, column, file);
    if (format == ASZ_FORMAT_GZIP || format == ASZ_FORMAT_ARCHIVE)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s; unpack it first", path, asz_file_format_name(format));
    if (format != ASZ_FORMAT_UVFITS && format != ASZ_FORMAT_UVH5 && format != ASZ_FORMAT_HDF5)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s, not UVFITS, UVH5 or a Measurement Set", path,
                        asz_file_format_name(format));
    if (column != NULL && strcasecmp_l(column, "DATA", asz_c_locale()) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no column %s: only Measurement Sets have others than DATA",
                        path, column);
    return format == ASZ_FORMAT_UVFITS ? asz_uvfits_open(path, file) : asz_uvh5_open(path, file);
}
