/* One product on the device: from a window of samples to finished rows. */
#ifndef ASZ_SPEC_GPU_REDUCER_H
#define ASZ_SPEC_GPU_REDUCER_H

#include "fft/gpu/plan.h"
#include "spec/gpu/sums.h"

/* A zeroed one may be closed. */
typedef struct {
    const asz_spec_plan *plan;
    int product;
    asz_gpu *gpu;
    asz_gpu_fft *fft;
    int64_t parts; /* among which a row's frames are dealt */
    double filter_scale;
    asz_memory filter, scratch, part_sums, carried;
} asz_spec_reducer;

enum { ASZ_SPEC_STEPS_BYTES = 256 };

/* A settled product as steps of the FFT. Their text is written into `text`. */
asz_gpu_steps asz_spec_steps(const asz_spec_input *input, const asz_spec_product *product,
                             char text[ASZ_SPEC_STEPS_BYTES]);

asz_status asz_spec_reducer_open(asz_context *context, asz_budgets *budgets, const asz_spec_plan *plan,
                                 int product, asz_spec_reducer *reducer);
void asz_spec_reducer_close(asz_spec_reducer *reducer);

/* For the plan's present cut. */
asz_status asz_spec_reducer_allocate(asz_spec_reducer *reducer, asz_budget *budget);
void asz_spec_reducer_free(asz_spec_reducer *reducer);

/* Queues the product's share of the chunk. `finished` takes the rows, packed as in a driver's slot. */
asz_status asz_spec_reducer_run(const asz_spec_reducer *reducer, const asz_spec_adders *adders,
                                asz_stream *stream, const asz_spec_chunk *chunk, const asz_memory *window,
                                const asz_memory *finished);

#endif
