/* Passes over planes and other large arrays on the host, on the pool's threads. */
#ifndef ASZ_SYNTHESIS_PIXELS_H
#define ASZ_SYNTHESIS_PIXELS_H

#include "base/pool.h"
#include "synthesis/setting.h"

/* A parallel loop whose items together touch about so many pixels. */
asz_status asz_pixels_loop(const asz_setting *setting, int64_t items, double pixels, asz_loop_body body,
                           void *shared);

/* Of any array. A null `from` gives zeros. */
asz_status asz_floats_copy(asz_pool *pool, const void *from, int64_t count, void *to);

asz_status asz_floats_any(const asz_setting *setting, const float *values, int64_t count, bool *not_zero);

asz_status asz_pixels_clear(const asz_setting *setting, float *plane);

/* Adds `share` of the plane to the sum, or with `first` starts it. */
asz_status asz_pixels_gather(const asz_setting *setting, const float *plane, double share, bool first,
                             float *sum);

/* Zero where the divisor is. `out` may be the plane. */
asz_status asz_pixels_divide(const asz_setting *setting, const float *plane, const float *divisor,
                             float *out);

/* A pixel that is not finite makes the sums so. */
typedef struct {
    double peak, sum, squares; /* the peak is a size */
} asz_pixel_totals;

/* Adds a plane to the totals. */
asz_status asz_pixels_measure(const asz_setting *setting, const float *plane, asz_pixel_totals *totals);

#endif
