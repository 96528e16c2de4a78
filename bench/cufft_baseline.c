#include "cufft_baseline.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/sizes.h"

enum { THREADS = 256, CUFFT_C2C = 0x29, CUFFT_FORWARD = -1 };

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

static struct {
    int (*plan_1d)(int *plan, int length, int type, int batch);
    int (*set_stream)(int plan, void *stream);
    int (*execute)(int plan, void *from, void *to, int direction);
    int (*destroy)(int plan);
} cufft;

static asz_status find_cufft(void) {
    static const char *const names[] = {"libcufft.so.12", "libcufft.so.11",
                                        "/usr/local/cuda/lib64/libcufft.so"};
    void *library = NULL;
    for (int i = 0; i < ASZ_COUNT_OF(names) && library == NULL; i++)
        library = dlopen(names[i], RTLD_NOW);
    if (library == NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "cuFFT was not found");
    *(void **)&cufft.plan_1d = dlsym(library, "cufftPlan1d");
    *(void **)&cufft.set_stream = dlsym(library, "cufftSetStream");
    *(void **)&cufft.execute = dlsym(library, "cufftExecC2C");
    *(void **)&cufft.destroy = dlsym(library, "cufftDestroy");
    return ASZ_OK;
}

static asz_status checked(int result) {
    return result == 0 ? ASZ_OK : ASZ_FAIL(ASZ_DEVICE_ERROR, "cuFFT gave error %d", result);
}

asz_status cufft_baseline_open(asz_gpu *gpu, asz_stream *stream, asz_budget *budget, int64_t most_samples,
                               cufft_baseline *baseline) {
    *baseline = (cufft_baseline){.gpu = gpu, .stream = stream};
    ASZ_TRY(find_cufft());
    ASZ_TRY(
        asz_kernel_open(gpu, &(asz_kernel_source){"unpack", kernels, .threads = THREADS}, &baseline->unpack));
    ASZ_TRY(
        asz_kernel_open(gpu, &(asz_kernel_source){"detect", kernels, .threads = THREADS}, &baseline->detect));
    return asz_device_alloc(gpu, budget, 16 * most_samples, &baseline->spectra);
}

static void drop_plan(cufft_baseline *baseline) {
    if (baseline->has_plan)
        cufft.destroy(baseline->plan);
    baseline->has_plan = false;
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
    ASZ_TRY(checked(cufft.plan_1d(&baseline->plan, (int)length, CUFFT_C2C, (int)(2 * summed * rows))));
    baseline->has_plan = true;
    return checked(cufft.set_stream(baseline->plan, baseline->stream->handle));
}

asz_status cufft_baseline_run(const cufft_baseline *baseline, const asz_memory *samples,
                              const asz_memory *rows) {
    void *spectra = baseline->spectra.data;
    const arguments unpack = {samples->data, spectra, baseline->samples};
    const arguments detect = {spectra, rows->data, baseline->samples, baseline->length, baseline->summed};
    ASZ_TRY(asz_launch(baseline->unpack, baseline->stream, asz_ceil_div(baseline->samples, THREADS), &unpack,
                       sizeof unpack));
    ASZ_TRY(checked(cufft.execute(baseline->plan, spectra, spectra, CUFFT_FORWARD)));
    return asz_launch(baseline->detect, baseline->stream,
                      asz_ceil_div(baseline->samples / baseline->summed, THREADS), &detect, sizeof detect);
}
