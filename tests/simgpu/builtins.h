/* What NVRTC has built in, as far as src/dialect uses it. This comes before every kernel's text. */
#ifndef ASZ_SIMGPU_BUILTINS_H
#define ASZ_SIMGPU_BUILTINS_H

#include <math.h>
#include <stddef.h>

#include "running.h"

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
#define __global__
#define __device__
#define __launch_bounds__(threads, blocks)
#define __syncthreads simgpu_barrier
#define __builtin_assume_aligned simgpu_assume_aligned
#define __shared__ SIMGPU_PER_THREAD
// NOLINTEND(bugprone-reserved-identifier)

/* With the line above, this turns the dialect's array into a declaration of the driver's pointer. */
#define asz_shared_memory (*simgpu_shared)

#define threadIdx simgpu_thread
#define blockIdx simgpu_block
#define sincospi simgpu_sincospi
#define atomicCAS __sync_val_compare_and_swap
#define atomicExch(address, value) __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST)

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
typedef union {
    double real;
    long long bits;
} simgpu_double;
#define __double_as_longlong(value) ((simgpu_double){.real = (value)}.bits)
#define __longlong_as_double(value) ((simgpu_double){.bits = (long long)(value)}.real)
// NOLINTEND(bugprone-reserved-identifier)

/* The plain twin would otherwise hide that a card lacks the instruction. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__attribute__((error("this architecture has no such tensor cores"))) void
simgpu_lacking_product(simgpu_tensor_lane *own);
#define simgpu_tensor_product simgpu_lacking_product
#endif

/* This comes after the text. */
#define SIMGPU_EXPORT(name) SIMGPU_EXPORT_EXPANDED(name)
#define SIMGPU_EXPORT_EXPANDED(name)                                                                         \
    const size_t simgpu_args_bytes = sizeof(asz_args_of_##name);                                             \
    void simgpu_entry(int64_t first_block, const void *args, int64_t items) {                                \
        name(first_block, *(const asz_args_of_##name *)args, items);                                         \
    }

#endif
