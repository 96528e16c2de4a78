/* What a C compiler and NVRTC spell differently. */
#ifndef ASZ_DIALECT_BASICS_H
#define ASZ_DIALECT_BASICS_H

#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define ASZ_INLINE static __device__ __forceinline__
#define ASZ_UNROLL _Pragma("unroll")
#define ASZ_NO_UNROLL _Pragma("unroll 1")
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
/* Only the vectorised CPU kernels need constants to reach their loops; elsewhere that is slow to compile. */
#if defined(ASZ_VECTOR_BYTES) && !defined(ASZ_PLAIN_LOOPS)
#define ASZ_INLINE static inline __attribute__((always_inline))
#define ASZ_UNROLL _Pragma("GCC unroll 64")
#else
#define ASZ_INLINE static inline
#define ASZ_UNROLL
#endif
#define ASZ_NO_UNROLL
#endif

#define ASZ_ALIGNED(bytes) __attribute__((aligned(bytes)))

/* A buffer with its length, as kernels take it and anysize/kernel.h repeats it. Give the type a name:
 * typedef ASZ_SPAN(float) float_span. */
#define ASZ_SPAN(type)                                                                                       \
    struct {                                                                                                 \
        type *data;                                                                                          \
        int64_t count;                                                                                       \
    }

#endif
