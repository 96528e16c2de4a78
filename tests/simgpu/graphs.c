/* Capturing one stream's work as a graph, and replaying it. */
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "simgpu.h"

struct CUuserObject_st {
    struct CUuserObject_st *next;
    void (*destroy)(void *data);
    void *data;
};

/* A graph's replay is the graph itself, with one more reference. So is a queued launch. */
struct CUgraph_st {
    struct CUgraph_st *next_capture;
    uint64_t number;
    unsigned mode;
    pthread_t thread;
    bool ruined;
    int references;
    simgpu_work *first, **end;
    asz_cu_user_object objects;
};

typedef struct {
    simgpu_work work;
    asz_cu_graph graph;
} queued_replay;

static asz_cu_graph captures;
static _Thread_local unsigned thread_mode = ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL;

asz_cu_result simgpu_ruin(asz_cu_graph graph) {
    graph->ruined = true;
    return ASZ_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

/* What NVIDIA calls potentially unsafe. */
static bool is_unsafe(const char *function) {
    static const char *const names[] = {"cuMemAlloc_v2",       "cuMemAllocManaged",  "cuMemFree_v2",
                                        "cuMemAllocHost_v2",   "cuMemFreeHost",      "cuMemHostRegister_v2",
                                        "cuMemHostUnregister", "cuModuleLoadData",   "cuModuleUnload",
                                        "cuStreamSynchronize", "cuEventSynchronize", "cuEventQuery"};
    for (int i = 0; i < ASZ_COUNT_OF(names); i++)
        if (strcmp(function, names[i]) == 0)
            return true;
    return false;
}

static bool binds_this_thread(asz_cu_graph capture) {
    if (thread_mode == ASZ_CU_STREAM_CAPTURE_MODE_RELAXED ||
        capture->mode == ASZ_CU_STREAM_CAPTURE_MODE_RELAXED)
        return false;
    return pthread_equal(capture->thread, pthread_self()) ||
           (thread_mode == ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL &&
            capture->mode == ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL);
}

/* No mode allows a wait for the whole device. */
asz_cu_result simgpu_refusal_of(const char *function) {
    asz_cu_result result = 0;
    for (asz_cu_graph capture = captures; capture != NULL; capture = capture->next_capture)
        if (strcmp(function, "cuCtxSynchronize") == 0 || (is_unsafe(function) && binds_this_thread(capture)))
            result = simgpu_ruin(capture);
    return result;
}

asz_cu_result cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    const unsigned before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return 0;
}

void simgpu_capture(asz_cu_graph graph, simgpu_work *work) {
    *graph->end = work;
    graph->end = &work->next;
}

static void let_go(asz_cu_graph graph) {
    if (--graph->references > 0)
        return;
    for (simgpu_work *work = graph->first, *next = NULL; work != NULL; work = next) {
        next = work->next;
        if (work->retire != NULL)
            work->retire(work);
        free(work);
    }
    for (asz_cu_user_object object = graph->objects, next = NULL; object != NULL; object = next) {
        next = object->next;
        object->destroy(object->data);
        free(object);
    }
    free(graph);
}

asz_cu_result cuStreamBeginCapture_v2(asz_cu_stream stream, unsigned mode) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    static uint64_t begun;
    if ((uintptr_t)stream <= ASZ_CU_STREAM_LEGACY)
        return ASZ_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (*simgpu_capture_of(stream) != NULL)
        return SIMGPU_ILLEGAL_STATE;
    asz_cu_graph graph = simgpu_new(sizeof *graph);
    *graph = (struct CUgraph_st){.next_capture = captures,
                                 .number = ++begun,
                                 .mode = mode,
                                 .thread = pthread_self(),
                                 .references = 1,
                                 .end = &graph->first};
    *simgpu_capture_of(stream) = captures = graph;
    return 0;
}

asz_cu_result cuStreamEndCapture(asz_cu_stream stream, asz_cu_graph *graph) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    *graph = *simgpu_capture_of(stream);
    if (*graph == NULL)
        return SIMGPU_ILLEGAL_STATE;
    *simgpu_capture_of(stream) = NULL;
    asz_cu_graph *link = &captures;
    while (*link != *graph)
        link = &(*link)->next_capture;
    *link = (*graph)->next_capture;
    if (!(*graph)->ruined)
        return 0;
    let_go(*graph);
    *graph = NULL;
    return ASZ_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

static unsigned state_of(asz_cu_graph capture) {
    if (capture == NULL)
        return ASZ_CU_STREAM_CAPTURE_STATUS_NONE;
    return capture->ruined ? ASZ_CU_STREAM_CAPTURE_STATUS_INVALIDATED : ASZ_CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

asz_cu_result cuStreamIsCapturing(asz_cu_stream stream, unsigned *state) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    *state = state_of(*simgpu_capture_of(stream));
    return 0;
}

asz_cu_result cuStreamGetCaptureInfo_v2(asz_cu_stream stream, unsigned *state, uint64_t *capture,
                                        asz_cu_graph *graph, const asz_cu_graph_node **dependencies,
                                        size_t *dependency_count) { // NOLINT(readability-non-const-parameter)
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (dependencies != NULL || dependency_count != NULL)
        simgpu_die("a capture's dependencies are not simulated");
    *state = state_of(*simgpu_capture_of(stream));
    if (*state == ASZ_CU_STREAM_CAPTURE_STATUS_ACTIVE) {
        *graph = *simgpu_capture_of(stream);
        *capture = (*graph)->number;
    }
    return 0;
}

asz_cu_result cuUserObjectCreate(asz_cu_user_object *object, void *data, void (*destroy)(void *),
                                 unsigned references, unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (references != 1 || flags != ASZ_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        return SIMGPU_INVALID_VALUE;
    *object = simgpu_new(sizeof **object);
    **object = (struct CUuserObject_st){.destroy = destroy, .data = data};
    return 0;
}

asz_cu_result cuUserObjectRelease(asz_cu_user_object object, unsigned references) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (references != 1)
        return SIMGPU_INVALID_VALUE;
    object->destroy(object->data);
    free(object);
    return 0;
}

asz_cu_result cuGraphRetainUserObject(asz_cu_graph graph, asz_cu_user_object object, unsigned references,
                                      unsigned flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (references != 1 || flags != ASZ_CU_GRAPH_USER_OBJECT_MOVE)
        simgpu_die("only a user object with one owner is simulated");
    object->next = graph->objects;
    graph->objects = object;
    return 0;
}

asz_cu_result cuGraphInstantiateWithFlags(asz_cu_replay *replay, asz_cu_graph graph,
                                          unsigned long long flags) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (graph == NULL || flags != 0)
        return SIMGPU_INVALID_VALUE;
    graph->references++;
    *replay = (asz_cu_replay)graph;
    return 0;
}

static void run_replay(simgpu_work *replay) {
    for (simgpu_work *work = ((queued_replay *)replay)->graph->first; work != NULL; work = work->next)
        if (work->run != NULL)
            work->run(work);
}

static void retire_replay(simgpu_work *replay) {
    let_go(((queued_replay *)replay)->graph);
}

asz_cu_result cuGraphLaunch(asz_cu_replay replay, asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    queued_replay *queued = simgpu_new(sizeof *queued);
    *queued = (queued_replay){{.run = run_replay, .retire = retire_replay}, (asz_cu_graph)replay};
    queued->graph->references++;
    simgpu_queue(stream, &queued->work);
    return 0;
}

asz_cu_result cuGraphExecDestroy(asz_cu_replay replay) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    let_go((asz_cu_graph)replay);
    return 0;
}

asz_cu_result cuGraphDestroy(asz_cu_graph graph) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    let_go(graph);
    return 0;
}
