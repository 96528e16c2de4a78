/* A context with a stream, and the few steps that every test of the core takes. */
#ifndef ASZ_TESTS_GPU_FIXTURE_H
#define ASZ_TESTS_GPU_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>

#include "base/sizes.h"
#include "gpu/memory.h"
#include "support/child.h"
#include "support/gpu.h"

#include <cmocka.h>

#define GPU_TEST(function) cmocka_unit_test_teardown(function, asz_test_reset_knobs)

/* The text of a kernel, written as C. */
#define KERNEL_TEXT(...) "#include \"dialect/kernel.h\"\ntypedef ASZ_SPAN(int) ints;\n" #__VA_ARGS__

typedef struct {
    void *data;
    int64_t count;
} span;

enum { MOST_OWNED = 8 };

/* It owns what the calls below make. */
typedef struct {
    asz_context *context;
    asz_gpu *gpu;
    asz_stream *stream;
    asz_budgets budgets;
    asz_memory buffers[MOST_OWNED];
    asz_kernel *kernels[MOST_OWNED];
    int buffer_count, kernel_count;
} fixture;

/* For a program whose tests all run in children, since this process must not start the driver. Without a GPU
 * it ends the program as skipped. */
void need_gpu_in_children(void);

void fixture_open(fixture *self);
void fixture_close(fixture *self);
asz_kernel *fixture_kernel(fixture *self, asz_kernel_source source);
void *fixture_alloc(fixture *self, int64_t bytes);

/* Closes the fixture and skips the test on a card with less than this to spare. */
void fixture_need_memory(fixture *self, int64_t bytes);

static inline asz_copy one_run(void *to, const void *from, int64_t bytes) {
    return (asz_copy){.to = to, .from = from, .row_bytes = bytes, .rows = 1};
}

/* A buffer of zeros. */
span fixture_ints(fixture *self, int64_t count);

/* These wait for the copy. */
void fixture_upload(fixture *self, void *to, const void *from, int64_t bytes);
void fixture_download(fixture *self, void *to, const void *from, int64_t bytes);

/* Adds `index + 1` to each element of its one argument, a span of ints, in blocks of ADD_THREADS threads. */
enum { ADD_THREADS = 32 };
extern const asz_kernel_source add_index_source;
asz_status launch_add_index(asz_kernel *kernel, asz_stream *stream, span values);
void assert_index_added(fixture *self, span values, int times);

#endif
