/* Work on a caller's stream, which may be capturing a graph, and may be destroyed as soon as we return. */
#ifndef ASZ_GPU_BORROWED_H
#define ASZ_GPU_BORROWED_H

#include "gpu/stream.h"

/* The stream as it is during one call. */
typedef struct {
    asz_stream stream;
    uint64_t identity;
    bool lasting_identity; /* otherwise a later stream may have the same */
    bool capturing;
    uint64_t capture; /* unique in the process; 0 without one, or if the driver is too old to tell */
    void *graph;      /* null likewise */
} asz_borrowed;

/* `handle` may be null, CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. */
asz_status asz_borrow_stream(asz_gpu *gpu, void *handle, asz_borrowed *borrowed);

/* A point in a borrowed stream that is not capturing. A zeroed one has been reached. */
typedef struct {
    void *event;
    uint64_t identity;
} asz_mark;

/* Holds back the stream's later work until the mark is reached, which costs nothing on its own stream. */
asz_status asz_mark_follow(const asz_mark *mark, const asz_borrowed *borrowed);

/* Moves the mark to the end of the stream's work. After a failure the next asz_finish_noted_work waits for
 * the whole device. Like the three below, it leaves the thread's message alone. */
bool asz_mark_set(asz_mark *mark, const asz_borrowed *borrowed);
bool asz_mark_is_reached(asz_gpu *gpu, const asz_mark *mark);
void asz_mark_close(asz_gpu *gpu, asz_mark *mark);

/* Notes the work queued so far, so that it can be waited for without disturbing the rest of the program. */
void asz_note_work(const asz_borrowed *borrowed);

/* For work that could not be noted. */
void asz_note_unknown_work(asz_gpu *gpu);

/* False if a capture refused the wait. */
bool asz_finish_noted_work(asz_gpu *gpu);

/* Tells when a graph that is being captured, with its copies, has been destroyed and has stopped running.
 * With a driver older than CUDA 11.3 that never happens. */
typedef struct asz_graph_watch asz_graph_watch;

asz_status asz_graph_watch_open(const asz_borrowed *borrowed, asz_graph_watch **watch);
bool asz_graph_is_gone(const asz_graph_watch *watch);
void asz_graph_watch_close(asz_graph_watch *watch);

#endif
