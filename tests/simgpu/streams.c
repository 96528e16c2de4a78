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
    unsigned long long number;
    asz_cu_graph capture;
};

struct CUevent_st {
    struct CUevent_st *next;
    asz_cu_stream stream; /* null until it is recorded */
    int64_t count;
    asz_cu_graph capture; /* in which it was last recorded */
};

static struct CUstream_st default_stream;
static asz_cu_stream streams = &default_stream;
static asz_cu_event events;
static int threads_running;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static unsigned long long streams_made;
static int lives; /* of the context, which takes all streams with it */

static asz_cu_stream make_stream(void) {
    asz_cu_stream stream = simgpu_new(sizeof *stream);
    *stream = (struct CUstream_st){.next = streams, .number = ++streams_made};
    streams = stream;
    return stream;
}

/* Unlike hardware's, it does not take turns with the legacy stream. */
static asz_cu_stream stream_of_this_thread(void) {
    static _Thread_local asz_cu_stream own;
    static _Thread_local int life;
    if (own == NULL || life != lives) {
        own = make_stream();
        own->destroyed = true; /* so it is no leak */
        life = lives;
    }
    return own;
}

static asz_cu_stream resolve(asz_cu_stream stream) {
    if ((uintptr_t)stream <= ASZ_CU_STREAM_LEGACY)
        return &default_stream;
    if ((uintptr_t)stream == ASZ_CU_STREAM_PER_THREAD)
        return stream_of_this_thread();
    if (stream->destroyed)
        simgpu_die("a stream was used after it was destroyed");
    return stream;
}

asz_cu_graph *simgpu_capture_of(asz_cu_stream stream) {
    return &resolve(stream)->capture;
}

void simgpu_queue(asz_cu_stream stream, simgpu_work *work) {
    stream = resolve(stream);
    if (stream->capture != NULL) {
        simgpu_capture(stream->capture, work);
        return;
    }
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
    lives++;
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
    *stream = make_stream();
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
    return stream->capture != NULL ? simgpu_ruin(stream->capture) : wait_for(stream, stream->queued);
}

asz_cu_result cuStreamGetId(asz_cu_stream stream, unsigned long long *number) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    stream = resolve(stream);
    *number = stream->number;
    return stream->capture != NULL ? simgpu_ruin(stream->capture) : 0;
}

asz_cu_result cuStreamWaitEvent(asz_cu_stream stream, asz_cu_event event, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (flags != 0)
        return SIMGPU_INVALID_VALUE;
    asz_cu_graph capture = resolve(stream)->capture;
    if (event->capture != NULL && event->capture != capture)
        simgpu_die("a capture of several streams is not simulated");
    if (capture != NULL)
        return event->capture == capture || event->stream == NULL ? 0 : simgpu_ruin(capture);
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
    event->capture = event->stream->capture;
    return 0;
}

asz_cu_result cuEventQuery(asz_cu_event event) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (event->capture != NULL)
        return SIMGPU_CAPTURED_EVENT;
    return event->stream == NULL || event->stream->finished >= event->count ? 0 : ASZ_CUDA_ERROR_NOT_READY;
}

asz_cu_result cuEventSynchronize(asz_cu_event event) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (event->capture != NULL)
        return SIMGPU_CAPTURED_EVENT;
    return event->stream != NULL ? wait_for(event->stream, event->count) : 0;
}
