/* Whether a job is worth a GPU. */
#ifndef ASZ_SPEC_CHOICE_H
#define ASZ_SPEC_CHOICE_H

#include "anysize/spec.h"

/* The context to run on, for so many samples of each channel, or fewer than 1 if that is unknown. The request
 * need not have been checked. */
asz_context *asz_spec_choose_device(asz_context *context, const asz_spec_input *input,
                                    const asz_spec_request *request, int64_t samples);

#endif
