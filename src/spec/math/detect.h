/* Spectra to powers, and their sums to the planes of a row. */
#ifndef ASZ_SPEC_MATH_DETECT_H
#define ASZ_SPEC_MATH_DETECT_H

#include "dialect/real.h"

ASZ_INLINE asz_real asz_add_power(asz_real sum, asz_complex z) {
    return asz_fma(z.re, z.re, asz_fma(z.im, z.im, sum));
}

/* Adds |x|^2, |y|^2 and the two parts of x conj(y) to four sums. */
ASZ_INLINE void asz_add_cross_powers(asz_real *sums, asz_complex x, asz_complex y) {
    sums[0] = asz_add_power(sums[0], x);
    sums[1] = asz_add_power(sums[1], y);
    sums[2] = asz_fma(x.re, y.re, asz_fma(x.im, y.im, sums[2]));
    sums[3] = asz_fma(x.im, y.re, asz_fma(-x.re, y.im, sums[3]));
}

/* One plane of a row from those four sums. `sense` is -1 in a descending band, and otherwise 1. */
ASZ_INLINE asz_real asz_cross_plane(const asz_real *sums, int plane, bool stokes, asz_scalar sense) {
    if (plane >= 2)
        return sums[plane] * asz_splat((asz_scalar)(stokes ? 2 : 1) * (plane == 3 ? sense : 1));
    if (stokes)
        return plane == 0 ? sums[0] + sums[1] : sums[0] - sums[1];
    return sums[plane];
}

/* Where a bin goes in its coarse channel: zero frequency in the middle, as in NumPy's fftshift. */
ASZ_INLINE int asz_shifted_bin(int bin, int length) {
    return bin < length - length / 2 ? bin + length / 2 : bin - (length - length / 2);
}

#endif
