/* Host arrays through the GPU. Few lengths are used, since each is a kernel to compile. An argument
 * multiplies the number of random cases. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fft/pieces/executor.h"
#include "fft/pieces_trial.h"

enum { BUDGET = 64 << 10, OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700, UNKNOWN_ERROR = 999 };

#define OURS .engine = ASZ_ENGINE_GPU

static int scale = 1;
static const asz_fft_options square = {SHAPED(128, 128), OURS};

static asz_context *open_context(int64_t memory) {
    return pieces_open_context(ASZ_DEVICE_GPU, memory);
}

static void assert_all_right(int64_t memory, const asz_fft_options *cases, int count) {
    asz_context *context = open_context(memory);
    for (int i = 0; i < count; i++)
        pieces_assert_right(context, cases[i]);
    asz_context_close(context);
}

static void every_route_is_right(void **state) {
    (void)state;
    const asz_fft_options cases[] = {
        {SHAPED(128), OURS},
        {SHAPED(301, 128), ALONG(1), .input_strides = (int64_t[]){-131, 1}, OURS},
        {SHAPED(128, 7, 53), ALONG(0), .in_place = true, OURS},
        {SHAPED(128, 3, 128), ALONG(0, 2), .output_strides = (int64_t[]){1, 130, 400}, OURS},
        {SHAPED(128, 256), .kind = ASZ_RFFT, .in_place = true, OURS},
        {SHAPED(128, 256), .kind = ASZ_HFFT, OURS},
        {SHAPED(16384), OURS},
        {SHAPED(16384), .in_place = true, OURS},
        {SHAPED(32768), .kind = ASZ_RFFT, OURS},
    };
    assert_all_right(BUDGET, cases, ASZ_COUNT_OF(cases));
}

static void several_threads_fill_the_ring(void **state) {
    (void)state;
    assert_all_right(16 * ASZ_MIB, &(asz_fft_options){SHAPED(3001, 128), ALONG(1), OURS}, 1);
}

static void a_prime_is_convolved_on_the_host_if_only_the_card_is_small(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_test_set_knob("SIMGPU_MEMORY", BUDGET);
    assert_all_right(ASZ_MIB, &(asz_fft_options){SHAPED(8191), .in_place = true, OURS}, 1);
}

static void random_shapes_and_strides_are_right(void **state) {
    (void)state;
    asz_context *context = open_context(BUDGET);
    pieces_assert_random(context, 1, 3 * scale, 20000);
    asz_context_close(context);
}

static void pieces_shrink_to_what_the_card_really_gives(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_test_set_knob("SIMGPU_ALLOCATABLE", BUDGET / 2);
    assert_all_right(ASZ_GIB, &square, 1);
}

static void a_card_with_next_to_nothing_is_named_as_the_cause(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_test_set_knob("SIMGPU_ALLOCATABLE", 512);
    asz_context *context = open_context(ASZ_GIB);
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(context, &square, &plan), ASZ_NO_MEMORY, "device memory");
    asz_context_close(context);
}

static void a_plan_runs_with_less_when_others_have_taken_the_memory(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_test_set_knob("SIMGPU_MEMORY", ASZ_MIB);
    asz_context *context = open_context(ASZ_GIB);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &square, &plan));
    asz_fft_cache_clear(context);
    asz_budget budget = {"device", ASZ_MIB};
    asz_memory taken;
    asz_assert_ok(asz_device_alloc(asz_context_gpu(context), &budget, ASZ_MIB - BUDGET / 2, &taken));
    fft_trial trial;
    fft_trial_open(&trial, context, &square, 1, 0);
    asz_assert_ok(fft_trial_place(&trial));
    asz_assert_ok(asz_fft_run(plan, trial.input.data, trial.output.data, NULL));
    asz_assert_ok(fft_trial_collect(&trial));
    assert_true(fft_trial_error(&trial) < fft_tolerance(&square));
    fft_trial_close(&trial);
    asz_device_free(asz_context_gpu(context), &taken);
    asz_fft_close(plan);
    asz_context_close(context);
}

static void plans_share_their_buffers_and_later_calls_allocate_nothing(void **state) {
    (void)state;
    asz_test_need_simulation();
    asz_context *context = open_context(0);
    const asz_fft_options batches[] = {{SHAPED(256, 128), ALONG(1), OURS},
                                       {SHAPED(255, 128), ALONG(1), OURS}};
    fft_assert_right(context, &batches[0]);
    const int64_t bytes = asz_fft_cache_stats_of(context).bytes;
    fft_assert_right(context, &batches[1]);
    assert_in_range(asz_fft_cache_stats_of(context).bytes, bytes, bytes + bytes / 8);
    const char *const calls[] = {"cuMemAlloc_v2", "cuMemAllocHost_v2", "cuStreamCreate", "cuEventCreate",
                                 "cuCtxSynchronize"};
    for (int i = 0; i < ASZ_COUNT_OF(calls); i++) {
        asz_test_fail_call(calls[i], 1, UNKNOWN_ERROR);
        fft_assert_right(context, &batches[i % 2]);
        assert_false(asz_test_call_has_failed());
    }
    asz_test_reset_knobs(state);
    asz_fft_cache_clear(context);
    assert_int_equal(asz_fft_cache_stats_of(context).bytes, 0);
    asz_context_close(context);
}

/* The simulated GPU ends the program on a leak, or if memory is freed under queued work. */
static void is_right_or_fails_whichever_call_fails(void **state) {
    asz_test_need_simulation();
    const int errors[] = {OUT_OF_MEMORY, ILLEGAL_ADDRESS, UNKNOWN_ERROR};
    const asz_fft_options options = {SHAPED(128, 96), ALONG(0), OURS};
    int failures = 0;
    bool reached = true;
    for (int64_t nth = 1; reached; nth++) {
        asz_context *context = open_context(2 * (int64_t)BUDGET);
        asz_test_fail_call("*", nth, errors[nth / 3 % 3]);
        double error = 0;
        const asz_status status = fft_measure(context, &options, 1, 0, &error);
        reached = asz_test_call_has_failed();
        assert_true(status == ASZ_OK ? error < fft_tolerance(&options)
                                     : strstr(asz_error_message(), "changed") == NULL);
        failures += status != ASZ_OK;
        asz_context_close(context);
        asz_test_reset_knobs(state);
    }
    assert_true(failures > 50);
}

typedef struct {
    asz_context *context;
    uint64_t seed;
    double error;
} runner;

static void *run_twice(void *argument) {
    runner *self = argument;
    for (int i = 0; i < 2 && self->error < fft_tolerance(&square); i++)
        (void)fft_measure(self->context, &square, self->seed++, 0, &self->error);
    return NULL;
}

static void threads_may_run_one_plan_at_once(void **state) {
    (void)state;
    asz_context *context = open_context(BUDGET);
    runner runners[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        runners[i] = (runner){context, 2 * (uint64_t)i};
        assert_int_equal(pthread_create(&threads[i], NULL, run_twice, &runners[i]), 0);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 4; i++)
        assert_true(runners[i].error < fft_tolerance(&square));
    asz_context_close(context);
}

ASZ_FFT_STEP(
    interrupting, float,
    {
        asz_context *context;
        int64_t *seen;
    },
    {
        if (++*args.seen == 8000)
            asz_context_interrupt(args.context);
    });

/* The public calls give steps on host arrays to the CPU alone, so this opens the executor itself. */
static void an_interrupt_ends_a_run_within_a_chunk(void **state) {
    (void)state;
    asz_context *context = open_context(BUDGET);
    const asz_problem problem = {.no_input = true,
                                 .no_output = true,
                                 .scale = 1,
                                 .load = &interrupting,
                                 .axis_count = 1,
                                 .dimension_count = 2,
                                 .dimensions = {{128, .load_index = 1}, {100000, .batch = 1}}};
    asz_budgets budgets;
    asz_executor *executor = NULL;
    asz_assert_ok(asz_context_budgets(context, &budgets));
    asz_assert_ok(asz_pieces_executor_open(context, &problem, asz_gpu_executor_open, &budgets, &executor));
    int64_t seen = 0;
    const asz_operands operands = {.load_args = &(interrupting_args){context, &seen}};
    asz_assert_fails(executor->run(executor, &operands), ASZ_INTERRUPTED, "interrupted");
    assert_in_range(seen, 8000, 9000);
    asz_executor_close(executor);
    assert_int_equal(budgets.host.used + budgets.device.used, 0);
    asz_context_close(context);
}

#define TEST(name) cmocka_unit_test_teardown(name, asz_test_reset_knobs)

int main(int argc, char **argv) {
    scale = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        TEST(every_route_is_right),
        TEST(several_threads_fill_the_ring),
        TEST(a_prime_is_convolved_on_the_host_if_only_the_card_is_small),
        TEST(random_shapes_and_strides_are_right),
        TEST(pieces_shrink_to_what_the_card_really_gives),
        TEST(a_card_with_next_to_nothing_is_named_as_the_cause),
        TEST(a_plan_runs_with_less_when_others_have_taken_the_memory),
        TEST(plans_share_their_buffers_and_later_calls_allocate_nothing),
        TEST(is_right_or_fails_whichever_call_fails),
        TEST(threads_may_run_one_plan_at_once),
        TEST(an_interrupt_ends_a_run_within_a_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
