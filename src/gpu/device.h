/* One GPU, in its primary context. Every call on it is safe from any thread. After a device fault, and in a
 * forked child, calls fail at once and freeing touches host memory only. */
#ifndef ASZ_GPU_DEVICE_H
#define ASZ_GPU_DEVICE_H

#include "anysize/anysize.h"

typedef struct asz_gpu asz_gpu;

typedef struct {
    int architecture; /* 90 for sm_90 */
    int multiprocessors;
    int threads_per_block, threads_per_multiprocessor, blocks_per_multiprocessor;
    int registers_per_multiprocessor;
    int shared_bytes_per_block, shared_bytes_per_multiprocessor;
    int64_t cache_bytes;
} asz_gpu_limits;

asz_status asz_gpu_open(int index, asz_gpu **gpu);
void asz_gpu_close(asz_gpu *gpu);

/* Does what ANYSIZE_CHECK=1 does. Call it before any kernel is opened. */
asz_status asz_gpu_check_accesses(asz_gpu *gpu);

const asz_gpu_limits *asz_gpu_limits_of(const asz_gpu *gpu);
const char *asz_gpu_name(const asz_gpu *gpu);
int64_t asz_gpu_memory_bytes(const asz_gpu *gpu);

/* No two cards, or parts of one, have the same. A driver before CUDA 11.4 leaves it as it is. */
typedef struct {
    char bytes[16];
} asz_gpu_identity;

asz_status asz_gpu_identity_of(const asz_gpu *gpu, asz_gpu_identity *identity);

/* False after a fault, in a forked child and during exit. */
bool asz_gpu_takes_work(const asz_gpu *gpu);

/* An estimate: other programs change it, and not all of it may be allocatable. */
asz_status asz_gpu_free_memory(asz_gpu *gpu, int64_t *bytes);

#endif
