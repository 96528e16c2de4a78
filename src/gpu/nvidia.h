/* Our own declarations of the CUDA driver and NVRTC, so that building needs no toolkit. Symbols carry their
 * version, since a bare name gives the oldest ABI. tests/gpu holds all this against NVIDIA's headers. */
#ifndef ASZ_GPU_NVIDIA_H
#define ASZ_GPU_NVIDIA_H

#include <stddef.h>
#include <stdint.h>

typedef unsigned asz_cu_result;
typedef unsigned long long asz_cu_address;
typedef struct CUctx_st *asz_cu_context;
typedef struct CUstream_st *asz_cu_stream;
typedef struct CUevent_st *asz_cu_event;
typedef struct CUmod_st *asz_cu_module;
typedef struct CUfunc_st *asz_cu_function;
typedef struct CUgraph_st *asz_cu_graph;
typedef struct CUgraphNode_st *asz_cu_graph_node;
typedef struct CUuserObject_st *asz_cu_user_object;
typedef struct _nvrtcProgram *asz_nvrtc_program; // NOLINT(bugprone-reserved-identifier): NVIDIA's name
struct CUDA_MEMCPY2D_st;
struct CUuuid_st;

/* One end of a CUDA_MEMCPY2D. */
typedef struct {
    size_t x, y;
    unsigned memory_type;
    const void *host;
    asz_cu_address device;
    void *array;
    size_t pitch;
} asz_cu_copy_end;

typedef struct {
    asz_cu_copy_end from, to;
    size_t row_bytes, rows;
} asz_cu_copy;

/* Each becomes a constant with ASZ_ before its name. */
#define ASZ_CUDA_CONSTANTS(X)                                                                                \
    X(CUDA_SUCCESS, 0)                                                                                       \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                           \
    X(CUDA_ERROR_DEINITIALIZED, 4)                                                                           \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                                                                           \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                             \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                                                     \
    X(CUDA_ERROR_NOT_READY, 600)                                                                             \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                                       \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                                        \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                                  \
    X(CUDA_ERROR_ASSERT, 710)                                                                                \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                                  \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                         \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                                                \
    X(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                                                        \
    X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)                                                            \
    X(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)                                                            \
    X(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, 908)                                                           \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                          \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                                 \
    X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                                                     \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                          \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                                                 \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                                \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                      \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                                          \
    X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                                              \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                             \
    X(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 99)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)                                                \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                                         \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                                    \
    X(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 9)                                                 \
    X(CU_MEMORYTYPE_HOST, 1)                                                                                 \
    X(CU_MEMORYTYPE_DEVICE, 2)                                                                               \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                                   \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                                    \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                                \
    X(CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, 10)                                                   \
    X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                                             \
    X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                                   \
    X(CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                                                      \
    X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1)                                                                \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                                     \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                                                                      \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)                                                                    \
    X(CU_STREAM_CAPTURE_STATUS_INVALIDATED, 2)                                                               \
    X(CU_STREAM_LEGACY, 1)                                                                                   \
    X(CU_STREAM_PER_THREAD, 2)                                                                               \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                             \
    X(CU_EVENT_DISABLE_TIMING, 2)

/* These have no name in older toolkits. */
#define ASZ_CUDA_LATER_CONSTANTS(X)                                                                          \
    X(CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1)                                                                  \
    X(CU_GRAPH_USER_OBJECT_MOVE, 1)                                                                          \
    X(CUDA_ERROR_CONTAINED, 226)                                                                             \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                                                    \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                                                 \
    X(CUDA_ERROR_EXTERNAL_DEVICE, 911)

#define ASZ_DEFINE_CONSTANT(name, value) ASZ_##name = (value),
enum { ASZ_CUDA_CONSTANTS(ASZ_DEFINE_CONSTANT) ASZ_CUDA_LATER_CONSTANTS(ASZ_DEFINE_CONSTANT) };

/* The shared memory that a block gets without asking for more. */
enum { ASZ_CU_PLAIN_SHARED_BYTES = 48 << 10 };

/* All return asz_cu_result, and all are in every driver from CUDA 11.0 on. */
#define ASZ_CUDA_FUNCTIONS(X)                                                                                \
    X(cuInit, unsigned flags)                                                                                \
    X(cuDriverGetVersion, int *version)                                                                      \
    X(cuGetErrorString, asz_cu_result result, const char **text)                                             \
    X(cuDeviceGetCount, int *count)                                                                          \
    X(cuDeviceGet, int *device, int index)                                                                   \
    X(cuDeviceGetName, char *name, int bytes, int device)                                                    \
    X(cuDeviceGetAttribute, int *value, unsigned attribute, int device)                                      \
    X(cuDeviceTotalMem_v2, size_t *bytes, int device)                                                        \
    X(cuDevicePrimaryCtxRetain, asz_cu_context *context, int device)                                         \
    X(cuDevicePrimaryCtxRelease_v2, int device)                                                              \
    X(cuCtxPushCurrent_v2, asz_cu_context context)                                                           \
    X(cuCtxPopCurrent_v2, asz_cu_context *context)                                                           \
    X(cuCtxSynchronize, void)                                                                                \
    X(cuMemGetInfo_v2, size_t *free_bytes, size_t *total_bytes)                                              \
    X(cuMemAlloc_v2, asz_cu_address *address, size_t bytes)                                                  \
    X(cuMemFree_v2, asz_cu_address address)                                                                  \
    X(cuMemAllocHost_v2, void **data, size_t bytes)                                                          \
    X(cuMemFreeHost, void *data)                                                                             \
    X(cuMemHostRegister_v2, void *data, size_t bytes, unsigned flags)                                        \
    X(cuMemHostUnregister, void *data)                                                                       \
    X(cuPointerGetAttributes, unsigned count, unsigned *attributes, void **answers, asz_cu_address address)  \
    X(cuMemcpyHtoDAsync_v2, asz_cu_address to, const void *from, size_t bytes, asz_cu_stream stream)         \
    X(cuMemcpyDtoHAsync_v2, void *to, asz_cu_address from, size_t bytes, asz_cu_stream stream)               \
    X(cuMemcpyDtoDAsync_v2, asz_cu_address to, asz_cu_address from, size_t bytes, asz_cu_stream stream)      \
    X(cuMemcpy2DAsync_v2, const struct CUDA_MEMCPY2D_st *copy, asz_cu_stream stream)                         \
    X(cuMemsetD8Async, asz_cu_address to, unsigned char value, size_t bytes, asz_cu_stream stream)           \
    X(cuStreamCreate, asz_cu_stream *stream, unsigned flags)                                                 \
    X(cuStreamDestroy_v2, asz_cu_stream stream)                                                              \
    X(cuStreamSynchronize, asz_cu_stream stream)                                                             \
    X(cuStreamWaitEvent, asz_cu_stream stream, asz_cu_event event, unsigned flags)                           \
    X(cuStreamIsCapturing, asz_cu_stream stream, unsigned *state)                                            \
    X(cuThreadExchangeStreamCaptureMode, unsigned *mode)                                                     \
    X(cuEventCreate, asz_cu_event *event, unsigned flags)                                                    \
    X(cuEventDestroy_v2, asz_cu_event event)                                                                 \
    X(cuEventRecord, asz_cu_event event, asz_cu_stream stream)                                               \
    X(cuEventQuery, asz_cu_event event)                                                                      \
    X(cuEventSynchronize, asz_cu_event event)                                                                \
    X(cuModuleLoadData, asz_cu_module *module, const void *image)                                            \
    X(cuModuleUnload, asz_cu_module module)                                                                  \
    X(cuModuleGetFunction, asz_cu_function *function, asz_cu_module module, const char *name)                \
    X(cuModuleGetGlobal_v2, asz_cu_address *address, size_t *bytes, asz_cu_module module, const char *name)  \
    X(cuFuncGetAttribute, int *value, unsigned attribute, asz_cu_function function)                          \
    X(cuFuncSetAttribute, asz_cu_function function, unsigned attribute, int value)                           \
    X(cuLaunchKernel, asz_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,           \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, asz_cu_stream stream,     \
      void **parameters, void **extra)

/* Null in older drivers. Those for graphs came with CUDA 11.3, the next with 12.0 and the last with 12.4. */
#define ASZ_CUDA_LATER_FUNCTIONS(X)                                                                          \
    X(cuUserObjectCreate, asz_cu_user_object *object, void *data, void (*destroy)(void *),                   \
      unsigned references, unsigned flags)                                                                   \
    X(cuUserObjectRelease, asz_cu_user_object object, unsigned references)                                   \
    X(cuGraphRetainUserObject, asz_cu_graph graph, asz_cu_user_object object, unsigned references,           \
      unsigned flags)                                                                                        \
    X(cuDeviceGetUuid_v2, struct CUuuid_st *identity, int device)                                            \
    X(cuStreamGetId, asz_cu_stream stream, unsigned long long *number)                                       \
    X(cuFuncGetParamInfo, asz_cu_function function, size_t index, size_t *offset, size_t *bytes)

/* From CUDA 11.3, and still in every driver, though cuda.h now declares only its successor. */
#define ASZ_CUDA_SUPERSEDED_FUNCTIONS(X)                                                                     \
    X(cuStreamGetCaptureInfo_v2, asz_cu_stream stream, unsigned *state, uint64_t *capture,                   \
      asz_cu_graph *graph, const asz_cu_graph_node **dependencies, size_t *dependency_count)

/* All return zero on success, and all are in every NVRTC from 11.2 on. */
#define ASZ_NVRTC_FUNCTIONS(X)                                                                               \
    X(nvrtcVersion, int *major, int *minor)                                                                  \
    X(nvrtcGetNumSupportedArchs, int *count)                                                                 \
    X(nvrtcGetSupportedArchs, int *architectures)                                                            \
    X(nvrtcCreateProgram, asz_nvrtc_program *program, const char *text, const char *name, int header_count,  \
      const char *const *header_texts, const char *const *header_names)                                      \
    X(nvrtcDestroyProgram, asz_nvrtc_program *program)                                                       \
    X(nvrtcCompileProgram, asz_nvrtc_program program, int option_count, const char *const *options)          \
    X(nvrtcGetProgramLogSize, asz_nvrtc_program program, size_t *bytes)                                      \
    X(nvrtcGetProgramLog, asz_nvrtc_program program, char *log)                                              \
    X(nvrtcGetCUBINSize, asz_nvrtc_program program, size_t *bytes)                                           \
    X(nvrtcGetCUBIN, asz_nvrtc_program program, char *cubin)                                                 \
    X(nvrtcGetPTXSize, asz_nvrtc_program program, size_t *bytes)                                             \
    X(nvrtcGetPTX, asz_nvrtc_program program, char *ptx)

#define ASZ_DECLARE_POINTER(name, ...) asz_cu_result (*name)(__VA_ARGS__); // NOLINT(*-macro-parentheses)

typedef struct {
    ASZ_CUDA_FUNCTIONS(ASZ_DECLARE_POINTER)
    ASZ_CUDA_LATER_FUNCTIONS(ASZ_DECLARE_POINTER)
    ASZ_CUDA_SUPERSEDED_FUNCTIONS(ASZ_DECLARE_POINTER)
} asz_cuda_functions;

typedef struct {
    ASZ_NVRTC_FUNCTIONS(ASZ_DECLARE_POINTER)
} asz_nvrtc_functions;

/* Fill `functions` from an open library. They return the name of a symbol that it lacks, or null. */
const char *asz_cuda_bind(void *library, asz_cuda_functions *functions);
const char *asz_nvrtc_bind(void *library, asz_nvrtc_functions *functions);

#endif
