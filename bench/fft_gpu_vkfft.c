#include "fft_gpu_vkfft.h"

/* The build defines this where it has found VkFFT and CUDA. */
#ifdef VKFFT_BACKEND
#include <vkFFT.h>

/* VkFFT keeps pointers to all of these, and reads the arrays' addresses at each launch. */
typedef struct {
    VkFFTApplication application;
    CUdevice device;
    cudaStream_t stream;
    void *input, *output, *scratch;
    uint64_t array_bytes, scratch_bytes;
} vkfft_plan;

static int initialise(const fft_case *job, vkfft_plan *plan) {
    VkFFTConfiguration wish = {.FFTdim = (uint64_t)job->rank,
                               .numberBatches = (uint64_t)job->batch,
                               .doublePrecision = job->double_precision,
                               .makeForwardPlanOnly = 1,
                               .device = &plan->device,
                               .stream = &plan->stream,
                               .num_streams = 1,
                               .isInputFormatted = 1,
                               .inputBuffer = &plan->input,
                               .inputBufferSize = &plan->array_bytes,
                               .buffer = &plan->output,
                               .bufferSize = &plan->array_bytes,
                               .userTempBuffer = 1,
                               .tempBuffer = &plan->scratch,
                               .tempBufferSize = &plan->scratch_bytes};
    for (int i = 0; i < job->rank; i++)
        wish.size[i] = (uint64_t)job->lengths[job->rank - 1 - i];
    return (int)initializeVkFFT(&plan->application, wish);
}

/* Planning transforms Bluestein's chirps, so threads that plan at once each need scratch for one. */
static int plan_with_own_scratch(const fft_case *job, vkfft_plan *plan) {
    const int64_t chirp_bytes = 8 * job->real_bytes * (job->lengths[0] + job->lengths[1] + job->lengths[2]);
    int result = (int)cudaSetDevice(0);
    if (result == 0)
        result = (int)cudaMalloc(&plan->scratch, (size_t)chirp_bytes);
    if (result == 0)
        result = (int)cuDeviceGet(&plan->device, 0);
    if (result == 0)
        result = initialise(job, plan);
    (void)cudaFree(plan->scratch);
    return result;
}

static int open_plan(const fft_case *job, void *stream, int64_t scratch_bytes, void **plan) {
    vkfft_plan *made = calloc(1, sizeof *made);
    if (made == NULL)
        return VKFFT_ERROR_MALLOC_FAILED;
    made->stream = stream;
    made->array_bytes = (uint64_t)job->input_bytes;
    made->scratch_bytes = (uint64_t)scratch_bytes;
    const int result = plan_with_own_scratch(job, made);
    if (result == 0)
        *plan = made;
    else
        free(made);
    return result;
}

static int run_plan(void *plan, void *input, void *output, void *scratch) {
    vkfft_plan *made = plan;
    made->input = input;
    made->output = output;
    made->scratch = scratch;
    const int result = (int)cudaSetDevice(0);
    return result != 0 ? result : (int)VkFFTAppend(&made->application, -1, &(VkFFTLaunchParams){0});
}

const vkfft_calls vkfft_module = {open_plan, run_plan};
#endif
