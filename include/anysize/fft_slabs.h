/* Fourier transforms over all axes of an array that a context's ranks share. Each holds a slab: a range of
 * the first axis, row-major. Every rank makes each call but the first. docs/ranks.md has a whole program. */
#ifndef ANYSIZE_FFT_SLABS_H
#define ANYSIZE_FFT_SLABS_H

#include "anysize/fft.h"
#include "anysize/ranks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This rank's part of an axis of that length. It may be empty, and its arrays are then ignored. */
typedef struct {
    int64_t first, count;
} asz_slab;

asz_slab asz_slab_of(const asz_context *context, int64_t length);

/* Zero in any field but the first two gives its default. */
typedef struct {          // NOLINT(clang-analyzer-optin.performance.Padding): in the order of reading
    int rank;             /* at least 2 */
    const int64_t *shape; /* of the whole array; for a real transform, of the real side */
    asz_fft_kind kind;
    asz_fft_norm norm;
    bool double_precision;
    bool on_device;
    /* The spectrum is shared along its second axis instead, which halves the traffic. It is the output of
     * FFT, RFFT and IHFFT, and the input of the others. */
    bool turned;
    asz_fft_engine engine;
} asz_slab_options;

/* It holds a slab of work memory for a turned spectrum, and one for a real result. */
typedef struct asz_slab_plan asz_slab_plan;

asz_status asz_slab_plan_open(asz_context *context, const asz_slab_options *options, asz_slab_plan **plan);

/* Before its context. Null is allowed. */
void asz_slab_plan_close(asz_slab_plan *plan);

/* It is done when it returns. The input is not changed, unless it is also the output, as it may be in a
 * complex transform that is not turned. `stream` is as in asz_fft_call. */
asz_status asz_slab_plan_run(asz_slab_plan *plan, const void *input, void *output, void *stream);

#ifdef __cplusplus
}
#endif

#endif
