/* Running a plan on the context's device. */
#ifndef ASZ_SPEC_JOB_H
#define ASZ_SPEC_JOB_H

#include "spec/source.h"

/* Reduces a source of `samples` samples. A product that is longer than that gets no rows. `observer` may be
 * null. A sink inside the library may leave a message with its failure. */
asz_status asz_spec_run(asz_context *context, const asz_spec_input *input, const asz_spec_request *request,
                        const asz_spec_source *source, int64_t samples, asz_spec_sink sink,
                        const asz_observer *observer);

#endif
