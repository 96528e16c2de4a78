/* A thread that reads ahead of a job, and the memory that it fills. Bytes have positions that only grow, and
 * lie at their position modulo the capacity. */
#ifndef ASZ_SPEC_RAW_RING_H
#define ASZ_SPEC_RAW_RING_H

#include "spec/raw/wait.h"

/* The largest read, which is long enough for a hard disk's full speed. */
enum { ASZ_RAW_READ_BYTES = 16 << 20 };

typedef struct {
    char *data;
    int64_t capacity;
    pthread_t thread;
    bool running;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    int64_t released, filled; /* what lies between them may be read */
    bool ended, closing;
    asz_failure failure;
} asz_raw_ring;

#define ASZ_RAW_NEW_RING                                                                                     \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

asz_status asz_raw_ring_start(asz_raw_ring *ring, void *(*fill)(void *), void *argument);

/* Ends the thread, if there is one. */
void asz_raw_ring_stop(asz_raw_ring *ring);

/* From the thread. A failure ends the input, and is raised by the first wait for what lies behind it. */
void asz_raw_ring_publish(asz_raw_ring *ring, int64_t filled);
void asz_raw_ring_end(asz_raw_ring *ring, asz_status status);

/* `*filled` falls short of `position` only at the end of the input. */
asz_status asz_raw_ring_await(asz_raw_ring *ring, int64_t position, asz_raw_wait *wait, int64_t *filled);

/* Lets the thread overwrite all before `position`. */
void asz_raw_ring_release(asz_raw_ring *ring, int64_t position);

void asz_raw_ring_copy(const asz_raw_ring *ring, int64_t position, void *to, int64_t bytes);

#endif
