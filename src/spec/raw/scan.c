/* The walk through a recording's headers, which decides what damage can be forgiven. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "spec/raw/recording.h"

enum {
    BUFFER_BYTES = ASZ_MOST_CARDS * ASZ_CARD_BYTES,
    USUAL_HEADER_BYTES = 128 * ASZ_CARD_BYTES,
    SIGNATURE_BYTES = ASZ_CARD_KEY_BYTES + 1,
};

#define BLOCK_AT "%s: block at byte %" PRId64 ": %s"

typedef struct {
    asz_spec_recording *recording;
    const asz_observer *observer;
    locale_t locale;
    char *buffer, *searched; /* for a header, and for data that may hide one */
    const asz_raw_file *file, *last_file;
    int descriptor;
    int64_t offset;
    asz_raw_header previous;         /* of the latest whole block */
    char signature[SIGNATURE_BYTES]; /* with which its header starts */
    bool warned_of_change;
} scanner;

static asz_status read_cards(scanner *self, asz_cards *cards) {
    const int64_t left = self->file->bytes - self->offset;
    *cards = (asz_cards){self->buffer, 0, self->locale};
    for (int64_t bytes = 0; cards->count == 0;) {
        if (bytes == left)
            return ASZ_FAIL(ASZ_BAD_INPUT, "the file ends before the header's END card");
        bytes = asz_min(left, bytes == 0 ? USUAL_HEADER_BYTES : BUFFER_BYTES);
        ASZ_TRY(asz_raw_file_read(self->file, self->descriptor, self->offset, self->buffer, bytes));
        ASZ_TRY(asz_cards_count(self->buffer, bytes, &cards->count));
    }
    return ASZ_OK;
}

static asz_status check_whole(const scanner *self, const asz_raw_header *header) {
    const int64_t found = self->file->bytes - self->offset - header->data_start;
    if (found < header->data_bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "it is cut short, with %" PRId64 " of the %" PRId64 " bytes of BLOCSIZE",
                        asz_max(found, 0), header->data_bytes);
    return ASZ_OK;
}

static void warn_of_changes(scanner *self, const asz_raw_header *header) {
    const asz_raw_header *first = &self->recording->first;
    const bool restamped =
        header->start_day != first->start_day || header->start_second != first->start_second;
    const char *key = header->frequency != first->frequency       ? "OBSFREQ"
                      : header->bandwidth != first->bandwidth     ? "OBSBW"
                      : header->sample_time != first->sample_time ? "TBIN"
                      : restamped                                 ? "the start time (STT_*)"
                                                                  : NULL;
    if (key == NULL || self->warned_of_change)
        return;
    asz_warn(self->observer, "%s: %s changes at byte %" PRId64 "; the first header's value is used",
             self->file->path, key, self->offset);
    self->warned_of_change = true;
}

static asz_status take_block(scanner *self, const asz_cards *cards, const asz_raw_header *header) {
    asz_spec_recording *recording = self->recording;
    if (recording->index.whole_blocks == 0) {
        recording->first = *header;
        memcpy(recording->first_cards, cards->text, (size_t)header->header_bytes);
        asz_raw_labels_parse(cards, self->file->path, self->observer, &recording->labels);
    }
    ASZ_TRY(asz_raw_header_match(&recording->first, header));
    ASZ_TRY(asz_raw_index_add(&recording->index, self->file, self->offset, header));
    warn_of_changes(self, header);
    memcpy(self->signature, cards->text, SIGNATURE_BYTES);
    self->previous = *header;
    self->offset += header->stride;
    return ASZ_OK;
}

/* A block that was cut in mid-file seems whole, because the next header and its data fill it up. */
static asz_status check_previous_block(scanner *self) {
    const int64_t start = self->offset - self->previous.stride;
    const int64_t end = asz_min(self->offset + SIGNATURE_BYTES - 1, self->file->bytes);
    for (int64_t at = start + 1; at + SIGNATURE_BYTES <= end; at += BUFFER_BYTES - SIGNATURE_BYTES) {
        const int64_t bytes = asz_min(BUFFER_BYTES, end - at);
        ASZ_TRY(asz_raw_file_read(self->file, self->descriptor, at, self->searched, bytes));
        const size_t own_header = (size_t)asz_clamp(start + self->previous.header_bytes - at, 0, bytes);
        const char *header =
            memmem(self->searched + own_header, (size_t)bytes - own_header, self->signature, SIGNATURE_BYTES);
        if (header == NULL)
            continue;
        const bool unpadded =
            at + (header - self->searched) == start + self->previous.data_start + self->previous.data_bytes;
        return ASZ_FAIL(ASZ_BAD_INPUT, BLOCK_AT, self->file->path, start,
                        unpadded ? "DIRECTIO is set, but its data are not padded to a multiple of 512 bytes"
                                 : "it is cut short, and more data follow");
    }
    return ASZ_OK;
}

/* Recorders often stop in mid-block. Damage is forgiven where no more than that last block can lie behind it.
 * `header` is null if it could not be read. */
static asz_status judge_damage(scanner *self, const asz_raw_header *header) {
    asz_failure damage = {0};
    asz_failure_keep(&damage, ASZ_BAD_INPUT);
    const char *path = self->file->path;
    if (self->recording->index.whole_blocks == 0)
        return header == NULL
                   ? ASZ_FAIL(ASZ_BAD_INPUT, "%s: %s", path, damage.message)
                   : ASZ_FAIL(ASZ_BAD_INPUT, "%s: its first block is not whole: %s", path, damage.message);
    const bool only_cut = header != NULL && header->data_bytes == self->previous.data_bytes;
    if (header == NULL && self->offset > 0)
        ASZ_TRY(check_previous_block(self));
    if (self->file != self->last_file ||
        (!only_cut && self->file->bytes - self->offset > self->previous.stride))
        return ASZ_FAIL(ASZ_BAD_INPUT, BLOCK_AT ", and more data follow", path, self->offset, damage.message);
    asz_warn(self->observer, "%s: the last block, at byte %" PRId64 ", is left out: %s", path, self->offset,
             damage.message);
    return ASZ_OK;
}

static asz_status scan_blocks(scanner *self) {
    if (self->file->bytes == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is empty, without a single block", self->file->path);
    for (self->offset = 0; self->offset < self->file->bytes;) {
        asz_cards cards;
        asz_raw_header header;
        asz_status status = read_cards(self, &cards);
        if (status == ASZ_OK)
            status = asz_raw_header_parse(&cards, &header);
        if (status != ASZ_OK)
            return status == ASZ_BAD_INPUT ? judge_damage(self, NULL) : status;
        /* What is left of a header still parses if the block before took whole cards of it. */
        if (self->offset > 0 && memcmp(cards.text, self->signature, SIGNATURE_BYTES) != 0)
            ASZ_TRY(check_previous_block(self));
        if (check_whole(self, &header) != ASZ_OK)
            return judge_damage(self, &header);
        status = take_block(self, &cards, &header);
        if (status != ASZ_OK)
            return ASZ_FAIL(status, BLOCK_AT, self->file->path, self->offset, asz_error_message());
    }
    return ASZ_OK;
}

static asz_status scan_files(scanner *self) {
    const asz_raw_file *files = self->recording->files;
    const asz_raw_file *very_last = &files[self->recording->sequence.files.count - 1];
    /* A recorder may stop just after it has opened its next file. */
    self->last_file = very_last > files && very_last->bytes == 0 ? very_last - 1 : very_last;
    for (self->file = files; self->file <= self->last_file; self->file++) {
        ASZ_TRY(asz_raw_file_open(self->file, &self->descriptor));
        const asz_status status = scan_blocks(self);
        (void)close(self->descriptor);
        ASZ_TRY(status);
    }
    if (self->last_file != very_last)
        asz_warn(self->observer, "%s: this last file is empty", very_last->path);
    return ASZ_OK;
}

asz_status asz_raw_scan(asz_spec_recording *recording, const asz_observer *observer) {
    scanner self = {.recording = recording,
                    .observer = observer,
                    .locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                    .buffer = malloc(BUFFER_BYTES),
                    .searched = malloc(BUFFER_BYTES)};
    const asz_status status = self.locale != (locale_t)0 && self.buffer != NULL && self.searched != NULL
                                  ? scan_files(&self)
                                  : ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read the headers");
    free(self.buffer);
    free(self.searched);
    if (self.locale != (locale_t)0)
        freelocale(self.locale);
    return status;
}
