/* The forward DFT of every length up to 32, in place and in natural order: asz_dft_N(values).
 * The CPU and GPU engines both use these. Every loop has constant bounds, so the values stay in registers. */
#ifndef ASZ_FFT_MATH_BUTTERFLIES_H
#define ASZ_FFT_MATH_BUTTERFLIES_H

#include "dialect/real.h"
#include "fft/math/roots.h"

ASZ_INLINE asz_real asz_constant(double value) {
    return asz_splat((asz_scalar)value);
}

/* sum, difference = a +- b exp(-i angle). Taking out the cosine leaves six fused operations. */
ASZ_INLINE void asz_turn_and_cross(asz_complex a, asz_complex b, double cosine, double sine, asz_complex *sum,
                                   asz_complex *difference) {
    if (sine == 0 || cosine == 0) {
        const asz_complex turned = sine == 0 ? b : asz_times_minus_i(b);
        *sum = asz_add(a, turned);
        *difference = asz_sub(a, turned);
    } else {
        const asz_complex turned = asz_scale_add(asz_constant(sine / cosine), asz_times_minus_i(b), b);
        *sum = asz_scale_add(asz_constant(cosine), turned, a);
        *difference = asz_scale_add(asz_constant(-cosine), turned, a);
    }
}

/* A power of two, from the transforms of its even and odd points. */
#define ASZ_DEFINE_DOUBLED_DFT(n, half)                                                                      \
    ASZ_INLINE void asz_dft_##n(asz_complex *values) {                                                       \
        asz_complex even[half], odd[half];                                                                   \
        ASZ_UNROLL                                                                                           \
        for (int j = 0; j < (half); j++) {                                                                   \
            even[j] = values[j + j];                                                                         \
            odd[j] = values[j + j + 1];                                                                      \
        }                                                                                                    \
        asz_dft_##half(even);                                                                                \
        asz_dft_##half(odd);                                                                                 \
        ASZ_UNROLL                                                                                           \
        for (int k = 0; k < (half); k++)                                                                     \
            asz_turn_and_cross(even[k], odd[k], asz_root_part_32(32 / (n)*k, 0),                             \
                               asz_root_part_32(32 / (n)*k, 1), &values[k], &values[k + (half)]);            \
    }

/* An odd prime. Points j and n - j share a cosine and a sine, and so do bins k and n - k. */
#define ASZ_DEFINE_PRIME_DFT(n)                                                                              \
    ASZ_INLINE void asz_dft_##n(asz_complex *values) {                                                       \
        const asz_complex first = values[0];                                                                 \
        asz_complex sums[(n) / 2 + 1], differences[(n) / 2 + 1];                                             \
        ASZ_UNROLL                                                                                           \
        for (int j = 1; j <= (n) / 2; j++) {                                                                 \
            sums[j] = asz_add(values[j], values[(n)-j]);                                                     \
            differences[j] = asz_times_minus_i(asz_sub(values[j], values[(n)-j]));                           \
            values[0] = asz_add(values[0], sums[j]);                                                         \
        }                                                                                                    \
        ASZ_UNROLL                                                                                           \
        for (int k = 1; k <= (n) / 2; k++) {                                                                 \
            /* The first sine is taken out of `odd`, and comes back fused into the last two operations. */   \
            const double sine = asz_root_part_##n(k, 1);                                                     \
            asz_complex even = asz_scale_add(asz_constant(asz_root_part_##n(k, 0)), sums[1], first);         \
            asz_complex odd = differences[1];                                                                \
            ASZ_UNROLL                                                                                       \
            for (int j = 2; j <= (n) / 2; j++) {                                                             \
                even = asz_scale_add(asz_constant(asz_root_part_##n(j * k, 0)), sums[j], even);              \
                odd = asz_scale_add(asz_constant(asz_root_part_##n(j * k, 1) / sine), differences[j], odd);  \
            }                                                                                                \
            values[k] = asz_scale_add(asz_constant(sine), odd, even);                                        \
            values[(n)-k] = asz_scale_add(asz_constant(-sine), odd, even);                                   \
        }                                                                                                    \
    }

/* n = a b, as b transforms of length a and then a of length b. `point` and `bin` place their inputs and
 * outputs, in terms of i < a and j < b; `between` is what becomes of `z` in the middle. */
#define ASZ_DEFINE_PRODUCT_DFT(n, a, b, point, between, bin)                                                 \
    ASZ_INLINE void asz_dft_##n(asz_complex *values) {                                                       \
        asz_complex rows[a][b];                                                                              \
        ASZ_UNROLL                                                                                           \
        for (int j = 0; j < (b); j++) {                                                                      \
            asz_complex column[a];                                                                           \
            ASZ_UNROLL                                                                                       \
            for (int i = 0; i < (a); i++)                                                                    \
                column[i] = values[(point) % (n)];                                                           \
            asz_dft_##a(column);                                                                             \
            ASZ_UNROLL                                                                                       \
            for (int i = 0; i < (a); i++) {                                                                  \
                const asz_complex z = column[i];                                                             \
                rows[i][j] = between;                                                                        \
            }                                                                                                \
        }                                                                                                    \
        ASZ_UNROLL                                                                                           \
        for (int i = 0; i < (a); i++) {                                                                      \
            asz_dft_##b(rows[i]);                                                                            \
            ASZ_UNROLL                                                                                       \
            for (int j = 0; j < (b); j++)                                                                    \
                values[(bin) % (n)] = rows[i][j];                                                            \
        }                                                                                                    \
    }

/* Coprime factors need no twiddles (Good and Thomas). `unit` is 1 modulo a and 0 modulo b. */
#define ASZ_DEFINE_COPRIME_DFT(n, a, b, unit)                                                                \
    ASZ_DEFINE_PRODUCT_DFT(n, a, b, (b)*i + (a)*j, z, (unit)*i + ((n) + 1 - (unit)) * j)

/* A power of an odd prime, with twiddles from the table of order `roots`. */
#define ASZ_DEFINE_POWER_DFT(n, a, b, roots)                                                                 \
    ASZ_DEFINE_PRODUCT_DFT(                                                                                  \
        n, a, b, (b)*i + j,                                                                                  \
        i == 0 || j == 0                                                                                     \
            ? z                                                                                              \
            : asz_mul(z, asz_make(asz_constant(asz_root_part_##roots((roots) / (n)*i * j, 0)),               \
                                  asz_constant(-asz_root_part_##roots((roots) / (n)*i * j, 1)))),            \
        i + (a)*j)

ASZ_INLINE void asz_dft_1(const asz_complex *values) {
    (void)values;
}

/* These are inside most others, and NVRTC's time grows with the loops that it has to unroll. */
ASZ_INLINE void asz_dft_2(asz_complex *values) {
    const asz_complex first = values[0];
    values[0] = asz_add(first, values[1]);
    values[1] = asz_sub(first, values[1]);
}

ASZ_INLINE void asz_dft_4(asz_complex *values) {
    const asz_complex even[] = {asz_add(values[0], values[2]), asz_sub(values[0], values[2])};
    const asz_complex odd[] = {asz_add(values[1], values[3]),
                               asz_times_minus_i(asz_sub(values[1], values[3]))};
    values[0] = asz_add(even[0], odd[0]);
    values[1] = asz_add(even[1], odd[1]);
    values[2] = asz_sub(even[0], odd[0]);
    values[3] = asz_sub(even[1], odd[1]);
}

ASZ_INLINE void asz_dft_8(asz_complex *values) {
    asz_complex even[] = {values[0], values[2], values[4], values[6]};
    asz_complex odd[] = {values[1], values[3], values[5], values[7]};
    asz_dft_4(even);
    asz_dft_4(odd);
    const double diagonal = asz_root_part_32(4, 0);
    asz_turn_and_cross(even[0], odd[0], 1, 0, &values[0], &values[4]);
    asz_turn_and_cross(even[1], odd[1], diagonal, diagonal, &values[1], &values[5]);
    asz_turn_and_cross(even[2], odd[2], 0, 1, &values[2], &values[6]);
    asz_turn_and_cross(even[3], odd[3], -diagonal, diagonal, &values[3], &values[7]);
}

ASZ_DEFINE_DOUBLED_DFT(16, 8)
ASZ_DEFINE_DOUBLED_DFT(32, 16)
ASZ_DEFINE_PRIME_DFT(3)
ASZ_DEFINE_PRIME_DFT(5)
ASZ_DEFINE_PRIME_DFT(7)
ASZ_DEFINE_PRIME_DFT(11)
ASZ_DEFINE_PRIME_DFT(13)
ASZ_DEFINE_PRIME_DFT(17)
ASZ_DEFINE_PRIME_DFT(19)
ASZ_DEFINE_PRIME_DFT(23)
ASZ_DEFINE_PRIME_DFT(29)
ASZ_DEFINE_PRIME_DFT(31)
ASZ_DEFINE_POWER_DFT(9, 3, 3, 27)
ASZ_DEFINE_POWER_DFT(25, 5, 5, 25)
ASZ_DEFINE_POWER_DFT(27, 3, 9, 27)
ASZ_DEFINE_COPRIME_DFT(6, 2, 3, 3)
ASZ_DEFINE_COPRIME_DFT(10, 2, 5, 5)
ASZ_DEFINE_COPRIME_DFT(12, 4, 3, 9)
ASZ_DEFINE_COPRIME_DFT(14, 2, 7, 7)
ASZ_DEFINE_COPRIME_DFT(15, 3, 5, 10)
ASZ_DEFINE_COPRIME_DFT(18, 2, 9, 9)
ASZ_DEFINE_COPRIME_DFT(20, 4, 5, 5)
ASZ_DEFINE_COPRIME_DFT(21, 3, 7, 7)
ASZ_DEFINE_COPRIME_DFT(22, 2, 11, 11)
ASZ_DEFINE_COPRIME_DFT(24, 8, 3, 9)
ASZ_DEFINE_COPRIME_DFT(26, 2, 13, 13)
ASZ_DEFINE_COPRIME_DFT(28, 4, 7, 21)
ASZ_DEFINE_COPRIME_DFT(30, 6, 5, 25)

#endif
