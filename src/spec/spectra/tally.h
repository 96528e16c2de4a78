/* Sums of rows, channel by channel, from which values that are not finite are left out. */
#ifndef ASZ_SPEC_SPECTRA_TALLY_H
#define ASZ_SPEC_SPECTRA_TALLY_H

#include "anysize/filterbank.h"

typedef struct {
    double *sums;
    int64_t *absent; /* how many values were left out; not even cleared until one is */
    int64_t channels, rows;
    bool any_absent;
} asz_tally;

enum { ASZ_TALLY_CHANNEL_BYTES = sizeof(double) + sizeof(int64_t) };

/* An empty tally in `memory`, which need not be cleared. */
asz_tally asz_tally_start(void *memory, int64_t channels);

/* `values` are [row][channel]. Those that are not finite become 0. */
void asz_tally_add(asz_tally *tally, float *values, int64_t rows);

void asz_tally_merge(asz_tally *tally, const asz_tally *other);

/* NaN for a channel without a value. */
void asz_tally_means(const asz_tally *tally, float *means);

/* These pass over NaN. With nothing else the range is infinity down to minus infinity. */
asz_overview_cell asz_range_of(const float *values, int64_t count);
double asz_sum_of(const float *values, int64_t count, int64_t *present);

#endif
