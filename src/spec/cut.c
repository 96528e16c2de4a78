/* Choosing how much of the input a plan takes at once, and less if memory is short. */
#include "base/sizes.h"
#include "spec/plan.h"

enum { SHORTEST_CHUNK = 1024 }; /* samples; shorter reads cost more than splitting the channels does */

/* Whole frames of the longest product, in whole bytes. */
static int64_t least_chunk(const asz_spec_plan *plan) {
    int64_t longest = 1;
    for (int i = 0; i < plan->product_count; i++)
        longest = asz_max(longest, plan->products[i].length);
    return asz_spec_bytes(&plan->input, 1) == 0 ? asz_lcm(longest, 2) : longest;
}

/* Where it costs little, a chunk is whole blocks, which read in order, and whole frames and rows, which leave
 * nothing to carry. */
static int64_t chunk_near(const asz_spec_plan *plan, int64_t wanted) {
    int64_t unit = least_chunk(plan);
    const int64_t blocks = asz_lcm(unit, plan->input.block_samples - plan->input.overlap);
    if (blocks <= wanted)
        unit = blocks;
    for (int i = 0; i < plan->product_count; i++) {
        const int64_t rows = asz_lcm(unit, asz_size_mul(plan->products[i].length, plan->products[i].summed));
        if (rows <= wanted)
            unit = rows;
    }
    return asz_max(unit, wanted - wanted % unit);
}

/* The input's length moves no boundary between chunks, so that a pipe is summed as the same file is. */
static void set_chunk(asz_spec_plan *plan, int64_t wanted) {
    int64_t chunk = plan->fixed_chunk != 0 ? plan->fixed_chunk : chunk_near(plan, wanted);
    if (chunk > plan->samples)
        chunk = asz_round_up(plan->samples, least_chunk(plan));
    int64_t kept = 0;
    for (const asz_spec_product *product = plan->products; product < plan->products + plan->product_count;
         product++) {
        const bool splits_frames =
            chunk % product->length != 0 || (plan->samples == ASZ_SPEC_ENDLESS && plan->fixed_chunk == 0);
        kept =
            asz_max(kept, (product->taps - 1) * product->length + (splits_frames ? product->length - 1 : 0));
    }
    plan->cut.chunk_samples = chunk;
    plan->cut.window_samples =
        asz_round_up(chunk + kept + ASZ_SPEC_WINDOW_ALIGNMENT, ASZ_SPEC_WINDOW_ALIGNMENT);
}

void asz_spec_plan_cut(asz_spec_plan *plan, int64_t chunk_bytes, int64_t scratch_allowed) {
    plan->cut = (asz_spec_cut){.antennas = plan->selected.antennas.count,
                               .channels = plan->selected.channels.count,
                               .scratch_allowed = scratch_allowed};
    const int64_t pair_bytes = asz_spec_bytes(&plan->input, 2 * asz_spec_lines(plan->selected));
    set_chunk(plan, asz_max(SHORTEST_CHUNK, 2 * (chunk_bytes / pair_bytes)));
}

bool asz_spec_plan_shrink(asz_spec_plan *plan) {
    asz_spec_cut *cut = &plan->cut;
    const int64_t least = least_chunk(plan);
    const bool divisible = plan->samples != ASZ_SPEC_ENDLESS && !plan->undivided;
    const bool fewer_channels = divisible && cut->channels > 1;
    const bool fewer_antennas = divisible && cut->antennas > 1 && plan->weights == NULL;
    const int64_t floor = fewer_channels || fewer_antennas ? asz_max(least, SHORTEST_CHUNK) : least;
    if (cut->chunk_samples > floor && plan->fixed_chunk == 0)
        set_chunk(plan, cut->chunk_samples / 2);
    else if (fewer_antennas)
        cut->antennas = asz_ceil_div(cut->antennas, 2);
    else if (fewer_channels)
        cut->channels = asz_power_of_two_within(cut->channels - 1); /* which tiles can divide */
    else if (cut->scratch_allowed == 0)
        return false;
    else
        cut->scratch_allowed /= 4;
    return true;
}
