/* Device memory from a caller's allocator. */
#ifndef ASZ_GPU_ALLOCATOR_H
#define ASZ_GPU_ALLOCATOR_H

#include "gpu/stream.h"

/* For work on one stream. Neither waits. */
asz_status asz_allocator_take(const asz_allocator *allocator, const asz_stream *stream, int64_t bytes,
                              void **data);
void asz_allocator_give_back(const asz_allocator *allocator, const asz_stream *stream, void *data,
                             int64_t bytes);

/* For work on any stream, which must be over before the memory is given back. */
asz_status asz_allocator_take_for_all(asz_gpu *gpu, const asz_allocator *allocator, int64_t bytes,
                                      void **data);
void asz_allocator_give_back_from_all(asz_gpu *gpu, const asz_allocator *allocator, void *data,
                                      int64_t bytes);

#endif
