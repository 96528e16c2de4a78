/* Host arrays that go through the GPU, or that the CPU cannot transform whole within the budget. */
#ifndef ASZ_FFT_PIECES_EXECUTOR_H
#define ASZ_FFT_PIECES_EXECUTOR_H

#include "fft/executor.h"

#define ASZ_PIECES_LONGEST (INT64_C(1) << 40)

/* `open_piece` opens the executors of the pieces, which are on the device unless it is the CPU's. The steps
 * are called on the host in either case. The scratch is on the host too. */
asz_status asz_pieces_executor_open(asz_context *context, const asz_problem *problem,
                                    asz_executor_opener *open_piece, asz_budgets *budgets,
                                    asz_executor **executor);

/* The CPU's executor if it can take the whole problem, and otherwise pieces for it. */
asz_executor_opener asz_host_executor_open;

/* Whether one call on host arrays is clearly sooner done through the GPU, its compiling included. */
bool asz_gpu_pays(const asz_problem *problem, int threads, int64_t device_bytes);

#endif
