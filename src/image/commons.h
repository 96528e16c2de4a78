/* The large work buffers of imagers that are never called at the same time, so that many cost little more
 * than their plans. */
#ifndef ASZ_IMAGE_COMMONS_H
#define ASZ_IMAGE_COMMONS_H

#include "gpu/context.h"

typedef enum {
    ASZ_LAYER_BUFFER,
    ASZ_HALF_BUFFER,
    ASZ_LINE_BUFFER,
    ASZ_TURNED_BUFFER, /* these three only with ranks */
    ASZ_JOINT_BUFFER,
    ASZ_GUEST_BUFFER,
    ASZ_HOST_BUFFERS
} asz_host_buffer;

typedef struct {
    asz_gpu *gpu;
    int64_t host_limit, device_limit; /* of each imager, in the place of the context's */
    asz_budgets budgets;
    asz_memory buffers[ASZ_HOST_BUFFERS], windows;

    /* With ranks, imagers on the CPU transform their grids over slabs. All ranks then open and call them
     * together, each with its own samples, and a call reads or writes only the rank's rows of the image. */
    asz_ranks *ranks;
} asz_image_commons;

/* A rank's first row; the count of ranks gives the end of the last one's. */
int64_t asz_image_first_row(int64_t height, int ranks, int rank);

/* It must not move, and is closed after its imagers. */
void asz_image_commons_open(asz_context *context, int64_t host_limit, int64_t device_limit,
                            asz_image_commons *commons);
void asz_image_commons_close(asz_image_commons *commons);

/* Lowers an imager's budgets to the limits. `commons` may be null, here and below. */
void asz_image_commons_limit(const asz_image_commons *commons, asz_budgets *budgets);

/* For one call: the common buffer, or else `own`, which is made on first use. */
asz_status asz_image_commons_buffer(asz_image_commons *commons, asz_host_buffer which, asz_budget *budget,
                                    int64_t bytes, asz_memory *own, void **data);

/* Around a call on the GPU. Windows that `budget` has no room for are freed instead. */
void asz_image_commons_lend(asz_image_commons *commons, asz_budget *budget, asz_memory *windows);
void asz_image_commons_take_back(asz_image_commons *commons, asz_memory *windows);

#endif
