/* Writing the cards of a GUPPI RAW header, in the C locale whatever the program's is. */
#ifndef ASZ_SPEC_RAW_CARD_WRITER_H
#define ASZ_SPEC_RAW_CARD_WRITER_H

#include "anysize/spec.h"
#include "spec/raw/cards.h"

/* All that a reader needs to place a block's samples in frequency and time. */
typedef struct {
    asz_spec_input input; /* without overlap, and not time-major */
    int64_t block_bytes;
    bool direct;
    double frequency, bandwidth, sample_time;
    int64_t start_day, start_second;
    double start_fraction;
    int64_t packets_in_block;
} asz_raw_layout;

/* Each of these writes at `*card`, and moves it on. A text must fit, and have no quote. */
void asz_card_put_text(char **card, const char *key, const char *value);
void asz_card_put_integer(char **card, const char *key, int64_t value);
void asz_card_put_real(char **card, const char *key, double value);
void asz_card_put_layout(char **card, const asz_raw_layout *layout);

/* The two cards that end each block's header: PKTIDX and END. */
enum { ASZ_RAW_ENDING_CARDS = 2 };
void asz_card_put_ending(char **card, int64_t packet);

#endif
