#include "rawspec_rawutils.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "rawspec/report.h"
#include "spec/raw/header.h"

enum { LONGEST_HEADER = ASZ_MOST_CARDS * ASZ_CARD_BYTES, DAY_IF_ABSENT = 51545 };

#define SUBJECT "a RAW header"

static const asz_observer to_stderr = {.warning = asz_rawspec_say};

/* A text that is no header has no cards. Its length is not known, so it is offered a card at a time, and
 * nothing after END is touched. */
static asz_cards cards_of(const char *text) {
    asz_cards cards = {text, 0};
    asz_status status = ASZ_OK;
    for (int64_t bytes = ASZ_CARD_BYTES; status == ASZ_OK && cards.count == 0; bytes += ASZ_CARD_BYTES)
        status = asz_cards_count(text, bytes, &cards.count);
    (void)asz_rawspec_report(status);
    return cards;
}

static int64_t integer_within(const asz_cards *cards, const char *key, int64_t low, int64_t high,
                              int64_t otherwise) {
    int64_t value = otherwise;
    (void)asz_rawspec_report(asz_card_integer(cards, key, ASZ_CARD_OPTIONAL, &value));
    if (value == otherwise || (value >= low && value <= high))
        return value;
    asz_warn(&to_stderr, "%s is %lld, which its type cannot hold", key, (long long)value);
    return otherwise;
}

static int32_t signed_of(const asz_cards *cards, const char *key, int32_t otherwise) {
    return (int32_t)integer_within(cards, key, INT32_MIN, INT32_MAX, otherwise);
}

static uint32_t unsigned_of(const asz_cards *cards, const char *key, uint32_t otherwise) {
    return (uint32_t)integer_within(cards, key, 0, UINT32_MAX, otherwise);
}

static double real_of(const asz_cards *cards, const char *key, double otherwise) {
    (void)asz_rawspec_report(asz_card_real(cards, key, ASZ_CARD_OPTIONAL, &otherwise));
    return otherwise;
}

/* Callers may name a key by more letters than a card has room for. */
typedef struct {
    char name[ASZ_CARD_KEY_BYTES + 1];
} card_key;

static card_key key_of(const char *name) {
    card_key key;
    (void)snprintf(key.name, sizeof key.name, "%.*s", ASZ_CARD_KEY_BYTES, name);
    return key;
}

int32_t rawspec_raw_get_s32(const char *cards, const char *key, int32_t otherwise) {
    const asz_cards found = cards_of(cards);
    return signed_of(&found, key_of(key).name, otherwise);
}

uint32_t rawspec_raw_get_u32(const char *cards, const char *key, uint32_t otherwise) {
    const asz_cards found = cards_of(cards);
    return unsigned_of(&found, key_of(key).name, otherwise);
}

int64_t rawspec_raw_get_s64(const char *cards, const char *key, int64_t otherwise) {
    const asz_cards found = cards_of(cards);
    return integer_within(&found, key_of(key).name, INT64_MIN, INT64_MAX, otherwise);
}

uint64_t rawspec_raw_get_u64(const char *cards, const char *key, uint64_t otherwise) {
    const asz_cards found = cards_of(cards);
    return (uint64_t)integer_within(&found, key_of(key).name, 0, INT64_MAX, (int64_t)otherwise);
}

double rawspec_raw_get_dbl(const char *cards, const char *key, double otherwise) {
    const asz_cards found = cards_of(cards);
    return real_of(&found, key_of(key).name, otherwise);
}

void rawspec_raw_get_str(const char *cards, const char *key, const char *otherwise, char *text,
                         size_t bytes) {
    const asz_cards found = cards_of(cards);
    char value[ASZ_CARD_BYTES] = " "; /* no card gives this, since blanks at the end are dropped */
    (void)asz_rawspec_report(asz_card_text(&found, key_of(key).name, value));
    (void)snprintf(text, bytes, "%s", value[0] == ' ' && value[1] == '\0' ? otherwise : value);
}

/* A recorder's status buffer need not describe a whole block, as a recording's header must. */
static double block_mjd(const asz_cards *cards, const asz_raw_labels *labels) {
    asz_raw_header whole;
    if (asz_raw_header_parse(cards, 0, &whole) == ASZ_OK)
        return asz_raw_block_mjd(&whole, asz_raw_stated_step(&whole, labels), SUBJECT, &to_stderr);
    asz_warn(&to_stderr, SUBJECT ": the start time ignores PKTIDX, because %s", asz_error_message());
    return real_of(cards, "STT_IMJD", DAY_IF_ABSENT) +
           (real_of(cards, "STT_SMJD", 0) + real_of(cards, "STT_OFFS", 0)) / 86400;
}

void rawspec_raw_parse_header(const char *cards, rawspec_raw_hdr_t *header) {
    const asz_cards found = cards_of(cards);
    asz_raw_labels labels;
    asz_raw_labels_parse(&found, SUBJECT, &to_stderr, &labels);
    char type[ASZ_CARD_BYTES] = "";
    (void)asz_rawspec_report(asz_card_text(&found, "DATATYPE", type));
    const unsigned polarisations = unsigned_of(&found, "NPOL", 0);
    *header = (rawspec_raw_hdr_t){.directio = signed_of(&found, "DIRECTIO", 0),
                                  .blocsize = (size_t)integer_within(&found, "BLOCSIZE", 0, INT64_MAX, 0),
                                  .npol = polarisations == 4 ? 2 : polarisations,
                                  .obsnchan = unsigned_of(&found, "OBSNCHAN", 0),
                                  .nbits = unsigned_of(&found, "NBITS", 8),
                                  .float_data = strcasecmp_l(type, "FLOAT", asz_c_locale()) == 0,
                                  .pktidx = integer_within(&found, "PKTIDX", 0, INT64_MAX, -1),
                                  .obsfreq = real_of(&found, "OBSFREQ", 0),
                                  .obsbw = real_of(&found, "OBSBW", 0),
                                  .tbin = real_of(&found, "TBIN", 0),
                                  .ra = labels.right_ascension,
                                  .dec = labels.declination,
                                  .mjd = block_mjd(&found, &labels),
                                  .beam_id = (int)labels.beam,
                                  .nbeam = signed_of(&found, "NBEAM", -1),
                                  .refbeam = (int)labels.reference_beam,
                                  .nants = unsigned_of(&found, "NANTS", 1),
                                  .hdr_size = (size_t)found.count * ASZ_CARD_BYTES};
    (void)snprintf(header->src_name, sizeof header->src_name, "%s", labels.source);
    (void)snprintf(header->telescop, sizeof header->telescop, "%s", labels.telescope);
}

/* `*data` stays 0 at the end of the file. */
static asz_status read_header(int fd, char *buffer, rawspec_raw_hdr_t *header, off_t *data) {
    const off_t start = lseek(fd, 0, SEEK_CUR);
    const ssize_t bytes = start < 0 ? -1 : TEMP_FAILURE_RETRY(pread(fd, buffer, LONGEST_HEADER, start));
    if (bytes <= 0)
        return bytes == 0 ? ASZ_OK : ASZ_FAIL(ASZ_IO_ERROR, "cannot read " SUBJECT ": %m");
    int64_t count = 0;
    ASZ_TRY(asz_cards_count(buffer, bytes, &count));
    if (count == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the file ends within " SUBJECT);
    rawspec_raw_parse_header(buffer, header);
    if (header->blocsize == 0 || header->obsnchan == 0 || header->npol == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, SUBJECT " needs BLOCSIZE, OBSNCHAN and NPOL");
    header->hdr_pos = start;
    const int64_t alignment = header->directio != 0 ? ASZ_RAW_DIRECT_ALIGNMENT : 1;
    *data = lseek(fd, start + asz_round_up((int64_t)header->hdr_size, alignment), SEEK_SET);
    return *data >= 0 ? ASZ_OK : ASZ_FAIL(ASZ_IO_ERROR, "cannot move past " SUBJECT ": %m");
}

off_t rawspec_raw_read_header(int fd, rawspec_raw_hdr_t *header) {
    /* Aligned, since the descriptor may bypass the page cache. */
    char *buffer = aligned_alloc((size_t)getpagesize(), (size_t)asz_round_up(LONGEST_HEADER, getpagesize()));
    off_t data = 0;
    const asz_status status = buffer != NULL ? read_header(fd, buffer, header, &data)
                                             : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for " SUBJECT);
    free(buffer);
    return asz_rawspec_report(status) != 0 ? -1 : data;
}
