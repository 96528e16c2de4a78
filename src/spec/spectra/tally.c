#include "spec/spectra/tally.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Compilers do not reorder a reduction of floats, so reductions are written as so many side by side. */
enum { LANES = 32 };

asz_tally asz_tally_start(void *memory, int64_t channels) {
    return (asz_tally){.sums = memory, .absent = (int64_t *)memory + channels, .channels = channels};
}

static bool are_finite(const float *values, int64_t count) {
    int others = 0;
    for (int64_t i = 0; i < count; i++)
        others |= !(fabsf(values[i]) <= FLT_MAX);
    return others == 0;
}

static void expect_absent(asz_tally *self) {
    if (!self->any_absent)
        memset(self->absent, 0, (size_t)self->channels * sizeof *self->absent);
    self->any_absent = true;
}

static void leave_out(asz_tally *self, float *row) {
    for (int64_t i = 0; i < self->channels; i++)
        if (!isfinite(row[i])) {
            row[i] = 0;
            self->absent[i]++;
        }
}

void asz_tally_add(asz_tally *tally, float *values, int64_t rows) {
    const int64_t channels = tally->channels;
    if (!are_finite(values, rows * channels)) {
        expect_absent(tally);
        for (int64_t row = 0; row < rows; row++)
            leave_out(tally, values + row * channels);
    }
    double *sums = tally->sums;
    const bool first = tally->rows == 0;
    for (int64_t i = 0; first && i < channels; i++)
        sums[i] = values[i];
    for (int64_t row = first; row < rows; row++)
        for (int64_t i = 0; i < channels; i++)
            sums[i] += values[row * channels + i];
    tally->rows += rows;
}

void asz_tally_merge(asz_tally *tally, const asz_tally *other) {
    const int64_t channels = tally->channels;
    if (tally->rows == 0)
        memcpy(tally->sums, other->sums, (size_t)channels * sizeof *tally->sums);
    else
        for (int64_t i = 0; i < channels; i++)
            tally->sums[i] += other->sums[i];
    tally->rows += other->rows;
    if (!other->any_absent)
        return;
    expect_absent(tally);
    for (int64_t i = 0; i < channels; i++)
        tally->absent[i] += other->absent[i];
}

void asz_tally_means(const asz_tally *tally, float *means) {
    const double weight = 1 / (double)tally->rows;
    for (int64_t i = 0; i < tally->channels; i++)
        means[i] = (float)(tally->sums[i] * weight);
    for (int64_t i = 0; tally->any_absent && i < tally->channels; i++)
        if (tally->absent[i] > 0)
            means[i] = tally->absent[i] == tally->rows
                           ? NAN
                           : (float)(tally->sums[i] / (double)(tally->rows - tally->absent[i]));
}

static inline float lower(float value, float so_far) {
    return value < so_far ? value : so_far;
}

static inline float higher(float value, float so_far) {
    return value > so_far ? value : so_far;
}

asz_overview_cell asz_range_of(const float *values, int64_t count) {
    asz_overview_cell range = {INFINITY, -INFINITY};
    const int64_t in_lanes = count - count % LANES;
    for (int64_t i = in_lanes; i < count; i++)
        range = (asz_overview_cell){lower(values[i], range.lowest), higher(values[i], range.highest)};
    if (in_lanes == 0)
        return range;
    float lows[LANES], highs[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        lows[lane] = INFINITY;
        highs[lane] = -INFINITY;
    }
    for (int64_t i = 0; i < in_lanes; i += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            lows[lane] = lower(values[i + lane], lows[lane]);
            highs[lane] = higher(values[i + lane], highs[lane]);
        }
    for (int lane = 0; lane < LANES; lane++)
        range = (asz_overview_cell){lower(lows[lane], range.lowest), higher(highs[lane], range.highest)};
    return range;
}

double asz_sum_of(const float *values, int64_t count, int64_t *present) {
    double sum = 0;
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i];
            found++;
        }
    *present = found;
    return sum;
}
