/* Packed voltages to numbers. They keep the recorder's units; asz_spec_power_scale converts the sums. */
#ifndef ASZ_SPEC_MATH_UNPACK_H
#define ASZ_SPEC_MATH_UNPACK_H

#include "dialect/real.h"

#define ASZ_TWO_BIT_OUTER_LEVEL 3.335875F

/* Floats are multiplied by this as they are filtered, so that the coefficients' size cannot overflow a sum.
 */
#define ASZ_SPEC_FLOAT_GAIN (1.0F / (1 << 15))

/* Codes 0 to 3 mean +outer, +1, -1, -outer: a line through the inner two, and a step for the outer two. */
ASZ_INLINE asz_real asz_two_bit_level(asz_bits word, int low) {
    const asz_real line = asz_fma(asz_signed_field(~word ^ (2U << low), low, 2), asz_splat(2), asz_splat(1));
    const asz_real clamped = -asz_larger(-asz_larger(line, asz_splat(-1)), asz_splat(-1));
    return asz_fma(line - clamped, asz_splat((ASZ_TWO_BIT_OUTER_LEVEL - 1) / 2), clamped);
}

/* If `symmetric`, the most negative 8- and 16-bit codes count as their neighbours, as they do in rawspec. */
ASZ_INLINE asz_real asz_unpack_real(asz_bits word, int low, int bits, bool symmetric) {
    if (bits == 2)
        return asz_two_bit_level(word, low);
    return bits > 4 && symmetric ? asz_symmetric_field(word, low, bits) : asz_signed_field(word, low, bits);
}

/* The complex number at `place` among those in a little-endian word. Within a byte the first is on top. */
ASZ_INLINE asz_complex asz_unpack_complex(asz_bits word, int place, int bits, bool symmetric) {
    const int low = 2 * bits * (bits == 2 ? place ^ 1 : place);
    const asz_real lower = asz_unpack_real(word, low, bits, symmetric);
    const asz_real upper = asz_unpack_real(word, low + bits, bits, symmetric);
    return bits < 8 ? asz_make(upper, lower) : asz_make(lower, upper);
}

ASZ_INLINE asz_complex asz_unpack(asz_bits word, int place, int bits) {
    return asz_unpack_complex(word, place, bits, true);
}

/* Brings a power to rawspec's scale, on which 4- and 8-bit voltages are divided by 127. */
ASZ_INLINE double asz_spec_power_scale(int bits) {
    return bits == 2 ? 1 : bits == 16 ? 1 / (32767.0 * 32767.0) : 1 / (127.0 * 127.0);
}

#endif
