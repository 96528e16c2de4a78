/* Compiling kernels at run time, and launching any amount of work. */
#ifndef ASZ_GPU_KERNEL_H
#define ASZ_GPU_KERNEL_H

#include "anysize/kernel.h"
#include "gpu/stream.h"

enum { ASZ_HEADER_LISTS = 4 };

typedef struct {
    const char *name; /* as given to ASZ_KERNEL */
    const char *text;
    const asz_header *headers[ASZ_HEADER_LISTS]; /* from cmake/Embed.cmake; dialect/ is always there */
    int threads;                                 /* in a block */
    int resident_blocks; /* that a multiprocessor should hold, which caps the registers; 0 is 1 */
    int shared_bytes;
    int carved_bytes; /* of a multiprocessor's L1 cache that should be shared memory; 0 leaves it to the
                         driver */
    bool from_caller; /* some of the text is, so a compile error is ASZ_BAD_ARGUMENT */
    /* For sm_90, NVRTC 12.0 to 12.4 then leave the code unoptimised, rather than end the process. */
    bool crashes_old_optimiser;
} asz_kernel_source;

/* Takes the kernel from the disk cache, or compiles it. Several threads may compile at once. */
asz_status asz_kernel_open(asz_gpu *gpu, const asz_kernel_source *source, asz_kernel **kernel);

/* Queues `blocks` blocks, in as many grids as the device needs; none is allowed. `args` is copied. */
asz_status asz_launch(asz_kernel *kernel, asz_stream *stream, int64_t blocks, const void *args, size_t size);

#endif
