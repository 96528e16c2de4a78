/* The 80-byte cards of a GUPPI RAW header: `KEY     = value`, and at last END. */
#ifndef ASZ_SPEC_RAW_CARDS_H
#define ASZ_SPEC_RAW_CARDS_H

#include "anysize/anysize.h"

enum {
    ASZ_CARD_BYTES = 80,
    ASZ_CARD_KEY_BYTES = 8,
    ASZ_MOST_CARDS = 2560, /* more than the recorders' status buffers hold */
};

/* Failures are ASZ_BAD_INPUT, with a message that leaves the file for the caller to name. */
typedef struct {
    const char *text;
    int64_t count; /* with END */
} asz_cards;

/* Counts the cards through END, or gives 0 if `bytes` end before it. */
asz_status asz_cards_count(const char *text, int64_t bytes, int64_t *count);

typedef enum { ASZ_CARD_OPTIONAL, ASZ_CARD_REQUIRED } asz_card_need;

/* An optional key that is absent leaves `value` as it was. Numbers may be quoted, and have D exponents. */
asz_status asz_card_text(const asz_cards *cards, const char *key, char value[ASZ_CARD_BYTES]);
asz_status asz_card_integer(const asz_cards *cards, const char *key, asz_card_need need, int64_t *value);
asz_status asz_card_real(const asz_cards *cards, const char *key, asz_card_need need, double *value);

/* An optional text without its leading blanks. */
asz_status asz_card_word(const asz_cards *cards, const char *key, char value[ASZ_CARD_BYTES]);

/* Optional; signed a:b:c or a plain number. */
asz_status asz_card_angle(const asz_cards *cards, const char *key, double *value);

#endif
