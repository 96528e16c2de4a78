/* Integer arithmetic on the bytes of a word, for GPU kernels. */
#ifndef ASZ_DIALECT_BYTES_H
#define ASZ_DIALECT_BYTES_H

#include "dialect/basics.h"

/* The two bytes in one `half` of each word, in the order first, second, first, second. */
ASZ_INLINE uint32_t asz_zip_bytes(uint32_t first, uint32_t second, int half) {
#ifdef __CUDACC_RTC__
    return __byte_perm(first, second, half == 0 ? 0x5140 : 0x7362);
#else
    const uint32_t a = first >> 16 * half, b = second >> 16 * half;
    return (a & 0xFF) | (b & 0xFF) << 8 | (a & 0xFF00) << 8 | (b & 0xFF00) << 16;
#endif
}

/* Adds the products of two signed 16-bit `factors` and the signed bytes in one `half` of `bytes`. */
ASZ_INLINE int asz_add_byte_products(int sum, uint32_t factors, uint32_t bytes, int half) {
#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 610 &&                                                       \
    100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1204
    return half == 0 ? __dp2a_lo((int)factors, (int)bytes, sum) : __dp2a_hi((int)factors, (int)bytes, sum);
#elif defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 610
    /* An earlier NVRTC may declare those two, and lack their code. */
    int total;
    if (half == 0)
        asm volatile("dp2a.lo.s32.s32 %0, %1, %2, %3;" : "=r"(total) : "r"(factors), "r"(bytes), "r"(sum));
    else
        asm volatile("dp2a.hi.s32.s32 %0, %1, %2, %3;" : "=r"(total) : "r"(factors), "r"(bytes), "r"(sum));
    return total;
#else
    return sum + (int16_t)factors * (int8_t)(bytes >> 16 * half) +
           (int16_t)(factors >> 16) * (int8_t)(bytes >> (16 * half + 8));
#endif
}

#endif
