/* Finding the patterns in a text, and reading their runs. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/sizes.h"
#include "soup/format/lines.h"
#include "soup/format/rle.h"
#include "soup/format/rle_words.h"
#include "soup/name/apgcode.h"

#define BLANKS ASZ_RLE_BLANKS

struct asz_rle_reader {
    asz_line_reader lines;
    char *next; /* what is left of the line, or null */
    bool starts_line, found_any;
    int64_t script_line; /* on which the LifeViewer script that is open began, or 0 */
};

typedef struct {
    asz_pattern *pattern;
    asz_rle_entry *entry;
    bool has_header, has_history, after_gap, has_end, closed;
    int64_t lines_of_runs, stated_rows;
    int64_t x, y, count; /* `count` is -1 until a run has digits */
} draft;

asz_status asz_rle_open(const char *path, const asz_pool *pool, asz_rle_reader **reader) {
    *reader = calloc(1, sizeof **reader);
    if (*reader == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read %s", path);
    const asz_status status = asz_line_reader_open(path, pool, &(*reader)->lines);
    if (status != ASZ_OK) {
        asz_rle_close(*reader);
        *reader = NULL;
    }
    return status;
}

void asz_rle_close(asz_rle_reader *reader) {
    if (reader != NULL)
        asz_line_reader_close(&reader->lines);
    free(reader);
}

/* Of the word that makes a rule one with more states, whose A, C and E are the plain rule's live cells. */
static size_t history_length(const char *rule, size_t length) {
    static const char *const words[] = {"History", "Super"};
    for (int i = 0; i < ASZ_COUNT_OF(words); i++)
        if (length > strlen(words[i]) &&
            strncasecmp_l(rule + length - strlen(words[i]), words[i], strlen(words[i]), asz_c_locale()) == 0)
            return strlen(words[i]);
    return 0;
}

static asz_status read_rule(asz_rle_reader *reader, draft *d) {
    const char *rule = reader->next;
    size_t length = asz_rle_rule_length(rule);
    reader->next += length;
    length -= length > 0 && rule[length - 1] == ',';
    if (length >= ASZ_RLE_RULE_BYTES)
        return ASZ_BAD_LINE(&reader->lines, "the rule is longer than %d bytes", ASZ_RLE_RULE_BYTES - 1);
    const size_t suffix = history_length(rule, length);
    d->has_history = suffix > 0;
    (void)snprintf(d->entry->rule, ASZ_RLE_RULE_BYTES, "%.*s", (int)(length - suffix), rule);
    return ASZ_OK;
}

static asz_status read_header(asz_rle_reader *reader, draft *d) {
    d->has_header = true;
    for (const char *before = NULL; before != reader->next;) {
        before = reader->next;
        reader->next += strspn(reader->next, BLANKS ",");
        reader->next += asz_rle_size_length(reader->next, "x");
        if (asz_rle_key_length(reader->next, "y") > 0)
            d->stated_rows = strtoll(reader->next + asz_rle_key_length(reader->next, "y"), NULL, 10);
        reader->next += asz_rle_size_length(reader->next, "y");
        if (asz_rle_key_length(reader->next, "rule") > 0) {
            reader->next += asz_rle_key_length(reader->next, "rule");
            ASZ_TRY(read_rule(reader, d));
        }
    }
    return ASZ_OK;
}

/* The line goes on only if another code follows. */
static asz_status read_apgcode(asz_rle_reader *reader, draft *d) {
    char *code = reader->next, *end = code + strcspn(code, ASZ_RLE_CODE_ENDS),
         *after = end + strspn(end, ASZ_RLE_CODE_ENDS);
    reader->starts_line = asz_rle_is_apgcode(after);
    reader->next = reader->starts_line ? after : NULL;
    *end = '\0';
    d->closed = true;
    const asz_status status = asz_apgcode_decode(code, d->pattern);
    if (status == ASZ_BAD_INPUT)
        return ASZ_BAD_LINE(&reader->lines, "%s", asz_error_message());
    const asz_cell_box box = asz_pattern_box(d->pattern);
    if (status == ASZ_OK &&
        (d->pattern->count > ASZ_RLE_MOST_CELLS || asz_max(box.x1, box.y1) > ASZ_RLE_MOST_EXTENT))
        return ASZ_BAD_LINE(&reader->lines,
                            "the apgcode passes the limit of %d live cells, or %d cells a side",
                            ASZ_RLE_MOST_CELLS, ASZ_RLE_MOST_EXTENT);
    return status;
}

static asz_status refuse_tag(const asz_line_reader *lines, char tag) {
    if (tag >= 'B' && tag <= 'X')
        return ASZ_BAD_LINE(lines, "'%c' is a state above 1; RLE of two states has b or . and o or A", tag);
    if (tag > ' ' && tag <= '~')
        return ASZ_BAD_LINE(lines, "'%c' cannot be in RLE, which has counts, b, o and $, and ends with !",
                            tag);
    return ASZ_BAD_LINE(lines, "the byte 0x%02X cannot be in RLE", (uint8_t)tag);
}

static asz_status add_run(const asz_line_reader *lines, draft *d, char tag) {
    const int64_t count = d->count < 0 ? 1 : d->count;
    const bool live = strchr(d->has_history ? "oACE" : "oA", tag) != NULL;
    if (!live && strchr(d->has_history ? "b.$BD" : "b.$", tag) == NULL)
        return refuse_tag(lines, tag);
    if (count == 0)
        return ASZ_BAD_LINE(lines, "a run of '%c' has the length 0", tag);
    d->count = -1;
    d->x = tag == '$' ? 0 : d->x + count;
    d->y += tag == '$' ? count : 0;
    if (d->x > ASZ_RLE_MOST_EXTENT || d->y + live > ASZ_RLE_MOST_EXTENT)
        return ASZ_BAD_LINE(lines, "the pattern passes the limit of %d cells a side", ASZ_RLE_MOST_EXTENT);
    if (live && d->pattern->count + count > ASZ_RLE_MOST_CELLS)
        return ASZ_BAD_LINE(lines, "the pattern passes the limit of %d live cells", ASZ_RLE_MOST_CELLS);
    for (int64_t x = d->x - count; live && x < d->x; x++)
        ASZ_TRY(asz_pattern_add(d->pattern, (int32_t)x, (int32_t)d->y));
    return ASZ_OK;
}

static asz_status read_runs(asz_rle_reader *reader, draft *d) {
    if (d->after_gap && !d->has_header)
        return ASZ_BAD_LINE(
            &reader->lines,
            "the pattern of line %lld has no header and no !, so it is unclear whether it goes on here",
            (long long)d->entry->line);
    d->lines_of_runs++;
    for (; !d->closed && *reader->next != '\0' && strchr("#[`", *reader->next) == NULL; reader->next++) {
        const char byte = *reader->next;
        if (byte >= '0' && byte <= '9')
            d->count = asz_min(10 * asz_max(d->count, 0) + byte - '0', ASZ_RLE_MOST_EXTENT + 1);
        else if (byte == '!')
            d->closed = d->has_end = true;
        else if (strchr(BLANKS, byte) == NULL)
            ASZ_TRY(add_run(&reader->lines, d, byte));
        else if (d->count >= 0)
            return ASZ_BAD_LINE(&reader->lines, "a blank follows %lld, so it may be no run's count",
                                (long long)d->count);
    }
    return ASZ_OK;
}

/* A header may stick to the word before it, as where a forum's page was copied. A line's first word may hold
 * an apgcode, in an address, a table or some markup. */
static void pass_word(asz_rle_reader *reader, bool starts_line) {
    char *text = reader->next, *end = text + strcspn(text, ASZ_RLE_MARKUP);
    for (reader->next++; reader->next < end; reader->next++)
        if (asz_rle_is_header(reader->next, false) || (starts_line && asz_rle_is_apgcode(reader->next))) {
            reader->starts_line = starts_line;
            return;
        }
    reader->starts_line = starts_line && (*text == '[' || *text == '<' || *end == '`');
    reader->next = end + strspn(end, ASZ_RLE_MARKUP);
}

/* Takes the next piece of the line, before a pattern has begun. */
static asz_status seek(asz_rle_reader *reader, draft *d, bool starts_line) {
    char *text = reader->next;
    const size_t label = starts_line ? asz_rle_label_length(text) : 0;
    if (label > 0) {
        reader->next += label;
        reader->starts_line = true;
        return ASZ_OK;
    }
    if (starts_line && asz_rle_is_drawn(text))
        return ASZ_BAD_LINE(&reader->lines, "'%.20s' is a drawing of cells; Golly can save it as RLE", text);
    if (starts_line && strcmp(text, "@CENSUS TABLE") == 0)
        return ASZ_BAD_LINE(&reader->lines, "%s starts a haul, not patterns", text);
    d->entry->line = reader->lines.number;
    d->entry->found = true;
    if (asz_rle_is_header(text, starts_line))
        return read_header(reader, d);
    if (starts_line && asz_rle_is_apgcode(text))
        return read_apgcode(reader, d);
    if (asz_rle_is_runs(text, starts_line))
        return read_runs(reader, d);
    d->entry->found = false;
    pass_word(reader, starts_line);
    return ASZ_OK;
}

/* The same within a pattern, which the start of another, or the end of a forum's block, also closes. */
static asz_status go_on(asz_rle_reader *reader, draft *d, bool starts_line) {
    const char *text = reader->next;
    d->closed = *text == '[' || *text == '`' ||
                (starts_line && (asz_rle_is_header(text, true) || asz_rle_is_apgcode(text)));
    reader->starts_line = d->closed && starts_line;
    return d->closed ? ASZ_OK : read_runs(reader, d);
}

/* Web pages have no-break spaces, and spaces without width. */
static asz_status next_line(asz_rle_reader *reader, draft *d) {
    static const char *const spaces[] = {"\xC2\xA0", "\xE2\x80\x8B"};
    ASZ_TRY(asz_line_reader_next(&reader->lines, &reader->next));
    if (reader->next == NULL)
        return ASZ_OK;
    for (int i = 0; i < ASZ_COUNT_OF(spaces); i++)
        for (char *space = reader->next; (space = strstr(space, spaces[i])) != NULL;)
            memset(space, ' ', strlen(spaces[i]));
    reader->next += strspn(reader->next, BLANKS ">");
    reader->starts_line = true;
    d->after_gap |= d->lines_of_runs > 0 && *reader->next == '\0';
    return ASZ_OK;
}

static asz_status refuse_open_script(const asz_rle_reader *reader) {
    return ASZ_BAD_LINE(&reader->lines, "the script that [[ starts on line %lld has no ]]",
                        (long long)reader->script_line);
}

static asz_status pass_script(asz_rle_reader *reader, bool starts_line) {
    if (reader->script_line == 0)
        reader->script_line = reader->lines.number;
    if (starts_line && asz_rle_is_header(reader->next, false))
        return refuse_open_script(reader);
    reader->next = strstr(reader->next, "]]");
    if (reader->next != NULL) {
        reader->next += strspn(reader->next, "]" BLANKS);
        reader->script_line = 0;
    }
    return ASZ_OK;
}

static asz_status read_piece(asz_rle_reader *reader, draft *d) {
    const bool starts_line = reader->starts_line;
    reader->starts_line = false;
    if (reader->script_line > 0 || strncmp(reader->next, "[[", 2) == 0)
        return pass_script(reader, starts_line);
    if (*reader->next != '#' && *reader->next != '\0')
        return d->entry->found ? go_on(reader, d, starts_line) : seek(reader, d, starts_line);
    asz_status status = ASZ_OK;
    if (starts_line && d->lines_of_runs == 0 && strncmp(reader->next, "#r ", 3) == 0) { /* XLife's rule */
        reader->next += 2 + strspn(reader->next + 2, BLANKS);
        status = read_rule(reader, d);
    }
    reader->next = NULL;
    return status;
}

/* The header's height matters only here, as a sign that the file lacks more than its last !. */
static asz_status check_whole(const asz_line_reader *lines, const draft *d) {
    const long long line = d->entry->line;
    if (d->has_header && d->lines_of_runs == 0)
        return ASZ_BAD_LINE(lines, "no cells follow the header of line %lld", line);
    if (d->count >= 0)
        return ASZ_BAD_LINE(lines, "the pattern of line %lld ends in a count; was it cut short?", line);
    if (!d->closed && d->y + (d->x > 0) < d->stated_rows)
        return ASZ_BAD_LINE(lines,
                            "the pattern of line %lld has no !, and fewer rows than its header says; "
                            "was it cut short?",
                            line);
    if (!d->has_end && !d->has_header && d->lines_of_runs > 1)
        return ASZ_BAD_LINE(lines,
                            "the pattern of line %lld has no header and no !, so it is unclear whether "
                            "its lines are one pattern",
                            line);
    return ASZ_OK;
}

asz_status asz_rle_next(asz_rle_reader *reader, asz_pattern *pattern, asz_rle_entry *entry) {
    draft d = {pattern, entry, .count = -1};
    *entry = (asz_rle_entry){0};
    pattern->count = 0;
    while (!d.closed) {
        if (reader->next == NULL)
            ASZ_TRY(next_line(reader, &d));
        if (reader->next == NULL)
            break;
        ASZ_TRY(read_piece(reader, &d));
    }
    if (reader->script_line > 0)
        return refuse_open_script(reader);
    reader->found_any |= entry->found;
    if (!reader->found_any)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no pattern in RLE, and no apgcode", reader->lines.name);
    return check_whole(&reader->lines, &d);
}
