/* Fitting and restoring, against Gaussians that are drawn from their definition. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "synthesis/job/beam.h"
#include "synthesis/job/model_copies.h"

enum { WIDTH = 91, HEIGHT = 76, PIXELS = WIDTH * HEIGHT };
static const double cell = 1e-5;
static asz_setting setting;
static float first[PIXELS], second[PIXELS], found[PIXELS];
static int warnings;

static void count_warning(void *user, const char *message) {
    (void)user;
    warnings += strstr(message, "main lobe") != NULL;
}

static double beam_at(asz_beam beam, int x, int y) {
    const double east = -x * cell, north = y * cell;
    const double along = (east * sin(beam.angle) + north * cos(beam.angle)) / beam.major;
    const double across = (east * cos(beam.angle) - north * sin(beam.angle)) / beam.minor;
    return exp2(-4 * (along * along + across * across));
}

static const float *psf_of(asz_beam beam) {
    for (int i = 0; i < PIXELS; i++)
        first[i] = (float)beam_at(beam, i % WIDTH - WIDTH / 2, i / WIDTH - HEIGHT / 2);
    return first;
}

static void any_gaussian_is_found(void **state) {
    (void)state;
    srand48(1);
    for (int round = 0; round < 40; round++) {
        const double minor = 1.6 * pow(12, drand48()) * cell;
        const asz_beam drawn = {minor * (1.05 + 7 * pow(drand48(), 3)), minor, (drand48() - 0.5) * 3.1};
        asz_beam beam;
        assert_true(asz_beam_fit(&setting, psf_of(drawn), &beam));
        assert_true(fabs(beam.major / drawn.major - 1) < 1e-3 && fabs(beam.minor / drawn.minor - 1) < 1e-3);
        assert_true(fabs(beam.angle - drawn.angle) < 1e-3);
    }
}

static void a_lobe_that_cannot_be_fitted_gives_the_longest_baseline(void **state) {
    (void)state;
    const asz_beam lobes[] = {{0.7 * cell, 0.6 * cell, 1}, {1, 1, 0}, {1, 3 * cell, 0.5}};
    for (int i = 0; i < ASZ_COUNT_OF(lobes); i++) {
        warnings = 0;
        const asz_beam beam = asz_beam_choose(&setting, psf_of(lobes[i]), 1 / (1.25 * cell), &(bool){false});
        assert_int_equal(warnings, 1);
        assert_true(fabs(beam.major / cell - 1.25) < 1e-9 && beam.minor == beam.major);
    }
}

static void check_restored(asz_beam beam, double filled) {
    for (int i = 0; i < PIXELS; i++) {
        first[i] = drand48() < filled || i == 0 || i == PIXELS - 1 ? (float)drand48() - 0.3F : 0;
        second[i] = (float)drand48();
    }
    assert_int_equal(asz_restore(&setting, beam, first, second, found), ASZ_OK);
    for (int i = 0; i < PIXELS; i += i < 2 || i > PIXELS - 150 ? 1 : 131) {
        double sum = second[i];
        for (int j = 0; j < PIXELS; j++)
            sum += first[j] != 0 ? first[j] * beam_at(beam, i % WIDTH - j % WIDTH, i / WIDTH - j / WIDTH) : 0;
        assert_true(fabs(found[i] - sum) < 2e-5 * fmax(1, fabs(sum)));
    }
    assert_int_equal(setting.images.used, 0);
}

static void restoring_is_the_direct_sum(void **state) {
    (void)state;
    check_restored((asz_beam){7 * cell, 3 * cell, 0.6}, 0.01);
    check_restored((asz_beam){7 * cell, 3 * cell, -1.1}, 1);
    check_restored((asz_beam){300 * cell, 40 * cell, 0.3}, 0.05);
    check_restored((asz_beam){0.1 * cell, 0.1 * cell, 0}, 0.5);
}

static void copies_pay_only_for_what_is_not_zero(void **state) {
    (void)state;
    asz_model_copies copies;
    memset(first, 0, sizeof first);
    memset(second, 0, sizeof second);
    first[0] = first[PIXELS - 1] = second[PIXELS / 2] = 2;
    assert_int_equal(asz_model_copies_open(&setting, 1000, &copies), ASZ_OK);
    for (int plane = 7; plane < 10; plane++)
        assert_int_equal(asz_model_copies_put(&copies, plane, first), ASZ_OK);
    assert_int_equal(asz_model_copies_put(&copies, 8, second), ASZ_OK);
    for (int plane = 7; plane < 10; plane++)
        assert_memory_equal(asz_model_copies_plane(&copies, plane), plane == 8 ? second : first,
                            sizeof first);
    assert_int_equal(setting.images.used, 5 * 4096);
    asz_model_copies_close(&copies);
    assert_int_equal(setting.images.used, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_gaussian_is_found),
        cmocka_unit_test(a_lobe_that_cannot_be_fitted_gives_the_longest_baseline),
        cmocka_unit_test(restoring_is_the_direct_sum),
        cmocka_unit_test(copies_pay_only_for_what_is_not_zero),
    };
    setting = (asz_setting){.options = {.width = WIDTH, .height = HEIGHT, .cell = cell},
                            .images = {.place = "host", .limit = ASZ_GIB},
                            .observer = {.warning = count_warning}};
    if (asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &setting.context) != ASZ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(setting.context);
    return failures;
}
