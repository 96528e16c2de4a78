/* CFITSIO keeps the decimal point of the first locale that it meets. A caller may set another later. */
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "anysize/synthesis.h"
#include "base/sizes.h"
#include "support/gpu.h"
#include "support/scratch.h"

enum { BLOCK = 2880 };

static void write_one_pixel(const char *path) {
    static const char *const cards[] = {
        "SIMPLE  =                    T",
        "BITPIX  =                    8",
        "NAXIS   =                    2",
        "NAXIS1  =                    1",
        "NAXIS2  =                    1",
        "BSCALE  =                 0.25",
        "BZERO   =                  0.5",
        "CTYPE1  = 'RA---SIN'",
        "CTYPE2  = 'DEC--SIN'",
        "CRPIX1  =                    1",
        "CRPIX2  =                    1",
        "CRVAL1  =                 10.5",
        "CRVAL2  =                 20.5",
        "CDELT1  =              -1.5D-3",
        "CDELT2  =               1.5E-3",
        "DATE-OBS= '2023-02-25T00:00:01.5'",
        "HISTORY AIPS   CLEAN BMAJ=  2.5000E-03 BMIN=  1.0000E-03 BPA=   0.00",
        "END"};
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    for (int i = 0; i < BLOCK / 80; i++)
        assert_int_equal(fprintf(file, "%-80s", i < ASZ_COUNT_OF(cards) ? cards[i] : ""), 80);
    assert_int_equal(fwrite((char[BLOCK]){3}, BLOCK, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

static void assert_read_right(const char *path) {
    asz_sky_image image;
    asz_assert_ok(asz_sky_image_read(path, &image));
    const double found[] = {image.pixels[0], image.cell_x * 180 / M_PI, image.cell_y * 180 / M_PI,
                            image.beam.major * 180 / M_PI, (image.mjd - 60000) * 86400};
    const double expected[] = {1.25, 1.5e-3, 1.5e-3, 2.5e-3, 1.5};
    free(image.pixels);
    for (int i = 0; i < ASZ_COUNT_OF(found); i++)
        if (!(fabs(found[i] / expected[i] - 1) < 1e-5))
            fail_msg("%g is read in place of %g", found[i], expected[i]);
}

static void an_image_reads_alike_after_the_locale_changes(void **state) {
    (void)state;
    write_one_pixel("image.fits");
    assert_read_right("image.fits");
    if (setlocale(LC_NUMERIC, "comma") == NULL)
        skip(); /* the build makes this locale where it has localedef */
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_read_right("image.fits");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(an_image_reads_alike_after_the_locale_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
