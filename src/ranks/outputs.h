/* Files of which each rank writes parts. They must lie in a file system that all ranks share. */
#ifndef ASZ_RANKS_OUTPUTS_H
#define ASZ_RANKS_OUTPUTS_H

#include "base/output.h"
#include "ranks/ranks.h"

/* As asz_outputs_open. Only rank 0 may commit them, after the flush below. Close them even after a failure.
 */
asz_status asz_ranks_open_outputs(asz_ranks *ranks, char *const *paths, int64_t count, bool durable,
                                  const asz_pool *pool, asz_outputs **outputs);

/* After it, what any rank has written is in the files, for all to read. */
asz_status asz_ranks_flush_outputs(asz_ranks *ranks, asz_outputs *outputs);

#endif
