/* All that a plan depends on, worked out from a caller's options. */
#ifndef ASZ_FFT_REQUEST_H
#define ASZ_FFT_REQUEST_H

#include "fft/executor.h"

/* The bytes that an array touches lie from `low` to before `high`, counted from its first element. */
typedef struct {
    int64_t low, high;
} asz_extent;

typedef struct {
    bool on_device;
    asz_fft_engine engine;
    asz_allocator allocator;  /* zeroed if there is none */
    asz_extent input, output; /* empty for an array that is absent */
    asz_problem problem;      /* its unused dimensions are not set */
} asz_request;

/* Refuses whatever is wrong with the options. The request points to their steps. */
asz_status asz_request_of(const asz_fft_options *options, asz_request *request);

/* Refuses a request for a GPU that the context lacks, and names the CPU as the engine wherever nothing else
 * could run it. An AUTO context thus goes on working in a forked child, and after a fault. */
asz_status asz_settle_engine(const asz_context *context, asz_request *request);

/* Takes the executor that suits the request. */
asz_status asz_choose_executor(asz_context *context, const asz_request *request, asz_budgets *budgets,
                               asz_executor **executor);

#endif
