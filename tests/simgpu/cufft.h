/* The inside of the stand-in for libcufft. */
#ifndef ASZ_SIMGPU_CUFFT_H
#define ASZ_SIMGPU_CUFFT_H

#include "gpu/cufft.h"

/* With both sides filled in, and three axes, of which the first may have one element. */
typedef struct {
    asz_cufft_layout layout;
    void *input, *output;
    int direction;
    void *scratch; /* for every point as a complex double */
} simgpu_transform;

static inline bool simgpu_reads_reals(unsigned type) {
    return type == ASZ_CUFFT_R2C || type == ASZ_CUFFT_D2Z;
}

static inline bool simgpu_writes_reals(unsigned type) {
    return type == ASZ_CUFFT_C2R || type == ASZ_CUFFT_Z2D;
}

static inline bool simgpu_is_double(unsigned type) {
    return type == ASZ_CUFFT_Z2Z || type == ASZ_CUFFT_D2Z || type == ASZ_CUFFT_Z2D;
}

void simgpu_run_transform(const simgpu_transform *transform);

#endif
