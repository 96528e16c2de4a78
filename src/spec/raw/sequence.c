#include "spec/raw/sequence.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "anysize/spec.h"
#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"

#define NUMBERED "%s.%04" PRId64 ".raw"
#define MISSING "%s is missing from a sequence that goes on to %04" PRId64

enum { FEWEST_DIGITS = 4, MOST_DIGITS = 7 };

/* The numbers that a stem's files have. */
typedef struct {
    int64_t count, lowest, highest;
} census;

static size_t length_without_extension(const char *name) {
    const size_t length = strlen(name), extension = strlen(".raw");
    return length > extension && strcmp(name + length - extension, ".raw") == 0 ? length - extension : length;
}

size_t asz_spec_stem_length(const char *name) {
    const size_t end = length_without_extension(name);
    size_t start = end;
    while (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9')
        start--;
    const size_t digits = end - start;
    const bool numbered =
        name[end] != '\0' && start > 0 && name[start - 1] == '.' &&
        (digits == FEWEST_DIGITS || (digits > FEWEST_DIGITS && digits <= MOST_DIGITS && name[start] != '0'));
    return numbered ? start - 1 : strlen(name);
}

/* Only a listing shows the files that follow a missing one. */
static asz_status take_census(const char *stem, census *found) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_path_folder(stem, folder));
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot list its folder: %m", stem);
    const char *base = asz_path_name(stem);
    const size_t length = strlen(base);
    *found = (census){.lowest = INT64_MAX};
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL; errno = 0) {
        const char *name = entry->d_name;
        if (strncmp(name, base, length) != 0 || name[length] == '\0' || asz_spec_stem_length(name) != length)
            continue;
        const int64_t number = strtoll(name + length + 1, NULL, 10);
        *found = (census){found->count + 1, asz_min(found->lowest, number), asz_max(found->highest, number)};
    }
    const asz_status status =
        errno == 0 ? ASZ_OK : ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot list its folder: %m", stem);
    (void)closedir(listing);
    return status;
}

static asz_status take_stem(const char *name, size_t length, asz_raw_sequence *sequence) {
    free(sequence->stem);
    return asz_path_format(&sequence->stem, "%.*s", (int)length, name);
}

static asz_status list_files(const census *found, asz_raw_sequence *sequence) {
    for (int64_t number = found->lowest; number <= found->highest; number++) {
        ASZ_TRY(asz_paths_add(&sequence->files, NUMBERED, sequence->stem, number));
        const char *path = sequence->files.paths[sequence->files.count - 1];
        struct stat status;
        if (found->count <= found->highest - found->lowest && lstat(path, &status) != 0)
            return ASZ_FAIL(ASZ_BAD_INPUT, MISSING, path, found->highest);
    }
    return asz_path_format(&sequence->next_file, NUMBERED, sequence->stem, found->highest + 1);
}

static asz_status take_lone_file(const char *name, asz_raw_sequence *sequence) {
    const size_t stem_length = length_without_extension(name);
    struct stat status;
    if (stat(name, &status) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s%s: %m", name, name[stem_length] == '\0' ? ".0000.raw" : "");
    ASZ_TRY(take_stem(name, stem_length, sequence));
    census found;
    ASZ_TRY(take_census(sequence->stem, &found));
    if (found.count > 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s: its outputs would have the names of those of " NUMBERED "; rename it", name,
                        sequence->stem, found.lowest);
    return asz_paths_add(&sequence->files, "%s", name);
}

asz_status asz_raw_sequence_find(const char *name, const asz_observer *observer, asz_raw_sequence *sequence) {
    const size_t stem_length = asz_spec_stem_length(name);
    const bool numbered = name[stem_length] != '\0';
    struct stat status;
    if (numbered && stat(name, &status) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", name);
    census found;
    ASZ_TRY(take_stem(name, stem_length, sequence));
    ASZ_TRY(take_census(sequence->stem, &found));
    if (found.count == 0)
        return take_lone_file(name, sequence);
    if (found.lowest > 0 && (!numbered || strtoll(name + stem_length + 1, NULL, 10) != found.lowest))
        return ASZ_FAIL(ASZ_BAD_INPUT, NUMBERED " is missing; to start later, name the file " NUMBERED,
                        sequence->stem, INT64_C(0), sequence->stem, found.lowest);
    ASZ_TRY(list_files(&found, sequence));
    if (found.lowest == 0)
        return ASZ_OK;
    /* A later part keeps its number, so that its outputs cannot pass for the whole recording's or replace
     * them. */
    asz_warn(observer, "%s: the files before this one are absent, so the recording starts here", name);
    return take_stem(name, length_without_extension(name), sequence);
}

static int64_t number_of(const char *path) {
    return strtoll(path + asz_spec_stem_length(path) + 1, NULL, 10);
}

asz_status asz_raw_sequence_extend(asz_raw_sequence *sequence) {
    ASZ_TRY(asz_paths_add(&sequence->files, "%s", sequence->next_file));
    const char *last = sequence->files.paths[sequence->files.count - 1];
    free(sequence->next_file);
    return asz_path_format(&sequence->next_file, "%.*s.%04" PRId64 ".raw", (int)asz_spec_stem_length(last),
                           last, number_of(last) + 1);
}

asz_status asz_raw_sequence_check_end(const asz_raw_sequence *sequence) {
    const char *next = sequence->next_file;
    if (next == NULL)
        return ASZ_OK;
    char *stem = NULL;
    census found = {0};
    ASZ_TRY(asz_path_format(&stem, "%.*s", (int)asz_spec_stem_length(next), next));
    const asz_status status = take_census(stem, &found);
    free(stem);
    if (status == ASZ_OK && found.highest > number_of(next))
        return ASZ_FAIL(ASZ_BAD_INPUT, MISSING, next, found.highest);
    return status;
}

asz_status asz_raw_sequence_name(const char *name, int64_t count, asz_raw_sequence *sequence) {
    census found;
    ASZ_TRY(take_stem(name, asz_spec_stem_length(name), sequence));
    ASZ_TRY(take_census(sequence->stem, &found));
    if (found.count > 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, NUMBERED " exists, and a recording is never overwritten",
                        sequence->stem, found.lowest);
    for (int64_t number = 0; number < count; number++)
        ASZ_TRY(asz_paths_add(&sequence->files, NUMBERED, sequence->stem, number));
    return ASZ_OK;
}

void asz_raw_sequence_free(asz_raw_sequence *sequence) {
    free(sequence->stem);
    free(sequence->next_file);
    asz_paths_free(&sequence->files);
    *sequence = (asz_raw_sequence){0};
}
