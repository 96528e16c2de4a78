/* Running a plan on the context's device. */
#ifndef ASZ_SPEC_JOB_H
#define ASZ_SPEC_JOB_H

#include "spec/delivery.h"

/* Reduces a source of `samples` samples, or ASZ_SPEC_ENDLESS. A product that is longer than that gets no
 * rows. `observer` may be null. A sink inside the library may leave a message with its failure. */
asz_status asz_spec_run(asz_context *context, const asz_spec_input *input, const asz_spec_request *request,
                        const asz_spec_source *source, int64_t samples, asz_spec_outlet outlet,
                        const asz_observer *observer);

/* The size of chunk that suits the context's device. */
int64_t asz_spec_chunk_bytes(const asz_context *context);

/* The parts of a run, for a stream. A job must not move while it is open. */
typedef struct {
    asz_spec_plan plan;
    asz_budgets budgets;
    const asz_spec_driver *driver;
    void *driver_state;
    asz_spec_delivery *delivery;
} asz_spec_job;

/* Finds the largest cut that fits, and takes its memory. Close the job even after a failure. */
asz_status asz_spec_job_open(asz_spec_job *job, asz_context *context, const asz_spec_input *input,
                             const asz_spec_request *request, int64_t samples, asz_spec_outlet outlet);
void asz_spec_job_close(asz_spec_job *job);

/* Runs every product on a loaded chunk, and sends off the rows that it finishes. */
asz_status asz_spec_job_reduce(asz_spec_job *job, const asz_spec_chunk *chunk);

#endif
