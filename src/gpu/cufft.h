/* Plans of cuFFT's that take their stream and scratch with each run, so that threads can share them. They
 * keep cuFFT's ways: no scaling, and a transform to real numbers spoils its input, which must be Hermitian.
 */
#ifndef ASZ_GPU_CUFFT_H
#define ASZ_GPU_CUFFT_H

#include "base/budget.h"
#include "gpu/cufft_library.h"
#include "gpu/stream.h"

enum { ASZ_CUFFT_MOST_AXES = 3 };

/* Element (x, y, z) of transform b lies at b * distance + ((x * extents[1] + y) * extents[2] + z) * stride.
 */
typedef struct {
    long long extents[ASZ_CUFFT_MOST_AXES], stride, distance;
} asz_cufft_side;

typedef struct {
    unsigned type; /* ASZ_CUFFT_C2C or the like */
    int rank;
    long long lengths[ASZ_CUFFT_MOST_AXES], batch; /* a real transform halves the last axis */
    bool packed; /* row-major, with the real rows of a transform in place padded; the sides are then not read
                  */
    asz_cufft_side from, to;
} asz_cufft_layout;

typedef struct asz_cufft_plan asz_cufft_plan;

/* Charges the plan's own tables to `budget`. ASZ_NO_DEVICE without cuFFT. */
asz_status asz_cufft_open(asz_gpu *gpu, asz_budget *budget, const asz_cufft_layout *layout,
                          asz_cufft_plan **plan);

/* cuFFT's plan is destroyed only after the work that may use it. Null is allowed. */
void asz_cufft_close(asz_cufft_plan *plan);

int64_t asz_cufft_scratch_bytes(const asz_cufft_plan *plan);

/* Only queues work. Real arrays too must be aligned as complex numbers are, and their types ignore `inverse`.
 */
asz_status asz_cufft_run(asz_cufft_plan *plan, asz_stream *stream, const void *input, void *output,
                         void *scratch, bool inverse);

#endif
