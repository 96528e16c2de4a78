#include "synthesis/mapper/parts.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

/* Roughly: what planning takes, an imager's nodes, and how often terms are copied on their way into it. */
enum {
    BYTES_FOR_A_ROW = 128,
    BYTES_FOR_A_SAMPLE = 4,
    LEAST_NODES = 24,
    NODES_FOR_A_CYCLE = 5,
    TERM_COPIES = 2
};

static asz_status add_part(asz_parts *parts, asz_part part) {
    ASZ_APPEND(*parts, part);
    return ASZ_OK;
}

/* To the rows that have samples in its slots. */
static asz_part narrowed(const int32_t *epochs, int64_t groups, int64_t first_row, asz_part part) {
    const int64_t low = part.first_slot / groups, high = (part.first_slot + part.slots - 1) / groups;
    int64_t first = 0, end = part.rows;
    while (first < end && (epochs[first] < low || epochs[first] > high))
        first++;
    while (first < end && (epochs[end - 1] < low || epochs[end - 1] > high))
        end--;
    return (asz_part){first_row + first, end - first, part.first_slot, part.slots};
}

static asz_status cut_by_slots(asz_optics *optics, const asz_sample_block *block, asz_part all,
                               asz_parts *parts) {
    const asz_aterms *aterms = optics->aterms;
    const int64_t groups = asz_channel_groups(aterms, block);
    const int64_t nodes =
        asz_min(LEAST_NODES + (int64_t)(NODES_FOR_A_CYCLE * optics->cycles), ASZ_MOST_NODES);
    const int64_t slot_bytes =
        aterms->stations * nodes * nodes * block->correlations * (int64_t)sizeof(asz_complex64);
    const int64_t most = asz_max(optics->part_bytes / 2 / TERM_COPIES / slot_bytes, 1);
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&optics->aterms->passing, all.rows * (int64_t)sizeof(int32_t), &memory));
    int32_t *epochs = memory.data;
    int64_t first = ASZ_TOO_LARGE, end = 0;
    for (int64_t row = 0; row < all.rows; row++) {
        epochs[row] = (int32_t)asz_aterms_epoch_of(aterms, block->times[all.first_row + row]);
        first = asz_min(first, epochs[row] * groups);
        end = asz_max(end, (epochs[row] + 1) * groups);
    }
    asz_status status = ASZ_OK;
    for (; first < end && status == ASZ_OK; first += most) {
        const asz_part part = narrowed(epochs, groups, all.first_row,
                                       (asz_part){0, all.rows, first, asz_min(most, end - first)});
        status = part.rows > 0 ? add_part(parts, part) : ASZ_OK;
    }
    asz_host_free(&memory);
    return status;
}

static bool has_terms(const asz_optics *optics, const asz_sample_block *block) {
    return optics->aterms != NULL && block->times != NULL;
}

asz_status asz_parts_cut(asz_optics *optics, const asz_sample_block *block, asz_parts *parts) {
    const bool terms = has_terms(optics, block);
    const int64_t planned_rows = terms && asz_channel_groups(optics->aterms, block) > 1 ? block->channels : 1;
    const int64_t sample_bytes = BYTES_FOR_A_SAMPLE + block->correlations * (int64_t)sizeof(asz_complex64);
    const int64_t row_bytes = planned_rows * BYTES_FOR_A_ROW + block->channels * sample_bytes;
    const int64_t most = asz_max(optics->part_bytes / (terms ? 2 : 1) / row_bytes, 1);
    for (int64_t first = 0; first < block->rows; first += most) {
        const asz_part part = {first, asz_min(most, block->rows - first)};
        ASZ_TRY(terms ? cut_by_slots(optics, block, part, parts) : add_part(parts, part));
    }
    int64_t count = parts->count;
    ASZ_TRY(asz_optics_match(optics, &count));
    while (parts->count < count)
        ASZ_TRY(add_part(parts, (asz_part){0}));
    return ASZ_OK;
}

asz_status asz_part_open(asz_optics *optics, const asz_sample_block *block, asz_part *part) {
    const asz_setting *setting = optics->setting;
    const asz_imager_options options = {
        .rows = part->rows,
        .channels = block->channels,
        .uvw = block->uvw + 3 * part->first_row,
        .frequencies = block->frequencies,
        .width = setting->options.width,
        .height = setting->options.height,
        .cell_x = setting->options.cell,
        .centre_l = setting->centre_l,
        .centre_m = setting->centre_m,
        .accuracy = setting->options.accuracy,
        .mask = block->mask != NULL ? block->mask + part->first_row * block->channels : NULL,
        .correlations = block->correlations,
        .circular = block->circular,
        .stokes = block->correlations > 1 ? setting->options.stokes : 0,
        .skip_non_finite = true,
        .device = setting->on_gpu ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU};
    return has_terms(optics, block) ? asz_part_open_with_terms(optics, block, &options, part)
                                    : asz_optics_open_imager(optics, &options, &part->imager);
}

void asz_part_close(asz_part *part) {
    asz_imager_close(part->imager);
    part->imager = NULL;
}

void asz_parts_close(asz_parts *parts) {
    for (int64_t i = 0; i < parts->count; i++)
        asz_part_close(&parts->items[i]);
    free(parts->items);
    *parts = (asz_parts){0};
}
