/* Finding the files that an input names, and turning their bytes into lines. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_io.h"
#include "base/paths.h"
#include "base/text.h"
#include "maxwell/inp/state.h"

static asz_status from_utf16(asz_inp *inp, const char *name, const char **text, int64_t *bytes) {
    size_t left = (size_t)*bytes, room = 2 * left;
    char *from = (char *)*text, *start = asz_inp_allocate(inp, (int64_t)room, 1), *to = start;
    if (start == NULL)
        return ASZ_INP_NO_MEMORY;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool opened = (intptr_t)converter != -1;
    const bool converted = opened && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    if (opened)
        (void)iconv_close(converter);
    if (!converted)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s starts as UTF-16, but cannot be read so; save it as UTF-8", name);
    *text = start;
    *bytes = to - start;
    return ASZ_OK;
}

asz_status asz_inp_take_text(asz_inp *inp, const char *name, const char *text, int64_t bytes,
                             asz_cursor *cursor) {
    inp->text_bytes += bytes;
    if (inp->text_bytes > ASZ_INP_MOST_BYTES)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: an input, with all that it includes, has at most %d MiB", name,
                        ASZ_INP_MOST_MIB);
    if (bytes >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
        ASZ_TRY(from_utf16(inp, name, &text, &bytes));
    if (memchr(text, 0, (size_t)bytes) != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has zero bytes, so it is not text, or not UTF-8; save it as UTF-8",
                        name);
    char *lines = asz_inp_allocate(inp, bytes + 2, 1), *end = lines;
    if (lines == NULL)
        return ASZ_INP_NO_MEMORY;
    for (int64_t i = bytes >= ASZ_TEXT_MARK_BYTES ? asz_text_skip_mark(text) - text : 0; i < bytes; i++) {
        if (text[i] == '\r')
            *end++ = '\n';
        else if (text[i] != '\n' || i == 0 || text[i - 1] != '\r')
            *end++ = text[i];
    }
    if (end == lines || end[-1] != '\n')
        *end++ = '\n';
    *cursor = (asz_cursor){lines, end, {name, 1, 1}};
    return ASZ_OK;
}

bool asz_inp_is_piped(const asz_inp_source *source) {
    struct stat facts;
    return source->text == NULL && source->path != NULL && stat(source->path, &facts) == 0 &&
           S_ISFIFO(facts.st_mode);
}

asz_status asz_inp_load(asz_inp *inp, const char *path, asz_cursor *cursor) {
    struct stat facts;
    const bool sized = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0;
    const int64_t room = asz_min(sized ? facts.st_size : INT64_MAX, ASZ_INP_MOST_BYTES + 1);
    char *text = malloc((size_t)room);
    int64_t bytes = 0;
    asz_status status = text == NULL ? ASZ_INP_NO_MEMORY : asz_read_file(inp->pool, path, text, room, &bytes);
    if (status == ASZ_OK)
        status = asz_inp_take_text(inp, path, text, bytes, cursor);
    free(text);
    return status;
}

static bool is_beside(const char *neighbour, const char *name, char path[PATH_MAX]) {
    const int folder = name[0] == '/' ? 0 : (int)(asz_path_name(neighbour) - neighbour);
    struct stat facts;
    return snprintf(path, PATH_MAX, "%.*s%s", folder, neighbour, name) < PATH_MAX &&
           stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

asz_status asz_inp_path(asz_inp *inp, const asz_inp_value *value, const char **path) {
    if (value->text == NULL)
        return ASZ_INP_FAIL(value->place, "a file's name in quotes is needed here, not a number");
    const char *holder = value->place.file;
    const bool has_folder = holder != NULL && strchr(holder, '/') != NULL;
    char found[PATH_MAX];
    if (!(has_folder && is_beside(holder, value->text, found)) && !is_beside(inp->path, value->text, found) &&
        !is_beside("", value->text, found))
        return value->text[0] == '/'
                   ? ASZ_INP_FAIL(value->place, "there is no file '%s'", value->text)
                   : ASZ_INP_FAIL(value->place, "there is no file '%s' beside %s or in the current folder",
                                  value->text, inp->path);
    *path = asz_inp_copy(inp, found, (int64_t)strlen(found));
    return *path == NULL ? ASZ_INP_NO_MEMORY : ASZ_OK;
}
