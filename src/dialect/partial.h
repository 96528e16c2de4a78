/* Loads and stores of less than a whole CPU vector, or of one that lies in pieces. None needs alignment. */
#ifndef ASZ_DIALECT_PARTIAL_H
#define ASZ_DIALECT_PARTIAL_H

#include "dialect/shuffle.h"

enum { ASZ_GROUPS = ASZ_LANES / ASZ_GROUP };

/* The first `count` lanes, for any count from -ASZ_LANES to 2 ASZ_LANES. The others become zero, and their
 * memory is not touched. */
ASZ_INLINE asz_real asz_load_first(const void *from, int count) {
#if ASZ_X86_BITS == 512
    const int words = count * (int)sizeof(asz_scalar) / 4;
    return (asz_real)_mm512_maskz_loadu_ps((__mmask16)(words <= 0 ? 0 : (UINT64_C(1) << words) - 1), from);
#elif ASZ_X86_BITS == 256
    const __m256i words = _mm256_set1_epi32(count * (int)sizeof(asz_scalar) / 4);
    return (asz_real)_mm256_maskload_ps(from,
                                        _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
#else
    asz_real value = {0};
    ASZ_UNROLL
    for (int lane = 0; lane < ASZ_LANES; lane++)
        if (lane < count)
            value[lane] = ((const asz_scalar *)from)[lane];
    return value;
#endif
}

/* Group g comes from `from + offsets[g * spacing]`. Loading it into place saves a shuffle between groups. */
ASZ_INLINE asz_real asz_load_groups(const char *from, const int64_t *offsets, int64_t spacing) {
#define ASZ_GROUP_AT(g) _mm_loadu_ps((const float *)(from + offsets[(g)*spacing]))
#if ASZ_X86_BITS == 512
    const __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(ASZ_GROUP_AT(0)), ASZ_GROUP_AT(1), 1);
    return (asz_real)_mm512_insertf32x4(_mm512_insertf32x4(half, ASZ_GROUP_AT(2), 2), ASZ_GROUP_AT(3), 3);
#elif ASZ_X86_BITS == 256
    return (asz_real)_mm256_insertf128_ps(_mm256_castps128_ps256(ASZ_GROUP_AT(0)), ASZ_GROUP_AT(1), 1);
#else
    asz_real value;
    for (int64_t group = 0; group < ASZ_GROUPS; group++)
        memcpy((char *)&value + 16 * group, from + offsets[group * spacing], 16);
    return value;
#endif
#undef ASZ_GROUP_AT
}

ASZ_INLINE void asz_store_group(void *to, asz_real value, int group) {
#if ASZ_X86_BITS == 512
    const __m512 all = (__m512)value;
    _mm_storeu_ps(to, group == 0   ? _mm512_castps512_ps128(all)
                      : group == 1 ? _mm512_extractf32x4_ps(all, 1)
                      : group == 2 ? _mm512_extractf32x4_ps(all, 2)
                                   : _mm512_extractf32x4_ps(all, 3));
#elif ASZ_X86_BITS == 256
    const __m256 all = (__m256)value;
    _mm_storeu_ps(to, group == 0 ? _mm256_castps256_ps128(all) : _mm256_extractf128_ps(all, 1));
#else
    memcpy(to, (char *)&value + 16 * (int64_t)group, 16);
#endif
}

/* The two vectors that hold `count` pairs, as they lie. */
ASZ_INLINE asz_complex asz_load_two(const void *from, int count) {
    const asz_scalar *second = (const asz_scalar *)from + ASZ_LANES;
    if (count == ASZ_LANES)
        return asz_make(asz_load(from), asz_load(second));
    return asz_make(asz_load_first(from, 2 * count), asz_load_first(second, 2 * count - ASZ_LANES));
}

/* ASZ_LANES pairs of re and im. */
ASZ_INLINE asz_complex asz_load_pairs(const void *from) {
#if ASZ_X86_BITS == 256
    static const int64_t offsets[] = {0, 16, 32, 48};
    asz_complex z = asz_make(asz_load_groups(from, offsets, 2), asz_load_groups(from, offsets + 1, 2));
    asz_unzip_in_groups(&z.re, &z.im);
#else
    asz_complex z = asz_load_two(from, ASZ_LANES);
    asz_unzip(&z.re, &z.im);
#endif
    return z;
}

ASZ_INLINE void asz_store_pairs(void *to, asz_complex z) {
    asz_zip(&z.re, &z.im);
    asz_store(to, z.re);
    asz_store((asz_scalar *)to + ASZ_LANES, z.im);
}

/* Quicker, but in the order of asz_mixed_lane. `count` is from 1 to ASZ_LANES. */
ASZ_INLINE asz_complex asz_load_mixed_pairs(const void *from, int count, bool backwards) {
    asz_complex z = asz_load_two(from, count);
    if (backwards)
        asz_reverse_pairs(&z.re, &z.im);
    asz_unzip_in_groups(&z.re, &z.im);
    return z;
}

ASZ_INLINE void asz_store_mixed_pairs(void *to, asz_complex z, bool backwards) {
    asz_zip_in_groups(&z.re, &z.im);
    if (backwards)
        asz_reverse_pairs(&z.re, &z.im);
    asz_store(to, z.re);
    asz_store((asz_scalar *)to + ASZ_LANES, z.im);
}

ASZ_INLINE asz_complex asz_load_first_pairs(const void *from, int count) {
    asz_complex z = asz_load_two(from, count);
    asz_unzip(&z.re, &z.im);
    return z;
}

ASZ_INLINE void asz_store_first_pairs(void *to, asz_complex z, int count) {
    asz_zip(&z.re, &z.im);
    asz_store_first(to, z.re, 2 * (int64_t)count);
    if (2 * count > ASZ_LANES)
        asz_store_first((asz_scalar *)to + ASZ_LANES, z.im, 2 * count - ASZ_LANES);
}

#endif
