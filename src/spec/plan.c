#include "spec/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/fft.h"

/* Far beyond any instrument, and small enough that sums of such counts cannot overflow. */
#define LARGEST_BLOCK_BITS (INT64_C(1) << 50)

int64_t asz_spec_bytes(const asz_spec_input *input, int64_t samples) {
    const int64_t bits = asz_size_mul(samples, INT64_C(2) * input->polarisations * input->bits);
    return bits == ASZ_TOO_LARGE ? bits : bits / 8;
}

static asz_status check_input(const asz_spec_input *input) {
    if (input->floating && input->bits != 16 && input->bits != 32)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "floats of %d bits are not read; 16 and 32 are", input->bits);
    if (!input->floating && input->bits != 2 && input->bits != 4 && input->bits != 8 && input->bits != 16)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "samples of %d bits are not read; 2, 4, 8 and 16 are", input->bits);
    if (input->polarisations != 1 && input->polarisations != 2)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d polarisations are not read; 1 and 2 are", input->polarisations);
    if (input->antennas < 1 || input->channels < 1 || input->block_samples < 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a block needs at least one antenna, channel and sample");
    if (input->overlap < 0 || input->overlap >= input->block_samples)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "an overlap of %" PRId64 " does not fit a block of %" PRId64 " samples",
                        input->overlap, input->block_samples);
    const int64_t sample_bits = INT64_C(2) * input->polarisations * input->bits;
    if (asz_size_mul(asz_size_mul(input->antennas, input->channels),
                     asz_size_mul(input->block_samples, sample_bits)) > LARGEST_BLOCK_BITS)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a block of that shape is larger than 2^47 bytes");
    if (input->block_samples * sample_bits % 8 != 0 || input->overlap * sample_bits % 8 != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a layout whose channels or overlap end in mid-byte is not read");
    return ASZ_OK;
}

asz_spec_product asz_spec_settled(asz_spec_product product) {
    if (product.taps == 0)
        product.taps = 1;
    if (product.window == ASZ_SPEC_USUAL_WINDOW)
        product.window = product.taps == 1 ? ASZ_SPEC_NO_WINDOW : ASZ_SPEC_HANN;
    return product;
}

static asz_status check_filter(const asz_spec_product *product) {
    if (product->taps < 1 || product->taps > ASZ_SPEC_MAX_TAPS)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a filter has 1 to %d taps, not %d", ASZ_SPEC_MAX_TAPS,
                        product->taps);
    if (product->window < ASZ_SPEC_NO_WINDOW || product->window > ASZ_SPEC_BLACKMAN)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "there is no window number %d", (int)product->window);
    if (product->window != ASZ_SPEC_NO_WINDOW && product->taps * product->length < 3)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a window needs three samples, and length times taps is %" PRId64,
                        product->taps * product->length);
    return ASZ_OK;
}

static asz_status check_product(const asz_spec_product *product, const asz_spec_input *input) {
    ASZ_TRY(asz_check_fft_length(product->length, ASZ_SPEC_LONGEST));
    if (product->summed < 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a row cannot sum %" PRId64 " spectra", product->summed);
    ASZ_TRY(check_filter(product));
    if (product->mode == ASZ_SPEC_VOLTAGES)
        return product->summed == 1 ? ASZ_OK
                                    : ASZ_FAIL(ASZ_BAD_ARGUMENT,
                                               "complex spectra are not summed, so a row has 1, not %" PRId64,
                                               product->summed);
    if (product->mode != ASZ_SPEC_POWER && product->mode != ASZ_SPEC_CROSS &&
        product->mode != ASZ_SPEC_STOKES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the polarisation mode %d is none of 1, 4 and -4",
                        (int)product->mode);
    if (product->mode != ASZ_SPEC_POWER && input->polarisations == 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "cross products and Stokes values need two polarisations, and the "
                                          "input has one");
    return ASZ_OK;
}

static asz_status select_range(const char *noun, int64_t first, int64_t count, int64_t total,
                               asz_range *range) {
    if (first < 0 || first >= total)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "there is no %s %" PRId64 ": the input has %ss 0 to %" PRId64, noun,
                        first, noun, total - 1);
    if (count < 0 || count > total - first)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%" PRId64 " %ss from %s %" PRId64 " do not fit: the input has %ss 0 to %" PRId64,
                        count, noun, noun, first, noun, total - 1);
    *range = (asz_range){first, count == 0 ? total - first : count};
    return ASZ_OK;
}

static asz_status take_weights(const asz_spec_request *request, asz_spec_plan *plan) {
    const int64_t antennas = plan->input.antennas;
    if (request->weights == NULL || (request->weight_count != 1 && request->weight_count != antennas))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%" PRId64 " weights were given for %" PRId64 " antennas",
                        request->weights == NULL ? 0 : request->weight_count, antennas);
    for (int i = 0; i < request->product_count; i++)
        if (request->products[i].mode == ASZ_SPEC_VOLTAGES)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the antennas' sum is of powers, so it has no complex spectra");
    plan->weights = calloc((size_t)antennas, sizeof *plan->weights);
    if (plan->weights == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the antennas' weights");
    for (int64_t antenna = 0; antenna < antennas; antenna++) {
        plan->weights[antenna] = request->weights[request->weight_count == 1 ? 0 : antenna];
        if (!isfinite(plan->weights[antenna]))
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the weight of antenna %" PRId64 " is not a number", antenna);
    }
    plan->selected.antennas = (asz_range){0, antennas};
    if (!request->split)
        plan->own_rows.count = 0;
    return ASZ_OK;
}

static int64_t frames_in(const asz_spec_product *product, int64_t samples) {
    return asz_max(0, samples / product->length - (product->taps - 1));
}

int64_t asz_spec_rows_in(const asz_spec_product *product, int64_t samples) {
    const asz_spec_product settled = asz_spec_settled(*product);
    return frames_in(&settled, samples) / product->summed;
}

/* Samples that end in whole rows of the product. */
static int64_t used_samples(const asz_spec_product *product, int64_t samples) {
    if (samples == ASZ_SPEC_ENDLESS)
        return samples;
    const int64_t rows = asz_spec_rows_in(product, samples);
    return rows == 0 ? 0 : (rows * product->summed + product->taps - 1) * product->length;
}

asz_status asz_spec_plan_make(const asz_spec_input *input, const asz_spec_request *request, int64_t samples,
                              asz_spec_plan *plan) {
    *plan = (asz_spec_plan){.input = *input};
    ASZ_TRY(check_input(input));
    if (request->product_count < 1 || request->products == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no product was asked for");
    plan->products = calloc((size_t)request->product_count, sizeof *plan->products);
    plan->numbers = calloc((size_t)request->product_count, sizeof *plan->numbers);
    plan->tilings = calloc((size_t)request->product_count, sizeof *plan->tilings);
    if (plan->products == NULL || plan->numbers == NULL || plan->tilings == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of products");
    for (int i = 0; i < request->product_count; i++) {
        const asz_spec_product product = asz_spec_settled(request->products[i]);
        ASZ_TRY(check_product(&product, input));
        const int64_t used = used_samples(&product, samples);
        if (used == 0)
            continue;
        plan->products[plan->product_count] = product;
        plan->numbers[plan->product_count++] = i;
        plan->samples = asz_max(plan->samples, used);
    }
    if (asz_spec_bytes(input, 1) == 0)
        plan->samples = asz_round_up(plan->samples, 2);
    ASZ_TRY(select_range("channel", request->first_channel, request->channel_count, input->channels,
                         &plan->selected.channels));
    ASZ_TRY(select_range("antenna", request->first_antenna, request->antenna_count, input->antennas,
                         &plan->own_rows));
    plan->selected.antennas = plan->own_rows;
    return request->weight_count != 0 ? take_weights(request, plan) : ASZ_OK;
}

void asz_spec_plan_free(asz_spec_plan *plan) {
    free(plan->products);
    free(plan->numbers);
    free(plan->tilings);
    free(plan->weights);
    *plan = (asz_spec_plan){0};
}

int64_t asz_spec_group_count(const asz_spec_plan *plan) {
    return asz_ceil_div(plan->selected.antennas.count, plan->cut.antennas) *
           asz_ceil_div(plan->selected.channels.count, plan->cut.channels);
}

static asz_range part_of(asz_range whole, int64_t size, int64_t index) {
    return (asz_range){whole.first + index * size, asz_min(size, whole.count - index * size)};
}

asz_spec_group asz_spec_group_at(const asz_spec_plan *plan, int64_t index) {
    const int64_t across = asz_ceil_div(plan->selected.channels.count, plan->cut.channels);
    return (asz_spec_group){part_of(plan->selected.antennas, plan->cut.antennas, index / across),
                            part_of(plan->selected.channels, plan->cut.channels, index % across)};
}

asz_spec_chunk asz_spec_chunk_at(const asz_spec_plan *plan, asz_spec_group group, int64_t start) {
    int64_t oldest = start;
    for (int i = 0; i < plan->product_count; i++)
        oldest = asz_min(oldest, frames_in(&plan->products[i], start) * plan->products[i].length);
    const int64_t end = start - start % plan->cut.chunk_samples + plan->cut.chunk_samples;
    return (asz_spec_chunk){group, oldest - oldest % ASZ_SPEC_WINDOW_ALIGNMENT, start,
                            asz_min(end, plan->samples)};
}

asz_spec_share asz_spec_share_of(const asz_spec_plan *plan, const asz_spec_chunk *chunk, int product) {
    const asz_spec_product *wanted = &plan->products[product];
    const int64_t first = frames_in(wanted, chunk->start);
    const int64_t end = frames_in(wanted, asz_min(chunk->end, used_samples(wanted, plan->samples)));
    if (end <= first)
        return (asz_spec_share){0};
    const int64_t first_row = first / wanted->summed;
    return (asz_spec_share){.frames = {first, end - first},
                            .rows = {first_row, asz_ceil_div(end, wanted->summed) - first_row},
                            .finished_rows = end / wanted->summed - first_row,
                            .continues = first % wanted->summed != 0};
}

asz_spec_extent asz_spec_extent_of(const asz_spec_plan *plan, int product) {
    const asz_spec_product *wanted = &plan->products[product];
    const asz_spec_cut *cut = &plan->cut;
    asz_spec_extent extent = {.frames = asz_ceil_div(cut->chunk_samples, wanted->length)};
    extent.finished_rows = asz_ceil_div(extent.frames, wanted->summed);
    extent.carries = plan->samples == ASZ_SPEC_ENDLESS || (wanted->taps - 1) % wanted->summed != 0 ||
                     cut->chunk_samples % asz_size_mul(wanted->length, wanted->summed) != 0;
    extent.rows = extent.carries ? asz_ceil_div(extent.frames - 1, wanted->summed) + 1 : extent.finished_rows;
    extent.row_values = asz_size_mul(asz_spec_planes(&plan->input, wanted) * wanted->length, cut->channels);
    extent.slot_values = asz_size_mul(asz_size_mul(extent.row_values, extent.finished_rows),
                                      cut->antennas + (plan->weights != NULL));
    const asz_spec_tiling *tiling = &plan->tilings[product];
    extent.fetch_values =
        tiling->placed ? 0 : asz_min(tiling->rows, extent.finished_rows) * tiling->planes * tiling->channels;
    return extent;
}
