/* The share of a block that one imager takes. */
#ifndef ASZ_SYNTHESIS_MAPPER_PARTS_H
#define ASZ_SYNTHESIS_MAPPER_PARTS_H

#include "base/list.h"
#include "synthesis/mapper/optics.h"

/* With A-terms it has only the rows' samples in some slots, which are counted [epoch][group of channels]. */
typedef struct {
    int64_t first_row, rows;
    int64_t first_slot, slots;
    asz_imager *imager; /* null unless it is open */
} asz_part;

typedef ASZ_LIST(asz_part) asz_parts;

/* Every sample is in one part. Of the block, these two need only the shape and the coordinates, and one
 * without times has no A-terms. */
asz_status asz_parts_cut(asz_optics *optics, const asz_sample_block *block, asz_parts *parts);
asz_status asz_part_open(asz_optics *optics, const asz_sample_block *block, asz_part *part);

void asz_part_close(asz_part *part);
void asz_parts_close(asz_parts *parts);

/* slots.c */

int64_t asz_channel_groups(const asz_aterms *aterms, const asz_sample_block *block);

/* `plain` is the part without A-terms. ASZ_BAD_ARGUMENT if they are too rough for any imager. */
asz_status asz_part_open_with_terms(asz_optics *optics, const asz_sample_block *block,
                                    const asz_imager_options *plain, asz_part *part);

#endif
