/* The driver's functions that only tests call, as the library's callers would. */
#ifndef ASZ_TESTS_SUPPORT_DRIVER_H
#define ASZ_TESTS_SUPPORT_DRIVER_H

#include "gpu/nvidia.h"

typedef struct CUgraphExec_st *asz_cu_replay;

/* All are in every driver from CUDA 11.4 on. */
#define ASZ_TEST_CUDA_FUNCTIONS(X)                                                                           \
    X(cuMemAllocAsync, asz_cu_address *address, size_t bytes, asz_cu_stream stream)                          \
    X(cuMemAllocManaged, asz_cu_address *address, size_t bytes, unsigned flags)                              \
    X(cuStreamBeginCapture_v2, asz_cu_stream stream, unsigned mode)                                          \
    X(cuStreamEndCapture, asz_cu_stream stream, asz_cu_graph *graph)                                         \
    X(cuGraphInstantiateWithFlags, asz_cu_replay *replay, asz_cu_graph graph, unsigned long long flags)      \
    X(cuGraphLaunch, asz_cu_replay replay, asz_cu_stream stream)                                             \
    X(cuGraphExecDestroy, asz_cu_replay replay)                                                              \
    X(cuGraphDestroy, asz_cu_graph graph)

#endif
