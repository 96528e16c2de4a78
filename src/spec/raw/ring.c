#include "spec/raw/ring.h"

#include <string.h>

#include "base/sizes.h"

asz_status asz_raw_ring_start(asz_raw_ring *ring, void *(*fill)(void *), void *argument) {
    ASZ_TRY(asz_thread_start(&ring->thread, fill, argument));
    ring->running = true;
    return ASZ_OK;
}

static void tell_and_unlock(asz_raw_ring *ring) {
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
}

void asz_raw_ring_stop(asz_raw_ring *ring) {
    if (!ring->running)
        return;
    pthread_mutex_lock(&ring->lock);
    ring->closing = true;
    tell_and_unlock(ring);
    pthread_join(ring->thread, NULL);
    ring->running = false;
}

void asz_raw_ring_publish(asz_raw_ring *ring, int64_t filled) {
    pthread_mutex_lock(&ring->lock);
    ring->filled = filled;
    tell_and_unlock(ring);
}

void asz_raw_ring_end(asz_raw_ring *ring, asz_status status) {
    pthread_mutex_lock(&ring->lock);
    ring->ended = true;
    asz_failure_keep(&ring->failure, status);
    tell_and_unlock(ring);
}

void asz_raw_ring_release(asz_raw_ring *ring, int64_t position) {
    pthread_mutex_lock(&ring->lock);
    ring->released = asz_max(ring->released, position);
    tell_and_unlock(ring);
}

static void nap(asz_raw_ring *ring) {
    const struct timespec until = asz_clock_after(1e-3 * ASZ_RAW_NAP_MILLISECONDS);
    (void)pthread_cond_clockwait(&ring->changed, &ring->lock, CLOCK_MONOTONIC, &until);
}

asz_status asz_raw_ring_await(asz_raw_ring *ring, int64_t position, asz_raw_wait *wait, int64_t *filled) {
    asz_status status = ASZ_OK;
    pthread_mutex_lock(&ring->lock);
    while (ring->filled < position && !ring->ended && (status = asz_raw_wait_check(wait)) == ASZ_OK)
        nap(ring);
    if (status == ASZ_OK && ring->filled < position)
        status = asz_failure_raise(&ring->failure);
    *filled = ring->filled;
    pthread_mutex_unlock(&ring->lock);
    return status;
}

void asz_raw_ring_copy(const asz_raw_ring *ring, int64_t position, void *to, int64_t bytes) {
    const int64_t at = position % ring->capacity, before_turn = asz_min(bytes, ring->capacity - at);
    memcpy(to, ring->data + at, (size_t)before_turn);
    memcpy((char *)to + before_turn, ring->data, (size_t)(bytes - before_turn));
}
