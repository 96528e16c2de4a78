/* MPI's collective calls, behind the gate and with counts of 64 bits. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/sizes.h"
#include "ranks/state.h"

typedef enum { VOTING, REDUCING, BROADCASTING, GATHERING, CALLS } call;

/* So that ranks which differ in a size fail, rather than spoil memory. */
static int64_t purpose_of(call what, int64_t size) {
    return size * CALLS + what;
}

asz_status asz_ranks_vote(asz_ranks *ranks, int64_t *values, int count) {
    return asz_ranks_count(ranks) > 1 ? asz_gate_pass(ranks, purpose_of(VOTING, count), values, count)
                                      : ASZ_OK;
}

asz_status asz_ranks_any(asz_ranks *ranks, bool *yes) {
    int64_t value = *yes;
    const asz_status status = asz_ranks_vote(ranks, &value, 1);
    *yes = value != 0;
    return status;
}

asz_status asz_ranks_meet(asz_ranks *ranks) {
    return asz_ranks_vote(ranks, NULL, 0);
}

asz_status asz_ranks_reduce(asz_ranks *ranks, asz_reduction how, void *values, int64_t count, int to) {
    enum { STRETCH_BYTES = 16 << 20 }; /* MPI takes a buffer of that size */
    if (asz_ranks_count(ranks) == 1)
        return ASZ_OK;
    const int64_t each = how == ASZ_ANY_BITS ? 1 : (how == ASZ_SUM_FLOATS ? 4 : 8),
                  most = STRETCH_BYTES / each;
    ASZ_TRY(asz_gate_pass(ranks, purpose_of(REDUCING, count * each), NULL, 0));
    for (int64_t done = 0; done < count; done += most)
        ASZ_TRY(asz_mpi_check(ranks, ranks->mpi->reduce(ranks->group, how, (char *)values + done * each,
                                                        (int)asz_min(most, count - done), to)));
    return ASZ_OK;
}

asz_status asz_ranks_broadcast(asz_ranks *ranks, void *data, int64_t bytes, int from) {
    if (asz_ranks_count(ranks) == 1)
        return ASZ_OK;
    ASZ_TRY(asz_gate_pass(ranks, purpose_of(BROADCASTING, bytes), NULL, 0));
    for (int64_t done = 0; done < bytes; done += ASZ_MOST_MESSAGE_BYTES)
        ASZ_TRY(asz_mpi_check(ranks, ranks->mpi->broadcast(ranks->group, (char *)data + done,
                                                           (int)asz_min(ASZ_MOST_MESSAGE_BYTES, bytes - done),
                                                           from)));
    return ASZ_OK;
}

asz_status asz_ranks_compare(asz_ranks *ranks, const void *data, int64_t bytes, bool *as_on_rank_0) {
    const uint64_t own = asz_hash_bytes(data, (size_t)bytes);
    uint64_t leading = own;
    const asz_status status = asz_ranks_broadcast(ranks, &leading, sizeof leading, 0);
    *as_on_rank_0 = own == leading;
    return status;
}

asz_status asz_ranks_check_input(asz_ranks *ranks, const char *path, const double *facts, int count) {
    bool same = false;
    ASZ_TRY(asz_ranks_compare(ranks, facts, count * (int64_t)sizeof *facts, &same));
    return same ? ASZ_OK
                : ASZ_FAIL(ASZ_BAD_INPUT,
                           "%s is not what rank 0 finds there; all ranks must share that folder", path);
}

asz_status asz_ranks_gather(asz_ranks *ranks, const void *own, int bytes, void *all) {
    if (asz_ranks_count(ranks) == 1) {
        memcpy(all, own, (size_t)bytes);
        return ASZ_OK;
    }
    ASZ_TRY(asz_gate_pass(ranks, purpose_of(GATHERING, bytes), NULL, 0));
    return asz_mpi_check(ranks, ranks->mpi->gather(ranks->group, own, bytes, all));
}

static asz_status join(asz_ranks *ranks, const char *own, int64_t *lengths, char **all) {
    const int64_t length = (int64_t)strlen(own);
    ASZ_TRY(asz_ranks_gather(ranks, &length, sizeof length, lengths));
    int64_t total = 0, before = 0;
    for (int rank = 0; rank < asz_ranks_count(ranks); rank++) {
        before = rank == asz_ranks_own(ranks) ? total : before;
        total += lengths[rank];
    }
    if ((*all = calloc((size_t)total + 1, 1)) == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the ranks' texts");
    memcpy(*all + before, own, (size_t)length);
    return asz_ranks_reduce(ranks, ASZ_ANY_BITS, *all, total, ASZ_EVERY_RANK);
}

asz_status asz_ranks_join_texts(asz_ranks *ranks, const char *own, char **all) {
    if (own == NULL || all == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the text or the place for the result is null");
    *all = NULL;
    int64_t *lengths = malloc((size_t)asz_ranks_count(ranks) * sizeof *lengths);
    const asz_status status =
        ASZ_TOGETHER(ranks, lengths != NULL ? join(ranks, own, lengths, all)
                                            : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the ranks' texts"));
    free(lengths);
    if (status != ASZ_OK) {
        free(*all);
        *all = NULL;
    }
    return status;
}
