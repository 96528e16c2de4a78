#include "spec/raw/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/formats.h"

asz_status asz_raw_file_look(const char *path, asz_raw_file *file) {
    struct stat status;
    if (stat(path, &status) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
    ASZ_TRY(asz_check_not_partial(path));
    if (S_ISDIR(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a folder; name the stem of a recording in it", path);
    if (!S_ISREG(status.st_mode))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a pipe or a device, and only regular files are read", path);
    *file = (asz_raw_file){path, status.st_size, status.st_dev, status.st_ino};
    return ASZ_OK;
}

asz_status asz_raw_file_open(const asz_raw_file *file, int *descriptor) {
    *descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", file->path);
    struct stat status;
    if (fstat(*descriptor, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode)
        return ASZ_OK;
    (void)close(*descriptor);
    *descriptor = -1;
    return ASZ_FAIL(ASZ_IO_ERROR, "%s was replaced while it was being read", file->path);
}

asz_status asz_raw_file_scatter(const asz_raw_file *file, int descriptor, int64_t offset, struct iovec *parts,
                                int count) {
    while (count > 0) {
        const ssize_t result = preadv(descriptor, parts, count, offset);
        if (result < 0 && errno == EINTR)
            continue;
        if (result < 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", file->path);
        if (result == 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "%s was cut short while it was being read", file->path);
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
    struct iovec whole = {to, (size_t)bytes};
    return asz_raw_file_scatter(file, descriptor, offset, &whole, bytes > 0);
}
