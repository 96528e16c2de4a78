/* Takes a range of soups through a device, batch by batch. */
#ifndef ASZ_SOUP_JOB_DRIVER_H
#define ASZ_SOUP_JOB_DRIVER_H

#include "gpu/context.h"
#include "soup/job/crew.h"

typedef struct {
    int64_t first, end;
} asz_life_range;

typedef struct asz_life_driver asz_life_driver;

struct asz_life_driver {
    /* Forgets any earlier range. The plan is copied, and has the rule that the driver was opened with. */
    asz_status (*begin)(asz_life_driver *driver, const asz_life_plan *plan, int64_t first, int64_t end);
    /* Has a later range follow the one in hand, if any. Only one may wait, and no census spans both. */
    asz_status (*extend)(asz_life_driver *driver, asz_life_range range);
    /* Fills an empty census with the next soups, up to but without `reached`, usually within half a second.
     * It may leave out a sample if ten lower ones of the range went before. After a failure, drop the census.
     */
    asz_status (*next)(asz_life_driver *driver, asz_census *census, int64_t *reached);
    void (*close)(asz_life_driver *driver);
};

typedef struct {
    asz_context *context;
    asz_budgets *budgets;
    asz_life_crew *crew;
    asz_life_rule rule;
    int64_t batch; /* soups; 0 leaves it to the driver */
} asz_life_driver_setup;

/* What the setup points to must outlive the driver. */
asz_status asz_life_cpu_driver_open(const asz_life_driver_setup *setup, asz_life_driver **driver);
asz_status asz_life_gpu_driver_open(const asz_life_driver_setup *setup, asz_life_driver **driver);

/* One of those with all that it needs. Zeroed at first; it must not move, and is closed even after a failure.
 */
typedef struct {
    asz_budgets budgets;
    asz_life_driver_setup setup;
    asz_life_driver *driver;
    bool on_gpu;
} asz_life_rig;

asz_status asz_life_rig_open(asz_life_rig *rig, asz_context *context, asz_life_rule rule, int64_t batch,
                             bool on_gpu);
void asz_life_rig_close(asz_life_rig *rig);

#endif
