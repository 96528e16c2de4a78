/* The inside of a plan: its compiled passes and their tables. */
#ifndef ASZ_FFT_GPU_PASSES_H
#define ASZ_FFT_GPU_PASSES_H

#include "fft/gpu/plan.h"

typedef struct {
    asz_kernel *kernel;
    asz_memory roots, orders;
} asz_compiled_pass;

struct asz_gpu_fft {
    asz_gpu *gpu;
    asz_recipe recipe;
    asz_gpu_steps steps; /* only while it is being opened */
    asz_compiled_pass passes[ASZ_MOST_PASSES];
    asz_memory chirp, filter; /* of a whole chirp */
};

#endif
