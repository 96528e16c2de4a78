/* Bit planes against a loop over single bits, on every instruction set, and chunks that are whole or damaged.
 */
#include <string.h>

#include "dialect/isa.h"
#include "spec/hdf5/bitshuffle.h"
#include "support/random.h"
#include "support/scratch.h"

/* The code for the widest vectors, compiled for any processor. */
extern const asz_bit_planes asz_bit_planes_wide;

#define DECLARE_KERNELS(isa) extern const asz_bit_planes asz_bit_planes_bytes_##isa;
#define LIST_KERNELS(isa) &asz_bit_planes_bytes_##isa,
ASZ_EACH_ISA(DECLARE_KERNELS)

static uint64_t seed = 32008;

/* Of exactly this size, so that AddressSanitizer sees a step past the end. */
static void *noise(int64_t bytes) {
    uint8_t *data = malloc((size_t)bytes + (bytes == 0));
    for (int64_t i = 0; i < bytes; i++)
        data[i] = (uint8_t)random_bits(&seed);
    return data;
}

static uint8_t *planes_of(const uint8_t *elements, int64_t size, int64_t count) {
    uint8_t *planes = calloc((size_t)(size * count), 1);
    for (int64_t i = 0; i < count; i++)
        for (int64_t bit = 0; bit < 8 * size; bit++)
            planes[(bit * count + i) / 8] |= (elements[i * size + bit / 8] >> bit % 8 & 1) << i % 8;
    return planes;
}

static void check_kernels(const asz_bit_planes *kernels) {
    for (int64_t count = 8; count <= 2100; count += count < 600 ? 8 : 104) {
        uint32_t *words = noise(4 * count), *joined = noise(4 * count);
        uint8_t *expected = planes_of((uint8_t *)words, 4, count), *found = noise(4 * count);
        kernels->split(words, count, found);
        assert_memory_equal(found, expected, 4 * count);
        const int plane_count = (int)random_between(&seed, 1, 32);
        kernels->join(expected, plane_count, count, joined);
        for (int64_t i = 0; i < count; i++)
            assert_int_equal(joined[i], words[i] & UINT32_MAX >> (32 - plane_count));
        free(words), free(joined), free(expected), free(found);
    }
}

static void planes_hold_one_bit_of_each_word(void **state) {
    (void)state;
    const asz_bit_planes *const kernels[ASZ_ISA_COUNT] = {ASZ_EACH_ISA(LIST_KERNELS)};
    for (asz_isa isa = 0; isa < ASZ_ISA_COUNT; isa++)
        if (asz_isa_supported(isa))
            check_kernels(kernels[isa]);
    check_kernels(&asz_bit_planes_wide);
}

static asz_bitshuffle_format format_of(int element_bytes, int64_t block, bool lz4) {
    asz_bitshuffle_format format = {.element_bytes = element_bytes, .block = block, .lz4 = lz4};
    assert_int_equal(asz_bit_planes_choose(&format.kernels), ASZ_OK);
    return format;
}

static void elements_of_each_size_are_joined(void **state) {
    (void)state;
    const int64_t count = 1000;
    for (int size = 1; size <= 8; size *= 2) {
        uint8_t *elements = noise(size * count), *found = noise(size * count);
        uint8_t *planes = planes_of(elements, size, count);
        const asz_bitshuffle_format format = format_of(size, 0, false);
        assert_int_equal(asz_bitshuffle_unpack(&format, planes, size * count, count, found), ASZ_OK);
        assert_memory_equal(found, elements, size * count);
        free(elements), free(found), free(planes);
    }
}

static void noise_of_any_length_fits_the_bound_and_comes_back(void **state) {
    (void)state;
    const asz_bitshuffle_format format = format_of(4, 0, true);
    for (int i = 0; i < 120; i++) {
        const int64_t count = i < 20 ? i + 1 : i < 60 ? 16384 - 40 + i : random_length(&seed, 20, 40000);
        float *values = noise(4 * count), *found = noise(4 * count);
        char *packed = malloc((size_t)asz_bitshuffle_bound(count));
        const int64_t bytes = asz_bitshuffle_pack(format.kernels, values, count, packed);
        assert_in_range(bytes, 4 * count, asz_bitshuffle_bound(count));
        assert_int_equal(asz_bitshuffle_unpack(&format, packed, bytes, count, found), ASZ_OK);
        assert_memory_equal(found, values, 4 * count);
        free(values), free(found), free(packed);
    }
}

static asz_status unpack_copy(const char *packed, int64_t bytes, int64_t count) {
    const asz_bitshuffle_format format = format_of(4, 0, true);
    char *copy = malloc((size_t)bytes + (bytes == 0)), *found = malloc(4 * (size_t)count);
    const asz_status status =
        asz_bitshuffle_unpack(&format, memcpy(copy, packed, (size_t)bytes), bytes, count, found);
    free(copy), free(found);
    return status;
}

static void no_size_in_a_chunk_is_trusted(void **state) {
    (void)state;
    enum { COUNT = 17003, SIZES_END = 16 };
    static float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)random_between(&seed, 0, 3);
    char *packed = calloc((size_t)asz_bitshuffle_bound(COUNT), 1);
    const int64_t bytes = asz_bitshuffle_pack(format_of(4, 0, true).kernels, values, COUNT, packed);
    assert_in_range(bytes, SIZES_END, sizeof values / 2);
    for (int64_t cut = 0; cut < bytes; cut += cut < 40 || cut > bytes - 140 ? 1 : 97)
        assert_int_equal(unpack_copy(packed, cut, COUNT), ASZ_BAD_INPUT);
    assert_int_equal(unpack_copy(packed, bytes + 1, COUNT), ASZ_BAD_INPUT);
    assert_int_equal(unpack_copy(packed, bytes, COUNT - 8), ASZ_BAD_INPUT);
    for (int trial = 0; trial < 400; trial++) {
        const int64_t at = trial < SIZES_END ? trial : random_between(&seed, SIZES_END, bytes - 1);
        packed[at] ^= 0x50;
        const asz_status status = unpack_copy(packed, bytes, COUNT);
        assert_true(status == ASZ_BAD_INPUT || (status == ASZ_OK && at >= SIZES_END));
        packed[at] ^= 0x50;
    }
    free(packed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_hold_one_bit_of_each_word),
        cmocka_unit_test(elements_of_each_size_are_joined),
        cmocka_unit_test(noise_of_any_length_fits_the_bound_and_comes_back),
        cmocka_unit_test(no_size_in_a_chunk_is_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
