#include "spec/format/voltage_header.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/raw/recording.h"

enum { DAY_SECONDS = 86400, UNIX_EPOCH_MJD = 40587 };

/* What a date in days can tell apart. */
#define TIME_RESOLUTION 1e-6

/* These count the input's channels, samples and packets. */
static const char *const outdated_keys[] = {"PKTIDX  ", "PKTSTOP ", "SCHAN   ", "NCHAN   ", "FENCHAN ",
                                            "HCLOCKS ", "HNCHAN  ", "HNTIME  ", "NSTRM   ", "PKTNCHAN",
                                            "PKTNTIME", "FFTLEN  ", "NPKT    ", "NDROP   ", "DROPAVG ",
                                            "DROPBLK ", "DROPTOT "};

/* The starts of the keys that list all antennas in order. */
static const char *const antenna_keys[] = {"ANTNM", "ANTNAME", "ANTFLG", "ANTFLAG"};

static bool starts_with_any(const char *card, const char *const *starts, int count) {
    for (int i = 0; i < count; i++)
        if (memcmp(card, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool is_among(const char *card, const char *cards, const char *end) {
    for (; cards < end; cards += ASZ_CARD_BYTES)
        if (memcmp(card, cards, ASZ_CARD_KEY_BYTES) == 0)
            return true;
    return false;
}

/* Cards are copied byte for byte, so their text needs no quoting. */
static void carry_over(const asz_spec_writer *writer, const char *own_cards, char **card) {
    const asz_spec_recording *input = writer->recording;
    const bool all_antennas = writer->selected.antennas.count == input->info.input.antennas;
    const char *own_end = *card, *end = input->first_cards + input->first.header_bytes - ASZ_CARD_BYTES;
    for (const char *old = input->first_cards; old < end; old += ASZ_CARD_BYTES) {
        if (is_among(old, own_cards, own_end) ||
            starts_with_any(old, outdated_keys, ASZ_COUNT_OF(outdated_keys)) ||
            (!all_antennas && starts_with_any(old, antenna_keys, ASZ_COUNT_OF(antenna_keys))))
            continue;
        memcpy(*card, old, ASZ_CARD_BYTES);
        *card += ASZ_CARD_BYTES;
    }
}

/* Some readers add PKTIDX to SYNCTIME, which is a whole second, so a packet lasts just one sample of the
 * input. Others add it to STT_*, either from PKTSTART on or in whole samples of the output, so PKTSTART is
 * the rest. */
static int64_t set_start(const asz_spec_writer *writer, asz_raw_layout *layout) {
    const double packet_time = writer->recording->info.sample_time;
    const double day = floor(writer->header.start_mjd + TIME_RESOLUTION / DAY_SECONDS);
    const double seconds = (writer->header.start_mjd - day) * DAY_SECONDS;
    const double second = fmax(0, floor(seconds + TIME_RESOLUTION));
    const int64_t packets = llrint(fmax(0, (seconds - second) / packet_time));
    layout->start_day = llrint(day);
    layout->start_second = llrint(second);
    layout->start_fraction =
        seconds - second - (double)(packets - packets % writer->header.length) * packet_time;
    return packets;
}

static asz_status check_times(const asz_spec_writer *writer) {
    if (!(fabs(writer->header.start_mjd) < 1e9 && writer->recording->info.sample_time > 1e-15))
        return ASZ_FAIL(ASZ_BAD_INPUT, "a start at MJD %g with a TBIN of %g s cannot be counted in packets",
                        writer->header.start_mjd, writer->recording->info.sample_time);
    return ASZ_OK;
}

asz_status asz_voltage_header_make(const asz_spec_writer *writer, const asz_spec_input *shape, double scale,
                                   asz_voltage_header *header) {
    const asz_filterbank_header *spectra = &writer->header;
    asz_raw_layout layout = {.input = *shape,
                             .frequency = spectra->first_frequency +
                                          spectra->channel_width * (double)(spectra->channels - 1) / 2,
                             .bandwidth = spectra->channel_width * (double)spectra->channels,
                             .sample_time = spectra->row_time,
                             .packets_in_block = shape->block_samples * spectra->length};
    ASZ_TRY(asz_raw_block_bytes(shape, &layout.block_bytes));
    ASZ_TRY(check_times(writer));
    header->first_packet = set_start(writer, &layout);
    header->packets_in_block = layout.packets_in_block;
    char *card = header->cards;
    asz_card_put_layout(&card, &layout);
    asz_card_put_text(&card, "DATATYPE", shape->floating ? "FLOAT" : "INTEGER");
    asz_card_put_integer(&card, "PKTSIZE", layout.block_bytes / layout.packets_in_block);
    asz_card_put_integer(&card, "PKTSTART", header->first_packet % spectra->length);
    asz_card_put_integer(&card, "SYNCTIME",
                         (layout.start_day - UNIX_EPOCH_MJD) * DAY_SECONDS + layout.start_second);
    asz_card_put_integer(&card, "NFPC", spectra->length);
    asz_card_put_real(&card, "VOLTSCAL", scale);
    carry_over(writer, header->cards, &card);
    header->bytes = card - header->cards;
    if (header->bytes / ASZ_CARD_BYTES + ASZ_RAW_ENDING_CARDS > ASZ_MOST_CARDS)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the header would have more than %d cards", ASZ_MOST_CARDS);
    return ASZ_OK;
}
