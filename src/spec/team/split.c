#include "spec/team/split.h"

#include "base/sizes.h"
#include "ranks/ranks.h"

/* A pass for each product reads the input each time. */
static const double cost_of_separate_passes = 1.5;

static int64_t row_samples(const asz_spec_product *product) {
    return asz_size_mul(product->length, product->summed);
}

static int64_t units_of(const asz_spec_split *split) {
    return asz_ceil_div(split->samples, split->unit);
}

static asz_range part_of(asz_range whole, int64_t parts, int64_t part) {
    const int64_t first = asz_part_start(whole.count, parts, part);
    return (asz_range){whole.first + first, asz_part_start(whole.count, parts, part + 1) - first};
}

asz_range asz_spec_portion_rows(const asz_spec_split *split, const asz_spec_portion *portion, int product) {
    const asz_spec_product *wanted = &split->plan->products[product];
    const int64_t all = asz_spec_rows_in(wanted, split->samples), each = split->unit / row_samples(wanted);
    if (split->times == 1)
        return (asz_range){0, all};
    const int64_t first = asz_min(portion->units.first * each, all);
    return (asz_range){first, asz_min(portion->units.count * each, all - first)};
}

static int64_t samples_of_rows(const asz_spec_product *product, int64_t rows) {
    return rows == 0 ? 0 : (rows * product->summed + product->taps - 1) * product->length;
}

asz_spec_portion asz_spec_portion_of(const asz_spec_split *split, int rank) {
    const asz_spec_plan *plan = split->plan;
    const int64_t antenna = rank / (split->times * split->channels);
    if (antenna >= split->antennas)
        return (asz_spec_portion){0};
    asz_spec_portion own = {{part_of(plan->selected.antennas, split->antennas, antenna),
                             part_of(plan->selected.channels, split->channels, rank % split->channels)},
                            .units = part_of((asz_range){0, units_of(split)}, split->times,
                                             rank / split->channels % split->times)};
    own.samples.first = own.units.first * split->unit;
    for (int i = split->first_product; i < split->first_product + split->products; i++)
        own.samples.count =
            asz_max(own.samples.count,
                    samples_of_rows(&plan->products[i], asz_spec_portion_rows(split, &own, i).count));
    return own;
}

asz_range asz_spec_channels_with(const asz_spec_split *split, int64_t channel) {
    const int64_t all = split->plan->selected.channels.count;
    const int64_t least = all / split->channels, wider = all % split->channels;
    const int64_t part = channel < wider * (least + 1) ? channel / (least + 1) : (channel - wider) / least;
    return part_of((asz_range){0, all}, split->channels, part);
}

/* Of rank 0, which has the most, as a share of the whole plan's. */
static double load_of(const asz_spec_split *split) {
    const asz_spec_portion first = asz_spec_portion_of(split, 0);
    return (double)asz_spec_lines(first.group) / (double)asz_spec_lines(split->plan->selected) *
           (double)first.samples.count / (double)split->plan->samples;
}

/* Antennas have files of their own, and times long stretches of one, so channels must gain more to be cut. */
static asz_spec_split best_split(const asz_spec_plan *plan, int first_product, int products, int ranks) {
    const double least_gain = 0.97;
    asz_spec_split best = {
        plan, first_product, products, 1, 1, 1, asz_spec_bytes(&plan->input, 1) == 0 ? 2 : 1};
    for (int i = first_product; i < first_product + products; i++) {
        const asz_spec_product *product = &plan->products[i];
        best.unit = best.unit == ASZ_TOO_LARGE ? best.unit : asz_lcm(best.unit, row_samples(product));
        best.samples =
            asz_max(best.samples, samples_of_rows(product, asz_spec_rows_in(product, plan->samples)));
    }
    const int64_t antennas = plan->weights != NULL ? 1 : plan->selected.antennas.count;
    asz_spec_split tried = best;
    for (tried.channels = 1; tried.channels <= asz_min(ranks, plan->selected.channels.count);
         tried.channels++)
        for (tried.antennas = asz_min(ranks / tried.channels, antennas); tried.antennas > 0;
             tried.antennas--) {
            tried.times = asz_max(asz_min(ranks / tried.channels / tried.antennas, units_of(&tried)), 1);
            if (load_of(&tried) < least_gain * load_of(&best))
                best = tried;
        }
    return best;
}

int asz_spec_split_plan(const asz_spec_plan *plan, int ranks, asz_spec_split *splits) {
    const asz_spec_split joint = best_split(plan, 0, plan->product_count, ranks);
    double load = 0;
    for (int i = 0; i < plan->product_count; i++) {
        splits[i] = best_split(plan, i, 1, ranks);
        load += load_of(&splits[i]) / plan->product_count;
    }
    if (cost_of_separate_passes * load < load_of(&joint))
        return plan->product_count;
    splits[0] = joint;
    return 1;
}
