/* Which plans the cache shares, keeps and drops. */
#include <stdlib.h>
#include <string.h>

#include "fft/rig.h"
#include "support/child.h"

enum { THREADS = 8 };

ASZ_FFT_STEP(
    doubled, float, { float unused; }, { re *= 2; });
ASZ_FFT_STEP(
    tripled, float, { float unused; }, { re *= 3; });

static asz_fft_plan *open_plan(asz_context *context, asz_fft_options options) {
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    return plan;
}

static bool is_a_hit(asz_context *context, asz_fft_options options) {
    const int64_t hits = asz_fft_cache_stats_of(context).hits;
    asz_fft_close(open_plan(context, options));
    return asz_fft_cache_stats_of(context).hits > hits;
}

static asz_fft_options host_rows(int64_t count) {
    return rig_on_host(rig_rows(count));
}

static void the_least_recently_used_plan_goes_first(void **state) {
    asz_assert_ok(asz_fft_cache_limit(*state, 3, ASZ_GIB));
    static const struct {
        int count;
        bool hit;
    } uses[] = {{1}, {2}, {3}, {1, true}, {4}, {1, true}, {3, true}, {2}, {4}, {3, true}};
    for (int i = 0; i < ASZ_COUNT_OF(uses); i++)
        assert_int_equal(is_a_hit(*state, host_rows(uses[i].count)), uses[i].hit);
    const asz_fft_cache_stats stats = asz_fft_cache_stats_of(*state);
    assert_true(stats.plans == 3 && stats.hits == 4 && stats.misses == 6 && stats.evictions == 3);
    asz_assert_ok(asz_fft_cache_limit(*state, 3, stats.bytes - 1));
    assert_int_equal(asz_fft_cache_stats_of(*state).plans, 2);
    assert_true(is_a_hit(*state, host_rows(3)));
}

#define ON_HOST(...) ((asz_fft_options){__VA_ARGS__, .engine = ASZ_ENGINE_CPU})

static void whatever_bears_on_the_work_is_in_the_key(void **state) {
    const int64_t *square = SIZES(4, 4);
    const asz_fft_options all_different[] = {ON_HOST(2, square),
                                             ON_HOST(2, SIZES(4, 5)),
                                             ON_HOST(2, square, 1),
                                             ON_HOST(2, square, 1, AXES(0)),
                                             ON_HOST(2, square, .input_strides = SIZES(5, 1)),
                                             ON_HOST(2, square, .output_strides = SIZES(5, 1)),
                                             ON_HOST(2, square, .kind = ASZ_IFFT),
                                             ON_HOST(2, square, .kind = ASZ_IFFT, .norm = ASZ_NORM_FORWARD),
                                             ON_HOST(2, square, .kind = ASZ_RFFT),
                                             ON_HOST(2, square, 2, AXES(1, 0), .kind = ASZ_RFFT),
                                             ON_HOST(2, square, .kind = ASZ_HFFT),
                                             ON_HOST(2, square, .norm = ASZ_NORM_ORTHO),
                                             ON_HOST(2, square, .double_precision = true),
                                             ON_HOST(2, square, .in_place = true),
                                             ON_HOST(2, square, .load = &doubled),
                                             ON_HOST(2, square, .load = &tripled),
                                             ON_HOST(2, square, .store = &doubled),
                                             ON_HOST(2, square, .store = &doubled, .no_output = true),
                                             host_rows(2),
                                             rig_rows(2)};
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < ASZ_COUNT_OF(all_different); i++)
            assert_int_equal(is_a_hit(*state, all_different[i]), round);
    assert_true(is_a_hit(*state, ON_HOST(3, SIZES(4, 1, 4), 2, AXES(-1, 0), SIZES(4, 99, 1))));
}

static void steps_are_compared_by_their_text_and_copied(void **state) {
    asz_fft_options options = rig_rows(2);
    char *texts[] = {strdup("re *= 2;"), strdup("re *= 2;")};
    options.load = &(asz_fft_step){texts[0]};
    assert_false(is_a_hit(*state, options));
    texts[0][6] = '3';
    assert_false(is_a_hit(*state, options));
    free(texts[0]);
    options.load = &(asz_fft_step){texts[1]};
    assert_true(is_a_hit(*state, options));
    free(texts[1]);
}

static void a_plan_in_use_outlives_its_place_in_the_cache(void **state) {
    const asz_fft_options options = rig_rows(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    asz_fft_plan *plan = open_plan(*state, options);
    asz_fft_cache_clear(*state);
    assert_int_equal(asz_fft_cache_stats_of(*state).plans, 0);
    asz_assert_ok(
        asz_fft_run(plan, trial.input.data, trial.output.data, &(asz_fft_call){trial.stream->handle}));
    asz_fft_close(plan); /* which frees it, and so must wait */
    rig_check(&trial);
    fft_trial_close(&trial);
}

static void a_plan_may_be_closed_after_its_context(void **state) {
    const asz_fft_options options = rig_rows(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    asz_context *context = asz_test_open_gpu(NULL);
    asz_fft_plan *evicted = open_plan(context, host_rows(2));
    asz_fft_cache_clear(context);
    asz_fft_plan *plans[] = {open_plan(context, options), open_plan(context, options), evicted};
    const asz_fft_call call = {trial.stream->handle};
    asz_assert_ok(asz_fft_run(plans[0], trial.input.data, trial.output.data, &call));
    asz_context_close(context);
    for (int i = 0; i < ASZ_COUNT_OF(plans); i++) {
        asz_assert_fails(asz_fft_run(plans[i], trial.input.data, trial.output.data, &call), ASZ_BAD_ARGUMENT,
                         "context has been closed");
        asz_fft_close(plans[i]);
    }
    rig_check(&trial);
    fft_trial_close(&trial);
}

static void what_is_too_large_for_the_cache_works_and_pushes_nothing_out(void **state) {
    const asz_fft_options large_scratch = rig_planes(32), large_tables = ON_HOST(1, SIZES(10007));
    assert_false(is_a_hit(*state, large_scratch));
    const int64_t bytes = asz_fft_cache_stats_of(*state).bytes;
    asz_assert_ok(asz_fft_cache_limit(*state, 10, bytes));
    fft_assert_right(*state, &large_scratch);
    fft_assert_right(*state, &large_tables);
    assert_int_equal(asz_fft_cache_stats_of(*state).bytes, bytes);
    assert_true(is_a_hit(*state, large_scratch));

    asz_assert_ok(asz_fft_cache_limit(*state, 0, 0));
    fft_assert_right(*state, &large_scratch);
    assert_int_equal(asz_fft_cache_stats_of(*state).bytes, 0);
}

static void a_plan_is_not_pushed_out_by_its_own_scratch(void **state) {
    const asz_fft_options options = rig_planes(32);
    fft_assert_right(*state, &options);
    asz_assert_ok(asz_fft_cache_limit(*state, 10, asz_fft_cache_stats_of(*state).bytes - 1));
    fft_assert_right(*state, &options);
    assert_int_equal(asz_fft_cache_stats_of(*state).misses, 1);
    assert_true(is_a_hit(*state, options));
}

static void the_default_limit_has_room_for_the_budget_of_each_side(void **state) {
    asz_context *context = rig_reopen(state, &(asz_context_options){.memory = ASZ_MIB});
    assert_int_equal(asz_fft_cache_stats_of(context).most_bytes, 2 * ASZ_MIB);
}

/* https://github.com/pytorch/pytorch/issues/94893 */
static void many_lengths_stay_within_the_limits(void **state) {
    enum { MOST_PLANS = 100, MOST_BYTES = 2 << 20 };
    const int64_t lengths = asz_test_gpu_is_simulated() ? 300 : 5000;
    asz_assert_ok(asz_fft_cache_limit(*state, MOST_PLANS, MOST_BYTES));
    float *values = fft_allocate(lengths + 2, sizeof *values);
    for (int64_t length = 1; length <= lengths; length++) {
        asz_assert_ok(
            asz_fft(*state, &ON_HOST(1, &length, .kind = ASZ_RFFT, .in_place = true), values, values, NULL));
        const asz_fft_cache_stats stats = asz_fft_cache_stats_of(*state);
        assert_in_range(stats.plans, 1, MOST_PLANS);
        assert_in_range(stats.bytes, 1, MOST_BYTES);
        assert_int_equal(stats.plans + stats.evictions, length);
    }
    free(values);
}

/* https://github.com/cupy/cupy/issues/4282 */
static void clearing_returns_all_device_memory(void **state) {
    const asz_fft_options options[] = {rig_planes(asz_test_gpu_is_simulated() ? 2 : RIG_MOST_BATCH),
                                       {1, SIZES(1000), .double_precision = true, .on_device = true}};
    int64_t start = rig_free_bytes(*state);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < ASZ_COUNT_OF(options); i++)
            fft_assert_right(*state, &options[i]);
        assert_true(rig_free_bytes(*state) < start || round == 0);
        if (asz_test_gpu_is_simulated())
            assert_in_range(start - rig_free_bytes(*state), 1, asz_fft_cache_stats_of(*state).bytes);
        asz_fft_cache_clear(*state);
        assert_int_equal(asz_fft_cache_stats_of(*state).bytes, 0);
        /* A real driver sets itself up in the first round. */
        if (round == 0 && !asz_test_gpu_is_simulated())
            start = rig_free_bytes(*state);
        rig_assert_free_bytes(*state, start);
    }
}

typedef struct {
    asz_context *context;
    asz_fft_options options;
    pthread_barrier_t *start;
    asz_fft_plan *plan;
    asz_status status;
} opener;

static void *open_at_once(void *argument) {
    opener *self = argument;
    pthread_barrier_wait(self->start);
    self->status = asz_fft_open(self->context, &self->options, &self->plan);
    return NULL;
}

static void open_from_all_threads(asz_context *context, asz_fft_options options, opener *openers) {
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        openers[i] = (opener){context, options, &start};
        assert_int_equal(pthread_create(&threads[i], NULL, open_at_once, &openers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
}

static void threads_that_want_one_plan_open_it_once(void **state) {
    opener openers[THREADS];
    open_from_all_threads(*state, rig_rows(2), openers);
    assert_int_equal(asz_fft_cache_stats_of(*state).misses, 1);
    for (int i = 0; i < THREADS; i++) {
        assert_true(openers[i].status == ASZ_OK && openers[i].plan == openers[0].plan);
        asz_fft_close(openers[i].plan);
    }
}

static void one_threads_failure_does_not_fail_those_that_waited(void **state) {
    asz_test_need_simulation();
    asz_test_fail_call("cuMemAlloc_v2", 1, 999);
    opener openers[THREADS];
    open_from_all_threads(*state, rig_rows(2), openers);
    int failures = 0;
    for (int i = 0; i < THREADS; i++) {
        failures += openers[i].status != ASZ_OK;
        asz_fft_close(openers[i].plan);
    }
    assert_int_equal(failures, 1);
}

static asz_context *forked_context;

static void transform_in_the_child(void) {
    asz_fft_options options = host_rows(2);
    options.engine = ASZ_ENGINE_FASTEST;
    fft_assert_right(forked_context, &options);
    asz_fft_plan *plan = NULL;
    options = rig_rows(3);
    asz_assert_fails(asz_fft_open(forked_context, &options, &plan), ASZ_NO_DEVICE, "forked");
    asz_context_close(forked_context);
    _Exit(0);
}

static void an_automatic_context_goes_on_with_the_cpu_in_a_forked_child(void **state) {
    (void)state;
    asz_assert_ok(asz_context_open(&(asz_context_options){.threads = 1}, &forked_context));
    const asz_fft_options options = rig_planes(2);
    fft_assert_right(forked_context, &options);
    asz_test_in_child(transform_in_the_child);
    fft_assert_right(forked_context, &options);
    asz_context_close(forked_context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_least_recently_used_plan_goes_first),
        RIG_TEST(whatever_bears_on_the_work_is_in_the_key),
        RIG_TEST(steps_are_compared_by_their_text_and_copied),
        RIG_TEST(a_plan_in_use_outlives_its_place_in_the_cache),
        RIG_TEST(a_plan_may_be_closed_after_its_context),
        RIG_TEST(what_is_too_large_for_the_cache_works_and_pushes_nothing_out),
        RIG_TEST(a_plan_is_not_pushed_out_by_its_own_scratch),
        RIG_TEST(the_default_limit_has_room_for_the_budget_of_each_side),
        RIG_TEST(many_lengths_stay_within_the_limits),
        RIG_TEST(clearing_returns_all_device_memory),
        RIG_TEST(threads_that_want_one_plan_open_it_once),
        RIG_TEST(one_threads_failure_does_not_fail_those_that_waited),
        RIG_TEST(an_automatic_context_goes_on_with_the_cpu_in_a_forked_child),
    };
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
