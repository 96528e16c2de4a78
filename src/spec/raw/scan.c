#include "spec/raw/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "spec/raw/recording.h"

enum {
    BUFFER_BYTES = ASZ_MOST_CARDS * ASZ_CARD_BYTES,
    USUAL_HEADER_BYTES = 128 * ASZ_CARD_BYTES,
    SIGNATURE_BYTES = ASZ_CARD_KEY_BYTES + 1,
    HEADERS_AT_ONCE = 256,
};

#define BLOCK_AT "%s: block at byte %" PRId64 ": %s"

struct asz_raw_scanner {
    asz_spec_recording *recording;
    asz_raw_wait *wait; /* of the present call */
    asz_raw_file *file;
    int descriptor;
    int64_t offset, advised;
    asz_raw_header previous;         /* of the latest whole block */
    char signature[SIGNATURE_BYTES]; /* with which its header starts */
    bool warned_of_change, ended;
    char buffer[BUFFER_BYTES], searched[BUFFER_BYTES]; /* for a header, and for data that may hide one */
};

typedef asz_raw_scanner scanner;

/* Waits until so many bytes follow the offset, or the file is complete. */
static asz_status reach(scanner *self, int64_t bytes) {
    return asz_raw_supply_reach(&self->recording->supply, self->file, self->offset + bytes, self->wait);
}

static int64_t bytes_left(const scanner *self) {
    return self->file->bytes - self->offset;
}

static asz_status read_cards(scanner *self, asz_cards *cards) {
    *cards = (asz_cards){self->buffer, 0};
    for (int64_t bytes = 0; cards->count == 0;) {
        ASZ_TRY(reach(self, bytes + 1));
        const int64_t more =
            asz_min(bytes_left(self), bytes < USUAL_HEADER_BYTES ? USUAL_HEADER_BYTES : BUFFER_BYTES) - bytes;
        if (more <= 0)
            return ASZ_FAIL(ASZ_BAD_INPUT, "the file ends before the header's END card");
        ASZ_TRY(asz_raw_file_read(self->file, self->descriptor, self->offset + bytes, self->buffer + bytes,
                                  more));
        bytes += more;
        ASZ_TRY(asz_cards_count(self->buffer, bytes, &cards->count));
    }
    return ASZ_OK;
}

static asz_status read_header(scanner *self, asz_cards *cards, asz_raw_header *header) {
    ASZ_TRY(read_cards(self, cards));
    return asz_raw_header_parse(cards, self->recording->options.polarisations, header);
}

/* A block of another size is refused if it is whole, so a stream is only read far enough to tell. */
static asz_status await_data(scanner *self, const asz_raw_header *header) {
    const int64_t bytes = header->data_start + header->data_bytes;
    const bool resized = self->previous.stride > 0 && header->data_bytes != self->previous.data_bytes;
    return reach(self, resized ? asz_min(bytes, self->previous.stride + 1) : bytes);
}

static asz_status check_whole(const scanner *self, const asz_raw_header *header) {
    const int64_t found = bytes_left(self) - header->data_start;
    if (self->file->complete && found < header->data_bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "it is cut short, with %" PRId64 " of the %" PRId64 " bytes of BLOCSIZE",
                        asz_max(found, 0), header->data_bytes);
    return ASZ_OK;
}

/* Asks for the places where the next headers will be if they are like the last, so that a disk passes over
 * them in one sweep. Small blocks are read through. */
static void advise_headers(scanner *self) {
    const int64_t stride = self->previous.stride;
    if (self->offset < self->advised || !self->file->complete || self->descriptor < 0)
        return;
    const int64_t count = asz_min(self->recording->index.whole_blocks, HEADERS_AT_ONCE);
    self->advised = asz_min(self->offset + count * stride, self->file->bytes);
    if (stride > ASZ_RAW_SHORTEST_LEAP) {
        for (int64_t at = self->offset; at < self->advised; at += stride)
            asz_raw_file_advise(self->descriptor, at, USUAL_HEADER_BYTES);
        return;
    }
    if (self->recording->direct)
        asz_raw_file_drop(self->descriptor, self->offset - stride);
    asz_raw_file_advise(self->descriptor, self->offset, self->advised - self->offset);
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
    asz_warn(self->wait->observer, "%s: %s changes at byte %" PRId64 "; the first header's value is used",
             self->file->path, key, self->offset);
    self->warned_of_change = true;
}

static void take_first_header(scanner *self, const asz_cards *cards, const asz_raw_header *header) {
    asz_spec_recording *recording = self->recording;
    recording->first = *header;
    memcpy(recording->first_cards, cards->text, (size_t)header->header_bytes);
    asz_raw_labels_parse(cards, self->file->path, self->wait->observer, &recording->labels);
}

static asz_status take_block(scanner *self, const asz_cards *cards, const asz_raw_header *header) {
    asz_spec_recording *recording = self->recording;
    ASZ_TRY(asz_raw_header_match(&recording->first, header));
    ASZ_TRY(asz_raw_index_add(&recording->index, self->file, self->offset, header));
    warn_of_changes(self, header);
    memcpy(self->signature, cards->text, SIGNATURE_BYTES);
    self->previous = *header;
    self->file->scanned = self->offset += header->stride;
    advise_headers(self);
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

/* A recorder may stop just after it has opened its next file. */
static bool is_last(const asz_raw_file *file) {
    const asz_raw_file *next = file->next;
    return file->complete && (next == NULL || (next->bytes == 0 && next->next == NULL));
}

static void end_scan(scanner *self) {
    if (self->file->next != NULL)
        asz_warn(self->wait->observer, "%s: this last file is empty", self->file->next->path);
    self->ended = true;
}

/* Recorders often stop in mid-block. Damage is forgiven where no more than that last block can lie behind it.
 * `header` is null if it could not be read. */
static asz_status judge_damage(scanner *self, const asz_raw_header *header) {
    asz_failure damage = {0};
    asz_failure_keep(&damage, ASZ_BAD_INPUT);
    const char *path = self->file->path;
    const bool is_first = self->recording->index.whole_blocks == 0;
    if (is_first && (header == NULL || !self->recording->options.may_be_empty))
        return header == NULL
                   ? ASZ_FAIL(ASZ_BAD_INPUT, "%s: %s", path, damage.message)
                   : ASZ_FAIL(ASZ_BAD_INPUT, "%s: its first block is not whole: %s", path, damage.message);
    const bool only_cut = header != NULL && (is_first || header->data_bytes == self->previous.data_bytes);
    ASZ_TRY(reach(self, self->previous.stride + 1));
    if (header == NULL && self->offset > 0)
        ASZ_TRY(check_previous_block(self));
    if (!is_last(self->file) || (!only_cut && bytes_left(self) > self->previous.stride))
        return ASZ_FAIL(ASZ_BAD_INPUT, BLOCK_AT ", and more data follow", path, self->offset, damage.message);
    asz_warn(self->wait->observer, "%s: the last block, at byte %" PRId64 ", is left out: %s", path,
             self->offset, damage.message);
    end_scan(self);
    return ASZ_OK;
}

/* A recorder may size its file before it fills it, or write a header after its data. So until a followed file
 * is complete, only the next header shows that a block is whole, and nothing counts as damage. */
static asz_status await_next_header(scanner *self) {
    asz_raw_supply *supply = &self->recording->supply;
    while (supply->watch != NULL && !self->file->complete) {
        asz_cards cards;
        asz_raw_header header;
        char next = 0;
        asz_status status = read_header(self, &cards, &header);
        if (status == ASZ_OK && bytes_left(self) > header.stride)
            status = asz_raw_file_read(self->file, self->descriptor, self->offset + header.stride, &next, 1);
        if (next != 0 || status == ASZ_INTERRUPTED)
            return status;
        if (!self->file->complete)
            ASZ_TRY(asz_raw_supply_nap(supply, self->file, self->wait));
    }
    return ASZ_OK;
}

static asz_status scan_block(scanner *self) {
    asz_cards cards;
    asz_raw_header header;
    asz_status status = read_header(self, &cards, &header);
    if (status != ASZ_OK)
        return status == ASZ_BAD_INPUT ? judge_damage(self, NULL) : status;
    if (self->recording->index.whole_blocks == 0)
        take_first_header(self, &cards, &header);
    ASZ_TRY(await_data(self, &header));
    /* What is left of a header still parses if the block before took whole cards of it. */
    if (self->offset > 0 && memcmp(cards.text, self->signature, SIGNATURE_BYTES) != 0)
        ASZ_TRY(check_previous_block(self));
    if (check_whole(self, &header) != ASZ_OK)
        return judge_damage(self, &header);
    status = take_block(self, &cards, &header);
    return status == ASZ_OK ? ASZ_OK
                            : ASZ_FAIL(status, BLOCK_AT, self->file->path, self->offset, asz_error_message());
}

static asz_status enter(scanner *self, asz_raw_file *file) {
    asz_raw_file_close(self->descriptor);
    self->file = file;
    self->offset = self->advised = 0;
    return asz_raw_file_open(file, &self->descriptor);
}

asz_status asz_raw_scan_step(asz_raw_scanner *self, asz_raw_wait *wait) {
    self->wait = wait;
    ASZ_TRY(await_next_header(self));
    ASZ_TRY(reach(self, 1));
    if (bytes_left(self) > 0)
        return scan_block(self);
    if (self->file->bytes == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is empty, without a single block", self->file->path);
    if (!is_last(self->file))
        return enter(self, self->file->next);
    end_scan(self);
    return ASZ_OK;
}

bool asz_raw_scan_has_ended(const asz_raw_scanner *self) {
    return self->ended;
}

asz_status asz_raw_scan_stop(asz_raw_scanner *self) {
    char next[SIGNATURE_BYTES] = "";
    if (self->file->complete && bytes_left(self) <= 0)
        return ASZ_OK;
    if (bytes_left(self) >= SIGNATURE_BYTES)
        ASZ_TRY(asz_raw_file_read(self->file, self->descriptor, self->offset, next, SIGNATURE_BYTES));
    return memcmp(next, self->signature, SIGNATURE_BYTES) == 0 ? ASZ_OK : check_previous_block(self);
}

asz_range asz_raw_scan_window(const asz_raw_scanner *self) {
    return (asz_range){self->offset - self->previous.stride, 2 * self->previous.stride + USUAL_HEADER_BYTES};
}

asz_status asz_raw_scan_open(asz_spec_recording *recording, asz_raw_scanner **opened) {
    scanner *self = *opened = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read the headers");
    self->recording = recording;
    self->descriptor = -1;
    return enter(self, recording->supply.first);
}

void asz_raw_scan_close(asz_raw_scanner *self) {
    if (self == NULL)
        return;
    asz_raw_file_close(self->descriptor);
    free(self);
}
