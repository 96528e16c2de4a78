/* Arrays and scratch that a run refuses, and awkward ones that it must take. */
#include <string.h>

#include "fft/rig.h"

enum { ROW = 64, ROW_BYTES = ROW * sizeof(asz_complex64), MANAGED_FOR_ALL = 1 };

ASZ_FFT_STEP(
    constant, float, { float value; }, { re = args.value; });

#define REFUSED(words, options, input, output, ...)                                                          \
    asz_assert_fails(asz_fft(*state, &(options), input, output, &(asz_fft_call){__VA_ARGS__}),               \
                     ASZ_BAD_ARGUMENT, words)

static void bad_arrays_are_refused_on_either_side(void **state) {
    for (int on_device = 0; on_device < 2; on_device++) {
        asz_fft_options options = on_device ? rig_rows(2) : rig_on_host(rig_rows(2));
        fft_trial trial;
        rig_place(&trial, *state, &options, 1);
        char *in = trial.input.data, *out = trial.output.data;
        asz_fft_options in_place = options, filled = options, wild = options;
        in_place.in_place = filled.no_input = true;
        filled.load = &constant;
        wild.input_strides = SIZES(-(INT64_C(1) << 56), 1);
        REFUSED("input is null", options, NULL, out, 0);
        REFUSED("output is null", options, in, NULL, 0);
        REFUSED("not aligned", options, in + (on_device ? 4 : 2), out, 0);
        REFUSED("not aligned", options, in, out + 1, 0);
        REFUSED("overlap, and in_place is not set", options, out, out, 0);
        REFUSED("overlap", options, out + 8, out, 0);
        REFUSED("output must be the input", in_place, in, out, 0);
        REFUSED("outside the address space", wild, in, out, 0);
        REFUSED("load_args is null", filled, NULL, out, 0);
        REFUSED("input must be null", filled, in, out, .load_args = &(constant_args){1});
        asz_assert_ok(rig_queue(&trial));
        rig_check(&trial);
        fft_trial_close(&trial);
    }
}

static void arrays_may_interleave(void **state) {
    asz_complex64 matrix[2][4] = {{{1}, {2}}, {{5}, {3}}};
    const asz_fft_options halves = {
        2, SIZES(2, 2), 1, NULL, SIZES(4, 1), SIZES(4, 1), .engine = ASZ_ENGINE_CPU};
    asz_assert_ok(asz_fft(*state, &halves, &matrix[0][0], &matrix[0][2], NULL));
    assert_true(matrix[0][2].re == 3 && matrix[0][3].re == -1 && matrix[1][2].re == 8 &&
                matrix[1][3].re == 2);
    REFUSED("overlap", halves, &matrix[0][0], &matrix[0][1], 0);
}

static void bad_scratch_is_refused(void **state) {
    const asz_fft_options options = rig_planes(2);
    fft_trial trial;
    rig_place(&trial, *state, &options, 1);
    void *in = trial.input.data, *out = trial.output.data;
    asz_fft_plan *plan = NULL;
    asz_assert_ok(asz_fft_open(*state, &options, &plan));
    const int64_t bytes = asz_fft_scratch_bytes(plan);
    asz_buffer scratch;
    asz_assert_ok(asz_buffer_open(*state, bytes + ASZ_SCRATCH_ALIGNMENT, 1, &scratch));
    static _Alignas(ASZ_SCRATCH_ALIGNMENT) char on_host[ASZ_SCRATCH_ALIGNMENT];
    asz_assert_fails(asz_fft_run(plan, in, out, NULL), ASZ_BAD_ARGUMENT, "and the call brings 0");
    REFUSED("bytes of scratch", options, in, out, NULL, scratch.data, bytes - 1);
    REFUSED("scratch is null", options, in, out, NULL, NULL, bytes);
    REFUSED("not aligned to 256", options, in, out, NULL, (char *)scratch.data + 128, bytes);
    REFUSED("scratch is not in device memory", options, in, out, NULL, on_host, bytes);
    REFUSED("scratch overlaps", options, scratch.data, out, NULL, scratch.data, bytes);
    asz_assert_ok(asz_fft_run(plan, in, out, &(asz_fft_call){trial.stream->handle, scratch.data, bytes}));
    rig_check(&trial);
    asz_fft_close(plan);
    asz_buffer_close(*state, &scratch);
    fft_trial_close(&trial);
}

static void memory_on_the_wrong_side_is_refused(void **state) {
    const asz_fft_options options = rig_rows(2), on_host = rig_on_host(options);
    fft_trial device, host;
    rig_place(&device, *state, &options, 1);
    rig_place(&host, *state, &on_host, 1);
    asz_memory pinned;
    asz_assert_ok(asz_pinned_alloc(asz_context_gpu(*state), &host.budget, INT64_C(2) * ROW_BYTES, &pinned));
    REFUSED("input is not in device memory", options, host.input.data, device.output.data, 0);
    REFUSED("output is not in device memory", options, device.input.data, pinned.data, 0);
    REFUSED("input is in device memory", on_host, device.input.data, host.output.data, 0);
    REFUSED("on_device is not set", on_host, host.input.data, device.output.data, 0);
    asz_assert_ok(asz_fft(*state, &on_host, host.input.data, pinned.data, NULL));
    asz_assert_ok(rig_queue(&device));
    rig_check(&device);
    asz_pinned_free(asz_context_gpu(*state), &pinned);
    fft_trial_close(&device);
    fft_trial_close(&host);
}

static void an_array_must_lie_within_its_allocation(void **state) {
    asz_buffer buffer;
    asz_assert_ok(asz_buffer_open(*state, RIG_MOST_BATCH, ROW_BYTES, &buffer)); /* 2 MiB, as drivers map it */
    char *second_row = (char *)buffer.data + ROW_BYTES;
    asz_fft_options options = rig_rows(RIG_MOST_BATCH);
    options.in_place = true;
    REFUSED("input runs past the end of its allocation: it spans 2097152 bytes, and 2096640", options,
            second_row, second_row, 0);
    options.input_strides = options.output_strides = SIZES(-ROW, 1);
    REFUSED("input", options, second_row, second_row, 0);
    asz_buffer_close(*state, &buffer);
}

/* The transform of a unit impulse in each row is all ones. */
static void transform_impulses(asz_context *context, const asz_fft_options *options, void *data) {
    static asz_complex64 rows[32][ROW];
    memset(rows, 0, sizeof rows);
    for (int i = 0; i < 32; i++)
        rows[i][0].re = 1;
    asz_assert_ok(asz_copy_to_device(context, NULL, data, rows, sizeof rows));
    asz_assert_ok(asz_wait(context, NULL));
    asz_assert_ok(asz_fft(context, options, data, data, NULL));
    asz_assert_ok(asz_copy_to_host(context, NULL, rows, data, sizeof rows));
    asz_assert_ok(asz_wait(context, NULL));
    for (int i = 0; i < 32 * ROW; i++)
        assert_float_equal(rows[i / ROW][i % ROW].re, 1, 1e-6);
}

static void pooled_and_managed_memory_are_taken(void **state) {
    asz_fft_options options = rig_rows(32);
    options.in_place = true;
    const asz_fft_options on_host = rig_on_host(options);
    asz_cu_address pooled = 0, managed = 0;
    RIG_CALL(*state, cuMemAllocAsync, &pooled, (size_t)32 * ROW_BYTES, NULL);
    RIG_CALL(*state, cuMemAllocManaged, &managed, (size_t)32 * ROW_BYTES, MANAGED_FOR_ALL);
    transform_impulses(*state, &options, (void *)pooled);
    transform_impulses(*state, &options, (void *)managed);
    transform_impulses(*state, &on_host, (void *)managed);
    options.input_strides = options.output_strides = SIZES(INT64_C(1) << 38, 1);
    REFUSED("runs past the end", options, (void *)pooled, (void *)pooled, 0);
    asz_assert_ok(ASZ_GPU_CALL(asz_context_gpu(*state), cuMemFree_v2, pooled));
    asz_assert_ok(ASZ_GPU_CALL(asz_context_gpu(*state), cuMemFree_v2, managed));
}

/* https://github.com/pytorch/pytorch/issues/19224 */
static void each_device_has_its_own_plans_and_refuses_the_others_arrays(void **state) {
    asz_context *second = NULL;
    if (asz_context_open(&(asz_context_options){ASZ_DEVICE_GPU, 1}, &second) != ASZ_OK) {
        assert_false(asz_test_gpu_is_simulated());
        skip();
    }
    const asz_fft_options options = {2, SIZES(65, 65), .kind = ASZ_IRFFT, .on_device = true};
    fft_trial trials[2];
    for (int i = 0; i < 2; i++) {
        rig_place(&trials[i], i == 0 ? *state : second, &options, 1);
        asz_assert_ok(rig_queue(&trials[i]));
        rig_check(&trials[i]);
    }
    for (int i = 0; i < 65 * 65; i++)
        assert_true(trials[0].output.values[i].re == trials[1].output.values[i].re);
    REFUSED("output is on another device: GPU 1, while the context has GPU 0", options, trials[0].input.data,
            trials[1].output.data, 0);
    fft_trial_close(&trials[0]);
    fft_trial_close(&trials[1]);
    asz_context_close(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_device_has_its_own_plans_and_refuses_the_others_arrays),
        RIG_TEST(bad_arrays_are_refused_on_either_side),
        RIG_TEST(arrays_may_interleave),
        RIG_TEST(bad_scratch_is_refused),
        RIG_TEST(memory_on_the_wrong_side_is_refused),
        RIG_TEST(an_array_must_lie_within_its_allocation),
        RIG_TEST(pooled_and_managed_memory_are_taken),
    };
    asz_test_set_knob("SIMGPU_DEVICES", 2); /* for the first test, in which the driver starts */
    return cmocka_run_group_tests(tests, rig_keep_gpu, rig_let_gpu_go);
}
