/* How ranks share one recording: by antennas, times and coarse channels. */
#ifndef ASZ_SPEC_TEAM_SPLIT_H
#define ASZ_SPEC_TEAM_SPLIT_H

#include "spec/plan.h"

/* One pass over the input, for some of the plan's products. */
typedef struct {
    const asz_spec_plan *plan;
    int first_product, products;
    int64_t antennas, times, channels; /* into how many parts each is cut */
    int64_t unit;                      /* samples that make whole rows of every product */
    int64_t samples;
} asz_spec_split;

/* Fills one for all products, or one for each if their rows have too few ends in common. Returns how many. */
int asz_spec_split_plan(const asz_spec_plan *plan, int ranks, asz_spec_split *splits);

/* A rank that is left over has no samples. */
typedef struct {
    asz_spec_group group;
    asz_range samples, units;
} asz_spec_portion;

asz_spec_portion asz_spec_portion_of(const asz_spec_split *split, int rank);

/* Those that are the portion's own. With taps its samples may make a few more. */
asz_range asz_spec_portion_rows(const asz_spec_split *split, const asz_spec_portion *portion, int product);

/* The coarse channels of the part that has this one. Both count from the first selected. */
asz_range asz_spec_channels_with(const asz_spec_split *split, int64_t channel);

#endif
