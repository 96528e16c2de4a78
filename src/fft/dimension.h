/* One dimension of a transform's arrays. Kernels take these too. */
#ifndef ASZ_FFT_DIMENSION_H
#define ASZ_FFT_DIMENSION_H

#include "dialect/basics.h"

typedef struct {
    int64_t count;       /* along the halved axis, of the real side */
    int64_t from, to;    /* strides, in each side's own elements */
    int64_t batch;       /* the stride of the steps' `batch`; 0 along a transformed axis */
    int64_t load_index;  /* the strides of their `index`; 0 along the other axes */
    int64_t store_index; /* all three are 0 without a step that sees them */
} asz_dimension;

#endif
