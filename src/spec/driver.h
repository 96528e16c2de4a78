/* What a job asks of the CPU or the GPU. All calls but `fetch` come from the job's thread. */
#ifndef ASZ_SPEC_DRIVER_H
#define ASZ_SPEC_DRIVER_H

#include "gpu/context.h"
#include "spec/plan.h"
#include "spec/source.h"

/* Lines of `width` values in a slot, each a pitch after the last. */
typedef struct {
    int64_t first, width, lines, pitch;
} asz_spec_patch;

/* Where such lines lie on the host. */
typedef struct {
    const float *values;
    int64_t pitch;
} asz_spec_view;

typedef struct {
    int64_t chunk_bytes; /* that suit the device, budget permitting */

    /* Prepares what does not depend on the cut. The arguments outlive the driver. `close` follows even a
     * failure, if `*driver` was set. */
    asz_status (*open)(asz_context *context, const asz_spec_plan *plan, asz_budgets *budgets, void **driver);
    void (*close)(void *driver);

    /* Takes all memory for the plan's present cut and tilings, in place of any earlier one's. After
     * ASZ_NO_MEMORY the job shrinks the cut and calls again. */
    asz_status (*allocate)(void *driver);

    /* Starts a window, keeping [window_start, start) from the last one. */
    asz_status (*begin)(void *driver, const asz_spec_chunk *chunk);

    /* Reads some of the chunk's new samples. The source is not touched after the return. */
    asz_status (*load)(void *driver, const asz_spec_chunk *chunk, const asz_spec_source *source,
                       asz_range samples);

    /* Adds the product's share of the loaded chunk, which has frames, to its sums. Rows that finish go into
     * `slot`, packed for this chunk's group and number of finished rows. */
    asz_status (*reduce)(void *driver, const asz_spec_chunk *chunk, int product, int slot);

    /* From any of the product's couriers at once: waits for a patch within one tile, and shows it on the host
     * until that courier's next fetch. Lines that adjoin in the slot adjoin in the view. */
    asz_status (*fetch)(void *driver, int product, int slot, int courier, asz_spec_patch patch,
                        asz_spec_view *view);

    /* Likewise, but puts the lines `pitch` values apart in memory of the caller's. */
    asz_status (*fetch_to)(void *driver, int product, int slot, int courier, asz_spec_patch patch, void *to,
                           int64_t pitch);
} asz_spec_driver;

extern const asz_spec_driver asz_spec_cpu_driver, asz_spec_gpu_driver;

#endif
