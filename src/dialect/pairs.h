/* Vectors whose words are pairs of 16-bit integers, which x86 multiplies and adds in one instruction. */
#ifndef ASZ_DIALECT_PAIRS_H
#define ASZ_DIALECT_PAIRS_H

#include "dialect/real.h"

typedef int16_t asz_pairs __attribute__((vector_size(ASZ_VECTOR_BYTES)));
typedef uint16_t asz_unsigned_pairs __attribute__((vector_size(ASZ_VECTOR_BYTES)));
typedef long long asz_x86_integers __attribute__((vector_size(ASZ_VECTOR_BYTES)));

/* The low halves of both words, and the high ones. */
ASZ_INLINE asz_bits asz_join_halves(asz_bits first, asz_bits second, int half) {
    const asz_bits low = half == 0 ? first : first >> 16, high = half == 0 ? second << 16 : second;
#if defined(ASZ_X86) && ASZ_VECTOR_BYTES == 32
    return (asz_bits)_mm256_blend_epi16((__m256i)low, (__m256i)high, 0xAA);
#else
    return (low & 0xFFFF) | (high & 0xFFFF0000);
#endif
}

/* The same two's complement field of both words, which lies within one half of them. */
ASZ_INLINE asz_pairs asz_pair_fields(asz_bits first, asz_bits second, int low, int width) {
    const asz_unsigned_pairs halves = (asz_unsigned_pairs)asz_join_halves(first, second, low / 16);
#if defined(ASZ_X86) && ASZ_VECTOR_BYTES > 16
    if (width == 8 && low % 16 == 0)
        return (asz_pairs)ASZ_X86(maddubs_epi16)(ASZ_X86(set1_epi16)(1), (asz_x86_integers)halves);
#endif
    return (asz_pairs)(halves << (16 - low % 16 - width)) >> (16 - width);
}

/* In each word, the sum of the halves' products. */
ASZ_INLINE asz_ints asz_pair_products(asz_pairs a, asz_pairs b) {
#ifdef ASZ_X86
    return (asz_ints)ASZ_X86(madd_epi16)((asz_x86_integers)a, (asz_x86_integers)b);
#else
    return ((asz_ints)((asz_bits)a << 16) >> 16) * ((asz_ints)((asz_bits)b << 16) >> 16) +
           ((asz_ints)a >> 16) * ((asz_ints)b >> 16);
#endif
}

#endif
