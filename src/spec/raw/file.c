#include "spec/raw/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/formats.h"
#include "base/sizes.h"

enum {
    MOST_PARTS = 512,
    LONGEST_SKIP = 4096,    /* bytes between two lines that cost less to read than another call does */
    ADVICE_BYTES = 1 << 17, /* Linux may ignore what one piece of advice has beyond this */
};

asz_status asz_raw_file_look(const char *path, asz_raw_file *file) {
    struct stat status;
    if (stat(path, &status) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
    ASZ_TRY(asz_check_not_partial(path));
    if (S_ISDIR(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a folder; name the stem of a recording in it", path);
    if (S_ISFIFO(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a pipe, which must be its recording's only file", path);
    if (!S_ISREG(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a device or a socket; only files and pipes are read", path);
    *file = (asz_raw_file){.path = path,
                           .bytes = status.st_size,
                           .device = status.st_dev,
                           .inode = status.st_ino,
                           .modified = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
    return ASZ_OK;
}

asz_status asz_raw_file_open(const asz_raw_file *file, int *descriptor) {
    *descriptor = -1;
    if (file->ring != NULL)
        return ASZ_OK;
    *descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", file->path);
    (void)posix_fadvise(*descriptor, 0, 0, POSIX_FADV_RANDOM);
    struct stat status;
    if (fstat(*descriptor, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode)
        return ASZ_OK;
    (void)close(*descriptor);
    *descriptor = -1;
    return ASZ_FAIL(ASZ_IO_ERROR, "%s was replaced while it was being read", file->path);
}

void asz_raw_file_close(int descriptor) {
    if (descriptor >= 0)
        (void)close(descriptor);
}

asz_status asz_raw_file_failure(const asz_raw_file *file, ssize_t result) {
    return result < 0 ? ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", file->path)
                      : ASZ_FAIL(ASZ_IO_ERROR, "%s was cut short while it was being read", file->path);
}

/* The parts are used up. */
static asz_status scatter(const asz_raw_file *file, int descriptor, int64_t offset, struct iovec *parts,
                          int count) {
    while (count > 0) {
        const ssize_t result = preadv(descriptor, parts, count, offset);
        if (result < 0 && errno == EINTR)
            continue;
        if (result <= 0)
            return asz_raw_file_failure(file, result);
        offset += result;
        size_t bytes = (size_t)result;
        for (; count > 0 && bytes >= parts->iov_len; parts++, count--)
            bytes -= parts->iov_len;
        if (count > 0)
            *parts = (struct iovec){(char *)parts->iov_base + bytes, parts->iov_len - bytes};
    }
    return ASZ_OK;
}

asz_status asz_raw_file_read(const asz_raw_file *file, int descriptor, int64_t offset, void *to,
                             int64_t bytes) {
    if (file->ring != NULL) {
        asz_raw_ring_copy(file->ring, offset, to, bytes);
        return ASZ_OK;
    }
    struct iovec whole = {to, (size_t)bytes};
    return scatter(file, descriptor, offset, &whole, bytes > 0);
}

asz_status asz_raw_file_read_lines(const asz_raw_lines *from, int descriptor, char *to, int64_t pitch) {
    const int64_t skip = from->pitch - from->bytes;
    if (skip == 0 && pitch == from->pitch)
        return asz_raw_file_read(from->file, descriptor, from->offset, to, from->count * pitch);
    const int64_t at_once = skip == 0 ? MOST_PARTS : skip <= LONGEST_SKIP ? MOST_PARTS / 2 : 1;
    char skipped[LONGEST_SKIP];
    struct iovec parts[MOST_PARTS];
    for (int64_t first = 0; first < from->count; first += at_once) {
        int count = 0;
        for (int64_t line = first; line < asz_min(first + at_once, from->count); line++) {
            if (line > first && skip > 0)
                parts[count++] = (struct iovec){skipped, (size_t)skip};
            parts[count++] = (struct iovec){to + line * pitch, (size_t)from->bytes};
        }
        ASZ_TRY(scatter(from->file, descriptor, from->offset + first * from->pitch, parts, count));
    }
    return ASZ_OK;
}

void asz_raw_file_advise(int descriptor, int64_t offset, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += ADVICE_BYTES)
        (void)posix_fadvise(descriptor, offset + done, asz_min(ADVICE_BYTES, bytes - done),
                            POSIX_FADV_WILLNEED);
}

/* It starts from 0 each time, because Linux keeps a large page that the range covers only in part. */
void asz_raw_file_drop(int descriptor, int64_t offset) {
    if (offset > 0)
        (void)posix_fadvise(descriptor, 0, offset, POSIX_FADV_DONTNEED);
}
