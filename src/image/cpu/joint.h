/* A layer of the grid that all ranks' samples make together. Its bands are shared among the ranks in order,
 * and the tiles of a rank's samples travel to and from the bands' keepers. Its calls are collective. */
#ifndef ASZ_IMAGE_CPU_JOINT_H
#define ASZ_IMAGE_CPU_JOINT_H

#include "image/plan.h"

/* Zeroed at first. */
typedef struct {
    asz_layer layer;
    asz_image_tiling tiling; /* it has all bands, but tiles only in this rank's */
    char *tiles;
    const asz_layer *own; /* the same layer of this rank's plan, or null */

    asz_pool *pool;
    asz_image_plan *plan;
    int64_t next;          /* of the plan's layers */
    int64_t words;         /* for a band's marks */
    uint64_t *marks;       /* [rank][place][words]: the tiles that each has */
    asz_layer *bids;       /* each rank's next layer */
    int64_t *guest_starts; /* [rank][kept band]: among the guests; a last one is their count */
    char *guests;          /* the ranks' tiles in the kept bands */
    int64_t first_kept, kept;
    asz_memory memory;
} asz_joint_layer;

/* Goes back to before the first. */
asz_status asz_joint_layer_start(asz_pool *pool, asz_image_plan *plan, asz_joint_layer *joint);
asz_status asz_joint_layer_next(asz_joint_layer *joint, bool *found);
void asz_joint_layer_close(asz_joint_layer *joint);

/* Between the joint tiles and those of `own`. */
asz_status asz_joint_layer_add_up(asz_joint_layer *joint, char *own_tiles);
asz_status asz_joint_layer_hand_out(asz_joint_layer *joint, char *own_tiles);

#endif
