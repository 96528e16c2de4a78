#include "base/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"

enum { WAIT_MILLISECONDS = 50 };

int64_t asz_read_at(int descriptor, int64_t offset, void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(descriptor, (char *)data + done, (size_t)(bytes - done), offset + done));
        if (got <= 0)
            return got < 0 ? -1 : done;
        done += got;
    }
    return bytes;
}

bool asz_write_at(int descriptor, int64_t offset, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(descriptor, (const char *)data + done, (size_t)(bytes - done), offset + done));
        if (written == 0)
            errno = ENOSPC;
        if (written <= 0)
            return false;
        done += written;
    }
    return true;
}

int asz_open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

asz_status asz_read_some(const asz_pool *pool, int descriptor, const char *name, void *data, int64_t room,
                         int64_t *bytes) {
    for (;;) {
        ASZ_TRY(asz_pool_check(pool));
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, WAIT_MILLISECONDS) <= 0)
            continue;
        *bytes = read(descriptor, data, (size_t)room);
        if (*bytes >= 0)
            return ASZ_OK;
        if (errno != EINTR && errno != EAGAIN)
            return ASZ_FAIL(ASZ_IO_ERROR, "cannot read %s: %m", name);
    }
}

asz_status asz_read_file(const asz_pool *pool, const char *path, void *data, int64_t room, int64_t *bytes) {
    *bytes = 0;
    const int descriptor = asz_open_to_read(path);
    if (descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot open %s: %m", path);
    asz_status status = ASZ_OK;
    for (int64_t more = 1; status == ASZ_OK && more > 0 && *bytes < room;) {
        status = asz_read_some(pool, descriptor, path, (char *)data + *bytes, room - *bytes, &more);
        *bytes += status == ASZ_OK ? more : 0;
    }
    (void)close(descriptor);
    return status;
}
