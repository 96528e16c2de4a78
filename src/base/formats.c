#include "base/formats.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_io.h"
#include "base/sizes.h"

enum { CARD_BYTES = 80, KEY_BYTES = 8, TELLING_BYTES = 512, LOOKED_AT_BYTES = 4096 };

#define MARK(text) text, sizeof(text) - 1

static const struct {
    const char *text;
    int64_t bytes, offset;
    asz_file_format format;
} marks[] = {
    {MARK("\x0c\0\0\0HEADER_START"), 0, ASZ_FORMAT_SIGPROC},
    {MARK("\0\0\0\x0cHEADER_START"), 0, ASZ_FORMAT_SIGPROC},
    {MARK("\x89HDF\r\n\x1a\n"), 0, ASZ_FORMAT_HDF5},
    {MARK("BITPIX  ="), CARD_BYTES, ASZ_FORMAT_FITS},
    {MARK("\x89PNG\r\n\x1a\n"), 0, ASZ_FORMAT_PNG},
    {MARK("# vtk DataFile"), 0, ASZ_FORMAT_VTK},
    {MARK("\x1f\x8b\x08"), 0, ASZ_FORMAT_GZIP},
    {MARK("PK\x03\x04"), 0, ASZ_FORMAT_ARCHIVE},
    {MARK("\xfd\x37zXZ"), 0, ASZ_FORMAT_ARCHIVE},
    {MARK("\x28\xb5\x2f\xfd"), 0, ASZ_FORMAT_ARCHIVE},
    {MARK("1AY&SY"), 4, ASZ_FORMAT_ARCHIVE},
    {MARK("ustar\0"), 257, ASZ_FORMAT_ARCHIVE},
    {MARK("ustar  \0"), 257, ASZ_FORMAT_ARCHIVE},
};

const char *asz_file_format_name(asz_file_format format) {
    static const char *const names[] = {[ASZ_FORMAT_UNKNOWN] = "of an unknown format",
                                        [ASZ_FORMAT_TEXT] = "a text file",
                                        [ASZ_FORMAT_GUPPI_RAW] = "a GUPPI RAW recording",
                                        [ASZ_FORMAT_SIGPROC] = "a SIGPROC filterbank file",
                                        [ASZ_FORMAT_HDF5] = "an HDF5 file",
                                        [ASZ_FORMAT_FITS] = "a FITS file",
                                        [ASZ_FORMAT_PNG] = "a PNG picture",
                                        [ASZ_FORMAT_GZIP] = "compressed with gzip",
                                        [ASZ_FORMAT_ARCHIVE] = "an archive (tar, zip, bzip2, xz or zstd)",
                                        [ASZ_FORMAT_UVFITS] = "a UVFITS file",
                                        [ASZ_FORMAT_FITS_IMAGE] = "a FITS image",
                                        [ASZ_FORMAT_UVH5] = "a UVH5 file",
                                        [ASZ_FORMAT_MEASUREMENT_SET] = "a Measurement Set",
                                        [ASZ_FORMAT_VTK] = "a VTK file, which ParaView and VisIt open",
                                        [ASZ_FORMAT_HAUL] = "a haul of Life soups"};
    return names[(unsigned)format < ASZ_COUNT_OF(names) ? format : ASZ_FORMAT_UNKNOWN];
}

static bool is_text(const unsigned char *start, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++)
        if (start[i] < ' ' && start[i] != '\n' && start[i] != '\r' && start[i] != '\t')
            return false;
    return bytes > 0;
}

/* RAW has no mark of its own. It starts with cards, of which the first few may be comments. */
static bool has_cards(const unsigned char *start, int64_t bytes) {
    if (memchr(start, '\n', (size_t)asz_min(bytes, CARD_BYTES)) != NULL)
        return false;
    for (int64_t at = 0; at + KEY_BYTES < bytes && is_text(start + at, KEY_BYTES); at += CARD_BYTES)
        if (start[at + KEY_BYTES] == '=')
            return true;
    return false;
}

asz_file_format asz_format_of(const void *start, int64_t bytes) {
    bytes = asz_min(bytes, TELLING_BYTES);
    for (int i = 0; i < ASZ_COUNT_OF(marks); i++)
        if (marks[i].offset + marks[i].bytes <= bytes &&
            memcmp((const char *)start + marks[i].offset, marks[i].text, (size_t)marks[i].bytes) == 0)
            return marks[i].format;
    if (has_cards(start, bytes))
        return ASZ_FORMAT_GUPPI_RAW;
    return is_text(start, bytes) ? ASZ_FORMAT_TEXT : ASZ_FORMAT_UNKNOWN;
}

asz_status asz_check_not_partial(const char *path) {
    const char *ending = strrchr(path, '.');
    if (ending != NULL && strcmp(ending, ".partial") == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s is the unfinished output of a run that was killed or still goes on", path);
    return ASZ_OK;
}

static bool exists(const char *path, const char *ending) {
    char whole[ASZ_PATH_BYTES];
    return snprintf(whole, sizeof whole, "%s%s", path, ending) < (int)sizeof whole &&
           access(whole, F_OK) == 0;
}

static bool calls_itself_a_set(const char *path) {
    static const char type[] = "Type = Measurement Set";
    char name[ASZ_PATH_BYTES], start[sizeof type] = "";
    const bool fits = snprintf(name, sizeof name, "%s/table.info", path) < (int)sizeof name;
    const int descriptor = fits ? asz_open_to_read(name) : -1;
    if (descriptor < 0)
        return false;
    const ssize_t bytes = read(descriptor, start, sizeof start - 1);
    (void)close(descriptor);
    return bytes > 0 && strcmp(start, type) == 0;
}

/* CASA's images and calibration tables have a table.dat too. A selection of another set has no subtables. */
static bool is_measurement_set(const char *path) {
    return exists(path, "/table.dat") &&
           (exists(path, "/DATA_DESCRIPTION") || exists(path, "/POLARIZATION") || calls_itself_a_set(path));
}

/* The standard fixes the order of the first cards. Random groups have a first axis of no length. */
static asz_file_format kind_of_fits(const char *start) {
    const char *axes = start + 2L * CARD_BYTES, *first_axis = axes + CARD_BYTES;
    if (strncmp(axes, "NAXIS   =", KEY_BYTES + 1) != 0 ||
        strncmp(first_axis, "NAXIS1  =", KEY_BYTES + 1) != 0 || strtol(axes + KEY_BYTES + 1, NULL, 10) < 2)
        return ASZ_FORMAT_FITS;
    return strtol(first_axis + KEY_BYTES + 1, NULL, 10) == 0 ? ASZ_FORMAT_UVFITS : ASZ_FORMAT_FITS_IMAGE;
}

/* HDF5 keeps the names of the root's members near the start. */
static asz_file_format kind_of_hdf5(const char *start, size_t bytes) {
    const bool uvh5 = memmem(start, bytes, MARK("Header")) != NULL &&
                      memmem(start, bytes, MARK("Data")) != NULL &&
                      memmem(start, bytes, MARK("FILTERBANK")) == NULL;
    return uvh5 ? ASZ_FORMAT_UVH5 : ASZ_FORMAT_HDF5;
}

static asz_status look_inside(const char *path, asz_file_format *format) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
    char start[LOOKED_AT_BYTES + 1] = {0};
    const ssize_t bytes = read(descriptor, start, LOOKED_AT_BYTES);
    asz_status status = ASZ_OK;
    if (bytes < 0)
        status = ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", path);
    else if (bytes == 0)
        status = ASZ_FAIL(ASZ_BAD_INPUT, "%s is empty", path);
    else
        *format = asz_format_of(start, bytes);
    if (*format == ASZ_FORMAT_FITS)
        *format = kind_of_fits(start);
    else if (*format == ASZ_FORMAT_HDF5)
        *format = kind_of_hdf5(start, (size_t)bytes);
    else if (*format == ASZ_FORMAT_TEXT && strstr(start, "@VERSION") != NULL &&
             strstr(start, "@ROOT") != NULL)
        *format = ASZ_FORMAT_HAUL;
    (void)close(descriptor);
    return status;
}

static asz_status check_regular(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
    if (S_ISDIR(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a folder; name a file in it", path);
    if (!S_ISREG(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a pipe or a device, not a regular file", path);
    return ASZ_OK;
}

asz_status asz_file_identify(const char *path, asz_file_format *format) {
    *format = ASZ_FORMAT_UNKNOWN;
    const asz_status status = check_regular(path);
    if (status != ASZ_OK && exists(path, ".0000.raw")) {
        *format = ASZ_FORMAT_GUPPI_RAW;
        return ASZ_OK;
    }
    if (status != ASZ_OK && is_measurement_set(path)) {
        *format = ASZ_FORMAT_MEASUREMENT_SET;
        return ASZ_OK;
    }
    ASZ_TRY(status);
    ASZ_TRY(asz_check_not_partial(path));
    return look_inside(path, format);
}
