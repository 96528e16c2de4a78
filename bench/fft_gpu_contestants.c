/* Each case as a caller of anysize, of cuFFT and of VkFFT would write it, out of place. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "anysize/fft.h"
#include "base/error.h"
#include "base/sizes.h"
#include "fft_gpu_rig.h"
#include "fft_gpu_vkfft.h"
#include "gpu/cufft.h"

#define FILTER_STEP(name, real, pair)                                                                        \
    ASZ_FFT_STEP(                                                                                            \
        name, real, { const pair *filter; },                                                                 \
        {                                                                                                    \
            const pair weight = args.filter[index];                                                          \
            const real product = re * weight.re - im * weight.im;                                            \
            im = re * weight.im + im * weight.re;                                                            \
            re = product;                                                                                    \
        })

FILTER_STEP(filter_singles, float, asz_complex64);
FILTER_STEP(filter_doubles, double, asz_complex128);

static asz_status open_ours(fft_rig *rig, const asz_fft_options *options, fft_entry *entry, int number) {
    asz_fft_plan *plan = NULL;
    ASZ_TRY(asz_fft_open(rig->context, options, &plan));
    entry->plans[number] = plan;
    entry->scratch_bytes = asz_max(entry->scratch_bytes, asz_fft_scratch_bytes(plan));
    entry->took_cufft = entry->took_cufft || asz_fft_engine_of(plan) == ASZ_ENGINE_CUFFT;
    return ASZ_OK;
}

static asz_status plan_ours(const contestant *self, fft_rig *rig, const fft_case *job, fft_entry *entry) {
    static const asz_fft_kind kinds[KINDS] = {
        [INVERSE] = ASZ_IFFT, [FROM_REAL] = ASZ_RFFT, [TO_REAL] = ASZ_IRFFT};
    static const int axes[] = {0, 1, 2, 3};
    if (self == &own_engine && job->part != SMOOTH && job->part != SHAPES)
        return ASZ_OK;
    const int first_axis = job->kind != COLUMNS;
    int64_t shape[MOST_AXES + 1] = {job->batch, job->batch};
    memcpy(shape + first_axis, job->lengths, (size_t)job->rank * sizeof *shape);
    asz_fft_options options = {job->rank + 1,
                               shape,
                               job->rank,
                               axes + first_axis,
                               .kind = kinds[job->kind],
                               .double_precision = job->double_precision,
                               .on_device = true,
                               .engine = self == &own_engine ? ASZ_ENGINE_GPU : ASZ_ENGINE_FASTEST};
    if (job->kind != CONVOLVE)
        return open_ours(rig, &options, entry, 0);
    asz_fft_options back = options;
    back.kind = ASZ_IFFT;
    back.in_place = true;
    options.store = job->double_precision ? &filter_doubles : &filter_singles;
    ASZ_TRY(open_ours(rig, &back, entry, 1));
    return open_ours(rig, &options, entry, 0);
}

static asz_status run_ours(fft_rig *rig, const fft_case *job, const fft_entry *entry) {
    const asz_fft_call call = {rig->stream->handle, rig->scratch.data, rig->scratch.bytes};
    if (job->kind != CONVOLVE)
        return asz_fft_run(entry->plans[0], rig->input.data, rig->output.data, &call);
    const filter_singles_args singles = {rig->input.data};
    const filter_doubles_args doubles = {rig->input.data};
    asz_fft_call filtered = call;
    filtered.store_args = job->double_precision ? (const void *)&doubles : &singles;
    ASZ_TRY(asz_fft_run(entry->plans[0], rig->input.data, rig->output.data, &filtered));
    return asz_fft_run(entry->plans[1], rig->output.data, rig->output.data, &call);
}

const contestant default_engine = {"anysize", plan_ours, run_ours};
const contestant own_engine = {"own engine", plan_ours, run_ours};

/* cuFFT spoils the input of a transform to real numbers, so it gets a copy, at the start of the scratch. */
static int64_t copy_bytes(const fft_case *job) {
    return job->kind == TO_REAL ? asz_round_up(job->input_bytes, ASZ_SCRATCH_ALIGNMENT) : 0;
}

static asz_status plan_cufft(const contestant *self, fft_rig *rig, const fft_case *job, fft_entry *entry) {
    (void)self;
    static const unsigned types[2][3] = {{ASZ_CUFFT_C2C, ASZ_CUFFT_R2C, ASZ_CUFFT_C2R},
                                         {ASZ_CUFFT_Z2Z, ASZ_CUFFT_D2Z, ASZ_CUFFT_Z2D}};
    const asz_cufft_side columns = {{job->points}, job->batch, 1};
    const asz_cufft_layout layout = {types[job->double_precision][job->kind == FROM_REAL ? 1
                                                                  : job->kind == TO_REAL ? 2
                                                                                         : 0],
                                     job->rank,
                                     {job->lengths[0], job->lengths[1], job->lengths[2]},
                                     job->batch,
                                     job->kind != COLUMNS,
                                     columns,
                                     columns};
    asz_cufft_plan *plan = NULL;
    ASZ_TRY(asz_cufft_open(rig->gpu, &rig->budgets.device, &layout, &plan));
    entry->plans[0] = plan;
    entry->scratch_bytes = copy_bytes(job) + asz_cufft_scratch_bytes(plan);
    return ASZ_OK;
}

static asz_status run_cufft(fft_rig *rig, const fft_case *job, const fft_entry *entry) {
    void *input = rig->input.data, *output = rig->output.data, *scratch = rig->scratch.data;
    if (job->kind == TO_REAL) {
        ASZ_TRY(
            asz_stream_copy(rig->stream, ASZ_WITHIN_DEVICE, (asz_copy){scratch, input, job->input_bytes, 1}));
        input = scratch;
        scratch = (char *)scratch + copy_bytes(job);
    }
    ASZ_TRY(asz_cufft_run(entry->plans[0], rig->stream, input, output, scratch, job->kind == INVERSE));
    if (job->kind == INVERSE || job->kind == TO_REAL || job->kind == CONVOLVE)
        ASZ_TRY(rig_scale_output(rig, job));
    return job->kind == CONVOLVE ? asz_cufft_run(entry->plans[0], rig->stream, output, output, scratch, true)
                                 : ASZ_OK;
}

const contestant plain_cufft = {"cuFFT", plan_cufft, run_cufft};

/* A process times one VkFFT only. */
static const vkfft_calls *vkfft;

static asz_status plan_vkfft(const contestant *self, fft_rig *rig, const fft_case *job, fft_entry *entry) {
    (void)self;
    if (job->kind != FORWARD)
        return ASZ_OK;
    /* Bluestein's method pads each axis, to less than four times its length. */
    entry->scratch_bytes = 4 * job->input_bytes;
    const int result = vkfft->plan(job, rig->stream->handle, entry->scratch_bytes, &entry->plans[0]);
    return result == 0 ? ASZ_OK : ASZ_FAIL(ASZ_DEVICE_ERROR, "error %d in planning", result);
}

static asz_status run_vkfft(fft_rig *rig, const fft_case *job, const fft_entry *entry) {
    (void)job;
    const int result = vkfft->run(entry->plans[0], rig->input.data, rig->output.data, rig->scratch.data);
    return result == 0 ? ASZ_OK : ASZ_FAIL(ASZ_DEVICE_ERROR, "error %d in running", result);
}

const contestant plain_vkfft = {"VkFFT", plan_vkfft, run_vkfft};

asz_status load_vkfft(int number) {
    char name[32];
    (void)snprintf(name, sizeof name, "libbench_vkfft_%d.so", number);
    void *module = dlopen(name, RTLD_NOW);
    vkfft = module != NULL ? dlsym(module, "vkfft_module") : NULL;
    return vkfft != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_DEVICE, "%s", dlerror());
}
