/* asz_real and asz_bits as GCC vectors of ASZ_VECTOR_BYTES. Include dialect/real.h, not this file. */
#ifndef ASZ_DIALECT_VECTOR_H
#define ASZ_DIALECT_VECTOR_H

#define ASZ_LANES ((int)(ASZ_VECTOR_BYTES / sizeof(asz_scalar)))
typedef asz_scalar asz_real __attribute__((vector_size(ASZ_VECTOR_BYTES)));
typedef uint32_t asz_bits __attribute__((vector_size(ASZ_LANES * 4)));
typedef int32_t asz_ints __attribute__((vector_size(ASZ_LANES * 4)));

ASZ_INLINE asz_real asz_splat(asz_scalar value) {
    return value - (asz_real){0};
}

/* Fused under -ffp-contract=fast, where the instruction set allows. */
ASZ_INLINE asz_real asz_fma(asz_real a, asz_real b, asz_real c) {
    return a * b + c;
}

ASZ_INLINE asz_real asz_larger(asz_real a, asz_real b) {
    const __typeof__(a > b) first = a > b;
    return (asz_real)((first & (__typeof__(first))a) | (~first & (__typeof__(first))b));
}

ASZ_INLINE asz_real asz_signed_field(asz_bits word, int low, int width) {
    return __builtin_convertvector((asz_ints)(word << (32 - low - width)) >> (32 - width), asz_real);
}

#endif
