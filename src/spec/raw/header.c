#include "spec/raw/header.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "spec/plan.h"

#define MOST_BLOCK_BYTES (64 * ASZ_GIB)
#define MOST_CHANNELS (INT64_C(1) << 24)
#define MOST_ANTENNAS 4096
#define LAST_PACKET (INT64_C(1) << 62)
#define DEFAULT_START_DAY 51545

static asz_status check_within(const char *key, int64_t value, int64_t low, int64_t high) {
    if (value < low || value > high)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %" PRId64 ", outside the limits of %" PRId64 " to %" PRId64,
                        key, value, low, high);
    return ASZ_OK;
}

static asz_status read_within(const asz_cards *cards, const char *key, asz_card_need need, int64_t low,
                              int64_t high, int64_t *value) {
    ASZ_TRY(asz_card_integer(cards, key, need, value));
    return check_within(key, *value, low, high);
}

static asz_status check_bits(int64_t bits, bool floating) {
    if (floating && bits != 16 && bits != 32)
        return ASZ_FAIL(ASZ_BAD_INPUT, "DATATYPE 'FLOAT' with NBITS %" PRId64 " is not read; 16 and 32 are",
                        bits);
    if (!floating && bits == 32)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "NBITS 32 is read only as floats, and the header lacks DATATYPE 'FLOAT'");
    if (!floating && bits != 2 && bits != 4 && bits != 8 && bits != 16)
        return ASZ_FAIL(ASZ_BAD_INPUT, "NBITS %" PRId64 " is not read; 2, 4, 8 and 16 are", bits);
    return ASZ_OK;
}

static asz_status check_whole_bytes(const asz_spec_input *input) {
    const int64_t sample_bits = INT64_C(2) * input->polarisations * input->bits;
    if (input->block_samples * sample_bits % 8 != 0 || input->overlap * sample_bits % 8 != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "a layout whose channels or OVERLAP end in mid-byte is not read");
    return ASZ_OK;
}

asz_status asz_raw_block_bytes(const asz_spec_input *input, int64_t *bytes) {
    ASZ_TRY(check_bits(input->bits, input->floating));
    ASZ_TRY(check_within("the number of polarisations", input->polarisations, 1, 2));
    ASZ_TRY(check_within("the number of antennas", input->antennas, 1, MOST_ANTENNAS));
    ASZ_TRY(check_within("the number of channels", input->channels, 1, MOST_CHANNELS / input->antennas));
    const int64_t bits_at_a_time = input->antennas * input->channels * 2 * input->polarisations * input->bits;
    ASZ_TRY(check_within("the number of samples in a block", input->block_samples, 1,
                         8 * MOST_BLOCK_BYTES / bits_at_a_time));
    *bytes = input->block_samples * bits_at_a_time / 8;
    return check_whole_bytes(input);
}

static asz_status read_sample_format(const asz_cards *cards, const char *packet_format,
                                     asz_spec_input *input) {
    char type[ASZ_CARD_BYTES] = "INTEGER";
    int64_t bits = 8;
    ASZ_TRY(asz_card_word(cards, "DATATYPE", type));
    input->floating = strcasecmp_l(type, "FLOAT", asz_c_locale()) == 0;
    if (!input->floating && strncasecmp_l(type, "INT", 3, asz_c_locale()) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "DATATYPE '%s' is not read; INTEGER and FLOAT are", type);
    input->time_major = strcasecmp_l(packet_format, "SIMPLE", asz_c_locale()) == 0;
    ASZ_TRY(asz_card_integer(cards, "NBITS", ASZ_CARD_OPTIONAL, &bits));
    ASZ_TRY(check_bits(bits, input->floating));
    /* Parkes writes VDIF with 16 bits after it has converted the samples to the ordinary layout. */
    if (strcasecmp_l(packet_format, "VDIF", asz_c_locale()) == 0 && bits != 16)
        return ASZ_FAIL(ASZ_BAD_INPUT, "PKTFMT 'VDIF' with NBITS %" PRId64 " is a layout that is not read",
                        bits);
    input->bits = (int)bits;
    return ASZ_OK;
}

static asz_status read_polarisations(const asz_cards *cards, asz_spec_input *input) {
    int64_t stated = 0;
    ASZ_TRY(asz_card_integer(cards, "NPOL", ASZ_CARD_REQUIRED, &stated));
    if (stated != 1 && stated != 2 && stated != 4)
        return ASZ_FAIL(ASZ_BAD_INPUT, "NPOL is %" PRId64 ", which is none of 1, 2 and 4", stated);
    input->polarisations = stated == 1 ? 1 : 2;
    return ASZ_OK;
}

static asz_status read_shape(const asz_cards *cards, asz_raw_header *header) {
    asz_spec_input *input = &header->input;
    int64_t channels = 0;
    input->antennas = 1;
    ASZ_TRY(read_within(cards, "BLOCSIZE", ASZ_CARD_REQUIRED, 1, MOST_BLOCK_BYTES, &header->data_bytes));
    ASZ_TRY(read_within(cards, "OBSNCHAN", ASZ_CARD_REQUIRED, 1, MOST_CHANNELS, &channels));
    ASZ_TRY(read_within(cards, "NANTS", ASZ_CARD_OPTIONAL, 1, MOST_ANTENNAS, &input->antennas));
    if (channels % input->antennas != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "NANTS %" PRId64 " does not divide OBSNCHAN %" PRId64, input->antennas,
                        channels);
    input->channels = channels / input->antennas;
    const int64_t bits_at_a_time = channels * 2 * input->polarisations * input->bits;
    if (8 * header->data_bytes % bits_at_a_time != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "BLOCSIZE %" PRId64 " is not a whole number of samples of OBSNCHAN %" PRId64
                        ", NBITS %d and %d polarisations",
                        header->data_bytes, channels, input->bits, input->polarisations);
    input->block_samples = 8 * header->data_bytes / bits_at_a_time;
    ASZ_TRY(read_within(cards, "OVERLAP", ASZ_CARD_OPTIONAL, 0, input->block_samples - 1, &input->overlap));
    return check_whole_bytes(input);
}

static asz_status read_padding(const asz_cards *cards, asz_raw_header *header) {
    int64_t direct = 0;
    ASZ_TRY(asz_card_integer(cards, "DIRECTIO", ASZ_CARD_OPTIONAL, &direct));
    const int64_t alignment = direct != 0 ? ASZ_RAW_DIRECT_ALIGNMENT : 1;
    header->header_bytes = cards->count * ASZ_CARD_BYTES;
    header->data_start = asz_round_up(header->header_bytes, alignment);
    header->stride = header->data_start + asz_round_up(header->data_bytes, alignment);
    return ASZ_OK;
}

static asz_status read_nonzero(const asz_cards *cards, const char *key, double *value) {
    ASZ_TRY(asz_card_real(cards, key, ASZ_CARD_REQUIRED, value));
    return *value != 0 ? ASZ_OK : ASZ_FAIL(ASZ_BAD_INPUT, "%s is 0", key);
}

static asz_status read_band(const asz_cards *cards, asz_raw_header *header) {
    ASZ_TRY(read_nonzero(cards, "OBSFREQ", &header->frequency));
    ASZ_TRY(read_nonzero(cards, "OBSBW", &header->bandwidth));
    ASZ_TRY(read_nonzero(cards, "TBIN", &header->sample_time));
    header->input.descending = header->bandwidth < 0;
    return header->sample_time > 0 ? ASZ_OK : ASZ_FAIL(ASZ_BAD_INPUT, "TBIN is negative");
}

static asz_status read_time(const asz_cards *cards, const char *packet_format, asz_raw_header *header) {
    double fraction = 0;
    header->start_day = DEFAULT_START_DAY;
    ASZ_TRY(read_within(cards, "PKTIDX", ASZ_CARD_REQUIRED, 0, LAST_PACKET, &header->packet));
    ASZ_TRY(read_within(cards, "PIPERBLK", ASZ_CARD_OPTIONAL, 0, LAST_PACKET, &header->packets_in_block));
    ASZ_TRY(read_within(cards, "PKTSTART", ASZ_CARD_OPTIONAL, 0, INT64_MAX, &header->start_packet));
    ASZ_TRY(asz_card_real(cards, "STT_IMJD", ASZ_CARD_OPTIONAL, &header->start_day));
    ASZ_TRY(asz_card_real(cards, "STT_SMJD", ASZ_CARD_OPTIONAL, &header->start_second));
    ASZ_TRY(asz_card_real(cards, "STT_OFFS", ASZ_CARD_OPTIONAL, &fraction));
    header->start_second += fraction;
    /* MeerKAT stamps the first block that it records. */
    if (strcasecmp_l(packet_format, "SPEAD", asz_c_locale()) == 0)
        header->start_packet = header->packet;
    return ASZ_OK;
}

asz_status asz_raw_header_parse(const asz_cards *cards, int polarisations, asz_raw_header *header) {
    char packet_format[ASZ_CARD_BYTES] = "";
    *header = (asz_raw_header){.input.polarisations = polarisations};
    ASZ_TRY(asz_card_word(cards, "PKTFMT", packet_format));
    ASZ_TRY(read_sample_format(cards, packet_format, &header->input));
    if (polarisations == 0)
        ASZ_TRY(read_polarisations(cards, &header->input));
    ASZ_TRY(read_shape(cards, header));
    ASZ_TRY(read_padding(cards, header));
    ASZ_TRY(read_band(cards, header));
    return read_time(cards, packet_format, header);
}

asz_status asz_raw_header_match(const asz_raw_header *first, const asz_raw_header *header) {
    const asz_spec_input *was = &first->input, *is = &header->input;
    if (was->floating != is->floating)
        return ASZ_FAIL(ASZ_BAD_INPUT, "DATATYPE changes %s FLOAT", is->floating ? "to" : "from");
    if (was->time_major != is->time_major)
        return ASZ_FAIL(ASZ_BAD_INPUT, "PKTFMT changes %s SIMPLE", is->time_major ? "to" : "from");
    const struct {
        const char *name;
        int64_t was, is;
    } values[] = {{"NBITS", was->bits, is->bits},
                  {"the number of polarisations (NPOL)", was->polarisations, is->polarisations},
                  {"OBSNCHAN", was->antennas * was->channels, is->antennas * is->channels},
                  {"NANTS", was->antennas, is->antennas},
                  {"BLOCSIZE", first->data_bytes, header->data_bytes},
                  {"OVERLAP", was->overlap, is->overlap}};
    for (int i = 0; i < ASZ_COUNT_OF(values); i++)
        if (values[i].was != values[i].is)
            return ASZ_FAIL(ASZ_BAD_INPUT, "%s changes from %" PRId64 " to %" PRId64, values[i].name,
                            values[i].was, values[i].is);
    return ASZ_OK;
}

static asz_status read_beam(const asz_cards *cards, const char *key, int64_t *beam) {
    int64_t value = *beam;
    ASZ_TRY(read_within(cards, key, ASZ_CARD_OPTIONAL, INT32_MIN, INT32_MAX, &value));
    *beam = value;
    return ASZ_OK;
}

static void warn_if_unread(asz_status status, const char *path, const asz_observer *observer) {
    if (status != ASZ_OK)
        asz_warn(observer, "%s: %s", path, asz_error_message());
}

void asz_raw_labels_parse(const asz_cards *cards, const char *path, const asz_observer *observer,
                          asz_raw_labels *labels) {
    *labels = (asz_raw_labels){.source = "Unknown", .telescope = "Unknown", .beam = -1, .reference_beam = -1};
    warn_if_unread(asz_card_text(cards, "SRC_NAME", labels->source), path, observer);
    warn_if_unread(asz_card_text(cards, "TELESCOP", labels->telescope), path, observer);
    warn_if_unread(asz_card_angle(cards, "RA_STR", &labels->right_ascension), path, observer);
    warn_if_unread(asz_card_angle(cards, "DEC_STR", &labels->declination), path, observer);
    warn_if_unread(asz_card_real(cards, "CHAN_BW", ASZ_CARD_OPTIONAL, &labels->channel_width), path,
                   observer);
    warn_if_unread(read_beam(cards, "BEAM_ID", &labels->beam), path, observer);
    warn_if_unread(read_beam(cards, "REFBEAM", &labels->reference_beam), path, observer);
    warn_if_unread(asz_card_integer(cards, "PKTSIZE", ASZ_CARD_OPTIONAL, &labels->packet_bytes), path,
                   observer);
}

/* Where PIPERBLK is absent, the packets' size tells. */
int64_t asz_raw_stated_step(const asz_raw_header *header, const asz_raw_labels *labels) {
    const asz_spec_input *input = &header->input;
    if (header->packets_in_block > 0)
        return header->packets_in_block;
    const int64_t new_bytes =
        input->antennas * input->channels * asz_spec_bytes(input, input->block_samples - input->overlap);
    const int64_t packet_bytes = labels->packet_bytes;
    return packet_bytes > 0 && new_bytes % packet_bytes == 0 ? new_bytes / packet_bytes : 0;
}

double asz_raw_block_mjd(const asz_raw_header *header, int64_t step, const char *path,
                         const asz_observer *observer) {
    const int64_t packets = header->packet - header->start_packet;
    double seconds = header->start_second;
    if (step > 0)
        seconds += (double)packets / (double)step *
                   (double)(header->input.block_samples - header->input.overlap) * header->sample_time;
    else if (packets != 0)
        asz_warn(observer, "%s: nothing says how long a packet lasts, so the start time ignores PKTIDX",
                 path);
    return header->start_day + seconds / 86400;
}
