/* Shapes, OFF files, and the shares of media at grid points. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "maxwell/matter/substance.h"
#include "support/gpu.h"
#include "support/random.h"

static char path[] = "/tmp/anysize-mesh-XXXXXX";
static asz_context *context;

#define CUBE_VERTICES "-1 -1 -1\n1 -1 -1\n1 1 -1\n-1 1 -1\n-1 -1 1\n1 -1 1\n1 1 1\n-1 1 1\n"
#define CUBE_SIDES "4 0 1 5 4\n4 1 2 6 5\n4 2 3 7 6\n4 3 0 4 7\n"
#define CUBE_FACES "4 3 2 1 0\n4 4 5 6 7\n" CUBE_SIDES

static const asz_mx_shape from_file = {.kind = ASZ_MX_POLYHEDRON, .path = path};

static void save(const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static asz_mx_scene grid_of(const asz_mx_medium *media, int count, int points, double spacing,
                            asz_mx_boundary boundary) {
    asz_mx_scene scene = {.media = media, .medium_count = count, .whole.end = {points, points, points}};
    for (int d = 0; d < 3; d++)
        scene.axes[d] = (asz_mx_axis){points, -(points / 2), spacing, boundary};
    return scene;
}

#define EACH_POINT(point, scene)                                                                             \
    for (int n_ = (scene).axes[0].points, i_ = 0, (point)[3] = {0}; i_ < n_ * n_ * n_;                       \
         i_++, (point)[0] = i_ % n_, (point)[1] = i_ / n_ % n_, (point)[2] = i_ / n_ / n_)

static double share_at(const asz_mx_bodies *bodies, int medium, const int point[3]) {
    const asz_mx_mix mix = asz_mx_mix_at(bodies, point);
    double share = 0, total = 0;
    for (int i = 0; i < mix.count; i++) {
        assert_true(mix.shares[i] > 0);
        share += mix.media[i] == medium ? mix.shares[i] : 0;
        total += mix.shares[i];
    }
    const asz_mx_box box = asz_mx_body_box(bodies, medium);
    assert_true(total < 1 + 1e-9 && (share == 0 || asz_mx_holds(&box, point[0], point[1], point[2])));
    return share;
}

typedef struct {
    double volume;
    int points;
} extent;

static extent measure(asz_mx_scene scene, int medium) {
    asz_mx_bodies *bodies;
    asz_assert_ok(asz_mx_bodies_open(context, &scene, &bodies));
    extent found = {0};
    EACH_POINT(point, scene) {
        double volume = share_at(bodies, medium, point);
        for (int d = 0; d < 3; d++)
            volume *=
                scene.axes[d].spacing *
                (scene.axes[d].boundary != ASZ_MX_PERIODIC && point[d] % (scene.axes[d].points - 1) == 0 ? 0.5
                                                                                                         : 1);
        found.volume += volume;
        found.points += asz_mx_body_holds(bodies, medium, point);
    }
    asz_mx_bodies_close(bodies);
    return found;
}

static extent measure_shape(asz_mx_shape shape) {
    return measure(grid_of(&(asz_mx_medium){.shape = shape}, 1, 13, 0.5, ASZ_MX_ZERO), 0);
}

#define assert_near(found, expected, tolerance)                                                              \
    do {                                                                                                     \
        if (!(fabs((found) - (expected)) <= (tolerance)))                                                    \
            fail_msg("%.15g is not %.15g", (double)(found), (double)(expected));                             \
    } while (0)

static void round_shapes_have_their_volumes(void **state) {
    (void)state;
    asz_mx_shape shape = {ASZ_MX_SPHERE, {0.1, -0.2, 0.33}, {1.5, 2, 1.25}};
    assert_near(measure_shape(shape).volume, 5 * M_PI, 0.02);
    shape.kind = ASZ_MX_CYLINDER;
    for (shape.axis = 0; shape.axis < 3; shape.axis++)
        assert_near(measure_shape(shape).volume, 7.5 * M_PI, 0.06);
    assert_near(measure_shape((asz_mx_shape){ASZ_MX_SPHERE, {0.1, 0.1, 0.1}, {0.01, 0.01, 0.01}}).volume,
                4.19e-6, 3e-7);
    assert_int_equal(measure_shape((asz_mx_shape){ASZ_MX_SPHERE, {0}, {1, 1, 1}}).points, 33);
}

/* Of both boxes and the grid. */
static double common_volume(const asz_mx_shape *a, const asz_mx_shape *b, double low, double high) {
    double volume = 1;
    for (int d = 0; d < 3; d++)
        volume *=
            fmax(0, fmin(high, fmin(a->centre[d] + a->half_sizes[d], b->centre[d] + b->half_sizes[d])) -
                        fmax(low, fmax(a->centre[d] - a->half_sizes[d], b->centre[d] - b->half_sizes[d])));
    return volume;
}

static void boxes_are_exact_and_the_later_one_holds(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < 60; trial++) {
        asz_mx_medium media[2] = {0};
        for (int i = 0; i < 6; i++) {
            media[i / 3].shape.centre[i % 3] = 4 * random_fraction(&random) - 2;
            media[i / 3].shape.half_sizes[i % 3] =
                (random_one_in(&random, 6) ? 0.01 : 4) * random_fraction(&random);
        }
        const bool periodic = trial % 2;
        const int points = periodic ? 2 + trial % 5 : 3 + trial % 3 * 2;
        const double half = periodic ? points / 2.0 : (points - 1) / 2.0;
        const asz_mx_scene scene = grid_of(media, 2, points, 1, periodic ? ASZ_MX_PERIODIC : ASZ_MX_PEC);
        const asz_mx_shape *a = &media[0].shape, *b = &media[1].shape;
        assert_near(measure(scene, 1).volume, common_volume(b, b, -half, half), 1e-8);
        assert_near(measure(scene, 0).volume,
                    common_volume(a, a, -half, half) - common_volume(a, b, -half, half), 1e-8);
    }
}

static void meshes_are_read_as_programs_save_them(void **state) {
    (void)state;
    const char *const texts[] = {
        "OFF\n8 6 12\n" CUBE_VERTICES CUBE_FACES,
        "OFF 8 6 0\n" CUBE_VERTICES CUBE_FACES,
        "OFF8 6 0\n" CUBE_VERTICES CUBE_FACES,
        "8 6\n" CUBE_VERTICES CUBE_FACES "\n\n# the end",
        "\xef\xbb\xbf# a cube\r\nOFF\r\n\r\n 8\t6 0 # counts\r" CUBE_VERTICES CUBE_SIDES
        "4  3 2 1 0 255 0 0\r\n4 4 5 6 7 0.5 0.5 0.5 1",
        /* A face that turns the other way, and one with a copy of a vertex */
        "COFF\n9 6 0\n" CUBE_VERTICES "-1e0 +1. 1.0 9 9 9 255\n4 0 1 2 3\n4 4 5 6 8\n" CUBE_SIDES,
    };
    for (int i = 0; i < ASZ_COUNT_OF(texts); i++) {
        save(texts[i]);
        const extent cube = measure_shape(from_file);
        assert_near(cube.volume, 8, 1e-9);
        assert_int_equal(cube.points, 125);
    }
}

static void bad_meshes_are_refused_with_their_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", ":1: the file is empty"},
        {"solid cube\n", ":1: a mesh must be in the three-dimensional OFF format"},
        {"OFF BINARY\n", ":1: binary OFF"},
        {"OFF\n1e12 6 0\n", ":2: the number of vertices must be"},
        {"OFF\n8 6 0\n0 0 0\n", ":3: the file ends after 1 of its 8 vertices"},
        {"OFF\r\n8 6 0\r\n0 0\r\n", ":3: the line ends where a coordinate"},
        {"OFF\n8 6 0\n0,5 0 0\n", ":3: '0,5' has a comma"},
        {"OFF\n8 6 0\n0 nan 0\n", ":3: expected a coordinate of a vertex, but found 'nan'"},
        {"OFF\n8 6 0\n" CUBE_VERTICES "4 5 6 7 8\n",
         ":11: the index of a vertex must be a whole number from 0 to 7, not 8"},
        {"OFF\n8 6 0\n" CUBE_VERTICES "2 0 1\n", ":11: the number of a face's corners"},
        {"OFF\n8 5 0\n" CUBE_VERTICES CUBE_FACES, ":16: there is more than"},
        {"OFF\n8 5 0\n" CUBE_VERTICES "4 3 2 1 0\n" CUBE_SIDES, ":12: the surface is not closed"},
        {"OFF\n8 4 0\n" CUBE_VERTICES "3 0 1 2\n3 2 1 0\n3 0 2 3\n3 3 2 0\n",
         ":11: all faces have the same z"},
    };
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++) {
        save(cases[i][0]);
        const asz_mx_scene scene = grid_of(&(asz_mx_medium){.shape = from_file}, 1, 3, 1, ASZ_MX_ZERO);
        asz_mx_bodies *bodies;
        assert_int_equal(asz_mx_bodies_open(context, &scene, &bodies), ASZ_BAD_INPUT);
        if (strstr(asz_error_message(), path) == NULL || strstr(asz_error_message(), cases[i][1]) == NULL)
            fail_msg("%s", asz_error_message());
    }
}

/* Rows of the grid run along its edges and through its vertices. */
static void an_octahedron_holds_the_points_that_lines_graze(void **state) {
    (void)state;
    save("OFF\n6 8 0\n2 0 0\n-2 0 0\n0 2 0\n0 -2 0\n0 0 2\n0 0 -2\n"
         "3 0 2 4\n3 2 1 4\n3 1 3 4\n3 3 0 4\n3 2 0 5\n3 1 2 5\n3 3 1 5\n3 0 3 5\n");
    const extent found = measure_shape(from_file);
    assert_int_equal(found.points, 129);
    assert_near(found.volume, 32.0 / 3, 0.02);
}

/* A prism over an L, whose fans of triangles reach outside it. */
static void concave_faces_are_right_along_each_axis(void **state) {
    (void)state;
    const int outline[6][2] = {{2, 0}, {0, 0}, {0, 2}, {-1, 2}, {-1, -1}, {2, -1}};
    for (int axis = 0; axis < 3; axis++) {
        FILE *file = fopen(path, "w");
        assert_true(fprintf(file, "OFF\n12 8 0\n") > 0);
        for (int i = 0; i < 12; i++) {
            const int at[3] = {outline[i % 6][0], outline[i % 6][1], i / 6};
            assert_true(fprintf(file, "%d %d %d\n", at[axis], at[(axis + 1) % 3], at[(axis + 2) % 3]) > 0);
        }
        for (int i = 0; i < 6; i++)
            assert_true(fprintf(file, "4 %d %d %d %d\n", i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) > 0);
        assert_true(fprintf(file, "6 0 5 4 3 2 1\n6 6 7 8 9 10 11\n") > 0 && fclose(file) == 0);
        const extent found = measure_shape(from_file);
        assert_near(found.volume, 5, 1e-9);
        assert_int_equal(found.points, 3 * (49 - 16));
    }
}

static void pieces_join_and_cavities_stay_empty(void **state) {
    (void)state;
#define TWO_CUBES "OFF\n16 12 0\n" CUBE_VERTICES
#define SECOND_FACES "4 11 10 9 8\n4 12 13 14 15\n4 8 9 13 12\n4 9 10 14 13\n4 10 11 15 14\n4 11 8 12 15\n"
    save(TWO_CUBES "0 0 0\n2 0 0\n2 2 0\n0 2 0\n0 0 2\n2 0 2\n2 2 2\n0 2 2\n" CUBE_FACES SECOND_FACES);
    assert_near(measure_shape(from_file).volume, 15, 1e-9);
    save(TWO_CUBES
         ".3 0 0\n0 0 0\n0 .3 0\n.3 .3 0\n.3 0 .3\n0 0 .3\n0 .3 .3\n.3 .3 .3\n" CUBE_FACES SECOND_FACES);
    assert_near(measure_shape(from_file).volume, 8 - 0.027, 1e-9);
}

static void normals_cross_spheres_and_thin_films(void **state) {
    (void)state;
    const asz_mx_medium media[] = {{.shape = {ASZ_MX_SPHERE, {0}, {5, 5, 5}}},
                                   {.shape = {ASZ_MX_BOX, {0}, {99, 0.1, 99}}}};
    for (int film = 0; film < 2; film++) {
        asz_mx_scene scene = grid_of(media + film, 1, 21, 1, ASZ_MX_ZERO);
        scene.axes[2].spacing = 0.75;
        asz_mx_bodies *bodies;
        asz_assert_ok(asz_mx_bodies_open(context, &scene, &bodies));
        int checked = 0;
        EACH_POINT(point, scene) {
            const asz_mx_mix mix = asz_mx_mix_at(bodies, point);
            if (mix.count == 0 || fabs(mix.shares[0] - 0.5) > 0.46)
                continue;
            double along = 0, squared = 0;
            for (int d = 0; d < 3; d++) {
                const double outward = film ? d == 1 : asz_mx_position(&scene.axes[d], point[d]);
                along += outward * mix.normal[d];
                squared += outward * outward;
            }
            assert_near(along * along / squared, 1, 0.01);
            checked++;
        }
        assert_true(checked > 400);
        asz_mx_bodies_close(bodies);
    }
}

static void no_mixture_is_faster_than_the_bound(void **state) {
    (void)state;
    uint64_t random = 2;
    for (int trial = 0; trial < 12; trial++) {
        asz_mx_medium media[3] = {0};
        for (int m = 0; m < 3; m++) {
            media[m] =
                (asz_mx_medium){.shape.kind = (trial + m) % 3,
                                .smooth_edge = random_one_in(&random, 5),
                                .permittivity = exp((trial % 4 + 1) * (random_fraction(&random) - 0.2)),
                                .permeability = exp(trial % 3 * random_fraction(&random))};
            for (int d = 0; d < 3; d++) {
                media[m].shape.centre[d] = 4 * random_fraction(&random) - 2;
                media[m].shape.half_sizes[d] = 4 * random_fraction(&random);
            }
        }
        asz_mx_scene scene = grid_of(media, 3, 11, 1, ASZ_MX_PERIODIC);
        scene.time_step = trial < 6 ? 0 : 0.6 + 0.4 * random_fraction(&random);
        const asz_mx_plan plan = {&scene, .time_step = scene.time_step, .largest_stable_step = 1};
        const double bound = asz_mx_fastest_speed(&scene) / (scene.time_step > 0 ? scene.time_step : 1);
        asz_mx_bodies *bodies;
        asz_assert_ok(asz_mx_bodies_open(context, &scene, &bodies));
        double least[2] = {1, 1};
        EACH_POINT(point, scene) {
            asz_mx_vicinity vicinity;
            asz_mx_nearby nearby;
            asz_mx_vicinity_of(bodies, point[1], point[2], &vicinity);
            asz_mx_look(&vicinity, point[0], &nearby);
            const asz_mx_substance substance =
                asz_mx_substance_of(&scene, &nearby, asz_mx_overshoot_of(&plan));
            for (int half = 0; half < 2; half++)
                least[half] =
                    fmin(least[half], fmin(substance.halves[half].along, substance.halves[half].across));
        }
        assert_true(1 / sqrt(least[0] * least[1]) <= bound * (1 + 1e-14));
        asz_mx_bodies_close(bodies);
    }
}

static void a_smooth_edge_follows_its_formula(void **state) {
    (void)state;
    const asz_mx_medium medium = {.shape = {ASZ_MX_BOX, {0}, {6.2, 99, 4.5}}, .smooth_edge = true};
    const asz_mx_scene scene = grid_of(&medium, 1, 16, 1, ASZ_MX_PERIODIC);
    asz_mx_bodies *bodies;
    asz_assert_ok(asz_mx_bodies_open(context, &scene, &bodies));
    EACH_POINT(point, scene) {
        const double depth = fmin(6 - abs(point[0] - 8), 4 - abs(point[2] - 8));
        const double weight = depth < 0 ? 0 : 1 / (1 + exp(-5 * (depth - 4) / 2));
        assert_near(asz_mx_body_weight(bodies, 0, point), weight, 1e-12);
        assert_near(share_at(bodies, 0, point), weight, 1e-12);
    }
    asz_mx_bodies_close(bodies);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_shapes_have_their_volumes),
        cmocka_unit_test(boxes_are_exact_and_the_later_one_holds),
        cmocka_unit_test(meshes_are_read_as_programs_save_them),
        cmocka_unit_test(bad_meshes_are_refused_with_their_line),
        cmocka_unit_test(an_octahedron_holds_the_points_that_lines_graze),
        cmocka_unit_test(concave_faces_are_right_along_each_axis),
        cmocka_unit_test(pieces_join_and_cavities_stay_empty),
        cmocka_unit_test(normals_cross_spheres_and_thin_films),
        cmocka_unit_test(no_mixture_is_faster_than_the_bound),
        cmocka_unit_test(a_smooth_edge_follows_its_formula),
    };
    const int descriptor = mkstemp(path);
    const asz_context_options options = {.device = ASZ_DEVICE_CPU, .threads = 2};
    if (descriptor < 0 || close(descriptor) != 0 || asz_context_open(&options, &context) != ASZ_OK)
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(context);
    return failed + (unlink(path) != 0);
}
