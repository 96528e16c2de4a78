/* Work is put off until a wait forces it, and the waiting thread does no more than it must, so that a missing
 * wait shows every time. Different threads may be running different streams. */
#include <stdlib.h>

#include "simgpu.h"

/* It outlives its destruction, since events and other streams may still refer to it. */
struct CUstream_st {
    struct CUstream_st *next;
    simgpu_work *first, *last;
    int64_t queued, finished;
    bool busy, destroyed;
};

struct CUevent_st {
    struct CUevent_st *next;
    asz_cu_stream stream; /* null until it is recorded */
    int64_t count;
};

static struct CUstream_st default_stream;
static asz_cu_stream streams = &default_stream;
static asz_cu_event events;
static int threads_running;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static asz_cu_stream resolve(asz_cu_stream stream) {
    if (stream != NULL && stream->destroyed)
        simgpu_die("a stream was used after it was destroyed");
    return stream != NULL ? stream : &default_stream;
}

void simgpu_queue(asz_cu_stream stream, simgpu_work *work) {
    stream = resolve(stream);
    *(stream->first == NULL ? &stream->first : &stream->last->next) = work;
    stream->last = work;
    stream->queued++;
}

static void retire_first(asz_cu_stream stream) {
    simgpu_work *work = stream->first;
    stream->first = work->next;
    stream->finished++;
    if (work->retire != NULL)
        work->retire(work);
    free(work);
}

// NOLINTNEXTLINE(misc-no-recursion): work waits only for work that was queued before it
static void finish(asz_cu_stream stream, int64_t count) {
    while (stream->finished < count) {
        if (stream->busy) {
            pthread_cond_wait(&progress, &simgpu_lock);
            continue;
        }
        stream->busy = true;
        simgpu_work *work = stream->first;
        if (work->after != NULL)
            finish(work->after, work->after_count);
        if (simgpu_fault == 0)
            simgpu_fault = work->fault;
        if (simgpu_fault == 0 && work->run != NULL) {
            threads_running++;
            pthread_mutex_unlock(&simgpu_lock);
            work->run(work);
            pthread_mutex_lock(&simgpu_lock);
            threads_running--;
        }
        retire_first(stream);
        stream->busy = false;
        pthread_cond_broadcast(&progress);
    }
}

static asz_cu_result wait_for(asz_cu_stream stream, int64_t count) {
    if (stream->finished < count) {
        simgpu_open_memory();
        finish(stream, count);
        simgpu_close_memory();
    }
    return simgpu_fault;
}

void simgpu_wait_until_idle(void) {
    while (threads_running > 0)
        pthread_cond_wait(&progress, &simgpu_lock);
}

static void drop_work(asz_cu_stream stream) {
    while (stream->first != NULL)
        retire_first(stream);
}

int simgpu_drop_streams(void) {
    int count = 0;
    drop_work(&default_stream);
    while (streams != &default_stream) {
        asz_cu_stream stream = streams;
        streams = stream->next;
        drop_work(stream);
        count += !stream->destroyed;
        free(stream);
    }
    for (; events != NULL; count++) {
        asz_cu_event event = events;
        events = event->next;
        free(event);
    }
    return count;
}

asz_cu_result cuCtxSynchronize(void) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    for (asz_cu_stream stream = streams; stream != NULL; stream = stream->next)
        (void)wait_for(stream, stream->queued);
    return simgpu_fault;
}

asz_cu_result cuStreamCreate(asz_cu_stream *stream, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (flags != ASZ_CU_STREAM_NON_BLOCKING)
        simgpu_die("only non-blocking streams are simulated");
    *stream = simgpu_new(sizeof **stream);
    (*stream)->next = streams;
    streams = *stream;
    return 0;
}

asz_cu_result cuStreamDestroy_v2(asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    resolve(stream)->destroyed = true;
    return 0;
}

asz_cu_result cuStreamSynchronize(asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    stream = resolve(stream);
    return wait_for(stream, stream->queued);
}

asz_cu_result cuStreamWaitEvent(asz_cu_stream stream, asz_cu_event event, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (flags != 0)
        return SIMGPU_INVALID_VALUE;
    simgpu_work *work = simgpu_new(sizeof *work);
    *work = (simgpu_work){.after = event->stream, .after_count = event->count};
    simgpu_queue(stream, work);
    return 0;
}

asz_cu_result cuEventCreate(asz_cu_event *event, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    (void)flags;
    *event = simgpu_new(sizeof **event);
    (*event)->next = events;
    events = *event;
    return 0;
}

asz_cu_result cuEventDestroy_v2(asz_cu_event event) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    asz_cu_event *link = &events;
    while (*link != NULL && *link != event)
        link = &(*link)->next;
    if (*link == NULL)
        simgpu_die("an event was destroyed twice");
    *link = event->next;
    free(event);
    return 0;
}

asz_cu_result cuEventRecord(asz_cu_event event, asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    event->stream = resolve(stream);
    event->count = event->stream->queued;
    return 0;
}

asz_cu_result cuEventSynchronize(asz_cu_event event) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    return event->stream != NULL ? wait_for(event->stream, event->count) : 0;
}
