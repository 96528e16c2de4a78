#include "soup/job/driver.h"

asz_status asz_life_rig_open(asz_life_rig *rig, asz_context *context, asz_life_rule rule, int64_t batch,
                             bool on_gpu) {
    if (on_gpu)
        ASZ_TRY(asz_context_budgets(context, &rig->budgets));
    else
        asz_context_host_budgets(context, &rig->budgets);
    rig->on_gpu = on_gpu;
    rig->setup = (asz_life_driver_setup){context, &rig->budgets, NULL, rule, batch};
    ASZ_TRY(asz_life_crew_open(context, rule, &rig->budgets.host, &rig->setup.crew));
    return (on_gpu ? asz_life_gpu_driver_open : asz_life_cpu_driver_open)(&rig->setup, &rig->driver);
}

void asz_life_rig_close(asz_life_rig *rig) {
    if (rig->driver != NULL)
        rig->driver->close(rig->driver);
    asz_life_crew_close(rig->setup.crew);
}
