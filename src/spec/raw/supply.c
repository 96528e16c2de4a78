#include "spec/raw/supply.h"

#include <linux/magic.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "anysize/spec.h"
#include "base/file_io.h"
#include "base/observer.h"
#include "base/pool.h"
#include "base/sizes.h"

#define STANDARD_INPUT "/dev/stdin"

static void nap(void) {
    (void)poll(NULL, 0, ASZ_RAW_NAP_MILLISECONDS);
}

static asz_status append(asz_raw_supply *self, asz_raw_file found) {
    asz_raw_file *file = malloc(sizeof *file), *last = self->last;
    if (file == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for the list of files", found.path);
    *file = found;
    if (last != NULL) {
        file->number = last->number + 1;
        file->position = asz_round_up(last->position + last->bytes, ASZ_RAW_PAGE_BYTES);
    }
    *(last != NULL ? &last->next : &self->first) = file;
    self->last = file;
    return ASZ_OK;
}

static asz_status add_file(asz_raw_supply *self, bool complete) {
    const int64_t number = self->last != NULL ? self->last->number + 1 : 0;
    if (number == self->sequence.files.count)
        ASZ_TRY(asz_raw_sequence_extend(&self->sequence));
    asz_raw_file found;
    ASZ_TRY(asz_raw_file_look(self->sequence.files.paths[number], &found));
    found.complete = complete;
    if (!complete) {
        asz_raw_watch_file(self->watch, found.path);
        self->last_growth = asz_clock_seconds();
    }
    return append(self, found);
}

/* A shell hands over what it redirects under such names, beside which no output belongs. */
static bool names_a_descriptor(const char *name) {
    return strcmp(name, STANDARD_INPUT) == 0 || strncmp(name, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(name, "/proc/self/fd/", strlen("/proc/self/fd/")) == 0;
}

/* Redirected from a file, it is read like any other, unless part of it has been taken already. */
static bool standard_input_is_a_file(void) {
    struct stat status;
    return lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && access(STANDARD_INPUT, R_OK) == 0 &&
           stat(STANDARD_INPUT, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool is_file_or_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static asz_status await_first_file(const char *name, double seconds) {
    char *first = NULL;
    ASZ_TRY(asz_path_format(&first, "%s.0000.raw", name));
    const double deadline = asz_clock_seconds() + seconds;
    asz_status status = ASZ_OK;
    while (status == ASZ_OK && !is_file_or_pipe(name) && !is_file_or_pipe(first) &&
           asz_clock_seconds() < deadline) {
        nap();
        status = asz_pool_check(NULL);
    }
    free(first);
    return status;
}

static asz_status find_files(const char *name, double follow, const asz_observer *observer,
                             asz_raw_sequence *sequence) {
    if (names_a_descriptor(name)) {
        ASZ_TRY(asz_path_format(&sequence->stem, "stdin"));
        return asz_paths_add(&sequence->files, "%s", name);
    }
    if (*name == '\0')
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the recording's name is empty");
    if (follow > 0)
        ASZ_TRY(await_first_file(name, follow));
    return asz_raw_sequence_find(name, observer, sequence);
}

asz_status asz_raw_supply_open(const char *name, double follow, const asz_observer *observer,
                               asz_raw_supply *supply) {
    const bool is_standard_input = strcmp(name, "-") == 0 || strcmp(name, STANDARD_INPUT) == 0;
    ASZ_TRY(find_files(is_standard_input ? STANDARD_INPUT : name, follow, observer, &supply->sequence));
    const asz_paths *files = &supply->sequence.files;
    if (is_standard_input ? !standard_input_is_a_file() : files->count == 1 && is_pipe(files->paths[0])) {
        ASZ_TRY(append(supply, (asz_raw_file){.path = is_standard_input ? "stdin" : files->paths[0]}));
        return asz_raw_pipe_open(supply->first, is_standard_input, &supply->pipe);
    }
    struct statfs system;
    supply->in_memory = statfs(files->paths[0], &system) == 0 && system.f_type == TMPFS_MAGIC;
    if (follow > 0) {
        supply->idle_seconds = follow;
        ASZ_TRY(asz_raw_watch_open(&supply->watch));
        return add_file(supply, false);
    }
    for (int64_t i = 0; i < files->count; i++)
        ASZ_TRY(add_file(supply, true));
    return ASZ_OK;
}

void asz_raw_supply_close(asz_raw_supply *supply) {
    asz_raw_pipe_close(supply->pipe);
    asz_raw_watch_close(supply->watch);
    for (asz_raw_file *file = supply->first, *next = NULL; file != NULL; file = next) {
        next = file->next;
        free(file);
    }
    asz_raw_sequence_free(&supply->sequence);
}

/* A file that was sized beforehand is written without growing. */
static bool was_written(const asz_raw_file *before, const asz_raw_file *now) {
    return now->bytes > before->bytes || now->modified > before->modified;
}

/* A recorder may give back room that it has not filled. */
static asz_status measure(asz_raw_supply *self, asz_raw_file *file) {
    asz_raw_file now;
    ASZ_TRY(asz_raw_file_look(file->path, &now));
    if (now.inode != file->inode || now.bytes < file->scanned)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s was replaced or cut short while it was being followed", file->path);
    if (was_written(file, &now)) {
        self->last_growth = asz_clock_seconds();
        self->warned_of_pause = false;
    }
    file->bytes = now.bytes;
    file->modified = now.modified;
    return ASZ_OK;
}

/* A recorder that still has its file open has only paused. `next` is null unless it exists. */
static bool has_stopped(asz_raw_supply *self, const char *next, const asz_observer *observer) {
    if (asz_clock_seconds() - self->last_growth < self->idle_seconds)
        return false;
    if (!asz_raw_watch_sees_writer(self->watch, self->last->path, next))
        return true;
    if (!self->warned_of_pause)
        asz_warn(observer, "%s has not grown for %g s, but is still open for writing, so the wait goes on",
                 next != NULL ? next : self->last->path, self->idle_seconds);
    self->warned_of_pause = true;
    self->last_growth = asz_clock_seconds();
    return false;
}

/* No header starts with a zero. */
static bool has_begun(const char *path) {
    char first = 0;
    const int descriptor = asz_open_to_read(path);
    const bool begun = descriptor >= 0 && pread(descriptor, &first, 1, 0) == 1 && first != 0;
    asz_raw_file_close(descriptor);
    return begun;
}

/* The file is measured last, so that it has all that was written before the recorder left it. */
static asz_status look_again(asz_raw_supply *self, asz_raw_file *file, const asz_observer *observer) {
    const asz_raw_sequence *sequence = &self->sequence;
    const char *next = file->number + 1 < sequence->files.count ? sequence->files.paths[file->number + 1]
                                                                : sequence->next_file;
    const bool has_next = next != NULL && access(next, F_OK) == 0, moved_on = has_next && has_begun(next);
    const asz_raw_file before = *file;
    ASZ_TRY(measure(self, file));
    const bool stopped = !moved_on && has_stopped(self, has_next ? next : NULL, observer);
    ASZ_TRY(measure(self, file));
    file->complete = moved_on || (stopped && !was_written(&before, file));
    return file->complete && has_next ? add_file(self, false) : ASZ_OK;
}

asz_status asz_raw_supply_nap(asz_raw_supply *supply, asz_raw_file *file, asz_raw_wait *wait) {
    const int64_t before = file->bytes;
    ASZ_TRY(look_again(supply, file, wait->observer));
    if (file->complete || file->bytes > before)
        return ASZ_OK;
    ASZ_TRY(asz_raw_wait_check(wait));
    nap();
    return ASZ_OK;
}

asz_status asz_raw_supply_reach(asz_raw_supply *supply, asz_raw_file *file, int64_t bytes,
                                asz_raw_wait *wait) {
    while (!file->complete && file->bytes < bytes) {
        if (supply->pipe != NULL)
            return asz_raw_pipe_reach(supply->pipe, bytes, wait);
        ASZ_TRY(asz_raw_supply_nap(supply, file, wait));
    }
    return ASZ_OK;
}

asz_status asz_raw_supply_check_growth(const asz_raw_supply *supply) {
    if (supply->pipe != NULL)
        return ASZ_OK;
    const asz_raw_sequence *sequence = &supply->sequence;
    const char *changed =
        sequence->next_file != NULL && access(sequence->next_file, F_OK) == 0 ? sequence->next_file : NULL;
    for (const asz_raw_file *file = supply->first; file != NULL; file = file->next) {
        asz_raw_file now;
        if (asz_raw_file_look(file->path, &now) == ASZ_OK && was_written(file, &now))
            changed = file->path;
    }
    if (changed != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is still being written, so the reduction would be incomplete",
                        changed);
    if (supply->last->number + 1 < sequence->files.count)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is empty, and more files follow", supply->last->path);
    return supply->watch != NULL ? asz_raw_sequence_check_end(sequence) : ASZ_OK;
}
