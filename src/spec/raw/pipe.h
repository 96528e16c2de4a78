/* A pipe as a file of which only the latest bytes can be read. Until a job starts its thread, it is read on
 * demand and nothing is dropped. */
#ifndef ASZ_SPEC_RAW_PIPE_H
#define ASZ_SPEC_RAW_PIPE_H

#include "spec/raw/file.h"

typedef struct {
    asz_raw_ring ring;
    asz_raw_file *file;
    int descriptor;
} asz_raw_pipe;

/* Opens the file's path, or standard input, and waits for a writer. Close it even after a failure. */
asz_status asz_raw_pipe_open(asz_raw_file *file, bool is_standard_input, asz_raw_pipe **pipe);

/* Null is allowed. */
void asz_raw_pipe_close(asz_raw_pipe *pipe);

/* The ring gets `capacity` bytes, or as many as it holds already. */
asz_status asz_raw_pipe_start(asz_raw_pipe *pipe, int64_t capacity);

/* Gives back the memory, and lets the writer know that nobody reads. */
void asz_raw_pipe_stop(asz_raw_pipe *pipe);

/* Waits until the file has `bytes` or is complete. */
asz_status asz_raw_pipe_reach(asz_raw_pipe *pipe, int64_t bytes, asz_raw_wait *wait);

#endif
