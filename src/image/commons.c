#include "image/commons.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "dialect/isa.h"
#include "gpu/memory.h"
#include "ranks/ranks.h"

int64_t asz_image_first_row(int64_t height, int ranks, int rank) {
    enum { ROWS = 2 * ASZ_MOST_LANES }; /* a pair of strips may share a transform */
    return asz_min(asz_part_start(asz_ceil_div(height, ROWS), ranks, rank) * ROWS, height);
}

void asz_image_commons_open(asz_context *context, int64_t host_limit, int64_t device_limit,
                            asz_image_commons *commons) {
    *commons = (asz_image_commons){asz_context_gpu(context),
                                   host_limit,
                                   device_limit,
                                   {{"host", asz_free_host_memory("")}, {"device", ASZ_TOO_LARGE}}};
}

void asz_image_commons_close(asz_image_commons *commons) {
    for (int i = 0; i < ASZ_HOST_BUFFERS; i++)
        asz_host_free(&commons->buffers[i]);
    asz_device_free(commons->gpu, &commons->windows);
}

void asz_image_commons_limit(const asz_image_commons *commons, asz_budgets *budgets) {
    if (commons == NULL)
        return;
    budgets->host.limit = asz_min(budgets->host.limit, commons->host_limit);
    budgets->device.limit = asz_min(budgets->device.limit, commons->device_limit);
}

asz_status asz_image_commons_buffer(asz_image_commons *commons, asz_host_buffer which, asz_budget *budget,
                                    int64_t bytes, asz_memory *own, void **data) {
    asz_memory *memory = commons != NULL ? &commons->buffers[which] : own;
    if (memory->bytes < bytes) {
        asz_host_free(memory);
        /* The next imager often needs a little more, and pages that are never touched cost nothing. */
        if (commons == NULL)
            ASZ_TRY(asz_host_alloc(budget, bytes, memory));
        else if (asz_host_alloc(&commons->budgets.host, asz_size_add(bytes, bytes / 2), memory) != ASZ_OK)
            ASZ_TRY(asz_host_alloc(&commons->budgets.host, bytes, memory));
    }
    *data = memory->data;
    return ASZ_OK;
}

static void move(asz_gpu *gpu, asz_memory *from, asz_budget *budget, asz_memory *to) {
    if (from->data == NULL || asz_budget_charge(budget, from->bytes) != ASZ_OK) {
        asz_device_free(gpu, from);
        return;
    }
    asz_budget_refund(from->budget, from->bytes);
    *to = (asz_memory){from->data, from->bytes, budget};
    *from = (asz_memory){0};
}

void asz_image_commons_lend(asz_image_commons *commons, asz_budget *budget, asz_memory *windows) {
    if (commons != NULL)
        move(commons->gpu, &commons->windows, budget, windows);
}

void asz_image_commons_take_back(asz_image_commons *commons, asz_memory *windows) {
    if (commons != NULL)
        move(commons->gpu, windows, &commons->budgets.device, &commons->windows);
}
