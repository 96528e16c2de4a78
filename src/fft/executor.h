/* The ways to run a problem, behind one interface. An executor does not change once it is open, as far as its
 * users can tell, so any number of threads may run it at once. */
#ifndef ASZ_FFT_EXECUTOR_H
#define ASZ_FFT_EXECUTOR_H

#include "fft/problem.h"
#include "gpu/context.h"
#include "gpu/stream.h"

/* All checked beforehand. */
typedef struct {
    const void *input;
    void *output;
    void *scratch;      /* of the executor's size, where the arrays are, aligned to ASZ_SCRATCH_ALIGNMENT */
    asz_stream *stream; /* for device arrays */
    const void *load_args, *store_args;
} asz_operands;

/* The first member of each kind's own struct. */
typedef struct asz_executor asz_executor;
struct asz_executor {
    asz_fft_engine engine;
    int64_t scratch_bytes;
    asz_status (*run)(asz_executor *self, const asz_operands *operands);
    void (*close)(asz_executor *self);
};

/* What an executor holds is charged to `budgets`, and its scratch must fit in what is then left: it makes do
 * with less where it can, and otherwise gives ASZ_NO_MEMORY. The budgets and the problem's steps outlive it;
 * the problem itself need not. */
typedef asz_status asz_executor_opener(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                       asz_executor **executor);

/* For device arrays. A run only queues work. */
asz_executor_opener asz_gpu_executor_open;

/* For host arrays. */
asz_executor_opener asz_cpu_executor_open;

static inline void asz_executor_close(asz_executor *executor) {
    if (executor != NULL)
        executor->close(executor);
}

#endif
