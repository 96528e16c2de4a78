/* What a small cached transform costs the host, beyond the launch of a kernel that does nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "anysize/fft.h"
#include "base/clock.h"
#include "fft_gpu_rig.h"
#include "gpu/state.h"

/* A burst is too short to fill the driver's queue, which would make the host wait for the device. */
enum { POINTS = 64, BURST = 200, BURSTS = 31 };

typedef struct {
    fft_rig *rig;
    asz_cu_function nothing;
    asz_fft_engine engine;
} small_call;

static asz_status load_empty_kernel(asz_gpu *gpu, asz_cu_function *function) {
    const asz_kernel_source source = {
        "nothing", "#include \"dialect/kernel.h\"\nASZ_KERNEL(nothing, int64_t) {}\n", .threads = 32};
    asz_bytes image;
    asz_cu_module module = NULL;
    asz_status status = asz_compile(&gpu->compiler, &source, false, &image, NULL);
    if (status == ASZ_OK)
        status = ASZ_GPU_CALL(gpu, cuModuleLoadData, &module, image.data);
    free(image.data);
    return status == ASZ_OK ? ASZ_GPU_CALL(gpu, cuModuleGetFunction, function, module, source.name) : status;
}

static asz_status launch_burst(const small_call *call) {
    int64_t zero = 0;
    void *parameters[] = {&zero, &zero, &zero};
    asz_cu_result result = ASZ_CUDA_SUCCESS;
    if (!asz_gpu_enter(call->rig->gpu))
        return asz_gpu_refusal(call->rig->gpu);
    for (int i = 0; i < BURST && result == ASZ_CUDA_SUCCESS; i++)
        result = asz_cuda.cuLaunchKernel(call->nothing, 1, 1, 1, 32, 1, 1, 0, call->rig->stream->handle,
                                         parameters, NULL);
    return asz_gpu_leave(call->rig->gpu, "cuLaunchKernel", result);
}

static asz_status transform_burst(const small_call *call) {
    const fft_rig *rig = call->rig;
    const asz_fft_options options = {1, (int64_t[]){POINTS}, .on_device = true, .engine = call->engine};
    for (int i = 0; i < BURST; i++)
        ASZ_TRY(asz_fft(rig->context, &options, rig->input.data, rig->output.data,
                        &(asz_fft_call){rig->stream->handle}));
    return ASZ_OK;
}

static asz_status time_bursts(asz_status (*burst)(const small_call *), small_call call,
                              double *microseconds) {
    double times[BURSTS];
    for (int i = 0; i < BURSTS; i++) {
        const double start = asz_clock_seconds();
        ASZ_TRY(burst(&call));
        times[i] = 1e6 * (asz_clock_seconds() - start) / BURST;
        ASZ_TRY(asz_stream_wait(call.rig->stream));
    }
    *microseconds = median_of(times, BURSTS);
    return ASZ_OK;
}

asz_status time_small_calls(fft_rig *rig) {
    asz_cu_function nothing = NULL;
    double bare = 0, fastest = 0, own = 0;
    ASZ_TRY(load_empty_kernel(rig->gpu, &nothing));
    ASZ_TRY(time_bursts(launch_burst, (small_call){rig, nothing}, &bare));
    ASZ_TRY(time_bursts(transform_burst, (small_call){rig, .engine = ASZ_ENGINE_FASTEST}, &fastest));
    ASZ_TRY(time_bursts(transform_burst, (small_call){rig, .engine = ASZ_ENGINE_GPU}, &own));
    printf("\nA cached asz_fft on %d points, beyond a bare launch of %.2f us: %.2f us, and %.2f us on the "
           "own engine\n",
           POINTS, bare, fastest - bare, own - bare);
    return ASZ_OK;
}
