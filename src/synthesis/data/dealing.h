/* Samples that all ranks have read by rows, on their way to the teams that image their bands. */
#ifndef ASZ_SYNTHESIS_DATA_DEALING_H
#define ASZ_SYNTHESIS_DATA_DEALING_H

#include "synthesis/data/layout.h"

/* Whether teams would otherwise each read the same files, and all have room within `bytes` for what they read
 * and what they are dealt. All of the job's ranks make these calls. */
asz_status asz_dealing_pays(const asz_setting *setting, const asz_observation *observation, int64_t bytes,
                            bool *pays);

/* The piles lie in `resident`, which is replaced. Those of other teams' bands are left without rows. */
asz_status asz_deal_piles(const asz_setting *setting, const asz_sample_layout *layout, asz_memory *resident);

#endif
