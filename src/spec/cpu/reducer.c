#include "spec/cpu/reducer.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/driver.h"
#include "spec/filter.h"
#include "spec/math/detect.h"

enum { RUNS_FOR_BALANCE = 4 };

static int streams_of(const asz_cpu_reducer *reducer) {
    return reducer->plan->input.polarisations;
}

/* About how many frames each thread finds in a chunk. */
static int64_t expected_batch(const asz_cpu_reducer *reducer) {
    const asz_spec_plan *plan = reducer->plan;
    const int64_t lines = asz_spec_lines(plan->selected);
    const int64_t samples = 2 * (asz_spec_cpu_driver.chunk_bytes / asz_spec_bytes(&plan->input, 2 * lines));
    const int64_t frames =
        asz_max(1, asz_min(samples, plan->samples) / asz_cpu_reducer_product(reducer)->length);
    return asz_ceil_div(lines * frames, asz_pool_threads(reducer->pool));
}

static asz_status make_lane_tables(asz_cpu_reducer *reducer, asz_budget *budget) {
    const int length = (int)reducer->finish.length;
    const int64_t padded = length + ASZ_MOST_LANES;
    const asz_spec_taps *taps = &reducer->taps;
    ASZ_TRY(asz_host_alloc(budget, (taps->count * taps->length + ASZ_MOST_LANES) * taps->sample_bytes,
                           &reducer->silence));
    ASZ_TRY(asz_host_alloc(budget, padded * (int64_t)sizeof(int32_t), &reducer->shown));
    memset(reducer->silence.data, 0, (size_t)reducer->silence.bytes);
    int32_t *shown = memset(reducer->shown.data, 0, (size_t)reducer->shown.bytes);
    for (int bin = 0; bin < length; bin++)
        shown[asz_shifted_bin(bin, length)] = reducer->shape->place[bin];
    reducer->finish.shown = shown;
    return ASZ_OK;
}

/* Cross powers would gain nothing by the last pass, since they need both polarisations in registers. */
static int64_t radix_of_store(const asz_cpu_reducer *reducer) {
    const int64_t radix = reducer->shape->last_radix;
    const bool has_step = radix <= ASZ_SPEC_LARGEST_RADIX && reducer->kernels->add_power[radix][0] != NULL;
    return has_step && asz_cpu_reducer_product(reducer)->mode == ASZ_SPEC_POWER ? radix : 1;
}

static asz_status choose_steps(asz_cpu_reducer *reducer, asz_budget *budget) {
    const asz_spec_input *input = &reducer->plan->input;
    const asz_spec_product *product = asz_cpu_reducer_product(reducer);
    const asz_spec_steps *kernels = reducer->kernels;
    const int format = __builtin_ctz(input->bits) - 1 + input->floating, pair = input->polarisations - 1;
    const asz_spec_loads *loads = &kernels->loads[format][pair];
    const bool batched = asz_cpu_reducer_is_batched(reducer);
    reducer->steps.load = batched ? loads->batched : loads->columns;
    const int64_t radix = radix_of_store(reducer);
    reducer->steps.does_last_pass = radix > 1;
    reducer->steps.store = product->mode == ASZ_SPEC_POWER      ? kernels->add_power[radix][pair]
                           : product->mode == ASZ_SPEC_VOLTAGES ? kernels->keep_voltages[pair]
                                                                : kernels->add_cross_powers;
    reducer->taps =
        (asz_spec_taps){.count = product->taps,
                        .polarisations = input->polarisations,
                        .length = product->length,
                        .sample_bytes = (int64_t)asz_spec_value_bytes(input->bits) * input->polarisations,
                        .pair_pitch = asz_round_up(product->length, ASZ_MOST_LANES) + ASZ_MOST_LANES,
                        .run = loads->filter};
    if (!asz_spec_is_filtered(product))
        return ASZ_OK;
    reducer->steps.load = batched ? kernels->filter_batched : kernels->filter_row;
    reducer->steps.loads_rows = true;
    return asz_host_alloc(
        budget, asz_ceil_div(product->taps, 2) * reducer->taps.pair_pitch * (int64_t)sizeof(uint32_t),
        &reducer->coefficients);
}

/* `*scale` takes the filter's gain out of a power. */
static asz_status fill_taps(asz_cpu_reducer *reducer, double *scale) {
    asz_spec_taps *taps = &reducer->taps;
    uint32_t *pairs = memset(reducer->coefficients.data, 0, (size_t)reducer->coefficients.bytes);
    const asz_spec_filter filter = {reducer->coefficients.data, 1, 2, 2 * taps->pair_pitch - 2};
    ASZ_TRY(asz_spec_filter_fill(asz_cpu_reducer_product(reducer), reducer->pool, filter, scale));
    taps->pairs = pairs;
    for (int tap = 0; tap < taps->count; tap += 2, pairs += taps->pair_pitch)
        for (int64_t index = taps->length; index < taps->pair_pitch; index++)
            pairs[index] = pairs[index - taps->length];
    return ASZ_OK;
}

asz_status asz_cpu_reducer_prepare(asz_cpu_reducer *reducer, void *scratch) {
    double scale = 1;
    if (reducer->coefficients.data != NULL)
        ASZ_TRY(fill_taps(reducer, &scale));
    reducer->finish.scale =
        asz_spec_row_scale(&reducer->plan->input, asz_cpu_reducer_product(reducer), scale);
    return asz_cpu_fft_prepare(reducer->fft, &(asz_cpu_crew){reducer->pool, reducer->workers, scratch});
}

asz_status asz_cpu_reducer_open(asz_cpu_reducer *reducer, asz_isa isa, asz_budget *budget) {
    const asz_spec_input *input = &reducer->plan->input;
    const asz_spec_product *product = asz_cpu_reducer_product(reducer);
    const asz_cpu_fft_request request = {.transform = {product->length, ASZ_SINGLE_PRECISION, false},
                                         .kernels = asz_cpu_kernels_of(isa, ASZ_SINGLE_PRECISION),
                                         .streams = streams_of(reducer),
                                         .batch = expected_batch(reducer)};
    ASZ_TRY(asz_cpu_fft_open(&request, budget, &reducer->fft));
    const asz_cpu_fft_shape *shape = reducer->shape = asz_cpu_fft_shape_of(reducer->fft);
    const bool batched = asz_cpu_reducer_is_batched(reducer);
    ASZ_TRY(choose_steps(reducer, budget));
    /* The odd cache line keeps the planes out of each other's cache sets. */
    const int64_t plane_floats = shape->depth * shape->rows * asz_round_up(shape->columns, shape->lanes);
    reducer->finish =
        (asz_spec_finish){.mode = product->mode,
                          .planes = asz_spec_planes(input, product),
                          .sense = input->descending && product->mode != ASZ_SPEC_VOLTAGES ? -1.0F : 1.0F,
                          .length = product->length,
                          .shape = shape,
                          .plane_pitch = asz_round_up(plane_floats, ASZ_MOST_LANES) + ASZ_MOST_LANES};
    reducer->sum_floats = reducer->finish.planes * reducer->finish.plane_pitch;
    reducer->cell_floats = batched ? reducer->finish.planes * product->length : reducer->sum_floats;
    return batched ? make_lane_tables(reducer, budget) : ASZ_OK;
}

static int64_t float_bytes(int64_t count) {
    return asz_size_mul(asz_round_up(count, ASZ_MOST_LANES), sizeof(float));
}

static int64_t cut_lines(const asz_cpu_reducer *reducer) {
    return reducer->plan->cut.antennas * reducer->plan->cut.channels;
}

static bool is_compensated(const asz_cpu_reducer *reducer) {
    return asz_cpu_reducer_product(reducer)->summed > ASZ_SPEC_PLAIN_SUM;
}

/* A split transform adds to the carry directly, so it has sums of its own only for rows within a chunk. */
static int64_t own_sum_bytes(const asz_cpu_reducer *reducer) {
    if (asz_cpu_reducer_is_batched(reducer))
        return (1 + is_compensated(reducer)) * float_bytes(reducer->sum_floats);
    const int64_t frames = asz_spec_extent_of(reducer->plan, reducer->product).frames;
    return asz_cpu_reducer_product(reducer)->summed <= frames ? float_bytes(reducer->sum_floats) : 0;
}

static int sharers_of(const asz_cpu_reducer *reducer) {
    return reducer->together ? reducer->workers : 1;
}

/* A workplace is the FFT's scratch, the sums, and their errors. */
static int64_t fft_bytes(const asz_cpu_reducer *reducer) {
    return asz_round_up(asz_cpu_fft_scratch_bytes(reducer->fft, sharers_of(reducer)), ASZ_CACHE_LINE_BYTES);
}

static int64_t workplace_bytes(const asz_cpu_reducer *reducer) {
    return fft_bytes(reducer) + own_sum_bytes(reducer) +
           is_compensated(reducer) * float_bytes(reducer->sum_floats);
}

static int64_t workplaces_bytes(const asz_cpu_reducer *reducer) {
    return (reducer->together ? 1 : reducer->workers) * workplace_bytes(reducer);
}

int64_t asz_cpu_reducer_scratch_bytes(const asz_cpu_reducer *reducer) {
    const bool carries = asz_spec_extent_of(reducer->plan, reducer->product).carries;
    const int64_t runs =
        asz_max(reducer->most_runs, asz_cpu_reducer_is_batched(reducer) && carries ? cut_lines(reducer) : 0);
    return asz_size_add(workplaces_bytes(reducer),
                        float_bytes(asz_size_add(asz_size_mul(runs, reducer->cell_floats),
                                                 reducer->most_runs * ASZ_MOST_LANES)));
}

asz_spec_workplace asz_cpu_reducer_workplace(const asz_cpu_reducer *reducer, void *scratch, int worker) {
    char *start = (char *)scratch + worker * workplace_bytes(reducer);
    char *sums = start + fft_bytes(reducer);
    return (asz_spec_workplace){{reducer->together ? reducer->pool : NULL, sharers_of(reducer), start},
                                (float *)sums,
                                (float *)(sums + own_sum_bytes(reducer))};
}

float *asz_cpu_reducer_partial_sums(const asz_cpu_reducer *reducer, void *scratch) {
    return (float *)((char *)scratch + workplaces_bytes(reducer));
}

static void employ(asz_cpu_reducer *reducer, int workers, bool together) {
    const bool batched = asz_cpu_reducer_is_batched(reducer);
    const int64_t lanes = batched ? reducer->shape->lanes : 1;
    reducer->workers = workers;
    reducer->together = together;
    reducer->most_runs = together || lanes * workers == 1 || asz_cpu_reducer_product(reducer)->summed == 1
                             ? 0
                             : lanes * workers * (batched ? RUNS_FOR_BALANCE : 2);
}

/* The most whose scratch is within what the cut allows beyond one worker's. */
static int workers_that_fit(const asz_cpu_reducer *reducer, bool together) {
    asz_cpu_reducer trial = *reducer;
    employ(&trial, 1, together);
    const int64_t allowed =
        asz_size_add(asz_cpu_reducer_scratch_bytes(&trial), reducer->plan->cut.scratch_allowed);
    employ(&trial, asz_pool_threads(reducer->pool), together);
    while (asz_cpu_reducer_scratch_bytes(&trial) > allowed)
        employ(&trial, trial.workers - 1, together);
    return trial.workers;
}

static void choose_workers(asz_cpu_reducer *reducer) {
    const int64_t frames = cut_lines(reducer) * asz_spec_extent_of(reducer->plan, reducer->product).frames;
    const int sharers = workers_that_fit(reducer, true), loners = workers_that_fit(reducer, false);
    const bool together = asz_cpu_fft_is_better_shared(reducer->fft, frames, sharers, loners);
    employ(reducer, together ? sharers : loners, together);
}

asz_status asz_cpu_reducer_allocate(asz_cpu_reducer *reducer, asz_budget *budget) {
    const asz_spec_extent extent = asz_spec_extent_of(reducer->plan, reducer->product);
    choose_workers(reducer);
    const int64_t carry_bytes = float_bytes(asz_size_mul(cut_lines(reducer), reducer->cell_floats));
    if (extent.carries)
        ASZ_TRY(asz_host_alloc(budget, carry_bytes, &reducer->carry));
    if (extent.carries && is_compensated(reducer))
        ASZ_TRY(asz_host_alloc(budget, carry_bytes, &reducer->carry_errors));
    for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
        ASZ_TRY(asz_host_alloc(budget, float_bytes(extent.slot_values), &reducer->slots[slot]));
    return ASZ_OK;
}

void asz_cpu_reducer_release(asz_cpu_reducer *reducer) {
    asz_host_free(&reducer->carry);
    asz_host_free(&reducer->carry_errors);
    for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
        asz_host_free(&reducer->slots[slot]);
}

void asz_cpu_reducer_close(asz_cpu_reducer *reducer) {
    asz_cpu_reducer_release(reducer);
    asz_host_free(&reducer->coefficients);
    asz_host_free(&reducer->shown);
    asz_host_free(&reducer->silence);
    asz_cpu_fft_close(reducer->fft);
}
