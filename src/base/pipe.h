/* Writing to a descriptor that someone else opened, and whose reader may stall or leave. */
#ifndef ASZ_BASE_PIPE_H
#define ASZ_BASE_PIPE_H

#include "base/pool.h"

typedef struct {
    int descriptor;
    int capacity; /* in bytes, or 0 if it is no pipe */
    const char *name;
    int64_t position;
} asz_pipe;

/* Refuses a terminal, and a descriptor that cannot be written. */
asz_status asz_pipe_take(int descriptor, asz_pipe *pipe);

/* Waits for the reader until `pool` is interrupted. Call it where SIGPIPE is blocked or ignored. */
asz_status asz_pipe_write(asz_pipe *pipe, const asz_pool *pool, const void *data, int64_t bytes);

#endif
