#include "spec/raw/fetcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sizes.h"
#include "spec/raw/disk.h"

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

static void bypass_cache(asz_raw_fetcher *self, bool bypass) {
    self->bypasses_cache = fcntl(self->descriptor, F_SETFL, bypass ? O_DIRECT : 0) == 0 && bypass;
}

static asz_status turn_to(asz_raw_fetcher *self, const asz_raw_file *file) {
    if (file == self->file)
        return ASZ_OK;
    asz_raw_file_close(self->descriptor);
    self->file = file;
    self->found_cold = false;
    ASZ_TRY(asz_raw_file_open(file, &self->descriptor));
    bypass_cache(self, self->ring.data != NULL);
    return ASZ_OK;
}

/* Reads whole pages, of which the file must have `bytes`. Some file systems refuse O_DIRECT only now. */
static asz_status read_pages(asz_raw_fetcher *self, int64_t offset, char *to, int64_t bytes) {
    const int64_t pages = asz_round_up(bytes, ASZ_RAW_PAGE_BYTES);
    for (int64_t done = 0; done < bytes;) {
        const ssize_t result = pread(self->descriptor, to + done, (size_t)(pages - done), offset + done);
        if (result > 0)
            done += result;
        else if (result < 0 && errno == EINVAL && self->bypasses_cache)
            bypass_cache(self, false);
        else if (result == 0 || errno != EINTR)
            return asz_raw_file_failure(self->file, result);
    }
    if (!self->bypasses_cache)
        asz_raw_file_drop(self->descriptor, offset + pages);
    return ASZ_OK;
}

/* Filling a mapping reads into huge pages, at a small part of the cost of advice, and a few MiB beyond its
 * end. */
static bool populate(int descriptor, int64_t offset, int64_t bytes) {
    void *mapping = mmap(NULL, (size_t)bytes, PROT_READ, MAP_SHARED, descriptor, offset);
    if (mapping == MAP_FAILED)
        return false;
    const bool done = madvise(mapping, (size_t)bytes, MADV_HUGEPAGE) == 0 &&
                      madvise(mapping, (size_t)bytes, MADV_POPULATE_READ) == 0;
    (void)munmap(mapping, (size_t)bytes);
    return done;
}

/* The last page tells nothing, since the scan may have read it for the next header. The job's own reads
 * report any failure. */
static void cache_pages(asz_raw_fetcher *self, int64_t offset, int64_t bytes, bool long_stretch) {
    const int64_t probed = offset + asz_max(bytes - 1 - ASZ_RAW_PAGE_BYTES, 0);
    self->found_cold = self->found_cold || asz_raw_residence_of(self->descriptor, probed) != ASZ_RAW_CACHED;
    if (self->found_cold && (!long_stretch || !populate(self->descriptor, offset, bytes)))
        asz_raw_file_advise(self->descriptor, offset, bytes);
}

static bool is_closing(asz_raw_ring *ring) {
    pthread_mutex_lock(&ring->lock);
    const bool closing = ring->closing;
    pthread_mutex_unlock(&ring->lock);
    return closing;
}

/* A page that the last stretch ended in is not read again, since the job may be using it. */
static asz_status fetch(asz_raw_fetcher *self, int64_t origin, int64_t offset, int64_t end) {
    asz_raw_ring *ring = &self->ring;
    offset = asz_max(offset - offset % ASZ_RAW_PAGE_BYTES, ring->filled - origin);
    const bool long_stretch = end - offset >= ASZ_RAW_READ_BYTES / 2;
    while (offset < end && !is_closing(ring)) {
        int64_t bytes = asz_min(end - offset, ASZ_RAW_READ_BYTES);
        if (ring->data != NULL) {
            const int64_t at = (origin + offset) % ring->capacity;
            bytes = asz_min(bytes, ring->capacity - at);
            ASZ_TRY(read_pages(self, offset, ring->data + at, bytes));
        } else
            cache_pages(self, offset, bytes, long_stretch);
        offset += asz_round_up(bytes, ASZ_RAW_PAGE_BYTES);
        asz_raw_ring_publish(ring, origin + offset);
    }
    return ASZ_OK;
}

static asz_status serve(asz_raw_fetcher *self, const asz_raw_request *request) {
    const asz_raw_lines *lines = &request->lines;
    ASZ_TRY(turn_to(self, lines->file));
    for (int64_t i = 0, offset = lines->offset; i < lines->count; i++, offset += lines->pitch)
        ASZ_TRY(fetch(self, request->origin, offset, offset + lines->bytes));
    return ASZ_OK;
}

static bool take_request(asz_raw_fetcher *self, asz_raw_request *request) {
    pthread_mutex_lock(&self->ring.lock);
    while (!self->ring.closing && self->served == self->asked)
        pthread_cond_wait(&self->ring.changed, &self->ring.lock);
    const bool taken = !self->ring.closing;
    if (taken)
        *request = self->requests[self->served++ % ASZ_RAW_REQUESTS];
    pthread_mutex_unlock(&self->ring.lock);
    return taken;
}

static void *work(void *argument) {
    asz_raw_fetcher *self = argument;
    asz_status status = ASZ_OK;
    self->descriptor = -1;
    for (asz_raw_request request; status == ASZ_OK && take_request(self, &request);)
        status = serve(self, &request);
    asz_raw_ring_end(&self->ring, status);
    asz_raw_file_close(self->descriptor);
    return NULL;
}

asz_status asz_raw_fetcher_start(asz_raw_fetcher *fetcher) {
    return asz_raw_ring_start(&fetcher->ring, work, fetcher);
}

int64_t asz_raw_fetcher_room(asz_raw_fetcher *fetcher) {
    pthread_mutex_lock(&fetcher->ring.lock);
    const int64_t room = ASZ_RAW_REQUESTS - (fetcher->asked - fetcher->served);
    pthread_mutex_unlock(&fetcher->ring.lock);
    return room;
}

void asz_raw_fetcher_ask(asz_raw_fetcher *fetcher, asz_raw_request request) {
    pthread_mutex_lock(&fetcher->ring.lock);
    fetcher->requests[fetcher->asked++ % ASZ_RAW_REQUESTS] = request;
    pthread_cond_broadcast(&fetcher->ring.changed);
    pthread_mutex_unlock(&fetcher->ring.lock);
}
