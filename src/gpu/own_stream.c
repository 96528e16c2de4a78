/* A caller's own streams, which it knows by their handles. */
#include "gpu/context.h"
#include "gpu/state.h"

asz_status asz_stream_create(asz_context *context, void **stream) {
    if (stream == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the stream is null");
    *stream = NULL;
    asz_stream made = {0};
    ASZ_TRY(asz_context_need_gpu(context, &made.gpu));
    ASZ_TRY(asz_stream_start(&made));
    *stream = made.handle;
    return ASZ_OK;
}

void asz_stream_destroy(asz_context *context, void *stream) {
    if (context != NULL && asz_context_gpu(context) != NULL && stream != NULL)
        asz_stream_end(&(asz_stream){asz_context_gpu(context), stream});
}

asz_status asz_wait(asz_context *context, void *stream) {
    asz_stream borrowed = {.handle = stream};
    ASZ_TRY(asz_context_need_gpu(context, &borrowed.gpu));
    return asz_stream_wait(&borrowed);
}
