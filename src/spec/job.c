#include "spec/job.h"

#include <math.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"

/* Seconds that finished rows wait for the rest of their chunk: without new samples, and in all. */
#define LONGEST_STALL 0.2
#define LONGEST_DELAY 1.0

static const asz_spec_driver *driver_of(const asz_context *context) {
    return asz_context_gpu(context) != NULL ? &asz_spec_gpu_driver : &asz_spec_cpu_driver;
}

int64_t asz_spec_chunk_bytes(const asz_context *context) {
    return driver_of(context)->chunk_bytes;
}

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

static asz_status open_job(asz_spec_job *job, asz_context *context, const asz_spec_input *input,
                           const asz_spec_request *request, int64_t samples, asz_spec_outlet outlet,
                           int64_t held_bytes) {
    const bool on_gpu = asz_context_gpu(context) != NULL;
    *job = (asz_spec_job){.driver = driver_of(context)};
    if (outlet.sink.take == NULL && outlet.tiler == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the sink has no function to take the rows");
    ASZ_TRY(asz_spec_plan_make(input, request, samples, &job->plan));
    job->plan.undivided = outlet.undivided;
    job->plan.fixed_chunk = outlet.fixed_chunk;
    ASZ_TRY(asz_context_budgets(context, &job->budgets));
    if (asz_budget_charge(&job->budgets.host, held_bytes) != ASZ_OK)
        return ASZ_FAIL(ASZ_NO_MEMORY, "to hold the pipe's blocks, %s", asz_error_message());
    ASZ_TRY(job->driver->open(context, &job->plan, &job->budgets, &job->driver_state));
    const asz_spec_route route = {
        &job->plan, job->driver, job->driver_state, outlet, asz_context_pool(context), &job->budgets.host};
    ASZ_TRY(asz_spec_delivery_open(route, &job->delivery));
    ASZ_TRY(fit(job, on_gpu ? &job->budgets.device : &job->budgets.host));
    return asz_spec_delivery_start(job->delivery);
}

asz_status asz_spec_job_open(asz_spec_job *job, asz_context *context, const asz_spec_input *input,
                             const asz_spec_request *request, int64_t samples, asz_spec_outlet outlet) {
    return open_job(job, context, input, request, samples, outlet, 0);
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

typedef struct {
    asz_spec_job job;
    const asz_spec_source *source;
    const asz_observer *observer;
    int64_t bytes_done, bytes_total;
    bool ended;
} run;

static bool finishes_a_row(const asz_spec_plan *plan, asz_spec_chunk chunk, int64_t end) {
    chunk.end = end;
    for (int product = 0; product < plan->product_count; product++)
        if (asz_spec_share_of(plan, &chunk, product).finished_rows > 0)
            return true;
    return false;
}

static asz_status load(run *self, const asz_spec_chunk *chunk, asz_range samples) {
    const asz_spec_job *job = &self->job;
    if (samples.first == chunk->start)
        ASZ_TRY(job->driver->begin(job->driver_state, chunk));
    ASZ_TRY(job->driver->load(job->driver_state, chunk, self->source, samples));
    const int64_t bytes = asz_spec_bytes(&job->plan.input, samples.count) * asz_spec_lines(chunk->group);
    self->bytes_done = asz_size_add(self->bytes_done, bytes);
    return ASZ_OK;
}

/* The chunk ends early with an endless source, or if that keeps finished rows waiting. */
static asz_status fill_chunk(run *self, asz_spec_chunk *chunk) {
    const asz_spec_source *source = self->source;
    double rows_due = 0;
    for (int64_t at = chunk->start; at < chunk->end;) {
        asz_spec_demand demand = {chunk->group, {at, chunk->end - at}};
        if (rows_due == 0 && finishes_a_row(&self->job.plan, *chunk, at))
            rows_due = asz_clock_seconds() + LONGEST_DELAY;
        if (rows_due != 0)
            demand.deadline = fmin(rows_due, asz_clock_seconds() + LONGEST_STALL);
        if (source->await != NULL)
            ASZ_TRY(source->await((void *)source->self, &demand));
        if (demand.samples.count == 0) {
            self->ended = demand.ended;
            chunk->end = at;
        } else
            ASZ_TRY(load(self, chunk, demand.samples));
        at += demand.samples.count;
    }
    return ASZ_OK;
}

static asz_status run_chunks(run *self) {
    const asz_spec_plan *plan = &self->job.plan;
    if (plan->samples != ASZ_SPEC_ENDLESS)
        self->bytes_total =
            asz_size_mul(asz_spec_bytes(&plan->input, plan->samples), asz_spec_lines(plan->selected));
    for (int64_t index = 0; index < asz_spec_group_count(plan); index++) {
        const asz_spec_group group = asz_spec_group_at(plan, index);
        for (int64_t start = 0; start < plan->samples && !self->ended;) {
            asz_spec_chunk chunk = asz_spec_chunk_at(plan, group, start);
            ASZ_TRY(fill_chunk(self, &chunk));
            ASZ_TRY(asz_spec_job_reduce(&self->job, &chunk));
            asz_report_progress(self->observer, self->bytes_done, self->bytes_total);
            start = chunk.end;
        }
    }
    return asz_spec_delivery_finish(self->job.delivery);
}

asz_status asz_spec_run(asz_context *context, const asz_spec_input *input, const asz_spec_request *request,
                        const asz_spec_source *source, int64_t samples, asz_spec_outlet outlet,
                        const asz_observer *observer) {
    run self = {.source = source, .observer = observer};
    asz_status status = open_job(&self.job, context, input, request, samples, outlet, source->held_bytes);
    if (status == ASZ_OK && source->prepare != NULL)
        status = source->prepare((void *)source->self, &self.job.plan, &self.job.budgets.host);
    if (status == ASZ_OK)
        status = run_chunks(&self);
    if (source->finish != NULL)
        source->finish((void *)source->self);
    asz_spec_job_close(&self.job);
    return status;
}
