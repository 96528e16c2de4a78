/* A plain DFT with cuFFT's layouts and its bad habits. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "cufft.h"
#include "simgpu.h"

static int64_t offset_in(const asz_cufft_side *side, const long long *lengths, int64_t point) {
    const int64_t z = point % lengths[2], y = point / lengths[2] % lengths[1];
    const int64_t x = point / lengths[2] / lengths[1] % lengths[0],
                  batch = point / lengths[2] / lengths[1] / lengths[0];
    return batch * side->distance + ((x * side->extents[1] + y) * side->extents[2] + z) * side->stride;
}

static double get(unsigned type, const void *array, int64_t at) {
    return simgpu_is_double(type) ? ((const double *)array)[at] : ((const float *)array)[at];
}

static void put(unsigned type, void *array, int64_t at, double value) {
    if (simgpu_is_double(type))
        ((double *)array)[at] = value;
    else
        ((float *)array)[at] = (float)value;
}

static bool is_in_half(const asz_cufft_layout *layout, int64_t point) {
    return point % layout->lengths[2] <= layout->lengths[2] / 2;
}

static void load(const simgpu_transform *job, double complex *values, int64_t points) {
    const unsigned type = job->layout.type;
    for (int64_t i = 0; i < points; i++) {
        const int64_t at = offset_in(&job->layout.from, job->layout.lengths, i);
        if (simgpu_reads_reals(type))
            values[i] = get(type, job->input, at);
        else if (simgpu_writes_reals(type) && !is_in_half(&job->layout, i))
            values[i] = 0;
        else
            values[i] = get(type, job->input, 2 * at) + I * get(type, job->input, 2 * at + 1);
    }
}

static void spoil_input(const simgpu_transform *job, int64_t points) {
    for (int64_t i = 0; i < points; i++)
        if (is_in_half(&job->layout, i))
            put(job->layout.type, job->input, 2 * offset_in(&job->layout.from, job->layout.lengths, i), NAN);
}

static void store(const simgpu_transform *job, const double complex *values, int64_t points) {
    const unsigned type = job->layout.type;
    for (int64_t i = 0; i < points; i++) {
        const int64_t at = offset_in(&job->layout.to, job->layout.lengths, i);
        if (simgpu_writes_reals(type)) {
            /* The second term is rounding error, unless the input was not Hermitian. */
            put(type, job->output, at, creal(values[i]) + (i % 2 == 0 ? -1 : 1) * cimag(values[i]));
        } else if (!simgpu_reads_reals(type) || is_in_half(&job->layout, i)) {
            put(type, job->output, 2 * at, creal(values[i]));
            put(type, job->output, 2 * at + 1, cimag(values[i]));
        }
    }
}

/* `roots` has every `step`-th root of unity of `length`. Splitting off the least factor keeps tests quick. */
// NOLINTNEXTLINE(misc-no-recursion): once for each factor
static void transform_line(const double complex *from, int64_t stride, int64_t length,
                           const double complex *roots, int64_t step, double complex *to,
                           double complex *spare) {
    if (length == 1) {
        *to = *from;
        return;
    }
    int64_t factor = 2;
    while (length % factor != 0)
        factor++;
    const int64_t rest = length / factor;
    for (int64_t j = 0; j < factor; j++)
        transform_line(from + j * stride, stride * factor, rest, roots, step * factor, spare + j * rest, to);
    for (int64_t k = 0; k < length; k++) {
        to[k] = 0;
        for (int64_t j = 0; j < factor; j++)
            to[k] += spare[j * rest + k % rest] * roots[j * k % length * step];
    }
}

static void transform_axis(double complex *values, int64_t points, int64_t length, int64_t stride,
                           int direction) {
    double complex *roots = simgpu_new(3 * (size_t)length * sizeof *roots), *line = roots + length;
    for (int64_t k = 0; k < length; k++)
        roots[k] = (double complex)cexpl(I * (2 * M_PIl * direction * k / length));
    for (int64_t i = 0; i < points / length; i++) {
        double complex *first = values + i / stride * stride * length + i % stride;
        transform_line(first, stride, length, roots, 1, line, line + length);
        for (int64_t k = 0; k < length; k++)
            first[k * stride] = line[k];
    }
    free(roots);
}

static void complete_rows(double complex *values, int64_t points, int64_t length) {
    for (double complex *row = values; row < values + points; row += length)
        for (int64_t k = length / 2 + 1; k < length; k++)
            row[k] = conj(row[length - k]);
}

void simgpu_run_transform(const simgpu_transform *transform) {
    const long long *lengths = transform->layout.lengths;
    const int64_t points = transform->layout.batch * lengths[0] * lengths[1] * lengths[2];
    double complex *values = transform->scratch;
    load(transform, values, points);
    transform_axis(values, points, lengths[0], lengths[1] * lengths[2], transform->direction);
    transform_axis(values, points, lengths[1], lengths[2], transform->direction);
    if (simgpu_writes_reals(transform->layout.type)) {
        spoil_input(transform, points);
        complete_rows(values, points, lengths[2]);
    }
    transform_axis(values, points, lengths[2], 1, transform->direction);
    store(transform, values, points);
}
