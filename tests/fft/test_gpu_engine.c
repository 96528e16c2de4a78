/* The GPU engine against the reference, through every kind of pass. A seed scrambles the planner's costs, so
 * that short lengths reach the methods of long ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "fft/gpu/lines.h"
#include "fft/gpu/tile.h"
#include "fft/request.h"
#include "fft/trial.h"
#include "support/gpu.h"
#include "support/random.h"

static int open_context(void **state) {
    *state = asz_test_open_gpu(NULL);
    return 0;
}

static int close_context(void **state) {
    asz_context_close(*state);
    return asz_test_reset_knobs(state);
}

static int open_old_card(void **state) {
    asz_test_set_knob("SIMGPU_ARCH", 52);
    return open_context(state);
}

typedef struct {
    int64_t length;
    asz_fft_kind kind;
    bool double_precision, columns;
    int64_t lines; /* by default 3 */
    asz_recipe_bias bias;
} batch;

static void describe(const batch *wanted, fft_case *into) {
    *into = (fft_case){.options = {.rank = 2, .axis_count = 1, .kind = wanted->kind, .on_device = true},
                       .axes = {!wanted->columns},
                       .seed = (uint64_t)wanted->length};
    into->options.double_precision = wanted->double_precision;
    into->options.shape = into->shape;
    into->options.axes = into->axes;
    into->shape[!wanted->columns] = wanted->length;
    into->shape[wanted->columns] = wanted->lines != 0 ? wanted->lines : 3;
}

static void find_sweep(const asz_fft_options *options, asz_sweep *sweep) {
    asz_request request;
    asz_assert_ok(asz_request_of(options, &request));
    asz_sweep_of(&request.problem, 0, sweep);
}

/* Scratch memory holds two bundles, so that most batches take several launches. */
static asz_recipe check_case(asz_context *context, const fft_case *drawn, asz_recipe_bias bias) {
    asz_sweep sweep;
    find_sweep(&drawn->options, &sweep);
    asz_budget budget = {.place = "device", .limit = ASZ_GIB};
    asz_gpu_lines *lines = NULL;
    asz_assert_ok(asz_gpu_lines_open(context, &budget, &sweep, bias, &lines));
    const asz_gpu_fft *fft = asz_gpu_lines_fft(lines);
    const asz_recipe recipe = *asz_gpu_fft_recipe(fft);
    asz_memory scratch;
    asz_assert_ok(asz_device_alloc(asz_context_gpu(context), &budget,
                                   2 * asz_gpu_fft_frame_bytes(fft) * asz_gpu_fft_together(fft), &scratch));
    fft_trial trial;
    fft_trial_open(&trial, context, &drawn->options, drawn->seed, drawn->shift);
    asz_assert_ok(fft_trial_place(&trial));
    const asz_operands operands = {trial.input.data, trial.output.data, scratch.data, trial.stream};
    asz_assert_ok(asz_gpu_lines_run(lines, &operands, scratch.bytes));
    const double error = fft_trial_collect(&trial) == ASZ_OK ? fft_trial_error(&trial) : -1;
    if (!(error >= 0 && error <= fft_tolerance(&drawn->options)))
        fail_msg("%s, %d levels, seed %lu: error %g %s", fft_describe(&drawn->options).text, bias.levels,
                 (unsigned long)bias.seed, error, error < 0 ? asz_error_message() : "");
    fft_trial_close(&trial);
    asz_device_free(asz_context_gpu(context), &scratch);
    asz_gpu_lines_close(lines);
    assert_int_equal(budget.used, 0);
    return recipe;
}

static asz_recipe check(asz_context *context, batch wanted) {
    fft_case described;
    describe(&wanted, &described);
    return check_case(context, &described, wanted.bias);
}

/* Checks the batch under the first seed whose recipe has a pass of that kind. */
static void check_with(asz_context *context, batch wanted,
                       bool (*is_of_kind)(const asz_recipe *, const asz_pass *)) {
    fft_case described;
    asz_sweep sweep;
    describe(&wanted, &described);
    find_sweep(&described.options, &sweep);
    const asz_step_traits traits = asz_gpu_lines_traits(&sweep);
    for (wanted.bias.seed = 0; wanted.bias.seed < 200; wanted.bias.seed++) {
        asz_recipe recipe;
        asz_assert_ok(asz_recipe_choose(asz_gpu_limits_of(asz_context_gpu(context)),
                                        asz_gpu_lines_transform(&sweep), &traits, wanted.bias, &recipe));
        for (int i = 0; i < recipe.pass_count; i++) {
            if (is_of_kind(&recipe, &recipe.passes[i])) {
                check(context, wanted);
                return;
            }
        }
    }
    fail_msg("no recipe of length %ld has such a pass", (long)wanted.length);
}

#define PASS_KIND(name, condition)                                                                           \
    static bool name(const asz_recipe *recipe, const asz_pass *pass) {                                       \
        (void)recipe;                                                                                        \
        return condition;                                                                                    \
    }

PASS_KIND(stays_in_registers, asz_tile_points(&pass->tile) == 0)
PASS_KIND(goes_flat, asz_enters_flat(&recipe->steps, pass) && asz_exits_flat(&recipe->steps, pass))
PASS_KIND(ends_wide, pass->tile.stages[pass->tile.stage_count - 1].pairs > 0 && !pass->tile.exits)
PASS_KIND(exits_wide, pass->tile.stages[pass->tile.stage_count - 1].pairs > 0 && pass->tile.exits)
PASS_KIND(chirps_in_tile, asz_tile_chirps(pass))
PASS_KIND(chirps_with_ends_that_meet, asz_tile_chirps(pass) && pass->tile.length == 2 * pass->size - 2)
PASS_KIND(uses_rader, pass->tile.prime > 0 && pass->tile.length < pass->size)
PASS_KIND(pads_rader, pass->tile.prime > 0 && pass->tile.length > pass->size)
PASS_KIND(twists_after_rader, pass->tile.prime > 0 && !pass->stores)
PASS_KIND(mirrors_after_rader, pass->tile.prime > 0 && pass->unpacks)
PASS_KIND(mirrors_after_chirp, asz_tile_chirps(pass) && pass->unpacks)

static void transforms_short_lengths(void **state) {
    check_with(*state, (batch){1, .lines = 130}, stays_in_registers);
    check_with(*state, (batch){15, .columns = true, .lines = 130}, stays_in_registers);
    check_with(*state, (batch){19, .lines = 300}, goes_flat);
    check_with(*state, (batch){34, ASZ_RFFT, .lines = 300}, goes_flat);
    check_with(*state, (batch){23, ASZ_IRFFT, .lines = 70}, goes_flat);
    check(*state, (batch){2, ASZ_IRFFT});
}

static void takes_middling_primes_in_wide_stages(void **state) {
    check_with(*state, (batch){740, ASZ_IFFT, .bias.levels = 1}, ends_wide);
    check_with(*state, (batch){INT64_C(21) * 47, ASZ_RFFT}, ends_wide);
    check_with(*state, (batch){INT64_C(41) * 43, .bias.levels = 1}, exits_wide);
}

static void chirps_within_a_tile(void **state) {
    check_with(*state, (batch){263, ASZ_IFFT}, chirps_in_tile);
    check_with(*state, (batch){.length = 433}, chirps_with_ends_that_meet);
    check_with(*state, (batch){263, ASZ_RFFT}, chirps_in_tile);
    check_with(*state, (batch){263, ASZ_IRFFT, true}, chirps_in_tile);
    check_with(*state, (batch){INT64_C(2) * 263, ASZ_RFFT}, mirrors_after_chirp);
    check_with(*state, (batch){INT64_C(12) * 263, .bias.levels = 2}, chirps_in_tile);
}

static void convolves_by_raders_method(void **state) {
    check_with(*state, (batch){257, ASZ_IFFT, .lines = 20}, uses_rader);
    check_with(*state, (batch){5240, .bias.levels = 1}, uses_rader);
    /* An old card's block cannot hold it. */
    if (asz_gpu_limits_of(asz_context_gpu(*state))->shared_bytes_per_block > 48 << 10)
        check_with(*state, (batch){5999, .columns = true, .bias.levels = 1}, pads_rader);
    check_with(*state, (batch){INT64_C(6) * 257, .double_precision = true, .bias.levels = 2},
               twists_after_rader);
    check_with(*state, (batch){INT64_C(6) * 257, ASZ_RFFT, .bias.levels = 2}, mirrors_after_rader);
}

static void passes_through_two_and_three_levels(void **state) {
    for (int levels = 2; levels <= ASZ_MOST_LEVELS; levels++) {
        const batch columns = {2310, .columns = true, .lines = 37, .bias.levels = levels};
        assert_int_equal(check(*state, columns).pass_count, levels);
        const batch prime = {INT64_C(2) * 1009, levels == 2 ? ASZ_RFFT : ASZ_IFFT, .bias = {levels, true, 0}};
        assert_int_equal(check(*state, prime).pass_count, 2 * levels - 1);
    }
}

static uint64_t first_seed = 1, seed_count;

static void agrees_on_random_recipes_and_strides(void **state) {
    const uint64_t count = seed_count != 0               ? seed_count
                           : asz_test_gpu_is_simulated() ? ASZ_TEST_REPEATS(12)
                                                         : 24;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        uint64_t dice = seed;
        batch wanted = {1, (asz_fft_kind)random_between(&dice, ASZ_FFT, ASZ_IHFFT), seed % 2 == 0};
        wanted.bias = (asz_recipe_bias){.levels = (int)random_between(&dice, 1, 3), .seed = seed};
        const int levels = wanted.bias.levels;
        for (int level = 0; level < levels; level++)
            wanted.length *= random_length(&dice, 2, levels == 1 ? 2000 : 400 / levels / levels);
        if (wanted.kind >= ASZ_RFFT && (wanted.length % 2 == 0 || random_bits(&dice) % 2 == 0))
            wanted.length *= 2;
        wanted.bias.whole_chirp = levels > 1 && wanted.length > 200 && random_bits(&dice) % 3 == 0;
        wanted.lines = random_length(&dice, 1, 2 + 20000 / wanted.length);
        fft_case drawn;
        describe(&wanted, &drawn);
        drawn.options.in_place = random_bits(&dice) % 4 == 0;
        drawn.shift = (int)(random_bits(&dice) % 2);
        fft_random_strides(&drawn, &dice);
        check_case(*state, &drawn, wanted.bias);
    }
}

static void fits_an_old_cards_shared_memory(void **state) {
    asz_test_need_simulation();
    assert_true(check(*state, (batch){8192, .lines = 1}).pass_count > 1);
    check(*state, (batch){5242, .double_precision = true, .lines = 1});
}

/* Arguments ask for other random cases: the first seed, and how many. */
int main(int count, char **arguments) {
    if (count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seed_count = strtoull(arguments[2], NULL, 10);
        cmocka_set_test_filter("agrees_on_random*");
    }
#define ON_GPU(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)
    const struct CMUnitTest tests[] = {
        ON_GPU(transforms_short_lengths),
        ON_GPU(takes_middling_primes_in_wide_stages),
        ON_GPU(chirps_within_a_tile),
        ON_GPU(convolves_by_raders_method),
        ON_GPU(passes_through_two_and_three_levels),
        ON_GPU(agrees_on_random_recipes_and_strides),
        cmocka_unit_test_setup_teardown(fits_an_old_cards_shared_memory, open_old_card, close_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
