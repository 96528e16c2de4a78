#include "on_device.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"
#include "support/random.h"

enum { TIMINGS = 5, RUNS_IN_TIMING = 3 };

static asz_status upload_noise(device_rig *rig) {
    asz_memory noise;
    ASZ_TRY(asz_host_alloc(&rig->budgets.host, rig->samples.bytes, &noise));
    uint64_t seed = 1;
    for (int64_t i = 0; i < noise.bytes / 8; i++)
        ((uint64_t *)noise.data)[i] = random_bits(&seed);
    ASZ_TRY(
        asz_stream_copy(rig->stream, ASZ_UPLOAD, (asz_copy){rig->samples.data, noise.data, noise.bytes, 1}));
    ASZ_TRY(asz_stream_wait(rig->stream));
    asz_host_free(&noise);
    return ASZ_OK;
}

asz_status device_rig_open(device_rig *rig) {
    *rig = (device_rig){0};
    ASZ_TRY(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &rig->context));
    rig->gpu = asz_context_gpu(rig->context);
    asz_budget *budget = &rig->budgets.device;
    ASZ_TRY(asz_context_budgets(rig->context, &rig->budgets));
    ASZ_TRY(asz_stream_open(rig->gpu, &rig->stream));
    ASZ_TRY(asz_spec_adders_open(rig->gpu, budget, rig->stream, &(asz_spec_plan){0}, &rig->adders));
    ASZ_TRY(asz_device_alloc(rig->gpu, budget, 4 * DEVICE_SAMPLES, &rig->samples));
    ASZ_TRY(asz_device_alloc(rig->gpu, budget, 4 * DEVICE_SAMPLES, &rig->rows));
    return upload_noise(rig);
}

asz_spec_product device_product(int64_t length) {
    return (asz_spec_product){length, length <= 1 << 17 ? 128 : 16, ASZ_SPEC_POWER};
}

typedef struct {
    device_rig *rig;
    device_case *cases;
} cases_on_rig;

static asz_status open_case(void *shared, int64_t item, int worker) {
    (void)worker;
    device_rig *rig = ((cases_on_rig *)shared)->rig;
    device_case *job = &((cases_on_rig *)shared)->cases[item];
    const asz_spec_input input = {1, 1, DEVICE_SAMPLES, 0, 2, 8};
    const asz_spec_request request = {.products = &job->product, .product_count = 1};
    ASZ_TRY(asz_spec_plan_make(&input, &request, DEVICE_SAMPLES, &job->plan));
    asz_spec_plan_cut(&job->plan, 4 * DEVICE_SAMPLES, ASZ_TOO_LARGE);
    return asz_spec_reducer_open(rig->context, &rig->budgets, &job->plan, 0, &job->reducer);
}

asz_status device_cases_open(device_rig *rig, device_case *cases, int count) {
    return asz_parallel_for(asz_context_pool(rig->context), count, count, open_case,
                            &(cases_on_rig){rig, cases});
}

static asz_status run_case(const void *what) {
    const device_rig *rig = ((const cases_on_rig *)what)->rig;
    const device_case *job = ((const cases_on_rig *)what)->cases;
    const asz_spec_chunk chunk = asz_spec_chunk_at(&job->plan, job->plan.selected, 0);
    return asz_spec_reducer_run(&job->reducer, &rig->adders, rig->stream, &chunk, &rig->samples, &rig->rows);
}

asz_status device_case_speed(device_rig *rig, device_case *job, double *speed) {
    ASZ_TRY(asz_spec_reducer_allocate(&job->reducer, &rig->budgets.device));
    ASZ_TRY(device_speed(rig, job, run_case, &(cases_on_rig){rig, job}, speed));
    asz_spec_reducer_close(&job->reducer);
    return ASZ_OK;
}

asz_status device_speed(const device_rig *rig, const device_case *job, asz_status (*run)(const void *),
                        const void *what, double *speed) {
    double seconds[TIMINGS];
    ASZ_TRY(run(what));
    ASZ_TRY(asz_stream_wait(rig->stream));
    for (int i = 0; i < TIMINGS; i++) {
        const double start = asz_clock_seconds();
        for (int repeat = 0; repeat < RUNS_IN_TIMING; repeat++)
            ASZ_TRY(run(what));
        ASZ_TRY(asz_stream_wait(rig->stream));
        seconds[i] = (asz_clock_seconds() - start) / RUNS_IN_TIMING;
    }
    *speed = 4e-9 * (double)job->plan.samples / median_of(seconds, TIMINGS);
    return ASZ_OK;
}
