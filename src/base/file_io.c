#include "base/file_io.h"

#include <errno.h>
#include <unistd.h>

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
