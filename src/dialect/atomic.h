/* Sums in device memory that several blocks add to at once. Their order, and so their rounding, varies. */
#ifndef ASZ_DIALECT_ATOMIC_H
#define ASZ_DIALECT_ATOMIC_H

#include "dialect/real.h"

/* Adds 1, in shared memory too, and returns the count before. */
// NOLINTNEXTLINE(readability-non-const-parameter): the addition writes it
ASZ_INLINE uint32_t asz_atomic_count(uint32_t *count) {
#ifdef __CUDACC_RTC__
    return atomicAdd(count, 1U);
#else
    return __atomic_fetch_add(count, 1U, __ATOMIC_RELAXED);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): the addition writes it
ASZ_INLINE void asz_atomic_count_wide(uint64_t *count) {
#ifdef __CUDACC_RTC__
    atomicAdd(count, 1ULL);
#else
    __atomic_fetch_add(count, 1U, __ATOMIC_RELAXED);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): the operation writes it
ASZ_INLINE void asz_atomic_set_bits(uint32_t *word, uint32_t bits) {
#ifdef __CUDACC_RTC__
    atomicOr(word, bits);
#else
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it
ASZ_INLINE void asz_atomic_add_real(asz_real *sum, asz_real value) {
#if defined(ASZ_DOUBLE) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
    for (uint64_t seen = 0, expected = 1; seen != expected;) {
        expected = seen;
        seen = atomicCAS((uint64_t *)sum, seen, __double_as_longlong(__longlong_as_double(seen) + value));
    }
#elif !defined(__CUDACC_RTC__)
    for (asz_real seen = 0, next = value;
         !__atomic_compare_exchange(sum, &seen, &next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
        next = seen + value;
#else
    atomicAdd(sum, value);
#endif
}

ASZ_INLINE void asz_atomic_add(asz_complex *sum, asz_complex value) {
#if !defined(ASZ_DOUBLE) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
    asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(sum), "f"(value.re), "f"(value.im));
#else
    asz_atomic_add_real(&sum->re, value.re);
    asz_atomic_add_real(&sum->im, value.im);
#endif
}

#endif
