/* Where a problem's arrays lie in memory, and whether their elements keep apart. */
#ifndef ASZ_FFT_LAYOUT_H
#define ASZ_FFT_LAYOUT_H

#include "fft/request.h"

/* Finds the extents. Refuses strides that overflow, an output that overlaps itself, and sides that cannot
 * share one array if they are to. */
asz_status asz_check_layout(asz_request *request);

/* False unless the two arrays can be shown to share no byte. */
bool asz_arrays_are_apart(const asz_request *request, const void *input, const void *output);

#endif
