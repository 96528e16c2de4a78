/* Takes finished rows from a driver to the outlet, in tiles. Each product has threads of its own for that,
 * its couriers, so that writing overlaps with the reduction and one product does not hold up the others. */
#ifndef ASZ_SPEC_DELIVERY_H
#define ASZ_SPEC_DELIVERY_H

#include "spec/tiles.h"

typedef struct asz_spec_delivery asz_spec_delivery;

/* Where a job's rows go: to the tiler if there is one, and else to the sink. */
typedef struct {
    asz_spec_sink sink;
    bool undivided;      /* all antennas and channels in one group, so that rows come whole and once */
    int64_t fixed_chunk; /* if not 0, rows come after each so many samples */
    const asz_spec_tiler *tiler;
} asz_spec_outlet;

typedef struct {
    asz_spec_plan *plan;
    const asz_spec_driver *driver;
    void *driver_state;
    asz_spec_outlet outlet;
    const asz_pool *pool;
    asz_budget *host_budget;
} asz_spec_route;

/* Close it even after a failure. */
asz_status asz_spec_delivery_open(asz_spec_route route, asz_spec_delivery **delivery);

/* Drops what has not been delivered. Null is allowed. */
void asz_spec_delivery_close(asz_spec_delivery *delivery);

/* Sets the plan's tilings for its present cut, and takes the driver's memory and its own, in place of any
 * earlier cut's. */
asz_status asz_spec_delivery_allocate(asz_spec_delivery *delivery);

/* Once the cut stands. */
asz_status asz_spec_delivery_start(asz_spec_delivery *delivery);

/* Waits until the product's next slot is free. Like `drain`, it reports any product's failure. */
asz_status asz_spec_delivery_claim(asz_spec_delivery *delivery, int product, int *slot);

/* Hands over the claimed slot, which the driver may still be filling. */
void asz_spec_delivery_post(asz_spec_delivery *delivery, int product, asz_spec_group group, asz_range rows);

/* Waits for all that was posted. More may follow, so a tiler's unfinished tiles stay held. */
asz_status asz_spec_delivery_drain(asz_spec_delivery *delivery);

/* Drains at the end of the input, and delivers those tiles too. */
asz_status asz_spec_delivery_finish(asz_spec_delivery *delivery);

#endif
