/* The inside of the stand-in for libcuda.so.1. It is stricter than the real driver: what would be a race, a
 * leak or luck on hardware ends the process with a message. docs/testing.md lists its knobs. */
#ifndef ASZ_SIMGPU_SIMGPU_H
#define ASZ_SIMGPU_SIMGPU_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "../support/driver.h"

#define SIMGPU_DECLARE(name, ...) asz_cu_result name(__VA_ARGS__);
ASZ_CUDA_FUNCTIONS(SIMGPU_DECLARE)
ASZ_CUDA_LATER_FUNCTIONS(SIMGPU_DECLARE)
ASZ_CUDA_SUPERSEDED_FUNCTIONS(SIMGPU_DECLARE)
ASZ_TEST_CUDA_FUNCTIONS(SIMGPU_DECLARE)

enum {
    SIMGPU_INVALID_VALUE = 1,
    SIMGPU_INVALID_IMAGE = 200,
    SIMGPU_NO_BINARY_FOR_GPU = 209,
    SIMGPU_INVALID_HANDLE = 400,
    SIMGPU_ILLEGAL_STATE = 401,
    SIMGPU_NOT_FOUND = 500,
    SIMGPU_CAPTURED_EVENT = 907,
};

/* calls.c */

__attribute__((noreturn, format(printf, 1, 2))) void simgpu_die(const char *format, ...);
void *simgpu_new(size_t bytes);
int64_t simgpu_knob(const char *variable, int64_t otherwise);

/* One lock guards the whole driver. It is dropped while a copy or a kernel runs. */
extern pthread_mutex_t simgpu_lock;
extern asz_cu_result simgpu_fault;
extern _Thread_local int simgpu_contexts_pushed;
extern int simgpu_calls_counted, simgpu_failures_injected; /* under the present SIMGPU_FAIL */
extern bool simgpu_leaks_are_excused; /* by the failure of a call without which nothing can be freed */

typedef enum { SIMGPU_ANYWHERE, SIMGPU_IN_CONTEXT, SIMGPU_LAUNCHING } simgpu_need;

/* Opens every call: checks its place in the process's life, injects failures, and locks until it returns. */
#define SIMGPU_CALL(need)                                                                                    \
    __attribute__((cleanup(simgpu_end_call))) const asz_cu_result begun_ =                                   \
        simgpu_begin_call(__func__, need);                                                                   \
    if (begun_ != 0)                                                                                         \
    return begun_

asz_cu_result simgpu_begin_call(const char *function, simgpu_need need);
void simgpu_end_call(const asz_cu_result *begun);
void simgpu_start_process(void);

/* The fault that the present launch is to raise when it runs, or 0. */
asz_cu_result simgpu_take_launch_fault(void);

/* device.c */

extern int simgpu_contexts_retained;

int simgpu_attribute(unsigned attribute);
int simgpu_current_device(void);
int simgpu_architecture(void);
int64_t simgpu_memory_bytes(void);

/* fences.c: memory between two pages that cannot be touched, filled with NaN. */

typedef struct {
    unsigned char *data, *pages;
    size_t bytes, page_bytes;
} simgpu_fenced;

bool simgpu_fence(size_t bytes, size_t alignment, simgpu_fenced *memory);
void simgpu_allow(const simgpu_fenced *memory, bool allowed);
/* Dies if the bytes between the end and the fence were written. */
void simgpu_unfence(const simgpu_fenced *memory, const char *what);

/* memory.c */

typedef enum { SIMGPU_DEVICE, SIMGPU_VARIABLE, SIMGPU_PINNED, SIMGPU_REGISTERED } simgpu_kind;

typedef struct simgpu_region {
    struct simgpu_region *next;
    simgpu_kind kind;
    simgpu_fenced memory; /* fenced only on the device */
    int queued_copies;
    int device;
    bool pooled, managed;
} simgpu_region;

simgpu_region *simgpu_add_region(simgpu_kind kind, simgpu_fenced memory);
void simgpu_remove_region(simgpu_region *region);
simgpu_region *simgpu_find_region(const void *address);

/* Device memory can be touched only while some thread has it open. */
void simgpu_open_memory(void);
void simgpu_close_memory(void);

/* streams.c */

/* The first member of a block from malloc, which the stream frees. */
typedef struct simgpu_work {
    struct simgpu_work *next;
    void (*run)(struct simgpu_work *work);    /* without the lock; not at all after a fault */
    void (*retire)(struct simgpu_work *work); /* with the lock */
    asz_cu_result fault;                      /* raised instead of running */
    asz_cu_stream after;                      /* whose first `after_count` pieces of work come first */
    int64_t after_count;
} simgpu_work;

/* Into the stream's graph, if it is capturing. Work there may run many times, and retires with the graph. */
void simgpu_queue(asz_cu_stream stream, simgpu_work *work);

/* Where the stream keeps its graph while it captures. */
asz_cu_graph *simgpu_capture_of(asz_cu_stream stream);

/* On hardware nothing runs on once a fault has been reported, so callers free memory at once. */
void simgpu_wait_until_idle(void);

/* These free what the context still holds at its last release, and return how many objects that was. */
int simgpu_drop_streams(void);
int simgpu_drop_modules(void);
int simgpu_drop_memory(void);

/* graphs.c */

void simgpu_capture(asz_cu_graph graph, simgpu_work *work);

/* As on hardware, a refusal also ruins the captures that it is due to. */
asz_cu_result simgpu_refusal_of(const char *function);
asz_cu_result simgpu_ruin(asz_cu_graph graph);

/* blocks.c */

typedef struct {
    void (*entry)(int64_t first_block, const void *args, int64_t items);
    int64_t first_block, items;
    void *args;
    unsigned blocks, threads, shared_bytes;
    unsigned blocks_to_run; /* the last ones */
    bool backwards;
} simgpu_grid;

void simgpu_run_grid(const simgpu_grid *grid);

#endif
