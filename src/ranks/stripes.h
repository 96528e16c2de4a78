/* Sums of large arrays, in which every rank adds a stripe. MPI's own leave most ranks waiting. */
#ifndef ASZ_RANKS_STRIPES_H
#define ASZ_RANKS_STRIPES_H

#include "ranks/ranks.h"

/* A collective call, which leaves the sums at rank 0 and spoils the others' values. */
asz_status asz_ranks_add_up(asz_ranks *ranks, float *values, int64_t count);

#endif
