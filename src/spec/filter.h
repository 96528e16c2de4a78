/* The coefficients of a polyphase filterbank, or of a plain window. They are 16-bit integers on every device,
 * so that a GPU can filter 8-bit samples in integer arithmetic and still agree with the CPU. */
#ifndef ASZ_SPEC_FILTER_H
#define ASZ_SPEC_FILTER_H

#include "base/pool.h"
#include "spec/plan.h"

/* All of these take a settled product. */
static inline bool asz_spec_is_filtered(const asz_spec_product *product) {
    return product->taps > 1 || product->window != ASZ_SPEC_NO_WINDOW;
}

/* The coefficient of sample `tap` x length + `index` of a frame lies at `tap` x tap_pitch + `index` x
 * index_pitch, and pair_gap further for each pair of taps before its own. */
typedef struct {
    int16_t *values;
    int64_t tap_pitch, index_pitch, pair_gap;
} asz_spec_filter;

/* `*power_scale` is the factor that gives white noise the power that it has without a filter. */
asz_status asz_spec_filter_fill(const asz_spec_product *product, asz_pool *pool, asz_spec_filter filter,
                                double *power_scale);

/* From a driver's sums to the values of a row. `power_scale` is the filter's, or 1. */
float asz_spec_row_scale(const asz_spec_input *input, const asz_spec_product *product, double power_scale);

#endif
