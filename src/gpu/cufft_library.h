/* cuFFT's library: opened on first use, never closed, and left alone during exit. The declarations are our
 * own, and tests/gpu holds them against cufft.h. */
#ifndef ASZ_GPU_CUFFT_LIBRARY_H
#define ASZ_GPU_CUFFT_LIBRARY_H

#include "anysize/anysize.h"
#include "gpu/nvidia.h"

struct float2;
struct double2;

#define ASZ_CUFFT_CONSTANTS(X)                                                                               \
    X(CUFFT_SUCCESS, 0)                                                                                      \
    X(CUFFT_ALLOC_FAILED, 2)                                                                                 \
    X(CUFFT_INVALID_VALUE, 4)                                                                                \
    X(CUFFT_INTERNAL_ERROR, 5)                                                                               \
    X(CUFFT_EXEC_FAILED, 6)                                                                                  \
    X(CUFFT_INVALID_SIZE, 8)                                                                                 \
    X(CUFFT_NOT_SUPPORTED, 16)                                                                               \
    X(CUFFT_C2C, 0x29)                                                                                       \
    X(CUFFT_R2C, 0x2a)                                                                                       \
    X(CUFFT_C2R, 0x2c)                                                                                       \
    X(CUFFT_Z2Z, 0x69)                                                                                       \
    X(CUFFT_D2Z, 0x6a)                                                                                       \
    X(CUFFT_Z2D, 0x6c)                                                                                       \
    X(CUFFT_FORWARD, -1)                                                                                     \
    X(CUFFT_INVERSE, 1)

enum { ASZ_CUFFT_CONSTANTS(ASZ_DEFINE_CONSTANT) };

/* All return zero on success. */
#define ASZ_CUFFT_FUNCTIONS(X)                                                                               \
    X(cufftCreate, int *plan)                                                                                \
    X(cufftDestroy, int plan)                                                                                \
    X(cufftSetAutoAllocation, int plan, int allocates)                                                       \
    X(cufftMakePlanMany64, int plan, int rank, long long *lengths, long long *input_extents,                 \
      long long input_stride, long long input_distance, long long *output_extents, long long output_stride,  \
      long long output_distance, unsigned type, long long batch, size_t *scratch_bytes)                      \
    X(cufftSetStream, int plan, asz_cu_stream stream)                                                        \
    X(cufftSetWorkArea, int plan, void *scratch)                                                             \
    X(cufftExecC2C, int plan, struct float2 *input, struct float2 *output, int direction)                    \
    X(cufftExecR2C, int plan, float *input, struct float2 *output)                                           \
    X(cufftExecC2R, int plan, struct float2 *input, float *output)                                           \
    X(cufftExecZ2Z, int plan, struct double2 *input, struct double2 *output, int direction)                  \
    X(cufftExecD2Z, int plan, double *input, struct double2 *output)                                         \
    X(cufftExecZ2D, int plan, struct double2 *input, double *output)

typedef struct {
    ASZ_CUFFT_FUNCTIONS(ASZ_DECLARE_POINTER)
} asz_cufft_functions;

/* Valid once asz_cufft_load has succeeded. */
extern asz_cufft_functions asz_cufft;

/* Needs the driver open. ASZ_NO_DEVICE, with how to get one, if there is no cuFFT that suits it. */
asz_status asz_cufft_load(void);

/* cuFFT adds exit handlers when it first plans, which ours must come before. */
void asz_cufft_note_planning(void);

/* ASZ_NO_DEVICE in a forked child, and from just before cuFFT's exit handlers take it apart. */
asz_status asz_cufft_check_reach(void);
bool asz_cufft_is_exiting(void);

/* As asz_cuda_bind. */
const char *asz_cufft_bind(void *library, asz_cufft_functions *functions);

#endif
