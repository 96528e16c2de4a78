#include "spec/raw/card_writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/decimal.h"

__attribute__((format(printf, 2, 3))) static void put(char **card, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)asz_decimal_vsnprintf(*card, ASZ_CARD_BYTES, format, arguments);
    va_end(arguments);
    const size_t length = strlen(*card);
    memset(*card + length, ' ', ASZ_CARD_BYTES - length);
    *card += ASZ_CARD_BYTES;
}

void asz_card_put_text(char **card, const char *key, const char *value) {
    put(card, "%-8s= '%-8s'", key, value);
}

void asz_card_put_integer(char **card, const char *key, int64_t value) {
    put(card, "%-8s= %20" PRId64, key, value);
}

void asz_card_put_real(char **card, const char *key, double value) {
    put(card, "%-8s= %20.17G", key, value);
}

void asz_card_put_layout(char **card, const asz_raw_layout *layout) {
    const asz_spec_input *input = &layout->input;
    asz_card_put_text(card, "PKTFMT", "1SFA");
    asz_card_put_real(card, "OBSFREQ", layout->frequency);
    asz_card_put_real(card, "OBSBW", layout->bandwidth);
    asz_card_put_real(card, "CHAN_BW", layout->bandwidth / (double)input->channels);
    asz_card_put_real(card, "TBIN", layout->sample_time);
    asz_card_put_integer(card, "NANTS", input->antennas);
    asz_card_put_integer(card, "OBSNCHAN", input->antennas * input->channels);
    asz_card_put_integer(card, "NPOL", input->polarisations == 1 ? 1 : 4);
    asz_card_put_integer(card, "NBITS", input->bits);
    asz_card_put_integer(card, "BLOCSIZE", layout->block_bytes);
    asz_card_put_integer(card, "OVERLAP", 0);
    asz_card_put_integer(card, "DIRECTIO", layout->direct);
    asz_card_put_integer(card, "STT_IMJD", layout->start_day);
    asz_card_put_integer(card, "STT_SMJD", layout->start_second);
    asz_card_put_real(card, "STT_OFFS", layout->start_fraction);
    asz_card_put_integer(card, "PIPERBLK", layout->packets_in_block);
}

void asz_card_put_ending(char **card, int64_t packet) {
    asz_card_put_integer(card, "PKTIDX", packet);
    put(card, "END");
}
