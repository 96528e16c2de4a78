#include "fft_gpu_rig.h"

#include <dlfcn.h>

#include "base/sizes.h"
#include "gpu/state.h"

enum { THREADS = 256, PAIRS_PER_THREAD = 4 };

#define TEXT(...) #__VA_ARGS__

typedef struct {
    void *values;
    const void *filter;
    int64_t reals, row;
    double factor;
} arguments;

/* `fill` leaves zeros at both ends of a `row` of bins, which makes any half spectrum Hermitian. `multiply`
 * counts in 32 bits, to be as quick as a kernel written for the job. */
#define KERNELS(type)                                                                                        \
    "#include \"dialect/kernel.h\"\ntypedef " #type " real;\n" TEXT(                                         \
        typedef struct ASZ_ALIGNED(2 * sizeof(real)) { real re, im; } pair; typedef struct {                 \
            void *values;                                                                                    \
            const void *filter;                                                                              \
            int64_t reals, row;                                                                              \
            double factor;                                                                                   \
        } arguments;                                                                                         \
        ASZ_KERNEL(fill, arguments) {                                                                        \
            for (int k = 0; k < 8; k++) {                                                                    \
                const int64_t i = (asz_block() * 8 + k) * ASZ_THREADS + asz_thread();                        \
                uint64_t z = (uint64_t)(i + 1) * 0x9E3779B97F4A7C15ULL;                                      \
                z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;                                                   \
                z = (z ^ z >> 27) * 0x94D049BB133111EBULL;                                                   \
                const int is_end = args.row != 0 && (i / 2 + 1) % args.row < 2;                              \
                if (i < args.reals)                                                                          \
                    ((real *)args.values)[i] = is_end ? 0 : (real)((double)(int64_t)z * args.factor);        \
            }                                                                                                \
        } ASZ_KERNEL(multiply, arguments) {                                                                  \
            const int64_t first = asz_block() * 4 * ASZ_THREADS + asz_thread(), count = args.reals / 2;      \
            const real factor = (real)args.factor;                                                           \
            pair *values = (pair *)args.values, held[4];                                                     \
            ASZ_UNROLL                                                                                       \
            for (int k = 0; k < 4; k++)                                                                      \
                if (first + k * ASZ_THREADS < count)                                                         \
                    held[k] = values[first + k * ASZ_THREADS];                                               \
            ASZ_UNROLL                                                                                       \
            for (int k = 0; k < 4; k++) {                                                                    \
                const int64_t i = first + k * ASZ_THREADS;                                                   \
                pair weight = {1, 0};                                                                        \
                if (args.row != 0)                                                                           \
                    weight = ((const pair *)args.filter)[(uint32_t)i % (uint32_t)args.row];                  \
                const pair product = {(held[k].re * weight.re - held[k].im * weight.im) * factor,            \
                                      (held[k].re * weight.im + held[k].im * weight.re) * factor};           \
                if (i < count)                                                                               \
                    values[i] = product;                                                                     \
            }                                                                                                \
            if (first == 0 && args.reals % 2 != 0)                                                           \
                ((real *)args.values)[args.reals - 1] *= factor;                                             \
        })

static const char *const kernels[2] = {KERNELS(float), KERNELS(double)};

/* The library itself never reads a clock on the device. */
static asz_cu_result (*elapsed_milliseconds)(float *time, asz_cu_event start, asz_cu_event end);

static asz_status open_clock(fft_rig *rig) {
    (void)dlopen("libcuda.so.1", RTLD_LAZY | RTLD_GLOBAL);
    *(void **)&elapsed_milliseconds = dlsym(RTLD_DEFAULT, "cuEventElapsedTime");
    if (elapsed_milliseconds == NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "the driver does not time events");
    for (int i = 0; i <= TIMINGS; i++) {
        asz_cu_event event = NULL;
        ASZ_TRY(ASZ_GPU_CALL(rig->gpu, cuEventCreate, &event, 0));
        rig->events[i] = event;
    }
    return ASZ_OK;
}

asz_status rig_open(fft_rig *rig) {
    *rig = (fft_rig){0};
    ASZ_TRY(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &rig->context));
    rig->gpu = asz_context_gpu(rig->context);
    ASZ_TRY(asz_context_budgets(rig->context, &rig->budgets));
    ASZ_TRY(asz_stream_open(rig->gpu, &rig->stream));
    for (int i = 0; i < 2; i++) {
        ASZ_TRY(asz_kernel_open(rig->gpu, &(asz_kernel_source){"fill", kernels[i], .threads = THREADS},
                                &rig->fill[i]));
        ASZ_TRY(asz_kernel_open(rig->gpu, &(asz_kernel_source){"multiply", kernels[i], .threads = THREADS},
                                &rig->multiply[i]));
    }
    return open_clock(rig);
}

asz_status rig_allocate(fft_rig *rig, int64_t array_bytes, int64_t scratch_bytes) {
    ASZ_TRY(asz_device_alloc(rig->gpu, &rig->budgets.device, array_bytes, &rig->input));
    ASZ_TRY(asz_device_alloc(rig->gpu, &rig->budgets.device, array_bytes, &rig->output));
    return asz_device_alloc(rig->gpu, &rig->budgets.device, scratch_bytes, &rig->scratch);
}

static asz_status launch(fft_rig *rig, asz_kernel *kernel, arguments args) {
    return asz_launch(kernel, rig->stream, asz_ceil_div(args.reals, (int64_t)2 * PAIRS_PER_THREAD * THREADS),
                      &args, sizeof args);
}

asz_status rig_scale_output(fft_rig *rig, const fft_case *job) {
    return launch(rig, rig->multiply[job->double_precision],
                  (arguments){rig->output.data, rig->input.data, job->output_bytes / job->real_bytes,
                              job->kind == CONVOLVE ? job->points : 0, 1 / (double)job->points});
}

/* The output is cleared, so that nobody is credited with the last contestant's. */
static asz_status prepare(fft_rig *rig, const fft_case *job) {
    asz_kernel *fill = rig->fill[job->double_precision];
    const int64_t bins = job->kind == TO_REAL ? job->lengths[job->rank - 1] / 2 + 1 : 0;
    ASZ_TRY(launch(rig, fill,
                   (arguments){rig->input.data, NULL, job->input_bytes / job->real_bytes, bins, 0x1p-63}));
    return launch(rig, fill, (arguments){rig->output.data, NULL, job->output_bytes / job->real_bytes});
}

static asz_status take_sample(fft_rig *rig, const fft_case *job, fft_entry *entry) {
    const int64_t bytes = job->output_bytes, run = asz_min(bytes, SAMPLE_RUN_BYTES);
    const int64_t runs = asz_min(bytes / run, SAMPLE_RUNS);
    const int64_t pitch = asz_max((bytes - run) / asz_max(runs - 1, 1) / 16 * 16, run);
    const char *first = (const char *)rig->output.data + bytes - run - (runs - 1) * pitch;
    ASZ_TRY(
        asz_stream_copy(rig->stream, ASZ_DOWNLOAD, (asz_copy){&entry->sample, first, run, runs, run, pitch}));
    return asz_stream_wait(rig->stream);
}

static asz_status read_clock(fft_rig *rig, double *seconds) {
    double times[TIMINGS];
    for (int i = 0; i < TIMINGS; i++) {
        float time = 0;
        if (!asz_gpu_enter(rig->gpu))
            return asz_gpu_refusal(rig->gpu);
        ASZ_TRY(asz_gpu_leave(rig->gpu, "cuEventElapsedTime",
                              elapsed_milliseconds(&time, rig->events[i], rig->events[i + 1])));
        times[i] = 1e-3 * time;
    }
    *seconds = median_of(times, TIMINGS);
    return ASZ_OK;
}

/* The first run is not timed, and the host queues the others behind it. */
asz_status rig_measure(fft_rig *rig, const contestant *who, const fft_case *job, fft_entry *entry) {
    ASZ_TRY(prepare(rig, job));
    for (int i = 0; i <= TIMINGS; i++) {
        ASZ_TRY(who->run(rig, job, entry));
        ASZ_TRY(ASZ_GPU_CALL(rig->gpu, cuEventRecord, rig->events[i], rig->stream->handle));
    }
    ASZ_TRY(take_sample(rig, job, entry));
    double seconds = 0;
    ASZ_TRY(read_clock(rig, &seconds));
    entry->speed = 1e-9 * (double)(job->input_bytes + job->output_bytes) / seconds;
    return ASZ_OK;
}
