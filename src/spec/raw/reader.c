#include "spec/raw/reader.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/sizes.h"
#include "spec/raw/ahead.h"
#include "spec/transpose.h"

enum {
    OPEN_FILES = 8,
    TILE_BYTES = 256 << 10, /* of time-major samples, which stay in the cache until they are transposed */
    WIDEST_TILE = 8 << 10,  /* bytes of one time */
};

/* File k of the sequence is kept open in seat k % OPEN_FILES. */
typedef struct {
    const asz_raw_file *file;
    int descriptor, users;
} seat;

typedef struct {
    pthread_mutex_t lock;
    seat seats[OPEN_FILES];
} open_files;

typedef struct {
    const asz_spec_recording *recording;
    asz_raw_feed *feed;
    const asz_pool *pool;
    asz_raw_ahead ahead;
    open_files *open;
    open_files storage;
} reader;

static seat *seat_of(const reader *self, const asz_raw_file *file) {
    return &self->open->seats[file->number % OPEN_FILES];
}

/* While another file's readers have the seat, the caller gets a descriptor of its own. */
static asz_status borrow(const reader *self, const asz_raw_file *file, int *descriptor) {
    seat *kept = seat_of(self, file);
    asz_status status = ASZ_OK;
    pthread_mutex_lock(&self->open->lock);
    if (kept->file == file)
        *descriptor = kept->descriptor;
    else
        status = asz_raw_file_open(file, descriptor);
    if (status == ASZ_OK && kept->file != file && kept->users == 0) {
        if (kept->file != NULL)
            (void)close(kept->descriptor);
        *kept = (seat){file, *descriptor, 0};
    }
    kept->users += kept->file == file;
    pthread_mutex_unlock(&self->open->lock);
    return status;
}

static void give_back(const reader *self, const asz_raw_file *file, int descriptor) {
    seat *kept = seat_of(self, file);
    pthread_mutex_lock(&self->open->lock);
    if (kept->descriptor == descriptor)
        kept->users--;
    else
        (void)close(descriptor);
    pthread_mutex_unlock(&self->open->lock);
}

static asz_status read_lines(const reader *self, const asz_raw_lines *from, char *to, int64_t pitch) {
    const asz_raw_ring *ring = self->ahead.memory.data != NULL ? &self->ahead.fetcher.ring : from->file->ring;
    if (ring != NULL) {
        const int64_t position = self->ahead.origin + from->file->position + from->offset;
        for (int64_t line = 0; line < from->count; line++)
            asz_raw_ring_copy(ring, position + line * from->pitch, to + line * pitch, from->bytes);
        return ASZ_OK;
    }
    int descriptor = -1;
    ASZ_TRY(borrow(self, from->file, &descriptor));
    const asz_status status = asz_raw_file_read_lines(from, descriptor, to, pitch);
    give_back(self, from->file, descriptor);
    return status;
}

/* Samples are counted from the block's first, and may start and end in mid-byte. */
static asz_status read_samples(const reader *self, asz_raw_block block, asz_range samples, char *to) {
    const asz_spec_input *input = &self->recording->first.input;
    const int64_t first = asz_spec_bytes(input, samples.first);
    const int64_t end = asz_ceil_div(asz_spec_bytes(input, 2 * (samples.first + samples.count)), 2);
    return read_lines(self, &(asz_raw_lines){block.file, block.offset + first, 1, end - first, 0}, to, 0);
}

/* The piece's channels lie within `width`, and its times are counted within the block. Long rows are read one
 * by one into shorter ones, in which each sample keeps its half of a byte. */
static asz_status read_tiles(const reader *self, asz_raw_block block, asz_spec_piece piece, int64_t width,
                             char *to, int64_t pitch) {
    const asz_spec_input *input = &self->recording->first.input;
    const int64_t row = input->antennas * input->channels;
    const int64_t tile_row = asz_spec_bytes(input, row) <= WIDEST_TILE ? row : width + 2 + (row - width) % 2;
    const int64_t times = 2 * ((TILE_BYTES - 2) / asz_spec_bytes(input, 2 * tile_row));
    const int64_t lead = asz_spec_bytes(input, 1) == 0 ? piece.channels.first % 2 : 0;
    const asz_range all = piece.samples;
    char tile[TILE_BYTES];
    for (int64_t done = 0; done < all.count; done += times) {
        const int64_t first = (all.first + done) * row + piece.channels.first;
        const int64_t count = piece.samples.count = asz_min(times, all.count - done);
        if (tile_row == row)
            ASZ_TRY(read_samples(self, block, (asz_range){first, (count - 1) * row + width}, tile));
        for (int64_t i = 0; tile_row != row && i < count; i++)
            ASZ_TRY(read_samples(self, block, (asz_range){first + i * row, width},
                                 tile + asz_spec_bytes(input, lead + i * tile_row)));
        asz_spec_transpose(input, (asz_spec_times){tile, lead, tile_row}, &piece,
                           to + asz_spec_bytes(input, done), pitch);
    }
    return ASZ_OK;
}

static asz_status read_time_major(const reader *self, asz_raw_block block, const asz_spec_piece *piece,
                                  char *to, int64_t pitch) {
    const asz_spec_input *input = &self->recording->first.input;
    const int64_t widest = 2 * (WIDEST_TILE / asz_spec_bytes(input, 2));
    for (int64_t line = 0; line < piece->channels.count;) {
        asz_spec_piece part = *piece;
        part.channels = (asz_range){asz_spec_neighbours(input, piece, line).first, 0};
        const int64_t limit = part.channels.first + widest;
        int64_t end = 0;
        for (asz_range run;
             line + part.channels.count < piece->channels.count &&
             (run = asz_spec_neighbours(input, piece, line + part.channels.count)).first < limit;) {
            end = asz_min(run.first + run.count, limit);
            part.channels.count += end - run.first;
        }
        ASZ_TRY(read_tiles(self, block, part, end - part.channels.first, to + line * pitch, pitch));
        line += part.channels.count;
    }
    return ASZ_OK;
}

static asz_status read_piece(const void *source, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    const reader *self = source;
    const asz_spec_input *input = &self->recording->first.input;
    const int64_t sample = self->recording->range.first + piece->samples.first,
                  each = asz_raw_new_samples(self->recording);
    const asz_raw_block block = asz_raw_index_from(&self->recording->index, sample / each);
    *lost = block.number != sample / each;
    if (*lost || piece->samples.count == 0)
        return ASZ_OK;
    asz_spec_piece within = *piece;
    within.samples.first = sample % each;
    if (input->time_major)
        return read_time_major(self, block, &within, to, pitch);
    const int64_t channel = asz_spec_bytes(input, input->block_samples);
    const asz_raw_lines lines = {block.file,
                                 block.offset + piece->channels.first * channel +
                                     asz_spec_bytes(input, within.samples.first),
                                 piece->channels.count, asz_spec_bytes(input, piece->samples.count), channel};
    return read_lines(self, &lines, to, pitch);
}

static asz_status prepare(void *source, const asz_spec_plan *plan, asz_budget *host) {
    reader *self = source;
    const asz_spec_recording *recording = self->recording;
    if (recording->supply.pipe != NULL || (recording->supply.in_memory && !recording->direct))
        return ASZ_OK;
    return asz_raw_ahead_start(&self->ahead, recording, plan, host);
}

static void finish(void *source) {
    asz_raw_ahead_stop(&((reader *)source)->ahead);
}

static asz_status await(void *source, asz_spec_demand *demand) {
    reader *self = source;
    if (self->feed != NULL)
        ASZ_TRY(asz_raw_feed_await(self->feed, demand));
    if (self->ahead.recording == NULL || demand->samples.count == 0)
        return ASZ_OK;
    return asz_raw_ahead_await(&self->ahead, demand, &(asz_raw_wait){.pool = self->pool});
}

asz_status asz_raw_source_open(const asz_spec_recording *recording, asz_raw_feed *feed, const asz_pool *pool,
                               asz_spec_source *source) {
    reader *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read the recording");
    *self = (reader){recording, feed, pool, .open = &self->storage,
                     .storage = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    const asz_raw_pipe *pipe = recording->supply.pipe;
    *source = (asz_spec_source){.read = read_piece,
                                .self = self,
                                .skipped = recording->range.first % asz_raw_new_samples(recording),
                                .held_bytes = pipe != NULL ? pipe->ring.capacity : 0,
                                .prepare = prepare,
                                .finish = finish,
                                .await = await};
    return ASZ_OK;
}

void asz_raw_source_close(asz_spec_source *source) {
    reader *self = (reader *)source->self;
    for (int i = 0; i < OPEN_FILES; i++)
        if (self->open->seats[i].file != NULL)
            (void)close(self->open->seats[i].descriptor);
    pthread_mutex_destroy(&self->open->lock);
    free(self);
}
