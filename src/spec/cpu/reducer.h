/* One product's transforms, sums and finished rows. */
#ifndef ASZ_SPEC_CPU_REDUCER_H
#define ASZ_SPEC_CPU_REDUCER_H

#include "spec/cpu/steps.h"
#include "spec/cpu/window.h"

/* So many additions in single precision lose at most 4e-6. A sum that takes more is compensated. */
enum { ASZ_SPEC_PLAIN_SUM = 128 };

typedef struct {
    const asz_spec_plan *plan;
    int product;
    asz_pool *pool;
    const asz_spec_steps *kernels;
    asz_cpu_fft *fft;
    const asz_cpu_fft_shape *shape;
    asz_cpu_steps steps; /* without their `self` */
    asz_spec_taps taps;
    asz_memory coefficients;
    asz_spec_finish finish;
    asz_memory shown, silence; /* batched: the order of a row's bins, and a frame's samples of zero */
    int64_t sum_floats;        /* of a worker's sums, as the steps keep them */
    int64_t cell_floats;       /* of one row of one line, in `carry` and among partial sums */

    /* These follow the cut. */
    int workers;
    bool together;                  /* the workers share each transform, instead of having their own */
    int64_t most_runs;              /* that a band is cut into, when it has too few cells */
    asz_memory carry, carry_errors; /* the unfinished row of each line */
    asz_memory slots[ASZ_SPEC_SLOTS];
} asz_cpu_reducer;

/* The first four fields are set. asz_cpu_reducer_close follows even a failure. */
asz_status asz_cpu_reducer_open(asz_cpu_reducer *reducer, asz_isa isa, asz_budget *budget);
void asz_cpu_reducer_close(asz_cpu_reducer *reducer);

asz_status asz_cpu_reducer_allocate(asz_cpu_reducer *reducer, asz_budget *budget);
void asz_cpu_reducer_release(asz_cpu_reducer *reducer);

/* Fills the long tables, before the first chunk. */
asz_status asz_cpu_reducer_prepare(asz_cpu_reducer *reducer, void *scratch);

/* Products are reduced in turn, so they share their scratch. It holds each worker's part, then partial sums.
 */
int64_t asz_cpu_reducer_scratch_bytes(const asz_cpu_reducer *reducer);

typedef struct {
    asz_cpu_crew crew;
    float *sums, *errors; /* a long batched sum has a second array of sums after the first */
} asz_spec_workplace;

asz_spec_workplace asz_cpu_reducer_workplace(const asz_cpu_reducer *reducer, void *scratch, int worker);
float *asz_cpu_reducer_partial_sums(const asz_cpu_reducer *reducer, void *scratch);

static inline const asz_spec_product *asz_cpu_reducer_product(const asz_cpu_reducer *reducer) {
    return &reducer->plan->products[reducer->product];
}

static inline asz_cpu_steps asz_cpu_reducer_steps(const asz_cpu_reducer *reducer, const asz_spec_work *work) {
    asz_cpu_steps steps = reducer->steps;
    steps.self = work;
    return steps;
}

static inline bool asz_cpu_reducer_is_batched(const asz_cpu_reducer *reducer) {
    return reducer->shape->method == ASZ_CPU_BATCHED;
}

#endif
