/* Writing a simulated recording: its headers, and its pieces on all threads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/output.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "spec/raw/card_writer.h"
#include "spec/raw/header.h"
#include "spec/raw/sequence.h"
#include "spec/raw/waveform.h"

enum {
    HEADER_BYTES = 4 * ASZ_RAW_DIRECT_ALIGNMENT, /* END must fall within the last of the four */
    PIECE_BYTES = 1 << 18,                       /* stays in a core's cache until it is written */
    MOST_FILES = 10000,
    MOST_TONES = 1000,
    STRONGEST_TONE = 100, /* with MOST_TONES, keeps every sum within 32 bits */
};

#define MOST_BYTES (INT64_C(1) << 50)

typedef struct {
    asz_spec_simulation shape;
    asz_spec_input input;
    asz_waveform waveform;
    asz_raw_sequence sequence;
    int64_t block_bytes, padded_bytes, pieces_in_block, files, items;
    asz_outputs *outputs;
    asz_memory buffers; /* a piece for each worker */
    const asz_observer *observer;
    pthread_t caller;
    _Atomic int64_t bytes_done;
} simulator;

static int64_t or_default(int64_t value, int64_t usual) {
    return value != 0 ? value : usual;
}

static asz_spec_simulation with_defaults(asz_spec_simulation shape) {
    shape.antennas = or_default(shape.antennas, 1);
    shape.channels = or_default(shape.channels, 8);
    shape.block_samples = or_default(shape.block_samples, 65536);
    shape.blocks = or_default(shape.blocks, 16);
    shape.blocks_per_file = asz_min(or_default(shape.blocks_per_file, 128), shape.blocks);
    shape.polarisations = (int)or_default(shape.polarisations, 2);
    shape.bits = (int)or_default(shape.bits, 8);
    shape.frequency = shape.frequency != 0 ? shape.frequency : 1420;
    shape.bandwidth = shape.bandwidth != 0 ? shape.bandwidth : 2.9296875 * (double)shape.channels;
    return shape;
}

static asz_status check_band(const asz_spec_simulation *shape) {
    if (!isfinite(shape->frequency) || !(fabs(shape->bandwidth) >= 1e-9 && fabs(shape->bandwidth) <= 1e9))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the band needs a finite centre, and a width of 1e-9 to 1e9 MHz");
    if (shape->tone_count < 0 || shape->tone_count > MOST_TONES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d tones are outside the limits of 0 to %d", shape->tone_count,
                        MOST_TONES);
    const double half = fabs(shape->bandwidth) / 2;
    for (int i = 0; i < shape->tone_count; i++) {
        const asz_spec_tone *tone = &shape->tones[i];
        if (!(fabs(tone->frequency - shape->frequency) <= half))
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the tone at %.9g MHz is outside the band, %.9g to %.9g MHz",
                            tone->frequency, shape->frequency - half, shape->frequency + half);
        if (!(fabs(tone->drift) <= 1e18 && tone->strength >= 0 && tone->strength <= STRONGEST_TONE))
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "a tone needs a drift within 1e18 Hz/s, and a strength of 0 to %d",
                            STRONGEST_TONE);
    }
    return ASZ_OK;
}

static asz_status work_out_sizes(simulator *self) {
    const asz_spec_simulation *shape = &self->shape;
    self->input = (asz_spec_input){.antennas = shape->antennas,
                                   .channels = shape->channels,
                                   .block_samples = shape->block_samples,
                                   .polarisations = shape->polarisations,
                                   .bits = shape->bits};
    if (asz_raw_block_bytes(&self->input, &self->block_bytes) != ASZ_OK)
        return ASZ_BAD_ARGUMENT;
    self->padded_bytes = asz_round_up(self->block_bytes, ASZ_RAW_DIRECT_ALIGNMENT);
    if (shape->blocks_per_file < 1 || asz_ceil_div(shape->blocks, shape->blocks_per_file) > MOST_FILES ||
        asz_size_mul(shape->blocks, HEADER_BYTES + self->padded_bytes) > MOST_BYTES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a simulated recording has 1 to %d files, and at most 2^50 bytes",
                        MOST_FILES);
    self->files = asz_ceil_div(shape->blocks, shape->blocks_per_file);
    self->pieces_in_block = asz_ceil_div(self->padded_bytes, PIECE_BYTES);
    self->items = self->files * shape->blocks_per_file * self->pieces_in_block;
    return ASZ_OK;
}

static void format_header(const simulator *self, int64_t block, char *card) {
    const asz_spec_simulation *shape = &self->shape;
    const asz_raw_layout layout = {.input = self->input,
                                   .block_bytes = self->block_bytes,
                                   .direct = true,
                                   .frequency = shape->frequency,
                                   .bandwidth = shape->bandwidth,
                                   .sample_time = 1e-6 / fabs(shape->bandwidth / (double)shape->channels),
                                   .start_day = 60000,
                                   .packets_in_block = shape->block_samples};
    memset(card, ' ', HEADER_BYTES);
    asz_card_put_text(&card, "BACKEND", "ANYSIZE");
    asz_card_put_text(&card, "TELESCOP", "FAKE");
    asz_card_put_text(&card, "SRC_NAME", "SIMULATED");
    asz_card_put_text(&card, "RA_STR", "00:00:00.0000");
    asz_card_put_text(&card, "DEC_STR", "+00:00:00.0000");
    asz_card_put_text(&card, "OBS_MODE", "RAW");
    asz_card_put_layout(&card, &layout);
    asz_card_put_ending(&card, block * shape->block_samples);
}

/* Neighbouring items go to different files, because a file system lets one thread at a time write to each. */
static asz_status write_piece(void *shared, int64_t item, int worker) {
    simulator *self = shared;
    const int64_t file = item % self->files, block_in_file = item / self->files / self->pieces_in_block;
    const int64_t block = file * self->shape.blocks_per_file + block_in_file;
    if (block >= self->shape.blocks)
        return ASZ_OK;
    char *buffer = (char *)self->buffers.data + (int64_t)worker * PIECE_BYTES;
    const int64_t header_offset = block_in_file * (HEADER_BYTES + self->padded_bytes);
    const int64_t start = item / self->files % self->pieces_in_block * PIECE_BYTES;
    if (start == 0) {
        format_header(self, block, buffer);
        ASZ_TRY(asz_outputs_write(self->outputs, file, header_offset, buffer, HEADER_BYTES));
    }
    const int64_t tile_bytes = ASZ_WAVEFORM_TILE * self->shape.bits / 8;
    const int64_t bytes = asz_min(PIECE_BYTES, self->block_bytes - start);
    const int64_t padded = asz_min(PIECE_BYTES, self->padded_bytes - start);
    for (int64_t at = 0; at < bytes; at += tile_bytes)
        asz_waveform_tile(&self->waveform, block, (start + at) / tile_bytes, buffer + at);
    memset(buffer + bytes, 0, (size_t)(padded - bytes));
    ASZ_TRY(asz_outputs_write(self->outputs, file, header_offset + HEADER_BYTES + start, buffer, padded));
    const int64_t done = atomic_fetch_add(&self->bytes_done, bytes) + bytes;
    if (pthread_equal(pthread_self(), self->caller))
        asz_report_progress(self->observer, done, self->shape.blocks * self->block_bytes);
    return ASZ_OK;
}

/* The files are not made durable: they can be made again. */
static asz_status simulate(simulator *self, asz_context *context, asz_budgets *budgets, const char *stem) {
    asz_pool *pool = asz_context_pool(context);
    ASZ_TRY(work_out_sizes(self));
    ASZ_TRY(check_band(&self->shape));
    ASZ_TRY(asz_raw_sequence_name(stem, self->files, &self->sequence));
    asz_context_host_budgets(context, budgets);
    const int workers = (int)asz_clamp(budgets->host.limit / PIECE_BYTES, 1, asz_pool_threads(pool));
    ASZ_TRY(asz_host_alloc(&budgets->host, (int64_t)workers * PIECE_BYTES, &self->buffers));
    asz_waveform_prepare(&self->shape, &self->waveform);
    ASZ_TRY(asz_outputs_open(self->sequence.files.paths, self->files, false, pool, &self->outputs));
    ASZ_TRY(asz_parallel_for(pool, self->items, workers, write_piece, self));
    asz_report_progress(self->observer, self->bytes_done, self->bytes_done);
    ASZ_TRY(asz_outputs_commit(self->outputs));
    for (int64_t i = 0; i < self->files && self->shape.each_file != NULL; i++)
        self->shape.each_file(self->shape.user, self->sequence.files.paths[i]);
    return ASZ_OK;
}

asz_status asz_spec_simulate(asz_context *context, const char *stem, const asz_spec_simulation *simulation,
                             const asz_observer *observer) {
    asz_budgets budgets;
    simulator self = {.shape = with_defaults(*simulation), .observer = observer, .caller = pthread_self()};
    const asz_status status = simulate(&self, context, &budgets, stem);
    asz_outputs_close(self.outputs);
    asz_host_free(&self.buffers);
    asz_raw_sequence_free(&self.sequence);
    return status;
}
