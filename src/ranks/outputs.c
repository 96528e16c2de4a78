#include "ranks/outputs.h"

#include <sys/random.h>

/* On a host's own disk the same name may be a dead run's file, so rank 0 marks its own for a moment. */
static asz_status check_is_shared(asz_ranks *ranks, char *const *paths, int64_t count, bool durable,
                                  const asz_pool *pool, asz_outputs **outputs) {
    uint64_t mark = 0, found = 0;
    if (asz_ranks_leads(ranks)) {
        if (getentropy(&mark, sizeof mark) != 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "cannot draw a random number: %m");
        ASZ_TRY(asz_outputs_write(*outputs, 0, 0, &mark, sizeof mark));
        ASZ_TRY(asz_outputs_flush(*outputs));
    }
    ASZ_TRY(asz_ranks_broadcast(ranks, &mark, sizeof mark, 0));
    if (asz_ranks_leads(ranks))
        return ASZ_OK;
    const asz_status status = asz_outputs_join(paths, count, durable, pool, outputs);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s; all ranks must share that folder", asz_error_message());
    ASZ_TRY(asz_outputs_read(*outputs, 0, 0, &found, sizeof found));
    return found == mark ? ASZ_OK
                         : ASZ_FAIL(ASZ_IO_ERROR, "%s is not rank 0's file; all ranks must share that folder",
                                    paths[0]);
}

asz_status asz_ranks_open_outputs(asz_ranks *ranks, char *const *paths, int64_t count, bool durable,
                                  const asz_pool *pool, asz_outputs **outputs) {
    *outputs = NULL;
    if (asz_ranks_count(ranks) == 1 || count == 0)
        return asz_outputs_open(paths, count, durable, pool, outputs);
    if (asz_ranks_leads(ranks))
        ASZ_TRY(asz_outputs_open_shared(paths, count, durable, pool, outputs));
    ASZ_TRY(check_is_shared(ranks, paths, count, durable, pool, outputs));
    ASZ_TRY(asz_ranks_meet(ranks));
    if (asz_ranks_leads(ranks))
        ASZ_TRY(asz_outputs_empty(*outputs, 0));
    return asz_ranks_meet(ranks);
}

asz_status asz_ranks_flush_outputs(asz_ranks *ranks, asz_outputs *outputs) {
    if (asz_ranks_count(ranks) == 1)
        return ASZ_OK;
    ASZ_TRY(asz_outputs_flush(outputs));
    ASZ_TRY(asz_ranks_meet(ranks));
    asz_outputs_refresh(outputs);
    return ASZ_OK;
}
