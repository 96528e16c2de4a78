#include "spec/raw/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/raw/recording.h"

enum {
    OPEN_FILES = 8,
    MOST_PARTS = 512,
    LONGEST_SKIP = 4096,    /* bytes between two channels that cost less to read than another call does */
    ADVICE_BYTES = 1 << 17, /* Linux may ignore what one piece of advice has beyond this */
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
    open_files *open;
    open_files storage;
} reader;

/* Where a piece lies: `lines` runs of `line_bytes`, `pitch` apart. */
typedef struct {
    const asz_raw_file *file; /* null for a lost block */
    int64_t offset, lines, line_bytes, pitch;
} place;

static seat *seat_of(const reader *self, const asz_raw_file *file) {
    return &self->open->seats[(file - self->recording->files) % OPEN_FILES];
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

static place place_of(const reader *self, const asz_spec_piece *piece) {
    const asz_spec_input *input = &self->recording->info.input;
    const int64_t block_samples = input->block_samples - input->overlap;
    place at = {.lines = piece->channels.count,
                .line_bytes = asz_spec_bytes(input, piece->samples.count),
                .pitch = asz_spec_bytes(input, input->block_samples)};
    at.file = asz_raw_index_find(&self->recording->index, piece->samples.first / block_samples, &at.offset);
    at.offset +=
        piece->channels.first * at.pitch + asz_spec_bytes(input, piece->samples.first % block_samples);
    return at;
}

static asz_status read_lines(const place *from, int descriptor, char *to, int64_t pitch) {
    const int64_t skip = from->pitch - from->line_bytes;
    if (skip == 0 && pitch == from->pitch)
        return asz_raw_file_read(from->file, descriptor, from->offset, to, from->lines * pitch);
    const int64_t at_once = skip == 0 ? MOST_PARTS : skip <= LONGEST_SKIP ? MOST_PARTS / 2 : 1;
    char skipped[LONGEST_SKIP];
    struct iovec parts[MOST_PARTS];
    for (int64_t first = 0; first < from->lines; first += at_once) {
        int count = 0;
        for (int64_t line = first; line < asz_min(first + at_once, from->lines); line++) {
            if (line > first && skip > 0)
                parts[count++] = (struct iovec){skipped, (size_t)skip};
            parts[count++] = (struct iovec){to + line * pitch, (size_t)from->line_bytes};
        }
        ASZ_TRY(
            asz_raw_file_scatter(from->file, descriptor, from->offset + first * from->pitch, parts, count));
    }
    return ASZ_OK;
}

static asz_status read_piece(const void *source, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    if (piece->samples.count == 0)
        return ASZ_OK;
    const place from = place_of(source, piece);
    *lost = from.file == NULL;
    if (*lost)
        return ASZ_OK;
    int descriptor = -1;
    ASZ_TRY(borrow(source, from.file, &descriptor));
    const asz_status status = read_lines(&from, descriptor, to, pitch);
    give_back(source, from.file, descriptor);
    return status;
}

/* False too on a file system that cannot tell, such as one in memory. */
static bool is_only_on_disk(int descriptor, int64_t offset) {
    char byte = 0;
    const struct iovec part = {&byte, 1};
    return preadv2(descriptor, &part, 1, offset, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

/* Advice on cached pages costs time for each of them, so one byte is tried first. False if it was cached. */
static bool advise(const reader *self, const place *wanted) {
    const int64_t end = wanted->offset + (wanted->lines - 1) * wanted->pitch + wanted->line_bytes;
    int descriptor = -1;
    if (borrow(self, wanted->file, &descriptor) != ASZ_OK)
        return false; /* the read will report it */
    const bool needed = is_only_on_disk(descriptor, end - 1);
    for (int64_t at = wanted->offset; needed && at < end; at += ADVICE_BYTES)
        (void)posix_fadvise(descriptor, at, asz_min(ADVICE_BYTES, end - at), POSIX_FADV_WILLNEED);
    give_back(self, wanted->file, descriptor);
    return needed;
}

/* Asks for whole channels of each block, in the disk's order: the chunks that follow need the rest of them,
 * and a hard disk would otherwise seek for every channel of every chunk. */
static void foresee(const void *source, asz_spec_group group, asz_range samples) {
    const reader *self = source;
    const asz_spec_info *info = &self->recording->info;
    const int64_t block_samples = info->input.block_samples - info->input.overlap;
    const int64_t first = asz_round_up(samples.first, block_samples);
    const int64_t end = asz_min(asz_round_up(samples.first + samples.count, block_samples), info->samples);
    if (end <= first)
        return;
    const asz_spec_pieces pieces = asz_spec_cut_pieces(&info->input, group, (asz_range){first, end - first},
                                                       self->recording->first.stride);
    for (int64_t i = 0; i < pieces.count; i++) {
        const asz_spec_piece piece = asz_spec_piece_at(&pieces, i);
        const place wanted = place_of(self, &piece);
        if (wanted.file != NULL && !advise(self, &wanted))
            return;
    }
}

asz_status asz_raw_source_open(const asz_spec_recording *recording, asz_spec_source *source) {
    reader *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read the recording");
    *self = (reader){recording, &self->storage, {.lock = PTHREAD_MUTEX_INITIALIZER}};
    *source = (asz_spec_source){read_piece, foresee, self};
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
