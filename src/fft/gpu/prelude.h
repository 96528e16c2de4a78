/* A pass as kernel source: its constants, then the steps, then the one kernel of all passes. */
#ifndef ASZ_FFT_GPU_PRELUDE_H
#define ASZ_FFT_GPU_PRELUDE_H

#include "fft/gpu/plan.h"

extern const asz_header asz_fft_headers[];

/* The caller frees `source->text`. */
asz_status asz_pass_source(const asz_recipe *recipe, int index, const asz_gpu_steps *steps,
                           asz_kernel_source *source);

enum { ASZ_CHIRP_THREADS = 256 };

/* These fill a whole chirp's two tables, and take asz_chirp_args. */
asz_kernel_source asz_chirp_source(asz_precision precision);
asz_gpu_steps asz_gpu_filter_steps(asz_precision precision);

#endif
