/* The load and store steps for arrays of interleaved complex numbers. Part of kernels.c. */
#ifndef ASZ_FFT_CPU_PLAIN_STEPS_H
#define ASZ_FFT_CPU_PLAIN_STEPS_H

#include "dialect/shuffle.h"
#include "fft/cpu/passes.h"

/* `count` elements into the first lanes, and zeros into the rest. */
ASZ_INLINE asz_complex read_elements(const asz_scalar *array, int64_t first, int64_t stride, int64_t count) {
    asz_complex z = asz_make(asz_splat(0), asz_splat(0));
    if (stride == 1 && count >= ASZ_LANES) {
        z = asz_make(asz_load(array + 2 * first), asz_load(array + 2 * first + ASZ_LANES));
        asz_unzip(&z.re, &z.im);
        return z;
    }
    for (int lane = 0; lane < asz_min(count, ASZ_LANES); lane++) {
        z.re[lane] = array[2 * (first + lane * stride)];
        z.im[lane] = array[2 * (first + lane * stride) + 1];
    }
    return z;
}

ASZ_INLINE void write_elements(asz_scalar *array, int64_t first, int64_t stride, int64_t count,
                               asz_complex z) {
    if (stride == 1 && count >= ASZ_LANES) {
        asz_zip(&z.re, &z.im);
        asz_store(array + 2 * first, z.re);
        asz_store(array + 2 * first + ASZ_LANES, z.im);
        return;
    }
    for (int lane = 0; lane < asz_min(count, ASZ_LANES); lane++) {
        array[2 * (first + lane * stride)] = z.re[lane];
        array[2 * (first + lane * stride) + 1] = z.im[lane];
    }
}

/* Neighbouring lanes hold neighbouring transforms. */
static void load_batch(const void *self, const asz_cpu_tile *tile) {
    const asz_plain_work *work = self;
    const asz_strides strides = work->arrays.from_strides;
    asz_complex *points = tile->points;
    for (int64_t done = 0, first = work->first; done < tile->count; done += work->length, first += ASZ_LANES)
        for (int64_t j = 0; j < work->length; j++)
            put(&points[done + j],
                read_elements(work->arrays.from, first * strides.batch + j * strides.element, strides.batch,
                              work->arrays.batch - first));
}

static void store_batch(const void *self, const asz_cpu_tile *tile) {
    const asz_plain_work *work = self;
    const asz_strides strides = work->arrays.to_strides;
    const asz_complex *points = tile->points;
    for (int64_t done = 0, first = work->first; done < tile->count; done += work->length, first += ASZ_LANES)
        for (int64_t k = 0; k < work->length; k++)
            write_elements(work->arrays.to, first * strides.batch + k * strides.element, strides.batch,
                           work->arrays.batch - first, points[done + work->shape->place[k]]);
}

static void load_columns(const void *self, const asz_cpu_tile *tile) {
    const asz_plain_work *work = self;
    const asz_strides strides = work->arrays.from_strides;
    asz_complex *points = tile->points;
    for (int64_t row = 0, j = tile->first; row < tile->count; row++, j += tile->step)
        put(&points[row],
            read_elements(work->arrays.from, work->first * strides.batch + j * strides.element,
                          strides.element, asz_min(tile->step - tile->first, work->length - j)));
}

static void store_columns(const void *self, const asz_cpu_tile *tile) {
    const asz_plain_work *work = self;
    const asz_strides strides = work->arrays.to_strides;
    const asz_complex *points = tile->points;
    for (int64_t row = 0, k = tile->first; row < tile->count; row++, k += tile->step)
        write_elements(work->arrays.to, work->first * strides.batch + k * strides.element, strides.element,
                       asz_min(tile->step - tile->first, work->length - k), points[work->shape->place[row]]);
}

#endif
