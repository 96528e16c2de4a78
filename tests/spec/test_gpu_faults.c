/* The spectrometer on a simulated GPU that runs short of memory, has small grids, or fails. */
#include "base/sizes.h"
#include "spec/scene.h"

enum { OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700, UNKNOWN_ERROR = 999 };

static const asz_spec_product products[] = {{120, 7, ASZ_SPEC_POWER}, {8, 100, ASZ_SPEC_STOKES}};
static const scene long_plot = {{1, 4, 4000, 0, 2, 8}, {products, 2}, .blocks = 30};
static const scene short_plot = {{1, 1, 500, 0, 2, 8}, {products, 2}, .blocks = 2};

static asz_context *open_context(int64_t memory) {
    return asz_test_open_gpu(&(asz_context_options){.threads = 1, .memory = memory});
}

static void shrinks_its_chunks_to_what_the_card_really_gives(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_MEMORY", ASZ_MIB);
    asz_context *context = open_context(ASZ_GIB);
    scene_check(context, &long_plot);
    asz_context_close(context);
}

static void tries_again_after_a_failed_allocation(void **state) {
    (void)state;
    asz_context *context = open_context(0);
    asz_test_fail_call("cuMemAlloc_v2", 3, OUT_OF_MEMORY);
    scene_check(context, &long_plot);
    assert_true(asz_test_call_has_failed());
    asz_context_close(context);
}

static void splits_its_launches_over_small_grids(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_GRID", 3);
    asz_context *context = open_context(0);
    scene_check(context, &long_plot);
    asz_context_close(context);
}

static void stops_at_a_fault_in_mid_run(void **state) {
    (void)state;
    asz_context *context = open_context(ASZ_MIB / 2);
    asz_test_fail_call("cuLaunchKernel", 10, ILLEGAL_ADDRESS);
    const outcome result = scene_run(context, &long_plot);
    asz_assert_fails(result.status, ASZ_DEVICE_ERROR, "asz_");
    assert_in_range(result.bytes_read, 1, 30 * 4000 * 4 * 4 - 1);
    asz_context_close(context);
}

static void is_right_or_fails_whichever_call_fails(void **state) {
    int failures = 0;
    bool reached = true;
    for (int64_t nth = 1; reached; nth += 3) {
        asz_context *context = open_context(0);
        asz_test_fail_call("*", nth, UNKNOWN_ERROR);
        const outcome result = scene_run(context, &short_plot);
        reached = asz_test_call_has_failed();
        assert_true(result.status != ASZ_OK || result.error < 1e-5);
        failures += result.status != ASZ_OK;
        asz_context_close(context);
        asz_test_reset_knobs(state);
    }
    assert_true(failures > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(shrinks_its_chunks_to_what_the_card_really_gives, asz_test_reset_knobs),
        cmocka_unit_test_teardown(tries_again_after_a_failed_allocation, asz_test_reset_knobs),
        cmocka_unit_test_teardown(splits_its_launches_over_small_grids, asz_test_reset_knobs),
        cmocka_unit_test_teardown(stops_at_a_fault_in_mid_run, asz_test_reset_knobs),
        cmocka_unit_test_teardown(is_right_or_fails_whichever_call_fails, asz_test_reset_knobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
