#include "maxwell/output/earlier.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_io.h"
#include "maxwell/output/files.h"
#include "maxwell/output/names.h"

/* Whether a file is a result, by its path within one of the folders of results. */
typedef bool recogniser(const char *folder, const char *within);

/* Paths within a system's folder, and the folders that they lie in, the deepest first. */
typedef struct {
    const char *root;
    int64_t after_step;
    asz_paths files, folders;
} results;

static bool is_series(const char *folder, const char *within) {
    (void)folder;
    return asz_mx_names_series(within);
}

static bool is_dump(const char *folder, const char *within) {
    (void)folder;
    return asz_mx_names_dump(asz_path_name(within));
}

static bool starts_with(const char *path, const char *start) {
    char found[PATH_MAX];
    const int file = asz_open_to_read(path);
    if (file < 0)
        return false;
    const ssize_t length = read(file, found, strlen(start));
    (void)close(file);
    return length == (ssize_t)strlen(start) && memcmp(found, start, strlen(start)) == 0;
}

/* The user chooses these names. A spectrum starts with its own, which a copy that was kept does not. */
static bool is_spectrum(const char *folder, const char *within) {
    char path[PATH_MAX], start[PATH_MAX];
    return asz_mx_path(path, "%s/%s", folder, within) == ASZ_OK &&
           asz_mx_path(start, ASZ_MX_SPECTRUM_MARK "%s: ", within) == ASZ_OK && starts_with(path, start);
}

/* The step of a folder of dumps, or -1. */
static int64_t step_named(const char *name) {
    const size_t digits = strncmp(name, "td.", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    return digits >= 7 && name[3 + digits] == '\0' ? strtoll(name + 3, NULL, 10) : -1;
}

/* Adds the names of a folder's plain files, or of its folders. Links are the user's. */
static asz_status list(const char *folder, mode_t type, asz_paths *names) {
    DIR *entries = opendir(folder);
    if (entries == NULL)
        return errno == ENOENT || errno == ENOTDIR ? ASZ_OK
                                                   : ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", folder);
    asz_status status = ASZ_OK;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own */
    for (const struct dirent *entry; status == ASZ_OK && (entry = readdir(entries)) != NULL;) {
        struct stat found;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            fstatat(dirfd(entries), entry->d_name, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
            (found.st_mode & S_IFMT) == type)
            status = asz_paths_add(names, "%s", entry->d_name);
    }
    (void)closedir(entries);
    return status;
}

/* In ROOT/KIND, or in its folder `inner` if that is not empty. */
static asz_status find_files(results *self, const char *kind, const char *inner, recogniser *is_result) {
    char folder[PATH_MAX], path[PATH_MAX];
    ASZ_TRY(asz_mx_path(folder, "%s/%s", self->root, kind));
    ASZ_TRY(asz_mx_path(path, "%s/%s", folder, inner));
    const int64_t before = self->files.count;
    asz_paths names = {0};
    asz_status status = list(path, S_IFREG, &names);
    for (int64_t i = 0; i < names.count && status == ASZ_OK; i++) {
        status = asz_mx_path(path, "%s%s%s", inner, *inner != '\0' ? "/" : "", names.paths[i]);
        if (status == ASZ_OK && is_result(folder, path))
            status = asz_paths_add(&self->files, "%s/%s", kind, path);
    }
    asz_paths_free(&names);
    ASZ_TRY(status);
    return self->files.count > before ? asz_paths_add(&self->folders, "%s/%s", kind, inner) : ASZ_OK;
}

static asz_status find_in_folders(results *self, const char *kind, recogniser *is_result) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_mx_path(folder, "%s/%s", self->root, kind));
    asz_paths names = {0};
    asz_status status = list(folder, S_IFDIR, &names);
    for (int64_t i = 0; i < names.count && status == ASZ_OK; i++)
        if (is_result != is_dump || step_named(names.paths[i]) > self->after_step)
            status = find_files(self, kind, names.paths[i], is_result);
    asz_paths_free(&names);
    ASZ_TRY(status);
    return asz_paths_add(&self->folders, "%s", kind);
}

static asz_status find_all(results *self) {
    char log[PATH_MAX];
    ASZ_TRY(asz_mx_path(log, "%s/log", self->root));
    if (starts_with(log, ASZ_MX_LOG_MARK))
        ASZ_TRY(asz_paths_add(&self->files, "log"));
    ASZ_TRY(find_files(self, "td.general", "", is_series));
    ASZ_TRY(find_files(self, "static", "", is_dump));
    ASZ_TRY(find_files(self, "spectra", "", is_spectrum));
    ASZ_TRY(find_in_folders(self, "spectra", is_spectrum));
    return find_in_folders(self, "output_iter", is_dump);
}

static asz_status move(const char *path, const char *folder, const char *name) {
    char target[PATH_MAX];
    ASZ_TRY(asz_mx_path(target, "%s/%s", folder, name));
    ASZ_TRY(asz_mx_make_folders_for(target));
    if (rename(path, target) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot move this earlier result to %s: %m", path, folder);
    return ASZ_OK;
}

/* Moves them to `aside`, or removes them if that is null. Folders that this leaves empty go too. */
static asz_status take_away(const results *self, const char *aside) {
    char path[PATH_MAX];
    for (int64_t i = 0; i < self->files.count; i++) {
        ASZ_TRY(asz_mx_path(path, "%s/%s", self->root, self->files.paths[i]));
        if (aside != NULL)
            ASZ_TRY(move(path, aside, self->files.paths[i]));
        else if (unlink(path) != 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot remove this earlier result: %m", path);
    }
    for (int64_t i = 0; i < self->folders.count && self->files.count > 0; i++) {
        ASZ_TRY(asz_mx_path(path, "%s/%s", self->root, self->folders.paths[i]));
        (void)rmdir(path);
    }
    return ASZ_OK;
}

static asz_status forget(results *self, asz_status status) {
    asz_paths_free(&self->files);
    asz_paths_free(&self->folders);
    return status;
}

static asz_status replace_previous(results *present, results *previous) {
    ASZ_TRY(find_all(present));
    if (present->files.count == 0)
        return ASZ_OK;
    ASZ_TRY(find_all(previous));
    ASZ_TRY(take_away(previous, NULL));
    return take_away(present, previous->root);
}

asz_status asz_mx_set_results_aside(const char *system_folder) {
    char aside[PATH_MAX];
    ASZ_TRY(asz_mx_path(aside, "%s/previous", system_folder));
    results present = {.root = system_folder, .after_step = -1}, previous = {.root = aside, .after_step = -1};
    return forget(&present, forget(&previous, replace_previous(&present, &previous)));
}

asz_status asz_mx_drop_dumps_after(const char *system_folder, int64_t step) {
    results later = {.root = system_folder, .after_step = step};
    const asz_status status = find_in_folders(&later, "output_iter", is_dump);
    return forget(&later, status == ASZ_OK ? take_away(&later, NULL) : status);
}
