/* Reading a haul's text, ours or apgluxe's. */
#include <md5.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/formats.h"
#include "base/sizes.h"
#include "soup/format/haul_parts.h"
#include "soup/plan.h"

#define BLANKS " \t"

/* Lines without a key, such as apgluxe's first, mean something only in the two tables. */
typedef enum { ELSEWHERE, TABLE, SAMPLES } section;

typedef struct {
    asz_line_reader *lines;
    asz_haul *haul;
    char *rest; /* of the line */
    section in;
    int64_t soups, objects, sample_lines; /* each is -1 until the file tells */
    bool has_table, has_ranges;
    char md5[MD5_DIGEST_STRING_LENGTH];
} reading;

/* Empty after the last. */
static char *next_word(reading *r) {
    char *word = r->rest, *end = word + strcspn(word, BLANKS);
    r->rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

static asz_status read_number(const reading *r, const char *word, int64_t *number) {
    return asz_read_count(word, number) ? ASZ_OK
                                        : ASZ_BAD_LINE(r->lines, "'%.40s' should be one whole number", word);
}

static asz_haul_root *last_root(const reading *r) {
    return &r->haul->roots[r->haul->root_count - 1];
}

static asz_status read_table_line(reading *r, const char *code) {
    int64_t count;
    ASZ_TRY(read_number(r, r->rest, &count));
    for (const char *c = code; *c != '\0'; c++)
        if (*c <= ' ' || *c > '~')
            return ASZ_BAD_LINE(r->lines, "the byte 0x%02X cannot be in an object's code", (uint8_t)*c);
    if (asz_census_find(&r->haul->totals, code) != NULL)
        return ASZ_BAD_LINE(r->lines, "%.80s is in the table twice", code);
    return asz_census_add(&r->haul->totals, code, count, ASZ_NO_SOUP);
}

/* They are the code's samples or, if that is null, unsettled. */
static asz_status read_soups(reading *r, const char *code) {
    if (code != NULL && asz_census_find(&r->haul->totals, code) == NULL)
        return ASZ_BAD_LINE(r->lines, "%.80s has samples, but is not in the table", code);
    asz_census *const censuses[] = {&r->haul->totals, &last_root(r)->named};
    while (*r->rest != '\0') {
        int64_t soup;
        ASZ_TRY(read_number(r, next_word(r), &soup));
        for (int i = 0; i < ASZ_COUNT_OF(censuses); i++)
            ASZ_TRY(code != NULL ? asz_census_add(censuses[i], code, 0, soup)
                                 : asz_census_add_unsettled(censuses[i], soup));
    }
    return ASZ_OK;
}

static asz_status read_ranges(reading *r) {
    asz_haul_root *root = last_root(r);
    r->has_ranges = true;
    while (*r->rest != '\0') {
        char *last_word = next_word(r);
        const char *first_word = strsep(&last_word, "-");
        int64_t first, last;
        if (last_word == NULL || !asz_read_count(first_word, &first) || !asz_read_count(last_word, &last) ||
            last < first || (root->range_count > 0 && first < root->ranges[root->range_count - 1].end))
            return ASZ_BAD_LINE(r->lines, "ranges of soups should rise, like %s", "0-99 200-299");
        ASZ_TRY(asz_haul_add_range(root, (asz_soup_range){first, last + 1}));
    }
    return ASZ_OK;
}

static asz_status read_root(reading *r) {
    if (asz_life_seed_check(r->rest) != ASZ_OK)
        return ASZ_BAD_LINE(r->lines, "%s", asz_error_message());
    for (int64_t i = 0; i < r->haul->root_count; i++)
        if (strcmp(r->haul->roots[i].seed, r->rest) == 0)
            return ASZ_BAD_LINE(r->lines, "the seed %.200s is there twice", r->rest);
    return asz_haul_add_root(r->haul, r->rest);
}

/* A rule that we cannot run keeps its spelling. */
static asz_status read_rule(reading *r) {
    asz_life_rule rule;
    char name[ASZ_RULE_NAME_BYTES];
    const bool known = asz_life_rule_parse(r->rest, &rule) == ASZ_OK;
    return asz_haul_set_text(&r->haul->rule, known ? asz_life_rule_name(rule, name) : r->rest);
}

/* Keys that a later program may add are passed over. */
static asz_status read_header_line(reading *r, const char *key) {
    const bool has_root = r->haul->root_count > 0;
    if (strcmp(key, "@VERSION") == 0)
        return asz_haul_set_text(&r->haul->version, r->rest);
    if (strcmp(key, "@MD5") == 0)
        (void)snprintf(r->md5, sizeof r->md5, "%s", r->rest);
    if (strcmp(key, "@ROOT") == 0)
        return has_root ? ASZ_BAD_LINE(r->lines, "%s is there twice", key) : read_root(r);
    if (strcmp(key, "@RULE") == 0)
        return read_rule(r);
    if (strcmp(key, "@SYMMETRY") == 0)
        return asz_haul_set_text(&r->haul->symmetry, r->rest);
    if (strcmp(key, "@NUM_SOUPS") == 0)
        return read_number(r, r->rest, &r->soups);
    if (strcmp(key, "@NUM_OBJECTS") == 0)
        return read_number(r, r->rest, &r->objects);
    const bool is_ranges = strcmp(key, "@RANGES") == 0;
    if (!is_ranges && strcmp(key, "@UNSETTLED") != 0)
        return ASZ_OK;
    if (!has_root)
        return ASZ_BAD_LINE(r->lines, "%s comes before @ROOT", key);
    return is_ranges ? read_ranges(r) : read_soups(r, NULL);
}

static asz_status check_header(const reading *r) {
    const asz_haul *haul = r->haul;
    const struct {
        const char *key;
        bool present;
    } needed[] = {{"@VERSION", haul->version != NULL}, {"@ROOT", haul->root_count > 0},
                  {"@RULE", haul->rule != NULL},       {"@SYMMETRY", haul->symmetry != NULL},
                  {"@NUM_SOUPS", r->soups >= 0},       {"@NUM_OBJECTS", r->objects >= 0},
                  {"@CENSUS TABLE", r->has_table}};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!needed[i].present)
            return ASZ_FAIL(ASZ_BAD_INPUT, "%s is not a haul, or not a whole one: it has no %s",
                            r->lines->name, needed[i].key);
    char md5[MD5_DIGEST_STRING_LENGTH];
    const char *seed = haul->roots->seed;
    if (r->md5[0] != '\0' &&
        strcasecmp_l(r->md5, MD5Data((const uint8_t *)seed, strlen(seed), md5), asz_c_locale()) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is damaged: @MD5 is not that of the seed %.200s", r->lines->name,
                        seed);
    return ASZ_OK;
}

static asz_status read_later_key(reading *r, const char *key) {
    const bool has_other = r->haul->root_count > 1;
    r->in = strcmp(key, "@SAMPLE_SOUPIDS") == 0 && !has_other ? SAMPLES : ELSEWHERE;
    if (r->in == SAMPLES)
        r->sample_lines = 0;
    if (strcmp(key, "@VERSION") == 0 || strcmp(key, "@CENSUS") == 0)
        return ASZ_BAD_LINE(r->lines, "%s starts a second haul; a file holds only one", key);
    if (strcmp(key, "@OTHER_ROOT") == 0)
        return read_root(r);
    if (strncmp(key, "@OTHER_", strlen("@OTHER_")) == 0 && !has_other)
        return ASZ_BAD_LINE(r->lines, "%.40s comes before @OTHER_ROOT", key);
    if (strcmp(key, "@OTHER_RANGES") == 0)
        return read_ranges(r);
    if (strcmp(key, "@OTHER_UNSETTLED") == 0)
        return read_soups(r, NULL);
    return strcmp(key, "@OTHER_SAMPLES") == 0 ? read_soups(r, next_word(r)) : ASZ_OK;
}

static asz_status read_line(reading *r) {
    r->rest += strspn(r->rest, BLANKS);
    const char *word = next_word(r);
    if (strcmp(word, "@CENSUS") == 0 && !r->has_table) {
        r->in = TABLE;
        r->has_table = true;
        return check_header(r);
    }
    if (word[0] == '@')
        return r->has_table ? read_later_key(r, word) : read_header_line(r, word);
    if (word[0] == '\0' || word[0] == '#' || r->in == ELSEWHERE)
        return ASZ_OK;
    r->sample_lines += r->in == SAMPLES;
    return r->in == TABLE ? read_table_line(r, word) : read_soups(r, word);
}

static asz_status read_all(reading *r) {
    ASZ_TRY(asz_line_reader_next(r->lines, &r->rest));
    if (r->rest != NULL && strncmp(r->rest, ASZ_STATE_MARK, strlen(ASZ_STATE_MARK)) == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a saved search, not a haul; --resume goes on with it",
                        r->lines->name);
    while (r->rest != NULL) {
        ASZ_TRY(read_line(r));
        ASZ_TRY(asz_line_reader_next(r->lines, &r->rest));
    }
    ASZ_TRY(check_header(r));
    if (r->sample_lines >= 0 && r->sample_lines < r->haul->totals.count)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has samples of only %lld of its %lld objects; was it cut short?",
                        r->lines->name, (long long)r->sample_lines, (long long)r->haul->totals.count);
    return r->has_ranges ? ASZ_OK : asz_haul_add_range(r->haul->roots, (asz_soup_range){0, r->soups});
}

asz_status asz_haul_read_lines(asz_line_reader *lines, asz_haul **haul) {
    ASZ_TRY(asz_haul_begin(haul));
    reading r = {lines, *haul, .soups = -1, .objects = -1, .sample_lines = -1};
    ASZ_TRY(asz_haul_end(read_all(&r), haul));
    const asz_haul_contents view = (*haul)->view;
    if (view.objects != r.objects)
        return asz_haul_end(
            ASZ_FAIL(ASZ_BAD_INPUT,
                     "%s is damaged or cut short: @NUM_OBJECTS is %lld, but the table has %lld", lines->name,
                     (long long)r.objects, (long long)view.objects),
            haul);
    if (view.soups != r.soups)
        return asz_haul_end(
            ASZ_FAIL(ASZ_BAD_INPUT,
                     "%s is damaged or cut short: @NUM_SOUPS is %lld, but the ranges have %lld", lines->name,
                     (long long)r.soups, (long long)view.soups),
            haul);
    return ASZ_OK;
}

asz_status asz_haul_read(const char *path, asz_haul **haul) {
    if (haul == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the haul is null");
    *haul = NULL;
    if (path == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no haul's file is named");
    ASZ_TRY(asz_check_not_partial(path));
    asz_line_reader lines;
    asz_status status = asz_line_reader_open(path, NULL, &lines);
    if (status == ASZ_OK)
        status = asz_haul_read_lines(&lines, haul);
    asz_line_reader_close(&lines);
    return status;
}
