/* Images between a team's leader and its other ranks. With slabs each rank has only its own rows of them. */
#ifndef ASZ_SYNTHESIS_MAPPER_TRAFFIC_H
#define ASZ_SYNTHESIS_MAPPER_TRAFFIC_H

#include "synthesis/mapper/optics.h"

asz_status asz_spread_model(const asz_optics *optics, int planes, float *model);

/* Leaves at the leader the images of all ranks' samples. */
asz_status asz_collect_images(const asz_optics *optics, int planes, float *images);

#endif
