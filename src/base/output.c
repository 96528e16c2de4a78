#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_io.h"
#include "base/paths.h"
#include "base/pipe.h"
#include "base/sizes.h"

/* Bytes between looks at the interrupt, and between requests for write-back. */
#define STRETCH_BYTES (8 * ASZ_MIB)

typedef struct {
    const char *path;
    char *partial_path;
    int descriptor; /* holds the lock that tells other runs that this one lives */
    bool had_predecessor, dropped, made, shared;
    struct stat identity; /* of the partial file, once it is made */
    _Atomic int64_t bytes_written;
} output;

struct asz_outputs {
    const asz_pool *pool;
    bool durable;
    asz_pipe borrowed; /* has a name if it stands in for the file */
    int64_t count;
    output files[];
};

static asz_status fail_to_write(const char *path) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: %m", path);
}

static asz_status fail_as_taken(const output *file) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: another run is writing this file", file->path);
}

asz_status asz_output_check(const char *path) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_path_folder(path, folder));
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write in this folder: %m", folder);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: a folder has that name", path);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return ASZ_FAIL(ASZ_IO_ERROR, "%s is not a plain file, and would be replaced; name another", path);
    return ASZ_OK;
}

static bool is_locked_by_another(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool has_name(const struct stat *held, const char *path) {
    struct stat named;
    return lstat(path, &named) == 0 && held->st_dev == named.st_dev && held->st_ino == named.st_ino;
}

static bool holds_partial_name(const output *file, const struct stat *held) {
    return has_name(held, file->partial_path);
}

static asz_status remove_leftover(const output *file) {
    const int leftover = open(file->partial_path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (leftover < 0)
        return errno == ENOENT ? ASZ_OK : fail_to_write(file->partial_path);
    struct stat held;
    const bool taken =
        is_locked_by_another(leftover) || fstat(leftover, &held) != 0 || !holds_partial_name(file, &held);
    if (!taken)
        (void)unlink(file->partial_path);
    (void)close(leftover);
    return taken ? fail_as_taken(file) : ASZ_OK;
}

/* A client of NFS otherwise writes whole pages, with stale bytes where another host has written. */
static int flags_for(const output *file) {
    char folder[PATH_MAX];
    struct statfs system;
    const bool caches_pages = file->shared && asz_path_folder(file->path, folder) == ASZ_OK &&
                              statfs(folder, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
    return O_RDWR | O_CLOEXEC | (caches_pages ? O_DSYNC : 0);
}

/* Every run writes a file of its own making, so bytes cannot mix even on a file system without locks. There
 * the later run takes the name, and the earlier one fails when it comes to commit. */
static asz_status create(output *file) {
    ASZ_TRY(asz_output_check(file->path));
    ASZ_TRY(asz_path_format(&file->partial_path, "%s.partial", file->path));
    ASZ_TRY(remove_leftover(file));
    file->descriptor = open(file->partial_path, flags_for(file) | O_CREAT | O_EXCL, 0666);
    if (file->descriptor < 0)
        return errno == EEXIST ? fail_as_taken(file) : fail_to_write(file->path);
    file->made = fstat(file->descriptor, &file->identity) == 0;
    return is_locked_by_another(file->descriptor) ? fail_as_taken(file) : ASZ_OK;
}

static asz_status create_shared(output *file) {
    file->shared = true;
    return create(file);
}

static asz_status join(output *file) {
    file->shared = true;
    ASZ_TRY(asz_path_format(&file->partial_path, "%s.partial", file->path));
    file->descriptor = open(file->partial_path, flags_for(file) | O_NOFOLLOW);
    return file->descriptor >= 0 ? ASZ_OK : fail_to_write(file->partial_path);
}

static asz_status open_outputs(char *const *paths, int64_t count, asz_status (*make)(output *file),
                               int64_t made_now, bool durable, const asz_pool *pool, asz_outputs **outputs) {
    *outputs = NULL;
    asz_outputs *self = malloc((size_t)asz_size_add(sizeof *self, asz_size_mul(count, sizeof(output))));
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of outputs");
    *self = (asz_outputs){.pool = pool, .durable = durable};
    while (self->count < count) {
        output *file = &self->files[self->count];
        const bool now = self->count < made_now;
        *file = (output){.path = paths[self->count++], .descriptor = -1, .dropped = !now};
        const asz_status status = now ? make(file) : asz_output_check(file->path);
        if (status != ASZ_OK) {
            asz_outputs_close(self);
            return status;
        }
    }
    *outputs = self;
    return ASZ_OK;
}

asz_status asz_outputs_open(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                            asz_outputs **outputs) {
    return open_outputs(paths, count, create, count, durable, pool, outputs);
}

asz_status asz_outputs_open_shared(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                                   asz_outputs **outputs) {
    return open_outputs(paths, count, create_shared, count, durable, pool, outputs);
}

asz_status asz_outputs_join(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                            asz_outputs **outputs) {
    return open_outputs(paths, count, join, count, durable, pool, outputs);
}

asz_status asz_outputs_empty(asz_outputs *outputs, int64_t file) {
    const output *emptied = &outputs->files[file];
    return ftruncate(emptied->descriptor, 0) == 0 ? ASZ_OK : fail_to_write(emptied->path);
}

asz_status asz_outputs_reserve(char *const *paths, int64_t count, const asz_pool *pool,
                               asz_outputs **outputs) {
    ASZ_TRY(open_outputs(paths, count, create, 1, false, pool, outputs));
    if (count > 0)
        asz_outputs_drop(*outputs, 0);
    return ASZ_OK;
}

asz_status asz_outputs_begin(asz_outputs *outputs, int64_t file) {
    outputs->files[file].dropped = false;
    return file > 0 ? create(&outputs->files[file]) : ASZ_OK;
}

asz_status asz_outputs_end(asz_outputs *outputs, int64_t file) {
    output *ended = &outputs->files[file];
    if (file == 0)
        return ASZ_OK;
    const int result = close(ended->descriptor);
    ended->descriptor = -1;
    return result == 0 ? ASZ_OK : fail_to_write(ended->path);
}

asz_status asz_outputs_borrow(int descriptor, bool durable, const asz_pool *pool, asz_outputs **outputs) {
    asz_pipe borrowed;
    *outputs = NULL;
    ASZ_TRY(asz_pipe_take(descriptor, &borrowed));
    *outputs = malloc(sizeof **outputs + sizeof(output));
    if (*outputs == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of outputs");
    **outputs = (asz_outputs){.pool = pool, .durable = durable, .borrowed = borrowed, .count = 1};
    (*outputs)->files[0] = (output){.path = borrowed.name, .descriptor = -1};
    return ASZ_OK;
}

/* Does not wait, and leaves any failure for fsync to report. */
static void start_write_back(const output *file) {
    (void)sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

asz_status asz_outputs_write(asz_outputs *outputs, int64_t file, int64_t offset, const void *data,
                             int64_t bytes) {
    output *target = &outputs->files[file];
    if (outputs->borrowed.name != NULL)
        return offset == outputs->borrowed.position
                   ? asz_pipe_write(&outputs->borrowed, outputs->pool, data, bytes)
                   : ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s can only be written from start to end", target->path);
    for (int64_t done = 0; done < bytes;) {
        ASZ_TRY(asz_pool_check(outputs->pool));
        const int64_t written = asz_min(bytes - done, STRETCH_BYTES);
        if (!asz_write_at(target->descriptor, offset + done, (const char *)data + done, written))
            return fail_to_write(target->path);
        done += written;
        const int64_t before = atomic_fetch_add(&target->bytes_written, written);
        if (outputs->durable && before % STRETCH_BYTES + written >= STRETCH_BYTES)
            start_write_back(target);
    }
    return ASZ_OK;
}

void asz_outputs_drop(asz_outputs *outputs, int64_t file) {
    outputs->files[file].dropped = true;
}

bool asz_outputs_is_dropped(const asz_outputs *outputs, int64_t file) {
    return outputs->files[file].dropped;
}

asz_status asz_outputs_read(const asz_outputs *outputs, int64_t file, int64_t offset, void *data,
                            int64_t bytes) {
    const output *source = &outputs->files[file];
    memset(data, 0, (size_t)bytes);
    if (asz_read_at(source->descriptor, offset, data, bytes) < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read back: %m", source->path);
    return ASZ_OK;
}

const char *asz_outputs_path(const asz_outputs *outputs, int64_t file) {
    return outputs->files[file].path;
}

/* Network file systems report a full disk when a descriptor is closed. Closing a copy keeps the lock. */
static asz_status flush(int descriptor, const char *path, bool durable) {
    if (durable && fsync(descriptor) != 0 && errno != EINVAL)
        return fail_to_write(path);
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0 ? ASZ_OK : fail_to_write(path);
}

asz_status asz_outputs_flush(asz_outputs *outputs) {
    for (int64_t i = 0; i < outputs->count; i++)
        ASZ_TRY(flush(outputs->files[i].descriptor, outputs->files[i].path, outputs->durable));
    return ASZ_OK;
}

/* Network file systems check their caches when a file is opened. */
void asz_outputs_refresh(const asz_outputs *outputs) {
    for (int64_t i = 0; i < outputs->count; i++) {
        const int descriptor = asz_open_to_read(outputs->files[i].partial_path);
        if (descriptor >= 0)
            (void)close(descriptor);
    }
}

static asz_status finish(output *file, bool durable) {
    if (file->dropped)
        return ASZ_OK;
    if (file->descriptor >= 0)
        ASZ_TRY(flush(file->descriptor, file->path, durable));
    if (!holds_partial_name(file, &file->identity))
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: removed or replaced while it was being written",
                        file->partial_path);
    struct stat status;
    file->had_predecessor = lstat(file->path, &status) == 0;
    return asz_output_check(file->path);
}

/* Makes the new names last. Folders that cannot be opened for reading, or synced, have no way to ask. */
static asz_status sync_folder_of(const char *path) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_path_folder(path, folder));
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return ASZ_OK;
    const asz_status status = fsync(descriptor) == 0 || errno == EINVAL ? ASZ_OK : fail_to_write(folder);
    (void)close(descriptor);
    return status;
}

/* After a failure the set must not look complete, so new names go again. A file that has replaced an earlier
 * one is whole, and stays. The first file goes last, since its partial name keeps other runs off the rest. */
static asz_status take_names(asz_outputs *self) {
    asz_status status = ASZ_OK;
    for (int64_t i = 1; i <= self->count && status == ASZ_OK; i++) {
        const output *file = &self->files[i % self->count];
        if (!file->dropped && rename(file->partial_path, file->path) != 0)
            status = fail_to_write(file->path);
    }
    if (status == ASZ_OK && self->durable && self->count > 0)
        status = sync_folder_of(self->files[0].path);
    for (int64_t i = 0; i < self->count && status != ASZ_OK; i++) {
        const output *file = &self->files[i];
        if (!file->had_predecessor && !file->dropped && has_name(&file->identity, file->path))
            (void)unlink(file->path);
    }
    return status;
}

asz_status asz_outputs_commit(asz_outputs *outputs) {
    if (outputs->borrowed.name != NULL)
        return flush(outputs->borrowed.descriptor, outputs->borrowed.name, outputs->durable);
    for (int64_t i = 0; i < outputs->count && outputs->durable; i++)
        start_write_back(&outputs->files[i]);
    for (int64_t i = 0; i < outputs->count; i++) {
        ASZ_TRY(finish(&outputs->files[i], outputs->durable));
        ASZ_TRY(asz_pool_check(outputs->pool));
    }
    return take_names(outputs);
}

void asz_outputs_close(asz_outputs *outputs) {
    for (int64_t i = 0; outputs != NULL && i < outputs->count; i++) {
        const output *file = &outputs->files[i];
        if (file->made && holds_partial_name(file, &file->identity))
            (void)unlink(file->partial_path);
        if (file->descriptor >= 0)
            (void)close(file->descriptor);
        free(file->partial_path);
    }
    free(outputs);
}
