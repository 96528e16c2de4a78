#include "soup/format/lines.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file_io.h"
#include "base/formats.h"
#include "base/list.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "base/text.h"

asz_status asz_line_reader_open(const char *path, const asz_pool *pool, asz_line_reader *lines) {
    const bool standard = strcmp(path, "-") == 0;
    *lines = (asz_line_reader){.descriptor = -1, .pool = pool};
    ASZ_TRY(asz_path_format(&lines->name, "%s", standard ? "standard input" : path));
    lines->descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : asz_open_to_read(path);
    return lines->descriptor >= 0 ? ASZ_OK : ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", lines->name);
}

void asz_line_reader_close(asz_line_reader *lines) {
    if (lines->descriptor >= 0)
        (void)close(lines->descriptor);
    free(lines->name);
    free(lines->line);
}

static asz_status refuse_binary(const asz_line_reader *lines) {
    const asz_file_format format = asz_format_of(lines->block, lines->filled);
    if (memcmp(lines->block, "\xFF\xFE", 2) == 0 || memcmp(lines->block, "\xFE\xFF", 2) == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is in UTF-16; save it as UTF-8", lines->name);
    if (format != ASZ_FORMAT_UNKNOWN && format != ASZ_FORMAT_TEXT)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s, not text", lines->name, asz_file_format_name(format));
    return ASZ_FAIL(ASZ_BAD_INPUT, "%s has zero bytes in it, so it is damaged or not text", lines->name);
}

static asz_status read_block(asz_line_reader *lines) {
    int64_t bytes = 0;
    ASZ_TRY(asz_read_some(lines->pool, lines->descriptor, lines->name, lines->block, sizeof lines->block,
                          &bytes));
    lines->taken = 0;
    lines->filled = bytes;
    lines->ended = bytes == 0;
    return memchr(lines->block, 0, (size_t)bytes) == NULL ? ASZ_OK : refuse_binary(lines);
}

static asz_status put(asz_line_reader *lines, int64_t place, char byte) {
    if (place == ASZ_LINE_MOST_BYTES)
        return ASZ_BAD_LINE(lines, "the line is longer than the limit of %d MiB", ASZ_LINE_MOST_BYTES >> 20);
    if (ASZ_RESERVE_ARRAY(lines->line, lines->capacity, place + 1) != ASZ_OK)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for a line", lines->name);
    lines->line[place] = byte;
    return ASZ_OK;
}

asz_status asz_line_reader_next(asz_line_reader *lines, char **line) {
    int64_t length = 0;
    *line = NULL;
    lines->number++;
    while (!lines->ended) {
        if (lines->taken == lines->filled) {
            ASZ_TRY(read_block(lines));
            continue;
        }
        const char byte = lines->block[lines->taken++];
        const bool second_half = lines->after_return && byte == '\n';
        lines->after_return = byte == '\r';
        if (second_half)
            continue;
        if (byte == '\n' || byte == '\r')
            break;
        ASZ_TRY(put(lines, length++, byte));
    }
    if (lines->ended && length == 0) {
        lines->number--;
        return ASZ_OK;
    }
    while (length > 0 && (lines->line[length - 1] == ' ' || lines->line[length - 1] == '\t'))
        length--;
    ASZ_TRY(put(lines, length, '\0'));
    *line = asz_text_skip_mark(lines->line);
    if (lines->sum != NULL) {
        MD5Update(lines->sum, (const uint8_t *)*line, strlen(*line));
        MD5Update(lines->sum, (const uint8_t *)"\n", 1);
    }
    return ASZ_OK;
}

bool asz_read_count(const char *word, int64_t *count) {
    char *end = NULL;
    *count = strtoll(word, &end, 10);
    return *word >= '0' && *word <= '9' && *end == '\0' && *count < ASZ_TOO_LARGE;
}
