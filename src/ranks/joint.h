/* An array of which neighbouring ranks on a host hold adjoining parts, and so read each other's in place. */
#ifndef ASZ_RANKS_JOINT_H
#define ASZ_RANKS_JOINT_H

#include "ranks/ranks.h"

enum { ASZ_JOINT_ALIGNMENT = 64 };

typedef struct {
    char *own;          /* in the first copy; null if this rank's part adjoins none */
    int64_t copy_bytes; /* from one copy to the next */
    bool adjoins[2];    /* that of the rank before, and after */
    bool on_any_rank;
    void *mapping;
} asz_joint_array;

/* Every rank calls it, and those with no bytes stay out. A part has so many spare bytes at each end where it
 * adjoins none. Both sizes are multiples of the alignment, and the memory is zero. */
asz_status asz_joint_array_open(asz_ranks *ranks, int64_t bytes, int64_t spare_bytes, int copies,
                                asz_joint_array *array);

/* This is local, and the neighbours keep their view of the part. */
void asz_joint_array_close(asz_joint_array *array);

#endif
