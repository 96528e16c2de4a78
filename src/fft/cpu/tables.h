/* The memory of a plan's tables, and writing numbers of either precision into it. */
#ifndef ASZ_FFT_CPU_TABLES_H
#define ASZ_FFT_CPU_TABLES_H

#include "fft/cpu/kernels.h"

typedef struct {
    const asz_cpu_kernels *kernels;
    asz_budget *budget;
    struct asz_table *latest;
} asz_tables;

/* Aligned for points, and not cleared. Null, with the message of an ASZ_NO_MEMORY, if there is no room. */
void *asz_tables_take(asz_tables *tables, int64_t bytes);
void asz_tables_free(asz_tables *tables);

/* exp(-2 pi i m step / order) for every m below `count`, conjugated if `inverse`. */
asz_status asz_tables_take_roots(asz_tables *tables, int64_t count, int64_t step, int64_t order, bool inverse,
                                 asz_root_table *roots);

/* An array of scalar pairs is an array of points with one lane. */
typedef struct {
    void *data;
    int lanes;
    asz_precision precision;
} asz_points;

static inline asz_points asz_points_at(const asz_cpu_kernels *kernels, void *data) {
    return (asz_points){data, kernels->lanes, kernels->precision};
}

static inline void asz_points_set(asz_points points, int64_t index, int lane, asz_root value) {
    const int64_t re = 2 * index * points.lanes + lane, im = re + points.lanes;
    if (points.precision == ASZ_DOUBLE_PRECISION) {
        ((double *)points.data)[re] = value.re;
        ((double *)points.data)[im] = value.im;
    } else {
        ((float *)points.data)[re] = (float)value.re;
        ((float *)points.data)[im] = (float)value.im;
    }
}

static inline asz_root asz_points_get(asz_points points, int64_t index, int lane) {
    const int64_t re = 2 * index * points.lanes + lane, im = re + points.lanes;
    if (points.precision == ASZ_DOUBLE_PRECISION)
        return (asz_root){((double *)points.data)[re], ((double *)points.data)[im]};
    return (asz_root){((float *)points.data)[re], ((float *)points.data)[im]};
}

static inline int asz_mixed_lane_of(asz_points points, int lane) {
    return asz_mixed_lane(lane, points.lanes, asz_complex_bytes(points.precision) / 2);
}

static inline asz_root asz_directed_root(int64_t k, int64_t n, bool inverse) {
    return asz_unit_root(inverse ? n - k % n : k, n);
}

#endif
