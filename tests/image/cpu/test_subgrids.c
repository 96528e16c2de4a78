/* The CPU's gridder and degridder against the direct sum, at the shapes that its kernels treat differently.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "image/trial.h"
#include "support/gpu.h"

typedef struct {
    asz_context *context;
    tracks made;
    image_case what;
} scene;

/* The longest baseline is two thirds of the way to the grid's edge. */
static void open_scene(scene *s, int threads, int stations, tracks_shape shape) {
    asz_assert_ok(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = threads}, &s->context));
    station_layout layout;
    layout_make_up(7, stations, 400, -0.5, &layout);
    tracks_observe(&layout,
                   &(tracks_schedule){shape, -0.9, 9000.0 / shape.steps, 150e6, 10e6 / shape.channels},
                   &s->made);
    s->what = (image_case){s->made.options, .seed = 1, .most_terms = 20000};
    s->what.options.width = 70;
    s->what.options.height = 51;
    s->what.options.cell_x = 1.5e-3;
}

static void close_scene(scene *s) {
    tracks_close(&s->made);
    asz_context_close(s->context);
}

static void use_aterms(scene *s) {
    const asz_imager_options with = tracks_with_stations(&s->made);
    s->what.options.station_count = with.station_count;
    s->what.options.slot_count = with.slot_count;
    s->what.options.stations = with.stations;
    s->what.options.slots = with.slots;
}

/* Some leave a vector half empty, and together they need every width of product. */
static void takes_any_number_of_nodes_with_and_without_w(void **state) {
    (void)state;
    scene s;
    open_scene(&s, 1, 5, (tracks_shape){.steps = 5, .channels = 11});
    static const int nodes[] = {8, 16, 24, 40};
    for (int i = 0; i < 2 * ASZ_COUNT_OF(nodes); i++) {
        s.what.wish = (asz_image_method){.arithmetic = ASZ_SINGLES, .nodes = nodes[i / 2]};
        s.what.options.accuracy = i < 2 ? 1e-2 : 1e-4;
        s.what.options.ignore_w = i % 2 == 1;
        s.what.options.centre_l = i % 3 == 1 ? 0.1 : 0;
        assert_int_equal(image_assert_case(s.context, &s.what).nodes, nodes[i / 2]);
    }
    close_scene(&s);
}

static void reaches_the_finest_accuracy_in_double_precision(void **state) {
    (void)state;
    scene s;
    open_scene(&s, 1, 4, (tracks_shape){.steps = 3, .channels = 5});
    s.what.options.double_precision = true;
    s.what.options.accuracy = 1e-12;
    for (int flat = 0; flat < 2; flat++) {
        s.what.options.ignore_w = flat;
        s.what.options.centre_m = flat * 0.05;
        image_assert_case(s.context, &s.what);
    }
    close_scene(&s);
}

static void forms_any_planes_with_and_without_aterms(void **state) {
    (void)state;
    static const struct {
        int correlations;
        unsigned stokes;
    } kinds[] = {{1}, {2}, {2, ASZ_STOKES_Q}, {4}, {4, ASZ_STOKES_I | ASZ_STOKES_V}};
    scene s;
    open_scene(&s, 1, 4, (tracks_shape){.steps = 4, .channels = 3, .slots = 2});
    for (int i = 0; i < 2 * ASZ_COUNT_OF(kinds); i++) {
        if (i == ASZ_COUNT_OF(kinds))
            use_aterms(&s);
        s.what.options.correlations = kinds[i % ASZ_COUNT_OF(kinds)].correlations;
        s.what.options.stokes = kinds[i % ASZ_COUNT_OF(kinds)].stokes;
        s.what.options.ignore_w = i % 3 == 1;
        s.what.wish.arithmetic = i % 4 == 0 ? ASZ_DOUBLES : ASZ_SINGLES;
        image_assert_case(s.context, &s.what);
    }
    close_scene(&s);
}

static void sums_terms_within_a_layer_and_across_layers(void **state) {
    (void)state;
    scene s;
    open_scene(&s, 1, 4, (tracks_shape){.steps = 3, .channels = 4, .slots = 1});
    s.what.options.correlations = 2;
    s.what.flags = EACH_CORRELATION;
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            use_aterms(&s);
        s.what.wish = (asz_image_method){.terms = 3, .stacked = i % 2 == 1};
        s.what.two_steps = i == 1;
        image_assert_case(s.context, &s.what);
    }
    close_scene(&s);
}

/* The grid is a few tiles, so that threads meet in them, subgrids wrap round it, and parcels are full. */
static void threads_share_crowded_tiles(void **state) {
    (void)state;
    scene s;
    open_scene(&s, 3, 6, (tracks_shape){.steps = 12, .channels = 70});
    s.what.options.width = s.what.options.height = 24;
    s.what.options.cell_x = 8e-3;
    s.what.wish.subgrid_samples = 1024;
    s.what.weights = EACH_SAMPLE;
    for (int flat = 0; flat < 2; flat++) {
        s.what.options.ignore_w = flat;
        s.what.add = s.what.two_steps = flat;
        assert_true(image_assert_case(s.context, &s.what).aliased > 0);
    }
    close_scene(&s);
}

int main(void) {
    asz_test_need_isa();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_any_number_of_nodes_with_and_without_w),
        cmocka_unit_test(reaches_the_finest_accuracy_in_double_precision),
        cmocka_unit_test(forms_any_planes_with_and_without_aterms),
        cmocka_unit_test(sums_terms_within_a_layer_and_across_layers),
        cmocka_unit_test(threads_share_crowded_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
