/* What a stream offers within the library, beyond anysize/spec.h. */
#ifndef ASZ_SPEC_STREAM_H
#define ASZ_SPEC_STREAM_H

#include "spec/delivery.h"

/* asz_spec_stream_open_batched, for any outlet. */
asz_status asz_spec_stream_open_to(asz_context *context, const asz_spec_input *input,
                                   const asz_spec_request *request, int64_t blocks, asz_spec_outlet outlet,
                                   asz_spec_stream **stream);

/* asz_spec_stream_put, for a block in pinned memory, which a GPU takes without a copy on the host. */
asz_status asz_spec_stream_put_pinned(asz_spec_stream *stream, int64_t place, const void *block);

#endif
