/* Checking what a caller gives to a run. */
#ifndef ASZ_FFT_OPERANDS_H
#define ASZ_FFT_OPERANDS_H

#include "fft/request.h"
#include "gpu/borrowed.h"

typedef struct {
    const asz_request *request;
    asz_gpu *gpu;                 /* the context's, if it has one */
    const asz_borrowed *borrowed; /* null for arrays on the host */
    const void *input;
    void *output;
    asz_fft_call call;
} asz_run;

/* All that needs no plan. */
asz_status asz_check_operands(const asz_run *run);

/* The call's own scratch memory, of which the plan needs `bytes`. */
asz_status asz_check_scratch(const asz_run *run, int64_t bytes);

#endif
