#include "fft/rig.h"

#include <dlfcn.h>
#include <string.h>

rig_functions rig_cuda;

static void bind(void *driver, const char *name, void *pointer) {
    void *symbol = dlsym(driver, name);
    assert_non_null(symbol);
    memcpy(pointer, &symbol, sizeof symbol);
}

#define BIND(name, ...) bind(driver, #name, &rig_cuda.name);

static asz_context *keeper;

/* The simulated GPU looks for leaks, and recovers from faults, when the last context closes. */
int rig_keep_gpu(void **state) {
    (void)state;
    if (!asz_test_gpu_is_simulated())
        keeper = asz_test_open_gpu(NULL);
    return 0;
}

int rig_let_gpu_go(void **state) {
    (void)state;
    asz_context_close(keeper);
    return 0;
}

int rig_open(void **state) {
    *state = asz_test_open_gpu(NULL);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    ASZ_TEST_CUDA_FUNCTIONS(BIND)
    return 0;
}

int rig_close(void **state) {
    asz_context_close(*state);
    return asz_test_reset_knobs(state);
}

asz_context *rig_reopen(void **state, const asz_context_options *options) {
    asz_context_close(*state);
    *state = NULL;
    *state = asz_test_open_gpu(options);
    return *state;
}

/* Options point to their shapes, so each has a lasting place. */
static int64_t row_shapes[RIG_MOST_BATCH + 1][2], plane_shapes[RIG_MOST_BATCH + 1][3];

asz_fft_options rig_rows(int64_t count) {
    assert_in_range(count, 1, RIG_MOST_BATCH);
    memcpy(row_shapes[count], SIZES(count, 64), sizeof row_shapes[0]);
    return (asz_fft_options){2, row_shapes[count], 1, .on_device = true, .engine = ASZ_ENGINE_GPU};
}

asz_fft_options rig_planes(int64_t count) {
    assert_in_range(count, 1, RIG_MOST_BATCH);
    memcpy(plane_shapes[count], SIZES(count, 64, 6), sizeof plane_shapes[0]);
    return (asz_fft_options){
        3, plane_shapes[count], 2, .kind = ASZ_IRFFT, .on_device = true, .engine = ASZ_ENGINE_GPU};
}

asz_fft_options rig_on_host(asz_fft_options options) {
    options.on_device = false;
    options.engine = ASZ_ENGINE_CPU;
    return options;
}

asz_status rig_queue_on(const fft_trial *trial, void *stream) {
    return asz_fft(trial->context, trial->options, trial->input.data, trial->output.data,
                   &(asz_fft_call){.stream = stream});
}

asz_status rig_queue(const fft_trial *trial) {
    return rig_queue_on(trial, trial->stream != NULL ? trial->stream->handle : NULL);
}

void rig_place(fft_trial *trial, asz_context *context, const asz_fft_options *options, uint64_t seed) {
    fft_trial_open(trial, context, options, seed, 0);
    asz_assert_ok(fft_trial_place(trial));
}

void rig_check(fft_trial *trial) {
    asz_assert_ok(fft_trial_collect(trial));
    const double error = fft_trial_error(trial);
    if (!(error <= fft_tolerance(trial->options)))
        fail_msg("the relative error is %g", error);
}

int64_t rig_free_bytes(asz_context *context) {
    int64_t bytes = 0;
    asz_assert_ok(asz_gpu_free_memory(asz_context_gpu(context), &bytes));
    return bytes;
}

void rig_assert_free_bytes(asz_context *context, int64_t bytes) {
    const int64_t slack = asz_test_gpu_is_simulated() ? 0 : 4 * ASZ_MIB;
    assert_in_range(rig_free_bytes(context), bytes - slack, bytes + slack);
}
