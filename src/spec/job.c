#include "spec/job.h"

#include "base/error.h"
#include "base/sizes.h"

static asz_status fit(asz_spec_job *job, const asz_budget *budget) {
    asz_spec_plan_cut(&job->plan, job->driver->chunk_bytes, budget->limit / 4);
    asz_status status;
    do
        status = asz_spec_delivery_allocate(job->delivery);
    while (status == ASZ_NO_MEMORY && asz_spec_plan_shrink(&job->plan));
    if (status == ASZ_NO_MEMORY && job->plan.undivided && asz_spec_lines(job->plan.selected) > 1)
        return ASZ_FAIL(status,
                        "%s; this output takes all channels at once, so allow more memory, select fewer "
                        "channels or write files",
                        asz_error_message());
    return status;
}

asz_status asz_spec_job_open(asz_spec_job *job, asz_context *context, const asz_spec_input *input,
                             const asz_spec_request *request, int64_t samples, asz_spec_outlet outlet) {
    const bool on_gpu = asz_context_gpu(context) != NULL;
    *job = (asz_spec_job){.driver = on_gpu ? &asz_spec_gpu_driver : &asz_spec_cpu_driver};
    if (outlet.sink.take == NULL && outlet.tiler == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the sink has no function to take the rows");
    ASZ_TRY(asz_spec_plan_make(input, request, samples, &job->plan));
    job->plan.undivided = outlet.undivided;
    job->plan.fixed_chunk = outlet.fixed_chunk;
    ASZ_TRY(asz_context_budgets(context, &job->budgets));
    ASZ_TRY(job->driver->open(context, &job->plan, &job->budgets, &job->driver_state));
    const asz_spec_route route = {
        &job->plan, job->driver, job->driver_state, outlet, asz_context_pool(context), &job->budgets.host};
    ASZ_TRY(asz_spec_delivery_open(route, &job->delivery));
    ASZ_TRY(fit(job, on_gpu ? &job->budgets.device : &job->budgets.host));
    return asz_spec_delivery_start(job->delivery);
}

void asz_spec_job_close(asz_spec_job *job) {
    asz_spec_delivery_close(job->delivery);
    if (job->driver_state != NULL)
        job->driver->close(job->driver_state);
    asz_spec_plan_free(&job->plan);
}

asz_status asz_spec_job_reduce(asz_spec_job *job, const asz_spec_chunk *chunk) {
    for (int product = 0; product < job->plan.product_count; product++) {
        const asz_spec_share share = asz_spec_share_of(&job->plan, chunk, product);
        if (share.frames.count == 0)
            continue;
        int slot = 0;
        ASZ_TRY(asz_spec_delivery_claim(job->delivery, product, &slot));
        ASZ_TRY(job->driver->reduce(job->driver_state, chunk, product, slot));
        if (share.finished_rows > 0)
            asz_spec_delivery_post(job->delivery, product, chunk->group,
                                   (asz_range){share.rows.first, share.finished_rows});
    }
    return ASZ_OK;
}

static asz_status run_chunks(asz_spec_job *job, const asz_spec_source *source, const asz_observer *observer) {
    const asz_spec_plan *plan = &job->plan;
    const int64_t total =
        asz_size_mul(asz_spec_bytes(&plan->input, plan->samples), asz_spec_lines(plan->selected));
    int64_t done = 0;
    for (int64_t index = 0; index < asz_spec_group_count(plan); index++) {
        const asz_spec_group group = asz_spec_group_at(plan, index);
        for (int64_t start = 0; start < plan->samples; start += plan->cut.chunk_samples) {
            const asz_spec_chunk chunk = asz_spec_chunk_at(plan, group, start);
            const asz_range samples = {start, chunk.end - start};
            ASZ_TRY(job->driver->begin(job->driver_state, &chunk));
            ASZ_TRY(job->driver->load(job->driver_state, &chunk, source, samples));
            if (source->foresee != NULL && chunk.end < plan->samples) {
                const asz_spec_chunk next = asz_spec_chunk_at(plan, group, chunk.end);
                source->foresee(source->self, group, (asz_range){next.start, next.end - next.start});
            }
            ASZ_TRY(asz_spec_job_reduce(job, &chunk));
            done = asz_size_add(done, asz_spec_bytes(&plan->input, samples.count) * asz_spec_lines(group));
            if (observer != NULL && observer->progress != NULL)
                observer->progress(observer->user, done, total);
        }
    }
    return asz_spec_delivery_finish(job->delivery);
}

asz_status asz_spec_run(asz_context *context, const asz_spec_input *input, const asz_spec_request *request,
                        const asz_spec_source *source, int64_t samples, asz_spec_outlet outlet,
                        const asz_observer *observer) {
    asz_spec_job job;
    asz_status status = asz_spec_job_open(&job, context, input, request, samples, outlet);
    if (status == ASZ_OK)
        status = run_chunks(&job, source, observer);
    asz_spec_job_close(&job);
    return status;
}
