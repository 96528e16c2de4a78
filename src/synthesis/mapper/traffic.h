/* Images between a team's leader and its other ranks. With slabs each rank has only its own rows of them. */
#ifndef ASZ_SYNTHESIS_MAPPER_TRAFFIC_H
#define ASZ_SYNTHESIS_MAPPER_TRAFFIC_H

#include "ranks/joint.h"
#include "synthesis/mapper/optics.h"

/* A plane in which a team on one host leaves its rows, so that all of the leader's threads can fetch them. It
 * stays closed where that cannot be done, or would not pay. */
asz_status asz_hatch_open(const asz_optics *optics, asz_joint_array *hatch);

asz_status asz_spread_model(const asz_optics *optics, int planes, float *model);

/* Leaves at the leader the images of all ranks' samples. */
asz_status asz_collect_images(const asz_optics *optics, const asz_joint_array *hatch, int planes,
                              float *images);

#endif
