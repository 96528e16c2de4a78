/* Whether a job is worth a GPU. */
#ifndef ASZ_SYNTHESIS_JOB_DEVICE_H
#define ASZ_SYNTHESIS_JOB_DEVICE_H

#include "synthesis/data/observation.h"
#include "synthesis/setting.h"

/* Sets `on_gpu` and the context, once the geometry is known. */
asz_status asz_setting_choose_device(asz_setting *setting, const asz_observation *observation);

#endif
