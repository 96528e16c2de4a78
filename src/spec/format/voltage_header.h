/* The header of a RAW file of complex fine channels. */
#ifndef ASZ_SPEC_FORMAT_VOLTAGE_HEADER_H
#define ASZ_SPEC_FORMAT_VOLTAGE_HEADER_H

#include "spec/format/writer.h"
#include "spec/raw/card_writer.h"

/* The cards that all blocks share. Each block adds its ending. */
typedef struct {
    char cards[(2 * ASZ_MOST_CARDS) * ASZ_CARD_BYTES];
    int64_t bytes;
    int64_t first_packet, packets_in_block;
} asz_voltage_header;

/* `shape` is of the output's blocks, whose values are the spectra times `scale`. Fails if the input's cards
 * and the new ones are more than a reader takes. */
asz_status asz_voltage_header_make(const asz_spec_writer *writer, const asz_spec_input *shape, double scale,
                                   asz_voltage_header *header);

#endif
