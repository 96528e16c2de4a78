/* A real transform of 2 LENGTH numbers as a complex one of LENGTH pairs. The spectrum of the pairs is that of
 * the even numbers plus i times that of the odd ones, and bins k and LENGTH - k together tell the two apart.
 */
#ifndef ASZ_FFT_GPU_KERNEL_PACKING_H
#define ASZ_FFT_GPU_KERNEL_PACKING_H

#include "fft/gpu/kernel/levels.h"

/* exp(-i pi bin / LENGTH) */
ASZ_INLINE asz_complex half_turn(const workshop *shop, WHOLE_INT bin) {
    return LEVELS == 1 ? ASZ_AT(shop->roots, TURNS_AT + (int)bin)
                       : root_from_tables(shop, TURNS_AT, TURNS_FINE, (WHOLE_UNSIGNED)bin);
}

/* A bin of the pairs' spectrum, doubled, from the real one's `own` and `mirror`. */
ASZ_INLINE asz_complex packed_bin(const workshop *shop, WHOLE_INT bin, asz_complex own, asz_complex mirror) {
    const asz_complex odd = asz_mul(asz_sub(own, asz_conj(mirror)), asz_conj(half_turn(shop, bin)));
    return asz_sub(asz_add(own, asz_conj(mirror)), asz_times_minus_i(odd));
}

/* The other way, for both bins at once. */
ASZ_INLINE void unpack_bins(const workshop *shop, WHOLE_INT bin, asz_complex *own, asz_complex *mirror) {
    const asz_complex even = asz_scale((asz_scalar)0.5, asz_add(*own, asz_conj(*mirror)));
    const asz_complex odd =
        asz_times_minus_i(asz_mul(asz_sub(*own, asz_conj(*mirror)), half_turn(shop, bin)));
    *own = asz_scale_add((asz_scalar)0.5, odd, even);
    *mirror = asz_conj(asz_scale_add((asz_scalar)-0.5, odd, even));
}

#endif
