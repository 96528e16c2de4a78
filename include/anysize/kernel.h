/* Kernels of your own: compiled at run time, launched over any number of items, with checked buffers.
 *
 *     ASZ_DECLARE(types, typedef struct { ASZ_SPAN(float) values; float factor; } scale_args;);
 *     const char text[] = ASZ_TEXT(ASZ_EACH(scale, scale_args) {
 *         ASZ_AT(args.values, item) *= args.factor;
 *     });
 *
 *     const asz_kernel_options options = {.name = "scale", .declarations = types, .text = text};
 *     const scale_args args = {.values = {device_pointer, count}, .factor = 2};
 *     status = asz_kernel_compile(context, &options, &kernel);
 *     status = asz_kernel_run(kernel, stream, count, &args, sizeof args);
 *     status = asz_wait(context, stream);
 *
 * All work is in the GPU's primary context, so pointers and streams may as well come from the CUDA runtime,
 * CuPy or PyTorch. A null stream is the default one. Every call is safe from any thread. */
#ifndef ANYSIZE_KERNEL_H
#define ANYSIZE_KERNEL_H

#include <stddef.h>

#include "anysize/anysize.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel's text is CUDA, with int8_t to uint64_t and these, which need no #include:
 *
 *     ASZ_EACH(name, type) {...}     runs once for each int64_t `item` of asz_items(), and sees `args`
 *     ASZ_KERNEL(name, type) {...}   runs on every thread of whole blocks, and sees `args`, asz_items() and
 *         asz_item()                     this thread's item, which may be past the last
 *         asz_block(), asz_thread()      the 64-bit number of its block; its place among ASZ_THREADS
 *         asz_barrier()                  which every thread of the block must reach
 *     ASZ_AT(span, index)            an element, to read or assign
 *     ASZ_USE_SHARED(span, type, offset, count)   points a span `offset` bytes into the block's shared memory
 *
 * With the context's `check` or ANYSIZE_CHECK=1, an ASZ_AT outside its span is not performed, and the next
 * wait names the kernel, the span, the index and the thread. Otherwise ASZ_AT is a plain access. */

/* A buffer with its length. */
#define ASZ_SPAN(type)                                                                                       \
    struct {                                                                                                 \
        type *data;                                                                                          \
        int64_t count;                                                                                       \
    }

/* Quotes code. The host's macros are not expanded in it. */
#define ASZ_TEXT(...) #__VA_ARGS__

/* Declares types and enums for the host, and makes the string `name` of them for kernels. */
#define ASZ_DECLARE(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__

/* A file that a text may #include. */
typedef struct {
    const char *name, *text;
} asz_header;

/* A macro that a text sees, as a 64-bit integer. */
typedef struct {
    const char *name;
    int64_t value;
} asz_kernel_constant;

/* Zero in any field but the first two gives its default. Nothing is kept. */
typedef struct {
    const char *name; /* of one of the text's kernels */
    const char *text;
    const char *declarations;             /* come before the text */
    const asz_header *headers;            /* end with a null name */
    const asz_kernel_constant *constants; /* likewise */
    int threads;                          /* in a block; by default 256 */
    int shared_bytes;                     /* of a block */
} asz_kernel_options;

typedef struct asz_kernel asz_kernel;

/* Takes the kernel from the disk cache, or compiles it. A mistake in the text is ASZ_BAD_ARGUMENT, and the
 * message quotes its line. */
asz_status asz_kernel_compile(asz_context *context, const asz_kernel_options *options, asz_kernel **kernel);

/* Queues a thread for each of `items`, which may be none, and copies `args`. It neither allocates nor waits,
 * so a graph can capture it. */
asz_status asz_kernel_run(asz_kernel *kernel, void *stream, int64_t items, const void *args, size_t bytes);

/* Waits for all the GPU's work first, which ruins any graph that is being captured. Null is allowed. Close
 * kernels, buffers and streams before their context. */
void asz_kernel_close(asz_kernel *kernel);

/* Device memory, which is not cleared. It is charged to the context's `memory`, and jobs get what is left. */
typedef struct {
    void *data;
    int64_t count, bytes;
} asz_buffer;

asz_status asz_buffer_open(asz_context *context, int64_t count, size_t element_bytes, asz_buffer *buffer);

/* Waits like asz_kernel_close. It leaves the buffer zeroed, as a failure to open does, and allows that. */
void asz_buffer_close(asz_context *context, asz_buffer *buffer);

/* These only queue a copy: leave its host side alone until a wait has passed it. A pointer on the wrong side,
 * or a copy past the end of a device allocation, is refused. */
asz_status asz_copy_to_device(asz_context *context, void *stream, void *to, const void *from, int64_t bytes);
asz_status asz_copy_to_host(asz_context *context, void *stream, void *to, const void *from, int64_t bytes);
asz_status asz_copy_on_device(asz_context *context, void *stream, void *to, const void *from, int64_t bytes);

/* A CUstream that does not wait for the default one. Destroying it waits for its work; null is allowed. */
asz_status asz_stream_create(asz_context *context, void **stream);
void asz_stream_destroy(asz_context *context, void *stream);

/* Waits for the stream's work. After a bad access or a fault this and all later work in the context give
 * ASZ_DEVICE_ERROR. A new context recovers from the first, and only a new process from the second. */
asz_status asz_wait(asz_context *context, void *stream);

#ifdef __cplusplus
}
#endif

#endif
