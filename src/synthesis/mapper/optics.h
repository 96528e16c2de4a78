/* What the imagers of one job have in common. */
#ifndef ASZ_SYNTHESIS_MAPPER_OPTICS_H
#define ASZ_SYNTHESIS_MAPPER_OPTICS_H

#include "image/imager.h"
#include "synthesis/mapper/aterms/aterms.h"

/* An earlier imager's choices that shape its kernels. */
typedef struct {
    asz_image_method method;
    int64_t samples;
} asz_precedent;

typedef struct {
    asz_setting *setting;
    const asz_observation *observation;
    asz_pool *pool;
    int64_t sample_bytes; /* the host's share for samples, */
    int64_t part_bytes;   /* and for the part that is being worked on */
    asz_budgets kept;     /* for plans and samples that wait for the next cycle */
    bool has_device;
    asz_image_commons commons;
    asz_precedent precedents[2]; /* without A-terms, and with */
    asz_aterms *aterms;          /* null without them */
    double cycles;               /* the imagers' aterm_cycles, which only grows */
} asz_optics;

/* Shares out the host's budget, and reads the A-terms. It must not move, and is closed whatever the status.
 */
asz_status asz_optics_open(asz_setting *setting, const asz_observation *observation, asz_optics *optics);
void asz_optics_close(asz_optics *optics);

/* Must come before the first imager. It waits for a GPU that is starting, so work on the host goes first. */
asz_status asz_optics_take_device(asz_optics *optics);

/* Has the team transform large images over slabs, if all of its ranks are on like CPUs. */
asz_status asz_optics_join_team(asz_optics *optics);

/* With slabs all ranks make as many imagers: raises a count of blocks or parts to the most that any has. */
asz_status asz_optics_match(const asz_optics *optics, int64_t *count);

asz_status asz_optics_open_imager(asz_optics *optics, const asz_imager_options *options, asz_imager **imager);

#endif
