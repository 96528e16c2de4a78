/* Running a request on a recording, which may be too short for some of its products. */
#ifndef ASZ_SPEC_FORMAT_REDUCE_H
#define ASZ_SPEC_FORMAT_REDUCE_H

#include "spec/plan.h"

/* asz_spec_plan_make, with failures that name the recording. It also fails if no product gets a row. */
asz_status asz_raw_plan(const asz_spec_info *info, const asz_spec_request *request, asz_spec_plan *plan);

/* Does the products that get rows, and is silent about the others. */
asz_status asz_raw_reduce(asz_context *context, const asz_spec_recording *recording,
                          const asz_spec_request *request, asz_spec_sink sink, const asz_observer *observer);

/* Fails, with the samples needed and found, if any product gets no row. */
asz_status asz_raw_check_lengths(const asz_spec_info *info, const asz_spec_request *request);

#endif
