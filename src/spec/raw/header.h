/* What a GUPPI RAW header says. Failures are as in cards.h. */
#ifndef ASZ_SPEC_RAW_HEADER_H
#define ASZ_SPEC_RAW_HEADER_H

#include "anysize/spec.h"
#include "spec/raw/cards.h"

enum { ASZ_RAW_DIRECT_ALIGNMENT = 512 };

/* What every block's header must give. */
typedef struct {
    asz_spec_input input;
    int64_t header_bytes;     /* through END */
    int64_t data_start;       /* from the header's first byte */
    int64_t data_bytes;       /* without padding */
    int64_t stride;           /* from this header to the next */
    int64_t packet;           /* PKTIDX */
    int64_t packets_in_block; /* PIPERBLK, or 0 */
    double frequency, bandwidth, sample_time;
    double start_day, start_second; /* of `start_packet` */
    int64_t start_packet;
} asz_raw_header;

/* Unless `polarisations` is 0, NPOL is not read. */
asz_status asz_raw_header_parse(const asz_cards *cards, int polarisations, asz_raw_header *header);

/* Fails with the key whose value makes `header` another shape than `first`. */
asz_status asz_raw_header_match(const asz_raw_header *first, const asz_raw_header *header);

/* What is taken from the first header alone, and cannot change a spectrum. */
typedef struct {
    char source[ASZ_CARD_BYTES], telescope[ASZ_CARD_BYTES];
    double right_ascension, declination;
    double channel_width; /* CHAN_BW, or 0 */
    int64_t beam, reference_beam;
    int64_t packet_bytes; /* PKTSIZE, or 0 */
} asz_raw_labels;

/* A value that cannot be read gets a warning about `path`, and its default. */
void asz_raw_labels_parse(const asz_cards *cards, const char *path, const asz_observer *observer,
                          asz_raw_labels *labels);

/* The advance of PKTIDX from block to block, as far as one header tells; or 0. */
int64_t asz_raw_stated_step(const asz_raw_header *header, const asz_raw_labels *labels);

/* The time of the block's first sample. A `step` of 0 gets a warning about `path`, if it matters. */
double asz_raw_block_mjd(const asz_raw_header *header, int64_t step, const char *path,
                         const asz_observer *observer);

/* Checks a block's shape against the limits, and gives its size. */
asz_status asz_raw_block_bytes(const asz_spec_input *input, int64_t *bytes);

#endif
