/* Transforms on the caller's streams, from one thread and from many. */
#include <stdlib.h>
#include <string.h>

#include "fft/rig.h"

enum { THREADS = 8, ROUNDS = 4 };

static void the_default_streams_work(void **state) {
    const asz_fft_options options = rig_planes(2);
    for (uintptr_t handle = 0; handle <= ASZ_CU_STREAM_PER_THREAD; handle++) {
        fft_trial trial;
        rig_place(&trial, *state, &options, handle);
        asz_assert_ok(rig_queue_on(&trial, (void *)handle));
        asz_assert_ok(asz_wait(*state, (void *)handle));
        rig_check(&trial);
        fft_trial_close(&trial);
    }
}

/* The simulated GPU runs nothing until a wait forces it. */
static void transforms_are_only_queued_and_streams_do_not_share_scratch(void **state) {
    asz_test_need_simulation();
    const asz_fft_options options[] = {rig_planes(2), rig_planes(2), rig_planes(3)};
    fft_trial trials[3];
    for (int i = 0; i < 3; i++)
        rig_place(&trials[i], *state, &options[i], (uint64_t)i);
    asz_assert_ok(rig_queue(&trials[0]));
    asz_gpu *gpu = asz_context_gpu(*state);
    asz_borrowed first;
    asz_mark mark = {0};
    asz_assert_ok(asz_borrow_stream(gpu, trials[0].stream->handle, &first));
    assert_true(asz_mark_set(&mark, &first));

    const int64_t free_bytes = rig_free_bytes(*state);
    asz_assert_ok(rig_queue(&trials[0]));
    assert_int_equal(rig_free_bytes(*state), free_bytes);
    asz_assert_ok(rig_queue(&trials[1]));
    assert_true(rig_free_bytes(*state) < free_bytes);
    asz_assert_ok(rig_queue(&trials[2])); /* which has to plan */
    rig_check(&trials[1]);
    rig_check(&trials[2]);
    assert_false(asz_mark_is_reached(gpu, &mark));
    rig_check(&trials[0]);
    asz_mark_close(gpu, &mark);
    for (int i = 0; i < 3; i++)
        fft_trial_close(&trials[i]);
}

/* More streams than the library keeps notes on, each destroyed with its work still queued. */
static void freeing_waits_for_streams_that_are_gone(void **state) {
    const asz_fft_options options = rig_rows(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    asz_gpu *gpu = asz_context_gpu(*state);
    for (int i = 0; i < ASZ_NOTES + 3; i++) {
        void *stream = NULL;
        asz_assert_ok(asz_stream_create(*state, &stream));
        asz_assert_ok(rig_queue_on(&trial, stream));
        asz_assert_ok(ASZ_GPU_CALL(gpu, cuStreamDestroy_v2, stream));
    }
    asz_fft_cache_clear(*state);
    rig_check(&trial);
    fft_trial_close(&trial);
}

typedef struct {
    fft_trial trials[2];
    fft_value *serial[2];
    int number;
    int faults;
} worker;

static bool matches(const fft_trial *trial, const fft_value *serial) {
    bool same = true;
    for (int64_t i = 0; i < trial->output.layout.count; i++)
        same &= trial->output.values[i].re == serial[i].re && trial->output.values[i].im == serial[i].im;
    return same;
}

static void *work(void *argument) {
    worker *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        const int which = (self->number + round) % 2;
        fft_trial *trial = &self->trials[which];
        self->faults += fft_trial_run(trial, NULL) != ASZ_OK || !matches(trial, self->serial[which]);
    }
    return NULL;
}

static void run_side_by_side(asz_context *context, const asz_fft_options *options) {
    asz_assert_ok(asz_fft_cache_limit(context, 1, ASZ_GIB));
    worker workers[THREADS] = {0};
    for (int i = 0; i < 2 * THREADS; i++) {
        worker *one = &workers[i % THREADS];
        fft_trial *trial = &one->trials[i / THREADS];
        one->number = i % THREADS;
        rig_place(trial, context, &options[i / THREADS], (uint64_t)i);
        asz_assert_ok(rig_queue(trial));
        asz_assert_ok(fft_trial_collect(trial));
        assert_true(one->number > 0 || fft_trial_error(trial) <= fft_tolerance(trial->options));
        one->serial[i / THREADS] = trial->output.values;
        trial->output.values = fft_allocate(trial->output.layout.count, sizeof(fft_value));
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2 * THREADS; i++) {
        assert_int_equal(workers[i % THREADS].faults, 0);
        fft_trial_close(&workers[i % THREADS].trials[i / THREADS]);
        free(workers[i % THREADS].serial[i / THREADS]);
    }
    assert_true(asz_fft_cache_stats_of(context).evictions >= 2);
}

/* https://github.com/cupy/cupy/issues/8079, https://github.com/NVIDIA/MatX/issues/1039 and
 * https://github.com/pytorch/pytorch/issues/31412 */
static void threads_and_streams_share_plans_while_evicting_them(void **state) {
    const asz_fft_options prime = {1, SIZES(65537), .on_device = true};
    const asz_fft_options options[] = {asz_test_gpu_is_simulated() ? rig_planes(3) : prime, rig_planes(2)};
    run_side_by_side(*state, options);
}

static void threads_share_plans_on_the_host_too(void **state) {
    run_side_by_side(*state, (asz_fft_options[]){rig_on_host(rig_planes(3)), rig_on_host(rig_planes(2))});
}

/* Before CUDA 12 a stream has no number, and all threads' own streams have one handle. */
static void *queue_on_own_stream(void *trial) {
    return rig_queue_on(trial, (void *)ASZ_CU_STREAM_PER_THREAD) == ASZ_OK ? trial : NULL;
}

static void the_streams_of_threads_that_have_ended_are_waited_for(void **state) {
    const asz_fft_options options = rig_planes(2);
    const asz_cuda_functions driver = asz_cuda;
    for (int old_driver = 0; old_driver < 2; old_driver++) {
        asz_context *context = rig_reopen(state, NULL);
        asz_cuda.cuStreamGetId = old_driver ? NULL : driver.cuStreamGetId;
        fft_trial trials[3];
        for (int i = 0; i < 3; i++) {
            rig_place(&trials[i], context, &options, (uint64_t)i);
            pthread_t thread;
            void *queued = NULL;
            assert_int_equal(pthread_create(&thread, NULL, queue_on_own_stream, &trials[i]), 0);
            pthread_join(thread, &queued);
            assert_non_null(queued);
        }
        asz_fft_cache_clear(context);
        asz_cuda = driver;
        for (int i = 0; i < 3; i++)
            rig_check(&trials[i]);
        for (int i = 0; i < 3; i++)
            fft_trial_close(&trials[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_default_streams_work),
        RIG_TEST(transforms_are_only_queued_and_streams_do_not_share_scratch),
        RIG_TEST(freeing_waits_for_streams_that_are_gone),
        RIG_TEST(threads_and_streams_share_plans_while_evicting_them),
        RIG_TEST(threads_share_plans_on_the_host_too),
        RIG_TEST(the_streams_of_threads_that_have_ended_are_waited_for),
    };
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
