/* Choosing a method and radices from a model of their cost. Nothing is timed, so plans are repeatable. */
#ifndef ASZ_FFT_CPU_CHOOSE_H
#define ASZ_FFT_CPU_CHOOSE_H

#include "fft/cpu/kernels.h"

#define ASZ_SECONDS_FOR_A_COST 1e-10

/* It remembers the best first pass of each lane length that it has weighed. */
typedef struct {
    const asz_cpu_fft_request *request;
    asz_memory choices; /* a hash table */
    int64_t slots;
} asz_chooser;

/* The input as a matrix. Bluestein's is padded to at least twice the length; a batched one has one column. */
typedef struct {
    asz_cpu_method method;
    int64_t rows, columns;
    double cost; /* of one transform, once it is chosen */
} asz_layout;

asz_status asz_chooser_open(const asz_cpu_fft_request *request, asz_budget *budget, asz_chooser *chooser);
void asz_chooser_close(asz_chooser *chooser);

asz_status asz_choose_layout(asz_chooser *chooser, asz_layout *layout);

/* For a length of the layout, or one that follows from these two. */
int64_t asz_choose_first_radix(asz_chooser *chooser, int64_t length);

/* The length of Rader's convolution, or 0 if the radix has a butterfly or is a matrix product. */
int64_t asz_choose_convolution(asz_chooser *chooser, int64_t radix);

#endif
