/* The instruction sets that CPU kernels are compiled for; cmake/CpuKernels.cmake has their flags. */
#ifndef ASZ_DIALECT_ISA_H
#define ASZ_DIALECT_ISA_H

#include <stdbool.h>

typedef enum { ASZ_ISA_BASELINE, ASZ_ISA_AVX2, ASZ_ISA_AVX512, ASZ_ISA_COUNT } asz_isa;

enum { ASZ_MOST_LANES = 16, ASZ_CACHE_LINE_BYTES = 64 };

/* Parting two vectors of pairs is cheapest within groups of 16 bytes. This is the pair that a lane then
 * holds. */
static inline int asz_mixed_lane(int lane, int lanes, int scalar_bytes) {
    const int half_group = 8 / scalar_bytes;
    return lane / half_group % 2 * (lanes / 2) + lane / (2 * half_group) * half_group + lane % half_group;
}

/* ASZ_EACH_ISA(X) is X(suffix) for each set that this architecture has, in the order of asz_isa. */
#ifdef __x86_64__
#define ASZ_EACH_ISA(X) X(baseline) X(avx2) X(avx512)
#else
#define ASZ_EACH_ISA(X) X(baseline)
#endif

static inline bool asz_isa_supported(asz_isa isa) {
#ifdef __x86_64__
    if (isa == ASZ_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == ASZ_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    return isa == ASZ_ISA_BASELINE;
}

/* In a kernel's source: the name of its table in the present compilation. */
#define ASZ_VARIANT_NAME(name) ASZ_JOIN_NAMES(name, ASZ_VARIANT)
#define ASZ_JOIN_NAMES(name, suffix) ASZ_PASTE_NAMES(name, suffix)
#define ASZ_PASTE_NAMES(name, suffix) name##_##suffix

#endif
