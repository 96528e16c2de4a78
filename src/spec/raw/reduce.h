/* Running a request on a recording, which may be too short for some of its products. */
#ifndef ASZ_SPEC_RAW_REDUCE_H
#define ASZ_SPEC_RAW_REDUCE_H

#include "spec/delivery.h"

/* asz_spec_plan_make, with failures that name the recording. It also fails if no product gets a row. */
asz_status asz_raw_plan(const asz_spec_info *info, const asz_spec_request *request, asz_spec_plan *plan);

/* A request's run on a recording. Any function and the observer may be null. */
typedef struct {
    asz_spec_outlet outlet;
    asz_status (*take_header)(void *user, const char *cards,
                              int64_t bytes); /* each whole block's, in order */
    void *user;
    const asz_observer *observer;
    bool patient; /* nobody awaits the rows, so a stream's pauses need not cut chunks and change the rounding
                   */
    asz_range samples; /* of a recording in files; by default all */
} asz_raw_run_hooks;

/* Does the products that get rows, and is silent about the others unless that is all. After success
 * `*samples` has the recording's length. */
asz_status asz_raw_reduce(asz_context *context, const asz_spec_recording *recording,
                          const asz_spec_request *request, const asz_raw_run_hooks *hooks, int64_t *samples);

/* Fails, with the samples needed and found, if any product gets no row. */
asz_status asz_raw_check_lengths(const char *stem, int64_t samples, const asz_spec_request *request);

#endif
