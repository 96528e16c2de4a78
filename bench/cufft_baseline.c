#include "cufft_baseline.h"

#include "base/error.h"
#include "base/sizes.h"

enum { THREADS = 256 };

#define TEXT(...) #__VA_ARGS__

typedef struct {
    const void *from;
    void *to;
    int64_t samples, length, summed;
} arguments;

static const char kernels[] = "#include \"dialect/kernel.h\"\n" TEXT(
    typedef struct {
        const void *from;
        void *to;
        int64_t samples, length, summed;
    } arguments;
    ASZ_KERNEL(unpack, arguments) {
        const int64_t i = asz_block() * ASZ_THREADS + asz_thread();
        if (i >= args.samples)
            return;
        const char4 s = ((const char4 *)args.from)[i];
        ((float2 *)args.to)[i] = make_float2(fmaxf(s.x, -127), fmaxf(s.y, -127));
        ((float2 *)args.to)[i + args.samples] = make_float2(fmaxf(s.z, -127), fmaxf(s.w, -127));
    } ASZ_KERNEL(detect, arguments) {
        const int64_t i = asz_block() * ASZ_THREADS + asz_thread(), row = i / args.length,
                      bin = i % args.length;
        if (i * args.summed >= args.samples)
            return;
        const float2 *x = (const float2 *)args.from + row * args.length * args.summed + bin;
        float sum = 0;
        _Pragma("unroll 4") for (int frame = 0; frame < args.summed; frame++) {
            const float2 p = x[frame * args.length], q = x[frame * args.length + args.samples];
            sum += p.x * p.x + p.y * p.y + q.x * q.x + q.y * q.y;
        }
        ((float *)args.to)[row * args.length + (bin + args.length / 2) % args.length] = sum / (127 * 127);
    });

asz_status cufft_baseline_open(asz_gpu *gpu, asz_stream *stream, asz_budget *budget, int64_t most_samples,
                               cufft_baseline *baseline) {
    *baseline = (cufft_baseline){.gpu = gpu, .stream = stream, .budget = budget};
    ASZ_TRY(asz_cufft_load());
    ASZ_TRY(
        asz_kernel_open(gpu, &(asz_kernel_source){"unpack", kernels, .threads = THREADS}, &baseline->unpack));
    ASZ_TRY(
        asz_kernel_open(gpu, &(asz_kernel_source){"detect", kernels, .threads = THREADS}, &baseline->detect));
    return asz_device_alloc(gpu, budget, 16 * most_samples, &baseline->spectra);
}

static void drop_plan(cufft_baseline *baseline) {
    asz_cufft_close(baseline->plan);
    baseline->plan = NULL;
    asz_device_free(baseline->gpu, &baseline->scratch);
}

void cufft_baseline_close(cufft_baseline *baseline) {
    drop_plan(baseline);
    asz_kernel_close(baseline->unpack);
    asz_kernel_close(baseline->detect);
    asz_device_free(baseline->gpu, &baseline->spectra);
}

asz_status cufft_baseline_plan(cufft_baseline *baseline, int64_t length, int64_t summed, int64_t rows) {
    drop_plan(baseline);
    baseline->length = length;
    baseline->summed = summed;
    baseline->samples = length * summed * rows;
    const asz_cufft_layout layout = {ASZ_CUFFT_C2C, 1, {length}, 2 * summed * rows, .packed = true};
    ASZ_TRY(asz_cufft_open(baseline->gpu, baseline->budget, &layout, &baseline->plan));
    return asz_device_alloc(baseline->gpu, baseline->budget, asz_cufft_scratch_bytes(baseline->plan),
                            &baseline->scratch);
}

asz_status cufft_baseline_run(const cufft_baseline *baseline, const asz_memory *samples,
                              const asz_memory *rows) {
    void *spectra = baseline->spectra.data;
    const arguments unpack = {samples->data, spectra, baseline->samples};
    const arguments detect = {spectra, rows->data, baseline->samples, baseline->length, baseline->summed};
    ASZ_TRY(asz_launch(baseline->unpack, baseline->stream, asz_ceil_div(baseline->samples, THREADS), &unpack,
                       sizeof unpack));
    ASZ_TRY(asz_cufft_run(baseline->plan, baseline->stream, spectra, spectra, baseline->scratch.data, false));
    return asz_launch(baseline->detect, baseline->stream,
                      asz_ceil_div(baseline->samples / baseline->summed, THREADS), &detect, sizeof detect);
}
