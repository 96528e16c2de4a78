/* Steps in batches. The device is waited for only at the end of each, when its records are fetched. */
#include "base/clock.h"
#include "maxwell/engine/state.h"

/* Bounds the work that is queued when an interrupt comes. */
static const double batch_seconds = 0.1;
enum { MOST_BATCH_GROWTH = 8 };

static asz_status check_interrupt(const asz_mx_engine *self) {
    return asz_pool_check(asz_context_pool(self->device->context));
}

/* An interrupt lessens `steps`, unless other ranks count on them. */
static asz_status queue_steps(asz_mx_engine *self, int64_t *steps, asz_status *interrupt) {
    ASZ_TRY(asz_mx_measure_start(self, &self->own));
    for (int64_t taken = 0; taken < *steps; taken++) {
        if (taken > 0 && self->ranks == NULL && (*interrupt = check_interrupt(self)) != ASZ_OK)
            *steps = taken;
        else
            ASZ_TRY(asz_mx_take_step(self, &self->own, taken, 0));
    }
    return ASZ_OK;
}

/* Each value is one rank's, or a sum. Adding the others' zeros negated keeps even the sign of a zero. */
static asz_status join_records(asz_mx_engine *self, int64_t count) {
    double *values = self->records_on_host.memory.data;
    for (int64_t i = 0; i < count; i++)
        values[i] = -values[i];
    ASZ_TRY(asz_ranks_reduce(self->ranks, ASZ_SUM_DOUBLES, values, count, ASZ_EVERY_RANK));
    for (int64_t i = 0; i < count; i++)
        values[i] = -values[i];
    return ASZ_OK;
}

static asz_status run_batch(asz_mx_engine *self, int64_t *steps, asz_status *interrupt) {
    asz_mx_device *device = self->device;
    const int64_t bytes = (*steps + 1) * self->record_values * (int64_t)sizeof(double);
    const double start = asz_clock_seconds();
    ASZ_TRY(device->clear(device, self->records.data, bytes));
    ASZ_TRY(self->slab_planes > 0 ? asz_mx_take_trip(self, (int)*steps)
                                  : queue_steps(self, steps, interrupt));
    ASZ_TRY(device->copy(device, ASZ_DOWNLOAD,
                         (asz_copy){self->records_on_host.memory.data, self->records.data, bytes, 1}));
    const double affordable = (double)*steps * batch_seconds / (asz_clock_seconds() - start + 1e-9);
    if (*steps > 0)
        self->batch_steps = asz_clamp((int64_t)affordable, 1,
                                      asz_min(MOST_BATCH_GROWTH * self->batch_steps, self->record_rows - 1));
    return self->ranks != NULL ? join_records(self, (*steps + 1) * self->record_values) : ASZ_OK;
}

static asz_status hand_over(asz_mx_engine *self, int64_t steps, const asz_mx_recorder *recorder) {
    const double *records = self->records_on_host.memory.data;
    const int64_t first_step = self->step, first_row = self->history.measured;
    self->step += steps;
    self->history.measured = 1;
    if (steps > 0)
        self->points_written = 0;
    for (int64_t row = first_row; row <= steps && recorder != NULL && recorder->take != NULL; row++)
        ASZ_TRY(recorder->take(recorder->user, first_step + row, records + row * self->record_values));
    return ASZ_OK;
}

/* The ranks all take the fewest that any wants. */
static asz_status choose_batch(asz_mx_engine *self, int64_t steps, int64_t *batch, asz_status *interrupt) {
    *interrupt = steps > 0 ? check_interrupt(self) : ASZ_OK;
    int64_t votes[] = {*interrupt != ASZ_OK, -(self->slab_planes > 0 ? self->trip_steps : self->batch_steps)};
    ASZ_TRY(asz_ranks_vote(self->ranks, votes, ASZ_COUNT_OF(votes)));
    if (votes[0] != 0 && *interrupt == ASZ_OK)
        *interrupt = ASZ_FAIL(ASZ_INTERRUPTED, "interrupted");
    *batch = *interrupt == ASZ_OK ? asz_clamp(steps, 0, -votes[1]) : 0;
    return ASZ_OK;
}

asz_status asz_mx_engine_advance(asz_mx_engine *engine, int64_t steps, const asz_mx_recorder *recorder) {
    asz_status interrupt = ASZ_OK;
    while ((steps > 0 && interrupt == ASZ_OK) || !engine->history.measured) {
        int64_t batch = 0;
        ASZ_TRY(choose_batch(engine, steps, &batch, &interrupt));
        if (batch == 0 && engine->history.measured)
            break;
        ASZ_TRY(run_batch(engine, &batch, &interrupt));
        ASZ_TRY(hand_over(engine, batch, recorder));
        steps -= batch;
    }
    return interrupt;
}
