#include "synthesis/mapper/batch.h"

#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/staging.h"
#include "synthesis/pixels.h"

enum { DEVICE_ALIGNMENT = 256 };

static int64_t value_bytes(const asz_sample_block *block, int64_t rows) {
    return rows * block->channels * block->correlations * (int64_t)sizeof(asz_complex64);
}

static int64_t weight_bytes(const asz_sample_block *block, int64_t rows) {
    return rows * block->channels * (int64_t)sizeof(float);
}

static int64_t set_bytes(const asz_sample_block *block) {
    return asz_round_up(value_bytes(block, block->rows) + weight_bytes(block, block->rows), DEVICE_ALIGNMENT);
}

static asz_samples samples_of(const asz_batch *batch, int set, int64_t first_row) {
    const asz_sample_block *block = &batch->block;
    const bool on_device = batch->on_device.data != NULL;
    char *values =
        on_device ? (char *)batch->on_device.data + set * set_bytes(block) : (char *)block->values[set];
    const char *weights = on_device ? values + value_bytes(block, block->rows) : (char *)block->weights[set];
    return (asz_samples){values + value_bytes(block, first_row), weights + weight_bytes(block, first_row),
                         .on_device = on_device};
}

static asz_status upload(asz_optics *optics, const asz_batch *batch) {
    const asz_sample_block *block = &batch->block;
    const int64_t limit = optics->commons.host_limit;
    const asz_ring ring = asz_ring_for(set_bytes(block), asz_pool_threads(optics->pool), limit / 2);
    asz_staging *staging = NULL;
    ASZ_TRY(asz_staging_take(
        optics->setting->context,
        &(asz_staging_needs){ring, 0, asz_max(limit, asz_ring_bytes(ring)), ASZ_TOO_LARGE}, &staging));
    asz_status status = ASZ_OK;
    for (int set = 0; set < block->sets && status == ASZ_OK; set++) {
        const asz_samples to = samples_of(batch, set, 0);
        status = asz_staging_upload(staging, to.values, block->values[set], value_bytes(block, block->rows));
        if (status == ASZ_OK)
            status = asz_staging_upload(staging, (void *)to.weights, block->weights[set],
                                        weight_bytes(block, block->rows));
    }
    if (status == ASZ_OK)
        status = asz_stream_wait(asz_staging_stream(staging));
    asz_staging_give_back(staging, status != ASZ_OK);
    return status;
}

static bool will_predict(const asz_optics *optics) {
    const asz_synthesis_options *options = &optics->setting->options;
    return options->resume || asz_has_major_cycles(options);
}

/* Samples that find no room cross in every call instead. */
static asz_status hold(asz_optics *optics, asz_batch *batch, asz_differences *differences) {
    asz_gpu *gpu = optics->commons.gpu;
    asz_budget *budget = &optics->kept.device;
    const int64_t bytes = batch->block.sets * set_bytes(&batch->block);
    int64_t room = 0;
    for (int64_t i = 0; i < batch->parts.count && will_predict(optics); i++)
        room = asz_max(room, value_bytes(&batch->block, batch->parts.items[i].rows));
    const int64_t more = asz_max(room - differences->on_device.bytes, 0);
    if (bytes + more > asz_budget_left(budget))
        return ASZ_OK;
    asz_memory larger = {0};
    asz_status status = asz_device_alloc(gpu, budget, more > 0 ? room : 0, &larger);
    if (larger.data != NULL) {
        asz_device_free(gpu, &differences->on_device);
        differences->on_device = larger;
    }
    if (status == ASZ_OK)
        status = asz_device_alloc(gpu, budget, bytes, &batch->on_device);
    if (status == ASZ_OK)
        status = upload(optics, batch);
    if (status != ASZ_OK)
        asz_device_free(gpu, &batch->on_device);
    return status == ASZ_NO_MEMORY ? ASZ_OK : status;
}

/* Points `samples` at a copy of their values. On the device the imager's call comes after the copying. */
static asz_status copy_values(asz_optics *optics, asz_differences *differences, int64_t bytes,
                              asz_samples *samples) {
    asz_memory *room = samples->on_device ? &differences->on_device : &differences->on_host;
    asz_gpu *gpu = optics->commons.gpu;
    if (room->bytes < bytes && samples->on_device) {
        asz_device_free(gpu, room);
        ASZ_TRY(asz_device_alloc(gpu, &optics->kept.device, bytes, room));
    } else if (room->bytes < bytes) {
        asz_host_free(room);
        ASZ_TRY(asz_host_alloc(&differences->budget, bytes, room));
    }
    const asz_copy copy = {room->data, samples->values, bytes, .rows = 1};
    samples->values = room->data;
    return samples->on_device
               ? asz_stream_copy(&(asz_stream){gpu}, ASZ_WITHIN_DEVICE, copy)
               : asz_floats_copy(optics->pool, copy.from, bytes / (int64_t)sizeof(float), copy.to);
}

static asz_status map_set(asz_optics *optics, const asz_batch *batch, const asz_part *part,
                          const asz_mapping *mapping, int set) {
    asz_samples samples = samples_of(batch, set, part->first_row);
    if (mapping->psf)
        samples.values = NULL;
    if (mapping->models[set] != NULL) {
        if (samples.on_device || batch->block.stays)
            ASZ_TRY(
                copy_values(optics, mapping->differences, value_bytes(&batch->block, part->rows), &samples));
        ASZ_TRY(asz_imager_predict(part->imager, &(asz_image){(void *)mapping->models[set]},
                                   &(asz_samples){samples.values, .on_device = samples.on_device},
                                   &(asz_imager_call){.factor = -1, .add = true}));
    }
    /* The imager adds the two correlations that make a Stokes parameter. */
    const double factor = mapping->factors[set] / (batch->block.correlations > 1 ? 2 : 1);
    return asz_imager_dirty(part->imager, &samples, &(asz_image){mapping->images[set]},
                            &(asz_imager_call){factor, mapping->begun});
}

/* After its first calls, when its lists are on the device. */
static asz_status keep_if_it_fits(asz_optics *optics, const asz_part *part, asz_batch *batch) {
    const asz_footprint bytes = asz_imager_footprint(part->imager);
    asz_budgets *kept = &optics->kept;
    bool too_large = bytes.host > asz_budget_left(&kept->host);
    ASZ_TRY(asz_ranks_any(optics->commons.ranks, &too_large));
    if (too_large || asz_budget_charge(&kept->device, bytes.device) != ASZ_OK)
        return ASZ_OK;
    (void)asz_budget_charge(&kept->host, bytes.host);
    batch->kept_bytes.host += bytes.host;
    batch->kept_bytes.device += bytes.device;
    batch->kept_parts++;
    return ASZ_OK;
}

bool asz_batch_needs_block(const asz_batch *batch) {
    return !batch->block.stays && (batch->on_device.data == NULL || batch->kept_parts < batch->parts.count);
}

asz_status asz_batch_map(asz_optics *optics, asz_batch *batch, asz_mapping *mapping) {
    if (batch->parts.count == 0) {
        ASZ_TRY(asz_parts_cut(optics, &batch->block, &batch->parts));
        if (optics->setting->on_gpu && !batch->passing)
            ASZ_TRY(hold(optics, batch, mapping->differences));
    }
    for (int64_t i = 0; i < batch->parts.count; i++) {
        asz_part *part = &batch->parts.items[i];
        if (part->imager == NULL) {
            ASZ_TRY(asz_part_open(optics, &batch->block, part));
            ASZ_TRY(asz_imager_prepare(part->imager, true, !batch->passing && will_predict(optics)));
        }
        for (int set = 0; set < mapping->sets; set++)
            ASZ_TRY(map_set(optics, batch, part, mapping, set));
        mapping->begun = true;
        if (i == batch->kept_parts && !batch->passing)
            ASZ_TRY(keep_if_it_fits(optics, part, batch));
        if (i >= batch->kept_parts)
            asz_part_close(part);
    }
    return ASZ_OK;
}

void asz_batch_close(asz_optics *optics, asz_batch *batch) {
    asz_parts_close(&batch->parts);
    asz_device_free(optics->commons.gpu, &batch->on_device);
    asz_budget_refund(&optics->kept.host, batch->kept_bytes.host);
    asz_budget_refund(&optics->kept.device, batch->kept_bytes.device);
    *batch = (asz_batch){0};
}

void asz_differences_close(asz_optics *optics, asz_differences *differences) {
    asz_host_free(&differences->on_host);
    asz_device_free(optics->commons.gpu, &differences->on_device);
}
