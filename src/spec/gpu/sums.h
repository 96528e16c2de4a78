/* The small kernels that add a row's parts, and the antennas' rows. All products share them. */
#ifndef ASZ_SPEC_GPU_SUMS_H
#define ASZ_SPEC_GPU_SUMS_H

#include "gpu/kernel.h"
#include "gpu/memory.h"
#include "spec/gpu/kernel/arguments.h"
#include "spec/plan.h"

extern const asz_header asz_spec_headers[];

enum { ASZ_SPEC_FOLD, ASZ_SPEC_FINISH, ASZ_SPEC_WEIGH, ASZ_SPEC_ADDERS };

/* A zeroed one may be closed. */
typedef struct {
    asz_kernel *kernels[ASZ_SPEC_ADDERS];
    asz_memory weights;
} asz_spec_adders;

asz_kernel_source asz_spec_adder_source(int adder);

/* Uploads the plan's weights, if it has any, on `stream`. */
asz_status asz_spec_adders_open(asz_gpu *gpu, asz_budget *budget, asz_stream *stream,
                                const asz_spec_plan *plan, asz_spec_adders *adders);
void asz_spec_adders_close(asz_gpu *gpu, asz_spec_adders *adders);

/* Spoils `rows.sums`. */
asz_status asz_spec_add_parts(const asz_spec_adders *adders, asz_stream *stream, asz_finish_args rows);

/* Appends the weighted sum to the antennas' `values` each. Does nothing without weights. */
asz_status asz_spec_add_antennas(const asz_spec_adders *adders, asz_stream *stream, asz_float_span finished,
                                 int64_t values);

#endif
