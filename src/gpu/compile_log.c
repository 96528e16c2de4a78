/* Putting the first error of NVRTC's log in one line. The log has
 *
 *     load step(2): error: identifier "windo" is undefined
 *         re *= windo[3];
 *               ^
 */
#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/compile.h"

enum { WHOLE, FILE_NAME, LINE, SEVERITY, CAUSE, QUOTATION, SOURCE, INDENT, PARTS };

static const char placed_error[] =
    "^([^ ].*)\\(([0-9]+)\\): (catastrophic )?error[^:]*: (.*)(\n( .*)\n([ \t]*)\\^)?";
static const char any_error[] = "^[^ ].*(error|fatal) *: .*";

/* A text that a macro has quoted is all one line, so only this much is shown on each side of the mistake. */
enum { REACH = 80 };

static bool find(const char *pattern, const char *log, regmatch_t parts[PARTS]) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        return false;
    const bool found = regexec(&compiled, log, PARTS, parts, 0) == 0;
    regfree(&compiled);
    return found;
}

static int length_of(regmatch_t part) {
    return part.rm_eo - part.rm_so;
}

static bool is_inside_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static void add_source_line(const char *line, int length, int caret) {
    int first = 0;
    while (first < length && isspace((unsigned char)line[first]))
        first++;
    while (length > first && isspace((unsigned char)line[length - 1]))
        length--;
    int start = (int)asz_max(first, asz_min(caret, length - REACH) - REACH);
    int end = (int)asz_min(length, start + 2 * REACH);
    while (start > first && is_inside_character(line[start]))
        start--;
    while (end < length && is_inside_character(line[end]))
        end++;
    asz_set_message("%s, in: %s%.*s%s", asz_error_message(), start > first ? "..." : "", end - start,
                    line + start, end < length ? "..." : "");
}

void asz_compile_explain(const char *log) {
    regmatch_t parts[PARTS];
    if (find(placed_error, log, parts)) {
        asz_set_message("%.*s, line %.*s: %.*s", length_of(parts[FILE_NAME]), log + parts[FILE_NAME].rm_so,
                        length_of(parts[LINE]), log + parts[LINE].rm_so, length_of(parts[CAUSE]),
                        log + parts[CAUSE].rm_so);
        if (length_of(parts[SOURCE]) > 0)
            add_source_line(log + parts[SOURCE].rm_so, length_of(parts[SOURCE]), length_of(parts[INDENT]));
        return;
    }
    const char *line = find(any_error, log, parts) ? log + parts[WHOLE].rm_so : log;
    asz_set_message("%.*s", (int)strcspn(line, "\n"), line);
}
