/* Freeing things only after the work that may use them. That takes a wait for the whole device, which also
 * ruins any graph that the program is capturing. A quiet stretch does without it. */
#ifndef ASZ_GPU_DISPOSAL_H
#define ASZ_GPU_DISPOSAL_H

#include <pthread.h>

#include "gpu/stream.h"

typedef struct {
    void *outer;
    pthread_mutex_t lock;
    asz_stream *streams;
} asz_quiet;

/* Between these, the thread and its parallel loops wait only for the streams that they have opened since. The
 * caller sees to it that no other work uses what they free. Stretches may nest. */
void asz_quiet_begin(asz_quiet *stretch);
void asz_quiet_end(asz_quiet *stretch);

/* Frees what could not be freed earlier, since a capture refused the wait. */
void asz_gpu_free_leftovers(asz_gpu *gpu);

#endif
