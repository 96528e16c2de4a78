/* The placement of random sizes in random budgets. It needs no GPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "image/gpu/placement.h"
#include "support/random.h"

enum { CASES = 20000, TILE = 8192 };

static int64_t draw_count(uint64_t *dice, int bits) {
    return random_between(dice, 1, INT64_C(1) << random_between(dice, 0, bits));
}

static asz_need draw_need(uint64_t *dice) {
    const int64_t least = ASZ_PART_ALIGNMENT * draw_count(dice, 10);
    return (asz_need){least, least * draw_count(dice, 12)};
}

static asz_image_sizes draw_sizes(uint64_t *dice) {
    asz_image_sizes sizes = {.index = ASZ_PART_ALIGNMENT * draw_count(dice, 8)};
    sizes.layers = draw_count(dice, 5);
    sizes.bands = draw_count(dice, 9);
    sizes.planes = (int)random_between(dice, 1, 4);
    sizes.band = TILE * draw_count(dice, 9);
    sizes.layer = sizes.band * random_between(dice, 1, sizes.bands);
    sizes.grid = sizes.layer * random_between(dice, 1, sizes.layers);
    sizes.reach = (int)random_between(dice, 2, 7);
    sizes.head = asz_min(sizes.layer, sizes.band * random_between(dice, 0, sizes.reach - 1));
    sizes.chunk_samples = draw_need(dice);
    sizes.chunk_lists = draw_need(dice);
    sizes.lists = sizes.chunk_lists.ample * sizes.layers;
    if (random_between(dice, 0, 1))
        sizes.chunk_aterms = draw_need(dice);
    sizes.aterms = sizes.chunk_aterms.ample;
    sizes.half_band = ASZ_PART_ALIGNMENT * draw_count(dice, 14);
    sizes.half =
        (asz_need){asz_max(sizes.half_band, ASZ_PART_ALIGNMENT * sizes.bands), sizes.half_band * sizes.bands};
    sizes.pixels = draw_need(dice);
    sizes.coarse_pixels = random_between(dice, 0, 1);
    if (random_between(dice, 0, 1))
        sizes.scratch = draw_need(dice);
    return sizes;
}

static asz_image_use draw_use(uint64_t *dice) {
    const int64_t without = random_between(dice, 0, 2), on_host = random_between(dice, 0, 3);
    return (asz_image_use){without != 0, without != 1, without != 2, on_host % 2 == 1, on_host / 2 == 1};
}

static void check_ring(const asz_image_sizes *sizes, asz_image_use use, asz_tile_ring ring) {
    assert_in_range(ring.span, 1, ring.slots);
    assert_true(ring.slot >= (ring.whole ? sizes->layer : sizes->band));
    if (use.samples && !ring.whole) {
        assert_true((ring.span - 1) * (ring.slot / sizes->band) >= sizes->reach - 1);
        assert_int_equal(ring.head, sizes->head);
    }
}

static void check_windows(const asz_image_sizes *sizes, asz_image_use use, const asz_placement *place) {
    const int64_t chunk = use.host_samples * sizes->chunk_samples.least +
                          !place->keeps_lists * sizes->chunk_lists.least +
                          !place->keeps_aterms * sizes->chunk_aterms.least;
    assert_true(place->chunk >= use.samples * chunk);
    assert_true(place->half >= use.image * sizes->half.least &&
                place->scratch >= use.image * sizes->scratch.least);
    assert_true(place->pixels >= (use.image && use.host_image) * sizes->pixels.least);
    assert_true(place->keeps_aterms || !place->keeps_lists);
    if (use.image && sizes->coarse_pixels && !place->half_on_host)
        assert_true(place->half == sizes->half.ample &&
                    (place->ring.whole || (place->groups_share_half && place->ring.head == 0)));
    assert_true(!place->groups_share_half || place->half >= sizes->planes * sizes->half_band);
    assert_int_equal((place->chunk | place->half | place->pixels | place->scratch) % ASZ_PART_ALIGNMENT, 0);
    if (!use.grid || !place->keeps_grid)
        check_ring(sizes, use, place->ring);
}

static void every_call_fits_from_the_least_up(void **state) {
    (void)state;
    uint64_t dice = 1;
    for (int i = 0; i < CASES; i++) {
        const asz_image_sizes sizes = draw_sizes(&dice);
        const int64_t budget = asz_least_device_bytes(&sizes) + draw_count(&dice, 36) - 1;
        asz_image_use use = draw_use(&dice);
        const asz_placement first = asz_place_imager(&sizes, use, budget);
        assert_true(first.total <= budget);
        check_windows(&sizes, use, &first);

        /* What stays does not depend on the call, or it would be uploaded again and again. */
        use = draw_use(&dice);
        use.home = first.keeps_grid ? ASZ_GRID_ON_DEVICE : ASZ_GRID_ON_HOST;
        const asz_placement second = asz_place_imager(&sizes, use, budget);
        assert_true(second.total <= budget);
        assert_int_equal(second.kept, first.kept);
        check_windows(&sizes, use, &second);
    }
}

static void nothing_travels_with_ample_memory(void **state) {
    (void)state;
    uint64_t dice = 2;
    for (int i = 0; i < CASES; i++) {
        const asz_image_sizes sizes = draw_sizes(&dice);
        const asz_image_use use = draw_use(&dice);
        const asz_placement place = asz_place_imager(&sizes, use, 1024 * ASZ_GIB);
        assert_true(place.keeps_lists && place.keeps_aterms && place.keeps_grid);
        assert_true(place.ring.whole && !place.half_on_host);
        assert_int_equal(place.half, use.image * sizes.half.ample);
        assert_int_equal(place.pixels, (use.image && use.host_image) * sizes.pixels.ample);
        assert_int_equal(place.chunk > 0, use.samples && use.host_samples);
    }
}

static void a_grid_of_four_times_the_budget_moves_beside_the_kernels(void **state) {
    (void)state;
    const asz_image_sizes sizes = {.index = 64 * ASZ_KIB,
                                   .lists = 48 * ASZ_MIB,
                                   .grid = 384 * ASZ_MIB,
                                   .chunk_samples = {128 * ASZ_KIB, 700 * ASZ_MIB},
                                   .chunk_lists = {32 * ASZ_KIB, 48 * ASZ_MIB},
                                   .layers = 1,
                                   .layer = 384 * ASZ_MIB,
                                   .band = 4 * ASZ_MIB,
                                   .reach = 2,
                                   .half = {ASZ_MIB, 128 * ASZ_MIB},
                                   .pixels = {16 * ASZ_KIB, 192 * ASZ_MIB},
                                   .half_band = ASZ_MIB,
                                   .bands = 128,
                                   .planes = 1};
    const asz_placement place =
        asz_place_imager(&sizes, (asz_image_use){.samples = true, .grid = true}, sizes.grid / 4);
    assert_true(place.keeps_lists && !place.keeps_grid);
    assert_int_equal(place.ring.span, 2);
    assert_int_equal(place.ring.slots, 3);
    assert_true(place.ring.slot > 15 * ASZ_MIB);
    assert_true(asz_least_device_bytes(&sizes) < 10 * ASZ_MIB);
}

static void groups_share_the_second_passes(void **state) {
    (void)state;
    const asz_image_sizes sizes = {.lists = 100 * ASZ_MIB,
                                   .grid = 200 * ASZ_MIB,
                                   .layers = 1,
                                   .layer = 200 * ASZ_MIB,
                                   .band = ASZ_MIB,
                                   .reach = 3,
                                   .half = {3 * ASZ_MIB, 900 * ASZ_MIB},
                                   .half_band = 3 * ASZ_MIB,
                                   .bands = 300,
                                   .planes = 1};
    const asz_placement place =
        asz_place_imager(&sizes, (asz_image_use){.samples = true, .image = true}, 400 * ASZ_MIB);
    assert_true(place.groups_share_half && !place.half_on_host);
    assert_true(place.half >= sizes.half.ample / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_fits_from_the_least_up),
        cmocka_unit_test(nothing_travels_with_ample_memory), cmocka_unit_test(groups_share_the_second_passes),
        cmocka_unit_test(a_grid_of_four_times_the_budget_moves_beside_the_kernels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
