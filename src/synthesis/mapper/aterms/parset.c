#include "synthesis/mapper/aterms/parset.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/file_io.h"
#include "base/text.h"

#define REFUSE(...) ASZ_FAIL(ASZ_BAD_INPUT, __VA_ARGS__)

enum { MOST_BYTES = 1 << 20 };

/* A setting is a key and the words of its value. */
typedef struct {
    asz_paths keys, *values;
} settings;

static const char *past_comment(const char *at) {
    return *at == '#' ? at + strcspn(at, "\r\n") : at;
}

static const char *past_blanks(const char *at, const char *blanks) {
    for (;;) {
        const char *next = past_comment(at + strspn(at, blanks));
        if (next == at)
            return at;
        at = next;
    }
}

static asz_status read_word(const char **at, asz_paths *words) {
    const char *start = *at;
    const bool quoted = *start == '"' || *start == '\'';
    const char ends[] = {*start, '\r', '\n', '\0'};
    const size_t length = strcspn(start + quoted, quoted ? ends : " \t\r\n,[]=");
    if (quoted && start[1 + length] != *start)
        return REFUSE("a quotation mark is not closed");
    if (length == 0)
        return REFUSE("'%c' is out of place; is a ] missing before it?", *start);
    *at = start + length + 2 * (size_t)quoted;
    return asz_paths_add(words, "%.*s", (int)length, start + quoted);
}

/* A list in brackets may run over several lines. */
static asz_status read_value(const char **at, asz_paths *words) {
    *at = past_blanks(*at, " \t");
    const bool list = **at == '[';
    for (*at += list;;) {
        *at = past_blanks(*at, list ? " \t\r\n," : " \t,");
        if (list && **at == '\0')
            return REFUSE("a [ is not closed");
        if (list ? **at == ']' : strchr("\r\n", **at) != NULL)
            break;
        ASZ_TRY(read_word(at, words));
    }
    *at += list;
    return ASZ_OK;
}

static asz_status read_setting(const char **at, settings *all) {
    asz_paths *values = realloc(all->values, (size_t)(all->keys.count + 1) * sizeof *values);
    if (values == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for its settings");
    all->values = values;
    asz_paths *value = memset(&values[all->keys.count], 0, sizeof *value);
    ASZ_TRY(read_word(at, &all->keys));
    *at += strspn(*at, " \t");
    if (**at != '=')
        return REFUSE("'%.40s' is not followed by =", all->keys.paths[all->keys.count - 1]);
    ++*at;
    return read_value(at, value);
}

static asz_status parse(const char *text, settings *all) {
    for (const char *at = past_blanks(text, " \t\r\n"); *at != '\0'; at = past_blanks(at, " \t\r\n")) {
        const char *start = at;
        const asz_status status = read_setting(&at, all);
        if (status == ASZ_OK)
            continue;
        int line = 1;
        for (; text < start; text++)
            line += *text == '\n';
        return ASZ_FAIL(status, "line %d: %s", line, asz_error_message());
    }
    return ASZ_OK;
}

/* Null if it is not set. */
static asz_status find(const settings *all, const char *name, const char *suffix, const asz_paths **value) {
    const size_t length = strlen(name);
    *value = NULL;
    for (int64_t i = 0; i < all->keys.count; i++) {
        const char *key = all->keys.paths[i];
        if (strncasecmp_l(key, name, length, asz_c_locale()) != 0 ||
            strcasecmp_l(key + length, suffix, asz_c_locale()) != 0)
            continue;
        if (*value != NULL)
            return REFUSE("%s is set twice", key);
        *value = &all->values[i];
    }
    return ASZ_OK;
}

static asz_status add_image(const char *parset, const char *name, asz_paths *images) {
    const int folder = name[0] == '/' ? 0 : (int)(asz_path_name(parset) - parset);
    char *beside = NULL;
    ASZ_TRY(asz_path_format(&beside, "%.*s%s", folder, parset, name));
    struct stat here, there;
    const bool is_here = stat(name, &here) == 0, is_there = stat(beside, &there) == 0;
    const asz_status status =
        is_here && is_there && (here.st_dev != there.st_dev || here.st_ino != there.st_ino)
            ? REFUSE("%s is both in the current folder and beside the parset; give its whole path", name)
            : asz_paths_add(images, "%s", is_here ? name : beside);
    free(beside);
    return status;
}

static asz_status take_entry(const char *path, const settings *all, const char *name,
                             asz_parset_entry *entry) {
    const asz_paths *type, *images;
    ASZ_TRY(find(all, name, ".type", &type));
    const char *kind = type != NULL && type->count > 0 ? type->paths[0] : name;
    entry->tec = strcasecmp_l(kind, "tec", asz_c_locale()) == 0;
    if (!entry->tec && strcasecmp_l(kind, "diagonal", asz_c_locale()) != 0)
        return REFUSE("A-terms of the kind '%s' cannot be applied; the kinds are tec and diagonal", kind);
    ASZ_TRY(find(all, name, ".images", &images));
    if (images == NULL || images->count == 0)
        return REFUSE("%s.images names no FITS file", name);
    for (int64_t i = 0; i < images->count; i++)
        ASZ_TRY(add_image(path, images->paths[i], &entry->images));
    return ASZ_OK;
}

static asz_status take_entries(const char *path, const settings *all, asz_parset *parset) {
    const asz_paths *names;
    ASZ_TRY(find(all, "aterms", "", &names));
    if (names == NULL || names->count == 0)
        return REFUSE("it lists no corrections, as in aterms = [ tec, diagonal ]");
    if (names->count > ASZ_MOST_CORRECTIONS)
        return REFUSE("it lists more than %d corrections", ASZ_MOST_CORRECTIONS);
    for (int64_t i = 0; i < names->count; i++) {
        for (int64_t earlier = 0; earlier < i; earlier++)
            if (strcasecmp_l(names->paths[earlier], names->paths[i], asz_c_locale()) == 0)
                return REFUSE("aterms lists %s twice", names->paths[i]);
        ASZ_TRY(take_entry(path, all, names->paths[i], &parset->entries[parset->count++]));
    }
    return ASZ_OK;
}

static asz_status check_text(const char *text, int64_t length) {
    if (strncmp(text, "SIMPLE  =", 9) == 0)
        return REFUSE("it is a FITS file, not the parset that names such files");
    if (length > MOST_BYTES || (int64_t)strlen(text) < length)
        return REFUSE("it is not a parset, which is up to 1 MiB of text in ASCII or UTF-8");
    return ASZ_OK;
}

static asz_status take_text(const char *path, char *text, int64_t length, asz_parset *parset) {
    settings all = {0};
    asz_status status = check_text(text, length);
    if (status == ASZ_OK)
        status = parse(asz_text_skip_mark(text), &all);
    if (status == ASZ_OK)
        status = take_entries(path, &all, parset);
    for (int64_t i = 0; i < all.keys.count; i++)
        asz_paths_free(&all.values[i]);
    asz_paths_free(&all.keys);
    free(all.values);
    return status == ASZ_OK ? ASZ_OK : ASZ_FAIL(status, "%s: %s", path, asz_error_message());
}

asz_status asz_parset_read(const asz_pool *pool, const char *path, asz_parset *parset) {
    *parset = (asz_parset){0};
    char *text = calloc(MOST_BYTES + 2, 1);
    if (text == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read %s", path);
    int64_t length = 0;
    asz_status status = asz_read_file(pool, path, text, MOST_BYTES + 1, &length);
    if (status == ASZ_OK)
        status = take_text(path, text, length, parset);
    free(text);
    return status;
}

void asz_parset_free(asz_parset *parset) {
    for (int i = 0; i < parset->count; i++)
        asz_paths_free(&parset->entries[i].images);
}
