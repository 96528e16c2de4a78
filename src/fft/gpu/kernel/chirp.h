/* Fills Bluestein's chirp. The square is reduced in integers, or a long chirp would lose its phase. */
#ifndef ASZ_FFT_GPU_KERNEL_CHIRP_H
#define ASZ_FFT_GPU_KERNEL_CHIRP_H

#include "dialect/kernel.h"
#include "fft/gpu/kernel/arguments.h"

ASZ_KERNEL(asz_fft_chirp, asz_chirp_args) {
    const int64_t n = asz_block() * ASZ_THREADS + asz_thread(), length = args.chirp.count;
    if (n >= length)
        return;
    double sine, cosine;
    asz_sincospi((double)(n * n % (2 * length)) / (double)length, &sine, &cosine);
    ASZ_AT(args.chirp, n) = asz_make((asz_scalar)cosine, (asz_scalar)-sine);
}

#endif
