/* Ordering work on a GPU. A wait also reports a fault, or a bad access under ANYSIZE_CHECK=1. */
#ifndef ASZ_GPU_STREAM_H
#define ASZ_GPU_STREAM_H

#include "gpu/device.h"

/* A caller's stream is borrowed by filling this in, and is not closed. */
typedef struct asz_stream {
    asz_gpu *gpu;
    void *handle;            /* a CUstream */
    struct asz_stream *next; /* in the quiet stretch that opened it */
} asz_stream;

typedef struct asz_event asz_event;

asz_status asz_stream_open(asz_gpu *gpu, asz_stream **stream);
/* Waits for the stream's work first. Null is allowed. */
void asz_stream_close(asz_stream *stream);
asz_status asz_stream_wait(asz_stream *stream);

/* An event that was never recorded counts as reached. */
asz_status asz_event_open(asz_gpu *gpu, asz_event **event);
void asz_event_close(asz_event *event);
asz_status asz_event_record(asz_event *event, asz_stream *stream);
asz_status asz_event_wait(asz_event *event);
/* Holds back the stream's later work until the event's latest record is reached. */
asz_status asz_stream_follow(asz_stream *stream, asz_event *event);

#endif
