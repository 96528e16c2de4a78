/* A job that is fed by its caller, a block at a time. */
#include "spec/stream.h"
#include "spec/choice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/job.h"
#include "spec/transpose.h"

#define LONGEST_BATCH (INT64_C(1) << 40)

struct asz_spec_stream {
    asz_spec_job job;
    asz_spec_chunk chunk;
    bool chunk_is_open;
    int64_t samples_taken;
    int64_t batch_blocks; /* 0 if blocks are pushed; otherwise a chunk is a batch */
    asz_failure failure;
    bool filled[]; /* for each place of the open batch */
};

typedef struct {
    const asz_spec_input *input;
    const char *bytes;
    int64_t first_sample;
    bool pinned;
} pushed_block;

static const void *locate_in_block(const void *self, const asz_spec_piece *piece, int64_t *pitch) {
    const pushed_block *block = self;
    *pitch = asz_spec_bytes(block->input, block->input->block_samples);
    return block->bytes + piece->channels.first * *pitch +
           asz_spec_bytes(block->input, piece->samples.first - block->first_sample);
}

static asz_status read_block(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    const pushed_block *block = self;
    *lost = block->bytes == NULL;
    if (*lost)
        return ASZ_OK;
    if (block->input->time_major) {
        const int64_t row = block->input->antennas * block->input->channels;
        const int64_t first = (piece->samples.first - block->first_sample) * row + piece->channels.first;
        asz_spec_transpose(block->input, (asz_spec_times){block->bytes, first, row}, piece, to, pitch);
        return ASZ_OK;
    }
    int64_t from_pitch = 0;
    const char *from = locate_in_block(block, piece, &from_pitch);
    for (int64_t i = 0; i < piece->channels.count; i++)
        memcpy((char *)to + i * pitch, from + i * from_pitch,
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

static asz_status open_chunk(asz_spec_stream *stream) {
    if (stream->chunk_is_open)
        return ASZ_OK;
    asz_spec_job *job = &stream->job;
    stream->chunk = asz_spec_chunk_at(&job->plan, job->plan.selected, stream->samples_taken);
    stream->chunk_is_open = true;
    memset(stream->filled, false, (size_t)stream->batch_blocks);
    return job->driver->begin(job->driver_state, &stream->chunk);
}

static asz_status load(asz_spec_stream *stream, pushed_block block, asz_range samples) {
    const asz_spec_source source = {.read = read_block,
                                    .self = &block,
                                    .locate =
                                        block.pinned && !block.input->time_major ? locate_in_block : NULL};
    return stream->job.driver->load(stream->job.driver_state, &stream->chunk, &source, samples);
}

static int64_t new_samples(const asz_spec_input *input) {
    return input->block_samples - input->overlap;
}

static asz_status take_block(asz_spec_stream *stream, const void *bytes) {
    if (stream->batch_blocks != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a batched stream's blocks are put, not pushed");
    const pushed_block block = {&stream->job.plan.input, bytes, stream->samples_taken};
    const int64_t end = block.first_sample + new_samples(block.input);
    while (stream->samples_taken < end) {
        ASZ_TRY(open_chunk(stream));
        const asz_range samples = {stream->samples_taken,
                                   asz_min(end, stream->chunk.end) - stream->samples_taken};
        ASZ_TRY(load(stream, block, samples));
        stream->samples_taken += samples.count;
        if (stream->samples_taken == stream->chunk.end)
            ASZ_TRY(reduce_chunk(stream));
    }
    return ASZ_OK;
}

static asz_status place_block(asz_spec_stream *stream, int64_t place, const void *bytes, bool pinned) {
    if (place < 0 || place >= stream->batch_blocks)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a batch of %" PRId64 " blocks has no place %" PRId64,
                        stream->batch_blocks, place);
    ASZ_TRY(open_chunk(stream));
    const asz_spec_input *input = &stream->job.plan.input;
    const asz_range samples = {stream->chunk.start + place * new_samples(input), new_samples(input)};
    stream->filled[place] = true;
    return load(stream, (pushed_block){input, bytes, samples.first, pinned}, samples);
}

static asz_status reduce_batch(asz_spec_stream *stream) {
    if (stream->batch_blocks == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the stream was not opened for batches");
    ASZ_TRY(open_chunk(stream));
    for (int64_t place = 0; place < stream->batch_blocks; place++)
        if (!stream->filled[place])
            ASZ_TRY(place_block(stream, place, NULL, false));
    stream->samples_taken = stream->chunk.end;
    return reduce_chunk(stream);
}

static asz_status open_stream(asz_context *context, const asz_spec_input *input,
                              const asz_spec_request *request, int64_t batch_blocks, asz_spec_outlet outlet,
                              asz_spec_stream **stream) {
    *stream = calloc(1, sizeof **stream + (size_t)batch_blocks);
    if (*stream == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a stream");
    (*stream)->batch_blocks = batch_blocks;
    context = asz_spec_choose_device(context, input, request, request->expected_samples);
    const asz_status status =
        asz_spec_job_open(&(*stream)->job, context, input, request, ASZ_SPEC_ENDLESS, outlet);
    if (status != ASZ_OK) {
        asz_spec_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

asz_status asz_spec_stream_open(asz_context *context, const asz_spec_input *input,
                                const asz_spec_request *request, asz_spec_sink sink,
                                asz_spec_stream **stream) {
    return open_stream(context, input, request, 0, (asz_spec_outlet){sink}, stream);
}

asz_status asz_spec_stream_open_to(asz_context *context, const asz_spec_input *input,
                                   const asz_spec_request *request, int64_t blocks, asz_spec_outlet outlet,
                                   asz_spec_stream **stream) {
    *stream = NULL;
    if (blocks < 1 || asz_size_mul(blocks, asz_max(input->block_samples, 1)) > LONGEST_BATCH)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "a batch has from one block to 2^40 samples, not %" PRId64 " blocks of %" PRId64,
                        blocks, input->block_samples);
    outlet.fixed_chunk = asz_size_mul(blocks, new_samples(input));
    return open_stream(context, input, request, blocks, outlet, stream);
}

asz_status asz_spec_stream_open_batched(asz_context *context, const asz_spec_input *input,
                                        const asz_spec_request *request, int64_t blocks, asz_spec_sink sink,
                                        asz_spec_stream **stream) {
    return asz_spec_stream_open_to(context, input, request, blocks, (asz_spec_outlet){sink}, stream);
}

asz_status asz_spec_stream_push(asz_spec_stream *stream, const void *block) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    return asz_failure_keep(&stream->failure, take_block(stream, block));
}

asz_status asz_spec_stream_put(asz_spec_stream *stream, int64_t place, const void *block) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    return asz_failure_keep(&stream->failure, place_block(stream, place, block, false));
}

asz_status asz_spec_stream_put_pinned(asz_spec_stream *stream, int64_t place, const void *block) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    return asz_failure_keep(&stream->failure, place_block(stream, place, block, true));
}

asz_status asz_spec_stream_submit(asz_spec_stream *stream) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    return asz_failure_keep(&stream->failure, reduce_batch(stream));
}

asz_status asz_spec_stream_restart(asz_spec_stream *stream) {
    stream->chunk_is_open = false;
    stream->samples_taken = 0;
    return asz_spec_stream_flush(stream);
}

asz_status asz_spec_stream_flush(asz_spec_stream *stream) {
    ASZ_TRY(asz_failure_raise(&stream->failure));
    if (stream->batch_blocks == 0)
        ASZ_TRY(asz_failure_keep(&stream->failure, reduce_chunk(stream)));
    return asz_failure_keep(&stream->failure, asz_spec_delivery_drain(stream->job.delivery));
}

void asz_spec_stream_close(asz_spec_stream *stream) {
    if (stream != NULL)
        asz_spec_job_close(&stream->job);
    free(stream);
}
