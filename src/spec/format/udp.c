#include "anysize/spec.h"
#include "base/error.h"

asz_status asz_spec_send(asz_context *context, const asz_spec_recording *recording,
                         const asz_spec_request *request, const asz_spec_udp_options *options,
                         const asz_observer *observer) {
    (void)context, (void)recording, (void)request, (void)options, (void)observer;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "UDP is not supported");
}
