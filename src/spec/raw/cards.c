#include "spec/raw/cards.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/error.h"
#include "base/formats.h"

/* Cards that were made from a text file may keep its tabs and carriage returns. */
static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\0';
}

static bool has_key(const char *card, const char *key) {
    const size_t length = strlen(key);
    if (memcmp(card, key, length) != 0)
        return false;
    for (size_t i = length; i < ASZ_CARD_KEY_BYTES; i++)
        if (!is_blank(card[i]))
            return false;
    return true;
}

static bool has_printable_key(const char *card) {
    for (int i = 0; i < ASZ_CARD_KEY_BYTES; i++)
        if (card[i] < ' ' || card[i] > '~')
            return false;
    return true;
}

asz_status asz_cards_count(const char *text, int64_t bytes, int64_t *count) {
    *count = 0;
    const asz_file_format format = asz_format_of(text, bytes);
    if (format != ASZ_FORMAT_GUPPI_RAW && format != ASZ_FORMAT_TEXT && format != ASZ_FORMAT_UNKNOWN)
        return ASZ_FAIL(ASZ_BAD_INPUT, "not a GUPPI RAW recording: it is %s", asz_file_format_name(format));
    const bool starts_as_text =
        format == ASZ_FORMAT_TEXT || (bytes >= ASZ_CARD_BYTES && has_printable_key(text));
    if (starts_as_text &&
        memchr(text, '\n', (size_t)(bytes < ASZ_CARD_BYTES ? bytes : ASZ_CARD_BYTES)) != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "not a GUPPI RAW header of 80-byte cards: it is text with line breaks");
    for (int64_t i = 0; i < bytes / ASZ_CARD_BYTES; i++) {
        const char *card = text + i * ASZ_CARD_BYTES;
        if (has_key(card, "END")) {
            *count = i + 1;
            return ASZ_OK;
        }
        if (!has_printable_key(card))
            return ASZ_FAIL(ASZ_BAD_INPUT,
                            "not a GUPPI RAW header of 80-byte cards: card %" PRId64 " has no key", i + 1);
        if (i + 1 == ASZ_MOST_CARDS)
            return ASZ_FAIL(ASZ_BAD_INPUT, "the header has no END within %d cards", ASZ_MOST_CARDS);
    }
    return ASZ_OK;
}

/* As in FITS, a slash outside quotes starts a comment, and a quote inside them is doubled. */
static void copy_value(const char *card, char value[ASZ_CARD_BYTES]) {
    const char *at = card + ASZ_CARD_KEY_BYTES + 1, *end = card + ASZ_CARD_BYTES;
    while (at < end && *at == ' ')
        at++;
    const bool quoted = at < end && *at == '\'';
    int length = 0;
    for (at += quoted; at < end && *at != '\0'; at++) {
        if (quoted ? *at == '\'' && (++at == end || *at != '\'') : *at == '/')
            break;
        value[length++] = *at;
    }
    while (length > 0 && is_blank(value[length - 1]))
        length--;
    value[length] = '\0';
}

static asz_status find_value(const asz_cards *cards, const char *key, asz_card_need need,
                             char value[ASZ_CARD_BYTES], bool *found) {
    *found = false;
    for (int64_t i = 0; i < cards->count; i++) {
        const char *card = cards->text + i * ASZ_CARD_BYTES;
        if (card[0] != key[0] || card[ASZ_CARD_KEY_BYTES] != '=' || !has_key(card, key))
            continue;
        char again[ASZ_CARD_BYTES];
        copy_value(card, *found ? again : value);
        if (*found && strcmp(again, value) != 0)
            return ASZ_FAIL(ASZ_BAD_INPUT, "the header gives %s as both '%s' and '%s'", key, value, again);
        *found = true;
    }
    if (!*found && need == ASZ_CARD_REQUIRED)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the header has no %s", key);
    return ASZ_OK;
}

asz_status asz_card_text(const asz_cards *cards, const char *key, char value[ASZ_CARD_BYTES]) {
    bool found = false;
    return find_value(cards, key, ASZ_CARD_OPTIONAL, value, &found);
}

asz_status asz_card_word(const asz_cards *cards, const char *key, char value[ASZ_CARD_BYTES]) {
    ASZ_TRY(asz_card_text(cards, key, value));
    const char *word = value + strspn(value, " \t");
    memmove(value, word, strlen(word) + 1);
    return ASZ_OK;
}

static bool parse_real(const char *text, double *value) {
    char plain[ASZ_CARD_BYTES];
    memcpy(plain, text, strlen(text) + 1);
    char *end = NULL;
    *value = asz_decimal_fortran_strtod(plain, &end);
    return end != plain && *end == '\0' && isfinite(*value);
}

static bool parse_integer(const char *text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && *end == '\0')
        return errno == 0;
    double real = 0;
    if (!parse_real(text, &real) || real != floor(real) || fabs(real) >= 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

static bool parse_angle(const char *text, double *value) {
    text += strspn(text, " ");
    const double sign = *text == '-' ? -1 : 1; /* apart from the degrees, which may be -00 */
    text += *text == '-' || *text == '+';
    double sum = 0, unit = 1;
    for (int part = 0; part < 3 && *text != '\0'; part++) {
        char *end = NULL;
        const double number = asz_decimal_strtod(text, &end);
        if (end == text || !(number >= 0 && number <= 360))
            return false;
        sum += number / unit;
        unit *= 60;
        text = end + strspn(end, ": ");
    }
    *value = sign * sum;
    return *text == '\0';
}

asz_status asz_card_integer(const asz_cards *cards, const char *key, asz_card_need need, int64_t *value) {
    char text[ASZ_CARD_BYTES];
    bool found = false;
    int64_t number = *value;
    ASZ_TRY(find_value(cards, key, need, text, &found));
    if (found && !parse_integer(text, &number))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is '%s', which is not a whole number of 64 bits", key, text);
    *value = number;
    return ASZ_OK;
}

static asz_status read_real(const asz_cards *cards, const char *key, asz_card_need need,
                            bool (*parse)(const char *, double *), const char *noun, double *value) {
    char text[ASZ_CARD_BYTES];
    bool found = false;
    double number = *value;
    ASZ_TRY(find_value(cards, key, need, text, &found));
    if (found && !parse(text, &number))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is '%s', which is not %s", key, text, noun);
    *value = number;
    return ASZ_OK;
}

asz_status asz_card_real(const asz_cards *cards, const char *key, asz_card_need need, double *value) {
    return read_real(cards, key, need, parse_real, "a number", value);
}

asz_status asz_card_angle(const asz_cards *cards, const char *key, double *value) {
    return read_real(cards, key, ASZ_CARD_OPTIONAL, parse_angle, "an angle", value);
}
