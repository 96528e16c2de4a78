/* A job that is fed by its caller, a block at a time. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/job.h"

struct asz_spec_stream {
    asz_spec_job job;
    asz_spec_chunk chunk;
    bool chunk_is_open;
    int64_t samples_taken;
    asz_failure failure;
};

typedef struct {
    const asz_spec_input *input;
    const char *bytes;
    int64_t first_sample;
} pushed_block;

static asz_status read_block(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    const pushed_block *block = self;
    *lost = block->bytes == NULL;
    const int64_t channel_bytes = asz_spec_bytes(block->input, block->input->block_samples);
    const int64_t offset = asz_spec_bytes(block->input, piece->samples.first - block->first_sample);
    for (int64_t i = 0; i < piece->channels.count && !*lost; i++)
        memcpy((char *)to + i * pitch, block->bytes + (piece->channels.first + i) * channel_bytes + offset,
               (size_t)asz_spec_bytes(block->input, piece->samples.count));
    return ASZ_OK;
}

static asz_status reduce_chunk(asz_spec_stream *stream) {
    if (!stream->chunk_is_open)
        return ASZ_OK;
    stream->chunk.end = stream->samples_taken;
    stream->chunk_is_open = false;
    return asz_spec_job_reduce(&stream->job, &stream->chunk);
}

static asz_status take_block(asz_spec_stream *stream, const void *bytes) {
    asz_spec_job *job = &stream->job;
    const pushed_block block = {&job->plan.input, bytes, stream->samples_taken};
    const asz_spec_source source = {.read = read_block, .self = &block};
    const int64_t end = block.first_sample + block.input->block_samples - block.input->overlap;
    while (stream->samples_taken < end) {
        if (!stream->chunk_is_open) {
            stream->chunk = asz_spec_chunk_at(&job->plan, job->plan.selected, stream->samples_taken);
            stream->chunk_is_open = true;
            ASZ_TRY(job->driver->begin(job->driver_state, &stream->chunk));
        }
        const asz_range samples = {stream->samples_taken,
                                   asz_min(end, stream->chunk.end) - stream->samples_taken};
        ASZ_TRY(job->driver->load(job->driver_state, &stream->chunk, &source, samples));
        stream->samples_taken += samples.count;
        if (stream->samples_taken == stream->chunk.end)
            ASZ_TRY(reduce_chunk(stream));
    }
    return ASZ_OK;
}

asz_status asz_spec_stream_open(asz_context *context, const asz_spec_input *input,
                                const asz_spec_request *request, asz_spec_sink sink,
                                asz_spec_stream **stream) {
    *stream = calloc(1, sizeof **stream);
    if (*stream == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a stream");
    const asz_status status = asz_spec_job_open(&(*stream)->job, context, input, request, ASZ_SPEC_ENDLESS,
                                                (asz_spec_outlet){sink});
    if (status != ASZ_OK) {
        asz_spec_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

asz_status asz_spec_stream_push(asz_spec_stream *stream, const void *block) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    return asz_failure_keep(&stream->failure, take_block(stream, block));
}

asz_status asz_spec_stream_flush(asz_spec_stream *stream) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    ASZ_TRY(asz_failure_keep(&stream->failure, reduce_chunk(stream)));
    return asz_failure_keep(&stream->failure, asz_spec_delivery_drain(stream->job.delivery));
}

void asz_spec_stream_close(asz_spec_stream *stream) {
    if (stream != NULL)
        asz_spec_job_close(&stream->job);
    free(stream);
}
