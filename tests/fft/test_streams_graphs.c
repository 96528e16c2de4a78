/* Transforms in and beside the capture of a graph, in CUDA's strictest mode. */
#include <unistd.h>

#include "fft/rig.h"
#include "gpu/disposal.h"

static void begin_capture(const fft_trial *trial) {
    RIG_CALL(trial->context, cuStreamBeginCapture_v2, trial->stream->handle,
             ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL);
}

/* As in PyTorch, the replay outlives its graph. */
static asz_cu_replay end_capture(const fft_trial *trial) {
    asz_cu_graph graph = NULL;
    asz_cu_replay replay = NULL;
    RIG_CALL(trial->context, cuStreamEndCapture, trial->stream->handle, &graph);
    RIG_CALL(trial->context, cuGraphInstantiateWithFlags, &replay, graph, 0);
    RIG_CALL(trial->context, cuGraphDestroy, graph);
    return replay;
}

static void check_replay(fft_trial *trial, asz_cu_replay replay) {
    trial->input.values[1].re += 1;
    asz_assert_ok(fft_trial_place(trial));
    RIG_CALL(trial->context, cuGraphLaunch, replay, trial->stream->handle);
    rig_check(trial);
}

static void a_run_is_captured_without_allocating_and_outlives_its_plan(void **state) {
    const asz_fft_options options = rig_planes(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(*state, &options, &plan));
    asz_buffer scratch;
    asz_assert_ok(asz_buffer_open(*state, asz_fft_scratch_bytes(plan), 1, &scratch));
    begin_capture(&trial);
    asz_test_fail_call("cuMemAlloc_v2", 1, 2);
    asz_assert_ok(asz_fft_run(plan, trial.input.data, trial.output.data,
                              &(asz_fft_call){trial.stream->handle, scratch.data, scratch.bytes}));
    assert_false(asz_test_call_has_failed());
    asz_cu_replay replay = end_capture(&trial);
    check_replay(&trial, replay);
    asz_fft_close(plan);
    asz_fft_cache_clear(*state);
    check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    asz_buffer_close(*state, &scratch);
    fft_trial_close(&trial);
}

/* A real driver says from a thread of its own that a graph is gone. */
static void clear_until_free(asz_context *context, int64_t bytes) {
    asz_fft_cache_clear(context);
    for (int tries = 0; tries < 100 && rig_free_bytes(context) < bytes && !asz_test_gpu_is_simulated();
         tries++) {
        usleep(5000);
        asz_fft_cache_clear(context);
    }
}

static void a_first_call_may_be_captured_and_its_memory_returns_with_the_graph(void **state) {
    const asz_fft_options options = rig_planes(asz_test_gpu_is_simulated() ? 2 : RIG_MOST_BATCH);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    const int64_t start = rig_free_bytes(*state);
    begin_capture(&trial);
    asz_assert_ok(rig_queue(&trial));
    const int64_t with_one_call = rig_free_bytes(*state);
    asz_assert_ok(rig_queue(&trial));
    rig_assert_free_bytes(*state, with_one_call);
    asz_cu_replay replay = end_capture(&trial);
    check_replay(&trial, replay);
    asz_fft_cache_clear(*state);
    const int64_t with_graph = rig_free_bytes(*state);
    assert_true(with_graph < start);
    check_replay(&trial, replay);

    /* Destroyed while it is queued. */
    asz_assert_ok(fft_trial_place(&trial));
    RIG_CALL(*state, cuGraphLaunch, replay, trial.stream->handle);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    asz_fft_cache_clear(*state);
    rig_check(&trial);
    const int64_t scratch_bytes = trial.input.layout.count * trial.input.layout.bytes;
    const int64_t wanted = asz_test_gpu_is_simulated() ? start : with_graph + scratch_bytes / 2;
    clear_until_free(*state, wanted);
    assert_true(rig_free_bytes(*state) >= wanted);
    fft_trial_close(&trial);
}

/* A length with a large prime, whose planning runs kernels and frees memory. */
static void plans_may_be_opened_and_evicted_during_a_capture(void **state) {
    const asz_fft_options earlier = rig_planes(2),
                          options = {1, SIZES(263), .on_device = true, .engine = ASZ_ENGINE_GPU};
    asz_assert_ok(asz_fft_cache_limit(*state, 1, ASZ_GIB));
    fft_trial trial, other;
    rig_place(&trial, *state, &options, 1);
    rig_place(&other, *state, &earlier, 2);
    asz_assert_ok(rig_queue(&other));
    begin_capture(&trial);
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(*state, &options, &plan));
    asz_assert_ok(rig_queue(&trial));
    asz_fft_close(plan);
    asz_cu_replay replay = end_capture(&trial);
    assert_int_equal(asz_fft_cache_stats_of(*state).evictions, 1);
    rig_check(&other);
    check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    fft_trial_close(&trial);
    fft_trial_close(&other);
}

static void cufft_may_be_planned_during_a_capture(void **state) {
    asz_fft_options options = rig_planes(2);
    options.engine = ASZ_ENGINE_CUFFT;
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    begin_capture(&trial);
    const asz_status status = rig_queue(&trial);
    asz_cu_replay replay = end_capture(&trial);
    asz_fft_cache_clear(*state);
    if (status == ASZ_OK)
        check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    fft_trial_close(&trial);
    if (status == ASZ_NO_DEVICE)
        skip();
    asz_assert_ok(status);
}

static void *run_and_clear(void *argument) {
    fft_trial *trial = argument;
    const asz_status status = rig_queue(trial);
    asz_fft_cache_clear(trial->context);
    return status == ASZ_OK ? trial : NULL;
}

static void another_thread_may_plan_run_and_clear_without_ruining_a_capture(void **state) {
    const asz_fft_options options = rig_rows(2), others = rig_planes(2);
    fft_trial trial, other;
    rig_place(&trial, *state, &options, 1);
    rig_place(&other, *state, &others, 2);
    begin_capture(&trial);
    asz_assert_ok(rig_queue(&trial));
    pthread_t thread;
    void *done = NULL;
    assert_int_equal(pthread_create(&thread, NULL, run_and_clear, &other), 0);
    pthread_join(thread, &done);
    asz_cu_replay replay = end_capture(&trial);
    assert_non_null(done);
    rig_check(&other);
    check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    fft_trial_close(&trial);
    fft_trial_close(&other);
}

static void a_bad_call_leaves_the_capture_whole(void **state) {
    const asz_fft_options options = rig_rows(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    begin_capture(&trial);
    const asz_status status = asz_fft(*state, &options, trial.input.image, trial.output.data,
                                      &(asz_fft_call){trial.stream->handle});
    asz_assert_ok(rig_queue(&trial));
    asz_cu_replay replay = end_capture(&trial);
    asz_assert_fails(status, ASZ_BAD_ARGUMENT, "input is not in device memory");
    check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    fft_trial_close(&trial);
}

/* Closing a buffer has to wait for the whole device, which no capture survives. */
static void a_wait_that_a_capture_refuses_is_no_fault_and_frees_nothing(void **state) {
    const asz_fft_options options = rig_rows(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    asz_buffer buffer;
    asz_assert_ok(asz_buffer_open(*state, 16 * ASZ_MIB, 1, &buffer));
    asz_assert_ok(asz_copy_on_device(*state, NULL, buffer.data, trial.input.data, 8));
    const int64_t with_buffer = rig_free_bytes(*state);
    begin_capture(&trial);
    asz_buffer_close(*state, &buffer);
    asz_assert_fails(rig_queue(&trial), ASZ_DEVICE_ERROR, "(error 901)");
    asz_assert_fails(asz_stream_wait(trial.stream), ASZ_DEVICE_ERROR, "capture");
    asz_gpu *gpu = asz_context_gpu(*state);
    asz_cu_graph graph = NULL;
    assert_true(asz_gpu_enter(gpu));
    assert_false(asz_gpu_leave_quietly(gpu, rig_cuda.cuStreamEndCapture(trial.stream->handle, &graph)));
    rig_assert_free_bytes(*state, with_buffer);
    asz_gpu_free_leftovers(gpu);
    rig_assert_free_bytes(*state, with_buffer + 16 * ASZ_MIB);
    asz_assert_ok(rig_queue(&trial));
    rig_check(&trial);
    fft_trial_close(&trial);
}

/* Before CUDA 11.3 nothing tells when a graph is gone. */
static void with_an_old_driver_a_captured_plan_stays_until_the_context_closes(void **state) {
    const asz_fft_options options = rig_planes(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    const asz_cuda_functions driver = asz_cuda;
    asz_cuda.cuStreamGetCaptureInfo_v2 = NULL;
    begin_capture(&trial);
    const asz_status status = rig_queue(&trial);
    asz_cuda = driver;
    asz_cu_replay replay = end_capture(&trial);
    asz_assert_ok(status);
    asz_fft_cache_clear(*state);
    check_replay(&trial, replay);
    RIG_CALL(*state, cuGraphExecDestroy, replay);
    fft_trial_close(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_run_is_captured_without_allocating_and_outlives_its_plan),
        RIG_TEST(a_first_call_may_be_captured_and_its_memory_returns_with_the_graph),
        RIG_TEST(a_bad_call_leaves_the_capture_whole),
        RIG_TEST(with_an_old_driver_a_captured_plan_stays_until_the_context_closes),
        RIG_TEST(plans_may_be_opened_and_evicted_during_a_capture),
        RIG_TEST(another_thread_may_plan_run_and_clear_without_ruining_a_capture),
        RIG_TEST(a_wait_that_a_capture_refuses_is_no_fault_and_frees_nothing),
        RIG_TEST(cufft_may_be_planned_during_a_capture),
    };
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
