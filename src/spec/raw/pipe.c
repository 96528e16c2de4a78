#include "spec/raw/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file_io.h"
#include "base/machine.h"
#include "base/sizes.h"

enum {
    PIPE_BYTES = 1 << 20, /* the most that Linux grants any user */
    FIRST_CAPACITY = 1 << 16,
};

asz_status asz_raw_pipe_open(asz_raw_file *file, bool is_standard_input, asz_raw_pipe **pipe) {
    asz_raw_pipe *self = *pipe = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to open it", file->path);
    *self = (asz_raw_pipe){ASZ_RAW_NEW_RING, file, -1};
    file->ring = &self->ring;
    /* A named pipe's writer is awaited in naps, like its bytes. */
    self->descriptor =
        is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : asz_open_to_read(file->path);
    if (self->descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", file->path);
    if (isatty(self->descriptor))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s is a terminal; pipe or redirect a recording into it",
                        file->path);
    if (fcntl(self->descriptor, F_GETPIPE_SZ) < PIPE_BYTES)
        (void)fcntl(self->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    return ASZ_OK;
}

void asz_raw_pipe_stop(asz_raw_pipe *pipe) {
    asz_raw_ring_stop(&pipe->ring);
    free(pipe->ring.data);
    pipe->ring.data = NULL;
    if (pipe->descriptor >= 0)
        (void)close(pipe->descriptor);
    pipe->descriptor = -1;
}

void asz_raw_pipe_close(asz_raw_pipe *pipe) {
    if (pipe != NULL)
        asz_raw_pipe_stop(pipe);
    free(pipe);
}

/* Takes what comes within a nap, up to position `limit`. */
static void read_some(asz_raw_pipe *self, int64_t limit) {
    asz_raw_ring *ring = &self->ring;
    if (poll(&(struct pollfd){.fd = self->descriptor, .events = POLLIN}, 1, ASZ_RAW_NAP_MILLISECONDS) <= 0)
        return;
    const int64_t at = ring->filled % ring->capacity;
    const int64_t room = asz_min(asz_min(limit - ring->filled, ring->capacity - at), ASZ_RAW_READ_BYTES);
    const ssize_t bytes = read(self->descriptor, ring->data + at, (size_t)room);
    if (bytes > 0)
        asz_raw_ring_publish(ring, ring->filled + bytes);
    else if (bytes == 0)
        asz_raw_ring_end(ring, ASZ_OK);
    else if (errno != EINTR && errno != EAGAIN)
        asz_raw_ring_end(ring, ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", self->file->path));
}

static void *pump(void *argument) {
    asz_raw_pipe *self = argument;
    asz_raw_ring *ring = &self->ring;
    for (bool goes_on = true; goes_on;) {
        pthread_mutex_lock(&ring->lock);
        while (!ring->closing && ring->filled == ring->released + ring->capacity)
            pthread_cond_wait(&ring->changed, &ring->lock);
        const int64_t limit = ring->released + ring->capacity;
        goes_on = !ring->closing && !ring->ended;
        pthread_mutex_unlock(&ring->lock);
        if (goes_on)
            read_some(self, limit);
    }
    return NULL;
}

/* The ring has not turned yet, so its bytes keep their places. */
static asz_status resize(asz_raw_pipe *self, int64_t capacity) {
    char *data = realloc(self->ring.data, (size_t)capacity);
    if (data == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to hold its blocks", self->file->path);
    self->ring.data = data;
    self->ring.capacity = capacity;
    return ASZ_OK;
}

asz_status asz_raw_pipe_start(asz_raw_pipe *pipe, int64_t capacity) {
    ASZ_TRY(resize(pipe, asz_max(capacity, pipe->ring.filled)));
    return asz_raw_ring_start(&pipe->ring, pump, pipe);
}

static asz_status read_on_demand(asz_raw_pipe *self, int64_t bytes) {
    const asz_raw_ring *ring = &self->ring;
    if (bytes > ring->capacity && bytes - ring->filled > asz_free_host_memory(""))
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: a pipe's blocks are held whole, and these exceed the free memory",
                        self->file->path);
    while (ring->filled < bytes && !ring->ended) {
        ASZ_TRY(asz_pool_check(NULL));
        if (ring->filled == ring->capacity)
            ASZ_TRY(resize(self, asz_max(FIRST_CAPACITY, 2 * ring->capacity)));
        read_some(self, asz_min(bytes + FIRST_CAPACITY, ring->capacity));
    }
    return ASZ_OK;
}

asz_status asz_raw_pipe_reach(asz_raw_pipe *pipe, int64_t bytes, asz_raw_wait *wait) {
    asz_raw_ring *ring = &pipe->ring;
    if (!ring->running)
        ASZ_TRY(read_on_demand(pipe, bytes));
    const int64_t possible = asz_min(bytes, ring->released + ring->capacity);
    ASZ_TRY(asz_raw_ring_await(ring, possible, wait, &pipe->file->bytes));
    pipe->file->complete = pipe->file->bytes < (ring->running ? possible : bytes);
    if (pipe->file->complete || pipe->file->bytes >= bytes)
        return ASZ_OK;
    ASZ_TRY(asz_raw_wait_check(wait));
    return ASZ_FAIL(ASZ_NO_MEMORY, "%s: its headers have grown, and two blocks no longer fit the budget",
                    pipe->file->path);
}
