/* Fills Bluestein's chirp. The square is reduced in integers, or a long chirp would lose its phase, and in
 * two parts, or it would overflow. */
#ifndef ASZ_FFT_GPU_KERNEL_CHIRP_H
#define ASZ_FFT_GPU_KERNEL_CHIRP_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

ASZ_EACH(asz_fft_chirp, asz_chirp_args) {
    const int64_t length = args.chirp.count, high = item >> 20, low = item - (high << 20);
    const int64_t square = ((item * high % (2 * length) << 20) + item * low) % (2 * length);
    double sine, cosine;
    asz_sincospi((double)square / (double)length, &sine, &cosine);
    ASZ_AT(args.chirp, item) = asz_make((asz_scalar)cosine, (asz_scalar)-sine);
}

#endif
