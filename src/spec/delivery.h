/* Takes finished rows from a driver to the sink, on a thread for each product, so that a slow sink overlaps
 * with the reduction and one product's large row does not hold up the others'. */
#ifndef ASZ_SPEC_DELIVERY_H
#define ASZ_SPEC_DELIVERY_H

#include "spec/driver.h"

typedef struct asz_spec_delivery asz_spec_delivery;

/* Where a job's rows go. */
typedef struct {
    asz_spec_sink sink;
    bool undivided;      /* all antennas and channels in one group, so that rows come whole and once */
    int64_t fixed_chunk; /* if not 0, rows come after each so many samples */
} asz_spec_outlet;

typedef struct {
    const asz_spec_plan *plan;
    const asz_spec_driver *driver;
    void *driver_state;
    asz_spec_outlet outlet;
    const asz_pool *pool;
} asz_spec_route;

/* Close it even after a failure. */
asz_status asz_spec_delivery_open(asz_spec_route route, asz_spec_delivery **delivery);

/* Drops what has not been delivered. Null is allowed. */
void asz_spec_delivery_close(asz_spec_delivery *delivery);

/* Waits until the product's next slot is free. Like `drain`, it reports any product's failure. */
asz_status asz_spec_delivery_claim(asz_spec_delivery *delivery, int product, int *slot);

/* Hands over the claimed slot, which the driver may still be filling. */
void asz_spec_delivery_post(asz_spec_delivery *delivery, int product, asz_spec_group group, asz_range rows);

asz_status asz_spec_delivery_drain(asz_spec_delivery *delivery);

#endif
