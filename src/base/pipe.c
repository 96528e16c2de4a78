#include "base/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

enum { WANTED_CAPACITY = 1 << 20, MILLISECONDS_BETWEEN_LOOKS = 100 };

static asz_status fail_to_write(const asz_pipe *pipe) {
    if (errno == EPIPE)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: its reader closed it before the end", pipe->name);
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: %m", pipe->name);
}

asz_status asz_pipe_take(int descriptor, asz_pipe *pipe) {
    *pipe = (asz_pipe){descriptor,
                       .name = descriptor == STDOUT_FILENO ? "standard output" : "the output's descriptor"};
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s is not open for writing", pipe->name);
    /* mpirun gives each rank a terminal, but one that passes every byte as it is. */
    struct termios terminal;
    if (tcgetattr(descriptor, &terminal) == 0 && (terminal.c_oflag & ONLCR) != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s is a terminal, and the data are binary; send them to a pipe or a file",
                        pipe->name);
    pipe->capacity = (int)asz_max(0, fcntl(descriptor, F_GETPIPE_SZ));
    if (pipe->capacity > 0 && pipe->capacity < WANTED_CAPACITY)
        pipe->capacity = (int)asz_max(pipe->capacity, fcntl(descriptor, F_SETPIPE_SZ, WANTED_CAPACITY));
    return ASZ_OK;
}

/* A write that blocks would not see an interrupt, and O_NONBLOCK would reach all who share the descriptor. So
 * a pipe gets half of what it seems to have room for: its pages may be only partly filled. */
static int64_t bytes_that_fit(const asz_pipe *pipe) {
    int unread = 0;
    if (pipe->capacity == 0 || ioctl(pipe->descriptor, FIONREAD, &unread) != 0)
        return WANTED_CAPACITY;
    return asz_max(1, (pipe->capacity - unread) / 2 / PIPE_BUF) * PIPE_BUF;
}

asz_status asz_pipe_write(asz_pipe *pipe, const asz_pool *pool, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        ASZ_TRY(asz_pool_check(pool));
        if (poll(&(struct pollfd){pipe->descriptor, POLLOUT}, 1, MILLISECONDS_BETWEEN_LOOKS) == 0)
            continue;
        const ssize_t written = write(pipe->descriptor, (const char *)data + done,
                                      (size_t)asz_min(bytes - done, bytes_that_fit(pipe)));
        if (written < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (written == 0)
            errno = ENOSPC;
        if (written <= 0)
            return fail_to_write(pipe);
        done += written;
    }
    pipe->position += bytes;
    return ASZ_OK;
}
