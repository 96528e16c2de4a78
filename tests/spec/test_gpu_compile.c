/* The planner on real cards' limits, and its kernels through the real NVRTC. Neither needs a GPU. */
#include <stdlib.h>

#include "base/sizes.h"
#include "fft/gpu/prelude.h"
#include "fft/gpu/tile.h"
#include "spec/gpu/reducer.h"
#include "spec/scene.h"
#include "support/random.h"

static const asz_gpu_limits hopper = {90, 132, 1024, 2048, 32, 65536, 232448, 233472, 50 << 20};
static const asz_gpu_limits turing = {75, 40, 1024, 1024, 16, 65536, 65536, 65536, 4 << 20};

/* The largest stack frame among the passes. */
static int compile_passes(const asz_gpu_limits *limits, asz_transform transform, const asz_gpu_steps *steps,
                          bool checked) {
    asz_recipe recipe;
    asz_assert_ok(asz_recipe_choose(limits, transform, &steps->traits, (asz_recipe_bias){0}, &recipe));
    int stack_bytes = 0;
    for (int i = 0; i < recipe.pass_count; i++) {
        asz_kernel_source source;
        asz_assert_ok(asz_pass_source(&recipe, i, steps, &source));
        stack_bytes =
            (int)asz_max(stack_bytes, asz_test_compile(&source, limits->architecture, checked).stack_bytes);
        free((char *)source.text);
    }
    return stack_bytes;
}

/* Negative `bits` are those of a float. */
static int compile_product(const asz_gpu_limits *limits, int bits, asz_spec_product product, bool checked) {
    char text[ASZ_SPEC_STEPS_BYTES];
    product = asz_spec_settled(product);
    const asz_gpu_steps steps = asz_spec_steps(
        &(asz_spec_input){.polarisations = 2, .bits = abs(bits), .floating = bits < 0}, &product, text);
    return compile_passes(limits, (asz_transform){.length = product.length}, &steps, checked);
}

static void nvrtc_keeps_sampled_lengths_off_the_stack(void **state) {
    (void)state;
    static const asz_spec_product products[] = {
        {8, 128, ASZ_SPEC_POWER},       {1024, 3072, ASZ_SPEC_POWER},     {1048576, 51, ASZ_SPEC_POWER},
        {5240, 128, ASZ_SPEC_POWER},    {5242, 128, ASZ_SPEC_POWER},      {65537, 4, ASZ_SPEC_POWER},
        {61, 16, ASZ_SPEC_POWER},       {1024, 16, ASZ_SPEC_STOKES},      {30, 1, ASZ_SPEC_CROSS},
        {1024, 128, ASZ_SPEC_POWER, 8}, {1048576, 51, ASZ_SPEC_POWER, 8}, {64, 1, ASZ_SPEC_VOLTAGES, 4}};
    for (int i = 0; i < ASZ_COUNT_OF(products); i++) {
        const int stack_bytes = compile_product(&hopper, 8, products[i], false);
        if (stack_bytes != 0)
            fail_msg("length %ld has a stack frame of %d bytes", (long)products[i].length, stack_bytes);
    }
}

/* asz_test_compile fails the test on any error. */
static void nvrtc_compiles_every_variant_for_an_older_card(void **state) {
    (void)state;
    for (int bits = 2; bits <= 16; bits *= 2)
        compile_product(&turing, bits, (asz_spec_product){bits == 4 ? 74 : 15, 2, ASZ_SPEC_STOKES},
                        bits <= 4);
    compile_product(&turing, -16, (asz_spec_product){15, 1, ASZ_SPEC_VOLTAGES}, false);
    compile_product(&turing, -32, (asz_spec_product){48, 4, ASZ_SPEC_POWER, 11}, true);
    const asz_gpu_steps filter = asz_gpu_filter_steps(ASZ_SINGLE_PRECISION);
    compile_passes(&turing, (asz_transform){.length = 576}, &filter, false);

    const asz_kernel_source chirp = asz_chirp_source(ASZ_SINGLE_PRECISION), adders = asz_spec_adder_source(0);
    assert_true(asz_test_compile(&chirp, turing.architecture, false).registers > 0);
    assert_true(asz_test_compile(&adders, turing.architecture, true).registers > 0);
}

static void plans_every_length_for_every_card(void **state) {
    (void)state;
    static const asz_gpu_limits maxwell = {52, 24, 1024, 2048, 32, 65536, 49152, 98304, 3 << 20};
    static const int64_t edges[] = {1, 31, 961, 257, 66049, 16777259, 268435399, ASZ_SPEC_LONGEST};
    const asz_gpu_limits *cards[] = {&hopper, &turing, &maxwell};
    uint64_t dice = 1;
    for (int i = 0; i < 3 * ASZ_COUNT_OF(edges) + 60; i++) {
        const int64_t length =
            i / 3 < ASZ_COUNT_OF(edges) ? edges[i / 3] : random_length(&dice, 1, ASZ_SPEC_LONGEST);
        const asz_spec_product product = asz_spec_settled((asz_spec_product){
            length, 1 + i % 5, i % 2 == 0 ? ASZ_SPEC_STOKES : ASZ_SPEC_POWER, i % 7 < 2 ? 8 : 1});
        char text[ASZ_SPEC_STEPS_BYTES];
        const asz_gpu_steps steps =
            asz_spec_steps(&(asz_spec_input){.polarisations = 2, .bits = 8}, &product, text);
        const asz_transform transform = {length, i % 4 == 1 ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION};
        asz_recipe recipe;
        asz_assert_ok(
            asz_recipe_choose(cards[i % 3], transform, &steps.traits, (asz_recipe_bias){0}, &recipe));
        assert_true(recipe.total == length ||
                    (recipe.total >= 2 * length - 2 && recipe.total <= INT32_MAX / 2));
        for (int pass = 0; pass < recipe.pass_count; pass++)
            assert_true(asz_shared_bytes(&recipe.passes[pass], asz_complex_bytes(transform.precision)) <=
                        cards[i % 3]->shared_bytes_per_block);
    }
}

int main(int count, char **arguments) {
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_every_length_for_every_card),
                                       cmocka_unit_test(nvrtc_keeps_sampled_lengths_off_the_stack),
                                       cmocka_unit_test(nvrtc_compiles_every_variant_for_an_older_card)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
