/* The caller's allocator, too little memory, and driver calls that fail. */
#include <string.h>

#include "fft/rig.h"

/* Takes from the driver, and gives back only when it is emptied. */
typedef struct {
    asz_context *context;
    pthread_mutex_t lock;
    int64_t most_bytes, shift, taken_bytes;
    int count;
    asz_buffer buffers[64];
    void *latest_stream;
} pool;

static void *allocate(void *user, int64_t bytes, void *stream) {
    pool *self = user;
    char *data = NULL;
    pthread_mutex_lock(&self->lock);
    if (bytes <= self->most_bytes && self->count < ASZ_COUNT_OF(self->buffers) &&
        asz_buffer_open(self->context, bytes + self->shift, 1, &self->buffers[self->count]) == ASZ_OK) {
        data = (char *)self->buffers[self->count++].data + self->shift;
        self->taken_bytes += bytes;
        self->latest_stream = stream;
    }
    pthread_mutex_unlock(&self->lock);
    return data;
}

static void release(void *user, void *data, int64_t bytes, void *stream) {
    (void)data, (void)stream;
    pool *self = user;
    pthread_mutex_lock(&self->lock);
    self->taken_bytes -= bytes;
    pthread_mutex_unlock(&self->lock);
}

static void empty_pool(pool *self) {
    asz_fft_cache_clear(self->context);
    assert_int_equal(self->taken_bytes, 0);
    while (self->count > 0)
        asz_buffer_close(self->context, &self->buffers[--self->count]);
}

static void the_allocator_gives_tables_and_scratch(void **state) {
    pool own = {*state, PTHREAD_MUTEX_INITIALIZER, ASZ_TOO_LARGE};
    asz_fft_options options = rig_planes(2);
    options.allocator = &(asz_allocator){allocate, release, &own};
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    int64_t start = rig_free_bytes(*state);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(*state, &options, &plan));
    const int64_t tables = own.taken_bytes, for_tables = own.count;
    assert_true(tables > 0);
    asz_assert_ok(rig_queue(&trial));
    assert_true(own.count == for_tables + 1 && own.taken_bytes == tables);
    assert_int_equal(own.buffers[for_tables].bytes, asz_fft_scratch_bytes(plan));
    assert_ptr_equal(own.latest_stream, trial.stream->handle);
    for (int i = 0; i < own.count; i++)
        start -= own.buffers[i].bytes;
    if (asz_test_gpu_is_simulated())
        rig_assert_free_bytes(*state, start);
    rig_check(&trial);
    asz_fft_close(plan);
    empty_pool(&own);
    fft_trial_close(&trial);
}

static void an_allocator_that_fails_or_errs_is_named(void **state) {
    pool own = {*state, PTHREAD_MUTEX_INITIALIZER};
    asz_fft_options options = rig_planes(2);
    options.allocator = &(asz_allocator){allocate, release, &own};
    double error = 0;
    asz_assert_fails(fft_measure(*state, &options, 1, 0, &error), ASZ_NO_MEMORY, "the allocator cannot give");
    own.most_bytes = ASZ_TOO_LARGE;
    own.shift = 16;
    asz_assert_fails(fft_measure(*state, &options, 1, 0, &error), ASZ_BAD_ARGUMENT, "allocator's memory");
    own.shift = 0;
    fft_assert_right(*state, &options);
    empty_pool(&own);
}

static void a_budget_that_is_too_small_is_named(void **state) {
    asz_context *context = rig_reopen(state, &(asz_context_options){.memory = 64});
    for (int on_device = 0; on_device < 2; on_device++) {
        const asz_fft_options options = on_device ? rig_planes(2) : rig_on_host(rig_planes(2));
        asz_fft_plan *plan = NULL;
        asz_assert_fails(asz_fft_open(context, &options, &plan), ASZ_NO_MEMORY, "memory");
        assert_int_equal(asz_fft_cache_stats_of(context).plans, 0);
    }
}

/* Leaves at most twice `spare` bytes. */
static int fill_device(asz_context *context, int64_t spare, asz_buffer *buffers, int most) {
    int count = 0;
    for (int64_t bytes = rig_free_bytes(context) - spare; bytes > 0 && count < most; bytes /= 2)
        if (rig_free_bytes(context) - bytes >= spare &&
            asz_buffer_open(context, bytes, 1, &buffers[count]) == ASZ_OK)
            count++;
    return count;
}

/* https://github.com/cupy/cupy/issues/3777 */
static void a_plan_that_ran_out_of_memory_does_not_spoil_the_retry(void **state) {
    asz_test_set_knob("SIMGPU_MEMORY", ASZ_MIB);
    const bool small = asz_test_gpu_is_simulated();
    const asz_fft_options real_prime = {1, SIZES(100000007), .kind = ASZ_RFFT, .on_device = true};
    const asz_fft_options options = small ? rig_planes(2) : real_prime;
    if (!small && rig_free_bytes(*state) < 12 * ASZ_GIB)
        skip();
    asz_buffer ballast[8];
    int count = fill_device(*state, small ? 0 : 256 * ASZ_MIB, ballast, ASZ_COUNT_OF(ballast));
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(*state, &options, &plan), ASZ_NO_MEMORY, "memory");
    while (count > 0)
        asz_buffer_close(*state, &ballast[--count]);
    asz_assert_ok(asz_fft_open(*state, &options, &plan));
    asz_fft_close(plan);
    if (small)
        fft_assert_right(*state, &options);
}

static void idle_plans_and_spare_scratch_make_room(void **state) {
    asz_test_need_simulation();
    const asz_fft_options first = rig_planes(3), second = rig_planes(2);
    fft_trial trial;
    rig_place(&trial, *state, &second, 1);
    fft_assert_right(*state, &first);
    asz_test_set_knob("SIMGPU_MEMORY", 80 * ASZ_GIB - rig_free_bytes(*state));
    asz_assert_ok(rig_queue(&trial));
    rig_check(&trial);
    assert_int_equal(asz_fft_cache_stats_of(*state).evictions, 1);
    fft_trial_close(&trial);
}

/* The device reports more as free than it will give. */
static void scratch_that_cannot_be_had_shrinks(void **state) {
    asz_test_need_simulation();
    asz_test_set_knob("SIMGPU_ARCH", 52);
    asz_context *context = rig_reopen(state, NULL);
    const asz_fft_options options = {2, SIZES(8, 16384), 1, .on_device = true, .engine = ASZ_ENGINE_GPU};
    fft_trial trial;
    rig_place(&trial, context, &options, 1);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    const int64_t scratch = asz_fft_scratch_bytes(plan);
    asz_fft_close(plan);
    asz_test_set_knob("SIMGPU_ALLOCATABLE", 80 * ASZ_GIB - rig_free_bytes(context) + scratch / 3);
    asz_assert_ok(rig_queue(&trial));
    rig_check(&trial);
    asz_assert_ok(asz_fft_open(context, &options, &plan));
    assert_in_range(asz_fft_scratch_bytes(plan), 1, scratch / 3);
    asz_fft_close(plan);
    fft_trial_close(&trial);
}

static void growing_transforms_leave_one_spare_block(void **state) {
    asz_test_need_simulation();
    asz_assert_ok(asz_fft_cache_limit(*state, 0, ASZ_GIB));
    for (int64_t count = 2; count < 6; count++) {
        const asz_fft_options options = rig_planes(count);
        fft_assert_right(*state, &options);
        asz_fft_plan *plan = NULL;
        asz_assert_ok(asz_fft_open(*state, &options, &plan));
        assert_int_equal(asz_fft_cache_stats_of(*state).bytes, asz_fft_scratch_bytes(plan));
        asz_fft_close(plan);
    }
}

/* Plans, runs, runs again and evicts. If the context is still healthy afterwards, it must still work. */
static bool survives_failure(void **state, int64_t nth, int error, const char *words) {
    asz_context *context = rig_reopen(state, &(asz_context_options){.threads = 1});
    const int64_t start = rig_free_bytes(context);
    const asz_fft_options options = rig_planes(2);
    fft_trial trial;
    rig_place(&trial, context, &options, 1);
    asz_test_fail_call("*", nth, error);
    for (int run = 0; run < 2; run++) {
        asz_set_message("stale");
        if (rig_queue(&trial) != ASZ_OK && strstr(asz_error_message(), words) == NULL)
            fail_msg("call %d left the message: %s", (int)nth, asz_error_message());
    }
    asz_fft_cache_clear(context);
    const bool failed = asz_test_call_has_failed();
    const bool healthy = asz_gpu_takes_work(asz_context_gpu(context));
    if (healthy || !failed) {
        asz_test_fail_call("none", 1, 0);
        rig_check(&trial);
    }
    fft_trial_close(&trial);
    if (healthy)
        rig_assert_free_bytes(context, start);
    return failed;
}

static void any_driver_call_may_fail(void **state) {
    asz_test_need_simulation();
    static const struct {
        int error;
        const char *words;
    } failures[] = {{2, "memory"}, {700, "(error 700)"}};
    for (int i = 0; i < ASZ_COUNT_OF(failures); i++) {
        int64_t nth = 1;
        while (survives_failure(state, nth, failures[i].error, failures[i].words))
            nth++;
        assert_true(nth > 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_allocator_gives_tables_and_scratch),
        RIG_TEST(an_allocator_that_fails_or_errs_is_named),
        RIG_TEST(a_budget_that_is_too_small_is_named),
        RIG_TEST(a_plan_that_ran_out_of_memory_does_not_spoil_the_retry),
        RIG_TEST(idle_plans_and_spare_scratch_make_room),
        RIG_TEST(scratch_that_cannot_be_had_shrinks),
        RIG_TEST(growing_transforms_leave_one_spare_block),
        RIG_TEST(any_driver_call_may_fail),
    };
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
