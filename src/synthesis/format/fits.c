#include "synthesis/format/fits.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/decimal.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

asz_status asz_fits_check_built(void) {
    return ASZ_OK;
}

void asz_fits_enter(void) {
    pthread_mutex_lock(&lock);
}

void asz_fits_leave(void) {
    fits_clear_errmsg();
    pthread_mutex_unlock(&lock);
}

asz_status asz_fits_check(int status, const char *doing) {
    if (status == 0)
        return ASZ_OK;
    if (status == END_OF_FILE || status == READ_ERROR || status == NO_END)
        return ASZ_FAIL(ASZ_BAD_INPUT, "cannot %s: the file is truncated or damaged", doing);
    char words[FLEN_STATUS];
    fits_get_errstatus(status, words);
    return ASZ_FAIL(status == MEMORY_ALLOCATION ? ASZ_NO_MEMORY : ASZ_BAD_INPUT, "cannot %s: %s (CFITSIO)",
                    doing, words);
}

asz_status asz_fits_open(int descriptor, fitsfile **file) {
    char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    int status = 0;
    fits_open_diskfile(file, name, READONLY, &status);
    return asz_fits_check(status, "read the header");
}

void asz_fits_close(fitsfile *file) {
    if (file != NULL)
        fits_close_file(file, &(int){0});
}

asz_status asz_fits_check_length(const fitsfile *file, int64_t bytes) {
    const int64_t held = file->Fptr->filesize;
    if (held < bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the file is truncated: it has %" PRId64 " bytes of at least %" PRId64,
                        held, bytes);
    return ASZ_OK;
}

static bool read_key(fitsfile *file, const char *stem, int index, char value[FLEN_CARD]) {
    char key[FLEN_KEYWORD];
    (void)snprintf(key, sizeof key, "%s%.0d", stem, index);
    return fits_read_key(file, TSTRING, key, value, NULL, &(int){0}) == 0;
}

/* CFITSIO keeps the decimal point of the first locale that it meets, and reads no fraction in another. */
double asz_fits_number(fitsfile *file, const char *stem, int index, double otherwise) {
    char text[ASZ_FITS_TEXT_BYTES], *end = NULL;
    asz_fits_text(file, stem, index, text);
    if (strcmp(text, "T") == 0 || strcmp(text, "F") == 0)
        return text[0] == 'T';
    const double number = asz_decimal_fortran_strtod(text, &end);
    return end != text && end[strspn(end, " ")] == '\0' && isfinite(number) ? number : otherwise;
}

void asz_fits_text(fitsfile *file, const char *stem, int index, char text[ASZ_FITS_TEXT_BYTES]) {
    char value[FLEN_CARD] = "";
    const bool found = read_key(file, stem, index, value);
    (void)snprintf(text, ASZ_FITS_TEXT_BYTES, "%.70s", found ? value + strspn(value, " ") : "");
}

void asz_fits_name(fitsfile *file, const char *stem, int index, char name[ASZ_FITS_TEXT_BYTES]) {
    asz_fits_text(file, stem, index, name);
    for (; *name != '\0'; name++)
        *name = (char)toupper_l((unsigned char)*name, asz_c_locale());
}

/* Files have numbers, "J2000" and "B1950", under either key. */
double asz_fits_equinox(fitsfile *file) {
    char system[ASZ_FITS_TEXT_BYTES], year[ASZ_FITS_TEXT_BYTES];
    asz_fits_name(file, "RADESYS", 0, system);
    if (strcmp(system, "ICRS") == 0)
        return 0;
    const double equinox = asz_fits_number(file, "EQUINOX", 0, asz_fits_number(file, "EPOCH", 0, 0));
    if (equinox > 0)
        return equinox;
    asz_fits_name(file, "EQUINOX", 0, year);
    return strcmp(year, "B1950") == 0 || strcmp(system, "FK4") == 0 ? 1950 : 2000;
}

void asz_fits_axis_read(fitsfile *file, int index, asz_fits_axis *axis) {
    char diagonal[FLEN_KEYWORD];
    (void)snprintf(diagonal, sizeof diagonal, "CD%d_", index);
    asz_fits_name(file, "CTYPE", index, axis->type);
    axis->step = asz_fits_number(file, diagonal, index, asz_fits_number(file, "CDELT", index, 1));
    axis->first = asz_fits_number(file, "CRVAL", index, 0) +
                  (1 - asz_fits_number(file, "CRPIX", index, 1)) * axis->step;
}
