/* From the many ways in which a header says where its pixels are, to ours. */
#include <string.h>
#include <time.h>

#include "base/decimal.h"
#include "base/sizes.h"
#include "synthesis/format/fits.h"

/* How far a pixel may lie from where a plain SIN grid has it, in pixels. */
#define TOLERANCE 0.05

static double radians_in_unit(fitsfile *file, int axis) {
    char unit[ASZ_FITS_TEXT_BYTES];
    asz_fits_name(file, "CUNIT", axis, unit);
    if (strncmp(unit, "RAD", 3) == 0)
        return 1;
    if (strcmp(unit, "ARCMIN") == 0)
        return ASZ_DEGREE / 60;
    if (strcmp(unit, "ARCSEC") == 0)
        return ASZ_DEGREE / 3600;
    return strcmp(unit, "MAS") == 0 ? ASZ_DEGREE / 3600e3 : ASZ_DEGREE;
}

/* CASA has written PC1_2, PC01_02 and PC001002 in turn. */
static double element(fitsfile *file, const char *matrix, int row, int column, double otherwise) {
    char keys[3][FLEN_KEYWORD];
    (void)snprintf(keys[0], sizeof keys[0], "%s%03d%03d", matrix, row, column);
    (void)snprintf(keys[1], sizeof keys[1], "%s%02d_%02d", matrix, row, column);
    (void)snprintf(keys[2], sizeof keys[2], "%s%d_%d", matrix, row, column);
    for (int i = 0; i < ASZ_COUNT_OF(keys); i++)
        otherwise = asz_fits_number(file, keys[i], 0, otherwise);
    return otherwise;
}

/* From steps of a pixel to steps of l and m. */
static void read_matrix(fitsfile *file, double matrix[2][2]) {
    const bool has_cd = !isnan(element(file, "CD", 1, 1, element(file, "CD", 1, 2, NAN)));
    const double turn = asz_fits_number(file, "CROTA", 2, 0) * ASZ_DEGREE;
    const double steps[] = {asz_fits_number(file, "CDELT", 1, 1), asz_fits_number(file, "CDELT", 2, 1)};
    const double turned[2][2] = {{cos(turn), -sin(turn) * steps[1] / steps[0]},
                                 {sin(turn) * steps[0] / steps[1], cos(turn)}};
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            matrix[i][j] = radians_in_unit(file, i + 1) *
                           (has_cd ? element(file, "CD", i + 1, j + 1, 0)
                                   : steps[i] * element(file, "PC", i + 1, j + 1, turned[i][j]));
}

/* Near the reference point the projections agree. `reach` is the farthest pixel's distance from it. */
static asz_status check_projection(fitsfile *file, const char *type, const asz_sky_image *sky, double reach) {
    const char *dash = strrchr(type, '-'), *name = dash != NULL ? dash + 1 : "CAR";
    double error = reach * reach * (reach + fabs(tan(sky->dec))) / 2;
    if (strcmp(name, "SIN") == 0)
        error = reach * reach *
                hypot(asz_fits_number(file, "PV2_", 1, 0), asz_fits_number(file, "PV2_", 2, 0)) / 2;
    else if (strcmp(name, "NCP") == 0)
        error = reach * reach / fabs(tan(sky->dec)) / 2;
    else if (strlen(name) == 3 && strstr("TAN ARC STG ZEA", name) != NULL)
        error = reach * reach * reach / 2;
    if (error > TOLERANCE * fmin(sky->cell_x, sky->cell_y))
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "its projection (%s) is not plain SIN, and the field is too wide for that "
                        "not to matter; regrid it",
                        type);
    return ASZ_OK;
}

/* The coordinate of the pixel that, after any flip, is at side / 2. */
static double middle(fitsfile *file, int axis, int64_t side, bool flip, double step) {
    const int64_t pixel = flip ? side - 1 - side / 2 : side / 2;
    return ((double)pixel + 1 - asz_fits_number(file, "CRPIX", axis, 0)) * step + 0.0;
}

static asz_status read_coordinates(fitsfile *file, asz_fits_cube *cube) {
    asz_sky_image *sky = &cube->sky;
    char across[ASZ_FITS_TEXT_BYTES], up[ASZ_FITS_TEXT_BYTES];
    asz_fits_name(file, "CTYPE", 1, across);
    asz_fits_name(file, "CTYPE", 2, up);
    if (across[0] == '\0' && up[0] == '\0')
        return ASZ_OK;
    if (strncmp(across, "RA", 2) != 0 || strncmp(up, "DEC", 3) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "its first axes are '%s' and '%s', not RA and DEC", across, up);

    double matrix[2][2];
    read_matrix(file, matrix);
    cube->flip_x = matrix[0][0] > 0;
    cube->flip_y = matrix[1][1] < 0;
    sky->cell_x = fabs(matrix[0][0]);
    sky->cell_y = fabs(matrix[1][1]);
    sky->ra = asz_fits_number(file, "CRVAL", 1, 0) * radians_in_unit(file, 1);
    sky->dec = asz_fits_number(file, "CRVAL", 2, 0) * radians_in_unit(file, 2);
    sky->centre_l = middle(file, 1, sky->width, cube->flip_x, matrix[0][0]);
    sky->centre_m = middle(file, 2, sky->height, cube->flip_y, matrix[1][1]);

    const double reach = hypot(fabs(sky->centre_l) + sky->cell_x * (double)sky->width / 2,
                               fabs(sky->centre_m) + sky->cell_y * (double)sky->height / 2);
    const double skew = fmax(fabs(matrix[0][1]) / sky->cell_y, fabs(matrix[1][0]) / sky->cell_x);
    if (skew * reach > TOLERANCE * fmin(sky->cell_x, sky->cell_y))
        return ASZ_FAIL(ASZ_BAD_INPUT, "its axes are rotated against north; regrid it");
    if (!(sky->cell_x > 0 && sky->cell_y > 0 && isfinite(reach + sky->ra + sky->dec)))
        return ASZ_FAIL(ASZ_BAD_INPUT, "its pixels have no size or no place (CDELT, CRPIX, CRVAL)");
    return check_projection(file, across, sky, reach);
}

static double read_mjd(fitsfile *file) {
    char text[ASZ_FITS_TEXT_BYTES] = ""; /* CFITSIO looks past the end of a short one */
    asz_fits_text(file, "DATE-OBS", 0, text);
    struct tm date = {0};
    double second = 0, mjd = 0;
    if (fits_str2time(text, &date.tm_year, &date.tm_mon, &date.tm_mday, &date.tm_hour, &date.tm_min, &second,
                      &(int){0}) == 0) {
        const char *point = strchr(text, '.'); /* CFITSIO reads the fraction in the caller's locale */
        second = point != NULL ? floor(second) + asz_decimal_strtod(point, NULL) : second;
        date.tm_year -= 1900;
        date.tm_mon--;
        mjd = ASZ_MJD_OF_1970 + ((double)timegm(&date) + second) / ASZ_DAY_SECONDS;
    }
    return asz_fits_number(file, "MJD-OBS", 0, mjd);
}

static double hertz_in_unit(fitsfile *file, int axis) {
    char unit[ASZ_FITS_TEXT_BYTES];
    asz_fits_name(file, "CUNIT", axis, unit);
    return strcmp(unit, "GHZ") == 0   ? 1e9
           : strcmp(unit, "MHZ") == 0 ? 1e6
           : strcmp(unit, "KHZ") == 0 ? 1e3
                                      : 1;
}

/* A plane that was cut from a cube often keeps the keys of the axes that it lost. */
static void read_band_and_stokes(fitsfile *file, asz_fits_cube *cube) {
    cube->sky.stokes = ASZ_STOKES_I;
    for (int i = 0; i < ASZ_MOST_CUBE_AXES; i++) {
        asz_fits_axis *axis = &cube->axes[i];
        asz_fits_axis_read(file, i + 3, axis);
        if (strncmp(axis->type, "FREQ", 4) == 0) {
            axis->first *= hertz_in_unit(file, i + 3);
            axis->step *= hertz_in_unit(file, i + 3);
            cube->sky.frequency = axis->first;
            cube->sky.bandwidth = fabs(axis->step);
        } else if (strcmp(axis->type, "STOKES") == 0) {
            cube->sky.stokes = axis->first >= 1 && axis->first <= 4 ? 1U << (lround(axis->first) - 1) : 0;
        }
    }
}

/* CASA gives the planes of a cube their beams in a table, in arcseconds and degrees. */
static double first_of_beams(fitsfile *file, const char *key, double otherwise) {
    char table[] = "BEAMS", name[FLEN_KEYWORD];
    (void)snprintf(name, sizeof name, "%s", key);
    int unit = 0, column = 0, status = 0;
    double value = 0;
    fits_get_hdu_num(file, &unit);
    fits_movnam_hdu(file, BINARY_TBL, table, 0, &status);
    fits_get_colnum(file, CASEINSEN, name, &column, &status);
    fits_read_col_dbl(file, column, 1, 1, 1, 0, &value, NULL, &status);
    fits_movabs_hdu(file, unit, NULL, &(int){0});
    return status != 0 ? otherwise : strcmp(key, "BPA") == 0 ? value : value / 3600;
}

/* AIPS leaves the beam in its history, where the last entry counts. */
static void read_beam(fitsfile *file, asz_beam *beam) {
    static const char *const keys[] = {"BMAJ", "BMIN", "BPA"};
    double *const angles[] = {&beam->major, &beam->minor, &beam->angle};
    char card[FLEN_CARD];
    for (int i = 1; fits_read_record(file, i, card, &(int){0}) == 0; i++)
        for (int k = 0; k < ASZ_COUNT_OF(keys) && strncmp(card, "HISTORY AIPS", 12) == 0; k++) {
            const char *key = strstr(card, keys[k]);
            if (key != NULL && key[strlen(keys[k])] == '=')
                *angles[k] = asz_decimal_strtod(key + strlen(keys[k]) + 1, NULL);
        }
    for (int k = 0; k < ASZ_COUNT_OF(keys); k++)
        *angles[k] =
            asz_fits_number(file, keys[k], 0, first_of_beams(file, keys[k], *angles[k])) * ASZ_DEGREE;
}

asz_status asz_fits_sky_read(fitsfile *file, asz_fits_cube *cube) {
    asz_sky_image *sky = &cube->sky;
    sky->equinox = asz_fits_equinox(file);
    sky->mjd = read_mjd(file);
    sky->weight = asz_fits_number(file, "WSCIMGWG", 0, 0);
    asz_fits_text(file, "BUNIT", 0, sky->unit);
    asz_fits_text(file, "OBJECT", 0, sky->object);
    asz_fits_text(file, "TELESCOP", 0, sky->telescope);
    asz_fits_text(file, "OBSERVER", 0, sky->observer);
    read_beam(file, &sky->beam);
    read_band_and_stokes(file, cube);
    return read_coordinates(file, cube);
}
