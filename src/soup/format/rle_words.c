#include "soup/format/rle_words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/sizes.h"

#define DIGITS "0123456789"
#define BLANKS ASZ_RLE_BLANKS
#define RUN_BYTES DIGITS "bo.A$!"

enum { LONGER_THAN_ANY_WORD = 32 };

size_t asz_rle_key_length(const char *text, const char *key) {
    size_t length = strlen(key);
    if (strncasecmp_l(text, key, length, asz_c_locale()) != 0)
        return 0;
    length += strspn(text + length, BLANKS);
    return text[length] == '=' ? length + 1 + strspn(text + length + 1, BLANKS) : 0;
}

size_t asz_rle_size_length(const char *text, const char *key) {
    size_t length = asz_rle_key_length(text, key);
    if (length == 0)
        return 0;
    length += strspn(text + length, DIGITS "+-");
    return length + strspn(text + length, BLANKS ",");
}

size_t asz_rle_label_length(const char *text) {
    if (*text == '"')
        return 1;
    size_t length = strspn(text, DIGITS);
    length += text[length] != '\0' && strchr(length > 0 ? ".):" : "-*", text[length]) != NULL;
    const size_t gap = strspn(text + length, BLANKS);
    return length > 0 && gap > 0 ? length + gap : 0;
}

static bool ends_rule(const char *text) {
    const size_t word = strcspn(text, BLANKS);
    return strchr("#[`", *text) != NULL || asz_rle_is_header(text, true) ||
           strcspn(text, BLANKS "$!") < word ||
           (strspn(text, RUN_BYTES) >= word && strcspn(text, BLANKS "oA") < word);
}

size_t asz_rle_rule_length(const char *text) {
    size_t length = strcspn(text, BLANKS);
    while (length > 0 && text[length - 1] != ',') {
        const size_t next = length + strspn(text + length, BLANKS);
        if (ends_rule(text + next))
            break;
        length = next + strcspn(text + next, BLANKS);
    }
    return length;
}

/* Within a line of prose, only a header with a rule or at the line's end counts. */
bool asz_rle_is_header(const char *text, bool starts_line) {
    const size_t width = asz_rle_size_length(text, "x");
    if (width == 0)
        return starts_line && (asz_rle_key_length(text, "y") > 0 || asz_rle_key_length(text, "rule") > 0);
    const size_t height = asz_rle_size_length(text + width, "y");
    const char *rest = text + width + height;
    return starts_line || (height > 0 && (*rest == '\0' || asz_rle_key_length(rest, "rule") > 0));
}

/* Those without a shape count too, so that they are refused. */
bool asz_rle_is_apgcode(const char *text) {
    static const char *const prefixes[] = {"xs", "xp", "xq", "yl", "ov_s", "ov_p", "ov_q"};
    for (int i = 0; i < ASZ_COUNT_OF(prefixes); i++) {
        const size_t length = strlen(prefixes[i]);
        if (strncmp(text, prefixes[i], length) != 0)
            continue;
        const size_t digits = strspn(text + length, DIGITS);
        return digits > 0 && (*text == 'o' || text[length + digits] == '_');
    }
    return strncmp(text, "zz_", strlen("zz_")) == 0 &&
           isupper_l((unsigned char)text[strlen("zz_")], asz_c_locale());
}

bool asz_rle_is_runs(const char *text, bool starts_line) {
    const size_t word = strcspn(text, ASZ_RLE_MARKUP), good = strspn(text, RUN_BYTES);
    bool has_row = false, has_run = false;
    for (size_t i = 0; i + 1 < word; i++) {
        has_row |= text[i + 1] == '$' && strchr("boABO", text[i]) != NULL;
        has_run |= strchr(DIGITS "$", text[i]) != NULL && strchr("boA", text[i + 1]) != NULL;
    }
    if (!starts_line)
        return good > 0 && (has_row || (has_run && text[good - 1] == '!'));
    if (text[strspn(text, RUN_BYTES BLANKS)] == '\0' && strpbrk(text, "oA$") != NULL)
        return strpbrk(text, DIGITS "$!") != NULL || word >= LONGER_THAN_ANY_WORD;
    if (strspn(text, DIGITS) > 0 && text[word] == '\0' && text[word - 1] == '!')
        return true;
    return has_row || (has_run && memchr(text, '$', word) != NULL) ||
           (good > 0 && has_run && (good > word / 2 || text[word - 1] == '!'));
}

bool asz_rle_is_drawn(const char *line) {
    return line[strspn(line, ".oO*")] == '\0' &&
           (strpbrk(line, "oO") != NULL || (strchr(line, '*') != NULL && strchr(line, '.') != NULL));
}
