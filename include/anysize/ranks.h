/* One job on several processes, through MPI. docs/ranks.md lists the calls that share their work when their
 * context has ranks. MPI is called only from the thread that calls anysize. */
#ifndef ANYSIZE_RANKS_H
#define ANYSIZE_RANKS_H

#include "anysize/anysize.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every rank makes each call of this header, in the same order, unless it says otherwise. Null ranks stand
 * for one process alone. One thread at a time may use them. */

/* `communicator` points to an MPI_Comm, which is duplicated. The caller starts and ends MPI. */
asz_status asz_ranks_open(const void *communicator, asz_ranks **ranks);

/* How this process was started, by its environment. The call is local, and loads nothing. */
typedef struct {
    int own, count; /* 0 and 1, unless it is one of several ranks */
    /* It is the first of several tasks that srun started without MPI, and ANYSIZE_MPI is not set. */
    bool leads_lone_tasks;
} asz_launch_info;

asz_launch_info asz_ranks_launch(void);

/* For a program that does not call MPI itself: starts it, and the close ends it. It gives null ranks, and
 * loads nothing, unless mpirun or srun started several processes and ANYSIZE_MPI is not 0. */
asz_status asz_ranks_open_launched(asz_ranks **ranks);

/* Those that name the same team, from 0, get ranks of their own, in their old order. */
asz_status asz_ranks_split(asz_ranks *ranks, int team, asz_ranks **part);

/* Close their contexts first. */
void asz_ranks_close(asz_ranks *ranks);

/* These two are local. */
int asz_ranks_count(const asz_ranks *ranks);
int asz_ranks_own(const asz_ranks *ranks);

/* Has a context's later jobs run on a part of the ranks that it was opened with. This is local. */
void asz_context_use_ranks(asz_context *context, asz_ranks *part);

/* Around work that must succeed on every rank or on none; it may be nested. A rank that fails goes straight
 * to the end, with its status and message. The others' calls of anysize then fail promptly, and the end gives
 * every rank the lowest one's failure. */
void asz_ranks_begin(asz_ranks *ranks);
asz_status asz_ranks_end(asz_ranks *ranks, asz_status status, const char *message);

/* Whether this rank's bytes are those that rank 0 passes, by a hash. */
asz_status asz_ranks_compare(asz_ranks *ranks, const void *data, int64_t bytes, bool *as_on_rank_0);

/* All the ranks' texts, joined in their order. The caller frees it. */
asz_status asz_ranks_join_texts(asz_ranks *ranks, const char *own, char **all);

/* A local call, within such work. The progress that each rank reports to the result is summed for rank 0's
 * `observer`, which is copied. Warnings stay on their ranks. */
asz_observer asz_ranks_sum_progress(asz_ranks *ranks, const asz_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
